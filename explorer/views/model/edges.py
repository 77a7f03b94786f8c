"""The lines of the model's picture: couplings, a Bayesian network's arrows, and fill-in edges."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, pairwise

from engine.model.grid import Edge
from explorer.render.palette import Palette
from explorer.render.scene import Line, Point, Scene, clipped
from explorer.session.frame import Frame
from explorer.session.graph_layout import CouplingKind, GraphLayout
from explorer.views.model.window import ModelWindow
from explorer.views.reuse import Reuse

# Up to this many variables, the fill-in edges of eliminated variables stay in the picture.
_MOST_WITH_OLD_FILL = 40
# Past this many fill-in edges, only those of the current bucket and the selection are drawn.
_MOST_FILL = 40
# Finding paths for more edges than this would hold up a step.
_MOST_AT_FOCUS = 60


def edge_paths(
    layout: GraphLayout, window: ModelWindow, edges: Iterable[Edge]
) -> Iterator[tuple[Edge, list[Point]]]:
    """Each edge with its points. One that wraps around a torus comes as a stub at each end."""
    routed = []
    for u, v in edges:
        if (step := layout.grid_step(u, v)) is None:
            routed.append((u, v))
            continue
        (x0, y0), (x1, y1) = ends = [window.place(u), window.place(v)]
        if (x1 - x0) * step[0] + (y1 - y0) * step[1] > 0:
            yield (u, v), ends
            continue
        for w, (x, y), sign in zip((u, v), ends, (1, -1), strict=True):
            across, down = (sign * (half + 12 * window.scale) for half in window.half(w))
            yield (u, v), [(x, y), (x + step[0] * across, y + step[1] * down)]
    yield from window.paths(routed).items()


def model_edges(frame: Frame, window: ModelWindow) -> list[Edge]:
    """The model's own edges that may be in sight, each with its smaller variable first."""
    layout = frame.run.graph_layout
    ends: Iterable[int] = window.places
    if not (layout.all_routed or window.members):
        return sorted(set(_at_focus(frame, window)) - layout.co_parents)
    if not (layout.grid or window.members or window.coarse):
        ends = range(len(layout.couplings))
    edges = {(min(u, v), max(u, v)) for v in ends for u in layout.couplings[v]}
    return sorted(edges - layout.co_parents)


def fill_in_edges(frame: Frame, variables: Iterable[int]) -> set[Edge]:
    """The edges from these variables to later ones that share a region with them, but no factor.

    They are those of the messages as the join graph has them, so a split bucket makes fewer.
    """
    graph, couplings = frame.graph, frame.run.graph_layout.couplings
    edges = {
        (min(u, v), max(u, v))
        for v in variables
        if v in graph.position
        for region in graph.bucket(v)
        for u in region.scope
        if u not in couplings[v] and u != v
    }
    if frame.run.eliminates:
        # Its graph is whole from the start, with messages that are yet to be sent.
        done = graph.order[: frame.settled + (frame.current is not None)]
        sent = (sorted(region.scope[1:]) for v in done for region in graph.bucket(v))
        edges &= {pair for scope in sent for pair in combinations(scope, 2)}
    if frame.run.eliminates and frame.run.concealed:
        # An order that a reader has begun is drawn from the set of its variables alone.
        gone = set(graph.order[: frame.settled])
        edges = {edge for edge in edges if gone.isdisjoint(edge)}
    return edges


def _in_focus(frame: Frame) -> list[int]:
    return [v for v in (frame.current, frame.selection.variable) if v is not None]


def _at_focus(frame: Frame, window: ModelWindow) -> list[Edge]:
    """The pairs in sight of a variable in focus and one that shares a factor with it."""
    couplings, places = frame.run.graph_layout.couplings, window.places
    near = ((v, u) for v in _in_focus(frame) if v in places for u in couplings[v] if u in places)
    return list(dict.fromkeys((min(pair), max(pair)) for pair in islice(near, _MOST_AT_FOCUS)))


def _stroke(tie: CouplingKind, palette: Palette) -> tuple[str, str]:
    return {
        CouplingKind.ATTRACTIVE: (palette.attractive, "solid"),
        CouplingKind.REPULSIVE: (palette.repulsive, "5 2"),
        CouplingKind.UNSIGNED: (palette.tint(palette.muted, 0.7), "solid"),
        CouplingKind.ZEROS: (palette.tint(palette.ink, 0.7), "2 3"),
    }[tie]


class Edges:
    """Draws them into `scene`. An edge is faded once one of its ends is among the `gone`."""

    def __init__(
        self, scene: Scene, frame: Frame, window: ModelWindow, palette: Palette, gone: set[int]
    ) -> None:
        self.scene, self.frame, self.window, self.palette = scene, frame, window, palette
        self.layout, self.gone = frame.run.graph_layout, gone
        regions = () if frame.current is None else frame.graph.bucket(frame.current)
        self._current_pairs = {pair for r in regions for pair in combinations(sorted(r.scope), 2)}

    def draw(self) -> None:
        layout, window, palette = self.layout, self.window, self.palette
        thin = min(max(window.scale, 0.5), 1.6)
        # Whoever is asked for an order must see every neighbour.
        asked = self.frame.run.concealed and self.frame.run.eliminates and not window.caption
        near = sorted(layout.co_parents) if asked else _at_focus(self.frame, window)
        co_parents = (edge for edge in near if edge in layout.co_parents)
        for edge, path in edge_paths(layout, window, co_parents):
            self._line(path, self._colour(edge, palette.muted), 1.2 * thin, "2 3")
        reuse = Reuse(self.scene, self.frame.run, ("edges", window.geometry, palette))
        fill_in, gone = self._fill_in(), self.gone
        stressed = list(filter(self._stands_out, fill_in))
        # New paths are found much sooner together than one by one.
        window.router.paths(() if window.members else fill_in)
        for edge in fill_in:
            if edge not in stressed:
                reuse.add((edge, gone.isdisjoint(edge)), self._old_fill_in, edge, thin)
        focus = () if layout.all_routed else tuple(_in_focus(self.frame))
        reuse.add_latest((frozenset(gone), focus), self._couplings, reuse, thin)
        for _, path in edge_paths(layout, window, stressed):
            self._line(path, palette.current, 1.5 * thin)

    def _couplings(self, reuse: Reuse, thin: float) -> None:
        own = model_edges(self.frame, self.window)
        if not self.layout.grid:
            self.window.paths(own)
        for edge in own:
            reuse.add((edge, self.gone.isdisjoint(edge)), self._coupling, edge, thin)

    def _old_fill_in(self, edge: Edge, thin: float) -> None:
        colour = self._colour(edge, self.palette.tint(self.palette.current, 0.5))
        for _, path in edge_paths(self.layout, self.window, [edge]):
            self._line(path, colour, 0.9 * thin)

    def _coupling(self, edge: Edge, thin: float) -> None:
        (u, v), layout, palette = edge, self.layout, self.palette
        for _, path in edge_paths(layout, self.window, [edge]):
            if (u, v) in layout.arrows:
                self._arrow(path, v, self._colour(edge, palette.muted), 1.1 * thin)
            elif (v, u) in layout.arrows:
                self._arrow(path[::-1], u, self._colour(edge, palette.muted), 1.1 * thin)
            else:
                strength, tie = layout.couplings[u][v]
                share = 0.3 if tie is CouplingKind.ZEROS else strength / layout.strongest
                colour, dash = _stroke(tie, palette)
                widest = self.window.scale * (5.2 if layout.grid else 3)
                self._line(path, self._colour(edge, colour), 0.8 + share * widest, dash)

    def _stands_out(self, edge: Edge) -> bool:
        """Whether the fill-in edge is at the selected variable, or within a current region."""
        return edge in self._current_pairs or self.frame.selection.variable in edge

    def _fill_in(self) -> list[Edge]:
        """The faded ones come first, so that they lie beneath."""
        frame, places = self.frame, self.window.places
        all_of_them = len(frame.names) <= _MOST_WITH_OLD_FILL
        ends = (v for v in places if all_of_them or v not in self.gone)
        edges = {
            edge for edge in fill_in_edges(frame, ends) if edge[0] in places and edge[1] in places
        }
        if len(edges) > _MOST_FILL:
            edges = set(filter(self._stands_out, edges))
        if self.layout.all_routed and not self.window.coarse:
            # These may lead out of the window.
            edges |= fill_in_edges(frame, _in_focus(frame))
        return sorted(edges, key=lambda edge: (self.gone.isdisjoint(edge), edge))

    def _colour(self, edge: Edge, colour: str) -> str:
        return colour if self.gone.isdisjoint(edge) else self.palette.tint(colour, 0.45)

    def _line(self, path: list[Point], colour: str, width: float, dash: str = "solid") -> None:
        lines = (Line(*a, *b, colour, width, dash) for a, b in pairwise(path))
        if self.window.caption:
            lines = (part for line in lines if (part := clipped(line, *self.window.area)))
        self.scene.lines += lines

    def _arrow(self, path: list[Point], child: int, colour: str, width: float) -> None:
        if child in self.window.places:
            outside = [rank for rank, point in enumerate(path) if not self._covers(child, point)]
            if not outside:
                return
            tail, tip = path[outside[-1]], path[outside[-1] + 1]
            out = tail
            for _ in range(10):
                middle = ((out[0] + tip[0]) / 2, (out[1] + tip[1]) / 2)
                out, tip = (out, middle) if self._covers(child, middle) else (middle, tip)
            size = min(max(7 * self.window.scale, 3.5), 11)
            path = [*path[: outside[-1] + 1], self.scene.arrowhead(tail, tip, size, colour)]
        self._line(path, colour, width)

    def _covers(self, v: int, point: Point) -> bool:
        """Whether the point lies in the variable's node, which is square if it is observed."""
        (x, y), (width, height) = self.window.places[v], self.window.half(v)
        radius = 0.0 if v in self.frame.run.model.evidence else min(width, height)
        across, down = abs(point[0] - x) - width + radius, abs(point[1] - y) - height + radius
        return math.hypot(max(across, 0), max(down, 0)) <= radius + 0.5
