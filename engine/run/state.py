"""The numbers of a run at one moment. The driver and replay change them by the same calls."""

import copy
import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from engine.bounds.assignment import drop_states, shifts_from_assignment
from engine.bounds.bound import Bound
from engine.bounds.kernels.records import Rows
from engine.bounds.side import Side
from engine.bounds.start import COLD_WEIGHT, WARM_WEIGHT, lower_from, starting_bound
from engine.bounds.storage.active_buckets import ActiveBuckets, active_buckets, round_work
from engine.bounds.storage.layout import Layout
from engine.bounds.storage.memory import memory_after, memory_now
from engine.bounds.storage.offsets import touched_buckets
from engine.bounds.tighteners.registry import TIGHTENERS
from engine.bounds.tighteners.smoothing import Smoothing
from engine.bounds.tighteners.tightener import Tightener
from engine.bounds.tighteners.validity import check_parameters
from engine.bounds.transfer import apply_change
from engine.clock import Clock
from engine.collector import collector_paused
from engine.model.model import Model
from engine.model.stand_ins import model_to_bound
from engine.run.choices import LARGE_MODEL, LARGE_WORK
from engine.run.settings import Settings
from engine.structure.joingraph import Change, JoinGraph
from engine.structure.overlaps import SHIFTS

# From here on a round takes long enough to be worth a thread per side.
_WORK_FOR_THREADS = 150_000
# Each new start of a restart gets this many rounds, or V if that is less.
RESTART_ROUNDS = 20


class Origin(NamedTuple):
    """What a run starts from: its order, the first regions, and a feasible assignment or None."""

    order: tuple[int, ...]
    change: Change
    assignment: tuple[int, ...] | None


class State:
    """A join graph, and on it `bounds[side]` with its tightener for each side that is at work.

    An upper bound that only serves the lower one's start or the scores is at work until the last
    rounds, though the run does not report it.
    """

    def __init__(self, model: Model, settings: Settings, origin: Origin, spent: int = 0) -> None:
        """`model` is the working model. The arrays get what is not `spent` of the memory limit."""
        model = model_to_bound(model, origin.assignment)
        self.room = settings.memory_limit - spent
        self.layout = Layout(JoinGraph(model.domains, origin.order), SHIFTS[settings.shifts])
        self.last_change = origin.change
        self._settings, self._footprint = settings, settings.footprint
        self._own_tightener = not TIGHTENERS.is_built_in(settings.tightener)
        self._assignment = self._in_order(origin.assignment)
        self._active: ActiveBuckets | None = None
        self._masked = settings.zeros == "drop" and bool(origin.assignment) and model.has_zeros
        settings.check_least(spent + self._memory_after(origin.change))
        self.layout.apply(origin.change)
        # Whether loops of rounds are the shorter the more a round costs.
        self.spares_work = settings.reach == "by-work" and self.work > LARGE_WORK
        large = settings.reach == "by-size" and len(origin.order) > LARGE_MODEL
        self.stays_near = large or self.spares_work or settings.reach == "near"
        self.bounds: dict[Side, Bound] = {}
        self._tighteners: dict[Side, Tightener] = {}
        upper = starting_bound(model, self.layout, Side.UPPER) if settings.needs_upper else None
        if settings.has_lower_tables and settings.start != "upper":
            from_assignment = settings.starts_from_assignment and bool(origin.assignment)
            weight = WARM_WEIGHT if from_assignment else COLD_WEIGHT
            lower = starting_bound(model, self.layout, Side.LOWER, weight, self._masked, upper)
            self._add(lower)
            if from_assignment and self._tighteners[Side.LOWER].iterates:
                shifts_from_assignment(lower, self._assignment)
        if upper is not None:
            self._add(upper)

    @property
    def graph(self) -> JoinGraph:
        return self.layout.graph

    @property
    def believed(self) -> dict[Side, Bound]:
        """The bounds whose beliefs count: one that maximises gives way to its smoothed copy."""
        tighteners = self._tighteners.items()
        return {side: t.smoothed if isinstance(t, Smoothing) else t.bound for side, t in tighteners}

    @property
    def _all_bounds(self) -> list[Bound]:
        return list(dict.fromkeys([*self.bounds.values(), *self.believed.values()]))

    @property
    def memory(self) -> int:
        return memory_now(self.layout, self._footprint)

    @property
    def work(self) -> int:
        """About what the next round costs on one side, in table entries."""
        return round_work(self.layout, self._active)

    @property
    def can_tighten(self) -> bool:
        """False for a junction tree, and for a tightener that has no rounds."""
        split = len(self.graph.regions) > len(self.graph.order)
        return split and TIGHTENERS[self._settings.tightener].iterates

    def affords(self, change: Change, copies: int = 0) -> bool:
        """Whether `change` fits the memory limit, with so many copies of this state held too."""
        return self._memory_after(change) + copies * self.memory <= self.room

    def value(self, side: Side) -> float:
        """The bound on `side`; the trivial one if that side is not at work."""
        bound = self.bounds.get(side)
        return side.sign * math.inf if bound is None else bound.value

    def reported(self, side: Side) -> float:
        """`value`, but the trivial bound on a side that the run does not report."""
        return self.value(side) if side in self._settings.sides else side.sign * math.inf

    def round(self) -> None:
        """One round on each side: over the active buckets if there are any, or over all."""
        large = self._active is None and self.work > _WORK_FOR_THREADS
        if large and len(self._tighteners) > 1:
            # The sides share no numbers, and the kernels release the interpreter's lock.
            first, second = self._tighteners.values()
            with ThreadPoolExecutor(1) as thread:
                other = thread.submit(self._tighten, second)
                self._tighten(first)
            other.result()
        else:
            for tightener in self._tighteners.values():
                self._tighten(tightener)

    @property
    def needs_compaction(self) -> bool:
        """Whether moves have left gaps in a layout that is too large for the processor's cache."""
        return len(self.graph.order) > LARGE_MODEL and self.layout.has_gaps

    def compact(self) -> None:
        """Close the gaps. Sums then run in another order, so replay compacts where the run did."""
        ranges, self._active = self.layout.compact(), None
        for bound in self._all_bounds:
            bound.compact(*ranges)
        for tightener in self._tighteners.values():
            tightener.forget()

    def restrict_rounds(self, buckets: Iterable[int] | None = None) -> None:
        """Have the next rounds stay near `buckets`, or go everywhere."""
        self._active = self.restrict_beliefs(buckets)

    def restrict_beliefs(self, buckets: Iterable[int] | None = None) -> ActiveBuckets | None:
        """Make the beliefs of `buckets`, or of all, cheap to get. Rounds are not affected."""
        active = (
            active_buckets(self.layout, buckets)
            if self.stays_near and buckets is not None
            else None
        )
        for bound in self._all_bounds:
            bound.restrict(active)
        return active

    @collector_paused()
    def apply(self, change: Change) -> None:
        reroute = TIGHTENERS[self._settings.tightener].iterates
        apply_change(self.layout, self._all_bounds, change, reroute)
        self.last_change = change
        if self.stays_near:
            self._active = active_buckets(self.layout, touched_buckets(change))
        for tightener in self._tighteners.values():
            tightener.bound.active = self._active
            self._call(tightener, "after a move", tightener.moved, change)
            self._mask(tightener.bound)

    def join(self) -> None:
        """Start the lower bound from the upper one."""
        self.restrict_rounds()
        upper = self.bounds[Side.UPPER]
        self._drop_unreported()
        self._add(lower_from(upper, self._masked))

    @property
    def can_restart(self) -> bool:
        """Whether `restart` could gain, and its two further bounds fit the memory limit."""
        finite = len(self.bounds) == 2 and all(math.isfinite(b.value) for b in self.bounds.values())
        return finite and self.can_tighten and 2 * self.memory <= self.room

    def restart(self, assignment: tuple[int, ...], clock: Clock | None = None) -> None:
        """Try two new lower bounds for a few rounds, and keep the tightest of all three.

        Both start from the upper bound's shifts, and the second also agrees along `assignment`.
        If `clock` runs out, nothing has changed.
        """
        self.restrict_rounds()
        best, states = self._tighteners[Side.LOWER], self._in_order(assignment)
        for along_assignment in (False, True):
            trial = self._tightener(lower := lower_from(self.bounds[Side.UPPER], self._masked))
            if self._masked:
                drop_states(lower, states)
            if along_assignment:
                shifts_from_assignment(lower, states)
            for _ in range(min(RESTART_ROUNDS, self._settings.final_rounds or RESTART_ROUNDS)):
                (clock or Clock()).check()
                self._tighten(trial)
            best = trial if lower.value > best.bound.value else best
        self.bounds[Side.LOWER], self._tighteners[Side.LOWER] = best.bound, best

    def begin_last_rounds(self) -> None:
        """From here on rounds cover all buckets, and only the bounds that the run reports."""
        self.restrict_rounds()
        self._drop_unreported()

    def copy(self) -> "State":
        twin = copy.copy(self)
        twin.layout = self.layout.copy()
        twin.bounds = {side: bound.copy(twin.layout) for side, bound in self.bounds.items()}
        twin._tighteners = {s: t.copy(twin.bounds[s]) for s, t in self._tighteners.items()}
        return twin

    def _in_order(self, assignment: tuple[int, ...] | None) -> Rows:
        states = assignment or np.zeros(len(self.graph.domains))
        return np.array(states, np.int64)[list(self.graph.order)]

    def _drop_unreported(self) -> None:
        if Side.UPPER in self.bounds and not self._settings.keeps_upper:
            del self.bounds[Side.UPPER], self._tighteners[Side.UPPER]

    def _memory_after(self, change: Change) -> int:
        return memory_after(self.layout, self._footprint, change)

    def _tighten(self, tightener: Tightener) -> None:
        tightener.bound.restrict(self._active)
        if math.isfinite(tightener.bound.value):
            self._call(tightener, "in a round", tightener.round)

    def _call(
        self, tightener: Tightener, where: str, method: Callable[..., None], *given: Change
    ) -> None:
        """What a user's own tightener leaves is checked, so that the bound stays one."""
        if not self._own_tightener:
            return method(*given)
        with TIGHTENERS.guarded(self._settings.tightener, where):
            method(*given)
            return check_parameters(tightener.bound)

    def _tightener(self, bound: Bound) -> Tightener:
        smooths = bound.maximised and TIGHTENERS[self._settings.tightener].iterates
        worked_on = bound.copy(self.layout) if smooths else bound
        with TIGHTENERS.guarded(self._settings.tightener, "at its start"):
            made: Tightener = TIGHTENERS.call(self._settings.tightener, worked_on)
        made = Smoothing(bound, made) if bound.maximised else made
        self._call(made, "at its start", lambda: None)
        return made

    def _add(self, bound: Bound) -> None:
        self.bounds[bound.side] = bound
        self._tighteners[bound.side] = self._tightener(bound)
        self._mask(bound)

    def _mask(self, bound: Bound) -> None:
        if bound.masked:
            drop_states(bound, self._assignment)
