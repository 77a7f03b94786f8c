"""The gradient tightener: a quasi-Newton direction, then a line search on the bound itself."""

import copy
import math
from typing import Self

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.lbfgs import Search, advance, assign_multiple, find_direction, remember
from engine.bounds.kernels.opening import widen
from engine.bounds.kernels.records import Rows, Wiring
from engine.bounds.side import Side
from engine.bounds.tighteners.tightener import Tightener
from engine.bounds.transfer import OPENING_WEIGHT
from engine.structure.joingraph import Change

HISTORY = 4
# Work arrays, each as long as the parameters.
VECTORS = 4 + 2 * HISTORY
_FIRST_TAU = 0.03
_LEAST_TAU = 1e-12
_TRIES = 6
# New regions are tried at these shares of their full weight, one share in each round, and each
# time the bound gets this many steps to become tighter than it was.
_OPENING_SCALES, _OPENING_STEPS = (1.0, 0.25, 0.0625), 5


class Gradient(Tightener):
    """A step is kept only if it tightens the bound; otherwise the old parameters come back.

    A move opens regions with almost no weight, which would stall the steps. So the next round
    raises their weights and takes a few steps, and keeps all that only if the bound gains by it.
    """

    summary = "Quasi-Newton steps with a line search. No round loosens a bound."
    monotone = maximises = True

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound)
        self._tau = _FIRST_TAU
        # The length to try first when no earlier step is known.
        self._length = 1.0
        self._store = np.empty(0)
        self._search: Search | None = None
        self._active: object = None
        self._known = self._failures = 0
        # The buckets whose new regions still wait for their weight, and the scales left to try.
        self._opened: list[int] = []
        self._scales: tuple[float, ...] = ()

    def moved(self, change: Change) -> None:
        absorbers, position = set(change.absorbers), self.bound.layout.graph.position
        self._opened += (position[r.bucket] for r in change.added if r.id not in absorbers)
        self._scales = _OPENING_SCALES
        self.forget()
        # A lower bound's barrier also holds back the large weights that its new regions need.
        factor = 2.0 if self.bound.side is Side.UPPER else 0.25
        self._tau = min(_FIRST_TAU, max(factor * self._tau, 1e-4))
        self._length = min(1.0, max(4 * self._length, 1e-3))

    def forget(self) -> None:
        self._search = None

    def copy(self, bound: Bound) -> Self:
        twin = copy.copy(self)
        twin.bound, twin._store, twin._opened = bound, self._store.copy(), self._opened.copy()
        if self._search is not None:
            twin._search = twin._lay_out(self._search.spans)
        return twin

    def _prepare(self) -> Search:
        """A move or other active buckets make the remembered steps useless."""
        active, size = self.bound.active, len(self.bound.numbers.parameters)
        if self._search is None or self._active != (active and active.key):
            self._active, self._known, self._failures = active and active.key, 0, 0
            if len(self._store) < (needed := VECTORS * size + 2 * HISTORY):
                self._store = np.empty(needed + len(self._store) // 4)
            self._search = self._lay_out(self._spans)
        return self._search

    @property
    def _spans(self) -> Rows:
        """The ranges of the parameters that a round may change."""
        active, size = self.bound.active, len(self.bound.numbers.parameters)
        return active.spans if active else np.array([[0, size]], np.uint64)

    def _lay_out(self, spans: Rows) -> Search:
        size = len(self.bound.numbers.parameters)
        rows = self._store[2 * HISTORY : 2 * HISTORY + VECTORS * size].reshape(VECTORS, size)
        history = rows[4 : 4 + HISTORY], rows[4 + HISTORY :]
        scalars = self._store[:HISTORY], self._store[HISTORY : 2 * HISTORY]
        return Search(spans, rows[0], rows[1], rows[2], rows[3], *history, *scalars)

    def round(self) -> None:
        if not (self._opened and self._scales and self._open_regions()):
            self._step()

    def _open_regions(self) -> bool:
        """Try the next scale. False if that left the bound as it was."""
        bound, waiting = self.bound, np.array(sorted(set(self._opened)))
        inside = (
            np.ones(len(waiting), bool) if bound.active is None else bound.active.inside[waiting]
        )
        scale, self._scales = self._scales[0], self._scales[1:]
        before, spans, kept = bound.value, self._spans, np.empty_like(bound.evaluate().parameters)
        wiring, sign = bound.layout.wiring, bound.side.sign
        with bound.writing() as numbers:
            assign_multiple(spans, kept, 1.0, numbers.parameters)
            buckets = wiring.buckets[waiting[inside]]
            raised = widen(wiring, numbers, buckets, sign, 2 * OPENING_WEIGHT, scale)
        self._search, self._length, gained = None, 1.0, False
        for _ in range(_OPENING_STEPS if raised and math.isfinite(bound.value) else 0):
            self._step()
            if gained := sign * (bound.value - before) < 0:
                break
        if gained or not (raised and self._scales):
            self._opened = waiting[~inside].tolist()
        if not gained:
            self.forget()
            with bound.writing() as numbers:
                assign_multiple(spans, numbers.parameters, 1.0, kept)
        return gained

    def _step(self) -> None:
        bound, search = self.bound, self._prepare()
        wiring, sign = bound.active_wiring, bound.side.sign
        before, slope = bound.value, self._choose_direction(wiring, search)
        length = 1.0 if self._known else self._length
        # At an optimum every search fails, and one try per round is enough to notice a way on.
        for _ in range(0 if not slope < 0 else _TRIES if self._failures < 4 else 1):
            with bound.writing() as numbers:
                advance(wiring, numbers.parameters, search, length)
            change, expected = sign * (bound.value - before), length * slope
            if math.isfinite(change) and change < 1e-4 * expected:
                self._accept(wiring, search, length, expected)
                return
            # The lowest point of the parabola through what is known, within limits.
            length *= min(0.5, max(0.1, 0.5 * expected / (expected - change)))
        with bound.writing() as numbers:
            assign_multiple(search.spans, numbers.parameters, 1.0, search.origin)
        if not self._known:
            self._length = length if length > 1e-12 else 1.0
        self._known, self._failures = 0, self._failures + 1
        self._lower_barrier(0.5)

    def _choose_direction(self, wiring: Wiring, search: Search) -> float:
        """Choose the direction, and return the bound's slope along it."""
        bound = self.bound
        for _ in range(_TRIES):
            slope, with_barrier = find_direction(
                wiring, bound.evaluate(), search, bound.side.sign, self._tau, self._known
            )
            if slope < 0.1 * with_barrier:
                break
            self._lower_barrier(0.5)  # The direction serves the barrier, not the bound.
        share = len(wiring.buckets) / max(len(bound.layout.graph.order), 1)
        if -with_barrier < 0.002 * self._tau * share * len(bound.layout.graph.regions):
            self._lower_barrier(0.8)  # Little is left to gain at this τ.
        return slope

    def _accept(self, wiring: Wiring, search: Search, length: float, expected: float) -> None:
        bound = self.bound
        if not self._known:
            self._length = min(1.0, 2 * length)
        numbers, sign = bound.evaluate(), bound.side.sign
        curvature = remember(wiring, numbers, search, sign, self._tau, self._known)
        self._failures = 0
        if curvature > -1e-3 * expected:
            self._known += 1
        else:  # The lower bound can curve the wrong way. Then a longer plain step is safe to try.
            self._known, self._length = 0, min(2 * length, 1e3)

    def _lower_barrier(self, factor: float) -> None:
        self._tau = max(factor * self._tau, _LEAST_TAU)
