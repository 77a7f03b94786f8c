"""A slide's question with its answer, which comes from the runs, and the marking of a reply.

A reply is a text: an option's number from 1, a number, or an order's variable numbers.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from engine.errors import InputError
from engine.run.steps import Kind
from explorer.pages.lessons.checks import Mistakes
from explorer.pages.lessons.concealing import (
    concealed,
    order_from,
    partly_eliminated,
    safe_views,
)
from explorer.pages.lessons.lesson import Lesson, Slide
from explorer.pages.lessons.places import find_place
from explorer.pages.lessons.runs import LessonRuns
from explorer.pages.lessons.text import inline, paragraphs, values_of
from explorer.pages.lessons.values import BRACES, Value, chosen, parse_reference, references
from explorer.render.formatting import move_text
from explorer.render.html import Html, join
from explorer.session.frame import Frame
from explorer.session.run import Run

# The static site draws the model for every set of eliminated variables.
MOST_ORDERED_VARIABLES = 10
_USUAL_SHARE = 0.01
_ROUNDING = 1e-6
_NUMBER = r"[-+]?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?|\.\d+)"
_TERM = rf"(?:({_NUMBER}) *\* *)?({BRACES}|{_NUMBER})"
_COMPARISON = re.compile(rf" *{_TERM} *(<|>|=|!=) *{_TERM} *")


class Exercise:
    """`views` and `frame` are what may be shown while it is open, and `answer` is for after."""

    answer: Html

    def __init__(self, slide: Slide, runs: dict[str, Run]) -> None:
        assert slide.question is not None
        self.slide, self.question, self.runs = slide, slide.question, runs
        self.asked = Frame(run := runs[slide.run], find_place(run, slide.at))
        self.views = safe_views(slide, self.asked, runs)

    def frame(self, picks: Sequence[int] = ()) -> Frame:
        return concealed(self.asked)

    def mark(self, reply: str) -> tuple[bool, Html] | None:
        """Whether `reply` is right, and the reply in words. None if it is no reply at all."""
        raise NotImplementedError


class Options(Exercise):
    """One of several `options`. `by_variable` gives the reply of a click on a variable."""

    options: list[Html]
    right: list[int]
    by_variable: dict[int, int]

    def mark(self, reply: str) -> tuple[bool, Html] | None:
        if reply not in map(str, range(1, len(self.options) + 1)):
            return None
        return int(reply) in self.right, self.options[int(reply) - 1]


class Choice(Options):
    def __init__(self, slide: Slide, runs: dict[str, Run]) -> None:
        super().__init__(slide, runs)
        question, self.by_variable = self.question, {}
        self.options = [inline(c, slide, values_of(runs), terms=False) for c in question.choices]
        self.right = [int(question.answer) or self._whose_condition_holds()]
        self.answer = self.options[self.right[0] - 1]

    def _whose_condition_holds(self) -> int:
        conditions = dict(enumerate(self.question.conditions, 1))
        holding = [rank for rank, text in conditions.items() if text and self._holds(text)]
        found = holding or [rank for rank, text in conditions.items() if not text]
        if len(found) == 1:
            return found[0]
        which = "choices " + " and ".join(map(str, holding)) if holding else "no choice"
        named = dict.fromkeys(re.findall(BRACES, " ".join(conditions.values())))
        facts = ", ".join(f"{text} is {self._term('', text).text}" for text in named)
        raise InputError(f"One 'when' must hold, but that of {which} does. Here {facts}.")

    def _holds(self, condition: str) -> bool:
        return all(
            _compare(self._term(*parts[:2]), parts[2], self._term(*parts[3:]))
            for parts in parse_condition(condition)
        )

    def _term(self, times: str, text: str) -> Value:
        is_value = text.startswith("{")
        value = parse_reference(text, self.slide).value(self.runs) if is_value else None
        value = value or Value(text, float(text))
        return (
            value._replace(number=float(times) * value.number) if times and value.number else value
        )


class Move(Options):
    """The options are the candidates that fit. Those that tie with the answer are right too."""

    def __init__(self, slide: Slide, runs: dict[str, Run]) -> None:
        super().__init__(slide, runs)
        if self.asked.step.kind is not Kind.SELECT:
            raise InputError('A move can only be picked at a choice. Write at = "choice 1".')
        shown, source = self.frame(), references(slide)[0].frame(runs)
        best, resolution = chosen(source), source.run.strategy.resolution
        fitting = (c for c in source.step.candidates if c.obstacle is None)
        tied = {move_text(source, c) for c in fitting if abs(c.score - best.score) <= resolution}
        offered = [c for c in shown.step.candidates if c.obstacle is None]
        texts = [move_text(shown, candidate) for candidate in offered]
        if move_text(source, best) not in texts:
            raise InputError(
                f"The answer is {move_text(source, best)}, and the candidates on show are "
                f"{', '.join(texts)}."
            )
        self.options, self.answer = [join([t]) for t in texts], join([move_text(source, best)])
        self.right = [rank for rank, text in enumerate(texts, 1) if text in tied]
        variables = enumerate((candidate.move.variable for candidate in offered), 1)
        self.by_variable = {v: rank for rank, v in variables if v is not None}


class Number(Exercise):
    """Any reply from `least` to `most` is right. The answer as it is printed always is."""

    def __init__(self, slide: Slide, runs: dict[str, Run]) -> None:
        super().__init__(slide, runs)
        question, (text, value) = self.question, references(slide)[0].value(runs)
        if value is None or not math.isfinite(value):
            raise InputError(f"The answer is {text}, which is no finite number. Offer choices.")
        tolerance, relative = question.tolerance, question.relative
        if tolerance is None:
            tolerance, relative = _USUAL_SHARE * (not isinstance(value, int)), True
        within = f"{100 * tolerance:g}%" if relative else f"{tolerance:g}"
        self.precision = f"Within {within} is right." * bool(tolerance)
        tolerance = tolerance * (abs(value) if relative else 1) + 1e-9 * abs(value)
        printed = float(text.replace("−", "-").replace(",", ""))
        self.least, self.most = min(value - tolerance, printed), max(value + tolerance, printed)
        self.answer = join([text])

    def mark(self, reply: str) -> tuple[bool, Html] | None:
        if not re.fullmatch(_NUMBER, reply := reply.strip().lower()):
            return None
        return self.least <= float(reply) <= self.most, join([reply])


class Ordering(Exercise):
    """Any order of the `variables` whose width is at most `width` is right."""

    def __init__(self, slide: Slide, runs: dict[str, Run]) -> None:
        super().__init__(slide, runs)
        run, source = self.asked.run, references(slide)[0].frame(runs)
        self._model = run.settings.working_model(run.model)
        self.variables, self.names = self._model.free, run.model.names
        if not 2 <= len(self.variables) <= MOST_ORDERED_VARIABLES:
            raise InputError(
                f"An order can be asked of 2 to {MOST_ORDERED_VARIABLES} variables, and this model "
                f"has {len(self.variables):,}."
            )
        self.width, example = source.run.trace.order.width, source.graph.order
        if sorted(example) != list(self.variables) or max(self.widths(example)) != self.width:
            raise InputError("The answer must be the width of a run on this page's model.")
        self.answer = self._described(example)

    def frame(self, picks: Sequence[int] = ()) -> Frame:
        return partly_eliminated(self.asked.run, picks)

    def widths(self, picks: Sequence[int]) -> tuple[int, ...]:
        """How many neighbours each of `picks` has when its turn comes."""
        return order_from(self._model, picks).widths[: len(picks)]

    def so_far(self, picks: Sequence[int]) -> str:
        counted = zip(picks, self.widths(picks), strict=True)
        return ", ".join(f"{self.names[v]}\xa0({width})" for v, width in counted)

    def mark(self, reply: str) -> tuple[bool, Html] | None:
        if sorted(reply.split()) != sorted(map(str, self.variables)):
            return None
        picks = list(map(int, reply.split()))
        return max(self.widths(picks)) <= self.width, self._described(picks)

    def _described(self, order: Sequence[int]) -> Html:
        return join([f"{self.so_far(order)}: width {max(self.widths(order))}"])


KINDS: dict[str, Callable[[Slide, dict[str, Run]], Exercise]] = {
    "choice": Choice,
    "number": Number,
    "move": Move,
    "order": Ordering,
}


def exercise_of(slide: Slide, runs: dict[str, Run]) -> Exercise | None:
    return KINDS[slide.question.kind](slide, runs) if slide.question else None


def parse_condition(text: str) -> list[tuple[str, ...]]:
    """Each comparison's factor and term, its sign, and the other factor and term."""
    found = [_COMPARISON.fullmatch(part) for part in re.split(r" and (?![^{]*\})", text)]
    if not all(found):
        raise InputError(
            f"{text!r} is no condition. Compare two values or numbers with <, >, = or !=, as in "
            "'{gap of wide} < 0.5 * {gap}', and join comparisons with 'and'."
        )
    return [each.groups("") for each in found if each]


def check_lesson(lesson: Lesson, runs: LessonRuns) -> None:
    """Refuse a lesson that names a place or a value that its runs lack, or has no answer."""
    mistakes = Mistakes()
    for variant in dict.fromkeys([lesson.first_variant, *lesson.variants()]):
        named = runs.of(variant)
        for slide in lesson.slides:
            with mistakes.within(slide.where, lesson.variant_text(variant)):
                find_place(named[slide.run], slide.at)
                paragraphs(slide.text, slide, values_of(named))
                exercise_of(slide, named)
    mistakes.refuse()


def find_mistakes(lessons: dict[int, Lesson]) -> Iterator[tuple[int, str]]:
    """Compute and check each lesson, and give its key with its mistakes, which may be none."""
    for key, lesson in lessons.items():
        try:
            check_lesson(lesson, LessonRuns.computed(lesson))
        except InputError as error:
            yield key, str(error)
        else:
            yield key, ""


def _compare(left: Value, sign: str, right: Value) -> bool:
    if left.number is None or right.number is None:
        if sign in "<>":
            raise InputError(f"{left.text} {sign} {right.text} compares a name. Use = or !=.")
        return (left.text == right.text) == (sign == "=")
    equal = math.isclose(left.number, right.number, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    ordered: dict[str, Any] = {"<": operator.lt, ">": operator.gt}
    if sign in ordered:
        return not equal and ordered[sign](left.number, right.number)
    return equal == (sign == "=")
