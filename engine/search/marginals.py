"""Marginals from beam passes: a guaranteed interval for each state, and an estimate inside it.

With L_s ≤ Z(x = s) and Z(x ≠ s) ≤ V_s, p(x = s) is at least L_s / (L_s + V_s). One pass gives both
for every state: L_s is the kept mass with x = s, and V_s the upper bound less its own part with
x = s. The upper end is one less the same bound for x ≠ s.

All states of all variables lie one after another in a flat array.
"""

import math
import sys
from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.interval import CLOSE_ENOUGH
from engine.bounds.kernels.records import Rows
from engine.bounds.side import Side
from engine.clock import Clock
from engine.model.model import Floats, Model
from engine.search.beam import Beam, BeamBounds, edges_per_width, sampling_width, widest_beam
from engine.search.heuristic import Heuristic

# A ratio of bounds past exp of this says nothing about any marginal.
_WIDEST_GAP = 300.0
# `search` makes this many sampled passes, or one if the bounds have met.
_ESTIMATES = 4


class Marginals:
    """What the passes so far say. `low` and `high` are guaranteed, and only ever narrow."""

    def __init__(self, model: Model) -> None:
        """`model` is the user's. A pass may be on a simplified one, which says less."""
        self._model, self._starts = model, np.cumsum([0, *model.domains])
        self._free = self._states_of(model.free)
        certain = np.concatenate([[], *model.all_marginals({})])
        self.low, self.high = np.where(self._free, 0.0, certain), np.where(self._free, 1.0, certain)
        self._sums, self._log_total = np.zeros(len(certain)), -math.inf
        self._own: dict[int, Floats] = {}

    def search(
        self,
        upper: Bound,
        edges: int,
        room: int,
        known: Sequence[int] | None,
        seed: int,
        clock: Clock,
        width: int | None = None,
    ) -> None:
        """One pass for the intervals and a few for the estimates, within `room` bytes.

        Each has about so many `edges`, unless its `width` is given.
        """
        heuristic = Heuristic(upper, whole=True)
        width = max(
            min(width or edges // edges_per_width(heuristic), widest_beam(heuristic, room)), 1
        )
        found = self.bound_by(heuristic, width, known, clock)
        for own in range(_ESTIMATES if found.upper - found.lower > CLOSE_ENOUGH else 1):
            self.estimate_by(heuristic, width, known, (seed << 32) + own, clock)

    def bound_by(
        self, heuristic: Heuristic, width: int, known: Sequence[int] | None, clock: Clock
    ) -> BeamBounds:
        """Narrow the intervals by a pass that keeps the heaviest states of a whole tree."""
        found = (beam := Beam(heuristic, width, diagram=True)).bounds(known, clock)
        if found.upper - found.lower < _WIDEST_GAP:
            error = 8 * sys.float_info.epsilon * (len(self.low) + width * len(heuristic.variables))
            ratio, lower = math.exp(found.upper - found.lower), beam.masses(Side.LOWER)
            upper = beam.masses(Side.UPPER)
            low = _share(lower - error, ratio * (1 - upper + error))
            high = 1 - _share(
                self._others(lower) - error, ratio * (1 - self._others(upper) + error)
            )
            searched = self._states_of(heuristic.variables)
            self._narrow(searched, low[searched], high[searched])
        return found

    def estimate_by(
        self, heuristic: Heuristic, width: int, known: Sequence[int] | None, seed: int, clock: Clock
    ) -> float:
        """Add a sampled pass to the estimates, and return the log of its estimate of Z.

        Passes count in proportion to that estimate, and to their width.
        """
        beam = Beam(heuristic, sampling_width(width, known), diagram=True)
        if (ln_z := beam.estimate(known, seed, clock)) > -math.inf:
            total = np.logaddexp(self._log_total, weight := ln_z + math.log(width))
            self._sums = self._sums + math.exp(weight - total) * (beam.masses() - self._sums)
            self._log_total = total
        return ln_z

    def take_exact(self, marginals: Sequence[Floats], rounding: float) -> None:
        """Take the marginals of exact elimination, whose logs are off by at most `rounding`."""
        self._sums = np.concatenate([[], *marginals])
        if rounding < 1:
            error = math.expm1(2 * rounding) * self._sums + sys.float_info.epsilon
            self._narrow(slice(None), self._sums - error, self._sums + error)

    def condition_on(self, v: int, lowers: Floats, uppers: Floats, estimates: Floats) -> None:
        """Take bounds on ln Z(x_v = s) for each state s, and estimates of it."""
        if (top := uppers.max()) == -math.inf or top == math.inf:
            return
        low, high = np.exp(lowers - top), np.exp(uppers - top)
        # Far below the largest, an upper bound must not round down to 0.
        high = np.where(uppers > -np.inf, np.maximum(high, sys.float_info.min), 0.0)
        error = 4 * sys.float_info.epsilon * (len(low) + abs(top))
        others_low, others_high = low.sum() - low - error, high.sum() - high + error
        own = slice(self._starts[v], self._starts[v + 1])
        most = np.where(high > 0, 1 - _share(others_low, high + error), 0.0)
        self._narrow(own, _share(low - error, others_high), most)
        if np.isfinite(estimates.max()):
            self._own[v] = np.exp(estimates - np.logaddexp.reduce(estimates))

    def width(self, v: int | None = None) -> float:
        """Of the widest interval of a variable, or of all."""
        span = slice(None) if v is None else slice(self._starts[v], self._starts[v + 1])
        return float((self.high[span] - self.low[span]).max(initial=0.0))

    def bounds(self) -> tuple[Floats, ...]:
        """For each variable, a row [low, high] for each state."""
        return self._by_variable(np.stack([self.low, self.high], axis=1))

    def estimates(self, beliefs: Sequence[Floats] | None) -> tuple[Floats, ...]:
        """Inside the intervals. `beliefs` stand in for the variables that no pass has reached."""
        rough = np.concatenate([[], *beliefs]) if beliefs else (self.low + self.high) / 2
        found = np.where(self._totals(self._sums) > 0.5, self._sums, rough)
        for v, own in self._own.items():
            found[self._starts[v] : self._starts[v + 1]] = own
        found = np.clip(found, self.low, self.high)
        # What clipping took or added is shared out by the room that each state has left.
        missing = 1 - self._totals(found)
        room = np.where(missing > 0, self.high - found, found - self.low)
        found += missing * room / np.maximum(self._totals(room), sys.float_info.min)
        return self._by_variable(np.clip(found, self.low, self.high))

    def _narrow(self, states: slice | Rows, low: Floats, high: Floats) -> None:
        self.low[states] = np.maximum(self.low[states], low)
        self.high[states] = np.minimum(self.high[states], high)

    def _states_of(self, variables: Sequence[int]) -> Rows:
        chosen = np.zeros(len(self._model.domains), np.bool_)
        chosen[list(variables)] = True
        return np.repeat(chosen, self._model.domains)

    def _totals(self, values: Floats) -> Floats:
        """For each state, the sum over its variable's states."""
        return np.repeat(np.add.reduceat(values, self._starts[:-1]), self._model.domains)

    def _others(self, values: Floats) -> Floats:
        return self._totals(values) - values

    def _by_variable(self, values: Floats) -> tuple[Floats, ...]:
        return tuple(np.split(values, self._starts[1:])[:-1])


def _share(least: Floats, most_of_rest: Floats) -> Floats:
    """The least that one part can be of the whole."""
    least = np.maximum(least, 0.0)
    return least / np.maximum(least + most_of_rest, sys.float_info.min)
