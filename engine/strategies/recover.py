"""Relax, compensate, recover, after Choi and Darwiche.

A split makes copies of the bucket's variable, and shifts compensate for that. A merge recovers
the equality of two copies.
"""

import numpy as np

from engine.model.model import Floats
from engine.strategies.mi import entropy
from engine.strategies.strategy import Context, Merging
from engine.structure.moves import Move


class Residual(Merging):
    """Converged rounds leave no residual, so this score says most after few of them."""

    summary = "Merges the two copies of the bucket's variable whose beliefs disagree most."
    score_name = "residual"
    score_unit = "total variation"
    uses_beliefs = True

    def score(self, context: Context, move: Move) -> float:
        a, b = (context.bound.belief(region) for region in context.regions(move))
        return 0.5 * float(
            np.abs(a.reshape(len(a), -1).sum(1) - b.reshape(len(b), -1).sum(1)).sum()
        )


class SharedInformation(Merging):
    """I(what only a holds; what only b holds | what both hold), once the copies are one."""

    summary = "Merges the two mini-buckets whose own variables share most information."
    score_name = "information between the sides"
    score_unit = "nats"
    uses_beliefs = True

    def score(self, context: Context, move: Move) -> float:
        bound, (union,) = context.bound, move.scopes
        a, b = (bound.spread(bound.belief(r), r.scope, union) for r in context.regions(move))
        only_a, only_b = (tuple(k for k, n in enumerate(t.shape) if n == 1) for t in (b, a))
        shared = np.sqrt(a.sum(only_a, keepdims=True) * b.sum(only_b, keepdims=True))
        joint: Floats = (a * b / np.maximum(shared, 1e-300)).sum(0, keepdims=True)
        joint /= max(joint.sum(), 1e-300)
        sides = entropy(joint.sum(only_a)) + entropy(joint.sum(only_b))
        return max(0.0, sides - entropy(joint) - entropy(joint.sum(only_a + only_b)))
