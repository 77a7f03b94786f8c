"""The numbers that a run starts from."""

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.starting_weights import start_lower_weights, start_upper_weights
from engine.bounds.side import Side
from engine.bounds.storage.layout import Layout
from engine.bounds.transfer_buffer import TransferBuffer
from engine.model.model import Model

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
    bound.log_error = model.log_error
    bound.maximised = len(model.maximised.intersection(graph.order))
    bound.resize()
    homes, tables = [], [np.zeros(0)]
    factors = [factor for factor in model.conditioned if factor.scope]
    scopes = [graph.sort(factor.scope) for factor in factors]
    for factor, scope, home in zip(factors, scopes, graph.homes(scopes), strict=True):
        homes.append((home.id, home.scope, scope))
        table = factor.table
        if scope != factor.scope:
            table = table.transpose([factor.scope.index(v) for v in scope])
        tables.append(table)
    TransferBuffer(layout, homes).add_to_tables([bound], [np.concatenate(tables, axis=None)])
    with bound.writing() as numbers:
        if side is Side.UPPER:
            start_upper_weights(layout.wiring, numbers)
        else:
            start_lower_weights(layout.wiring, numbers, negative, True)
    return bound


def lower_from(upper: Bound, masked: bool) -> Bound:
    """A lower bound on the tables and shifts of `upper`, positive where that has most weight."""
    lower = upper.copy(upper.layout)
    lower.side, lower.masked = Side.LOWER, masked
    lower.resize()
    with lower.writing() as numbers:
        start_lower_weights(lower.layout.wiring, numbers, WARM_WEIGHT, False)
    return lower
