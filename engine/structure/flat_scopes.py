"""Scopes in one flat array, for the kernels that work on a join graph's structure."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.model.model import Scope

Integers = NDArray[np.int64]
# A part of a scope is given by a mask, whose bit k says whether it keeps the scope's axis k.
ALL_AXES, ALL_BUT_FIRST = -1, -2


class FlatScopes(NamedTuple):
    """Scope r is `variables[starts[r] : starts[r + 1]]`. The arrays may have spare room."""

    starts: Integers
    variables: Integers
    domains: Integers

    @classmethod
    def empty(cls, domains: Sequence[int]) -> "FlatScopes":
        return cls(np.zeros(1, np.int64), np.zeros(0, np.int64), np.array(domains, np.int64))

    def written(self, first: int, scopes: Sequence[Scope]) -> "FlatScopes":
        """With `scopes` from number `first` on. The arrays are reused if they have the room."""
        at, variables = self.starts.item(first), integers(chain.from_iterable(scopes))
        starts = with_room(self.starts, first + len(scopes) + 1)
        starts[first + 1 : first + 1 + len(scopes)] = at + integers(map(len, scopes)).cumsum()
        grown = FlatScopes(starts, with_room(self.variables, at + len(variables)), self.domains)
        grown.variables[at : at + len(variables)] = variables
        return grown

    def read(self, numbers: Integers) -> list[Scope]:
        firsts, lengths = self.starts[numbers], self.starts[numbers + 1] - self.starts[numbers]
        ends = lengths.cumsum()
        places = (firsts + lengths - ends).repeat(lengths) + np.arange(lengths.sum())
        variables = tuple(self.variables[places].tolist())
        return [variables[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def emptied(self) -> "FlatScopes":
        return FlatScopes(np.zeros(1, np.int64), np.zeros(0, np.int64), self.domains)

    def largest(self, count: int) -> int:
        """The entries of the largest table over one of the first `count` scopes, which is not 0."""
        states = self.domains[self.variables[: self.starts[count]]]
        return int(np.multiply.reduceat(states, self.starts[:count]).max())

    def copy(self) -> "FlatScopes":
        return FlatScopes(self.starts.copy(), self.variables.copy(), self.domains)


def integers(values: Any) -> Integers:
    return np.fromiter(values, np.int64)


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    """`array` if it has `size` rows or more, and otherwise a longer copy, extended with zeros."""
    if size <= len(array):
        return array
    grown = np.zeros((max(size, len(array) * 5 // 4), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
