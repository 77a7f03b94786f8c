"""The decomposition-bound tightener, after Ping, Liu and Ihler (2015). The thesis used it.

Each region eliminates all its variables alone, by nested power sums, with a weight and a shift
per variable. That is the one formula on a join graph of separate chains. Adding up the weights and
shifts of the chains that pass through each region gives a mini-bucket bound at least as tight.
"""

import copy
from typing import Self

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.blocks import block_pass
from engine.bounds.layout import Layout
from engine.bounds.side import Side
from engine.bounds.tightener import Tightener
from engine.structure.joingraph import Change, JoinGraph, Region
from engine.structure.overlaps import SHIFTS

# The chains only guide the search, so they may see a zero as this many nats below the rest.
_ZERO_DEPTH = 30.0
# A chain's weight in a lower bound, where it passes through another region's positive weight.
_PASSING_WEIGHT = -0.1


class Decomposition(Tightener):
    """The chains' parameters are taken over whenever they tighten the reported bound."""

    summary = "The thesis's method: block gradient steps on the decomposition bound. Slow and safe."
    monotone = True
    footprint = 4

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound)
        self._chains: _Chains | None = None

    def forget(self) -> None:
        self._chains = None

    def round(self) -> None:
        (bound := self.bound).refocus(None)
        self._chains = self._chains or _Chains(bound)
        before, kept = bound.value, bound.numbers.parameters.copy()
        self._chains.tighten()
        bound.numbers.parameters[:] = self._chains.parameters()
        bound.changed()
        if not (np.isfinite(bound.value) and bound.side.sign * (bound.value - before) < 0):
            bound.numbers.parameters[:] = kept
            bound.changed()

    def copy(self, bound: Bound) -> Self:
        twin = type(self)(bound)
        if self._chains is not None:
            twin._chains = copy.copy(self._chains)
            twin._chains.own = self._chains.own.copy(self._chains.own.layout)
        return twin


class _Chains:
    """`own` is the decomposition bound on the shifted tables of `bound`, as they are now."""

    def __init__(self, bound: Bound) -> None:
        graph = bound.layout.graph
        links: list[Region] = []
        # By link: the region of `bound` that its chain passes through there. A chain's first
        # link is its region's own.
        hosts: list[Region] = []
        self._heads: dict[int, int] = {}
        for region in graph.regions.values():
            self._heads[region.id], host = len(links), region
            for start in range(len(region.scope)):
                while host.bucket != region.scope[start]:
                    assert host.parent is not None
                    host = graph.regions[host.parent]
                parent = len(links) + 1 if start + 1 < len(region.scope) else None
                links.append(Region(len(links), region.scope[start:], parent))
                hosts.append(host)
        layout = Layout(JoinGraph(graph.domains, graph.order), SHIFTS["variable"])
        layout.apply(Change(tuple(links)))
        self.own = Bound(layout, bound.side, 0.0)
        self.own.fit()
        for r, head in self._heads.items():
            self.own.table(links[head])[...] = _finite_table(bound, graph.regions[r])
        rows = np.array([layout.row(link) for link in links], np.int64)
        self._parents = np.zeros(len(layout.wiring.regions), np.int64)
        self._parents[rows] = rows[[link.parent or 0 for link in links]]
        self._base = bound.numbers.parameters.copy()
        pairs = [pair for v in graph.order for pair in self._share(bound, v, hosts)]
        self._sources, self._targets = np.hstack([np.zeros((2, 0), np.int64), *pairs])

    def tighten(self) -> None:
        own = self.own
        origin, stack = np.empty_like(own.numbers.parameters), np.empty(64, np.int64)
        block_pass(own.layout.wiring, own.numbers, origin, self._parents, stack, own.side.sign)

    def parameters(self) -> np.ndarray:
        """The mini-bucket bound's shifts and weights that the chains' add up to."""
        values = self.own.numbers.parameters[self._sources]
        return self._base + np.bincount(self._targets, values, len(self._base))

    def _share(self, bound: Bound, v: int, hosts: list[Region]) -> list[np.ndarray]:
        """Deal the weights of bucket `v` out to its links. Returns (source, target) offsets."""
        mine, theirs = self.own.layout.parameters[v], bound.layout.parameters[v]
        slots = np.array([theirs.regions.index(hosts[link].id) for link in mine.regions])
        weights = (bound.weights(v) / np.bincount(slots))[slots]
        if bound.side is Side.LOWER:
            positive = mine.regions.index(self._heads[theirs.regions[bound.weights(v).argmax()]])
            weights[weights > 0], weights[positive] = _PASSING_WEIGHT, 0.0
            weights[positive] = 1 - weights.sum()
        self.own.weights(v)[:] = weights
        if len(theirs.regions) == 1:
            return []
        self._base[theirs.span][: len(theirs.regions)] = 0.0
        pairs = [np.array([mine.span.start + np.arange(len(slots)), theirs.span.start + slots])]
        for source, slot in zip(mine.shifts, slots.tolist(), strict=True):
            sources, targets = _offsets(source.span), _offsets(theirs.shifts[slot].span)
            pairs.append(np.array([sources.repeat(len(targets) // len(sources)), targets]))
        return pairs


def _offsets(span: slice) -> np.ndarray:
    return np.arange(span.start, span.stop)


def _finite_table(bound: Bound, region: Region) -> np.ndarray:
    table = bound.shifted_table(region)
    finite = table[np.isfinite(table)]
    if len(finite) < table.size or bound.masked:
        low, high = finite.min(initial=0.0) - _ZERO_DEPTH, finite.max(initial=0.0) + _ZERO_DEPTH
        table[table == -np.inf] = low
        table[bound.dropped(region)] = low if bound.weight(region) > 0 else high
    return table
