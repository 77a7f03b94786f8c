"""A comparison's HoloViews plots. Colour tells the bound; a letter and a dash tell the run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh.core.properties import value
from bokeh.models import BasicTicker, HoverTool, Text
from bokeh.plotting import figure

from engine.model.model import Floats
from engine.run.steps import Step
from explorer.state.compare import LETTERS, Outcome
from explorer.views.curves import value_range
from explorer.views.glossary import term
from explorer.views.palette import Palette
from explorer.views.plots import FONT, follow_page_type
from explorer.views.tags import Html, heading, key, tag

_DASHES = ("solid", "dotted", "dashed", "dotdash", "solid", "dotted")
_SIDES = {"upper": ("▼ upper", "inverted_triangle"), "lower": ("▲ lower", "triangle")}
_MAX_POINTS = 600


class Cost(NamedTuple):
    label: str
    measure: Callable[[Outcome, int], float]


def _step(outcome: Outcome, index: int) -> Step:
    assert outcome.run is not None
    return outcome.run.trace[index]


COSTS = {
    "rounds": Cost("rounds of tightening", lambda outcome, i: _step(outcome, i).rounds),
    "seconds": Cost("seconds in the engine", lambda outcome, i: outcome.seconds[i]),
    "memory": Cost("memory, KB", lambda outcome, i: _step(outcome, i).memory / 1000),
}


@dataclass(frozen=True)
class Look:
    palette: Palette
    # The type's size in pixels.
    size: float


class _Curve(NamedTuple):
    rank: int
    what: str
    colour: str
    x: Floats
    y: Floats


def bounds_title(cost: str, outcomes: Sequence[Outcome]) -> Html:
    runs = {LETTERS[rank]: o.run for rank, o in enumerate(outcomes) if o.run and o.finished}
    lost = [letter for letter, run in runs.items() if run.trace[-1].best_lower == -math.inf]
    return heading(
        f"Bounds against {cost}",
        tag("span", "▼ upper", class_="upper"),
        tag("span", "▲ lower", f" is −∞ in {', '.join(lost)}" * bool(lost), class_="lower"),
        key("line exact", "exact") if any(r.exact is not None for r in runs.values()) else "",
    )


def gaps_title(outcomes: Sequence[Outcome]) -> Html:
    notes = []
    for letter, outcome in zip(LETTERS, outcomes, strict=False):
        if (end := outcome.sweep_end) is not None:
            notes.append(tag("span", f"{letter} is refused at {end.ibound}", title=end.error))
        if math.inf in outcome.gaps.values():
            notes.append(tag("span", f"{letter} has infinite gaps"))
    how = tag("span", "a new run at each ", term("i-bound"))
    return heading("Gap against i-bound", how, *notes)


def bounds_plot(cost: str, outcomes: Sequence[Outcome], look: Look) -> figure:
    """The tightest bounds so far. The loose ones before the first move may lie off the chart."""
    limits: list[float] = []
    curves, exact = [], None
    for rank, outcome in enumerate(outcomes):
        if (run := outcome.run) is None:
            continue
        dense = min(_MAX_POINTS // 10, run.last)
        indices = [*range(dense), *range(dense, run.last, run.last // _MAX_POINTS + 1), run.last]
        x = np.array([COSTS[cost].measure(outcome, i) for i in indices], float)
        for side, (what, _) in _SIDES.items():
            y = np.array([getattr(run.trace[i], f"best_{side}") for i in indices])
            curves.append(_Curve(rank, what, getattr(look.palette, side), x, y))
        limits += value_range(run, run.first_choice)
        exact = run.exact
    curves = _finite(curves)
    span = (min(limits), max(limits)) if limits else (0.0, 1.0)
    layers = [*map(_line, curves), *_ends(curves, look), *_letters(curves, span, look)]
    if exact is not None and math.isfinite(exact):
        style = {"color": look.palette.exact, "line_dash": "dashed", "line_width": 1.3}
        layers.insert(len(curves), hv.HLine(exact).opts(backend="bokeh", **style))
    return render(cost, layers, COSTS[cost].label, "ln Z, nats", span, cost == "rounds")


def gaps_plot(outcomes: Sequence[Outcome], look: Look) -> figure:
    curves = _finite(
        [
            _Curve(rank, "gap", look.palette.ink, *np.array(sorted(o.gaps.items()), float).T)
            for rank, o in enumerate(outcomes)
            if o.gaps
        ]
    )
    top = max((float(curve.y.max()) for curve in curves), default=0.0) or 1.0
    # Side by side, since runs often have the same gap at an i-bound.
    middle, apart = (len(outcomes) - 1) / 2, min(0.2, 0.8 / max(len(outcomes), 1))
    points = [
        (x + apart * (curve.rank - middle), y, curve)
        for curve in curves
        for x, y in zip(curve.x, curve.y, strict=True)
    ]
    beside = [curve._replace(x=curve.x + apart * (curve.rank - middle)) for curve in curves]
    layers = [*(_line(curve, hover=False) for curve in beside), *_badges(points, look, hover=True)]
    return render("gaps", layers, "i-bound", "gap, nats", (-0.12 * top, 1.12 * top), True)


def _finite(curves: list[_Curve]) -> list[_Curve]:
    kept = (c._replace(x=c.x[np.isfinite(c.y)], y=c.y[np.isfinite(c.y)]) for c in curves)
    return [curve for curve in kept if curve.y.size]


def _line(curve: _Curve, hover: bool = True) -> hv.Element:
    tips = [
        ("run", f"{LETTERS[curve.rank]} {curve.what}"),
        ("at", "@x{0,0.[000]}"),
        ("ln Z", "@y{0.000}"),
    ]
    return hv.Curve((curve.x, curve.y)).opts(
        backend="bokeh",
        color=curve.colour,
        line_dash=_DASHES[curve.rank],
        line_width=2 if hover else 1.3,
        tools=[HoverTool(tooltips=tips, line_policy="nearest")] * hover,
    )


def _ends(curves: list[_Curve], look: Look) -> list[hv.Element]:
    return [
        hv.Points([(c.x[-1], c.y[-1]) for c in curves if c.what == what]).opts(
            backend="bokeh", color=getattr(look.palette, side), marker=marker, size=look.size * 0.9
        )
        for side, (what, marker) in _SIDES.items()
    ]


def _letters(curves: list[_Curve], span: tuple[float, float], look: Look) -> list[hv.Element]:
    """Each curve's letter sits as late on it as there is room beside the earlier letters."""
    if not curves:
        return []
    width = max(c.x.max() for c in curves) - min(c.x.min() for c in curves) or 1.0
    placed: list[tuple[float, float, _Curve]] = []
    for curve in curves:
        options = curve.x[-1] - width * np.arange(0.05, 1.0, 0.01)
        options = np.append(options[options >= curve.x[0]], curve.x[-1])
        spots = [(x, float(np.interp(x, curve.x, curve.y))) for x in options]
        taken = [(x, y) for x, y, _ in placed] + [(c.x[-1], c.y[-1]) for c in curves]
        free = (
            (x, y)
            for x, y in spots
            if span[0] < y < span[1]
            and all(
                abs(x - u) > 0.045 * width or abs(y - v) > 0.14 * (span[1] - span[0])
                for u, v in taken
            )
        )
        placed.append((*next(free, spots[0]), curve))
    return _badges(placed, look)


def _badges(
    points: list[tuple[float, float, _Curve]], look: Look, hover: bool = False
) -> list[hv.Element]:
    rows = [(x, y, LETTERS[curve.rank]) for x, y, curve in points]
    discs = hv.Points(rows, vdims=["letter"]).opts(
        backend="bokeh",
        fill_color=look.palette.paper,
        line_color=look.palette.muted,
        size=look.size * 1.3,
        tools=[HoverTool(tooltips=[("run", "@letter"), ("gap", "@y{0.000}")])] * hover,
    )
    letters = hv.Labels(rows, vdims=["letter"]).opts(
        backend="bokeh",
        text_color=look.palette.ink,
        text_font_size=f"{look.size * 0.9:.1f}px",
        text_font_style="bold",
    )
    return [discs, letters]


def render(
    name: str,
    layers: list[hv.Element],
    x_label: str,
    y_label: str,
    span: tuple[float, float],
    whole: bool,
) -> figure:
    """`whole` puts ticks at whole numbers only."""
    overlay = hv.Overlay(layers).opts(
        backend="bokeh",
        responsive=True,
        toolbar=None,
        show_legend=False,
        show_grid=True,
        xlabel=x_label,
        ylabel=y_label,
        ylim=span,
        padding=0.03,
    )
    plot: figure = hv.render(overlay, backend="bokeh")
    plot.update(
        name=f"compare {name}",
        tools=[tool for tool in plot.tools if isinstance(tool, HoverTool)],
        title=None,
        output_backend="canvas",
        background_fill_alpha=0,
        border_fill_alpha=0,
        outline_line_width=0,
        min_border_top=4,
        min_border_right=16,
    )
    plot.toolbar.update(active_drag=None, active_scroll=None)
    for glyph in plot.select(Text):
        glyph.update(text_font=value(FONT))
    follow_page_type(plot)
    plot.xgrid.visible = False
    plot.xaxis.ticker = BasicTicker(min_interval=int(whole), num_minor_ticks=0)
    plot.yaxis.ticker = BasicTicker(desired_num_ticks=4, num_minor_ticks=0)
    return plot
