"""Estimates, from a bound's beliefs, of what its splits cost. Many are worked out in one call."""

from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import slack
from engine.model.model import Floats, Scope
from engine.structure.joingraph import Region


def pair_slacks(bound: Bound, pairs: Sequence[tuple[Region, Region, Scope]]) -> Floats:
    """For each (a, b, scope): the nats that eliminating a and b as one on `scope` would gain.

    It is the belief-weighted mean of Δ = m_a + m_b − m_ab, or of −Δ for a lower bound.
    """
    batch, jobs, weights = _Batch(bound), [], []
    for a, b, scope in pairs:
        (table_a, scope_a, weight_a), (table_b, scope_b, weight_b) = batch.add(a), batch.add(b)
        jobs.append((table_a, table_b, scope_a, scope_b, batch.add_scope(scope)))
        weights.append((weight_a, weight_b))
    out = np.zeros(len(pairs))
    if pairs:
        beliefs = bound.evaluate().beliefs
        slack.pair_slacks(beliefs, np.array(jobs), np.array(weights), *batch.arrays(), out)
    return np.maximum(bound.side.sign * out, 0.0)


def influences(bound: Bound, regions: Sequence[Region]) -> list[dict[int, float]]:
    """For each region, how much each of its other variables tells about its bucket's, in nats."""
    batch = _Batch(bound)
    jobs = [batch.add(region)[:2] for region in regions]
    out = np.zeros(len(batch.scopes))
    if regions:
        slack.influences(bound.evaluate().beliefs, np.array(jobs), *batch.arrays(), out)
    values = out.tolist()
    return [
        dict(zip(region.scope[1:], values[at + 2 : at + 1 + len(region.scope)], strict=True))
        for region, (_, at) in zip(regions, jobs, strict=True)
    ]


class _Batch:
    def __init__(self, bound: Bound) -> None:
        self.scopes: list[int] = []
        self._bound, self._largest = bound, 0
        self._known: dict[int, tuple[int, int, float]] = {}

    def add(self, region: Region) -> tuple[int, int, float]:
        """Where the region's table and scope start, and its weight."""
        if region.id not in self._known:
            table = self._bound.layout.places[region.id].table.start
            self._known[region.id] = table, self.add_scope(region.scope), self._bound.weight(region)
        return self._known[region.id]

    def add_scope(self, scope: Scope) -> int:
        self._largest = max(self._largest, self._bound.layout.graph.size(scope))
        self.scopes += (len(scope), *scope)
        return len(self.scopes) - len(scope) - 1

    def arrays(self) -> tuple[np.ndarray, np.ndarray, slack.Work]:
        domains = self._bound.layout.domains
        maps, tables = np.empty((3, self._largest), np.uint64), np.empty((7, self._largest))
        return np.array(self.scopes), domains, slack.Work(np.zeros_like(domains), maps, tables)
