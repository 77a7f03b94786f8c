"""Overlaps: the scopes on which the regions of a bucket can trade shifts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from engine.model.model import Scope


class Overlap(NamedTuple):
    """A scope, and the positions in its bucket of all the regions that hold it."""

    scope: Scope
    members: tuple[int, ...]


def overlaps(scopes: Sequence[Scope]) -> list[Overlap]:
    """What all of a bucket's `scopes` share, then whatever more any two of them share.

    Shifting on every pair's shared variables gives far tighter bounds than on the common ones alone.
    """
    if len(scopes) < 2:
        return []
    common = set(scopes[0]).intersection(*scopes)
    holding: dict[int, set[int]] = defaultdict(set)
    for index, scope in enumerate(scopes):
        for v in scope:
            holding[v].add(index)
    pairs = {
        pair
        for v, members in holding.items()
        if v not in common
        for pair in combinations(sorted(members), 2)
    }
    shared = {tuple(v for v in scopes[a] if b in holding[v]) for a, b in pairs}
    shared.add(tuple(v for v in scopes[0] if v in common))
    return [
        Overlap(scope, tuple(sorted(set.intersection(*(holding[v] for v in scope)))))
        for scope in sorted(shared, key=lambda scope: (len(scope), scope))
    ]
