"""Which variables the picture of the model shows, and where.

It shows all of them if their names can then be read. Otherwise it follows the current bucket. The
user's camera overrides both.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from engine.errors import LimitError
from engine.model.grid import Edge, Grid
from engine.model.model import Floats
from explorer.render.camera import Camera, Shown, start_of
from explorer.render.scene import Point, Size
from explorer.session.frame import Frame
from explorer.session.placement import (
    FONT,
    LEAST_RADIUS,
    Nodes,
    position_of,
    spread_needed,
    tightened,
)
from explorer.session.routing import LEAST_GAP, Router

OVERVIEW_HEIGHT = 54
# Up to this many variables, they can be moved, added and joined.
MOST_DRAWN = 150
# Type sizes in pixels: the least at which a model is shown whole unasked, the least that is drawn
# at all, that of a window, and the largest.
_WHOLE_FONT, _LEAST_FONT, _WINDOW_FONT, _LARGEST_FONT = 8.0, 6.0, 11.5, 22.0
_EDITING_FONT = 16.0
# A grid's nodes take at most this share of the distance between them, so that the edges can be
# read, unless their type would then be smaller than this.
_GRID_SHARE, _GRID_FONT = 0.62, 11.0
# Up to this many edges, a model is drawn closer together to bring its type nearer to this size.
_MOST_TIGHTENED_EDGES, _WANTED_FONT = 80, 12.0
# In a larger model that is no grid, a variable's neighbours lie too far away for a window.
_MOST_FOLLOWED = 45
# More nodes than this would hold up a step, so coarse cells stand in for them.
_MOST_NODES = 1000
_MOST_IN_FIGURE = 2500


@dataclass(frozen=True)
class ModelWindow:
    """`places` has the centres of the variables that are shown, and `area` two corners around them.

    A point p of `router` is drawn at `origin + p * stretch`, and nodes and type at `scale` times
    their size. `members` gives the router's number for each variable, if it has only some of them.
    A `caption` says what is shown, if that is not everything. If it is `coarse`, no node is drawn.
    """

    places: dict[int, Point]
    router: Router
    origin: Floats
    stretch: Floats
    scale: float
    area: tuple[Point, Point]
    shown: Shown
    caption: str = ""
    coarse: bool = False
    members: dict[int, int] = field(default_factory=dict)

    @property
    def geometry(self) -> tuple[object, ...]:
        """Windows on one layout for which this is equal draw each node and edge alike."""
        numbers = (*self.origin.tolist(), *self.stretch.tolist(), self.scale)
        return *numbers, self.area, bool(self.caption), self.coarse, *self.members

    @property
    def font(self) -> float:
        return FONT * self.scale

    @property
    def has_names(self) -> bool:
        return self.font >= _LEAST_FONT

    def place(self, v: int) -> Point:
        """The variable's centre, also if that is out of sight."""
        if v in self.places:
            return self.places[v]
        return tuple((self.origin + self.router.places[v] * self.stretch).tolist())

    def position(self, point: Point, v: int | None = None) -> tuple[float, float]:
        """The position in the model that puts variable v, or a new one, at a point of the scene."""
        half = np.full(2, LEAST_RADIUS) if v is None else self.router.halves[v]
        return position_of(self.router, (point - self.origin) / self.stretch, half)

    def half(self, v: int) -> Point:
        """Half the width and height of the variable's node."""
        width, height = self.router.halves[self.members.get(v, v)].tolist()
        return width * self.scale, height * self.scale

    def cut_nodes(self) -> list[tuple[Point, Point]]:
        """Two corners of what is in sight of each node at the side of the window."""
        if self.members or self.coarse or not self.caption:
            return []
        centres = self.origin + self.router.places * self.stretch
        halves = self.router.halves * self.scale
        low, high = np.clip(centres - halves, *self.area), np.clip(centres + halves, *self.area)
        seen = np.flatnonzero((high - low > 2).all(1)).tolist()
        return [(tuple(low[v]), tuple(high[v])) for v in seen if v not in self.places]

    def paths(self, edges: Iterable[Edge]) -> dict[Edge, list[Point]]:
        """The points of each edge that can be drawn, from its first variable to its second."""
        own = {edge: edge for edge in edges}
        if members := self.members:
            own = {(members[u], members[v]): (u, v) for u, v in own if {u, v} <= members.keys()}
        return {
            own[edge]: list(map(tuple, (self.origin + path * self.stretch).tolist()))
            for edge, path in self.router.paths(own).items()
        }


def model_window(frame: Frame, size: Size, editing: bool = False) -> ModelWindow:
    """While it is `editing`, a drawn model keeps its empty sides, and room for more nodes."""
    layout, subject = frame.run.graph_layout, frame.run.subject.unedited.title
    router, card = layout.router, np.array([size.width, size.height])
    low, extent = (np.zeros(2), router.extent) if editing else _bounds(frame)
    camera = size.camera if size.camera and size.camera.subject == subject else None
    if not (editing or size.complete or (camera and camera.zoom > 1)):
        router, low, extent = _for_a_small_card(frame, size) or (router, low, extent)
    fit = float((card / extent).min())
    whole = np.minimum(card / extent, fit * (1.3 if layout.grid and not editing else 3))
    largest = (_EDITING_FONT if editing else _LARGEST_FONT) / FONT * size.zoom
    # A figure can be as large as it likes, so its nodes leave more room to the edges.
    largest = min(largest, 0.78 * fit) if size.complete else largest
    follows = camera is None and fit * FONT < _WHOLE_FONT and len(router.places) > 0
    share = _node_share(router, layout.grid) if layout.grid and not size.complete else 1.0
    if follows:
        zoom = _window_scale(size) / share / fit
        room = (card - (0, OVERVIEW_HEIGHT * size.zoom)) / np.maximum(whole, fit * zoom)
        camera = Camera(subject, zoom, *((_focus(frame, room) - low) / extent))
    camera = camera or Camera(subject)
    stretch, top = whole * camera.zoom, 0.0
    if camera.zoom > 1:
        top = OVERVIEW_HEIGHT * size.zoom
        # A window has no card to fill, so its stretch evens out as it zooms in.
        stretch = np.maximum(whole, fit * camera.zoom)
    width, height = (extent * stretch).tolist()
    left = start_of(width, camera.x, size.width, 0, size.width)
    upper = start_of(height, camera.y - top / 2 / height * follows, size.height, top, size.height)
    camera = camera._replace(
        x=(size.width / 2 - left) / width, y=(size.height / 2 - upper) / height
    )
    shown = Shown(camera, width, height, max(largest / share / fit, 2.0))
    drawable = editing and len(router.places) <= MOST_DRAWN
    area = ((0.0, top), (size.width, size.height))
    if follows and not layout.grid and len(router.places) > _MOST_FOLLOWED and not drawable:
        return _neighbourhood(frame, size, area, shown)
    scale = max(share * fit * camera.zoom, min(fit * camera.zoom, _GRID_FONT / FONT * size.zoom))
    origin, scale = (left, upper) - low * stretch, min(scale, largest * camera.zoom)
    centres, halves = origin + router.places * stretch, router.halves * scale - 0.01
    inside = np.flatnonzero(((centres - halves >= area[0]) & (centres + halves <= area[1])).all(1))
    coarse = len(inside) > _MOST_NODES and not size.complete
    points = map(tuple, centres[inside].tolist())
    places = {} if coarse else dict(zip(inside.tolist(), points, strict=True))
    caption = _caption(frame, inside.tolist()) if top else ""
    return ModelWindow(places, router, origin, stretch, scale, area, shown, caption, coarse)


def whole_size(frame: Frame) -> Size:
    """The size at which every variable is shown, with its name in type of at least `FONT`."""
    if (count := len(frame.names)) > _MOST_IN_FIGURE:
        raise LimitError(
            f"A figure holds {_MOST_IN_FIGURE:,} variables, and this model has {count:,}. "
            "The figure model-window shows those around the step."
        )
    _, extent = _bounds(frame)
    width, height = np.ceil(extent * np.clip(min((520, 480) / extent), 1.45, 2.5)).tolist()
    return Size(max(width, 340), height, 1, Camera(frame.run.subject.unedited.title), True)


def _for_a_small_card(frame: Frame, size: Size) -> tuple[Router, Floats, Floats] | None:
    """A small model drawn closer together, and its bounds, if that lets its names be larger."""
    layout, card = frame.run.graph_layout, np.array(size[:2])
    count = len(layout.couplings)
    if (
        not 1 < count <= _MOST_FOLLOWED
        or sum(map(len, layout.couplings)) > 2 * _MOST_TIGHTENED_EDGES
    ):
        return None
    _, extent = _bounds(frame)
    # Coarse shares let nearly equal cards use the same paths.
    shares = np.clip(np.floor(10 * card / extent * FONT / (_WANTED_FONT * size.zoom)) / 10, 0.3, 1)
    margin = 1.6 * LEAST_GAP if layout.grid and layout.grid.torus else LEAST_GAP / 2
    router = tightened(layout.router, *shares.tolist(), margin)
    fit = min(card / router.extent)
    gains = fit > 1.05 * min(card / extent) and fit * FONT >= _WHOLE_FONT
    return (router, np.zeros(2), router.extent) if gains else None


def _bounds(frame: Frame) -> tuple[Floats, Floats]:
    """The corner and the size of the part of the layout that is in use."""
    router = frame.run.graph_layout.router
    if not frame.run.model.positions:
        return np.zeros(2), router.extent
    # The margin leaves room for the arcs of edges.
    reach = router.halves + 2.5 * LEAST_GAP
    low = np.maximum((router.places - reach).min(0), 0)
    return low, np.minimum((router.places + reach).max(0), router.extent) - low


def _node_share(router: Router, grid: Grid) -> float:
    """To what share of their size a grid's nodes must shrink to keep to `_GRID_SHARE`."""
    steps = np.array([grid.columns, grid.rows]) - 1
    pitch = np.ptp(router.places, axis=0)[steps > 0] / steps[steps > 0]
    # A wide node keeps its size, and leaves the edges the room above and below it.
    return float((_GRID_SHARE * pitch / (2 * router.halves[:, 1].max())).min(initial=1))


def _window_scale(size: Size) -> float:
    """Large type gives way in a low card, which would otherwise show hardly any variable."""
    return _WINDOW_FONT / FONT * min(size.zoom, max(size.height / 260, 1))


def _wanted(frame: Frame) -> tuple[int, ...]:
    """The variables that a window should show, the most important first."""
    selected, own = frame.selected_variables, frame.variables or (0,)
    return own if set(selected) <= set(own) else selected


def _focus(frame: Frame, room: Floats) -> Floats:
    """The middle of the wanted variables, or as near to it as keeps the first well in sight."""
    router, wanted = frame.run.graph_layout.router, list(_wanted(frame))
    places = router.places[wanted]
    reach = np.maximum(0.42 * room - router.halves[wanted[0]], 0)
    return np.clip((places.min(0) + places.max(0)) / 2, places[0] - reach, places[0] + reach)


def _caption(frame: Frame, shown: list[int]) -> str:
    if not (shown and (grid := frame.run.graph_layout.grid)):
        return f"{len(shown):,} of {len(frame.names):,} variables"
    rows, columns = zip(*(grid.cells[v] for v in shown), strict=True)
    return (
        f"rows {min(rows) + 1}–{max(rows) + 1} of {grid.rows}\n"
        f"columns {min(columns) + 1}–{max(columns) + 1} of {grid.columns}"
    )


def _neighbourhood(
    frame: Frame, size: Size, area: tuple[Point, Point], shown: Shown
) -> ModelWindow:
    """The bucket's variable in the middle; around it the bucket's others and its neighbours."""
    layout, selected = frame.run.graph_layout, frame.selected_variables
    centre, *others = frame.variables or (0,)
    if not set(selected) <= {centre, *others, *layout.couplings[centre]}:
        centre, *others = selected
    around = tuple(dict.fromkeys([*others, *layout.couplings[centre]]))
    scale, origin = _window_scale(size), np.array(area[0])
    members, router = _ring(layout.nodes, centre, around, *((area[1] - origin) / scale).tolist())
    points = map(tuple, (origin + router.places * scale).tolist())
    caption = f"around {frame.names[centre]}:\n{len(members)} of {len(frame.names):,} variables"
    if left_out := len(around) + 1 - len(members):
        caption += f"\n{left_out:,} more do not fit"
    places, stretch = dict(zip(members, points, strict=True)), np.full(2, scale)
    numbers = {v: rank for rank, v in enumerate(members)}
    return ModelWindow(places, router, origin, stretch, scale, area, shown, caption, False, numbers)


@lru_cache(maxsize=16)
def _ring(
    nodes: Nodes, centre: int, around: tuple[int, ...], width: float, height: float
) -> tuple[list[int], Router]:
    """As many as fit on an ellipse around the centre. All steps of a bucket share its paths."""
    extent = np.array([width, height])
    for count in range(min(len(around), 16), -1, -1):
        members = [centre, *sorted(around[:count])]
        halves = nodes.halves[members]
        # With an odd count of places, few edges across the ring run through the centre.
        angles = 2 * math.pi * np.arange(count) / (max(count, 3) | 1)
        reach = np.maximum(extent / 2 - halves[1:] - LEAST_GAP, 0)
        ring = np.column_stack([np.sin(angles), -np.cos(angles)]) * reach
        places = extent / 2 + np.vstack([(0, 0), ring])
        if spread_needed(places, halves) <= 1:
            break
    return members, Router(places, halves, extent)
