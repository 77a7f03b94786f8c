"""The thesis's second baseline: merge regions by their scopes alone."""

from collections.abc import Iterable

from engine.strategies.strategy import Context, Strategy
from engine.structure.moves import Move, merges


class LargestMerge(Strategy):
    summary = "Merges the two mini-buckets with the largest union that fits the i-bound."
    score_name = "merged size"
    score_unit = "variables"

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        return merges(context.graph, bucket, context.ibound)

    def score(self, context: Context, move: Move) -> float:
        return len(move.scopes[0])
