"""One run as the app holds it: its growing trace, and indexes for moving through it."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from heapq import nlargest
from itertools import count
from typing import NamedTuple

from engine.bounds.side import Side
from engine.insight.branches import FinalBounds, looseness
from engine.insight.buckets import BucketTables
from engine.insight.reviews import LEAST_REGRET, Review, tried
from engine.model.model import Floats, Scope
from engine.model.tasks import value_name
from engine.run.settings import Settings
from engine.run.steps import Candidate, Kind, Phase, Step
from engine.run.trace import Trace
from engine.search.beam import BeamBounds
from engine.strategies.registry import STRATEGIES
from engine.strategies.strategy import Strategy
from engine.structure.joingraph import Change, Region
from engine.structure.moves import Move
from explorer.session.compute import Begun, ExactValue
from explorer.session.measuring import Measured, Reviewed, RunOut, TrueJoints
from explorer.session.recording import Drift, Recording
from explorer.workers.pool import Job

_MOST_REGRETS = 20


class Unit(StrEnum):
    """How far one press goes: to every step, to each move, or to the end of each bucket."""

    ROUND = "round"
    MOVE = "move"
    BUCKET = "bucket"


class Regret(NamedTuple):
    """By how many nats `better` beats the chosen move: in the gap if `final`, or else in gain."""

    nats: float
    better: Candidate
    final: bool


class Run:
    """`regions` holds every region that ever existed, and `slots` its place in its bucket's row.

    `exact` is the task's exact value once it is known; `no_exact` says why it never will be.
    `drift` is a step that replay does not reproduce, and `failure` the error that ended the run.
    `interval` and `auto` are what `auto` found, if this is one of its runs.

    The debugger's measurements so far are by step: `reviews` has the gains, `ends` how the run ends
    after each move, and `regrets` the choices that passed over a better one. `run_out` holds the
    choices whose `ends` are complete, and `joints` the true joints by pair of variables.

    `tables` are the blackboard's so far, by step. A lesson's run may be plain variable elimination
    (`eliminates`), or the part of a run that an open question may show (`concealed`).
    """

    eliminates = concealed = False

    def __init__(self, begun: Begun) -> None:
        self.subject, self.graph_layout = begun.subject, begun.graph_layout
        self.model, self.settings = begun.subject.model, begun.settings
        self.trace = Trace(self.model, self.settings)
        self.name = begun.name or self.settings.strategy
        # A saved run may name a plug-in that this server has not loaded.
        self.strategy: type[Strategy] = STRATEGIES.get(self.settings.strategy, Strategy)
        self.recording = Recording(self.trace)
        # The job that sent the steps, if one did.
        self.job: Job | None = None
        self.reviews: dict[int, Review] = {}
        self.ends: dict[int, dict[Move, FinalBounds | None]] = {}
        self.run_out: set[int] = set()
        self.regrets: dict[int, Regret] = {}
        self.joints: dict[Scope, Floats | None] = {}
        self.tables: dict[int, BucketTables] = {}
        self.drift: int | None = None
        self.failure: str | None = None
        self.bucket_ends: list[int] = []
        self.exact, self.interval, self.auto = begun.exact, begun.interval, begun.auto
        self.no_exact: str | None = None
        self.indices: dict[Kind, list[int]] = defaultdict(list)
        self.regions: dict[int, Region] = {}
        self.slots: dict[int, int] = {}
        self.row_lengths: dict[int, int] = defaultdict(int)
        self._taken: dict[int, set[int]] = defaultdict(set)
        self.extend([begun.step])

    @property
    def last(self) -> int:
        return len(self.trace) - 1

    @property
    def finished(self) -> bool:
        return bool(self.indices[Kind.END])

    @property
    def after_rounds(self) -> list[int]:
        """The steps of mean field and of search, whose bounds are not those of the tables."""
        return [*self.indices[Kind.MEAN_FIELD], *self.indices[Kind.SEARCH]]

    @property
    def search(self) -> BeamBounds | None:
        """What the run's search found, if it has one."""
        return next((self.trace[index].search for index in self.indices[Kind.SEARCH]), None)

    @cached_property
    def removed(self) -> frozenset[int]:
        """The variables that simplifying took out before the run began."""
        clamped = (v for v, _ in self.settings.clamp)
        return frozenset(self.model.free).difference(self.trace.order.variables, clamped)

    @cached_property
    def maximised(self) -> frozenset[int]:
        """The free variables that the task maximises over."""
        every = self.settings.task == "MAP"
        query = self.settings.query if self.settings.maximises else ()
        return frozenset(self.model.free if every else set(query).intersection(self.model.free))

    @property
    def whole_settings(self) -> Settings:
        """The settings for a new run like this one, without the counts at which `auto` left it."""
        if self.interval is None:
            return self.settings
        return replace(self.settings, most_moves=None, most_rounds=None)

    @property
    def value_name(self) -> str:
        """What the bounds lie around, such as "ln Z"."""
        return value_name(self.settings.task)

    @property
    def table_sides(self) -> tuple[Side, ...]:
        """The bounds that have tables. An assignment's value, as a lower bound, has none."""
        return (Side.UPPER,) if self.settings.maximises else self.settings.sides

    @property
    def manual(self) -> bool:
        return self.settings.strategy == "manual"

    @property
    def in_order(self) -> bool:
        """Whether the moves go through the buckets in order, and leave each behind."""
        return self.settings.schedule == "buckets" and not self.manual

    @property
    def first_choice(self) -> int:
        """The start, if there is no choice."""
        return next(iter(self.indices[Kind.SELECT]), 0)

    @property
    def opening(self) -> int:
        """The step at which the run opens: the first choice in a bucket of three or more
        mini-buckets, or else the first choice.
        """
        if self.manual and not self.indices[Kind.SELECT]:
            return self.turn(0)
        choices = (i for i in self.indices[Kind.SELECT] if len(self.trace[i].weights) > 2)
        return next(choices, self.first_choice)

    @property
    def costliest(self) -> list[int]:
        """The choices of most regret, the worst first."""
        return nlargest(_MOST_REGRETS, self.regrets, key=lambda index: self.regrets[index].nats)

    @property
    def has_true_mi(self) -> bool:
        """It needs what the exact value needs. At Z = 0 there is no distribution."""
        return self.exact is not None and math.isfinite(self.exact)

    @property
    def can_run_out(self) -> bool:
        """Whether a branch takes about as long as this run did. A cancelled run's might not end."""
        return self.settings.time is not None or self.trace[-1].is_whole_end

    def tried(self, index: int) -> list[Move]:
        """The moves that are measured at the choice at step `index`."""
        return tried(self.trace[index].candidates, self.trace[index].chosen)

    def turn(self, index: int) -> int:
        """The step at which a move that the visitor asks for at step `index` would be made.

        That is the next choice, or else the last step before the final rounds.
        """
        choices = self.indices[Kind.SELECT]
        if (rank := bisect_left(choices, index)) < len(choices):
            return choices[rank]
        return bisect_left(self.trace.steps, True, key=lambda step: step.phase is Phase.FINAL) - 1

    def rename(self, settings: Settings, name: str) -> None:
        """Take `settings` that differ only in what they call the plug-ins."""
        self.settings, self.name = settings, name
        self.trace = Trace(self.model, settings, self.trace.steps)
        self.recording = Recording(self.trace)

    def set_exact(self, value: ExactValue) -> None:
        self.exact, self.no_exact = value

    def take(self, item: Measured) -> None:
        """Record one of the debugger's measurements."""
        match item:
            case Reviewed(index, review):
                self.reviews[index] = review
                if review.regret and review.best and index not in self.run_out:
                    self.regrets[index] = Regret(review.regret, review.best, final=False)
            case RunOut(index, move, end):
                self.ends.setdefault(index, {})[move] = end
                self._judge_by_ends(index)
            case TrueJoints(joints):
                self.joints.update(joints)
            case Drift(index):
                self.drift = index

    def extend(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if step.kind is Kind.SETTLE:
                self.bucket_ends.append(len(self.trace))
            elif self.settings.schedule != "buckets" and self._leaves_bucket(step):
                self.bucket_ends.append(self.last)
            self.indices[step.kind].append(len(self.trace))
            self.trace.extend([step])
            if step.change is not None:
                self._place(step.change, step.chosen.move.variable if step.chosen else None)

    def stop_from(self, index: int, unit: Unit, presses: int) -> int:
        """The step that is so many `presses` of `unit` from `index`. Negative ones go back.

        The first and last steps are always stops.
        """
        if unit is Unit.ROUND:
            return min(max(index + presses, 0), self.last)
        stops = self.indices[Kind.MOVE] if unit is Unit.MOVE else self.bucket_ends
        nearest = bisect_right(stops, index) - 1 if presses > 0 else bisect_left(stops, index)
        if (rank := nearest + presses) < 0:
            return 0
        return stops[rank] if rank < len(stops) else self.last

    def _judge_by_ends(self, index: int) -> None:
        """Once all its moves are run out, a choice's regret is in final gap and not in gain."""
        step, known, moves = self.trace[index], self.ends[index], self.tried(index)
        if step.chosen is None or not known.keys() >= set(moves):
            return
        self.run_out.add(index)
        self.regrets.pop(index, None)
        gaps = looseness({m: end for m in moves if (end := known[m])}, self.settings.sides)
        if step.chosen.move in gaps:
            best = min((c for c in step.candidates if c.move in gaps), key=lambda c: gaps[c.move])
            if (nats := gaps[step.chosen.move] - gaps[best.move]) >= LEAST_REGRET:
                self.regrets[index] = Regret(nats, best, final=True)

    def _leaves_bucket(self, step: Step) -> bool:
        if not self.indices[Kind.MOVE] or (last := self.trace[-1]).phase is not Phase.MOVES:
            return False
        return step.bucket != last.bucket or step.phase is Phase.FINAL

    def _place(self, change: Change, variable: int | None) -> None:
        """A new region takes the slot of one that it absorbs, or else the first free one.

        It prefers one that lacked `variable`, so that the box is seen to gain what the move adds.
        """
        inherited: dict[int, int] = {}
        absorbed = zip(change.removed, change.absorbers, strict=True)
        for region, absorber in sorted(absorbed, key=lambda pair: variable in pair[0].scope):
            if inherited.setdefault(absorber, self.slots[region.id]) != self.slots[region.id]:
                self._taken[region.bucket].remove(self.slots[region.id])
        for region in change.added:
            taken = self._taken[region.bucket]
            slot = inherited.get(region.id)
            if slot is None:
                length = self.row_lengths[region.bucket]
                slot = (
                    length if len(taken) == length else next(s for s in count() if s not in taken)
                )
                self.row_lengths[region.bucket] = max(length, slot + 1)
            taken.add(slot)
            self.regions[region.id], self.slots[region.id] = region, slot
