"""Tightening a bound that maximises over some variables.

A maximised variable's weights are 0, so its regions take plain maxima. Those have no useful
gradient and no beliefs. So the rounds work on a *smoothed* copy of the bound, in which that
variable's weights total a small *temperature*, and the bound takes over the copy's numbers whenever
they tighten it. The temperature falls each time that the rounds stall.
"""

import copy
import math
from typing import Self

import numpy as np

from engine.bounds.bound import NO_WEIGHT, Bound
from engine.bounds.tighteners.tightener import Tightener
from engine.structure.joingraph import Change

_HOTTEST, _COLDEST = 0.5, 1e-6
# The temperature falls by this factor when so many rounds together gain less than this share of
# what smoothing adds to the bound. A move raises it by the last factor.
_COOLING, _WINDOW, _STALLED, _WARMING = 0.5, 8, 0.005, 2.0


class Smoothing(Tightener):
    """Runs the `inner` tightener, whose bound is the smoothed copy if it has rounds."""

    summary = "Rounds on a smoothed copy of a bound that maximises."
    monotone = True

    def __init__(self, bound: Bound, inner: Tightener) -> None:
        super().__init__(bound)
        self.smoothed, self._inner, self._temperature = inner.bound, inner, _HOTTEST
        self._values: list[float] = []
        # Where the maximised variables' weights lie in the parameters, and their equal shares.
        self._slots, self._shares = np.zeros(0, np.int64), np.zeros(0)
        self._same_tables = True
        self.forget()

    def moved(self, change: Change) -> None:
        self.smoothed.active = self.bound.active
        self._inner.moved(change)
        self._temperature, self._same_tables = min(_WARMING * self._temperature, _HOTTEST), False
        self.forget()

    def forget(self) -> None:
        layout = self.bound.layout
        rows = layout.wiring.buckets[len(layout.graph.order) - self.bound.maximised :]
        counts = (rows["regions_end"] - rows["regions"]).astype(np.int64)
        offsets = rows["weights"].astype(np.int64) - (np.cumsum(counts) - counts)
        self._slots = np.repeat(offsets, counts) + np.arange(counts.sum())
        self._shares = np.repeat(1 / counts, counts)
        self._set_temperature()
        self._weigh(self.bound, NO_WEIGHT)

    def round(self) -> None:
        if self.smoothed is self.bound:
            return
        self.smoothed.restrict(self.bound.active)
        self._inner.round()
        value = self._take_over()
        self._values = [*self._values[-_WINDOW:], self.smoothed.value]
        stalled = self._values[0] - self._values[-1] <= _STALLED * (self.smoothed.value - value)
        if len(self._values) > _WINDOW and stalled and self._temperature > _COLDEST:
            self._temperature *= _COOLING
            self._set_temperature()

    def copy(self, bound: Bound) -> Self:
        twin = copy.copy(self)
        twin.bound = bound
        twin.smoothed = bound if self.smoothed is self.bound else self.smoothed.copy(bound.layout)
        twin._inner = self._inner.copy(twin.smoothed)
        return twin

    def _take_over(self) -> float:
        """Keep the smoothed copy's numbers if they are tighter. Returns the bound on them."""
        bound, smoothed = self.bound, self.smoothed
        bound.restrict(None)
        names = ("parameters",) if self._same_tables else ("parameters", "tables")
        before, rounding = bound.value, (bound.table_scale, bound.rounding_error)
        kept = {name: getattr(bound.numbers, name).copy() for name in names}
        with bound.writing() as numbers:
            for name in names:
                getattr(numbers, name)[:] = getattr(smoothed.numbers, name)
            numbers.parameters[self._slots] = NO_WEIGHT * self._shares
        bound.table_scale, bound.rounding_error = smoothed.table_scale, smoothed.rounding_error
        if (value := bound.value) < before and math.isfinite(value):
            self._same_tables = True
            return value
        bound.table_scale, bound.rounding_error = rounding
        with bound.writing() as numbers:
            for name in names:
                getattr(numbers, name)[:] = kept[name]
        return value

    def _set_temperature(self) -> None:
        if self.smoothed is not self.bound:
            self._weigh(self.smoothed, self._temperature)
        self._values = []
        self._inner.forget()

    def _weigh(self, bound: Bound, total: float) -> None:
        """A change of weights reaches all buckets, so the next pass goes over all."""
        bound.active = None
        with bound.writing() as numbers:
            numbers.parameters[self._slots] = total * self._shares
