"""The numbers of a run at one moment. The driver and replay change them by the same calls."""

import copy
import math
from typing import NamedTuple

from engine.bounds import anchor
from engine.bounds.bound import Bound
from engine.bounds.layout import Layout
from engine.bounds.memory import memory_after, memory_now
from engine.bounds.side import Side
from engine.bounds.start import COLD_WEIGHT, WARM_WEIGHT, lower_from, starting_bound
from engine.bounds.tightener import Tightener
from engine.bounds.tighteners import TIGHTENERS
from engine.bounds.transfer import apply_change
from engine.errors import LimitError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.sizes import format_size
from engine.structure.joingraph import Change, JoinGraph
from engine.structure.overlaps import SHIFTS


class Origin(NamedTuple):
    """What a run starts from: its order, the first regions, and a feasible assignment or None."""

    order: tuple[int, ...]
    change: Change
    assignment: tuple[int, ...] | None


class State:
    """A join graph, and on it `bounds[side]` with its tightener for each side that is at work.

    Under the start `upper`, that side is at work until `join`, even if the run does not report it.
    """

    def __init__(self, model: Model, settings: Settings, origin: Origin) -> None:
        """`model` is already clamped."""
        self.layout = Layout(JoinGraph(model.domains, origin.order), SHIFTS[settings.shifts])
        self.last_change = origin.change
        self._settings, self._assignment = settings, origin.assignment
        self._masked = settings.zeros == "drop" and bool(origin.assignment) and model.has_zeros
        if (needed := self.memory_after(origin.change)) > settings.memory_limit:
            raise LimitError(
                f"Even the smallest join graph of this model needs {format_size(needed)}, "
                f"past the memory limit of {format_size(settings.memory_limit)}."
            )
        self.layout.apply(origin.change)
        self.bounds: dict[Side, Bound] = {}
        self._tighteners: dict[Side, Tightener] = {}
        if Side.LOWER in settings.sides and settings.start != "upper":
            leans = settings.start == "assignment" and bool(origin.assignment)
            weight = WARM_WEIGHT if leans else COLD_WEIGHT
            self._add(lower := starting_bound(model, self.layout, Side.LOWER, weight, self._masked))
            if leans and origin.assignment and self._tighteners[Side.LOWER].iterates:
                anchor.lean(lower, origin.assignment)
        if Side.UPPER in settings.sides or settings.start == "upper":
            self._add(starting_bound(model, self.layout, Side.UPPER))

    @property
    def graph(self) -> JoinGraph:
        return self.layout.graph

    @property
    def memory(self) -> int:
        return memory_now(self.layout, len(self._settings.sides))

    @property
    def can_tighten(self) -> bool:
        """False for a junction tree, and for a tightener that has no rounds."""
        split = len(self.graph.regions) > len(self.graph.order)
        return split and TIGHTENERS[self._settings.tightener].iterates

    def memory_after(self, change: Change) -> int:
        return memory_after(self.layout, len(self._settings.sides), change)

    def value(self, side: Side) -> float:
        """The bound on `side`; the trivial one if that side is not at work."""
        bound = self.bounds.get(side)
        return side.sign * math.inf if bound is None else bound.value

    def round(self) -> None:
        for tightener in self._tighteners.values():
            if math.isfinite(tightener.bound.value):
                tightener.round()

    def apply(self, change: Change) -> None:
        detour = TIGHTENERS[self._settings.tightener].iterates
        apply_change(self.layout, list(self.bounds.values()), change, detour)
        self.last_change = change
        for tightener in self._tighteners.values():
            tightener.moved(change)
            self._mask(tightener.bound)

    def join(self) -> None:
        """Start the lower bound from the upper one."""
        upper = self.bounds[Side.UPPER]
        if Side.UPPER not in self._settings.sides:
            del self.bounds[Side.UPPER], self._tighteners[Side.UPPER]
        self._add(lower_from(upper, self._masked))

    def copy(self) -> "State":
        twin = copy.copy(self)
        twin.layout = self.layout.copy()
        twin.bounds = {side: bound.copy(twin.layout) for side, bound in self.bounds.items()}
        twin._tighteners = {s: t.copy(twin.bounds[s]) for s, t in self._tighteners.items()}
        return twin

    def _add(self, bound: Bound) -> None:
        self.bounds[bound.side] = bound
        self._tighteners[bound.side] = TIGHTENERS[self._settings.tightener](bound)
        self._mask(bound)

    def _mask(self, bound: Bound) -> None:
        if bound.masked and self._assignment:
            anchor.drop_states(bound, self._assignment)
