"""The decomposition-bound tightener, after Ping, Liu and Ihler (2015), with their weight steps.

Each region eliminates all its variables alone, by nested power sums, with a weight and a shift
per variable. That is the one formula on separate chains. Adding up the weights and
shifts of the chains that pass through each region gives a mini-bucket bound at least as tight.
The thesis cites that paper, but ran the simpler method of `gdd_2016`.
"""

from typing import Self

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.tighteners.gdd_chains import Chains
from engine.bounds.tighteners.tightener import Tightener
from engine.structure.joingraph import Change


class Decomposition(Tightener):
    """The chains' parameters are taken over whenever they tighten the reported bound."""

    summary = "Block gradient steps on the decomposition bound's shifts and weights. Slow and safe."
    monotone = True
    footprint = 4

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound)
        self._chains: Chains | None = None

    def moved(self, change: Change) -> None:
        self.forget()

    def forget(self) -> None:
        self._chains = None

    def round(self) -> None:
        (bound := self.bound).restrict(None)
        self._chains = self._chains or Chains(bound)
        before, kept = bound.value, bound.numbers.parameters.copy()
        with bound.writing() as numbers:
            numbers.parameters[:] = self._chains.tighten(bound)
        if not (np.isfinite(bound.value) and bound.side.sign * (bound.value - before) < 0):
            with bound.writing() as numbers:
                numbers.parameters[:] = kept

    def copy(self, bound: Bound) -> Self:
        twin = type(self)(bound)
        twin._chains = self._chains and self._chains.copy()
        return twin
