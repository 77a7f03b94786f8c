"""Overlaps: the scopes on which the regions of a bucket can trade shifts.

A bucket's overlaps are listed narrowest first, and all its regions hold the first. Each has a shift
for every one of its members, which are listed oldest first.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.jit import helper, kernel, signed
from engine.model.model import Floats
from engine.registry import Registry
from engine.structure.flat_scopes import FlatScopes, Integers, integers

# A bucket of more regions than this is crowded. A region then pairs only with its nearest few.
CROWD = 16
_PARTNERS = 2
_ON_VARIABLE, _ON_COMMON, _ON_PAIRS = range(3)
# The columns of `Overlaps.shifts`.
HOLDER, AXES, ENTRIES, LEADS = range(4)


class Shifts(NamedTuple):
    kind: int
    summary: str


SHIFTS: Registry[Shifts] = Registry(
    "choice of shifts",
    {
        "pairs": Shifts(
            _ON_PAIRS,
            "Shifts lie on the variables that any two regions share. This gives far tighter "
            "bounds.",
        ),
        "common": Shifts(
            _ON_COMMON, "Shifts lie on the variables that all of a bucket's regions share."
        ),
        "variable": Shifts(_ON_VARIABLE, "Shifts lie on the bucket's variable alone."),
    },
)


class Overlaps(NamedTuple):
    """Those of some buckets. `ends[b]` has where bucket b's `regions` and `shifts` start.

    A row of `shifts` has its region's place in the bucket, the axes of that region which it keeps,
    its entries, and whether it is the first of its overlap. `parameters` counts each bucket's
    weights and shifts' entries, as a float, since a move that is refused may be of any size.
    """

    regions: Integers
    shifts: Integers
    ends: Integers
    parameters: Floats


class _Work(NamedTuple):
    """`holders` and `marks` have a cleared cell per variable, and `scores` one per region.

    A row of `found` is the length of a scope that two regions share, its variables, and one of the
    two. `earlier[k, axis]` is the last region and axis before region k with the same variable.
    """

    holders: Integers
    marks: Integers
    scores: Integers
    near: Integers
    earlier: Integers
    found: Integers
    ranked: Integers


def find_overlaps(scopes: FlatScopes, buckets: Sequence[Sequence[int]], on: Shifts) -> Overlaps:
    """The overlaps of `buckets`, each given as the numbers of its regions' scopes."""
    regions, counts = integers(chain.from_iterable(buckets)), list(map(len, buckets))
    ends = np.zeros((len(buckets) + 1, 2), np.int64)
    ends[1:, 0] = integers(counts).cumsum()
    most = max(counts, default=0)
    longest = int((scopes.starts[regions + 1] - scopes.starts[regions]).max(initial=0))
    rows, room = max(CROWD**2, 2 * _PARTNERS * most), 4 * len(regions) + 1
    while True:
        work = _Work(
            np.zeros(len(scopes.domains), np.int64),
            np.zeros(len(scopes.domains), np.int64),
            np.zeros(most, np.int64),
            np.zeros(most, np.int64),
            np.empty((most, longest), np.int64),
            np.empty((rows, longest + 2), np.int64),
            np.empty(rows, np.int64),
        )
        found = Overlaps(regions, np.empty((room, 4), np.int64), ends, np.empty(len(buckets)))
        _find_all(scopes, on.kind, work, found)
        if ends[-1, 1] < room:
            return found
        room = ends[-1, 1] + 1


@helper
def _mark(scopes: FlatScopes, region: int, marks: Integers, by: int) -> None:
    for at in range(scopes.starts[region], scopes.starts[region + 1]):
        marks[scopes.variables[at]] += by


@helper
def _compare(found: Integers, a: int, b: int) -> int:
    """Shorter scopes come first, and then those whose variables have lower numbers."""
    for k in range(found[a, 0] + 1):
        if found[a, k] != found[b, k]:
            return found[a, k] - found[b, k]
    return 0


@helper
def _sort(found: Integers, ranked: Integers, count: int) -> None:
    """Shell sort, by scope and then by region."""
    for k in range(count):
        ranked[k] = k
    gap = count
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for k in range(gap, count):
            row, at = ranked[k], k
            while at >= gap:
                other = ranked[at - gap]
                order = _compare(found, other, row)
                if order < 0 or (order == 0 and found[other, -1] <= found[row, -1]):
                    break
                ranked[at], at = other, at - gap
            ranked[at] = row


@helper
def _nearest(scopes: FlatScopes, regions: Integers, k: int, work: _Work) -> int:
    """List the regions that share most with region k, among the last few to hold its variables.

    They come first in `near`, and their count is returned. `marks` has each variable's last holder.
    """
    start, width, count = scopes.starts[regions[k]], work.earlier.shape[1], 0
    for axis in range(scopes.starts[regions[k] + 1] - start):
        v = scopes.variables[start + axis]
        if work.holders[v] < len(regions):
            last = work.marks[v]
            work.earlier[k, axis], work.marks[v] = last, 1 + k * width + axis
            for _ in range(CROWD):
                if last:
                    other = (last - 1) // width
                    # Between equals, the one that was met on an earlier axis wins, then the older.
                    if not work.scores[other]:
                        work.near[count], count = other, count + 1
                        work.scores[other] = -(axis * len(regions) + other)
                    work.scores[other] += width * len(regions)
                    last = work.earlier[other, (last - 1) % width]
    for rank in range(min(_PARTNERS, count)):
        for at in range(rank + 1, count):
            if work.scores[work.near[at]] > work.scores[work.near[rank]]:
                work.near[rank], work.near[at] = work.near[at], work.near[rank]
    for at in range(count):
        work.scores[work.near[at]] = 0
    return min(_PARTNERS, count)


@helper
def _list_pairs(scopes: FlatScopes, regions: Integers, common: int, work: _Work) -> int:
    """From row 1 of `found` on, list what pairs share beyond `common`. Returns the end."""
    found, count, crowded = work.found, 1, len(regions) > CROWD
    for k in range(len(regions)):
        partners = _nearest(scopes, regions, k, work) if crowded else k
        # The sign of `holders` marks this region's variables, since `_nearest` has `marks`.
        for at in range(scopes.starts[regions[k]], scopes.starts[regions[k] + 1]):
            work.holders[scopes.variables[at]] *= -1
        for rank in range(partners):
            other = work.near[rank] if crowded else rank
            for side in range(1 + crowded):
                length = 0
                for at in range(scopes.starts[regions[other]], scopes.starts[regions[other] + 1]):
                    if work.holders[scopes.variables[at]] < 0:
                        length += 1
                        found[count, length] = scopes.variables[at]
                found[count, 0], found[count, -1] = length, k if side else other
                count += length > common
        for at in range(scopes.starts[regions[k]], scopes.starts[regions[k] + 1]):
            work.holders[scopes.variables[at]] *= -1
    return count


@helper
def _add_shift(
    scopes: FlatScopes, region: int, length: int, marks: Integers, row: Integers
) -> float:
    """Describe a shift on the `length` marked variables. Its entries, or 0 if any is lacking."""
    start, axes, entries = scopes.starts[region], 0, 1.0
    for axis in range(scopes.starts[region + 1] - start):
        if marks[scopes.variables[start + axis]]:
            axes, length = axes | 1 << axis % 64, length - 1
            entries *= scopes.domains[scopes.variables[start + axis]]
    row[AXES], row[ENTRIES] = axes, int(min(entries, 2.0**62))
    return 0.0 if length else entries


@kernel
def _find_all(scopes: FlatScopes, kind: int, work: _Work, out: Overlaps) -> None:
    """`shifts` needs one row more than `ends` then counts. With fewer it is spoilt."""
    found, ranked, marks, written = work.found, work.ranked, work.marks, 0
    for b in range(len(out.parameters)):
        regions = out.regions[out.ends[b, 0] : out.ends[b + 1, 0]]
        size, count = float(len(regions)), 0
        if len(regions) > 1:
            for region in regions:
                _mark(scopes, region, work.holders, 1)
            start, common = scopes.starts[regions[0]], 0
            for at in range(start, scopes.starts[regions[0] + 1]):
                v = scopes.variables[at]
                if work.holders[v] == len(regions) and (kind != _ON_VARIABLE or at == start):
                    common += 1
                    found[0, common] = v
            found[0, 0], count = common, 1
            if kind == _ON_PAIRS and len(regions) > 2:
                count = _list_pairs(scopes, regions, signed(common), work)
            for region in regions:
                for at in range(scopes.starts[region], scopes.starts[region + 1]):
                    work.holders[scopes.variables[at]] = marks[scopes.variables[at]] = 0
        _sort(found, ranked, count)
        member = leads = 0
        for rank in range(count):
            row = ranked[rank]
            if rank == 0 or _compare(found, ranked[rank - 1], row):
                member, leads = 0, 1
            # In a crowded bucket an overlap has only the pairs that found it.
            listed = rank > 0 and len(regions) > CROWD
            first = max(member, found[row, -1]) if listed else member
            member = found[row, -1] + 1 if listed else len(regions)
            for k in range(1, found[row, 0] + 1):
                marks[found[row, k]] = 1
            for k in range(first, member):
                shift = out.shifts[min(written, len(out.shifts) - 1)]
                entries = _add_shift(scopes, regions[k], found[row, 0], marks, shift)
                if entries:
                    shift[HOLDER], shift[LEADS] = k, leads
                    size, written, leads = size + entries, written + 1, 0
            for k in range(1, found[row, 0] + 1):
                marks[found[row, k]] = 0
        out.parameters[b], out.ends[b + 1, 1] = size, written
