"""Steps and progress say when they happened. A clock that ticks on demand stands in for time."""

import csv
import math
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine import (
    GridSpec,
    InputError,
    Settings,
    Trace,
    generate_grid,
    load_runs,
    record,
    run_steps,
    runs_from_bytes,
    runs_of,
    runs_to_bytes,
    solve,
)
from engine.run.refine import refined
from explorer.export.table import trace_csv

GRID = generate_grid(GridSpec(rows=4, columns=4))
BRIEF = {"ibound": 2, "strategy": "scope", "final_rounds": 3}


def times(steps):
    return [step.seconds for step in steps]


def column(trace):
    return [row["seconds"] for row in csv.DictReader(trace_csv(trace).splitlines())]


def test_times_rise_and_survive_saving_but_equal_runs_stay_equal():
    trace, again = record(GRID, beam_width=4, **BRIEF), record(GRID, beam_width=4, **BRIEF)
    assert trace[0].seconds > 0 and times(trace) == sorted(times(trace)) != times(again)
    assert trace.steps == again.steps
    (reopened,) = runs_from_bytes(runs_to_bytes(trace)).traces.values()
    assert times(reopened) == times(trace) == list(map(float, column(trace)))


def test_the_time_that_a_caller_holds_a_step_is_not_the_runs(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr("engine.clock.time", SimpleNamespace(perf_counter=lambda: now.seconds))
    for step in run_steps(GRID, Settings(time=5, **BRIEF)):
        now.seconds += 60
        assert step.seconds == 0
    assert step.is_whole_end


def test_an_old_file_has_no_times_and_a_search_invents_none():
    old, *_ = load_runs(Path(__file__).parents[1] / "runfile/version-1.run").traces.values()
    assert set(times(old)) == set(times(refined(old, 4))) == {None}
    assert set(column(old)) == {""}
    new = refined(record(GRID, **BRIEF), 4)
    assert new[-3].seconds < new[-2].seconds == new[-1].seconds


@pytest.mark.parametrize("seconds", [-1.0, math.inf, math.nan])
def test_an_impossible_time_is_refused(seconds):
    trace = record(GRID, **BRIEF)
    damaged = Trace(GRID, trace.settings, [replace(trace[0], seconds=seconds)])
    with pytest.raises(InputError, match="time is impossible"):
        runs_from_bytes(runs_to_bytes(damaged))


@pytest.mark.parametrize("given", [BRIEF, {"ibound": 2, "time": 0.5}], ids=["one run", "auto"])
def test_a_result_has_its_history_and_its_steps_are_on_the_same_clock(given):
    result = solve(GRID, keep_steps=True, **given)
    history = result.history
    assert len(history) > 2 and history[-1][:2] == (result.lower, result.upper)
    for trace in runs_of(result).traces.values():
        assert times(trace) == sorted(times(trace)) and trace[-1].seconds <= result.seconds
        for step in trace:
            # No progress that was noted after a step can be looser than it.
            later = next(p for p in history if p.seconds >= step.seconds)
            assert later.lower >= step.best_lower and later.upper <= step.best_upper
