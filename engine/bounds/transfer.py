"""Carrying bounds across a move, so that the model stays the same and the bounds do not loosen.

An absorbed region gives its table, shifts, weight and children to the region that absorbs it. By
Hölder's inequality, eliminating two regions as one can only tighten either bound.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.vectors import largest_magnitude
from engine.bounds.layout import Layout, reshaped_buckets
from engine.bounds.side import Side
from engine.model.model import Floats, Scope
from engine.structure.joingraph import Change, JoinGraph, Region

# The weight, ± for the two sides, of a new region that absorbs none. Such a region may loosen a
# bound by this times ln(states). A smaller weight would take more rounds to grow.
OPENING_WEIGHT = 1e-3


class _Gift(NamedTuple):
    """A table to add to the region with this id, once the layout has changed."""

    region: int
    scope: Scope
    values: Floats


def apply_change(layout: Layout, bounds: Sequence[Bound], change: Change, detour: bool) -> None:
    """Apply `change` to the layout, its graph, and all the `bounds` that lie on it.

    Without `detour`, an old parent just loses an absorbed child's message, and bounds may loosen.
    """
    detours = _detours(layout.graph, change) if detour else []
    parcels = [(_gifts(bound, change, detours), _weights(bound, change)) for bound in bounds]
    for bound in bounds:
        for bucket in reshaped_buckets(change):
            span = layout.parameters[bucket].span
            bound.numbers.parameters[span] = bound.numbers.gradient[span] = 0.0
        for region in change.removed:
            bound.numbers.messages[layout.places[region.id].message] = 0.0
    layout.apply(change)
    for bound, (gifts, weights) in zip(bounds, parcels, strict=True):
        bound.fit()
        for region in change.added:
            bound.table(region)[...] = 0.0
        tables = {r: bound.table(layout.graph.regions[r]) for r in {g.region for g in gifts}}
        for r, scope, values in gifts:
            tables[r] += bound.spread(values, scope, layout.graph.regions[r].scope)
        for table in tables.values():
            bound.table_scale = max(bound.table_scale, largest_magnitude(table.ravel()))
        for bucket in reshaped_buckets(change):
            inherited = [weights.get(r) for r in layout.parameters[bucket].regions]
            bound.weights(bucket)[:] = _balanced(bound.side, inherited)


def _detours(graph: JoinGraph, change: Change) -> list[tuple[Region, int, int]]:
    """Each absorbed region whose message would now miss its old parent, with both new homes."""
    successor = dict(zip((region.id for region in change.removed), change.absorbers, strict=True))
    added = {region.id: region for region in change.added}
    detours = []
    for region in change.removed:
        if region.parent is not None:
            stop = added[successor[region.id]]
            while stop.bucket != region.scope[1]:
                assert stop.parent is not None
                parent = successor.get(stop.parent, stop.parent)
                stop = added.get(parent) or graph.regions[parent]
            if stop.id != (old_parent := successor.get(region.parent, region.parent)):
                detours.append((region, successor[region.id], old_parent))
    return detours


def _gifts(bound: Bound, change: Change, detours: list[tuple[Region, int, int]]) -> list[_Gift]:
    successor = dict(zip((region.id for region in change.removed), change.absorbers, strict=True))
    gifts = [_Gift(successor[r.id], r.scope, bound.table(r).copy()) for r in change.removed]
    # A reshaped bucket gets new overlaps, so its old shifts become part of its tables.
    for bucket in reshaped_buckets(change):
        for r, scope, span in bound.layout.parameters[bucket].shifts:
            gifts.append(_Gift(successor.get(r, r), scope, bound.numbers.parameters[span].copy()))
    # The old message moves into the old parent's table, so that the parent's input stays as it was.
    for region, absorber, old_parent in detours:
        message = bound.message(region)
        finite = np.where(np.isfinite(message), message, 0.0)
        gifts.append(_Gift(absorber, region.scope[1:], -finite))
        # An upper message is −∞ only where the model is zero. A lower one is not.
        whole = message.copy() if bound.side is Side.UPPER else finite
        gifts.append(_Gift(old_parent, region.scope[1:], whole))
    return gifts


def _weights(bound: Bound, change: Change) -> dict[int, float]:
    """The weights in the reshaped buckets, each absorbed region's added to its absorber's."""
    weights: dict[int, float] = {}
    for bucket in reshaped_buckets(change):
        regions = bound.layout.parameters[bucket].regions
        weights.update(zip(regions, bound.weights(bucket).tolist(), strict=True))
    for region, absorber in zip(change.removed, change.absorbers, strict=True):
        weights[absorber] = weights.get(absorber, 0.0) + weights.pop(region.id)
    return weights


def _balanced(side: Side, weights: list[float | None]) -> list[float]:
    """Open the regions that have no weight yet, at the cost of the largest, so the sum is 1."""
    largest = max(weight for weight in weights if weight is not None)
    donor = weights.index(largest)
    opening = side.sign * min(OPENING_WEIGHT, largest / len(weights))
    balanced = [opening if weight is None else weight for weight in weights]
    balanced[donor] = 1.0 - sum(balanced[:donor] + balanced[donor + 1 :])
    return balanced
