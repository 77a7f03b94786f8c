"""The thesis's strategy: add the variable that shares most information with the bucket's own."""

import math
from collections.abc import Iterable

import numpy as np

from engine.bounds.bound import Bound
from engine.model.model import Floats
from engine.strategies.strategy import Context, Strategy
from engine.structure.moves import Move, additions


class MutualInformation(Strategy):
    """The score is an estimate: a region's belief is tempered by 1/w, and tightening moves it."""

    summary = "Adds to every mini-bucket the variable of highest estimated mutual information."
    score_name = "estimated mutual information"
    score_unit = "nats"
    uses_beliefs = True

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        return additions(context.graph, bucket, context.ibound)

    def score(self, context: Context, move: Move) -> float:
        assert move.variable is not None
        return mutual_information(joint_belief(context.bound, move.bucket, move.variable))


def joint_belief(bound: Bound, bucket: int, variable: int) -> Floats:
    """b(x_bucket, x_variable), from the least tempered region that holds both: |w| nearest 1."""
    holders = (region for region in bound.layout.graph.bucket(bucket) if variable in region.scope)
    region = min(holders, key=lambda region: abs(math.log(abs(bound.weight(region)))))
    others = tuple(axis for axis, v in enumerate(region.scope) if v not in (bucket, variable))
    return np.asarray(bound.belief(region).sum(axis=others))


def mutual_information(joint: Floats) -> float:
    """Σ p(x, y) · ln(p(x, y) / (p(x) p(y))), in nats."""
    return max(0.0, _entropy(joint.sum(0)) + _entropy(joint.sum(1)) - _entropy(joint))


def _entropy(p: Floats) -> float:
    return -sum(q * math.log(q) for q in p.ravel().tolist() if q > 0)
