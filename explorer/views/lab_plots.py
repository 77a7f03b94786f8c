"""A study's HoloViews plots: a histogram of the differences, and a point for each row."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import holoviews as hv
import numpy as np
from bokeh.models import (
    BasicTicker,
    BasicTickFormatter,
    ColumnDataSource,
    FixedTicker,
    HoverTool,
    Range1d,
)
from bokeh.plotting import figure

from engine.studies.rows import Row, describe_model
from engine.studies.study import DIFFERENCE, Axis, Study
from explorer.state.lab_groups import Group
from explorer.views.compare_plots import Look, render
from explorer.views.tags import Html, heading, key

_MODEL = Axis("model", "model number")
_LOG_TICKS = [digit * 10.0**power for power in range(-4, 5) for digit in (1, 2, 5)]
# The letters in a line of a low plot's upright label.
_LABEL_LETTERS = 20
# How near a click must be to a point, as shares of the plot's width and height.
_REACH = np.array([0.025, 0.05])


class Spot(NamedTuple):
    x: float
    y: float
    row: Row


def difference_axis(study: Study) -> Axis:
    return next((axis for axis in study.plot if axis and axis.key == DIFFERENCE.key), DIFFERENCE)


def scatter_axes(study: Study) -> tuple[Axis, Axis]:
    x, y = study.plot
    return (_MODEL, x) if y is None else (x, y)


def spots_of(study: Study, rows: Sequence[Row]) -> list[Spot]:
    """Without the rows whose values are missing or off the axes."""
    x, y = scatter_axes(study)
    every = (Spot(_value(row, x), _value(row, y), row) for row in rows)
    return [s for s in every if math.isfinite(s.x + s.y) and (s.x > 0 or not x.log)]


def _value(row: Row, axis: Axis) -> float:
    return row.index if axis is _MODEL else row.values.get(axis.key, math.nan)


def histogram_title(study: Study, name: str) -> Html:
    published = key("line other", "the thesis's mean") if _published(study) else ""
    return heading("Histogram", name, key("line", "our mean"), published)


def scatter_title(name: str, others: bool) -> Html:
    keys = [key("picked", name), key("eliminated", "the rest")] if others else []
    return heading("Each model", *keys, "click a point to open its two runs in Compare")


def _published(study: Study) -> list[float]:
    return [] if study.thesis is None or study.thesis.mean is None else [study.thesis.mean]


def histogram_plot(study: Study, group: Group, look: Look) -> figure:
    palette, axis, mean = look.palette, difference_axis(study), group.figures.difference.mean
    values = [v for row in group.rows if math.isfinite(v := row.values[axis.key])]
    # Zero is the middle of a bar, so that ties look like neither wins nor losses.
    low, high = _span([0.0, *values, *_published(study)], 0)
    width = (high - low) / min(max(2 * math.sqrt(len(values)), 8), 40)
    edges = width * (np.arange(round(low / width), round(high / width) + 2) - 0.5)
    counts, _ = np.histogram(values, edges)
    bars = hv.Histogram((edges, counts)).opts(
        backend="bokeh",
        fill_color=palette.tint(palette.attractive, 0.75),
        line_color=palette.paper,
        tools=[HoverTool(tooltips=[("from", "@left"), ("to", "@right"), ("models", "@top")])],
    )
    top = 1.08 * max(counts.max(), 1)
    marks = (
        hv.Segments([(x, 0, x, top) for x in places]).opts(
            backend="bokeh", color=colour, line_dash=dash, line_width=2
        )
        for places, colour, dash in (
            ([] if mean is None else [mean], palette.ink, "solid"),
            (_published(study), palette.muted, "dotted"),
        )
        if places
    )
    plot = _render("histogram", [bars, *marks], axis, Axis("", "models"), (0, top))
    cast(BasicTicker, plot.yaxis.ticker).min_interval = 1
    return plot


def scatter_plot(study: Study, spots: Sequence[Spot], group: Group, look: Look) -> figure:
    """The rows of `group` stand out from the rest."""
    palette, (x, y) = look.palette, scatter_axes(study)
    picked = {id(row) for row in group.rows}
    tips = [("model", "@model"), ("with", "@case"), (x.label, "@x"), (y.label, "@y")]
    layers = [
        hv.Points(
            [_record(spot) for spot in spots if (id(spot.row) in picked) == wanted],
            vdims=["model", "case"],
        ).opts(backend="bokeh", color=colour, alpha=alpha, size=look.size * size, logx=x.log)
        for wanted, colour, alpha, size in (
            (False, palette.muted, 0.35, 0.35),
            (True, palette.attractive, 0.85, 0.55),
        )
    ]
    span = _span([spot.y for spot in spots], 0.06)
    plot = _render("scatter", layers, x, y, span)
    plot.add_tools(HoverTool(tooltips=tips, limit=1))
    if x.log:
        plot.xaxis.update(ticker=FixedTicker(ticks=_LOG_TICKS), formatter=BasicTickFormatter())
    elif x is _MODEL:
        start, end = _span([0, study.models - 1], 0.03)
        plot.x_range.update(start=start, end=end)
    return plot


def _render(
    name: str, layers: list[hv.Element], x: Axis, y: Axis, span: tuple[float, float]
) -> figure:
    plot = render(name, layers, x.label, textwrap.fill(y.label, _LABEL_LETTERS), span, x is _MODEL)
    plot.name = f"lab {name}"
    plot.ygrid.update(ticker=plot.yaxis.ticker)
    return plot


def _record(spot: Spot) -> tuple[float, float, str, str]:
    case = [spot.row.arm, *(f"{name} {value}" for name, value in spot.row.labels)]
    return spot.x, spot.y, describe_model(spot.row.model), ", ".join(filter(None, case))


def _span(values: Sequence[float], margin: float) -> tuple[float, float]:
    low, high = min(values, default=0.0), max(values, default=0.0)
    room = margin * (high - low) if high - low > 1e-6 else 0.5
    return low - room, high + room


def spot_at(plot: figure, spots: Sequence[Spot], x: float, y: float, log: bool) -> Spot | None:
    """The spot under a click at (x, y), if there is one."""
    corners = zip(*((each.start, each.end) for each in _ranges(plot)), strict=True)
    points = np.array([*corners, (x, y), *(spot[:2] for spot in spots)], float)
    if log:
        points[:, 0] = np.log(points[:, 0])
    distances = np.hypot(*((points[3:] - points[2]) / (points[1] - points[0]) / _REACH).T)
    return spots[distances.argmin()] if spots and distances.min() <= 1 else None


def refill(shown: figure, fresh: figure) -> bool:
    """Give `shown` the data and ranges of `fresh`, if it has the same layers.

    A new figure would blink, and lose the hover and any click that is under way.
    """
    if len(shown.renderers) != len(fresh.renderers):
        return False
    for source, filled in zip(_sources(shown), _sources(fresh), strict=True):
        source.data = dict(filled.data)
    for old, new in zip(_ranges(shown), _ranges(fresh), strict=True):
        old.update(start=new.start, end=new.end)
    return True


def _sources(plot: figure) -> list[ColumnDataSource]:
    return [cast(Any, renderer).data_source for renderer in plot.renderers]


def _ranges(plot: figure) -> list[Range1d]:
    return cast(list[Range1d], [plot.x_range, plot.y_range])
