"""The numbers that a run starts from."""

from engine.bounds.bound import Bound
from engine.bounds.kernels.starting_weights import start_lower_weights, start_upper_weights
from engine.bounds.side import Side
from engine.bounds.storage.layout import Layout
from engine.bounds.transfer import add_factors
from engine.model.model import Model

# A negative region's weight at a cold start, and where the shifts already agree with something.
COLD_WEIGHT = -1.0
WARM_WEIGHT = -0.3


def starting_bound(
    model: Model,
    layout: Layout,
    side: Side,
    negative: float = COLD_WEIGHT,
    masked: bool = False,
    twin: Bound | None = None,
) -> Bound:
    """Each factor in the oldest region that holds it, no shifts, and the starting weights.

    The upper bound weighs a bucket's k regions 1/k each. The lower bound gives the positive
    weight to the region that ties the bucket's variable most strongly to the others, since a
    negative weight loses most there, and `negative` to the rest. A `twin` that was just started
    on the same layout lends its tables.
    """
    bound = Bound(layout, side, model.constant, masked)
    bound.log_error = model.log_error
    bound.maximised = len(model.maximised.intersection(layout.graph.order))
    bound.resize()
    if twin is None:
        add_factors(bound, model)
    else:
        with bound.writing() as numbers:
            numbers.tables[:] = twin.numbers.tables
        bound.note_rounding(twin.table_scale, twin.rounding_error)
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
