"""Writing the rows that tell the kernels what connects to what, for many buckets in one call."""

import copy
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.bounds.kernels.records import (
    BUCKET,
    LINK,
    MEMBER,
    MESSAGE,
    OVERLAP,
    REGION,
    ROW,
    TABLE,
    WIDTH,
    Wiring,
)
from engine.bounds.storage.index_maps import IndexMaps
from engine.jit import helper, kernel
from engine.structure.flat_scopes import (
    ALL_BUT_FIRST,
    FlatScopes,
    Integers,
    integers,
    with_room,
)
from engine.structure.overlaps import AXES, ENTRIES, HOLDER, LEADS, Overlaps

# The kinds of rows that a bucket holds.
_REGIONS, _LINKS, _OVERLAPS, _MEMBERS = range(4)


class Notes(NamedTuple):
    """What is known about the wiring besides what passes need.

    `ids` has the id for each row of `regions`, and `axes` those of its region that each of
    `members` has a shift on. By position and kind of row, `held` has the start, the room and the
    count of a bucket's rows. `ends` has where the taken rows of each kind end, then how many
    links there are.
    """

    ids: Integers
    axes: Integers
    held: Integers
    ends: Integers


class _Job(NamedTuple):
    """Buckets by their `positions`, where their parameters start, and their regions' children."""

    positions: Integers
    parameters: Integers
    children: Integers
    child_counts: Integers


class Wirer:
    """A bucket keeps its rows while they have the room, so the wiring stays nearly in order."""

    def __init__(self, domains: Sequence[int], order: Sequence[int]) -> None:
        self.maps = IndexMaps(domains)
        self.positions = np.zeros(len(domains), np.int64)
        self.positions[list(order)] = range(len(order))
        rows = (np.zeros(0, record) for record in (REGION, LINK, OVERLAP, MEMBER))
        self._wiring = Wiring._make([np.zeros(len(order), BUCKET), *rows, self.maps.array])
        held, ends = np.zeros((len(order), 4, 3), np.int64), np.zeros(5, np.int64)
        self.notes = Notes(np.zeros(0, np.int64), np.zeros(0, np.int64), held, ends)

    @property
    def wiring(self) -> Wiring:
        return self._wiring._replace(maps=self.maps.array)

    @property
    def link_count(self) -> int:
        return int(self.notes.ends[-1])

    def wire(
        self,
        buckets: Sequence[int],
        parameters: Sequence[int],
        children: Sequence[Sequence[int]],
        found: Overlaps,
        scopes: FlatScopes,
        places: Integers,
    ) -> None:
        """Write the rows of `buckets`, whose parameters start at `parameters`.

        `found` are their overlaps, and `children` has those of each of its regions.
        """
        job = _Job(
            self.positions[integers(buckets)],
            integers(parameters),
            integers(chain.from_iterable(children)),
            integers(map(len, children)),
        )
        _reserve(self.notes, job, found)
        bucket_rows, *rows, maps = self._wiring
        ids, axes, held, ends = self.notes
        counts = ends.tolist()
        self._wiring = wiring = Wiring._make([bucket_rows, *map(with_room, rows, counts), maps])
        self.notes = Notes(
            with_room(ids, counts[_REGIONS]), with_room(axes, counts[_MEMBERS]), held, ends
        )
        links = np.empty((len(job.children) + found.ends[-1, 1], 4), np.int64)
        _write(wiring, self.notes, job, found, scopes, places, self.positions, links)
        self.maps.link_all(wiring.links, links, scopes, scopes)

    def copy(self) -> "Wirer":
        twin = copy.copy(self)
        twin.maps = self.maps.copy()
        twin._wiring = Wiring._make([*(rows.copy() for rows in self._wiring[:-1]), twin.maps.array])
        twin.notes = Notes(*(array.copy() for array in self.notes))
        return twin


@helper
def _hold(notes: Notes, position: int, kind: int, count: int) -> None:
    """Rows that have outgrown their room get half as much again, so few are left unused."""
    held = notes.held[position, kind]
    if count > held[1]:
        held[0], held[1] = notes.ends[kind], count + (count // 2 if held[1] else 0)
        notes.ends[kind] += held[1]
    held[2] = count


@kernel
def _reserve(notes: Notes, job: _Job, found: Overlaps) -> None:
    for b in range(len(job.positions)):
        position, shifts = job.positions[b], found.ends[b + 1, 1] - found.ends[b, 1]
        links, leading = shifts, 0
        for k in range(found.ends[b, 0], found.ends[b + 1, 0]):
            links += job.child_counts[k]
        for s in range(found.ends[b, 1], found.ends[b + 1, 1]):
            leading += found.shifts[s, LEADS]
        notes.ends[-1] += links - notes.held[position, _LINKS, 2]
        _hold(notes, position, _REGIONS, found.ends[b + 1, 0] - found.ends[b, 0])
        _hold(notes, position, _LINKS, links)
        _hold(notes, position, _OVERLAPS, leading)
        _hold(notes, position, _MEMBERS, shifts)


@kernel
def _write(
    wiring: Wiring,
    notes: Notes,
    job: _Job,
    found: Overlaps,
    scopes: FlatScopes,
    places: Integers,
    positions: Integers,
    links: Integers,
) -> None:
    """Write all but the links' index maps, and list the jobs for those in `links`."""
    listed = child = 0
    for b in range(len(job.positions)):
        bucket, held = wiring.buckets[job.positions[b]], notes.held[job.positions[b]]
        first, count, weights = held[_REGIONS, 0], held[_REGIONS, 2], job.parameters[b]
        shifts = found.shifts[found.ends[b, 1] : found.ends[b + 1, 1]]
        # Each region's `ROW` first counts its shifts, and its `links_end` grows as they come.
        regions = found.regions[found.ends[b, 0] : found.ends[b + 1, 0]]
        for r in regions:
            places[r, ROW] = 0
        for s in range(len(shifts)):
            places[regions[shifts[s, HOLDER]], ROW] += 1
        link = held[_LINKS, 0]
        for k in range(count):
            r, region = regions[k], wiring.regions[first + k]
            start = scopes.starts[r]
            onward = min(start + 1, scopes.starts[r + 1] - 1)
            region.table, region.message = places[r, TABLE], places[r, MESSAGE]
            region.states, region.width = scopes.domains[scopes.variables[start]], places[r, WIDTH]
            region.root, region.onward = onward == start, positions[scopes.variables[onward]]
            region.weight, region.children = weights + k, link
            for _ in range(job.child_counts[found.ends[b, 0] + k]):
                wiring.links[link].source = places[job.children[child], MESSAGE]
                links[listed, 0], links[listed, 1] = link, r
                links[listed, 2], links[listed, 3] = job.children[child], ALL_BUT_FIRST
                link, listed, child = link + 1, listed + 1, child + 1
            region.shifts = region.links_end = link
            link += places[r, ROW]
            places[r, ROW], notes.ids[first + k] = first + k, r
        at, o = weights + count, held[_OVERLAPS, 0] - 1
        for s in range(len(shifts)):
            k, m = shifts[s, HOLDER], held[_MEMBERS, 0] + s
            o += shifts[s, LEADS]
            region, member, overlap = (
                wiring.regions[first + k],
                wiring.members[m],
                wiring.overlaps[o],
            )
            if shifts[s, LEADS]:
                overlap.shifts, overlap.count, overlap.members = at, shifts[s, ENTRIES], m
            link = np.int64(region.links_end)
            overlap.members_end, region.links_end, wiring.links[link].source = m + 1, link + 1, at
            member.region, member.link, member.weight = first + k, link, weights + k
            links[listed, 0], links[listed, 1], links[listed, 2] = link, regions[k], regions[k]
            links[listed, 3] = notes.axes[m] = shifts[s, AXES]
            at, listed = at + shifts[s, ENTRIES], listed + 1
        bucket.regions, bucket.regions_end = first, first + count
        bucket.overlaps, bucket.overlaps_end = held[_OVERLAPS, 0], o + 1
        bucket.weights, bucket.parameters_end = weights, at
