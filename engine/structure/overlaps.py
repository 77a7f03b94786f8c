"""Overlaps: the scopes on which the regions of a bucket can trade shifts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from engine.model.model import Scope
from engine.registry import Registry


class Overlap(NamedTuple):
    """A scope, and the positions in its bucket of all the regions that hold it."""

    scope: Scope
    members: tuple[int, ...]


# From a bucket's scopes to its overlaps, narrowest first. All the regions hold the first.
Overlaps = Callable[[Sequence[Scope]], list[Overlap]]


def on_variable(scopes: Sequence[Scope]) -> list[Overlap]:
    """The bucket's own variable."""
    return [Overlap(scopes[0][:1], tuple(range(len(scopes))))] if len(scopes) > 1 else []


def on_common(scopes: Sequence[Scope]) -> list[Overlap]:
    """What all the bucket's regions share."""
    if len(scopes) < 2:
        return []
    common = set(scopes[0]).intersection(*scopes)
    return [Overlap(tuple(v for v in scopes[0] if v in common), tuple(range(len(scopes))))]


def on_pairs(scopes: Sequence[Scope]) -> list[Overlap]:
    """What all share, then whatever more any two share. This gives far tighter bounds."""
    if len(first := on_common(scopes)) == 0 or len(scopes) == 2:
        return first
    holding: dict[int, set[int]] = defaultdict(set)
    for index, scope in enumerate(scopes):
        for v in scope:
            holding[v].add(index)
    pairs = {
        pair
        for v, members in holding.items()
        if v not in first[0].scope
        for pair in combinations(sorted(members), 2)
    }
    shared = {tuple(v for v in scopes[a] if b in holding[v]) for a, b in pairs}
    return first + [
        Overlap(scope, tuple(sorted(set.intersection(*(holding[v] for v in scope)))))
        for scope in sorted(shared, key=lambda scope: (len(scope), scope))
    ]


SHIFTS: Registry[Overlaps] = Registry(
    "choice of shifts", {"pairs": on_pairs, "common": on_common, "variable": on_variable}
)
