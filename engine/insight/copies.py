"""A split bucket holds a copy of its variable in each region. Rounds bring them to agree."""

import numpy as np

from engine.bounds.bound import Bound
from engine.model.model import Floats


def copy_beliefs(bound: Bound, bucket: int) -> Floats:
    """A row per region of the bucket, oldest first: its belief about the bucket's variable."""
    beliefs = map(bound.belief, bound.layout.graph.bucket(bucket))
    return np.array([belief.reshape(len(belief), -1).sum(1) for belief in beliefs])


def disagreement(copies: Floats) -> float:
    """The largest difference between two copies in the probability of any one state."""
    return float(np.ptp(copies, axis=0).max())
