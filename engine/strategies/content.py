"""Content-based partitioning, after Rollon and Dechter.

It merges the pair whose separate sums lie furthest from their joint sum, by one of four distances.
"""

from abc import abstractmethod

import numpy as np

from engine.bounds.side import Side
from engine.model.model import Floats
from engine.strategies.messages import apart_and_joint
from engine.strategies.strategy import Context, Merging
from engine.structure.moves import Move


class _Content(Merging):
    score_unit = "nats"
    uses_beliefs = True
    side = Side.UPPER

    def score(self, context: Context, move: Move) -> float:
        return max(0.0, float(self.distance(*apart_and_joint(context, move, weighted=False))))

    @abstractmethod
    def distance(self, apart: Floats, joint: Floats) -> np.floating:
        """Both are logs, and `apart` is nowhere below `joint`."""


class MeanLogError(_Content):
    summary = "Merges the pair whose separate sums have the largest mean log error."
    score_name = "mean log error"

    def distance(self, apart: Floats, joint: Floats) -> np.floating:
        return np.mean(apart - joint)


class LargestLogError(_Content):
    summary = "Merges the pair whose separate sums have the largest log error anywhere."
    score_name = "largest log error"

    def distance(self, apart: Floats, joint: Floats) -> np.floating:
        return np.max(apart - joint)


class Divergence(_Content):
    summary = "Merges the pair whose separate sums, normalised, diverge most from their joint sum."
    score_name = "KL divergence"

    def distance(self, apart: Floats, joint: Floats) -> np.floating:
        apart, joint = (logs - np.logaddexp.reduce(logs.ravel()) for logs in (apart, joint))
        return np.sum(np.exp(joint) * (joint - apart))


class AbsoluteError(_Content):
    """Tables have no natural scale, so the error is in units of the largest separate sum."""

    summary = "Merges the pair whose separate sums have the largest mean absolute error."
    score_name = "mean absolute error"
    score_unit = ""

    def distance(self, apart: Floats, joint: Floats) -> np.floating:
        return np.mean(np.exp(apart - apart.max()) - np.exp(joint - apart.max()))
