"""Answers about the steps of a recorded run, from its replayed tables."""

import math
from dataclasses import dataclass, field, replace

from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.clock import Clock
from engine.insight.regions import (
    Messages,
    RegionNumbers,
    all_messages,
    dropped_counts,
    region_numbers,
)
from engine.insight.reviews import Review, review, suggestions
from engine.insight.scores import Joint, Merger, score_tables
from engine.insight.splits import bucket_slacks, copy_beliefs
from engine.insight.truth import Truth
from engine.model.model import Floats
from engine.run.state import State
from engine.run.steps import Kind
from engine.run.trace import Trace
from engine.search.marginals import Marginals
from engine.structure.moves import Move

# Replay on another machine may round differently, by about this share of a bound.
_TOLERANCE = 1e-7
_MOST_ROUNDS = 30
# The size of each pass for marginals, so that all of them take a few hundredths of a second.
_SEARCHED_EDGES = 100_000


@dataclass(frozen=True)
class Question:
    """What to work out after step `index`, in the bound on `side` if that one is at work.

    `copies` is a bucket. `score` is a step and a move that was scored at it. `advice` is a step at
    which the user may move, and the bucket to move in, if they have picked one.
    """

    index: int
    side: Side = Side.UPPER
    region: int | None = None
    copies: int | None = None
    score: tuple[int, Move] | None = None
    advice: tuple[int, int | None] | None = None
    slack: bool = False
    messages: bool = False
    marginals: bool = False
    drops: bool = False


@dataclass(frozen=True)
class Reading:
    """The answer to `question`, about the bound on `side`. What was not asked for is empty.

    `copies` has the bucket's `copy_beliefs` at each step from the last move or the start, up to
    this one. `marginals` holds an estimate from each finite bound. A short search that the upper
    bound guides gives `marginal_bounds`, a guaranteed row [low, high] for each state, and the
    estimates `search_marginals` inside them. A task that maximises has none of these.
    """

    question: Question
    side: Side
    region: RegionNumbers | None = None
    copies: tuple[Floats, ...] = ()
    score: Merger | tuple[Joint, ...] | None = None
    score_side: Side | None = None
    advice: Review | None = None
    slack: dict[Side, dict[int, float]] = field(default_factory=dict)
    messages: dict[int, Messages] = field(default_factory=dict)
    marginals: dict[Side, dict[int, Floats]] = field(default_factory=dict)
    exact_marginals: tuple[Floats, ...] | None = None
    search_marginals: dict[int, Floats] = field(default_factory=dict)
    marginal_bounds: dict[int, Floats] = field(default_factory=dict)
    drops: dict[int, int] = field(default_factory=dict)


class Inspector:
    """`drift` is the first step met whose replayed bounds are not the recorded ones.

    `truth.joint((v, u))` is the exact joint distribution of two variables.
    """

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.drift: int | None = None
        self._model = trace.settings.working_model(trace.model)
        self.truth = Truth(self._model, trace.order)

    def review(self, index: int) -> Review:
        """Of the candidates that were scored at step `index`, which must be no MOVE."""
        step = self.trace[index]
        return review(self._state(index), step.candidates, step.chosen)

    def answer(self, question: Question) -> Reading:
        # Earlier steps come first, since replay is quickest going forward.
        scored = None if question.score is None else self._scored(*question.score)
        copies = () if question.copies is None else self._copies(question, question.copies)
        state = self._state(question.index)
        bound, regions = _bound(state, question.side), state.graph.regions
        finite = {s: b for s, b in state.bounds.items() if math.isfinite(b.value)}
        reading = Reading(question, bound.side, copies=copies)
        if scored is not None:
            reading = replace(reading, score_side=scored[0], score=scored[1])
        if question.region in regions:
            reading = replace(reading, region=region_numbers(bound, regions[question.region]))
        if question.slack:
            reading = replace(reading, slack={s: bucket_slacks(b) for s, b in finite.items()})
        if question.messages:
            reading = replace(reading, messages=all_messages(bound))
        if question.marginals and not self.trace.settings.maximises:
            estimates = {side: each.marginals() for side, each in finite.items()}
            reading = replace(reading, marginals=estimates, exact_marginals=self.truth.marginals)
            reading = self._with_search(reading, state)
        if question.drops:
            reading = replace(reading, drops=dropped_counts(_bound(state, Side.LOWER)))
        if question.advice is not None:
            reading = replace(reading, advice=self._advice(*question.advice))
        return reading

    def _with_search(self, reading: Reading, state: State) -> Reading:
        upper, order = state.bounds.get(Side.UPPER), state.graph.order
        if upper is None or not math.isfinite(upper.value):
            return reading
        found, known = Marginals(self._model), self.trace[0].assignment
        found.search(upper, _SEARCHED_EDGES, state.room - state.memory, known, 0, Clock())
        estimates, bounds = found.estimates(None), found.bounds()
        return replace(
            reading,
            search_marginals={v: estimates[v] for v in order},
            marginal_bounds={v: bounds[v] for v in order},
        )

    def _scored(self, index: int, move: Move) -> tuple[Side, Merger | tuple[Joint, ...]]:
        side = self.trace[index].beliefs or self.trace.settings.belief_side
        # As for a strategy, an infinite bound has no beliefs and gives way to the other.
        bounds = self._state(index).believed.values()
        bound = max(bounds, key=lambda each: (math.isfinite(each.value), each.side == side))
        at_weight_one = self.trace.settings.belief_kind == "weight-one"
        return bound.side, score_tables(bound, move, at_weight_one)

    def _copies(self, question: Question, bucket: int) -> tuple[Floats, ...]:
        trace, last = self.trace, question.index
        first = last
        while trace[first].change is None and trace[first].kind not in (Kind.JOIN, Kind.RESTART):
            first -= 1
        steps = [i for i in range(first, last + 1) if i == first or trace[i].kind is Kind.ROUND]
        believed = (self._state(i).believed for i in steps[-_MOST_ROUNDS - 1 :])
        bounds = (each.get(question.side) or next(iter(each.values())) for each in believed)
        return tuple(copy_beliefs(bound, bucket) for bound in bounds)

    def _advice(self, index: int, bucket: int | None) -> Review:
        state, settings = self._state(index), self.trace.settings
        offered = suggestions(self._model, settings, state, bucket)
        return review(state, offered)

    def _state(self, index: int) -> State:
        state, step = self.trace.state_at(index), self.trace[index]
        recorded = {Side.LOWER: step.lower, Side.UPPER: step.upper}
        if not all(
            math.isclose(state.value(side), recorded[side], rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
            for side in self.trace.settings.sides
            if side is Side.UPPER or not self.trace.settings.maximises
        ):
            self.drift = index if self.drift is None else min(self.drift, index)
        return state


def _bound(state: State, side: Side) -> Bound:
    return state.bounds.get(side) or next(iter(state.bounds.values()))
