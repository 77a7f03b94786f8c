"""The thesis's strategy: add the variable that shares most information with the bucket's own."""

import math

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.exact import pair_marginals
from engine.bounds.slack import belief_at_weight_one
from engine.errors import LimitError
from engine.model.model import Floats
from engine.strategies.strategy import Adding, Context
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

    # The latest context and bucket, and the beliefs that were worked out for them.
    _context: Context | None = None
    _bucket = -1
    _beliefs: "PairBeliefs"

    def score(self, context: Context, move: Move) -> float:
        assert move.variable is not None
        if self._context is not context or self._bucket != move.bucket:
            self._context, self._bucket = context, move.bucket
            self._beliefs = PairBeliefs(context.bound, move.bucket, context.at_weight_one)
        return mutual_information(self._beliefs.joint(move.variable))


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


class PairBeliefs:
    """A bound's beliefs on a bucket's variable and one other. Valid until the bound changes."""

    def __init__(self, bound: Bound, bucket: int, at_weight_one: bool) -> None:
        self._bound, self._at_weight_one = bound, at_weight_one
        self._beliefs: dict[int, Floats] = {}
        tempering = [abs(math.log(abs(weight))) for weight in bound.weights(bucket).tolist()]
        ranked = sorted(zip(tempering, bound.layout.graph.bucket(bucket), strict=True))
        # For each variable, the least tempered region that holds it: the one with |w| nearest 1.
        self.regions = {v: region for _, region in reversed(ranked) for v in region.scope}

    def joint(self, variable: int) -> Floats:
        """b(x_bucket, x_variable), from the variable's region."""
        bound, region = self._bound, self.regions[variable]
        if (belief := self._beliefs.get(region.id)) is None:
            belief = (belief_at_weight_one if self._at_weight_one else Bound.belief)(bound, region)
            if belief.size <= _MOST_KEPT:
                self._beliefs[region.id] = belief
        others = tuple([k for k, v in enumerate(region.scope) if k and v != variable])
        return np.asarray(np.add.reduce(belief, others))


def mutual_information(joint: Floats) -> float:
    """Σ p(x, y) · ln(p(x, y) / (p(x) p(y))), in nats."""
    margins = entropy(np.add.reduce(joint)) + entropy(np.add.reduce(joint, 1))
    return max(0.0, margins - entropy(joint))


def entropy(p: Floats) -> float:
    if p.size <= _FEW_ENTRIES:
        return -sum([q * math.log(q) for q in p.ravel().tolist() if q > 0], 0.0)
    positive = p[p > 0]
    return -float((positive * np.log(positive)).sum())
