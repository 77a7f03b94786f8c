"""The incremental merge score, after Forouzan and Ihler (2015).

Δ = m_a + m_b − m_ab, where m_ab is the message of the merged pair at weight w_a + w_b. Δ is never
negative for an upper bound and never positive for a lower one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.bounds.side import Side
from engine.bounds.slack import pair_slacks
from engine.strategies.messages import apart_and_joint
from engine.strategies.strategy import Context, Merging
from engine.structure.moves import Move


class MergeScore(Merging):
    summary = "Merges the pair whose joint message is expected to tighten the upper bound most."
    score_name = "expected gain"
    score_unit = "nats"
    uses_beliefs = True
    side = Side.UPPER

    def scores(self, context: Context, moves: Sequence[Move]) -> Iterable[float]:
        regions = context.graph.regions
        pairs = [(regions[m.regions[0]], regions[m.regions[1]], m.scopes[0]) for m in moves]
        return list(pair_slacks(context.bound, pairs).tolist())


class LowerMergeScore(MergeScore):
    summary = "Merges the pair whose joint message is expected to tighten the lower bound most."
    side = Side.LOWER


class LargestMergeScore(Merging):
    summary = "Merges the pair whose joint message can tighten the upper bound most."
    score_name = "largest gain"
    score_unit = "nats"
    uses_beliefs = True
    side = Side.UPPER

    def score(self, context: Context, move: Move) -> float:
        apart, joint = apart_and_joint(context, move, weighted=True)
        return float(np.abs(apart - joint).max())
