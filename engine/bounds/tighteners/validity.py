"""The check on a user's own tightener, whose mistake would put a bound on the wrong side."""

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.side import Side

# Far above the rounding of a sum, and far below any mistake in a formula.
_TOLERANCE = 1e-9


def check_parameters(bound: Bound) -> None:
    """Raise a `ValueError` unless the weights and shifts meet Hölder's conditions."""
    parameters, wiring = bound.numbers.parameters, bound.layout.wiring
    summed = len(bound.buckets) - bound.maximised
    for rank, row in enumerate(bound.buckets.tolist()):
        regions, regions_end, overlaps, overlaps_end, start, end = row
        if not np.isfinite(parameters[start:end]).all():
            raise ValueError("it left a weight or a shift that is not finite")
        weights = parameters[start : start + regions_end - regions]
        if rank < summed and abs(weights.sum() - 1) > _TOLERANCE * np.abs(weights).sum():
            raise ValueError(f"it left a bucket whose weights sum to {weights.sum():g}, not to 1")
        positive = len(weights) if bound.side is Side.UPPER else 1
        if (weights > 0).sum() != positive or not weights.all():
            rule = "all positive" if bound.side is Side.UPPER else "one positive, the rest negative"
            raise ValueError(
                f"it left a bucket with the weights {weights.round(3).tolist()}, "
                f"but the {bound.side} bound needs {rule}"
            )
        for first, count, members, members_end in wiring.overlaps[overlaps:overlaps_end].tolist():
            shifts = parameters[first : first + count * (members_end - members)].reshape(-1, count)
            if (np.abs(shifts.sum(0)) > _TOLERANCE * (1 + np.abs(shifts).sum(0))).any():
                raise ValueError("it left an overlap whose shifts do not sum to zero")
