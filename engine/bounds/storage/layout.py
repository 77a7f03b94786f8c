"""A join graph's offsets in the flat arrays, and the wiring that tells the kernels of them.

Both bounds share one layout. A move rewires the buckets that it touches and no others.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from engine.bounds.kernels.records import ROW, Rows
from engine.bounds.storage.offsets import Offsets
from engine.bounds.storage.parallel import ParallelParts, split_for_threads, worth_splitting
from engine.bounds.storage.wiring import Wirer
from engine.model.model import Scope
from engine.structure.flat_scopes import FlatScopes, Integers
from engine.structure.joingraph import Change, JoinGraph, Region
from engine.structure.overlaps import Overlaps, Shifts, find_overlaps


class Shift(NamedTuple):
    """One region's shift on one overlap, and its range in the parameters."""

    region: int
    scope: Scope
    span: slice


class Parameters:
    """A bucket's parameters: its regions' weights from `span.start` on, then its shifts.

    It is valid until the next move.
    """

    def __init__(self, layout: "Layout", bucket: int) -> None:
        self._layout, self._bucket = layout, bucket
        self.regions, (start, stop) = layout.graph.ids(bucket), layout.spans[bucket]
        self.span, self.weights = slice(start, stop), slice(start, start + len(self.regions))

    @property
    def shifts(self) -> tuple[Shift, ...]:
        return self._layout.shifts_of(self._bucket)


class Layout(Offsets):
    """Offsets for the numbers of `graph`, and their `wiring`."""

    def __init__(self, graph: JoinGraph, shifts: Shifts) -> None:
        super().__init__(graph, shifts)
        self.wirer = Wirer(graph.domains, graph.order)
        self._parallel_parts: ParallelParts | None = None
        self._roots: Rows | None = None
        self._publish()

    @property
    def parameters(self) -> Mapping[int, Parameters]:
        """By bucket."""
        return _Parameters(self)

    @property
    def parallel_parts(self) -> ParallelParts | None:
        """How two threads share a whole pass, if the graph is large enough for that."""
        if self._parallel_parts is None and worth_splitting(self.graph):
            self._parallel_parts = split_for_threads(self.graph, self.row)
        return self._parallel_parts

    @property
    def roots(self) -> Rows:
        """The rows of the buckets whose message goes to no other."""
        if self._roots is None:
            buckets = self.wiring.buckets
            self._roots = buckets[self.wiring.regions["root"][buckets["regions"]].nonzero()]
        return self._roots

    def apply(self, change: Change) -> None:
        needs = self.needs(change)
        super().apply(change)
        self._wire(needs.buckets, needs.overlaps)

    def compact(self) -> tuple[list[slice], list[slice]]:
        ranges, graph = super().compact(), self.graph
        self.wirer = Wirer(graph.domains, graph.order)
        held = list(map(graph.ids, graph.order))
        self._wire(graph.order, find_overlaps(self.scopes, held, self.shifts))
        return ranges

    def row(self, region: Region) -> int:
        """Where `region` stands in `wiring.regions`."""
        return int(self.place_rows.item(region.id, ROW))

    def shifts_of(self, bucket: int) -> tuple[Shift, ...]:
        """By overlap, and within each by region."""
        if bucket not in self._shifts:
            self._shifts[bucket] = tuple(self._read_shifts(bucket))
        return self._shifts[bucket]

    def link(self, links: Rows, jobs: Integers, parts: FlatScopes) -> None:
        """Give index maps to `links` of one's own, as `IndexMaps.link_all` does."""
        self.wirer.maps.link_all(links, jobs, self.scopes, parts)
        self.wiring = self.wirer.wiring

    def copy(self) -> Self:
        twin = super().copy()
        twin.wirer = self.wirer.copy()
        twin._publish()
        return twin

    def _publish(self) -> None:
        self.wiring, self.link_count = self.wirer.wiring, self.wirer.link_count
        self._parallel_parts = None
        self._roots = None
        self._shifts: dict[int, tuple[Shift, ...]] = {}

    def _wire(self, buckets: Sequence[int], found: Overlaps) -> None:
        starts = [self.spans[v][0] for v in buckets]
        children = self.graph.child_ids(found.regions.tolist())
        self.wirer.wire(buckets, starts, children, found, self.scopes, self.place_rows)
        self._publish()

    def _read_shifts(self, bucket: int) -> Iterator[Shift]:
        wiring, notes = self.wiring, self.wirer.notes
        row = wiring.buckets[self.graph.position[bucket]]
        for at, size, first, last in wiring.overlaps[
            row["overlaps"] : row["overlaps_end"]
        ].tolist():
            ids, axes = notes.ids[wiring.members["region"][first:last]].tolist(), notes.axes[first]
            scope = tuple(
                v for k, v in enumerate(self.graph.regions[ids[0]].scope) if axes >> k & 1
            )
            for k, r in enumerate(ids):
                yield Shift(r, scope, slice(at + k * size, at + (k + 1) * size))


class _Parameters(Mapping[int, Parameters]):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def __getitem__(self, bucket: int) -> Parameters:
        return Parameters(self._layout, bucket)

    def __iter__(self) -> Iterator[int]:
        return iter(self._layout.spans)

    def __len__(self) -> int:
        return len(self._layout.spans)
