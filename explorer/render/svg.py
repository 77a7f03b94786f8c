"""A scene as SVG elements."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import chain, pairwise, repeat

from explorer.render.scene import Box, Label, Line, Mark, Point, Scene, Spot

FONTS = "Roboto, Arial, Helvetica, sans-serif"

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_STYLES = {"bold": ' font-weight="700"', "italic": ' font-style="italic"'}
_DASHES = {"solid": "", "dashed": "5 4", "dotted": "2 4"}
# Corners in units of a mark's size, with y downwards.
_OUTLINES = {
    "hex": ((-0.5, 0), (-0.25, -0.43), (0.25, -0.43), (0.5, 0), (0.25, 0.43), (-0.25, 0.43)),
    "square": ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)),
    "triangle": ((-0.5, 0.29), (0.5, 0.29), (0.0, -0.58)),
    "inverted_triangle": ((-0.5, -0.29), (0.5, -0.29), (0.0, 0.58)),
    "diamond": ((0.0, -0.5), (0.33, 0.0), (0.0, 0.5), (-0.33, 0.0)),
}
# No XML document may hold these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Successive steps draw nearly the same things, so elements are cached.
_cached = lru_cache(maxsize=8192)


def elements(scene: Scene) -> Iterator[str]:
    """The scene's visible elements, from the bottom up."""
    return chain(
        map(_box, scene.overview, repeat(0)),
        _paths(scene.lines),
        map(_box, scene.boxes, repeat(4)),
        map(_box, scene.pills, repeat(math.inf)),
        map(_mark, scene.marks),
        map(_box, scene.badges, repeat(4)),
        map(_label, scene.labels),
    )


@_cached
def spot_element(spot: Spot) -> str:
    """An unseen area with its tip, and what a click on it selects."""
    targets = {"variable": spot.variable, "region": spot.region}
    data = "".join(f' data-{name}="{value}"' for name, value in targets.items() if value >= 0)
    return f'<rect class="spot" {_area(spot)}{data}><title>{text(spot.tip)}</title></rect>'


def text(words: str) -> str:
    return escape(_FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", words))


def _paths(lines: list[Line]) -> Iterator[str]:
    """Consecutive lines that join and look alike make one element."""
    ends = [
        end
        for end, (line, after) in enumerate(pairwise(lines), 1)
        if after[0] != line[2] or after[1] != line[3] or after[4:] != line[4:]
    ]
    stretches = map(slice, [0, *ends], [*ends, len(lines)] if lines else ())
    return map(_polyline, map(tuple(lines).__getitem__, stretches))


@_cached
def _polyline(lines: tuple[Line, ...]) -> str:
    first = lines[0]
    points = _points([(first.x0, first.y0), *((line.x1, line.y1) for line in lines)])
    paint = _paint("none", first.stroke, first.stroke_width, first.dash)
    return f'<polyline points="{points}" {paint}/>'


@_cached
def _box(box: Box, radius: float) -> str:
    paint = _paint(box.fill, box.stroke, box.stroke_width, box.dash)
    radius = min(box.width, box.height) / 2 if radius == math.inf else min(radius, box.height / 4)
    return f'<rect {_area(box)} rx="{radius:.3g}" {paint}/>'


@_cached
def _mark(mark: Mark) -> str:
    paint = _paint(mark.fill, mark.stroke, mark.stroke_width, mark.dash)
    if (outline := _OUTLINES.get(mark.shape)) is None:
        return f'<circle cx="{mark.x:.1f}" cy="{mark.y:.1f}" r="{mark.size / 2:.1f}" {paint}/>'
    # Angles turn anticlockwise on the screen.
    cos, sin = mark.size * math.cos(mark.angle), mark.size * math.sin(mark.angle)
    corners = [(mark.x + x * cos + y * sin, mark.y - x * sin + y * cos) for x, y in outline]
    return f'<polygon points="{_points(corners)}" {paint}/>'


@_cached
def _label(label: Label) -> str:
    """Baselines are worked out here, since drawing programs ignore `dominant-baseline`."""
    size, lines = float(label.font_size.removesuffix("px")), label.text.split("\n")
    first = label.y + size * (0.35 - (len(lines) - 1) / 2)
    return "".join(
        f'<text x="{label.x:.1f}" y="{first + rank * size:.1f}" font-size="{size:g}" '
        f'text-anchor="{_ANCHORS[label.align]}"{_STYLES.get(label.style, "")} '
        f'style="fill:{label.colour}">{text(line)}</text>'
        for rank, line in enumerate(lines)
    )


def _area(area: Box | Spot) -> str:
    left, top = area.x - area.width / 2, area.y - area.height / 2
    return f'x="{left:.1f}" y="{top:.1f}" width="{area.width:.1f}" height="{area.height:.1f}"'


def _points(points: list[Point]) -> str:
    return " ".join([f"{x:.1f},{y:.1f}" for x, y in points])


@_cached
def _paint(fill: str, stroke: str, width: float, dash: str) -> str:
    style = f"{_colour('fill', fill)};{_colour('stroke', stroke)};stroke-width:{width:.3g}"
    if pattern := _DASHES.get(dash, dash):
        style += f";stroke-dasharray:{pattern}"
    return f'style="{style}"'


def _colour(part: str, colour: str) -> str:
    """SVG 1.1 has no colours with alpha."""
    if colour.startswith("#") and len(colour) == len("#rrggbbaa"):
        return f"{part}:{colour[:7]};{part}-opacity:{int(colour[7:], 16) / 255:.2f}"
    return f"{part}:{colour}"
