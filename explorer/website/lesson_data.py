"""Every page of a lesson, in every state that its reader can bring about, for `lesson.js`."""

from itertools import combinations
from typing import Any

from explorer.export.frames import Cards, ExportedFrames, kept_steps, with_phone
from explorer.export.page import card_frame
from explorer.pages.lessons.exercises import Exercise, Number, Options, Ordering, exercise_of
from explorer.pages.lessons.lesson import Lesson, Rows
from explorer.pages.lessons.panel import Position, asking_html, page_html, verdict_html
from explorer.pages.lessons.places import find_place
from explorer.pages.lessons.runs import LessonRuns
from explorer.render.html import Html, join, tag
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.registry import VIEWS, row_html, row_share

# The room for a lesson's views on a 1280×720 screen, and what a card's text takes of its share.
_ROOM, _AROUND = Size(872, 560), Size(8, 52)
# The script writes the reader's reply here.
_REPLY = tag("span", data_reply="")


def lesson_data(lesson: Lesson, runs: LessonRuns, rank: int, files: list[str]) -> dict[str, Any]:
    """`files` are those of all the site's lessons, and `rank` is this one's place among them."""
    recorder = _Recorder(lesson)
    pages = {
        ".".join(map(str, variant)): [
            recorder.page(Position(lesson, rank, len(files), page, variant, runs.of(variant)))
            for page in range(len(lesson.slides))
        ]
        for variant in lesson.variants()
    }
    switches = [
        {"name": name, "labels": switch.labels, "first": switch.first}
        for name, switch in lesson.switches.items()
    ]
    own = {"file": files[rank], "files": files, "switches": switches, "pages": pages}
    return recorder.frames.data | {"lesson": own}


class _Recorder:
    """A page has the number of its `text`, that of its `layout` of cards, its `run` and `step`."""

    def __init__(self, lesson: Lesson) -> None:
        self.frames, self._lesson = ExportedFrames(), lesson
        self._recorded: dict[tuple[Run, Rows, int], int] = {}

    def page(self, position: Position) -> dict[str, Any]:
        slides, runs = self._lesson.slides, position.runs
        slide = slides[position.page]
        if (exercise := exercise_of(slide, runs)) is not None:
            return self._question(position, exercise)
        run = runs[slide.run]
        page = self._views(Frame(run, find_place(run, slide.at)), slide.views)
        if (asked := exercise_of(slides[max(position.page - 1, 0)], runs)) is None:
            return page | {"text": self._text(position)}
        marks = {"text": None, "right": (True, _REPLY), "wrong": (False, _REPLY)}
        return page | {k: self._text(position, verdict_html(asked, m)) for k, m in marks.items()}

    def _question(self, position: Position, exercise: Exercise) -> dict[str, Any]:
        def state(picks: tuple[int, ...] = ()) -> dict[str, Any]:
            text = self._text(position, after=asking_html(exercise, picks, _REPLY))
            return self._views(exercise.frame(picks), exercise.views) | {"text": text}

        question: dict[str, Any]
        if isinstance(exercise, Options):
            options = [str(option) for option in exercise.options]
            question = {"options": options, "right": exercise.right, "by": exercise.by_variable}
        elif isinstance(exercise, Number):
            question = {"least": exercise.least, "most": exercise.most}
        else:
            assert isinstance(exercise, Ordering)
            # What is left of a graph depends on which variables are gone, and not on their order.
            free = exercise.variables
            states = {
                " ".join(map(str, gone)): state(gone)
                | {
                    "neighbours": {
                        v: exercise.widths([*gone, v])[-1] for v in free if v not in gone
                    }
                }
                for count in range(len(free) + 1)
                for gone in combinations(free, count)
            }
            names = {v: exercise.names[v] for v in free}
            question = {"width": exercise.width, "names": names, "states": states}
        return state() | {"question": question}

    def _text(self, position: Position, before: str = "", after: str = "") -> int:
        return self.frames.store([page_html(position, Html(before), Html(after))])

    def _views(self, frame: Frame, rows: Rows) -> dict[str, Any]:
        run, cards = frame.run, _cards(rows)
        kept = [frame.index] if run.concealed else kept_steps(run)
        # A long run is thinned, and may have lost the page's step.
        key = (run, rows, -1 if frame.index in kept else frame.index)
        if key not in self._recorded:
            self._recorded[key] = self.frames.record(run, sorted({*kept, frame.index}), cards)
        layout = join(row_html(row, lambda name: card_frame(name, cards[name])) for row in rows)
        return {
            "layout": self.frames.store([layout]),
            "run": self._recorded[key],
            "step": frame.index,
        }


def _cards(rows: Rows) -> Cards:
    cards: Cards = {}
    for row in rows:
        height = _ROOM.height * row_share(row) / sum(map(row_share, rows))
        for name in row:
            width = _ROOM.width * VIEWS[name].width / sum(VIEWS[other].width for other in row)
            size = Size(round(width - _AROUND.width), max(round(height - _AROUND.height), 120))
            cards[name] = with_phone(name, size)
    return cards
