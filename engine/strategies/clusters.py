"""Cluster pursuit over grid faces and triangles, after Sontag et al. (2008), with power sums."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.bounds.side import Side
from engine.model.grid import neighbours
from engine.model.model import Scope
from engine.strategies.strategy import Context, Strategy
from engine.structure.moves import Move

_FLOOR = 1e-60


class ClusterPursuit(Strategy):
    """A cluster belongs to the bucket of its first variable.

    Its parts are the regions in its variables' buckets, each as w · ln b(x | the rest) summed down
    to the cluster. Eliminated separately each gives 0, so the score is what they give jointly.
    """

    summary = "Adds the grid face or triangle whose parts gain most from being eliminated as one."
    score_name = "expected gain"
    score_unit = "nats"
    uses_beliefs = True
    side = Side.UPPER
    exact_at_full_width = False

    def prepare(self, context: Context) -> None:
        scopes = (factor.scope for factor in context.model.conditioned)
        self._adjacent = neighbours(context.model.free, scopes)

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        graph = context.graph
        for cluster in self._clusters(context, bucket):
            # Two triangles tie a face's edges together as well as one region does.
            whole = len(cluster) <= max(3, context.ibound + 1)
            scopes = tuple(map(graph.sort, [cluster] if whole else [cluster[:3], cluster[1:]]))
            if not all(map(graph.holds, scopes)) and context.can_score(cluster):
                yield Move(bucket, scopes)

    def score(self, context: Context, move: Move) -> float:
        bound = context.bound
        cluster = context.graph.sort({v for scope in move.scopes for v in scope})
        total = np.zeros([context.graph.domains[v] for v in cluster])
        for variable in cluster:
            for region in context.graph.bucket(variable):
                outside = tuple(k for k, v in enumerate(region.scope) if v not in cluster)
                part = bound.belief(region).sum(outside) + _FLOOR
                logs = bound.weight(region) * np.log(part / part.sum(0))
                total += bound.spread(logs, region.scope, cluster)
        return max(0.0, -bound.side.sign * float(np.logaddexp.reduce(total.ravel())))

    def _clusters(self, context: Context, bucket: int) -> Iterator[Scope]:
        """Triangles (bucket, a, b), and on a grid faces (bucket, a, b, the opposite corner)."""
        adjacent, position, grid = self._adjacent, context.graph.position, context.model.grid
        later = sorted(v for v in adjacent[bucket] if position[v] > position[bucket])
        for rank, a in enumerate(later):
            context.clock.check()
            for b in later[rank + 1 :]:
                if b in adjacent[a]:
                    yield bucket, a, b
                elif grid is not None:
                    for corner in sorted(adjacent[a] & adjacent[b]):
                        if position[corner] > position[bucket]:
                            yield bucket, a, b, corner
