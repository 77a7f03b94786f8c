"""A saved run reopens as it was, now and in later releases."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine import (
    STRATEGIES,
    GridSpec,
    InputError,
    Kind,
    LimitError,
    Model,
    Runs,
    Side,
    exact,
    from_arrays,
    generate_grid,
    load_runs,
    record,
    runs_from_bytes,
    runs_of,
    runs_to_bytes,
    save_runs,
    solve,
)
from engine.runfile import packing
from tests.engine.runfile.samples import NAMES, ROUNDS, closed, opened, renamed, varied_runs

GRID = generate_grid(GridSpec(rows=4, columns=4))


def reopened(trace):
    (found,) = runs_from_bytes(runs_to_bytes(trace)).traces.values()
    return found


def test_model_settings_and_steps_come_back_bit_for_bit(tmp_path):
    runs = varied_runs()
    save_runs(runs, tmp_path / "a.run")
    found = load_runs(tmp_path / "a.run")
    assert (found.title, found.exact, [*found.traces]) == (runs.title, runs.exact, [*runs.traces])
    for part in ("domains", "names", "state_names", "evidence", "known_grid"):
        assert getattr(found.model, part) == getattr(runs.model, part)
    assert found.model.has_zeros
    for new, old in zip(found.model.factors, runs.model.factors, strict=True):
        assert (new.scope, new.table.tobytes()) == (old.scope, old.table.tobytes())
    for name, trace in runs.traces.items():
        assert found.traces[name].settings == trace.settings
        assert found.traces[name].steps == trace.steps
        assert found.traces[name].state_at(-1).value(Side.LOWER) == trace[-1].lower
    assert runs_to_bytes(found) == (tmp_path / "a.run").read_bytes()


@pytest.mark.slow
def test_a_crowded_bucket_reopens():
    scopes = [(0, 1), *((0, 2, v) for v in range(3, 1100))]
    model = from_arrays([(scope, np.ones((2,) * len(scope))) for scope in scopes])
    trace = record(model, ibound=2, order="row-by-row", most_moves=0, **ROUNDS)
    assert reopened(trace).steps == trace.steps


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_passes_the_checks(strategy):
    trace = record(GRID, ibound=3, strategy=strategy, **ROUNDS)
    assert reopened(trace).steps == trace.steps


@pytest.mark.parametrize(
    "model",
    [
        Model((), ()),
        from_arrays([((0, 1), [[1, 2], [3, 4]])]).observe({0: 0, 1: 1}),
        from_arrays([((0, 1), np.zeros((2, 2)))]),
        from_arrays([((0, v), np.ones((2, 2))) for v in range(1, 80)]),
    ],
    ids=["empty", "all observed", "Z = 0", "an order past 64 bits"],
)
def test_odd_models(model):
    trace = record(model, order="row-by-row", most_moves=1, seed=np.int64(3), **ROUNDS)
    found = reopened(trace)
    assert (found.settings, found.steps) == (trace.settings, trace.steps)


def test_an_unknown_plugin_is_not_needed_to_reopen_or_replay():
    trace = renamed(varied_runs().traces["first"], "not-installed")
    found = reopened(trace)
    assert (found.settings, found.steps) == (trace.settings, trace.steps)
    assert found.state_at(-1).value(Side.UPPER) == trace[-1].upper


@pytest.mark.parametrize("version", [1, 2])
def test_the_file_of_each_version_still_opens_and_replays(version):
    """Never write these files again: they stand for those that users have kept."""
    runs = load_runs(Path(__file__).with_name(f"version-{version}.run"))
    assert (runs.title, runs.model.names, runs.model.evidence) == ("<i>3×3", NAMES, {8: 1})
    first, branch, clamped = runs.traces.values()
    assert branch.settings.moves and any(step.by_user for step in branch)
    assert clamped.settings.clamp and any(step.kind is Kind.JOIN for step in clamped)
    ln_z = exact(runs.model).ln_z
    for trace in (first, branch, clamped):
        assert -math.inf < trace[-1].lower <= ln_z <= trace[-1].upper
        assert trace.state_at(-1).value(Side.LOWER) <= ln_z
    assert first.state_at(0).value(Side.UPPER) == pytest.approx(first[0].upper)


def test_all_that_release_0_4_0_added_to_its_files_still_opens():
    """That release wrote these files, so they too are never written again."""
    own, mmap, auto = (
        load_runs(Path(__file__).with_name(f"release-0.4.0-{name}.run"))
        for name in ("own", "mmap", "auto")
    )
    truth, trace = exact(own.model, marginals=True), own.traces["own"]
    assert own.model.positions[6] == (0.5, 0.25) and trace.settings.strategy == "mine,alpha=2"
    chosen = next(step.chosen for step in trace if step.chosen)
    assert chosen.numbers == (("tables", len(chosen.move.scopes)),)
    assert 0 < trace[0].seconds < trace[-1].seconds and trace[-2].mean_field.lower <= truth.ln_z
    assert trace.state_at(-1).value(Side.UPPER) == pytest.approx(trace[-1].upper)

    trace = mmap.traces["mmap"]
    assert (trace.settings.task, trace.settings.query) == ("MMAP", (0, 5))
    decoded = {v: trace.assignment_at(-1)[v] for v in (0, 5)}
    assert trace[-2].search.width == 4
    assert trace[-1].best_lower <= exact(mmap.model.observe(decoded)).ln_z <= trace[-1].best_upper

    assert auto.interval[0] <= truth.ln_z <= auto.interval[1] == auto.auto.history[-1].upper
    for states, true in zip(auto.auto.marginals, truth.marginals, strict=True):
        assert all(low <= p <= high for (low, _, high), p in zip(states, true, strict=True))


def test_fields_may_come_and_go_but_an_unknown_setting_or_version_is_refused():
    trace = varied_runs().traces["first"]
    header, content, tables = opened(runs_to_bytes(trace))
    (run,) = content["runs"]
    del run["settings"]["shifts"]
    run["steps"][1]["unheard_of"] = [0.5]
    (found,) = runs_from_bytes(closed(header, content, tables)).traces.values()
    assert (found.settings, found.steps) == (trace.settings, trace.steps)
    run["settings"]["damping"] = 0.5
    with pytest.raises(InputError, match="'damping', which needs a newer"):
        runs_from_bytes(closed(header, content, tables))
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        runs_from_bytes(closed(header | {"version": 3}, {}, b""))


def test_what_could_not_be_opened_is_not_written(tmp_path, monkeypatch):
    (path := tmp_path / "kept.run").write_text("old")
    monkeypatch.setattr(packing, "MAX_RECORD_VALUES", 100)
    with pytest.raises(LimitError, match="too long to save"):
        save_runs(varied_runs(), path)
    assert [p.read_text() for p in tmp_path.iterdir()] == ["old"]


def test_runs_share_a_model_or_a_copy_of_it():
    trace = record(GRID, ibound=2, **ROUNDS)
    assert len(Runs({"a": trace, "b": reopened(trace)}).traces) == 2
    with pytest.raises(InputError, match="same model"):
        Runs({"a": trace, "b": record(GRID.observe({0: 1}), ibound=2, **ROUNDS)})


def test_the_runs_of_auto_hold_its_bounds():
    result = solve(GRID, ibound=2, time=0.5)
    traces = runs_from_bytes(runs_to_bytes(runs_of(result))).traces.values()
    assert len(traces) == 1 + (result.lower_run is not result.upper_run)
    assert max(trace[-1].best_lower for trace in traces) == result.lower
    assert min(trace[-1].best_upper for trace in traces) == result.upper


def test_exact_elimination_is_repeated_as_a_run_or_else_stood_in_for():
    model = generate_grid(GridSpec(rows=6, columns=6))
    result = solve(model)
    (tree,) = runs_of(result, model).traces.values()
    assert (tree[-1].lower, tree[-1].upper) == pytest.approx((result.estimate,) * 2)
    runs = runs_of(replace(result, table_entries=10**9), model)
    ((name, trace),) = runs.traces.items()
    assert "in place of exact" in name
    assert trace[-1].lower < runs.exact == result.estimate < trace[-1].upper
    with pytest.raises(InputError, match="keep_steps"):
        runs_of(solve(model, "scope", **ROUNDS))
