"""The join graph: a row per bucket, a box per region, and an arrow per message."""

import math
import textwrap
from collections import defaultdict
from itertools import pairwise

import numpy as np

from engine.structure.joingraph import Region
from explorer.state.frame import Frame
from explorer.state.lens import Detail, Flow
from explorer.views.controls import button, tabs
from explorer.views.join_window import OVERVIEW_WIDTH, join_window
from explorer.views.palette import Palette
from explorer.views.scene import (
    CHARACTER_WIDTH,
    Box,
    Label,
    Mark,
    Point,
    Scene,
    Size,
    Spot,
    characters,
    pixels,
)
from explorer.views.tags import Html, heading, key, tag
from explorer.views.words import counted, number, scope_text, shorten

# Messages that skip rows run down the gutter left of their receiver, in this many lanes.
_LANES = 3
_GUTTER = 22
_BARS = 60
_CLEAR = "#00000000"


def join_graph_heading(frame: Frame) -> Html:
    return heading(
        "Join graph",
        counted(len(frame.graph.regions), "region"),
        *([] if frame.lens else ["→ message"]),
        key("box new", "new"),
        key("box absorbed", "absorbed"),
        tabs=tabs(frame, "flow"),
    )


def join_graph_hint(frame: Frame) -> Html:
    """What the picture shows, or what can be done with the selected region."""
    if (lens := frame.lens) is None:
        return Html()
    parts: list[str]
    if frame.selection.region in frame.graph.regions:
        name = scope_text(frame, frame.selected_variables, 6)
        if lens.joining is not None:
            parts = [f"Click the region to join with {name}.", button("cancel", "join")]
        else:
            parts = [
                f"Region {name}",
                button("open its numbers", "detail", Detail.REGION),
                button("join with…", "join", tip="Merge it with another, in a branch of the run"),
            ]
    elif lens.flow is not Flow.SCOPES:
        side = frame.reading.side if frame.reading else lens.side
        what = "message it sends" if lens.flow is Flow.FORWARD else "belief sent back to it"
        parts = [f"Bars: the {what}, in the {side} bound.", tabs(frame, "side")]
    elif frame.reading and frame.reading.drops:
        parts = ["⊘ counts the states that the lower bound drops. Click a region to see them."]
    else:
        parts = ["Arrows are messages. Click a region to open it, or to join it with another."]
    return tag("header", *(tag("span", part) for part in parts), class_="legend hint")


def join_graph_scene(frame: Frame, size: Size, palette: Palette) -> Scene:
    return _Drawing(frame, size, palette).scene


def box_label(names: list[str], room: int) -> str:
    """The names on at most two lines of `room` characters, with a count of those left out."""
    names = [shorten(name, room).replace(" ", "\N{NO-BREAK SPACE}") for name in names]
    for kept in range(min(len(names), room), 0, -1):
        words = names[:kept] + [f"+{len(names) - kept}"] * (kept < len(names))
        if len(lines := textwrap.wrap(" ".join(words), room, break_on_hyphens=False)) <= 2:
            break
    return "\n".join(lines)


class _Drawing:
    def __init__(self, frame: Frame, size: Size, palette: Palette) -> None:
        self.frame, self.size, self.palette, self.scene = frame, size, palette, Scene()
        self.window = window = join_window(frame, size)
        self.width, self.height = window.column - _GUTTER * size.zoom, 27 * size.zoom
        self.font = (12 if window.column > 120 * size.zoom else 11) * size.zoom
        self._lanes: dict[int, float] = {}
        self._lanes_used: dict[float, int] = defaultdict(int)
        self.flow = frame.lens.flow if frame.lens else Flow.SCOPES
        self.messages = frame.reading.messages if frame.reading else {}
        self.drops = frame.reading.drops if frame.reading else {}
        self._rows()
        regions = [frame.graph.regions[r] for r in window.places if r in frame.graph.regions]
        # The messages that stand out are drawn last.
        for region in sorted(regions, key=self._stands_out):
            self._message(region)
        for region in regions:
            self._box(region)
        for region in window.absorbed:
            self._box(region, absorbed=True)
        if len(window.rows) < len(frame.graph.order):
            self._overview()

    def _rows(self) -> None:
        frame, palette, window, scene = self.frame, self.palette, self.window, self.scene
        position, zoom = frame.graph.position, self.size.zoom
        for v, y in window.rows.items():
            colour = palette.muted if position[v] < frame.settled else palette.ink
            band = palette.selected if v == frame.selection.variable else None
            if v == frame.current:
                colour, band = palette.current, band or palette.current
            if band is not None:
                fill = palette.tint(band, 0.13)
                scene.overview.append(
                    Box(window.right / 2, y, window.right, self.height + 8, fill, fill, 0)
                )
            name = shorten(frame.names[v], 8)
            scene.labels.append(Label(8, y, name, colour, pixels(12 * zoom), "bold", "left"))
            tip = f"Bucket {frame.names[v]}, number {position[v] + 1:,} of {len(position):,}"
            scene.spots.append(Spot(window.left / 2, y, window.left, self.height, tip, variable=v))
            if count := window.hidden.get(v):
                x = window.right - window.column / 2
                scene.labels.append(
                    Label(x, y, f"+{count:,} more", palette.muted, pixels(self.font))
                )
        for above, below in pairwise(window.rows):
            if position[below] > position[above] + 1:
                y = window.rows[above] + window.row / 2
                scene.labels.append(Label(14, y, "⋮", palette.muted, pixels(13 * zoom)))

    def _stands_out(self, region: Region) -> bool:
        return region.bucket == self.frame.current or region.id == self.frame.selection.region

    def _centre(self, region: int) -> Point:
        x, y = self.window.places[region]
        return x + _GUTTER * self.size.zoom / 2 - 2, y

    def _message(self, region: Region) -> None:
        if region.parent is None:
            return
        palette, zoom = self.palette, self.size.zoom
        colour, width = palette.tint(palette.muted, 0.7), 1.0
        if region.id in self.frame.added:
            colour, width = palette.chosen, 1.8
        elif self._stands_out(region):
            colour, width = (
                palette.current if region.bucket == self.frame.current else palette.ink,
                1.8,
            )
        x, y = self._centre(region.id)
        bottom, space = y + self.height / 2, self.window.row - self.height
        if region.parent not in self.window.places:
            # The receiver is out of sight.
            x += self.width * 0.38
            self._arrow([(x, bottom), (x, bottom + min(space - 4, 12 * zoom))], colour, width)
            return
        to_x, to_y = self._centre(region.parent)
        if to_y - y < 1.5 * self.window.row and to_x == x:
            self._arrow([(x, bottom), (x, to_y - self.height / 2)], colour, width)
            return
        side = to_x - self.width / 2
        if region.parent not in self._lanes:
            self._lanes[region.parent] = side - (9 + 4 * (self._lanes_used[to_x] % _LANES)) * zoom
            self._lanes_used[to_x] += 1
        lane = self._lanes[region.parent]
        level = bottom + space * (0.25 + 0.2 * (self.frame.run.slots[region.id] % _LANES))
        x += math.copysign(self.width * 0.2, lane - x)
        self._arrow(
            [(x, bottom), (x, level), (lane, level), (lane, to_y), (side, to_y)], colour, width
        )

    def _arrow(self, points: list[Point], colour: str, width: float) -> None:
        """`points` lead from the sender to its parent, and a backward message runs against them."""
        if self.flow is Flow.BACKWARD:
            points = points[::-1]
        (from_x, from_y), (x, y) = points[-2:]
        size, down = 6 * self.size.zoom, y > from_y
        if from_x == x:
            y, angle = (y - size * 0.6, math.pi) if down else (y + size * 0.6, 0.0)
        else:
            x, angle = x - size * 0.6, -math.pi / 2
        self.scene.path([*points[:-1], (x, y)], colour, width)
        self.scene.marks.append(
            Mark(x, y, size, colour, colour, 0.5, shape="triangle", angle=angle)
        )

    def _box(self, region: Region, absorbed: bool = False) -> None:
        frame, palette, scene = self.frame, self.palette, self.scene
        x, y = self._centre(region.id)
        fill, stroke, ink, width, dash = palette.paper, palette.muted, palette.ink, 1.0, "solid"
        if absorbed:
            ink, dash = palette.muted, "3 3"
        elif region.id in frame.added:
            fill, stroke, width = palette.tint(palette.chosen, 0.14), palette.chosen, 2.5
        elif region.bucket == frame.current:
            stroke, width = palette.current, 1.6
        elif frame.graph.position[region.bucket] < frame.settled:
            fill, stroke, ink = palette.tint(palette.faint, 0.45), palette.faint, palette.muted
        # Bars are lines, which lie under the boxes.
        barred = self.flow is not Flow.SCOPES and region.id in self.messages and not absorbed
        fill = _CLEAR if barred else fill
        if frame.is_selected(region):
            halo = _CLEAR if barred else palette.selected
            scene.boxes.append(
                Box(x, y, self.width + 4, self.height + 4, halo, palette.selected, 4)
            )
        scene.boxes.append(Box(x, y, self.width, self.height, fill, stroke, width, dash))
        names = [frame.names[v] for v in region.scope]
        text = box_label(names, max(characters(self.width - 2, self.font), 4))
        more, lift = "", 0.0
        if barred:
            text, lift = text.split("\n")[0] + "…" * ("\n" in text), 0.24 * self.height
            more = self._bars(region, x, y)
        scene.labels.append(
            Label(x, y - lift, text, ink, pixels(self.font), "italic" if absorbed else "normal")
        )
        if count := self.drops.get(region.id):
            more += f"\nthe lower bound drops {count:,} of them"
            self._badge(f"⊘{count:,}", x + self.width / 2, y - self.height / 2)
        if absorbed:
            fate = "absorbed by this move"
        elif region.parent is None:
            fate = "a root: its message is a number"
        else:
            fate = f"sends to {scope_text(frame, frame.graph.regions[region.parent].scope)}"
        entries = frame.graph.size(region.scope)
        tip = f"{scope_text(frame, region.scope, 40)}\n{entries:,} entries{more}\n{fate}"
        scene.spots.append(Spot(x, y, self.width, self.height, tip, region=region.id))

    def _badge(self, text: str, right: float, top: float) -> None:
        font, colour = 0.85 * self.font, self.palette.lower
        width = font * (CHARACTER_WIDTH * len(text) + 0.7)
        x, y = right - width / 2, top - 0.17 * font
        self.scene.boxes.append(Box(x, y, width, font, colour, colour, 0))
        self.scene.labels.append(Label(x, y, text, self.palette.paper, pixels(font), "bold"))

    def _bars(self, region: Region, x: float, y: float) -> str:
        """Draw the region's message in the lower half of its box, and give it in words."""
        values = getattr(self.messages[region.id], self.flow)
        heights = values
        if self.flow is Flow.FORWARD:
            finite = np.isfinite(values)
            heights = np.exp(np.where(finite, values - max(values[finite], default=0), -np.inf))
        assert self.frame.reading is not None
        colour = getattr(self.palette, self.frame.reading.side)
        pitch = min((self.width - 10) / len(values), 12 * self.size.zoom)
        left, floor = x - pitch * (len(values) - 1) / 2, y + self.height / 2 - 2.5
        for rank, share in enumerate(heights / (heights.max() or 1.0)):
            height = 0.6 + share * 0.36 * self.height
            at = left + rank * pitch
            self.scene.path([(at, floor), (at, floor - height)], colour, 0.75 * pitch)
        cut = self.frame.graph.size(region.scope[1:]) > len(values)
        return f"\n{self.flow} message: {', '.join([*map(number, values), *['…'] * cut])}"

    def _overview(self) -> None:
        """Every bucket from the top down, as bars whose length is the number of mini-buckets."""
        frame, palette, graph = self.frame, self.palette, self.frame.graph
        each = math.ceil(len(graph.order) / _BARS)
        groups = [graph.order[start : start + each] for start in range(0, len(graph.order), each)]
        pieces = [sum(len(graph.bucket(v)) for v in group) / len(group) for group in groups]
        room = (OVERVIEW_WIDTH - 16) * self.size.zoom
        left, height = self.window.right + 8, (self.size.height - 12) / len(groups)
        longest = max(*pieces, 4)
        for rank, (group, count) in enumerate(zip(groups, pieces, strict=True)):
            colour = (
                palette.faint if rank * each < frame.settled else palette.tint(palette.muted, 0.5)
            )
            if frame.current in group:
                colour = palette.current
            elif any(v in self.window.rows for v in group):
                colour = palette.tint(palette.ink, 0.8)
            y, width = 4 + height * (rank + 0.5), room * count / longest
            self.scene.overview.append(
                Box(left + width / 2, y, width, height * 0.75, colour, colour, 0)
            )
            ends = " to ".join(dict.fromkeys(frame.names[v] for v in (group[0], group[-1])))
            tip = f"Overview, bucket {ends}\nmini-buckets in a bucket: {count:.3g}"
            self.scene.spots.append(Spot(left + room / 2, y, room, height, tip, variable=group[0]))
