"""The incremental merge score, after Forouzan and Ihler (2015).

Δ = m_a + m_b − m_ab, where m_ab is the message of the merged pair at weight w_a + w_b. Δ is never
negative for an upper bound and never positive for a lower one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.bounds.side import Side
from engine.bounds.slack import flat_pair_slacks, pair_slacks
from engine.strategies.messages import apart_and_joint
from engine.strategies.strategy import Best, Context, Merging
from engine.structure.merges import MOST_REGIONS, list_merges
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

    def shortlist(self, context: Context, buckets: Sequence[int]) -> dict[int, Best | None]:
        graph, layout = context.graph, context.bound.layout
        few = [bucket for bucket in buckets if graph.pieces(bucket) <= MOST_REGIONS]
        held, limits = list(map(graph.ids, few)), (context.ibound, context.largest)
        merges = list_merges(layout.scopes, layout.wirer.positions, held, *limits)
        pairs, unions, ends, too_large = merges
        if too_large[0]:
            context.note_memory_limit()
        scores, counts = flat_pair_slacks(context.bound, pairs, unions), np.diff(ends)
        best = np.lexsort((-scores, np.arange(len(few)).repeat(counts)))[ends[:-1][counts > 0]]
        found: dict[int, Best | None] = dict.fromkeys(few)
        chosen = zip(unions.read(best), pairs[best].tolist(), scores[best].tolist(), strict=True)
        for scope, (a, b), score in chosen:
            found[scope[0]] = Move(scope[0], (scope,), None, (a, b)), score
        return found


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
