"""A picture as plain data, in pixels from its top left corner."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from explorer.state.frame import Selection

# The mean width of a digit, in units of the font size.
CHARACTER_WIDTH = 0.56

Point = tuple[float, float]


class Size(NamedTuple):
    """A picture's room, and how much larger than on a small screen its type should be."""

    width: float
    height: float
    zoom: float = 1.0


class Line(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    colour: str
    width: float = 1.0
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
    size: str
    style: str = "normal"
    align: str = "center"


class Spot(NamedTuple):
    """An area that explains itself on hover, and selects on a click."""

    x: float
    y: float
    width: float
    height: float
    tip: str
    variable: int = -1
    region: int = -1


@dataclass
class Scene:
    """Layers, from the bottom up. `overview` has its own since it seldom changes."""

    overview: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)

    def path(self, points: list[Point], colour: str, width: float, dash: str = "solid") -> None:
        self.lines += (Line(*a, *b, colour, width, dash) for a, b in pairwise(points))

    def selection_at(self, x: float, y: float) -> Selection:
        for spot in self.spots:
            if abs(x - spot.x) <= spot.width / 2 and abs(y - spot.y) <= spot.height / 2:
                return Selection(*(None if n < 0 else n for n in (spot.variable, spot.region)))
        return Selection()


def pixels(size: float) -> str:
    return f"{size:.1f}px"


def characters(width: float, font: float) -> int:
    """How many characters fit in `width`."""
    return int(width / (CHARACTER_WIDTH * font))
