"""Paths for a picture's edges that keep clear of every node but their own two ends.

An edge is straight if it can be, or else the flattest arc that is clear, or else a shortest path
around the nodes' corners. Nodes count as rectangles.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.model.grid import Edge
from engine.model.model import Floats

# Any edge finds a way between nodes that are this far apart.
LEAST_GAP = 9.0
# An edge stays this far from a node, and further if it can.
_CLEARANCE, _ROOMY = 3.0, 7.0
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
# How far the middle of an arc leaves the straight line, in the order in which they are tried.
_BULGES = [side * bulge for bulge in (7, 14, 21, 29, 38, 50, 66) for side in (1, -1)]
_TRIES = [(_ROOMY, [0]), (_ROOMY, _BULGES[:4]), (_CLEARANCE, [0]), (_CLEARANCE, _BULGES)]
# A test of this many arcs takes hardly longer than a test of one.
_ARCS_AT_ONCE = 60
_ALONG = np.linspace(0, 1, 11)[:, None]
# A detour among more nodes than this would hold up the page.
_MOST_NODES = 700
# Up to this many nodes, all detours share one graph of corners.
_MOST_IN_ONE_GRAPH = 1000
_BATCH = 2000

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Router:
    """Node v reaches `halves[v]` to each side of `places[v]`. Paths lie between 0 and `extent`."""

    places: Floats
    halves: Floats
    extent: Floats
    _known: dict[Edge, Floats | None] = field(default_factory=dict)

    def paths(self, edges: Iterable[Edge]) -> dict[Edge, Floats]:
        """The points of each edge, from its first variable's centre to its second's.

        An edge is left out if it has no clear path, as when its end lies under another node.
        """
        edges = list(edges)
        if new := [edge for edge in edges if edge not in self._known]:
            self._known.update(dict.fromkeys(new))
            self._detour(self._bend(np.array(new)))
        return {edge: path for edge in edges if (path := self._known[edge]) is not None}

    def blocked(
        self, paths: Floats, ends: Indices, clearance: float = _CLEARANCE
    ) -> NDArray[np.bool_]:
        """Whether each of some equally long paths touches a node other than its row of `ends`."""
        starts, stops = paths[:, :-1].reshape(-1, 2), paths[:, 1:].reshape(-1, 2)
        near, found = self._within(paths.min((0, 1)), paths.max((0, 1))), np.zeros(len(paths), bool)
        places, halves = self.places[near], self.halves[near] + clearance
        (left, top), (right, bottom) = (places - halves).T, (places + halves).T
        for first in range(0, len(starts), _BATCH):
            a, b = starts[first : first + _BATCH], stops[first : first + _BATCH]
            low, high = np.minimum(a, b), np.maximum(a, b)
            overlap = (low[:, :1] < right) & (high[:, :1] > left)
            line, node = np.nonzero(overlap & (low[:, 1:] < bottom) & (high[:, 1:] > top))
            # A line whose bounding box meets a rectangle misses it only by passing to one side.
            (across, down), (x, y) = (b - a)[line].T, (places[node] - a[line]).T
            reach = halves[node, 0] * abs(down) + halves[node, 1] * abs(across)
            path = (first + line) // (paths.shape[1] - 1)
            foreign = (ends[path] != near[node, None]).all(1)
            found[path[foreign & (abs(across * y - down * x) < reach)]] = True
        return found

    def _within(self, low: Floats, high: Floats) -> Indices:
        left, top, right, bottom = self._roomy_sides
        meets = (right > low[0]) & (bottom > low[1]) & (left < high[0]) & (top < high[1])
        return np.flatnonzero(meets)

    @cached_property
    def _roomy_sides(self) -> Floats:
        reach = self.halves + _ROOMY
        return np.hstack([self.places - reach, self.places + reach]).T.copy()

    def _bend(self, edges: Indices) -> Indices:
        """Keep the straight lines and the arcs that are clear, and return the other edges."""
        for clearance, bulges in _TRIES:
            while len(edges) and bulges:
                count = max(_ARCS_AT_ONCE // len(edges), 1)
                edges, bulges = self._try(edges, bulges[:count], clearance), bulges[count:]
        return edges

    def _try(self, edges: Indices, bulges: list[int], clearance: float) -> Indices:
        """Give each edge the first of the `bulges` that is clear. Return those that have none."""
        paths = self.places[tried := edges.repeat(len(bulges), 0)]
        if any(bulges):
            start, step = paths[:, :1], paths[:, 1:] - paths[:, :1]
            length = np.maximum(np.linalg.norm(step, axis=2, keepdims=True), 1e-9)
            normal = step[..., ::-1] * (1, -1) / length
            bulge = np.tile(bulges, len(edges))[:, None, None]
            paths = start + _ALONG * step + 4 * _ALONG * (1 - _ALONG) * bulge * normal
        inside = ((paths >= 0) & (paths <= self.extent)).all((1, 2))
        clear = (inside & ~self.blocked(paths, tried, clearance)).reshape(len(edges), -1)
        found = clear.any(1)
        first = paths[np.flatnonzero(found) * len(bulges) + clear[found].argmax(1)]
        self._known.update(zip(map(tuple, edges[found].tolist()), first, strict=True))
        return edges[~found]

    def _corner_graph(self, near: Indices) -> tuple[Floats, Any]:
        """The four corners of each of these nodes, and the lengths of clear lines between them."""
        # Most pictures need no detour, and these take a while to import.
        from scipy.sparse import coo_array
        from scipy.spatial import Delaunay

        reach = self.halves[near, None] + 0.48 * LEAST_GAP
        corners = (self.places[near, None] + _CORNERS * reach).reshape(-1, 2)
        own = np.arange(len(corners)).reshape(-1, 4)
        rings = (own, Delaunay(corners, qhull_options="QJ").simplices)
        links = np.concatenate([np.stack([r, np.roll(r, 1, 1)], 2).reshape(-1, 2) for r in rings])
        links = np.unique(np.sort(links), axis=0)
        links = links[~self.blocked(corners[links], np.full_like(links, -1))]
        lengths = np.linalg.norm(corners[links[:, 0]] - corners[links[:, 1]], axis=1) + 1e-6
        graph = coo_array((lengths, links.T), shape=(len(corners),) * 2)
        return corners, (graph + graph.T).tocsr()

    @cached_property
    def _whole_corner_graph(self) -> tuple[Floats, Any]:
        return self._corner_graph(np.arange(len(self.places)))

    def _detour(self, edges: Indices) -> None:
        if not len(edges):
            return
        from scipy.sparse.csgraph import dijkstra

        ends, room = self.places[edges.ravel()], 3 * self.halves.max()
        near = self._within(ends.min(0) - room, ends.max(0) + room)
        if len(near) > _MOST_NODES:
            return
        if len(self.places) <= _MOST_IN_ONE_GRAPH:
            near, (corners, graph) = np.arange(len(self.places)), self._whole_corner_graph
        else:
            corners, graph = self._corner_graph(near)
        own = np.arange(len(corners)).reshape(-1, 4)
        for edge, (first, last) in zip(edges, own[np.searchsorted(near, edges)], strict=True):
            far, before, _ = dijkstra(graph, True, first, return_predecessors=True, min_only=True)
            if np.isfinite(far[at := last[far[last].argmin()]]):
                way = [at]
                while (at := before[at]) >= 0:
                    way.append(at)
                path = np.vstack([self.places[edge[0]], corners[way[::-1]], self.places[edge[1]]])
                self._known[tuple(edge.tolist())] = self._smoothed(path, edge)

    def _smoothed(self, path: Floats, edge: Indices) -> Floats:
        """With the points left out that it can do without, and then with its corners rounded."""
        kept = [0]
        while (at := kept[-1]) < len(path) - 1:
            cuts = np.stack(np.broadcast_arrays(path[at], path[at + 1 :]), 1)
            clear = np.flatnonzero(~self.blocked(cuts, np.tile(edge, (len(cuts), 1))))
            kept.append(at + 1 + int(clear.max(initial=0)))
        path = path[kept]
        steps = np.diff(path, axis=0)
        lengths = np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
        for radius in (14, 5):
            cut = steps * np.minimum(radius / lengths, 0.45)
            corner, back, ahead = path[1:-1], -cut[:-1], cut[1:]
            bends = np.stack([corner + back, corner + (back + ahead) / 4, corner + ahead], 1)
            rounded = np.vstack([path[0], bends.reshape(-1, 2), path[-1]])
            if not self.blocked(rounded[None], edge[None])[0]:
                return rounded
        return path
