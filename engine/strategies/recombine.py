"""The merge score, carried on past the point where no merge fits.

Two regions too large to merge can still be tied together by a third. It holds the bucket's variable
x and those variables v of the two with the largest I(x; v | the rest) + I(x; v) / 2, with at least
one from each that the other lacks. Its score is the merge score of the two regions, summed down to
that scope. The bucket gains a region, and the i-bound still holds.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from engine.bounds.slack import influences
from engine.strategies.merge_score import MergeScore
from engine.strategies.strategy import Best, Context
from engine.structure.moves import Move

# Only a bucket's heaviest regions are recombined, and only until it has this many in all.
_HEAVIEST = 5
_MOST_REGIONS = 12


class Recombine(MergeScore):
    summary = "Merges by expected gain, then adds mini-buckets that tie the full ones together."

    _merging = True

    def go_on(self) -> bool:
        merging, self._merging = self._merging, False
        return merging

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        merges = list(context.merges(bucket))
        return merges if merges or self._merging else self._recombinations(context, bucket)

    def shortlist(self, context: Context, buckets: Sequence[int]) -> dict[int, Best | None]:
        found = super().shortlist(context, buckets)
        if self._merging:
            return found
        return {b: best for b, best in found.items() if best or context.graph.pieces(b) == 1}

    def _recombinations(self, context: Context, bucket: int) -> Iterator[Move]:
        graph, regions = context.graph, context.graph.bucket(bucket)
        if not 1 < len(regions) < _MOST_REGIONS or context.ibound < 2:
            return
        heaviest = sorted(regions, key=context.bound.weight, reverse=True)[:_HEAVIEST]
        with_influences = zip(heaviest, influences(context.bound, heaviest), strict=True)
        for (a, of_a), (b, of_b) in combinations(with_influences, 2):
            ranked = sorted(of_a | of_b, key=lambda v: -of_a.get(v, 0.0) - of_b.get(v, 0.0))
            own = [next(v for v in ranked if v not in other) for other in (of_b, of_a)]
            rest = [v for v in ranked if v not in own]
            scope = graph.sort([bucket, *own, *rest[: context.ibound - 2]])
            if not graph.holds(scope) and graph.size(scope) <= context.largest:
                yield Move(bucket, (scope,), regions=(a.id, b.id))
