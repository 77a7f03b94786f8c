"""The join graph: a row per bucket, a box per region, and an arrow per message."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from engine.structure.joingraph import Region
from explorer.render.card import CardText, Key
from explorer.render.formatting import counted, number, scope_text, shorten
from explorer.render.palette import Palette
from explorer.render.scene import CHARACTER_WIDTH, Box, Label, Scene, Size, Spot, pixels
from explorer.session.frame import Frame
from explorer.session.view_options import Detail, Flow
from explorer.text_width import text_width
from explorer.views.controls import button, tabs
from explorer.views.join_graph.arrows import Arrows
from explorer.views.join_graph.window import (
    FONT,
    LONGEST_NAME,
    OVERVIEW_WIDTH,
    join_window,
    whole_size,
)
from explorer.views.reuse import Reuse
from explorer.views.view import View, changes_structure

_CLEAR = "#00000000"
# The overview has at most this many bars.
_BARS = 60
# Smaller type is left out, and so are the arrows between lower rows.
_LEAST_FONT, _LEAST_ARROWED_ROW = 6, 5


def join_graph_card(frame: Frame) -> CardText:
    keys: list[Key | str] = [counted(len(frame.graph.regions), "region")]
    keys += [Key("message", sign="→")] * (frame.view_options is None)
    keys += [Key("new", "box new"), Key("absorbed", "box absorbed")]
    strip = tabs(frame, "flow")
    return CardText("Join graph", keys, strip, legend=_hint(frame), legend_style="hint")


def _hint(frame: Frame) -> list[str]:
    """What the picture shows, or what can be done with the selected region."""
    if (view_options := frame.view_options) is None:
        return []
    if view_options.joining is not None:
        name = scope_text(frame, frame.run.regions[view_options.joining].scope, 6)
        return [f"Click the region to join with {name}.", button("cancel", "join")]
    if frame.selection.region in frame.graph.regions:
        return [
            f"Region {scope_text(frame, frame.selected_variables, 6)}",
            button("open its numbers", "detail", Detail.REGION),
            button("join with…", "join", tip="Merge it with another, in a branch of the run"),
        ]
    if view_options.flow is not Flow.SCOPES:
        side = frame.reading.side if frame.reading else view_options.side
        what = "message it sends" if view_options.flow is Flow.FORWARD else "belief sent back to it"
        return [f"Bars: the {what}, in the {side} bound.", tabs(frame, "side")]
    if frame.reading and frame.reading.drops:
        return ["⊘ counts the states that the lower bound drops. Click a region to see them."]
    return ["Arrows are messages. Click a region to open it, or to join it with another."]


def join_graph_scene(frame: Frame, size: Size, palette: Palette) -> Scene:
    return _JoinGraphDrawing(frame, size, palette).scene


def box_label(names: Sequence[str], room: float, most_lines: int = 2) -> str:
    """The names on lines of `room` times the font size, with a count of those left out."""
    names = [shorten(name, LONGEST_NAME) for name in names]
    for kept in range(len(names), 0, -1):
        lines: list[str] = []
        for word in names[:kept] + [f"+{len(names) - kept}"] * (kept < len(names)):
            fits = lines and text_width(f"{lines[-1]} {word}") <= room
            lines.append(f"{lines.pop()} {word}" if fits else word)
        if len(lines) <= most_lines:
            break
    return "\n".join(lines) if len(lines) <= most_lines else " ".join(lines)


_box_label = lru_cache(maxsize=1024)(box_label)


class _JoinGraphDrawing:
    def __init__(self, frame: Frame, size: Size, palette: Palette) -> None:
        self.frame, self.size, self.palette, self.scene = frame, size, palette, Scene()
        self.window = window = join_window(frame, size)
        self.width, self.height = window.box_width, window.box_height
        self.scene.shown = window.shown
        # Low boxes keep their type as large as they can, on one line.
        self.row_font = FONT * min(2.2 * window.zoom, max(window.zoom, 1))
        self.font = self.row_font * (1 if size.complete or self.width > 98 * window.zoom else 0.92)
        self.lines = 2 if self.height >= 2 * self.font else 1
        self.flow = frame.view_options.flow if frame.view_options else Flow.SCOPES
        self.messages = frame.reading.messages if frame.reading else {}
        self.drops = frame.reading.drops if frame.reading else {}
        self._rows()
        regions = [frame.graph.regions[r] for r in window.places if r in frame.graph.regions]
        if window.row >= _LEAST_ARROWED_ROW:
            Arrows(self.scene, frame, window, palette).draw(regions)
        self._boxes(regions)
        for region in window.absorbed:
            self._box(region, absorbed=True)
        everything = range(len(frame.graph.order))
        if window.coarse:
            self._overview(window.coarse, 8, window.right - 16)
        if len(window.coarse or window.rows) < len(everything):
            self._overview(everything, window.right + 8, (OVERVIEW_WIDTH - 10) * size.zoom)

    def _boxes(self, regions: list[Region]) -> None:
        """While the rows stay, most boxes look as they did at an earlier step."""
        frame, window, position = self.frame, self.window, self.frame.graph.position
        sizes = (self.width, self.height, self.font, window.zoom)
        reuse = Reuse(self.scene, frame.run, ("boxes", *window.rows, sizes, self.palette))
        for region in regions:
            r, v = region.id, region.bucket
            if self.flow is not Flow.SCOPES or r in self.drops or frame.is_selected(region):
                self._box(region)
            else:
                part = (r in frame.added, v == frame.current, position[v] < frame.settled)
                reuse.add((region, window.places[r], part), self._box, region)

    def _overview(self, stretch: range, left: float, room: float) -> None:
        """A `stretch` of the order as a strip of bars, which count the buckets' mini-buckets."""
        frame, palette, window, scene = self.frame, self.palette, self.window, self.scene
        graph, each = frame.graph, math.ceil(len(stretch) / _BARS)
        groups = [graph.order[start : min(start + each, stretch.stop)] for start in stretch[::each]]
        pieces = [sum(map(graph.pieces, group)) / len(group) for group in groups]
        height, longest = (self.size.height - 12) / len(groups), max(*pieces, 4)
        reuse = Reuse(scene, frame.run, ("overview", stretch, left, room, height, palette))
        shown, waiting = window.rows.keys(), palette.tint(palette.muted, 0.5)

        def bar(rank: int, count: float, colour: str) -> None:
            y, width, group = 4 + height * (rank + 0.5), room * count / longest, groups[rank]
            scene.overview.append(Box(left + width / 2, y, width, height * 0.75, colour, colour, 0))
            ends = " to ".join(dict.fromkeys(frame.names[v] for v in (group[0], group[-1])))
            tip = f"Overview, bucket {ends}\nmini-buckets in a bucket: {count:.3g}"
            scene.spots.append(Spot(left + room / 2, y, room, height, tip, variable=group[0]))

        in_sight = palette.tint(palette.ink, 0.8)
        coarse = window.coarse if stretch != window.coarse else ()
        for rank, (group, count) in enumerate(zip(groups, pieces, strict=True)):
            start = stretch[rank * each]
            colour = palette.faint if start < frame.settled else waiting
            if frame.current in group:
                colour = palette.current
            elif start in coarse or not shown.isdisjoint(group):
                colour = in_sight
            reuse.add((rank, count, longest, colour), bar, rank, count, colour)

    def _rows(self) -> None:
        frame, palette, window, scene = self.frame, self.palette, self.window, self.scene
        position, zoom = frame.graph.position, window.zoom
        for v, y in window.rows.items():
            colour = palette.muted if position[v] < frame.settled else palette.ink
            band = palette.selected if v == frame.selection.variable else None
            if v == frame.current:
                colour, band = palette.current, band or palette.current
            if band is not None:
                fill = palette.tint(band, 0.13)
                scene.overview.append(
                    Box(window.right / 2, y, window.right, self.height + 8 * zoom, fill, fill, 0)
                )
            name = shorten(frame.names[v], LONGEST_NAME)
            font = min(self.row_font, (window.left - 8) / (text_width(name, bold=True) or 1))
            self._write(Label(8, y, name, colour, "", "bold", "left"), font)
            tip = f"Bucket {frame.names[v]}, number {position[v] + 1:,} of {len(position):,}"
            scene.spots.append(Spot(window.left / 2, y, window.left, self.height, tip, variable=v))
            if count := window.hidden.get(v):
                # Under a camera the row is full, so the count stands below the bucket's name.
                x, text = window.right - window.column / 2, f"+{count:,} more"
                more, font = Label(x, y, text, palette.muted, ""), self.font
                if window.shown.camera.subject == getattr(self.size.camera, "subject", None):
                    more = Label(8, y + font, f"+{count:,}", palette.muted, "", align="left")
                self._write(more, font)
        for above, below in pairwise(window.rows):
            if position[below] > position[above] + 1:
                y = window.rows[above] + window.row / 2
                scene.labels.append(Label(14, y, "⋮", palette.muted, pixels(13 * zoom)))

    def _write(self, label: Label, font: float) -> None:
        if font >= _LEAST_FONT:
            self.scene.labels.append(Label(*label[:4], pixels(font), *label[5:]))

    def _box(self, region: Region, absorbed: bool = False) -> None:
        frame, palette, scene = self.frame, self.palette, self.scene
        x, y = self.window.places[region.id]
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
        width *= min(max(self.window.zoom, 0.4), 1)
        scene.boxes.append(Box(x, y, self.width, self.height, fill, stroke, width, dash))
        names = tuple(frame.names[v] for v in region.scope)
        text = _box_label(names, (self.width - 5) / self.font, 1 if barred else self.lines)
        more, lift = "", 0.0
        if barred:
            more, lift = self._bars(region, x, y), 0.24 * self.height
        # A name that is wider than its box gets smaller type, and is not cut.
        font = min(self.font, (self.width - 3) / (text_width(text) or 1))
        self._write(Label(x, y - lift, text, ink, "", "italic" if absorbed else "normal"), font)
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
        self._write(Label(x, y, text, self.palette.paper, "", "bold"), font)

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


JOIN_GRAPH = View(
    join_graph_card,
    join_graph_scene,
    area="middle",
    present_row=0,
    width=5,
    page_size=Size(497, 372),
    figure_size=Size(640, 520),
    whole_size=whole_size,
    changes_at=changes_structure,
)
