"""Where a visitor is in the lessons: the lesson, its runs, the page and their replies."""

import hashlib
import pickle
from collections.abc import Sequence
from functools import partial

from engine.errors import InputError
from explorer.pages.lessons.exercises import (
    Exercise,
    Options,
    Ordering,
    check_lesson,
    exercise_of,
    find_mistakes,
)
from explorer.pages.lessons.lesson import Broken, Lesson, Rows, Variant
from explorer.pages.lessons.panel import Position
from explorer.pages.lessons.places import find_place
from explorer.pages.lessons.runs import LessonRuns, compute_lesson
from explorer.session.frame import UserSelection
from explorer.session.jobs import JobSlot
from explorer.session.link import Query
from explorer.session.session import Session

_KEY = "lesson"


class Course:
    """Moves the session's cursor to each page's step, from where the visitor may step on.

    A lesson is shown once all its runs are computed and checked. While `listing`, the list stands
    in place of its text. `mistakes` are by a lesson's rank, and `replies` by `reply_key`.
    `exercise` is the page's open question, and `picks` the order that the visitor has begun for it.
    """

    def __init__(self, session: Session, lessons: Sequence[Lesson | Broken]) -> None:
        self.lessons, self._session = lessons, session
        self.listing, self.note = True, ""
        self.rank = self.page = 0
        self.variant: Variant = ()
        self.mistakes = {
            k: each.error for k, each in enumerate(lessons) if isinstance(each, Broken)
        }
        self.replies: dict[str, str] = {}
        self.exercise: Exercise | None = None
        self.picks: list[int] = []
        self._runs: LessonRuns | None = None
        self._arriving: LessonRuns | None = None
        self._step: int | None = None
        self._unchecked = {
            k: each
            for k, each in enumerate(lessons)
            if isinstance(each, Lesson) and not each.bundled
        }
        self._computing = JobSlot(session.jobs, self._computed)
        self._checking = JobSlot(session.jobs, lambda error: None)

    @property
    def lesson(self) -> Lesson | Broken:
        return self.lessons[self.rank]

    @property
    def position(self) -> Position | None:
        """None until the lesson is ready."""
        if self._runs is None or not isinstance(lesson := self.lesson, Lesson):
            return None
        runs = self._runs.of(self.variant)
        return Position(lesson, self.rank, len(self.lessons), self.page, self.variant, runs)

    @property
    def views(self) -> Rows:
        assert isinstance(self.lesson, Lesson)
        return self.exercise.views if self.exercise else self.lesson.slides[self.page].views

    @property
    def done(self) -> list[int]:
        """The lessons in which every question has a reply."""
        replied = {key.partition("?")[0] for key in self.replies}
        return [
            rank
            for rank, each in enumerate(self.lessons)
            if isinstance(each, Lesson)
            and each.questions
            and replied.issuperset(f"{each.address}/{page}" for page in each.questions)
        ]

    @property
    def query(self) -> Query:
        """The place, as the keys of an address. What is as at first is left out."""
        if self.listing:
            return {}
        lesson, cursor, position = self.lesson, self._session.cursor, self.position
        keys = {"page": str(self.page + 1)}
        if isinstance(lesson, Lesson):
            first = lesson.labels(lesson.first_variant)
            keys |= {k: v for k, v in lesson.labels(self.variant).items() if v != first[k]}
        if position is None and self._step is not None:
            keys["step"] = str(self._step)
        elif position and not self.exercise and cursor.index != _own_step(position):
            keys["step"] = str(cursor.index)
        return {_KEY: lesson.address} | {f"{_KEY}.{key}": value for key, value in keys.items()}

    def reply_key(self, page: int) -> str:
        return f"{self.lesson.address}/{page}?{'.'.join(map(str, self.variant))}"

    def resume(self) -> None:
        """Compute what is missing: the lesson on show, and the mistakes in a teacher's own."""
        if self._runs is None and not self._computing.busy:
            self._compute()
        if self._unchecked and not self._checking.busy:
            lessons = dict(self._unchecked)
            key = "lesson mistakes", hashlib.sha256(pickle.dumps(lessons)).digest()
            work = partial(find_mistakes, lessons)
            self._checking.submit(work, lambda found: self._checked(*found), key=key)

    def pause(self) -> None:
        self._computing.cancel()
        self._checking.cancel()

    def visit(self, query: Query) -> None:
        """Go to the place that an address names, or as near to it as there is."""
        ranks = {lesson.address: rank for rank, lesson in enumerate(self.lessons)}
        if (rank := ranks.get(name := query.get(_KEY, ""))) is None:
            self.show_list(
                f"The link names the lesson {name[:40]!r}, and there is none." * bool(name)
            )
            return
        lesson, variant = self.lessons[rank], []
        for key, switch in lesson.switches.items() if isinstance(lesson, Lesson) else ():
            label = query.get(f"{_KEY}.{key}")
            variant.append(switch.labels.index(label) if label in switch.labels else switch.first)
        page, step = (_whole(query.get(f"{_KEY}.{key}", "")) for key in ("page", "step"))
        self.begin(rank, (page or 1) - 1, tuple(variant), step)

    def show_list(self, note: str = "") -> None:
        self.listing, self.note = True, note
        self._session.notify()

    def begin(
        self, rank: int, page: int = 0, variant: Variant | None = None, step: int | None = None
    ) -> None:
        known = rank == self.rank and self._runs is not None
        self.listing, self.rank, self.page, self._step = False, rank, page, step
        if isinstance(lesson := self.lesson, Lesson):
            self.variant = lesson.first_variant if variant is None else variant
        if known:
            self.turn(page)
        else:
            self._compute()

    def turn(self, page: int) -> None:
        """A question is open again whenever it is turned to."""
        if self._runs is None or not isinstance(lesson := self.lesson, Lesson):
            return
        self.page, self.picks = min(max(page, 0), len(lesson.slides) - 1), []
        position, step, self._step = self.position, self._step, None
        assert position is not None
        slide = lesson.slides[self.page]
        self.exercise = exercise_of(slide, position.runs)
        if self.exercise is None:
            index = _own_step(position) if step is None else step
            self._session.cursor.show(position.runs[slide.run], index)
        else:
            self._show_question()

    def switch(self, number: int, rank: int) -> None:
        if isinstance(lesson := self.lesson, Lesson):
            variant = tuple(rank if k == number else old for k, old in enumerate(self.variant))
            if variant in lesson.variants():
                self.variant = variant
                self.turn(self.page)

    def reply(self, text: str) -> None:
        if self.exercise is not None and self.exercise.mark(text) is not None:
            self.replies[self.reply_key(self.page)] = text
            self.turn(self.page + 1)

    def select(self, selection: UserSelection) -> None:
        """A click on a variable answers a question that is asked on the pictures."""
        exercise, variable = self.exercise, selection.variable
        if isinstance(exercise, Ordering):
            if variable in exercise.variables and variable not in self.picks:
                self.picks.append(variable)
                self._show_question()
        elif isinstance(exercise, Options) and variable in exercise.by_variable:
            self.reply(str(exercise.by_variable[variable]))
        else:
            self._session.cursor.select(selection)

    def undo(self) -> None:
        if self.picks:
            self.picks.pop()
            self._show_question()

    def _show_question(self) -> None:
        assert self.exercise is not None
        frame = self.exercise.frame(self.picks)
        self._session.cursor.show(frame.run, frame.index)

    def _compute(self) -> None:
        self._computing.cancel()
        self._runs = self.exercise = None
        if isinstance(lesson := self.lesson, Lesson):
            self.variant = self.variant or lesson.first_variant
            self.mistakes.pop(self.rank, None)
            self._arriving = LessonRuns(lesson)
            # A teacher's own may change while the server runs.
            key = ("lesson", lesson.file) if lesson.bundled else None
            self._computing.submit(partial(compute_lesson, lesson), self._arriving.take, key=key)
        self._session.notify()

    def _computed(self, error: str | None) -> None:
        assert isinstance(self.lesson, Lesson) and self._arriving is not None
        try:
            if error is not None:
                raise InputError(error)
            check_lesson(self.lesson, self._arriving)
        except InputError as refusal:
            self._checked(self.rank, str(refusal))
        else:
            self._runs = self._arriving
            self._checked(self.rank, "")
            self.turn(self.page)

    def _checked(self, rank: int, mistakes: str) -> None:
        self._unchecked.pop(rank, None)
        if mistakes:
            self.mistakes[rank] = mistakes


def _own_step(position: Position) -> int:
    slide = position.lesson.slides[position.page]
    return find_place(position.runs[slide.run], slide.at)


def _whole(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None
