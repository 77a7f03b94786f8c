"""A run's bounds as plain arrays, thinned to what a plot can show."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from engine.model.model import Floats
from engine.run.steps import Kind, Step
from explorer.state.run import Run

_MAX_POINTS = 1000
_MAX_MARKS = 300


def curves(run: Run) -> dict[str, Floats]:
    """An infinite bound is NaN, which breaks its line."""
    table = _table(_thinned(run, 0))
    return dict(zip(("round", "lower", "upper"), table.T.copy(), strict=True))


def other_curves(runs: Sequence[Run]) -> dict[str, Floats]:
    """The runs' curves end to end, with a break after each."""
    each = [curves(run) for run in runs]
    return {
        name: np.concatenate([[], *(np.append(columns[name], np.nan) for columns in each)])
        for name in ("round", "lower", "upper")
    }


def regret_marks(run: Run) -> Floats:
    return np.array([run.trace[index].rounds for index in run.costliest], float)


def move_marks(run: Run) -> Floats:
    moves = run.indices[Kind.MOVE]
    return np.array([run.trace[i].rounds for i in moves[:: len(moves) // _MAX_MARKS + 1]], float)


def value_range(run: Run, first: int) -> tuple[float, float]:
    """An axis that holds the exact value and every finite bound from step `first` on."""
    values = np.append(
        _table(_thinned(run, first))[:, 1:], math.nan if run.exact is None else run.exact
    )
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    margin = (
        0.12 * (high - low) if high - low > 1e-6 * max(abs(high), 1) else max(abs(high) / 100, 0.5)
    )
    return low - margin, high + margin


def step_at_round(run: Run, rounds: int) -> int:
    """The first step by which `rounds` rounds have run."""
    return min(bisect_left(run.trace.steps, rounds, key=lambda step: step.rounds), run.last)


def _thinned(run: Run, first: int) -> list[Step]:
    """The bounds move most at first, so those steps are all kept."""
    steps, dense = run.trace.steps, first + _MAX_POINTS // 10
    return [*steps[first:dense], *steps[dense :: run.last // _MAX_POINTS + 1], steps[-1]]


def _table(steps: list[Step]) -> Floats:
    table = np.array([(step.rounds, step.lower, step.upper) for step in steps])
    return np.where(np.isfinite(table), table, np.nan)
