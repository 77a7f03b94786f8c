"""A comparison's plots. Each run has its colour and its letter."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.bounds.interval import bound_text, gap_text
from engine.bounds.side import Side
from engine.model.model import Floats
from engine.run.steps import Step
from explorer.export.runs_figure import CPU_SECONDS
from explorer.pages.compare.compute import gap_of
from explorer.pages.compare.state import LETTERS, VariantResult
from explorer.render.card import Key
from explorer.render.html import Html, heading, tag
from explorer.render.plot import Look, Plot, Scale, Series, padded
from explorer.session.run import Run
from explorer.views.bounds import (
    SIGNS,
    bound_line,
    bound_points,
    exact_line,
    plotted_steps,
    value_range,
    value_scale,
)
from explorer.widgets.glossary import term

_AT = ("at", "@x{0,0.[000]}")
_GAP = "gap, nats"
_GAP_TIPS = (("run", "@letter"), ("i-bound", "@x"), ("gap", "@gap"))
_MAX_POINTS = 600
# The room that a run's letter needs, as shares of the plot's width and height.
_ROOM = (0.045, 0.14)


class Cost(NamedTuple):
    """What the bounds are plotted against. `measure` gets a step and the seconds up to it."""

    label: str
    measure: Callable[[Step, float], float]


COSTS = {
    "rounds": Cost("rounds of tightening", lambda step, seconds: step.rounds),
    "seconds": Cost(CPU_SECONDS, lambda step, seconds: seconds),
    "memory": Cost("memory, KB", lambda step, seconds: step.memory / 1000),
}


class _Curve(NamedTuple):
    rank: int
    x: Floats
    y: Floats


class _Badge(NamedTuple):
    rank: int
    x: float
    y: float


def bounds_title(cost: str, outcomes: Sequence[VariantResult]) -> Html:
    ends = _ends(outcomes)
    lost = [letter for letter, step in ends.items() if step.best_lower == -math.inf]
    known = any(o.run and o.finished and o.run.exact is not None for o in outcomes)
    return heading(
        f"Bounds against {cost}",
        Key("upper", sign=SIGNS[Side.UPPER]),
        Key("lower" + f" is −∞ in {', '.join(lost)}" * bool(lost), sign=SIGNS[Side.LOWER]),
        Key("exact", "line exact") if known else "",
    )


def log_gap_title(cost: str, outcomes: Sequence[VariantResult]) -> Html:
    """It names the runs whose last gap has no place on a logarithmic axis."""
    notes = []
    for value, text in ((0, "closes"), (math.inf, "stays infinite")):
        if letters := [letter for letter, end in _ends(outcomes).items() if gap_of(end) == value]:
            notes.append(f"it {text} in {', '.join(letters)}")
    return heading(f"Gap against {cost}", *notes)


def gaps_title(outcomes: Sequence[VariantResult], log: bool = False) -> Html:
    notes = []
    for letter, outcome in zip(LETTERS, outcomes, strict=False):
        if (end := outcome.sweep_end) is not None:
            notes.append(tag("span", f"{letter} is refused at {end.ibound}", title=end.error))
        if math.inf in outcome.gaps.values():
            notes.append(tag("span", f"{letter} has infinite gaps"))
        if log and (closed := [ibound for ibound, gap in outcome.gaps.items() if gap == 0]):
            notes.append(tag("span", f"{letter} closes at {min(closed)}"))
    how = tag("span", "a new run at each ", term("i-bound"))
    return heading("Gap against i-bound", how, *notes)


def bounds_plot(cost: str, outcomes: Sequence[VariantResult], look: Look) -> Plot:
    """The tightest bounds so far. The loose ones before the first move may lie off the chart."""
    curves: dict[Side, list[_Curve]] = {side: [] for side in SIGNS}
    series, palette = [], look.palette
    costs, across = _costs(cost, outcomes)
    for rank, (x, steps) in enumerate(costs):
        for side, sign in SIGNS.items():
            curve = _finite(rank, x, np.array([getattr(step, f"best_{side}") for step in steps]))
            curves[side] += [curve] * bool(curve.y.size)
            texts = [bound_text(y, side) for y in curve.y]
            line = bound_line(side, {"x": curve.x, side.value: curve.y, "bound": texts}, palette, 2)
            tips = [("run", LETTERS[rank]), _AT, (f"{sign} {side}", "@bound")]
            series.append(line._replace(colour=palette.runs[rank], tips=tips))
    runs = [outcome.run for outcome in outcomes if outcome.run]
    limits = [limit for run in runs for limit in value_range(run, _first_shown(run))]
    up = value_scale(outcomes[0].variant.settings.task if outcomes else "PR", padded(limits, 0))
    series.append(exact_line(runs[0].exact if runs else None, palette))
    for side, drawn in curves.items():
        ends = _columns([_Badge(c.rank, c.x[-1], c.y[-1]) for c in drawn], look)
        points = bound_points(side, ends, palette, look.size * 0.9)
        series.append(points._replace(y="y", colour="colour"))
    every = [curve for drawn in curves.values() for curve in drawn]
    series += _badges(_letters(every, across, up, _rightmost), look)
    return Plot(f"compare {cost}", series, across, up)


def log_gap_plot(cost: str, outcomes: Sequence[VariantResult], look: Look) -> Plot:
    """The gap between the tightest bounds so far. A curve ends where its gap closes."""
    curves, series = [], []
    costs, across = _costs(cost, outcomes)
    for rank, (x, steps) in enumerate(costs):
        curves.append(curve := _finite(rank, x, np.array(list(map(gap_of, steps))), log=True))
        columns = {"x": curve.x, "y": curve.y, "gap": [gap_text(0, y) for y in curve.y]}
        tips = [("run", LETTERS[rank]), _AT, ("gap", "@gap")]
        series.append(Series("line", columns, look.palette.runs[rank], 2, tips=tips))
    up = _log_scale(curves)
    series += _badges(_letters(curves, across, up, _rightmost), look)
    return Plot(f"compare {cost}", series, across, up)


def gaps_plot(outcomes: Sequence[VariantResult], look: Look, log: bool = False) -> Plot:
    """Runs often have the same gap at an i-bound. A point's tip then names them all."""
    curves = []
    for rank, outcome in enumerate(outcomes):
        x, y = np.array(sorted(outcome.gaps.items()), float).reshape(-1, 2).T
        curves.append(_finite(rank, x, y, log))
    points = [_Badge(c.rank, x, y) for c in curves for x, y in zip(c.x, c.y, strict=True)]
    top = max((point.y for point in points), default=0.0) or 1.0
    last = max((ibound for outcome in outcomes for ibound in outcome.gaps), default=1)
    across = Scale("i-bound", (0.5, last + 0.5), whole=True)
    up = _log_scale(curves) if log else Scale(_GAP, (-0.12 * top, 1.12 * top))
    series = [
        *(Series("line", {"x": c.x, "y": c.y}, look.palette.runs[c.rank], 2) for c in curves),
        Series("points", _gap_columns(points, look), "colour", look.size * 0.5, tips=_GAP_TIPS),
        *_badges(_letters(curves, across, up, _furthest_from_others), look),
    ]
    return Plot("compare gaps", series, across, up)


def _ends(outcomes: Sequence[VariantResult]) -> dict[str, Step]:
    """The last step of each finished run, by its letter."""
    return {
        LETTERS[rank]: o.run.trace[-1] for rank, o in enumerate(outcomes) if o.run and o.finished
    }


def _costs(
    cost: str, outcomes: Sequence[VariantResult]
) -> tuple[list[tuple[Floats, list[Step]]], Scale]:
    """For each run, the cost of the steps to plot and those steps. Then an axis for them all."""
    costs = [
        (np.array([COSTS[cost].measure(*each) for each in timed], float), [s for s, _ in timed])
        for timed in map(_timed_steps, outcomes)
    ]
    # Time starts before the first step, whereas no run has an empty memory.
    limits = [value for x, _ in costs for value in x.tolist()] + [0.0] * (cost != "memory")
    return costs, Scale(COSTS[cost].label, padded(limits, 0.03), whole=cost == "rounds")


def _log_scale(curves: list[_Curve]) -> Scale:
    low, high = padded([math.log10(y) for curve in curves for y in curve.y], 0.1)
    return Scale(f"{_GAP} (log)", (10**low, 10**high), log=True)


def _first_shown(run: Run) -> int:
    """The axis holds the bounds from here on. A run that made no move shows where it ended."""
    return run.first_choice or run.last * run.finished


def _timed_steps(outcome: VariantResult) -> list[tuple[Step, float]]:
    """The steps to plot, each with the seconds up to it."""
    if (run := outcome.run) is None:
        return []
    return [(run.trace[i], outcome.seconds[i]) for i in plotted_steps(run, most=_MAX_POINTS)]


def _finite(rank: int, x: Floats, y: Floats, log: bool = False) -> _Curve:
    kept = np.isfinite(y) & (y > (0 if log else -math.inf))
    return _Curve(rank, x[kept], y[kept])


def _rightmost(curve: _Curve, curves: list[_Curve], xs: Floats) -> Floats:
    return xs


def _furthest_from_others(curve: _Curve, curves: list[_Curve], xs: Floats) -> Floats:
    """Gaps all end at zero, so their letters go where the other curves are furthest away."""
    ys = np.interp(xs, curve.x, curve.y)
    apart = [abs(np.interp(xs, c.x, c.y) - ys) for c in curves if c is not curve]
    return xs[np.argsort(-np.min(apart, 0))] if apart else xs


def _letters(
    curves: list[_Curve],
    across: Scale,
    scale: Scale,
    prefer: Callable[[_Curve, list[_Curve], Floats], Floats],
) -> list[_Badge]:
    """Each letter takes the best place on its curve that has room, or else the roomiest.

    `prefer` gets a curve's places, from right to left, and gives them with the best first.
    """
    curves, up = [curve for curve in curves if curve.y.size], scale.span
    if scale.log:
        logs = [curve._replace(y=np.log(curve.y)) for curve in curves]
        placed = _letters(logs, across, Scale("", (math.log(up[0]), math.log(up[1]))), prefer)
        return [badge._replace(y=math.exp(badge.y)) for badge in placed]
    width, height = across.span[1] - across.span[0], up[1] - up[0]
    taken = [_Badge(curve.rank, curve.x[-1], curve.y[-1]) for curve in curves]
    for curve in curves:
        xs = curve.x[-1] - width * np.arange(0.05, 1.0, 0.01)
        xs = prefer(curve, curves, np.append(xs[xs >= curve.x[0]], curve.x[[0, -1]]))
        ys = np.interp(xs, curve.x, curve.y)
        room = 1.0 * ((up[0] < ys) & (ys < up[1]))
        for _, x, y in taken:
            apart = np.maximum(abs(xs - x) / (_ROOM[0] * width), abs(ys - y) / (_ROOM[1] * height))
            room = np.minimum(room, apart)
        taken.append(_Badge(curve.rank, xs[room.argmax()], ys[room.argmax()]))
    return taken[len(curves) :]


def _badges(badges: list[_Badge], look: Look) -> tuple[Series, Series]:
    """Discs, and the letters on them."""
    columns, paper = _columns(badges, look), look.palette.paper
    discs = Series("points", columns, "colour", look.size * 1.4, outline=paper)
    letters = {name: columns[name] for name in ("x", "y", "letter")}
    return discs, Series("labels", letters, paper, look.size * 0.9)


def _columns(badges: list[_Badge], look: Look) -> dict[str, object]:
    return {
        "x": np.array([badge.x for badge in badges]),
        "y": np.array([badge.y for badge in badges]),
        "letter": [LETTERS[badge.rank] for badge in badges],
        "colour": [look.palette.runs[badge.rank] for badge in badges],
    }


def _gap_columns(points: list[_Badge], look: Look) -> dict[str, object]:
    shown = [(point.x, gap_text(0, point.y)) for point in points]
    letters: dict[tuple[float, str], list[str]] = {}
    for point, place in zip(points, shown, strict=True):
        letters.setdefault(place, []).append(LETTERS[point.rank])
    names = [", ".join(letters[place]) for place in shown]
    return _columns(points, look) | {"letter": names, "gap": [text for _, text in shown]}
