"""Index maps from a table's entries to those of a table over part of its scope."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.bounds.kernels.records import LINK, Rows
from engine.jit import helper, kernel, large_helper, signed
from engine.model.model import Scope
from engine.structure.flat_scopes import FlatScopes, Integers, with_room

_MAX_INNER = 512
# A shorter run is quicker through the map.
_LEAST_RUN = 8
_MOST_AXES = 64
# The places in `_Store.ends`.
_MAPS, _KEYS, _COUNT, _WANTED = range(4)


class _Store(NamedTuple):
    """A map's record in `keys` is its start in `maps`, the length of its key, and the key.

    `slots` is a hash table of where the records' lengths stand. `ends` has how much of `maps` and
    `keys` is taken, the number of maps, and the length of the one that last found no room.
    """

    maps: Rows
    keys: Integers
    slots: Integers
    ends: Integers


class IndexMaps:
    """All maps in one array. Links of the same shape share theirs, so it stays small."""

    def __init__(self, domains: Sequence[int]) -> None:
        self._domains = domains
        self._links: dict[tuple[int, ...], tuple[int, ...]] = {}
        # So few slots grow in any run, which has that kernel compiled along with the others.
        keys, slots, ends = (np.zeros(size, np.int64) for size in (512, 2, 4))
        self._store = _Store(np.zeros(256, np.uint64), keys, slots, ends)

    @property
    def array(self) -> Rows:
        return self._store.maps

    def link(self, scope: Scope, part: Scope) -> tuple[int, ...]:
        """The fields of a `LINK` after `source`. `part` must keep the order of `scope`."""
        domains = self._domains
        # An axis that `part` lacks is written as a negative size.
        shape = tuple([domains[v] if v in part else -domains[v] for v in scope])
        if (fields := self._links.get(shape)) is None:
            axes = FlatScopes(np.array([0, len(shape)]), np.arange(len(shape)), np.abs(shape))
            kept = sum(1 << axis for axis, size in enumerate(shape) if size > 0)
            self.link_all(link := np.zeros(1, LINK), np.array([[0, 0, 0, kept]]), axes, axes)
            fields = self._links[shape] = link.item()[1:]
        return fields

    def link_all(self, links: Rows, jobs: Integers, scopes: FlatScopes, parts: FlatScopes) -> None:
        """Fill in the fields of `links` after `source`.

        A job is a row of `links`, the number of one of `scopes`, that of one of `parts`, and the
        axes of the latter that the smaller table has. They must keep the order of the scope.
        """
        key = np.empty(2 * _MOST_AXES, np.int64)
        while len(jobs := jobs[_link_all(self._store, links, jobs, scopes, parts, key) :]):
            maps, keys, slots, ends = self._store
            if 2 * ends[_COUNT] >= len(slots):
                slots = np.zeros(4 * len(slots), np.int64)
                _index_again(_Store(maps, keys, slots, ends))
            maps = with_room(maps, ends[_MAPS] + ends[_WANTED])
            self._store = _Store(maps, with_room(keys, ends[_KEYS] + 2 + len(key)), slots, ends)

    def copy(self) -> "IndexMaps":
        twin = copy.copy(self)
        twin._links = dict(self._links)
        twin._store = _Store(*(array.copy() for array in self._store))
        return twin


@helper
def _slot(store: _Store, key: Integers) -> int:
    """Where the record with this key is in the hash table, or else where it would go."""
    code = len(key)
    for value in key:
        code = (code * 1_000_003 + value) % 2_147_483_647
    while True:
        code &= len(store.slots) - 1
        at = store.slots[code]
        same = at == 0 or store.keys[at] == len(key)
        for k in range(len(key) if at and same else 0):
            same &= store.keys[at + 1 + k] == key[k]
        if same:
            return code
        code += 1


@large_helper
def _map(store: _Store, key: Integers, length: int) -> int:
    """The start of the map whose sizes and strides alternate in `key`, or −1 if it needs room."""
    maps, keys, slots, ends = store
    slot = _slot(store, key)
    if slots[slot]:
        return keys[slots[slot] - 1]
    start, at, ends[_WANTED] = ends[_MAPS], ends[_KEYS], length
    if (
        start + length > len(maps)
        or at + 2 + len(key) > len(keys)
        or 2 * ends[_COUNT] >= len(slots)
    ):
        return -1
    keys[at], keys[at + 1], slots[slot] = start, len(key), at + 1
    for k in range(len(key)):
        keys[at + 2 + k] = key[k]
    ends[_MAPS], ends[_KEYS], ends[_COUNT] = start + length, at + 2 + len(key), ends[_COUNT] + 1
    maps[start], done = 0, 1
    for k in range(len(key) - 2, -1, -2):
        for i in range(done, done * key[k]):
            maps[start + i] = np.int64(maps[start + i - done]) + key[k + 1]
        done *= key[k]
    return start


@kernel
def _index_again(store: _Store) -> None:
    """Enter every record in an empty hash table."""
    at = 1
    while at < store.ends[_KEYS]:
        store.slots[_slot(store, store.keys[at + 1 : at + 1 + store.keys[at]])] = at
        at += store.keys[at] + 2


@kernel
def _link_all(
    store: _Store, links: Rows, jobs: Integers, scopes: FlatScopes, parts: FlatScopes, key: Integers
) -> int:
    """Returns how many jobs it did before the store ran out of room."""
    for n in range(len(jobs)):
        link, scope, part, kept = links[jobs[n, 0]], jobs[n, 1], jobs[n, 2], jobs[n, 3]
        start, part_start = scopes.starts[scope], parts.starts[part]
        end, at, count = scopes.starts[scope + 1] - start, parts.starts[part + 1] - 1, 1
        for axis in range(end - 1, -1, -1):
            while at >= part_start and not kept >> (at - part_start) & 1:
                at -= 1
            v = scopes.variables[start + axis]
            key[2 * axis], key[2 * axis + 1] = scopes.domains[v], 0
            if at >= part_start and parts.variables[at] == v:
                key[2 * axis + 1], count, at = count, count * scopes.domains[v], at - 1
        stride, run, first = key[2 * end - 1], 1, end
        while first and min(key[2 * first - 1], 1) == stride:
            first -= 1
            run *= key[2 * first]
        run, end = (1, end) if run < _LEAST_RUN else (run, first)
        split, inners, outers = end, 1, 1
        while split and (split == end or inners * key[2 * split - 2] <= _MAX_INNER):
            split -= 1
            inners *= key[2 * split]
        for axis in range(split):
            outers *= key[2 * axis]
        outer = _map(store, key[: 2 * split], signed(outers))
        inner = _map(store, key[2 * split : 2 * end], signed(inners)) if outer >= 0 else -1
        if inner < 0:
            return n
        link.count, link.outer, link.outers, link.inner = count, outer, outers, inner
        link.inners, link.run, link.stride = inners, run, stride
    return len(jobs)
