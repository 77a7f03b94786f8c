"""An `AnytimePlot` as a `Plot`, and that as a figure with its legend."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.bounds.side import Side
from explorer.export.anytime import AnytimePlot, Curve
from explorer.export.figures import sheet_svg
from explorer.render.card import CardText, Key
from explorer.render.formatting import shorten
from explorer.render.palette import DARK, LIGHT, Palette
from explorer.render.plot import Plot, Scale, Series, Span, padded
from explorer.render.plot_scene import ScenePlot
from explorer.render.scene import CHARACTER_WIDTH, Label, Scene, Size, pixels
from explorer.views.bounds import SIGNS, bound_points, exact_line

_WIDTH, _HEIGHT = 560, 340
_FONT, _ROW, _SAMPLE = 11, 17, 26
_DASHES = ("solid", "7 3", "2 2", "8 2 2 2", "12 4")
# The first bounds are far looser than the last. The axis reaches this many times the spread of the
# last ones beyond them, on each side.
_REACH = 0.75
_EARLIEST = 1e-4


class _Pen(NamedTuple):
    colour: str
    dash: str


def anytime_svg(shown: AnytimePlot) -> str:
    palette = DARK if shown.dark else LIGHT
    plot, labels = plot_of(shown, palette), list(map(_label, shown.curves))
    size = Size(_WIDTH, max(_HEIGHT, _ROW * (len(labels) + 2)))
    axes, legend = ScenePlot(plot, size, palette), Scene()
    for rank, (label, pen) in enumerate(zip(labels, _pens(shown.curves, palette), strict=True)):
        y = axes.top + _ROW * (rank + 0.5)
        legend.path([(_WIDTH, y), (_WIDTH + _SAMPLE, y)], pen.colour, 2, pen.dash)
        place = (_WIDTH + _SAMPLE + 6, y)
        legend.labels.append(Label(*place, label, palette.ink, pixels(_FONT), align="left"))
    width = _WIDTH + _SAMPLE + 16 + CHARACTER_WIDTH * _FONT * max(map(len, labels))
    keys = [Key(f"final {side} bound", sign=sign) for side, sign in SIGNS.items()]
    keys += [Key("exact", "line exact")] * len(_finite([shown.exact]))
    card = CardText(shown.title or "Bounds against time", keys)
    scenes = [axes.draw(plot.series, axes.axes()), legend]
    return sheet_svg(card.title, card, scenes, Size(width, size.height), palette)


def plot_of(shown: AnytimePlot, palette: Palette) -> Plot:
    """A bound holds until the next entry of its history. After the run's end it is drawn faint."""
    times = [max(at.seconds, _EARLIEST) for curve in shown.curves for at in curve.history]
    x = (min(times, default=0.1) / 1.2, max(times, default=1.0) * 1.3)
    after: list[Series] = []
    during: list[Series] = []
    ends: list[Series] = []
    for curve, pen in zip(shown.curves, _pens(shown.curves, palette), strict=True):
        starts = [max(at.seconds, _EARLIEST) for at in curve.history]
        for side in Side if starts else ():
            values = [_drawn(getattr(at, side)) for at in curve.history]
            stairs = {"x": _twice(starts)[1:], "y": _twice(values)[:-1]}
            during.append(Series("line", stairs, pen.colour, 1.7, pen.dash))
            rest = {"x": [starts[-1], x[1]], "y": values[-1:] * 2}
            after.append(Series("line", rest, palette.tint(pen.colour, 0.35), 1, pen.dash))
            last = {"x": starts[-1:], side.value: values[-1:]}
            ends.append(bound_points(side, last, palette, 9)._replace(colour=pen.colour))
    series = [*after, exact_line(shown.exact, palette), *during, *ends]
    return Plot("anytime", series, Scale("seconds", x, log=True), Scale(shown.value, _span(shown)))


def _pens(curves: Sequence[Curve], palette: Palette) -> Iterator[_Pen]:
    """A colour for each method and a dash for each i-bound, where there are enough of both."""
    methods = list(dict.fromkeys(curve.method for curve in curves))
    ibounds = list(dict.fromkeys(c.ibound for c in curves if c.ibound is not None))
    colours = palette.runs
    for rank, curve in enumerate(curves):
        dash, colour = divmod(rank, len(colours))
        if 1 < len(methods) <= len(colours) and len(ibounds) <= len(_DASHES):
            colour = methods.index(curve.method)
            dash = 0 if curve.ibound is None else ibounds.index(curve.ibound)
        yield _Pen(colours[colour], _DASHES[dash % len(_DASHES)])


def _label(curve: Curve) -> str:
    label = shorten(" ".join(curve.method.split()), 50)
    label += "" if curve.ibound is None else f", i = {curve.ibound}"
    last = curve.history[-1] if curve.history else None
    if last is None or not _finite(last[:2]):
        return label + (" (Z = 0)" if last and last.upper == -math.inf else " (no bound)")
    lacking = [side for side in Side if math.isinf(getattr(last, side))]
    return label + "".join(f" (no {side} bound)" for side in lacking)


def _span(shown: AnytimePlot) -> Span:
    histories = [curve.history for curve in shown.curves if curve.history]
    every = _finite([value for history in histories for at in history for value in at[:2]])
    last = _finite([shown.exact, *(value for history in histories for value in history[-1][:2])])
    if not last or (reach := _REACH * (max(last) - min(last))) < 1e-3:
        return padded(every + last, 0.05)
    low, high = min(last) - reach, max(last) + reach
    return padded([*last, *(min(max(value, low), high) for value in every)], 0.05)


def _finite(values: Sequence[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def _drawn(value: float) -> float:
    return value if math.isfinite(value) else math.nan


def _twice(values: Sequence[float]) -> list[float]:
    return [value for value in values for _ in range(2)]
