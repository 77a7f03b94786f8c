"""Greedy elimination orders.

Eliminating a variable joins all its neighbours. The edges that this adds are its *fill*. One
driver repeatedly eliminates the variable that a heuristic scores lowest.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

# No table over this many variables will ever exist, so further fill is not worth its cubic cost.
_HOPELESS_DEGREE = 100


class EliminationGraph:
    """A graph that keeps each variable's fill up to date. An edge weighs `size[a] * size[b]`."""

    def __init__(self, adjacent: Mapping[int, set[int]], size: Sequence[int]) -> None:
        self.size, self._unweighted = size, max(size, default=1) == 1
        self.adjacent: dict[int, set[int]] = {v: set() for v in adjacent}
        self.fill = dict.fromkeys(adjacent, 0)
        self._around = dict.fromkeys(adjacent, 0)
        self._settle(self._join((a, b) for a, near in adjacent.items() for b in near if a < b))

    def eliminate(self, v: int) -> set[int]:
        """Remove `v`, and return the variables whose fill or degree changed."""
        size, adjacent, others = self.size, self.adjacent, self.adjacent[v]
        changed = set(others)
        if self.fill[v]:
            missing = ((a, b) for a in others for b in others - adjacent[a] if a != b)
            changed.update(self._settle(self._join(missing)))
        for a in others:
            adjacent[a].remove(v)
            self._around[a] -= size[v]
            self.fill[a] -= size[v] * (self._around[a] - self._around[v] + size[a])
        del adjacent[v]
        return changed - {v}

    def _join(self, edges: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
        """Add `edges`. Returns, by an edge's weight, the variables that have one less to fill."""
        size, fill, adjacent, around = self.size, self.fill, self.adjacent, self._around
        relieved: dict[int, list[int]] = defaultdict(list)
        for a, b in edges:
            common = adjacent[a] & adjacent[b]
            relieved[size[a] * size[b]] += common
            shared = len(common) if self._unweighted else sum(map(size.__getitem__, common))
            fill[a] += size[b] * (around[a] - shared)
            fill[b] += size[a] * (around[b] - shared)
            around[a] += size[b]
            around[b] += size[a]
            adjacent[a].add(b)
            adjacent[b].add(a)
        return relieved

    def _settle(self, relieved: dict[int, list[int]]) -> set[int]:
        changed: set[int] = set()
        for weight, variables in relieved.items():
            changed.update(counts := Counter(variables))
            for v, times in counts.items():
                self.fill[v] -= weight * times
        return changed


Heuristic = Callable[[EliminationGraph, int], int]


def fill(graph: EliminationGraph, v: int) -> int:
    return graph.fill[v]


def degree(graph: EliminationGraph, v: int) -> int:
    return len(graph.adjacent[v])


def greedy_order(graph: EliminationGraph, heuristic: Heuristic, ties: Sequence[int]) -> list[int]:
    """Empty `graph`, lowest score first. Between equal scores, the lower `ties[v]` goes first."""
    heap = [(heuristic(graph, v), ties[v], v) for v in graph.adjacent]
    heapq.heapify(heap)
    order = []
    while graph.adjacent:
        score, _, v = heapq.heappop(heap)
        if v not in graph.adjacent or score != heuristic(graph, v):
            continue
        if degree(graph, v) > _HOPELESS_DEGREE:
            break
        order.append(v)
        for u in graph.eliminate(v):
            heapq.heappush(heap, (heuristic(graph, u), ties[u], u))
    return order + sorted(graph.adjacent, key=lambda v: (heuristic(graph, v), ties[v]))
