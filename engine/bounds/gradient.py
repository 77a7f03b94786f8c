"""The gradient tightener: a quasi-Newton direction, then a line search on the bound itself."""

import math

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.descent import Search, advance, find_direction, remember
from engine.bounds.tightener import Tightener
from engine.structure.joingraph import Change

HISTORY = 4
_FIRST_TAU = 0.03
_LEAST_TAU = 1e-12
_TRIES = 6


class Gradient(Tightener):
    """A step is kept only if it tightens the bound; otherwise the old parameters come back."""

    summary = "Quasi-Newton steps with a line search. No round loosens a bound."
    monotone = True

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound)
        self._tau = _FIRST_TAU
        # The length to try first when no earlier step is known.
        self._length = 1.0
        self._forget()

    def moved(self, change: Change) -> None:
        self._forget()

    def _forget(self) -> None:
        size = len(self.bound.numbers.parameters)
        shapes = ((4, size), (2, HISTORY, size), (2, HISTORY))
        self._search = Search._make(array for shape in shapes for array in np.empty(shape))
        self._known = self._failures = 0
        self._tau = min(_FIRST_TAU, max(2 * self._tau, 1e-4))
        self._length = min(1.0, max(4 * self._length, 1e-3))

    def round(self) -> None:
        bound, search = self.bound, self._search
        wiring, numbers, sign = bound.layout.wiring, bound.evaluate(), bound.side.sign
        before, slope = bound.value, self._aim()
        length = 1.0 if self._known else self._length
        # At an optimum every search fails, and one try per round is enough to notice a way on.
        for _ in range(0 if not slope < 0 else _TRIES if self._failures < 4 else 1):
            advance(wiring, numbers.parameters, search, length)
            bound.changed()
            change, expected = sign * (bound.value - before), length * slope
            if math.isfinite(change) and change < 1e-4 * expected:
                self._accept(length, expected)
                return
            # The lowest point of the parabola through what is known, within limits.
            length *= min(0.5, max(0.1, 0.5 * expected / (expected - change)))
        numbers.parameters[:] = search.origin
        bound.changed()
        if not self._known:
            self._length = length if length > 1e-12 else 1.0
        self._known, self._failures = 0, self._failures + 1
        self._relax(0.5)

    def _aim(self) -> float:
        """Choose the direction, and return the bound's slope along it."""
        bound = self.bound
        wiring, sign = bound.layout.wiring, bound.side.sign
        for _ in range(_TRIES):
            slope, with_barrier = find_direction(
                wiring, bound.numbers, self._search, sign, self._tau, self._known
            )
            if slope < 0.1 * with_barrier:
                break
            self._relax(0.5)  # The direction serves the barrier, not the bound.
        if -with_barrier < 0.002 * self._tau * len(bound.layout.places):
            self._relax(0.8)  # Little is left to gain at this τ.
        return slope

    def _accept(self, length: float, expected: float) -> None:
        bound = self.bound
        if not self._known:
            self._length = min(1.0, 2 * length)
        wiring, numbers, sign = bound.layout.wiring, bound.evaluate(), bound.side.sign
        curvature = remember(wiring, numbers, self._search, sign, self._tau, self._known)
        self._failures = 0
        if curvature > -1e-3 * expected:
            self._known += 1
        else:  # The lower bound can curve the wrong way. Then a longer plain step is safe to try.
            self._known, self._length = 0, min(2 * length, 1e3)

    def _relax(self, factor: float) -> None:
        self._tau = max(factor * self._tau, _LEAST_TAU)
