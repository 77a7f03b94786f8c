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
# A belief of up to this many entries is kept for the bucket's other candidates.
_MOST_KEPT = 256
# Up to this many entries, a sum takes Python less time than numpy takes to start.
_FEW_ENTRIES = 16


class MutualInformation(Adding):
    """The score is an estimate, from the belief of one region that holds both variables."""

    summary = "Adds to every mini-bucket the variable of highest estimated mutual information."
    score_name = "estimated mutual information"
    score_unit = "nats"
    resolution = _RESOLUTION
    uses_beliefs = True

    # The latest context, and the beliefs that were worked out for it.
    _context: Context | None = None
    _beliefs: dict[int, Floats]

    def score(self, context: Context, move: Move) -> float:
        assert move.variable is not None
        if self._context is not context:
            self._context, self._beliefs = context, {}
        pair, known = (move.bucket, move.variable), self._beliefs
        return mutual_information(joint_belief(context.bound, *pair, context.at_weight_one, known))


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
    weighted = zip(bound.layout.graph.bucket(bucket), bound.weights(bucket).tolist(), strict=True)
    holders = [(region, weight) for region, weight in weighted if variable in region.scope]
    return min(holders, key=lambda holder: abs(math.log(abs(holder[1]))))[0]


def joint_belief(
    bound: Bound,
    bucket: int,
    variable: int,
    at_weight_one: bool,
    known: dict[int, Floats] | None = None,
) -> Floats:
    """b(x_bucket, x_variable), from their `informant`. `known` keeps regions' beliefs by id."""
    region, known = informant(bound, bucket, variable), {} if known is None else known
    if (belief := known.get(region.id)) is None:
        belief = belief_at_weight_one(bound, region) if at_weight_one else bound.belief(region)
        if belief.size <= _MOST_KEPT:
            known[region.id] = belief
    others = tuple(axis for axis, v in enumerate(region.scope) if v not in (bucket, variable))
    return np.asarray(belief.sum(axis=others))


def mutual_information(joint: Floats) -> float:
    """Σ p(x, y) · ln(p(x, y) / (p(x) p(y))), in nats."""
    return max(0.0, entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint))


def entropy(p: Floats) -> float:
    if p.size <= _FEW_ENTRIES:
        return -sum([q * math.log(q) for q in p.ravel().tolist() if q > 0], 0.0)
    positive = p[p > 0]
    return -float((positive * np.log(positive)).sum())
