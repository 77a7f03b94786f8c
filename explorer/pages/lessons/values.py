"""The values that a lesson's text and answers read off its runs, such as `{gap of wide}`."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from engine.bounds.interval import bound_text, gap_text, round_outwards
from engine.bounds.side import Side
from engine.errors import InputError
from engine.run.steps import Candidate, Kind
from engine.search.beam import BeamBounds
from explorer.pages.lessons.checks import check_name
from explorer.pages.lessons.lesson import Slide
from explorer.pages.lessons.places import find_place, parse_place
from explorer.render.formatting import amount, move_text, number
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.blackboard import plain_number, tables_at
from explorer.views.search import losing

# Braces with a comma in them hold a scope, and are left alone.
BRACES = r"\{[^{},]+\}"
_REFERENCE = re.compile(r"(\S+)(?: for((?: [^\s=]+=\S+)+))?(?: of (\S+))?(?: at (.+))?")
_LARGEST_LOG = 700


class Value(NamedTuple):
    """`number` is None for a value that is a name."""

    text: str
    number: float | None = None


class Reference(NamedTuple):
    """A value's `name`, in a `run` at a place. `states` pick an entry of a table."""

    name: str
    states: dict[str, str]
    run: str
    at: str

    def frame(self, runs: dict[str, Run]) -> Frame:
        return Frame(runs[self.run], find_place(runs[self.run], self.at))

    def value(self, runs: dict[str, Run]) -> Value:
        frame = self.frame(runs)
        if self.name in ENTRIES:
            return _entry(frame, self.states, *ENTRIES[self.name])
        return VALUES[self.name](frame)


def parse_reference(text: str, slide: Slide) -> Reference:
    """`text` is with its braces. What it leaves out is the slide's."""
    words = re.sub(r" ?= ?", "=", " ".join(text[1:-1].split()))
    if not re.fullmatch(BRACES, text) or (found := _REFERENCE.fullmatch(words)) is None:
        raise InputError(f"{text!s:.60} is no value. Write {{gap}} or {{gap of RUN at PLACE}}.")
    name, states, run, at = found.groups()
    check_name("value", name, [*VALUES, *ENTRIES])
    if states and name not in ENTRIES:
        raise InputError(f"{{{name}}} is no table, so it takes no 'for'.")
    parse_place(at := at or slide.at)
    pairs = (state.split("=", 1) for state in (states or "").split())
    return Reference(name, dict(pairs), run or slide.run, at)


def references(slide: Slide) -> list[Reference]:
    """Those of the slide's answer, or of its choices' conditions."""
    if (question := slide.question) is None:
        return []
    found = re.findall(BRACES, " ".join([str(question.answer), *question.conditions]))
    return [parse_reference(text, slide) for text in found]


def chosen(frame: Frame) -> Candidate:
    if frame.step.chosen is None:
        raise InputError("Only a choice or a move has a chosen candidate. Add 'at choice 1'.")
    return frame.step.chosen


def _exact(frame: Frame) -> float:
    if frame.run.exact is None:
        raise InputError(f"There is no exact value. {frame.run.no_exact}")
    return frame.run.exact


def _search(frame: Frame) -> BeamBounds:
    if frame.run.search is None:
        raise InputError("Only a run with a beam_width has a search.")
    return frame.run.search


def _exp(log: float) -> float:
    return math.exp(log) if log < _LARGEST_LOG else math.inf


def _bound(side: Side, frame: Frame) -> Value:
    log = frame.bounds[side is Side.UPPER]
    return Value(bound_text(log, side), log)


def _plain_bound(side: Side, frame: Frame) -> Value:
    if (log := frame.bounds[side is Side.UPPER]) >= _LARGEST_LOG:
        return Value(f"exp({bound_text(log, side)})", math.inf)
    # A bound that is 18 by hand is computed as 17.999…, by its allowance for rounding.
    if math.isclose(math.exp(log), float(nearest := f"{math.exp(log):.4g}"), rel_tol=1e-11):
        return Value(f"{Decimal(nearest):g}", math.exp(log))
    return Value(f"{round_outwards(Decimal(log).exp(), side, 4):g}", math.exp(log))


def _plain(log: float) -> Value:
    return Value(plain_number(log), _exp(log))


def _count(count: int | None) -> Value:
    return Value("none") if count is None else Value(f"{count:,}", count)


def _gap(frame: Frame) -> Value:
    lower, upper = frame.bounds
    return Value(gap_text(lower, upper), 0.0 if lower == upper else upper - lower)


def _entry(frame: Frame, states: dict[str, str], table: str, side: Side | None) -> Value:
    """An entry on the blackboard, in the mini-bucket whose table has just those variables."""
    sides, model = tables_at(frame.run, frame.index).sides, frame.run.model
    if not sides:
        raise InputError("The bucket is too large for the blackboard.")
    if side is not None and side not in sides:
        raise InputError(f"The run has no {side} bound here.")
    minis = sides[side or next(iter(sides))]
    scopes = [[model.names[v] for v in mini.scope[table == "message" :]] for mini in minis]
    for mini, names in zip(minis, scopes, strict=True):
        if set(names) == set(states):
            place = []
            for name, v in zip(names, mini.scope[table == "message" :], strict=True):
                check_name(f"state of {name} called", states[name], model.states(v))
                place.append(model.states(v).index(states[name]))
            return _plain(float(getattr(mini, table)[tuple(place)]))
    wanted = (" ".join([table, *["for"] * bool(n), *(f"{v}=…" for v in n)]) for n in scopes)
    bucket = model.names[minis[0].scope[0]]
    raise InputError(f"Bucket {bucket} has no such entry. Write {{{'} or {'.join(wanted)}}}.")


VALUES: dict[str, Callable[[Frame], Value]] = {
    "lower": partial(_bound, Side.LOWER),
    "upper": partial(_bound, Side.UPPER),
    "exact": lambda frame: Value(number(_exact(frame)), _exact(frame)),
    "gap": _gap,
    "lower-z": partial(_plain_bound, Side.LOWER),
    "upper-z": partial(_plain_bound, Side.UPPER),
    "exact-z": lambda frame: _plain(_exact(frame)),
    "chosen": lambda frame: Value(move_text(frame, chosen(frame))),
    "score": lambda frame: Value(amount(chosen(frame).score), chosen(frame).score),
    "ibound": lambda frame: _count(frame.run.settings.ibound),
    "strategy": lambda frame: Value(frame.run.settings.strategy),
    "order": lambda frame: Value(" ".join(frame.names[v] for v in frame.graph.order)),
    "width": lambda frame: _count(frame.run.trace.order.width),
    "regions": lambda frame: _count(len(frame.graph.regions)),
    "entries": lambda frame: _count(frame.step.entries),
    "rounds": lambda frame: _count(frame.step.rounds),
    "moves": lambda frame: _count(sum(i <= frame.index for i in frame.run.indices[Kind.MOVE])),
    "beam": lambda frame: _count(_search(frame).width),
    "losses": lambda frame: _count(len(losing(_search(frame).layers))),
}
# The blackboard's tables. With no side they are the upper bound's, if the run has one.
ENTRIES: dict[str, tuple[str, Side | None]] = {
    "product": ("product", None),
    "message": ("message", None),
    "lower-product": ("product", Side.LOWER),
    "lower-message": ("message", Side.LOWER),
}
