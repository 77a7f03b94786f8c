"""The numbers that a run starts from."""

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.vectors import largest_magnitude
from engine.bounds.layout import Layout
from engine.bounds.side import Side
from engine.model.model import Floats, Model

START_NEGATIVE_WEIGHT = -1.0


def starting_bound(model: Model, layout: Layout, side: Side) -> Bound:
    """Each factor in the oldest region that holds it, no shifts, and the starting weights.

    The upper bound weighs a bucket's k regions 1/k each. The lower bound gives the positive
    weight to the region that ties the bucket's variable most strongly to the others, since a
    negative weight loses most there, and `START_NEGATIVE_WEIGHT` to the rest.
    """
    graph, bound = layout.graph, Bound(layout, side, model.constant)
    bound.fit()
    for factor in model.conditioned:
        if factor.scope:
            region, scope = graph.home(factor.scope), graph.sort(factor.scope)
            table = factor.table.transpose([factor.scope.index(v) for v in scope])
            bound.table(region)[...] += bound.spread(table, scope, region)
    bound.table_scale = largest_magnitude(bound.numbers.tables)
    for variable in graph.order:
        regions, weights = graph.bucket(variable), bound.weights(variable)
        if side is Side.UPPER or len(regions) == 1:
            weights[:] = 1 / len(regions)
        else:
            strengths = [_strength(bound.table(region)) for region in regions]
            weights[:] = START_NEGATIVE_WEIGHT
            weights[strengths.index(max(strengths))] = 1 - (len(regions) - 1) * weights[0]
    return bound


def _strength(table: Floats) -> tuple[int, float]:
    """The number of zeros, then how far the table is from having no effect on its first axis."""
    if zeros := np.count_nonzero(table == -np.inf):
        return int(zeros), 0.0
    rows = table.reshape(len(table), -1)
    return 0, float(np.ptp(rows - rows[0], axis=1).max())
