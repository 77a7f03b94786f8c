"""Validate the join-graph changes in a run file.

The kernels check no bounds, so each change is held against the graph's defining properties before
it is applied. It is not compared with what `plan` gives today, which a later release may change.
"""

from itertools import pairwise

from engine.bounds.storage.memory import memory_after
from engine.bounds.storage.offsets import Offsets, reshaped_buckets
from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.sizes import format_size
from engine.structure.joingraph import Change, JoinGraph, Region
from engine.structure.overlaps import CROWD, SHIFTS

# numpy's limit on the axes of an array.
MAX_SCOPE = 64
# The work that a file's checks may take, in units of listing one pair of regions.
_LEAST_EFFORT, _EFFORT_PER_BYTE, _MOST_EFFORT = 20_000_000, 30, 300_000_000
_EFFORT_PER_REGION = 10


def require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(f"It is damaged: {fault}.")


class Effort:
    """Limits the work of checking a file, in proportion to the file's size.

    Otherwise a small file could take quadratic time, by changing a huge bucket again and again.
    """

    def __init__(self, record_bytes: int) -> None:
        self._left = min(_LEAST_EFFORT + _EFFORT_PER_BYTE * record_bytes, _MOST_EFFORT)

    def spend(self, regions: int, pairs: int = 0) -> None:
        self._left -= _EFFORT_PER_REGION * regions + pairs
        if self._left < 0:
            raise LimitError("Its join graphs are too large to check.")


class CheckedGraph:
    """`graph` is always a valid join graph of `model`, whose replay fits in `memory` bytes."""

    def __init__(
        self, model: Model, settings: Settings, order: tuple[int, ...], memory: int, effort: Effort
    ) -> None:
        require(sorted(order) == list(model.free), "the order is not the model's free variables")
        self.graph = JoinGraph(model.domains, order)
        self._model, self._settings, self._memory, self._effort = model, settings, memory, effort
        self._layout = Offsets(self.graph, SHIFTS[settings.shifts])

    def apply(self, change: Change) -> None:
        first = not self.graph.next_id
        added = self._check_added(change)
        successors = self._check_absorbed(change, added)
        for region in change.added:
            self._check_parent(region, added, successors)
        self._check_cost(change)
        self._layout.apply(change)
        if first:
            self._check_cover()

    def _check_added(self, change: Change) -> dict[int, Region]:
        position = self.graph.position
        for expected, region in enumerate(change.added, self.graph.next_id):
            require(region.id == expected, "new regions are not numbered in turn")
            require(
                0 < len(region.scope) <= MAX_SCOPE
                and all(v in position for v in region.scope)
                and all(position[u] < position[v] for u, v in pairwise(region.scope)),
                "a scope is not free variables in elimination order",
            )
        return {region.id: region for region in change.added}

    def _check_absorbed(self, change: Change, added: dict[int, Region]) -> dict[int, int]:
        graph = self.graph
        successors = dict(zip((r.id for r in change.removed), change.absorbers, strict=False))
        require(
            len(successors) == len(change.removed) == len(change.absorbers),
            "the absorbed regions and their absorbers do not pair up",
        )
        for region in change.removed:
            absorber = added.get(successors[region.id])
            require(
                graph.regions.get(region.id) == region
                and absorber is not None
                and absorber.bucket == region.bucket
                and set(region.scope) <= set(absorber.scope),
                "a region is absorbed by one that does not hold it",
            )
        orphans = {
            (child, child._replace(parent=absorber))
            for r, absorber in successors.items()
            for child in graph.children(r)
            if child.id not in successors
        }
        require(
            len(orphans) == len(change.reparented) and orphans == set(change.reparented),
            "the children of an absorbed region do not follow it",
        )
        return successors

    def _check_parent(self, region: Region, added: dict[int, Region], gone: dict[int, int]) -> None:
        message = region.scope[1:]
        if region.parent is None:
            require(not message, "a message goes nowhere")
            return
        parent = added.get(region.parent) or self.graph.regions.get(region.parent)
        require(
            parent is not None
            and parent.id not in gone
            and message[:1] == (parent.bucket,)
            and set(message) <= set(parent.scope),
            "a region's parent cannot take its message",
        )

    def _check_cost(self, change: Change) -> None:
        graph, gone = self.graph, {region.id for region in change.removed}
        parents = {region.parent for region in (*change.added, *change.removed)}
        self._effort.spend(sum(len(graph.children(r)) for r in parents if r is not None))
        scopes = {
            bucket: [region.scope for region in graph.bucket(bucket) if region.id not in gone]
            for bucket in reshaped_buckets(change)
        }
        for region in change.added:
            scopes[region.bucket].append(region.scope)
        for held in scopes.values():
            self._effort.spend(len(held), min(len(held), CROWD) * sum(map(len, held)))
        needed = memory_after(self._layout, self._settings.footprint, change)
        if needed > self._memory:
            raise LimitError(
                f"Its replay needs at least {format_size(needed)}, past the memory limit of "
                f"{format_size(self._memory)}."
            )

    def _check_cover(self) -> None:
        graph = self.graph
        require(all(map(graph.bucket, graph.order)), "a bucket is empty")
        scopes = {graph.sort(factor.scope) for factor in self._model.conditioned if factor.scope}
        for scope in scopes - {region.scope for region in graph.regions.values()}:
            self._effort.spend(len(graph.bucket(scope[0])))
            require(graph.holds(scope), "no region holds one of the factors")
