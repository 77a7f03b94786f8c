"""Where a join graph's tables, messages and parameters lie in the flat arrays."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np

from engine.bounds.kernels.records import MESSAGE, PARENT, SUCCESSOR, TABLE, WIDTH
from engine.bounds.storage.arena import Arena
from engine.structure.flat_scopes import FlatScopes, with_room
from engine.structure.joingraph import Change, JoinGraph
from engine.structure.overlaps import Overlaps, Shifts, find_overlaps

# No move that asks for more entries than this is ever made.
_MOST_ENTRIES = 2**53


class RegionSpans(NamedTuple):
    """A region's ranges in the table arrays and in the message arrays."""

    table: slice
    message: slice


class Needs(NamedTuple):
    """The sizes of a change's new regions, and of its reshaped buckets' parameters.

    `buckets` are the touched ones, reshaped first, and `overlaps` theirs after the change.
    """

    change: Change
    tables: list[int]
    messages: list[int]
    parameters: list[int]
    buckets: list[int]
    overlaps: Overlaps


class Offsets:
    """Ranges for the numbers of `graph`, which starts empty. `spans` has each bucket's parameters.

    `scopes` and `place_rows` are by region id, and keep what they held for an absorbed region.
    """

    def __init__(self, graph: JoinGraph, shifts: Shifts) -> None:
        self.graph, self.shifts = graph, shifts
        self.scopes = FlatScopes.empty(graph.domains)
        self.place_rows = np.zeros((0, SUCCESSOR + 1), np.int64)
        self.spans = dict.fromkeys(graph.order, (0, 0))
        self.arenas = {name: Arena() for name in ("tables", "messages", "parameters")}
        self._needs: Needs | None = None

    @property
    def places(self) -> Mapping[int, RegionSpans]:
        """By region id."""
        return _Places(self)

    @property
    def has_gaps(self) -> bool:
        return any(self.arenas[name].has_gaps for name in ("tables", "parameters"))

    def needs(self, change: Change) -> Needs:
        """Also enters the new regions' scopes and parents, past the rows that are in use."""
        if self._needs is not None and self._needs.change is change:
            return self._needs
        graph, first = self.graph, self.graph.next_id
        scopes = [region.scope for region in change.added]
        self.scopes = self.scopes.written(first, scopes)
        self.place_rows = with_room(self.place_rows, first + len(scopes))
        parents = [-1 if region.parent is None else region.parent for region in change.added]
        self.place_rows[first : first + len(scopes), PARENT] = parents
        gone, held = {region.id for region in change.removed}, dict[int, list[int]]()
        for r, scope in enumerate(scopes, first):
            if (regions := held.get(scope[0])) is None:
                regions = held[scope[0]] = [r for r in graph.ids(scope[0]) if r not in gone]
            regions.append(r)
        fed = [v for v in _fed_buckets(change) if v not in held]
        found = find_overlaps(self.scopes, [*held.values(), *map(graph.ids, fed)], self.shifts)
        tables = list(map(graph.size, scopes))
        messages = [size // graph.domains[s[0]] for size, s in zip(tables, scopes, strict=True)]
        parameters = np.minimum(found.parameters[: len(held)], _MOST_ENTRIES).astype(int).tolist()
        self._needs = Needs(change, tables, messages, parameters, [*held, *fed], found)
        return self._needs

    def apply(self, change: Change) -> None:
        """Apply `change` to the graph and follow it. Numbers in freed ranges are then lost."""
        needs, first, domains = self.needs(change), self.graph.next_id, self.graph.domains
        self.graph.apply(change)
        self._needs, tables, messages = None, self.arenas["tables"], self.arenas["messages"]
        freed = self.place_rows[[region.id for region in change.removed]].tolist()
        for region, row in zip(change.removed, freed, strict=True):
            tables.free(row[TABLE], row[WIDTH] * domains[region.scope[0]])
            messages.free(row[MESSAGE], row[WIDTH])
        added = self.place_rows[first : self.graph.next_id]
        added[:, TABLE] = list(map(tables.take, needs.tables))
        added[:, MESSAGE] = list(map(messages.take, needs.messages))
        added[:, WIDTH] = needs.messages
        arena, spans = self.arenas["parameters"], self.spans
        for bucket, size in zip(needs.buckets, needs.parameters, strict=False):
            start, stop = spans[bucket]
            arena.free(start, stop - start)
            spans[bucket] = (start := arena.take(size)), start + size

    def compact(self) -> tuple[list[slice], list[slice]]:
        """Close all gaps, and lay everything out in elimination order, as passes go through it.

        Returns the old ranges of the tables and of the parameters, in their new order.
        """
        graph, rows = self.graph, self.place_rows
        ids = np.array([r for v in graph.order for r in graph.ids(v)], np.int64)
        widths = rows[ids, WIDTH]
        sizes = widths * self.scopes.domains[self.scopes.variables[self.scopes.starts[ids]]]
        tables = list(map(slice, rows[ids, TABLE].tolist(), (rows[ids, TABLE] + sizes).tolist()))
        parameters = [slice(*span) for span in self.spans.values()]
        self.arenas = arenas = {name: Arena() for name in self.arenas}
        rows[ids, TABLE] = list(map(arenas["tables"].take, sizes.tolist()))
        rows[ids, MESSAGE] = list(map(arenas["messages"].take, widths.tolist()))
        for v, (start, stop) in self.spans.items():
            self.spans[v] = (at := arenas["parameters"].take(stop - start)), at + stop - start
        return tables, parameters

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.graph, twin.scopes = self.graph.copy(), self.scopes.copy()
        twin.place_rows, twin.spans = self.place_rows.copy(), dict(self.spans)
        twin.arenas = {name: arena.copy() for name, arena in self.arenas.items()}
        return twin


class _Places(Mapping[int, RegionSpans]):
    def __init__(self, offsets: Offsets) -> None:
        self._graph, self._rows = offsets.graph, offsets.place_rows

    def __getitem__(self, r: int) -> RegionSpans:
        states, row = self._graph.domains[self._graph.regions[r].scope[0]], self._rows[r].tolist()
        table, message, width = row[TABLE], row[MESSAGE], row[WIDTH]
        return RegionSpans(slice(table, table + states * width), slice(message, message + width))

    def __iter__(self) -> Iterator[int]:
        return iter(self._graph.regions)

    def __len__(self) -> int:
        return len(self._graph.regions)


def reshaped_buckets(change: Change) -> Iterable[int]:
    """The buckets whose regions `change` alters, in elimination order."""
    return dict.fromkeys([region.scope[0] for region in change.added])


def touched_buckets(change: Change) -> Iterable[int]:
    """The reshaped buckets, then those that only gain or lose a child's message."""
    return dict.fromkeys((*reshaped_buckets(change), *_fed_buckets(change)))


def _fed_buckets(change: Change) -> Iterable[int]:
    regions = (*change.added, *change.removed)
    return dict.fromkeys([scope[1] for _, scope, parent in regions if parent is not None])
