"""How large a join graph gets at an i-bound, estimated from scopes before any move is made."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from engine.model.model import Model, Scope
from engine.structure.moves import first_fit


def entries_at(model: Model, order: Sequence[int], ibound: int) -> int:
    """The table entries of the one-pass scope partition. Merging by content takes more."""
    rank = {v: index for index, v in enumerate(order)}.__getitem__
    buckets: dict[int, list[Scope]] = {v: [(v,)] for v in order}
    for factor in model.conditioned:
        if len(factor.scope) > 1:
            buckets[min(factor.scope, key=rank)].append(factor.scope)
    entries = 0
    for v in order:
        for union, _ in first_fit(buckets.pop(v), ibound):
            entries += math.prod(map(model.domains.__getitem__, union))
            if message := tuple(union - {v}):
                buckets[min(message, key=rank)].append(message)
    return entries


def largest_ibound(model: Model, order: Sequence[int], most: int, entries: float) -> int:
    """The largest i-bound up to `most` that stays within `entries`, or 0 if none does."""
    # Variables have two states or more, so a single region at any larger i-bound is past `entries`.
    ibounds = range(1, min(most, int(entries).bit_length()) + 1)
    if ibounds and entries_at(model, order, ibounds[-1]) <= entries:
        return ibounds[-1]
    return bisect_right(ibounds[:-1], entries, key=lambda ibound: entries_at(model, order, ibound))
