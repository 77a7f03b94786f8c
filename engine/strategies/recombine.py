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

# By sweep: a bucket's heaviest so many regions are recombined, until it has so many in all. The
# first sweep only merges. The last two are for dense models, whose buckets start with many regions.
_SWEEPS = ((0, 0), (5, 12), (8, 16), (10, 24))


class Recombine(MergeScore):
    summary = "Merges by expected gain, then adds mini-buckets that tie the full ones together."

    _sweep = 0

    def go_on(self) -> bool:
        self._sweep += 1
        return self._sweep < len(_SWEEPS)

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        merges = list(context.merges(bucket))
        return merges if merges or not self._sweep else self._recombinations(context, bucket)

    def shortlist(self, context: Context, buckets: Sequence[int]) -> dict[int, Best | None]:
        found = super().shortlist(context, buckets)
        if not self._sweep:
            return found
        return {b: best for b, best in found.items() if best or context.graph.pieces(b) == 1}

    def _recombinations(self, context: Context, bucket: int) -> Iterator[Move]:
        graph, regions = context.graph, context.graph.bucket(bucket)
        count, most = _SWEEPS[min(self._sweep, len(_SWEEPS) - 1)]
        if not 1 < len(regions) < most or context.ibound < 2:
            return
        heaviest = sorted(regions, key=context.bound.weight, reverse=True)[:count]
        with_influences = zip(heaviest, influences(context.bound, heaviest), strict=True)
        for (a, of_a), (b, of_b) in combinations(with_influences, 2):
            ranked = sorted(of_a | of_b, key=lambda v: -of_a.get(v, 0.0) - of_b.get(v, 0.0))
            own = [next(v for v in ranked if v not in other) for other in (of_b, of_a)]
            rest = [v for v in ranked if v not in own]
            scope = graph.sort([bucket, *own, *rest[: context.ibound - 2]])
            if not graph.holds(scope) and context.can_score(scope):
                yield Move(bucket, (scope,), regions=(a.id, b.id))
