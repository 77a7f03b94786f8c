"""The merges of many buckets at once, as arrays: those of `moves.merges`, in the same order."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.jit import kernel
from engine.structure.flat_scopes import FlatScopes, Integers, integers
from engine.structure.moves import MOST_PAIRS

# Up to this many regions, a bucket offers all its pairs.
MOST_REGIONS = (1 + math.isqrt(1 + 8 * MOST_PAIRS)) // 2
_MOST_AXES = 64


class Merges(NamedTuple):
    """Rows of two region ids, and their `unions`. Bucket b has those from `ends[b]` to the next.

    `too_large[0]` counts the pairs that were left out for their entries alone.
    """

    pairs: Integers
    unions: FlatScopes
    ends: Integers
    too_large: Integers


def list_merges(
    scopes: FlatScopes,
    positions: Integers,
    buckets: Sequence[Sequence[int]],
    ibound: int,
    largest: int,
) -> Merges:
    """The pairs whose union fits the i-bound and has at most `largest` entries.

    Each of `buckets` is given as the ids of at most `MOST_REGIONS` regions.
    """
    regions, counts = integers(chain.from_iterable(buckets)), integers(map(len, buckets))
    most, axes = int(counts @ (counts - 1)) // 2, min(ibound + 1, _MOST_AXES)
    unions = FlatScopes(
        np.zeros(most + 1, np.int64), np.empty(most * axes, np.int64), scopes.domains
    )
    ends, too_large = np.zeros(len(buckets) + 1, np.int64), np.zeros(1, np.int64)
    found = Merges(np.empty((most, 2), np.int64), unions, ends, too_large)
    _list_all(scopes, positions, regions, counts, axes, float(largest), found)
    return found._replace(pairs=found.pairs[: found.ends[-1]])


@kernel
def _list_all(
    scopes: FlatScopes,
    positions: Integers,
    regions: Integers,
    counts: Integers,
    axes: int,
    largest: float,
    out: Merges,
) -> None:
    starts, variables, first, n = scopes.starts, scopes.variables, 0, 0
    for bucket in range(len(counts)):
        last = first + counts[bucket]
        for k in range(first, last):
            for b in regions[k + 1 : last]:
                a, at, entries = regions[k], out.unions.starts[n], 1.0
                i, j, full = starts[a], starts[b], at + axes
                while (i < starts[a + 1] or j < starts[b + 1]) and at < full:
                    of_a = positions[variables[i]] if i < starts[a + 1] else len(positions)
                    of_b = positions[variables[j]] if j < starts[b + 1] else len(positions)
                    out.unions.variables[at] = v = variables[i if of_a < of_b else j]
                    i, j, at = i + (of_a <= of_b), j + (of_b <= of_a), at + 1
                    entries *= scopes.domains[v]
                fits_ibound = i == starts[a + 1] and j == starts[b + 1]
                out.too_large[0] += fits_ibound and entries > largest
                if fits_ibound and entries <= largest:
                    out.pairs[n, 0], out.pairs[n, 1], out.unions.starts[n + 1] = a, b, at
                    n += 1
        first, out.ends[bucket + 1] = last, n
