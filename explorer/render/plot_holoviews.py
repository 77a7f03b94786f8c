"""A `Plot` drawn by HoloViews, for Compare and Lab, whose plots change only as results arrive."""

import math
from collections.abc import Callable
from typing import Any, cast

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh.core.properties import value
from bokeh.events import Tap
from bokeh.models import CustomJSTickFormatter, FixedTicker, HoverTool, Text
from bokeh.plotting import figure

from explorer.render.bokeh_parts import FONT, TRANSPARENT, PlotPane, style_axes
from explorer.render.plot import Plot, Series, Span

_MOST_LOG_TICKS = 8


class HoloViewsPlot:
    """Shows plots in `pane`. It keeps its figure for as long as only the data and ranges change.

    A new figure takes a fifth of a second, blinks, and loses the hover and any click under way.
    """

    def __init__(self, pane: PlotPane, on_tap: Callable[[Any], None] | None = None) -> None:
        self.pane, self._on_tap = pane, on_tap
        self._form: object = None
        self._pipe = hv.streams.Pipe()

    def show(self, plot: Plot) -> None:
        form = (
            [series._replace(columns={}) for series in plot.series],
            [scale._replace(span=(0, 0)) for scale in (plot.x, plot.y)],
        )
        if self.pane.object is not None and form == self._form:
            self._pipe.send(plot)
            _mark_log_axes(self.pane.object, plot)
            return
        self._form, self._pipe = form, hv.streams.Pipe(plot)
        changing = hv.DynamicMap(_elements, streams=[self._pipe], cache_size=1)
        self._plot = hv.renderer("bokeh").get_plot(changing)
        _style(drawn := self._plot.state, plot)
        if self._on_tap is not None:
            drawn.on_event(Tap, self._on_tap)
        self.pane.object = drawn


def _element(series: Series, plot: Plot) -> hv.Element:
    columns, colour, size = dict(series.columns), series.colour, series.size
    if colour in columns and not len(columns[colour]):
        # HoloViews would take no colours at all for numbers to be mapped, so it gets an unseen row.
        unseen = {"x": [math.nan], series.y: [math.nan], colour: ["#000000"]}
        columns = {name: unseen.get(name, [""]) for name in columns}
    pen = {"color": colour, "line_dash": series.dash, "line_width": size}
    fill = {"fill_color": colour, "line_color": series.outline or colour, "alpha": series.alpha}
    font = {"text_color": colour, "text_font_size": f"{size:.1f}px", "text_font_style": "bold"}
    kinds: dict[str, tuple[type[hv.Element], dict[str, Any]]] = {
        "line": (hv.Curve, pen),
        "horizontal": (hv.Segments, pen),
        "vertical": (hv.Segments, pen),
        "points": (hv.Points, {**fill, "size": size, "marker": series.marker}),
        "bars": (hv.Rectangles, fill),
        "labels": (hv.Labels, font),
    }
    kind, style = kinds[series.kind]
    if kind is hv.Segments:
        # Bokeh gives segments shorter dashes of this name than it gives lines.
        pen["line_dash"] = series.dash.replace("dashed", "6 6")
        (left, right), (low, high) = plot.x.span, plot.y.span
        ends = [(x, low, x, high) for x in columns.get("x", ())]
        ends += [(left, y, right, y) for y in columns.get(series.y, ())]
        table = np.reshape(ends, (-1, 4)).T.copy()
        columns = dict(zip(("x0", "y0", "x1", "y1"), table, strict=True))
    names, keys = sorted(columns, key=lambda n: (n != "x", n != series.y)), len(kind.kdims)
    element = kind(columns, names[:keys], names[keys:], datatype=["dictionary"])
    tips = {"tools": ["hover"], "hover_tooltips": [*series.tips]} if series.tips else {}
    return element.opts(backend="bokeh", framewise=True, default_tools=[], **tips, **style)


def _elements(data: Plot) -> hv.Overlay:
    return hv.Overlay([_element(series, data) for series in data.series]).opts(
        backend="bokeh",
        responsive=True,
        toolbar=None,
        active_tools=[],
        show_legend=False,
        show_grid=True,
        framewise=True,
        xlabel=data.x.label,
        ylabel=data.y.label,
        xlim=data.x.span,
        ylim=data.y.span,
        logx=data.x.log,
        logy=data.y.log,
    )


def _style(plot: figure, data: Plot) -> None:
    plot.update(name=data.name, title=None, output_backend="canvas", outline_line_width=0)
    plot.update(**TRANSPARENT)
    for hover in plot.select(HoverTool):
        hover.update(line_policy="nearest", limit=1)
    for glyph in plot.select(Text):
        glyph.update(text_font=value(FONT))
    style_axes(plot, data.x.whole, data.y.whole)
    for axis, grid, scale in ((plot.xaxis, plot.xgrid, data.x), (plot.yaxis, plot.ygrid, data.y)):
        if scale.log:
            # Bokeh's own formats write powers, or 1.000e-3.
            plain = CustomJSTickFormatter(code="return String(Number(tick.toPrecision(3)))")
            grid.ticker = ticker = FixedTicker()
            axis.update(ticker=ticker, formatter=plain)
    _mark_log_axes(plot, data)


def _mark_log_axes(plot: figure, data: Plot) -> None:
    for axis, scale in ((plot.xaxis, data.x), (plot.yaxis, data.y)):
        if scale.log:
            cast(FixedTicker, axis[0].ticker).ticks = log_ticks(scale.span)


def log_ticks(span: Span) -> list[float]:
    """Round values within `span`, as finely spaced as a small plot has room for."""
    low, high = span
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in (range(1, 10), (1, 2, 5), (1,)):
        every = (float(f"{digit}e{power}") for power in powers for digit in digits)
        if len(ticks := [tick for tick in every if low <= tick <= high]) <= _MOST_LOG_TICKS:
            break
    if len(ticks) < 2:
        return np.linspace(low, high, 5)[1:-1].tolist()
    return ticks[:: (len(ticks) - 1) // _MOST_LOG_TICKS + 1]
