"""Greedy elimination orders.

Eliminating a variable joins all its neighbours. The edges that this adds are its *fill*. One
driver repeatedly eliminates the variable that a heuristic scores lowest.
"""

import heapq
from collections.abc import Callable, Mapping, Sequence

# No table over this many variables will ever exist, so further fill is not worth its cubic cost.
_HOPELESS_DEGREE = 128


class EliminationGraph:
    """A graph that keeps each variable's fill up to date. An edge weighs `size[a] * size[b]`."""

    def __init__(self, adjacent: Mapping[int, set[int]], size: Sequence[int]) -> None:
        self.size = size
        self.adjacent: dict[int, set[int]] = {v: set() for v in adjacent}
        self.fill = dict.fromkeys(adjacent, 0)
        self._around = dict.fromkeys(adjacent, 0)
        for a, others in adjacent.items():
            for b in others:
                if a < b:
                    self._join(a, b)

    def eliminate(self, v: int) -> set[int]:
        """Remove `v`, and return the variables whose fill or degree changed."""
        size, others = self.size, self.adjacent[v]
        changed = set(others)
        for a in others:
            for b in others - self.adjacent[a] - {a}:
                changed |= self._join(a, b)
        for a in others:
            self.adjacent[a].remove(v)
            self._around[a] -= size[v]
            self.fill[a] -= size[v] * (self._around[a] - self._around[v] + size[a])
        del self.adjacent[v]
        return changed - {v}

    def _join(self, a: int, b: int) -> set[int]:
        size, fill = self.size, self.fill
        common = self.adjacent[a] & self.adjacent[b]
        edge, shared = size[a] * size[b], 0
        for c in common:
            fill[c] -= edge
            shared += size[c]
        for end, other in ((a, b), (b, a)):
            fill[end] += size[other] * (self._around[end] - shared)
            self._around[end] += size[other]
            self.adjacent[end].add(other)
        return common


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
