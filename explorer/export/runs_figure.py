"""The bounds of several named runs in one plot, with no step marked."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.errors import InputError, LimitError
from engine.registry import Registry
from engine.run.steps import Step
from explorer.render.card import CardText, Key
from explorer.render.palette import Palette
from explorer.render.plot import Plot, Scale, Series, padded
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.bounds import (
    SIGNS,
    BoundsPlot,
    bound_points,
    exact_line,
    plotted_steps,
    value_range,
)
from explorer.views.readout import exact_text

_COLOURS = ("run_a", "run_b", "run_c", "run_d", "run_e", "run_f")
# Once the colours are used up, they come again with dashes.
MAX_PLOTTED = 2 * len(_COLOURS)
CPU_SECONDS = "CPU seconds in the engine"


class Measure(NamedTuple):
    """What the bounds are plotted against. `of` gets a step's number and the step."""

    label: str
    of: Callable[[int, Step], float | None]
    whole: bool = False


MEASURES: Registry[Measure] = Registry(
    "axis",
    {
        "rounds": Measure("rounds of tightening", lambda index, step: step.rounds, True),
        "steps": Measure("steps", lambda index, step: index, True),
        "seconds": Measure("seconds", lambda index, step: step.seconds),
        "memory": Measure("memory, KB", lambda index, step: step.memory / 1000),
    },
)


def runs_card(runs: Sequence[Run]) -> CardText:
    keys: list[Key | str] = [
        Key(side, sign=sign)
        for side, sign in SIGNS.items()
        if any(side in run.settings.sides for run in runs)
    ]
    if runs[0].exact is not None:
        keys.append(Key(f"exact {exact_text(runs[0])}", "line exact"))
    legend = [
        Key(run.name + _lost(run), "line" + " dashed" * dashed, colour=_COLOURS[colour])
        for rank, run in enumerate(runs)
        for dashed, colour in [divmod(rank, len(_COLOURS))]
    ]
    return CardText("Best bounds so far", keys, legend=legend)


def runs_plot(
    runs: Sequence[Run], against: str | None, palette: Palette, cpu_time: bool = False
) -> Plot:
    """The loose bounds before a run's first choice may lie off the chart."""
    if not runs:
        raise InputError("The figure needs a run.")
    if len(runs) > MAX_PLOTTED:
        raise LimitError(f"A figure tells {MAX_PLOTTED} runs apart, and there are {len(runs)}.")
    # The app's own plot knows when rounds mean nothing, and what the runs bound.
    usual = BoundsPlot()(Frame(runs[0], runs[0].last, runs=tuple(runs)), palette)
    measure = MEASURES[against or ("steps" if usual.x.label == "steps" else "rounds")]
    if cpu_time and against == "seconds":
        measure = measure._replace(label=CPU_SECONDS)
    series, ends, limits = [exact_line(runs[0].exact, palette)], [], list[float]()
    for rank, run in enumerate(runs):
        steps = {index: run.trace[index] for index in plotted_steps(run)}
        xs = [x for each in steps.items() if (x := measure.of(*each)) is not None]
        if len(xs) < len(steps):
            raise InputError(f"The run {run.name!r} was saved without its times.")
        dashed, colour = divmod(rank, len(_COLOURS))
        for side in SIGNS:
            bounds = (getattr(step, f"best_{side}") for step in steps.values())
            ys = [y if math.isfinite(y) else math.nan for y in bounds]
            dash = "5 2" if dashed else "solid"
            series.append(Series("line", {"x": xs, "y": ys}, palette.runs[colour], 1.8, dash))
            end = bound_points(side, {"x": xs[-1:], side.value: ys[-1:]}, palette, 9)
            ends.append(end._replace(colour=palette.runs[colour]))
        limits += xs
    values = [value for run in runs for value in value_range(run, run.first_choice)]
    start, end_x = min(limits) * (against == "memory"), max(limits)
    across = Scale(measure.label, (start, end_x if end_x > start else start + 1), measure.whole)
    return Plot("runs", series, across, Scale(usual.y.label, padded(values, 0)), ends)


def _lost(run: Run) -> str:
    lost = "lower" in run.settings.sides and run.trace[-1].best_lower == -math.inf
    return " (its lower bound is −∞)" * lost
