"""Passes over a large join graph on two threads.

Regions form trees, and subtrees share no numbers. So two sets of whole subtrees can work at
once, and only the regions that join them, the trunk, are left to one thread. The results are the
same as on one thread.
"""

import heapq
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from engine.bounds.kernels import passes
from engine.bounds.kernels.records import BUCKET, Numbers, Rows, Wiring
from engine.structure.joingraph import JoinGraph, Region

# A shorter pass is not worth starting a thread. Smaller tables would share lines of the cache.
_LEAST_ENTRIES, _LEAST_MEAN_ENTRIES = 600_000, 500
# The heaviest subtree is broken up until it has at most this share of all that are left.
_LARGEST_SHARE = 0.5


class ParallelParts(NamedTuple):
    """Each part lists its regions in elimination order, as buckets of one region."""

    first: Rows
    second: Rows
    trunk: Rows

    def forward(self, wiring: Wiring, numbers: Numbers) -> tuple[float, float]:
        self._together(passes.send_buckets, wiring, numbers)
        return passes.forward(wiring, numbers, self.trunk, wiring.buckets, passes.UNKNOWN)

    def backward(self, wiring: Wiring, numbers: Numbers) -> None:
        passes.backward(wiring, numbers, self.trunk)
        self._together(passes.backward, wiring, numbers)

    def _together(self, kernel: Callable[..., None], wiring: Wiring, numbers: Numbers) -> None:
        own = numbers._replace(scratch=np.empty_like(numbers.scratch))
        with ThreadPoolExecutor(1) as thread:
            other = thread.submit(kernel, wiring, own, self.second)
            kernel(wiring, numbers, self.first)
        other.result()


def worth_splitting(graph: JoinGraph) -> bool:
    return graph.entries >= max(_LEAST_ENTRIES, _LEAST_MEAN_ENTRIES * len(graph.regions))


def split_for_threads(graph: JoinGraph, row: Callable[[Region], int]) -> ParallelParts:
    regions = [region for v in graph.order for region in graph.bucket(v)]
    weight = {region.id: graph.size(region.scope) for region in regions}
    for region in regions:
        if region.parent is not None:
            weight[region.parent] += weight[region.id]
    tops = sorted((-weight[region.id], region.id) for region in regions if region.parent is None)
    left, part = -sum(negated for negated, _ in tops), {}
    while tops and -tops[0][0] > _LARGEST_SHARE * left:
        negated, r = heapq.heappop(tops)
        part[r], left = 2, left + negated
        for child in graph.children(r):
            heapq.heappush(tops, (-weight[child.id], child.id))
            left += weight[child.id]
    loads = [0, 0]
    for negated, r in sorted(tops):
        part[r] = lighter = loads.index(min(loads))
        loads[lighter] -= negated
    for region in reversed(regions):
        if region.parent is not None:
            part.setdefault(region.id, part[region.parent])
    rows = np.zeros(len(regions), BUCKET)
    rows["regions"] = list(map(row, regions))
    rows["regions_end"] = rows["regions"] + 1
    parts = np.array([part[region.id] for region in regions])
    return ParallelParts(*(rows[parts == k] for k in range(3)))
