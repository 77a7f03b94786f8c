"""The numbers of a run at one moment. The driver and replay change them by the same two calls."""

import copy
import math

from engine.bounds.layout import Layout
from engine.bounds.memory import memory_after, memory_now
from engine.bounds.side import Side
from engine.bounds.start import starting_bound
from engine.bounds.tighteners import TIGHTENERS
from engine.bounds.transfer import apply_change
from engine.errors import LimitError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.sizes import format_size
from engine.structure.joingraph import Change, JoinGraph


class State:
    """A join graph, and on it `bounds[side]` with its tightener for each side of the run."""

    def __init__(self, model: Model, settings: Settings, graph: JoinGraph, first: Change) -> None:
        """Start from `first`, a change to the empty `graph`."""
        self.layout = Layout(graph)
        needed = memory_after(self.layout, len(settings.sides), first)
        if needed > settings.memory:
            raise LimitError(
                f"Even the smallest join graph of this model needs {format_size(needed)}, "
                f"past the memory limit of {format_size(settings.memory)}."
            )
        self.layout.apply(first)
        self.bounds = {side: starting_bound(model, self.layout, side) for side in settings.sides}
        self._tighteners = [TIGHTENERS[settings.tightener](b) for b in self.bounds.values()]

    @property
    def graph(self) -> JoinGraph:
        return self.layout.graph

    @property
    def memory(self) -> int:
        return memory_now(self.layout, len(self.bounds))

    def value(self, side: Side) -> float:
        """The bound on `side`; the trivial one if the run leaves that side out."""
        bound = self.bounds.get(side)
        return side.sign * math.inf if bound is None else bound.value

    def round(self) -> None:
        for tightener in self._tighteners:
            if math.isfinite(tightener.bound.value):
                tightener.round()

    def apply(self, change: Change) -> None:
        apply_change(self.layout, list(self.bounds.values()), change)
        for tightener in self._tighteners:
            tightener.moved()

    def copy(self) -> "State":
        twin = copy.copy(self)
        twin.layout = self.layout.copy()
        twin.bounds = {side: bound.copy(twin.layout) for side, bound in self.bounds.items()}
        twin._tighteners = [t.copy(twin.bounds[t.bound.side]) for t in self._tighteners]
        return twin
