"""A picture as plain data, in pixels from its top left corner."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from explorer.render.camera import Camera, Shown
from explorer.session.frame import UserSelection

# The mean width of a digit, in units of the font size.
CHARACTER_WIDTH = 0.56

Point = tuple[float, float]


class Size(NamedTuple):
    """A picture's size in pixels. `zoom` scales its type: it is 1 on a 1280×720 screen.

    `camera` is the part that the user chose to see. With None, the view chooses. A `complete`
    picture is not for the screen, so it leaves nothing out to save time.
    """

    width: float
    height: float
    zoom: float = 1.0
    camera: Camera | None = None
    complete: bool = False


class Line(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    stroke: str
    stroke_width: float = 1.0
    dash: str = "solid"


class Box(NamedTuple):
    """`x` and `y` are its centre."""

    x: float
    y: float
    width: float
    height: float
    fill: str
    stroke: str
    stroke_width: float = 1.0
    dash: str = "solid"


class Mark(NamedTuple):
    x: float
    y: float
    size: float
    fill: str
    stroke: str
    stroke_width: float = 1.0
    dash: str = "solid"
    shape: str = "circle"
    angle: float = 0.0


class Label(NamedTuple):
    x: float
    y: float
    text: str
    colour: str
    font_size: str
    style: str = "normal"
    align: str = "center"


class Spot(NamedTuple):
    """An unseen area with a hover tip. A click selects its variable or region, unless it is -1."""

    x: float
    y: float
    width: float
    height: float
    tip: str
    variable: int = -1
    region: int = -1


class Stretch(NamedTuple):
    """An unseen line. A click within `reach` pixels of it selects the model's `edge`."""

    start: Point
    end: Point
    reach: float
    edge: tuple[int, int]

    def distance(self, x: float, y: float) -> float:
        (x0, y0), (x1, y1) = self.start, self.end
        across, down = x1 - x0, y1 - y0
        along = ((x - x0) * across + (y - y0) * down) / (across**2 + down**2 or 1)
        along = min(max(along, 0), 1)
        return math.hypot(x - x0 - along * across, y - y0 - along * down)


@dataclass
class Scene:
    """Layers, from the bottom up. `overview` is apart so that it is seldom sent to the browser.

    `pills` are boxes with round ends. A scene that can be panned and zoomed says what is `shown`.
    """

    overview: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    pills: list[Box] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    badges: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    shown: Shown | None = None

    def path(self, points: list[Point], colour: str, width: float, dash: str = "solid") -> None:
        self.lines += (Line(*a, *b, colour, width, dash) for a, b in pairwise(points))

    def arrowhead(self, tail: Point, tip: Point, size: float, colour: str) -> Point:
        """Draw a head that points from `tail` and ends at `tip`. Return where its line ends."""
        length = math.dist(tail, tip) or 1.0
        across, down = (tip[0] - tail[0]) / length, (tip[1] - tail[1]) / length
        x, y = tip[0] - 0.6 * size * across, tip[1] - 0.6 * size * down
        angle = math.atan2(-across, -down)
        self.marks.append(Mark(x, y, size, colour, colour, 0.5, shape="triangle", angle=angle))
        return x, y

    def selection_at(self, x: float, y: float) -> UserSelection:
        for spot in self.spots:
            inside = abs(x - spot.x) <= spot.width / 2 and abs(y - spot.y) <= spot.height / 2
            if inside and max(spot.variable, spot.region) >= 0:
                variable, region = (None if n < 0 else n for n in (spot.variable, spot.region))
                return UserSelection(variable, region)
        near = [(s.distance(x, y), s.edge) for s in self.stretches if s.distance(x, y) <= s.reach]
        return UserSelection(edge=min(near)[1] if near else None)


def pixels(size: float) -> str:
    return f"{size:.1f}px"


def clipped(line: Line, low: Point, high: Point) -> Line | None:
    """The part of the line that lies in the rectangle between the corners `low` and `high`."""
    first, last = 0.0, 1.0
    for start, end, least, most in zip(line[:2], line[2:4], low, high, strict=True):
        if max(start, end) < least or min(start, end) > most:
            return None
        if start != end:
            enters, leaves = sorted((side - start) / (end - start) for side in (least, most))
            first, last = max(first, enters), min(last, leaves)
    if (first, last) == (0, 1):
        return line
    x, y, across, down = line.x0, line.y0, line.x1 - line.x0, line.y1 - line.y0
    ends = (x + first * across, y + first * down, x + last * across, y + last * down)
    return Line(*ends, *line[4:]) if first < last else None
