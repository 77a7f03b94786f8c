"""A `Plot` drawn as scenes, for figures and exported pages, which have no Bokeh."""

import math
from collections.abc import Iterable
from itertools import pairwise

from explorer.render.formatting import number
from explorer.render.palette import Palette
from explorer.render.plot import Plot, Series
from explorer.render.scene import CHARACTER_WIDTH, Box, Label, Mark, Point, Scene, Size, pixels

_FONT = 11


class ScenePlot:
    """The axes of `plot` in a picture of that size. `left` to `bottom` bound the area of data."""

    def __init__(self, plot: Plot, size: Size, palette: Palette) -> None:
        self._plot, self._palette, self._font = plot, palette, _FONT * size.zoom
        self._low, self._high = plot.y.span
        self.top, self.bottom = 1.9 * self._font, size.height - 3 * self._font
        values, decimals = _ticks(self._low, self._high, (self.bottom - self.top) / 28)
        self._ticks = {value: number(value, decimals) for value in values}
        longest = max(map(len, self._ticks.values()), default=1)
        self.left, self.right = 16 + longest * CHARACTER_WIDTH * self._font, size.width - 20

    def x(self, value: float) -> float:
        start, end = self._plot.x.span
        if self._plot.x.log:
            start, end, value = map(math.log, (start, end, value))
        return self.left + (self.right - self.left) * (value - start) / (end - start)

    def y(self, value: float) -> float:
        share = (value - self._low) / (self._high - self._low)
        return self.bottom - (self.bottom - self.top) * share

    def axes(self) -> Scene:
        scene, plot, palette, font = Scene(), self._plot, self._palette, self._font

        def write(x: float, y: float, text: str, align: str = "center") -> None:
            scene.labels.append(Label(x, y, text, palette.muted, pixels(font), align=align))

        for value, text in self._ticks.items():
            y = self.y(value)
            scene.path([(self.left, y), (self.right, y)], palette.tint(palette.faint, 0.6), 1)
            write(self.left - 7, y, text, "right")
        scene.path([(self.left, self.bottom), (self.right, self.bottom)], palette.faint, 1)
        start, end = plot.x.span
        most = min((self.right - self.left) / 70, end - start if plot.x.whole else math.inf)
        values, decimals = _ticks(start, end, most)
        linear = {value: f"{value:,.{decimals}f}" for value in values}
        for value, text in (_log_ticks(start, end, most) if plot.x.log else linear).items():
            write(x := self.x(value), self.bottom + font, text)
            if plot.x.log:
                scene.path([(x, self.top), (x, self.bottom)], palette.tint(palette.faint, 0.6), 1)
        write((self.left + self.right) / 2, self.bottom + 2.2 * font, plot.x.label)
        write(9, 0.7 * font, plot.y.label, "left")
        return scene

    def draw(self, series: Iterable[Series], scene: Scene) -> Scene:
        """Add the series to `scene`, and return it."""
        for each in series:
            if not any(map(len, each.columns.values())):
                continue
            xs, ys, colour = each.columns.get("x", ()), each.columns.get(each.y, ()), each.colour
            paths: Iterable[list[Point]] = ()
            if each.kind == "line":
                pieces = pairwise(dict.fromkeys(zip(xs, ys, strict=True)))
                paths = (self._clipped(*piece) for piece in pieces)
            elif each.kind == "horizontal":
                paths = ([(self.left, y), (self.right, y)] for y in map(self.y, ys))
            elif each.kind == "vertical":
                paths = ([(x, self.top), (x, self.bottom)] for x in map(self.x, xs))
            elif each.kind == "ticks":
                paths = ([(x, self.bottom), (x, self.bottom - 6)] for x in map(self.x, xs))
            elif each.kind == "bars":
                sides = (each.columns[side] for side in ("left", "bottom", "right", "top"))
                bars = (bar for bar in zip(*sides, strict=True) if bar[1] < bar[3])
                scene.overview += (self._bar(colour, *bar) for bar in bars)
            else:
                scene.marks += (
                    Mark(self.x(x), self.y(y), each.size, colour, colour, 0, shape=each.marker)
                    for x, y in zip(xs, ys, strict=True)
                    if self._low <= y <= self._high
                )
            for path in paths:
                scene.path(path, colour, each.size, each.dash)
        return scene

    def _bar(self, colour: str, left: float, bottom: float, right: float, top: float) -> Box:
        x0, x1, y0, y1 = self.x(left), self.x(right), self.y(top), self.y(bottom)
        return Box((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0, colour, colour, 0.6)

    def _clipped(self, a: Point, b: Point) -> list[Point]:
        """The ends, in pixels, of the part of the line from a to b that is within the y axis."""
        held = [min(max(y, self._low), self._high) for _, y in (a, b)]
        if math.isnan(a[1] + b[1]) or (held[0] == held[1] and held[0] not in (a[1], b[1])):
            return []
        slope = (b[0] - a[0]) / (b[1] - a[1]) if a[1] != b[1] else 0.0
        ends = zip((a, b), held, strict=True)
        return [(self.x(x + slope * (seen - y)), self.y(seen)) for (x, y), seen in ends]


def _ticks(low: float, high: float, most: float) -> tuple[list[float], int]:
    """Round values that cut the range into at most `most` parts, and the decimals they need."""
    least = (high - low) / max(most, 1)
    power = 10.0 ** math.floor(math.log10(least))
    spacing = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    ranks = range(math.ceil(low / spacing), math.floor(high / spacing) + 1)
    return [rank * spacing for rank in ranks], max(0, -math.floor(math.log10(spacing)))


def _log_ticks(low: float, high: float, most: float) -> dict[float, str]:
    """Powers of ten, and as many round values between them as there is room for."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in (range(1, 10), (1, 2, 5), (1,)):
        values = [v for p in powers for d in digits if low <= (v := d * 10.0**p) <= high]
        if len(values) <= most:
            break
    return {value: f"{value:g}" for value in values}
