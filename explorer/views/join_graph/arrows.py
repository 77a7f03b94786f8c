"""The join graph's messages, as arrows routed between its boxes."""

import math
from collections.abc import Sequence

from engine.structure.joingraph import Region
from explorer.render.palette import Palette
from explorer.render.scene import Mark, Point, Scene
from explorer.session.frame import Frame
from explorer.session.view_options import Flow
from explorer.views.join_graph.window import JoinGraphWindow, lanes
from explorer.views.reuse import Reuse


class Arrows:
    def __init__(
        self, scene: Scene, frame: Frame, window: JoinGraphWindow, palette: Palette
    ) -> None:
        self.scene, self.frame, self.window, self.palette = scene, frame, window, palette
        self._backward = frame.view_options is not None and frame.view_options.flow is Flow.BACKWARD
        self._plain = palette.tint(palette.muted, 0.7)

    def draw(self, senders: Sequence[Region]) -> None:
        """Draw each sender's message. Highlighted ones come last, so that they lie on top."""
        window = self.window
        self._lanes = lanes(senders, window.places, window.row)
        # Lanes and levels close up where there are many.
        room = window.gutter - min(14 * window.zoom, window.gutter / 2)
        self._lane_width = min(room / max([1, *self._lanes.values()]), 4 * max(window.zoom, 1))
        columns = sorted({x for x, _ in window.places.values()})
        self._levels = {x: 0.2 + 0.6 * n / max(len(columns) - 1, 2) for n, x in enumerate(columns)}
        frame, places = self.frame, window.places
        sizes = (window.column, window.gutter, window.row, window.zoom, self._lane_width)
        picture = ("arrows", *window.rows, sizes, self._backward, self.palette)
        reuse = Reuse(self.scene, frame.run, picture)
        for region in sorted(senders, key=self._stands_out):
            if (parent := region.parent) is not None:
                at, look = places[region.id], self._look(region)
                way = (at, self._levels[at[0]], places.get(parent), self._lanes.get(parent))
                reuse.add((way, look), self._message, region, parent, *look)

    def _stands_out(self, region: Region) -> bool:
        return region.bucket == self.frame.current or region.id == self.frame.selection.region

    def _look(self, region: Region) -> tuple[str, float]:
        """The colour and width of its arrow."""
        if region.id in self.frame.added:
            return self.palette.chosen, 1.8
        if region.bucket == self.frame.current:
            return self.palette.current, 1.8
        return (self.palette.ink, 1.8) if self._stands_out(region) else (self._plain, 1.0)

    def _message(self, region: Region, parent: int, colour: str, width: float) -> None:
        palette, zoom = self.palette, self.window.zoom
        x, y = self.window.places[region.id]
        bottom, space = y + self.window.box_height / 2, self.window.row - self.window.box_height
        if parent not in self.window.places:
            # An arrow would seem to point at the box below, so the line ends in a ring.
            x, size = x + self.window.box_width * 0.38, min(5 * zoom, 0.4 * space)
            end = bottom + min(0.5 * space, 9 * zoom)
            self.scene.path([(x, bottom), (x, end)], colour, width)
            self.scene.marks.append(Mark(x, end, size, palette.paper, colour, width))
            return
        to_x, to_y = self.window.places[parent]
        if to_y - y < 1.5 * self.window.row and to_x == x:
            self._arrow([(x, bottom), (x, to_y - self.window.box_height / 2)], colour, width)
            return
        side = to_x - self.window.box_width / 2
        inner = min(9 * zoom, self.window.gutter / 3)
        lane = side - inner - self._lane_width * self._lanes[parent]
        level = bottom + space * self._levels[x]
        x += math.copysign(self.window.box_width * 0.2, lane - x)
        self._arrow(
            [(x, bottom), (x, level), (lane, level), (lane, to_y), (side, to_y)], colour, width
        )

    def _arrow(self, points: list[Point], colour: str, width: float) -> None:
        """`points` lead from the sender to its parent, and a backward message runs against them."""
        if self._backward:
            points = points[::-1]
        end = self.scene.arrowhead(points[-2], points[-1], max(6 * self.window.zoom, 3), colour)
        self.scene.path([*points[:-1], end], colour, width * min(max(self.window.zoom, 0.6), 1))
