"""Two regions' messages, apart and as one, for the strategies that compare them."""

from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.model.model import Floats, Scope
from engine.strategies.strategy import Context
from engine.structure.joingraph import Region
from engine.structure.moves import Move

# Scores must be finite, so they see a zero as this many nats below a table's least entry.
_ZERO_DEPTH = 30.0


def apart_and_joint(context: Context, move: Move, weighted: bool) -> tuple[Floats, Floats]:
    """m_a + m_b and m_ab over the union's other variables: by power sums, or else by plain sums."""
    return bound_apart_and_joint(context.bound, context.regions(move), move.scopes[0], weighted)


def bound_apart_and_joint(
    bound: Bound, regions: Sequence[Region], union: Scope, weighted: bool
) -> tuple[Floats, Floats]:
    tables, weights = [], []
    for region in regions:
        table = bound.inputs(region)
        finite = np.isfinite(table)
        table[~finite] = table[finite].min(initial=0.0) - _ZERO_DEPTH
        tables.append(bound.spread(table, region.scope, union))
        weights.append(bound.weight(region) if weighted else 1.0)
    joint = _power_sum(tables[0] + tables[1], sum(weights) if weighted else 1.0)
    return _power_sum(tables[0], weights[0]) + _power_sum(tables[1], weights[1]), joint


def _power_sum(table: Floats, weight: float) -> Floats:
    return np.asarray(weight * np.logaddexp.reduce(table / weight, axis=0))
