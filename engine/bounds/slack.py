"""Estimates from a bound's beliefs, for scoring moves. Many are worked out in one call."""

from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import slack
from engine.bounds.kernels.records import WIDTH
from engine.model.model import Floats, Scope
from engine.structure.flat_scopes import FlatScopes, Integers, integers
from engine.structure.joingraph import Region


def pair_slacks(bound: Bound, pairs: Sequence[tuple[Region, Region, Scope]]) -> Floats:
    """For each (a, b, scope): the nats that eliminating a and b as one on `scope` would gain.

    It is the belief-weighted mean of Δ = m_a + m_b − m_ab, or of −Δ for a lower bound.
    """
    ids = np.array([(a.id, b.id) for a, b, _ in pairs], np.int64).reshape(-1, 2)
    thirds = bound.layout.scopes.emptied().written(0, [scope for _, _, scope in pairs])
    return flat_pair_slacks(bound, ids, thirds)


def flat_pair_slacks(bound: Bound, pairs: Integers, thirds: FlatScopes) -> Floats:
    """`pair_slacks` for rows of two region ids, and as many scopes."""
    layout, out = bound.layout, np.zeros(len(pairs))
    if len(pairs):
        work = _work(bound, pairs, thirds.largest(len(pairs)))
        arrays = layout.place_rows, layout.scopes, pairs, thirds
        slack.pair_slacks(layout.wiring, bound.evaluate(), *arrays, work, out)
    return np.maximum(bound.side.sign * out, 0.0)


def influences(bound: Bound, regions: Sequence[Region]) -> list[dict[int, float]]:
    """For each region, how much each of its other variables tells about its bucket's, in nats."""
    layout, ids = bound.layout, integers(region.id for region in regions)
    out = np.zeros((len(regions), max((len(region.scope) for region in regions), default=0)))
    arrays = layout.place_rows, layout.scopes, ids
    slack.influences(layout.wiring, bound.evaluate(), *arrays, _work(bound, ids), out)
    return [
        dict(zip(region.scope[1:], values, strict=False))
        for region, values in zip(regions, out[:, 1:].tolist(), strict=True)
    ]


def belief_at_weight_one(bound: Bound, region: Region) -> Floats:
    """The region's belief without the tempering by 1/w, which exaggerates every dependence.

    Its variables interact as in exp(ψ). Its marginals stay the bound's: the bucket's on the
    bucket's variable, and the parent's on the rest.
    """
    domains = bound.layout.graph.domains
    marginal, belief = bound.marginal(region.bucket), np.empty([domains[v] for v in region.scope])
    row, sums = bound.layout.row(region), np.empty(belief.size // len(belief))
    wiring, numbers = bound.layout.wiring, bound.evaluate()
    slack.belief_at_weight_one(wiring, numbers, row, marginal, sums, belief.reshape(-1))
    return belief


def _work(bound: Bound, regions: Integers, entries: int = 0) -> slack.Work:
    """Room for the tables of `regions`, and for others of so many `entries`."""
    scopes, widths = bound.layout.scopes, bound.layout.place_rows[regions, WIDTH]
    size = (widths * scopes.domains[scopes.variables[scopes.starts[regions]]]).max(initial=entries)
    marks = np.zeros(len(scopes.domains), np.int64)
    return slack.Work(marks, np.empty((3, size), np.uint64), np.empty((7, size)))
