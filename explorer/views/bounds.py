"""Both bounds along the run, beside the exact value. Compare builds its plots from these parts."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from engine.model.tasks import value_name
from engine.run.steps import Kind
from explorer.render.card import CardText, Key
from explorer.render.palette import Palette
from explorer.render.plot import Columns, Plot, Scale, Series, Span
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.controls import tabs
from explorer.views.debugger.details import details_card
from explorer.views.readout import exact_text
from explorer.views.view import View

SIGNS = {Side.UPPER: "▼", Side.LOWER: "▲"}
_MARKERS = {Side.UPPER: "inverted_triangle", Side.LOWER: "triangle"}
_MAX_POINTS = 1000
_MAX_TICKS = 300
_FEW_ROUNDS = 10


def bounds_card(frame: Frame) -> CardText:
    run = frame.run
    keys: list[Key | str] = [
        side_key(side, _remark(frame, side)) for side in SIGNS if side in run.settings.sides
    ]
    keys.append(Key("move", sign="╵"))
    keys += [Key("restart", sign="●", colour=Side.LOWER)] * bool(run.indices[Kind.RESTART])
    if run.after_rounds:
        kinds = (str(run.trace[index].kind).replace("-", " ") for index in run.after_rounds)
        keys.append(Key(", ".join(kinds), sign="■"))
    keys += [Key("regret", sign="◆", colour="regret")] * bool(frame.view_options and run.regrets)
    keys += [Key("other runs", "line other")] * (len(frame.runs) > 1)
    exact = Key(f"exact {exact_text(run)}", "line exact")
    keys.append(exact if run.no_exact is None else f"No exact value. {run.no_exact}")
    return CardText("Bounds", keys, tabs(frame, "detail"))


def _remark(frame: Frame, side: Side) -> str:
    if getattr(frame.step, side) == -math.inf:
        return " is −∞, off the chart"
    return ": best assignment" * (side is Side.LOWER and frame.run.settings.maximises)


class BoundsPlot:
    """Describes the plot at a step. The curves are worked out again only when a run has changed."""

    def __init__(self) -> None:
        self._whole = lru_cache(maxsize=1)(_whole_runs)

    def __call__(self, frame: Frame, palette: Palette) -> Plot:
        run = frame.run
        runs = (run, *(other for other in frame.runs if other is not run))
        version = (run.exact, *(each.last for each in runs))
        axis, plot, from_start = self._whole(runs, palette, version)
        # The first rounds are far looser than the rest, so the axis makes room only while on them.
        low, high = plot.y.span if frame.index >= run.first_choice else from_start
        xs = axis.xs(run, run.costliest if frame.view_options else ())
        regrets = {"x": xs, "y": [low + 0.05 * (high - low)] * len(xs)}
        here = _columns(run, axis, [frame.index])
        marks = [
            *plot.marks,
            Series("points", regrets, palette.regret, 8, marker="diamond", name="regrets"),
            Series("vertical", here, palette.current, 1.5, name="cursor"),
            *(bound_points(side, here, palette, 11)._replace(name="cursor") for side in SIGNS),
        ]
        return plot._replace(y=plot.y._replace(span=(low, high)), marks=marks, cursor=here["x"][0])


def value_scale(task: str, span: Span) -> Scale:
    return Scale(f"{value_name(task)}, nats", span)


def side_key(side: Side, remark: str = "") -> Key:
    return Key(side + remark, sign=SIGNS[side], colour=side)


def bound_line(side: Side, columns: Columns, palette: Palette, width: float) -> Series:
    """The curve of one bound, whose values are in the column named after it."""
    return Series("line", columns, getattr(palette, side), width, y=side.value)


def bound_points(side: Side, columns: Columns, palette: Palette, size: float) -> Series:
    """As `bound_line`, but a triangle at each value, which points towards the exact value."""
    return bound_line(side, columns, palette, size)._replace(kind="points", marker=_MARKERS[side])


def exact_line(exact: float | None, palette: Palette) -> Series:
    """The exact value, if it is known and finite."""
    values = [exact] if exact is not None and math.isfinite(exact) else []
    return Series("horizontal", {"y": values}, palette.exact, 1.3, "dashed", name="exact")


def plotted_steps(run: Run, first: int = 0, most: int = _MAX_POINTS) -> list[int]:
    """About `most` steps from `first` on. The bounds move most early, so none is skipped there."""
    steps, dense = range(run.last), first + most // 10
    return [*steps[first:dense], *steps[dense :: run.last // most + 1], run.last]


def value_range(run: Run, first: int) -> Span:
    """A range that holds the exact value and every finite bound from step `first` on."""
    steps = [run.trace[index] for index in plotted_steps(run, first)]
    found = (run.trace[-1].best_lower, run.trace[-1].best_upper) if run.after_rounds else ()
    every = (run.exact, *found, *(step.lower for step in steps), *(step.upper for step in steps))
    values = [value for value in every if value is not None and math.isfinite(value)]
    low, high = min(values, default=0.0), max(values, default=0.0)
    flat = high - low <= 1e-6 * max(abs(high), 1)
    margin = max(abs(high) / 100, 0.5) if flat else 0.12 * (high - low)
    return low - margin, high + margin


class _Axis:
    """What runs of one model are plotted against: their rounds, or else their steps.

    With few rounds, or none after a move, many steps would share one place on an axis of rounds.
    Under a tightener that does not iterate, rounds mean nothing.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        few = max(run.trace[-1].rounds for run in runs) < _FEW_ROUNDS
        bare_moves = any(run.settings.move_rounds == 0 and run.indices[Kind.MOVE] for run in runs)
        self._by_steps = few or bare_moves or not all(Frame(run, 0).tightens for run in runs)
        self.unit = "step" if self._by_steps else "round"
        end = max(1, *(self.x(run, run.last) for run in runs))
        self.scale = Scale("steps" if self._by_steps else "rounds of tightening", (0, end), True)

    def x(self, run: Run, index: int) -> int:
        return index if self._by_steps else run.trace[index].rounds

    def xs(self, run: Run, indices: Iterable[int]) -> list[int]:
        return [self.x(run, index) for index in indices]

    def step_at(self, run: Run, x: float) -> int:
        """The first step that has come as far as `x`, or else the last."""
        return bisect_left(range(run.last), round(x), key=partial(self.x, run))


def _whole_runs(runs: Sequence[Run], palette: Palette, version: object) -> tuple[_Axis, Plot, Span]:
    """What all steps of the first run share, and the range of its bounds from the very start.

    `version` is only for the cache: it differs whenever the runs do.
    """
    (run, *others), axis = runs, _Axis(runs)
    curves = _columns(run, axis, indices := plotted_steps(run))
    for side in Side:
        curves[f"{side}_text"] = [bound_text(getattr(run.trace[i], side), side) for i in indices]
    tips = [(axis.unit, "@x"), *((f"{side}", f"@{side}_text") for side in SIGNS)]
    moves = run.indices[Kind.MOVE]
    ticks = {"x": axis.xs(run, moves[:: len(moves) // _MAX_TICKS + 1])}
    restarts = _columns(run, axis, run.indices[Kind.RESTART])
    series = [
        Series("ticks", ticks, palette.chosen, name="moves"),
        *(bound_line(s, curves, palette, 2.2)._replace(tips=tips, name="curves") for s in SIGNS),
        bound_points(Side.LOWER, restarts, palette, 9)._replace(marker="circle", name="restart"),
    ]
    # The other runs' curves lie end to end, with a gap after each.
    each = [_columns(other, axis, plotted_steps(other)) for other in others]
    rest = {n: [v for one in each for v in (*one[n], math.nan)] for n in ("x", "lower", "upper")}
    marks = [bound_line(s, rest, palette, 1.5)._replace(dash="2 3", name="others") for s in SIGNS]
    searched = _search_columns(run, axis)
    marks += (
        bound_points(side, searched, palette, 9)._replace(marker="square", name="search")
        for side in SIGNS
    )
    marks.append(exact_line(run.exact, palette))
    lows, highs = zip(*(value_range(one, one.first_choice) for one in runs), strict=True)
    y, step_at = value_scale(run.settings.task, (min(lows), max(highs))), partial(axis.step_at, run)
    return axis, Plot("bounds", series, axis.scale, y, marks, None, step_at), value_range(run, 0)


def _columns(run: Run, axis: _Axis, indices: Sequence[int]) -> dict[str, list[Any]]:
    """The x and both bounds of those steps. An infinite bound is NaN."""
    columns: dict[str, list[Any]] = {"x": axis.xs(run, indices)}
    for side in Side:
        values = (getattr(run.trace[index], side) for index in indices)
        columns[f"{side}"] = [value if math.isfinite(value) else math.nan for value in values]
    return columns


def _search_columns(run: Run, axis: _Axis) -> dict[str, list[Any]]:
    """The x of the run's mean field and search, if it has them, and the bounds that they found."""
    columns: dict[str, list[Any]] = {"x": axis.xs(run, run.after_rounds)}
    found = [run.trace[index].mean_field or run.trace[index].search for index in run.after_rounds]
    for side in Side:
        values = [getattr(each, side, math.inf) for each in found]
        columns[f"{side}"] = [value if math.isfinite(value) else math.nan for value in values]
    return columns


BOUNDS = View(
    lambda frame: details_card(frame) or bounds_card(frame),
    plot=BoundsPlot,
    area="bottom",
    present_row=1,
    width=6,
    page_size=Size(878, 166),
    figure_size=Size(640, 300),
)
