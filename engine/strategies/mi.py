"""The thesis's strategy: add the variable that shares most information with the bucket's own."""

import math

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.exact import pair_marginals
from engine.bounds.slack import belief_at_weight_one
from engine.errors import LimitError
from engine.model.model import Floats
from engine.strategies.strategy import Adding, Context
from engine.structure.joingraph import Region
from engine.structure.moves import Move
from engine.structure.orders import make_order

# Beliefs are far less accurate than this, in nats of mutual information.
_RESOLUTION = 1e-9


class MutualInformation(Adding):
    """The score is an estimate, from the belief of one region that holds both variables."""

    summary = "Adds to every mini-bucket the variable of highest estimated mutual information."
    score_name = "estimated mutual information"
    score_unit = "nats"
    resolution = _RESOLUTION
    uses_beliefs = True

    def score(self, context: Context, move: Move) -> float:
        assert move.variable is not None
        joint = joint_belief(context.bound, move.bucket, move.variable, context.at_weight_one)
        return mutual_information(joint)


class ExactMutualInformation(Adding):
    summary = "The thesis's rule on the true mutual information. It needs exact elimination to fit."
    score_name = "true mutual information"
    maximises = False
    score_unit = "nats"
    resolution = _RESOLUTION

    def prepare(self, context: Context) -> None:
        order = make_order(context.model, context.graph.order)
        try:
            self._joints = pair_marginals(context.model, order, context.memory, context.clock)
        except LimitError as error:
            raise LimitError(f"The true mutual information is out of reach. {error}") from None

    def score(self, context: Context, move: Move) -> float:
        assert move.variable is not None
        # A user's own move can bring in a variable that exact elimination never meets here.
        joint = self._joints.get((move.bucket, move.variable))
        return 0.0 if joint is None else mutual_information(joint)


def informant(bound: Bound, bucket: int, variable: int) -> Region:
    """The least tempered region that holds both variables: the one with |w| nearest 1."""
    holders = (region for region in bound.layout.graph.bucket(bucket) if variable in region.scope)
    return min(holders, key=lambda region: abs(math.log(abs(bound.weight(region)))))


def joint_belief(bound: Bound, bucket: int, variable: int, at_weight_one: bool) -> Floats:
    """b(x_bucket, x_variable), from their `informant`."""
    region = informant(bound, bucket, variable)
    others = tuple(axis for axis, v in enumerate(region.scope) if v not in (bucket, variable))
    belief = belief_at_weight_one(bound, region) if at_weight_one else bound.belief(region)
    return np.asarray(belief.sum(axis=others))


def mutual_information(joint: Floats) -> float:
    """Σ p(x, y) · ln(p(x, y) / (p(x) p(y))), in nats."""
    return max(0.0, entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint))


def entropy(p: Floats) -> float:
    positive = p[p > 0]
    return -float((positive * np.log(positive)).sum())
