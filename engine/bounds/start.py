"""The numbers that a run starts from."""

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.vectors import largest_magnitude
from engine.bounds.layout import Layout
from engine.bounds.side import Side
from engine.model.model import Floats, Model

# A negative region's weight at a cold start, and where the shifts already agree with something.
COLD_WEIGHT = -1.0
WARM_WEIGHT = -0.3


def starting_bound(
    model: Model, layout: Layout, side: Side, negative: float = COLD_WEIGHT, masked: bool = False
) -> Bound:
    """Each factor in the oldest region that holds it, no shifts, and the starting weights.

    The upper bound weighs a bucket's k regions 1/k each. The lower bound gives the positive
    weight to the region that ties the bucket's variable most strongly to the others, since a
    negative weight loses most there, and `negative` to the rest.
    """
    graph, bound = layout.graph, Bound(layout, side, model.constant, masked)
    bound.fit()
    for factor in model.conditioned:
        if factor.scope:
            region, scope = graph.home(factor.scope), graph.sort(factor.scope)
            table = factor.table.transpose([factor.scope.index(v) for v in scope])
            bound.table(region)[...] += bound.spread(table, scope, region.scope)
    bound.table_scale = largest_magnitude(bound.numbers.tables)
    for variable in graph.order:
        regions, weights = graph.bucket(variable), bound.weights(variable)
        if side is Side.UPPER or len(regions) == 1:
            weights[:] = 1 / len(regions)
        else:
            strengths = [_strength(bound.table(region)) for region in regions]
            _weigh_lower(weights, strengths.index(max(strengths)), negative)
    return bound


def lower_from(upper: Bound, masked: bool) -> Bound:
    """A lower bound on the tables and shifts of `upper`, positive where that has most weight."""
    lower = upper.copy(upper.layout)
    lower.side, lower.masked = Side.LOWER, masked
    lower.fit()
    for variable in upper.layout.graph.order:
        weights = lower.weights(variable)
        _weigh_lower(weights, int(weights.argmax()), WARM_WEIGHT)
    return lower


def _weigh_lower(weights: Floats, positive: int, negative: float) -> None:
    weights[:], weights[positive] = negative, 1 - (len(weights) - 1) * negative


def _strength(table: Floats) -> tuple[int, float]:
    """The number of zeros, then how far the table is from having no effect on its first axis."""
    if zeros := np.count_nonzero(table == -np.inf):
        return int(zeros), 0.0
    rows = table.reshape(len(table), -1)
    return 0, float(np.ptp(rows - rows[0], axis=1).max())
