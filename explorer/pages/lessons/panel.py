"""The text beside a lesson's views: the list of lessons, a page, a question or its answer.

The app and the static site both show this HTML, and act on its buttons.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from engine.run.settings import SETTINGS
from explorer.pages.lessons.exercises import Exercise, Number, Options, Ordering
from explorer.pages.lessons.lesson import Broken, Lesson, Variant
from explorer.pages.lessons.text import mentioned, paragraphs, values_of
from explorer.pages.lessons.values import references
from explorer.render.html import Html, aside, join, tag
from explorer.session.run import Run
from explorer.widgets.markup import button

INTRO = "Each takes a few minutes, and has questions for you on the way."
_BACK, _NEXT = "PageUp", "PageDown"


class Position(NamedTuple):
    """A page of a lesson, which has that `rank` among `total`, and the runs of its `variant`."""

    lesson: Lesson
    rank: int
    total: int
    page: int
    variant: Variant
    runs: dict[str, Run]


def contents_html(
    lessons: Sequence[Lesson | Broken],
    mistakes: Mapping[int, str],
    done: Collection[int],
    note: str,
) -> Html:
    entries = (
        button(
            entry_html(rank, lesson, mistakes.get(rank, ""), rank in done),
            "lesson",
            rank,
            class_="option",
        )
        for rank, lesson in enumerate(lessons)
    )
    intro = tag("p", note, class_="problem", role="alert") if note else aside(INTRO)
    body = tag("div", intro, *entries, class_="body")
    return tag("div", tag("h1", "Lessons"), body, class_="lesson")


def entry_html(rank: int, lesson: Lesson | Broken, mistakes: str = "", done: bool = False) -> Html:
    title = tag("b", f"{rank + 1}. {_title(lesson)}{' ✓' * done}")
    if mistakes or isinstance(lesson, Broken):
        lines = (f"{lesson.file} needs mending.", *mistakes.splitlines())
        return join([title, *(tag("small", line, class_="mistake") for line in lines)])
    return join([title, tag("small", lesson.about)])


def waiting_html(lesson: Lesson | Broken, rank: int, count: int, mistakes: str) -> Html:
    """A lesson whose runs are being computed, or that has `mistakes`."""
    body = join([aside("Computing this lesson's runs…"), tag("progress")])
    if mistakes:
        lines = (tag("p", line, class_="problem", role="alert") for line in mistakes.splitlines())
        body = join([tag("p", f"{lesson.file} cannot be shown. Mend it, and reload."), *lines])
    return _framed(lesson, rank, count, body, Html())


def page_html(position: Position, before: Html, after: Html, turned: bool = True) -> Html:
    """The page's text, between a verdict and a question's controls. Either may be empty.

    If it has just been `turned` to, it is scrolled to its top.
    """
    slide = position.lesson.slides[position.page]
    top = tag("div", class_="top-of-page", data_into_view="" if turned else None)
    text = paragraphs(slide.text, slide, values_of(position.runs))
    body = join([top, before, text, _switches(position), after])
    return _framed(position.lesson, position.rank, position.total, body, _footer(position))


def asking_html(exercise: Exercise, picks: Sequence[int] = (), so_far: Html | None = None) -> Html:
    """The controls of an open question. `so_far` replaces the words for an order's `picks`."""
    if isinstance(exercise, Options):
        options = enumerate(exercise.options, 1)
        buttons = [button(option, "reply", rank, class_="option") for rank, option in options]
        if not exercise.by_variable:
            return join(buttons)
        return join([aside("Pick it in a picture, or here."), tag("div", *buttons, class_="picks")])
    if isinstance(exercise, Number):
        entry = tag(
            "input", name="entry", type="number", step="any", required="", aria_label="Your answer"
        )
        field = Html(entry.removesuffix("</input>"))
        form = tag("form", field, tag("button", "Check", class_="main"), data_submit="reply")
        return join([form, aside(exercise.precision)])
    assert isinstance(exercise, Ordering)
    names, whole = exercise.names, len(picks) == len(exercise.variables)
    buttons = [button(names[v], "pick", v, enabled=v not in picks) for v in exercise.variables]
    hint = (
        "Pick the variables in turn, in the picture or here. In brackets: the neighbours of each."
    )
    actions = (
        button("Undo", "undo", enabled=bool(picks)),
        button("Check", "check", enabled=whole, class_="main"),
    )
    return join(
        [
            aside(hint),
            tag("div", *buttons, class_="picks"),
            tag("p", so_far or exercise.so_far(picks), class_="so-far", role="status"),
            tag("div", *actions, class_="picks"),
        ]
    )


def verdict_html(exercise: Exercise, marked: tuple[bool, Html] | None) -> Html:
    """What stands above a reveal. With nothing `marked`, the reader gave no reply."""
    if marked is not None and marked[0]:
        exactly = (
            join([" The answer is ", exercise.answer, "."]) if isinstance(exercise, Number) else ""
        )
        return _verdict("right", "✓ Right: ", marked[1], "." * bool(exactly), exactly)
    label = "✓ One answer: " if isinstance(exercise, Ordering) else "✓ The answer: "
    wrong = _verdict("wrong", "✕ Your answer: ", marked[1]) if marked else ""
    return join([wrong, _verdict("right", label, exercise.answer)])


def _verdict(style: str, *parts: str) -> Html:
    return tag("p", *parts, class_=f"option {style}", role="status")


def _title(lesson: Lesson | Broken) -> str:
    return lesson.title if isinstance(lesson, Lesson) else lesson.file


def _framed(lesson: Lesson | Broken, rank: int, count: int, body: Html, footer: Html) -> Html:
    header = tag(
        "header", tag("span", f"Lesson {rank + 1} of {count}"), button("All lessons", "contents")
    )
    parts = header, tag("h1", _title(lesson)), tag("div", body, class_="body"), footer
    return tag("div", *parts, class_="lesson")


def _switches(position: Position) -> Html:
    """Those that change the page's run, or a value in its text or its answer."""
    lesson, groups = position.lesson, []
    slide = lesson.slides[position.page]
    used = {slide.run, *(value.run for value in (*mentioned(slide), *references(slide)))}
    for number, (name, switch) in enumerate(lesson.switches.items()):
        if used.intersection(switch.runs):
            title = SETTINGS[name].label if name in SETTINGS else "Order"
            buttons = (
                button(
                    label, "switch", f"{number} {rank}", pressed=rank == position.variant[number]
                )
                for rank, label in enumerate(switch.labels)
            )
            group = tag("span", title, class_="muted"), *buttons
            groups.append(tag("div", *group, class_="picks switch", role="group", aria_label=title))
    return join(groups)


def _footer(position: Position) -> Html:
    page, slides = position.page, position.lesson.slides
    if slides[page].question:
        # Page Down goes on here too, or a presenter's remote would be stuck.
        onward = button("Show the answer", "page", page + 1, key=_NEXT, title="Page Down")
    elif page + 1 < len(slides):
        onward = button("Next", "page", page + 1, key=_NEXT, class_="main", title="Page Down")
    elif position.rank + 1 < position.total:
        onward = button("Next lesson", "lesson", position.rank + 1, key=_NEXT, class_="main")
    else:
        onward = button("Finish", "contents", "finish", key=_NEXT, class_="main")
    return tag(
        "footer",
        button("Back", "page", page - 1, enabled=page > 0, key=_BACK, title="Page Up"),
        tag("span", f"page {page + 1} of {len(slides)}", class_="muted page-number"),
        onward,
        class_="controls",
    )
