"""Budgets, going back, branches, zeros and users' own strategies."""

import itertools
import math
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from engine import (
    STRATEGIES,
    Factor,
    GridSpec,
    InputError,
    Kind,
    LimitError,
    Merging,
    Model,
    Move,
    Settings,
    Side,
    Trace,
    generate_grid,
    load_plugin,
    record,
    register,
    run_steps,
)
from engine.bounds.storage.memory import bookkeeping
from engine.errors import StrategyError
from engine.run.choices import SCHEDULES
from engine.structure.moves import joining, merges
from tests.engine.oracle import check_run, ln_z, log_joint, random_model

GRID = generate_grid(GridSpec(rows=4, columns=4, seed=1))
FEW = {"initial_rounds": 3, "move_rounds": 2, "final_rounds": 3}


def rerun(trace, settings):
    return Trace(trace.model, settings, run_steps(trace.model, settings))


@pytest.fixture
def registry():
    before = dict(STRATEGIES)
    yield
    STRATEGIES.clear()
    STRATEGIES.update(before)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("budget", [{"memory": 400_000}, {"most_entries": 2000}])
@pytest.mark.slow
def test_a_budget_alone_limits_the_moves(budget, schedule):
    model = generate_grid(GridSpec(rows=9, columns=9))
    trace = record(model, ibound=None, strategy="merge-score", schedule=schedule, **budget, **FEW)
    ((field, most),) = budget.items()
    used = max(step.memory if field == "memory" else step.entries for step in trace)
    assert 0.9 * most < used <= most


@pytest.mark.parametrize("tightener", ["gradient", "gdd"])
@pytest.mark.slow
def test_a_run_allocates_no_more_than_its_memory(tightener):
    model, limit = generate_grid(GridSpec(rows=14, columns=14)), 40_000_000
    settings = {"strategy": "scope-one-pass", "tightener": tightener, "order": "row-by-row"}
    settings |= {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 1}
    record(GRID, ibound=2, **settings)
    tracemalloc.start()
    record(model, ibound=14, memory=limit, **settings)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert limit / 2 < peak <= limit


def test_the_bookkeeping_of_a_large_model_counts_as_memory(monkeypatch):
    model, limit = generate_grid(GridSpec(rows=9, columns=9)), 800_000
    settings = {"ibound": None, "strategy": "scope", "memory": limit, "order": "row-by-row"} | FEW
    assert bookkeeping(model) == 0
    monkeypatch.setattr("engine.bounds.storage.memory._UNCOUNTED_BYTES", 0)
    assert 0.9 * limit < record(model, **settings)[-1].memory + bookkeeping(model) <= limit
    for too_little in (bookkeeping(model) - 1, bookkeeping(model) + 1):
        with pytest.raises(LimitError, match="smallest join graph"):
            record(model, **settings | {"memory": too_little})


def test_an_ibound_past_the_memory_is_refused_with_one_that_fits():
    with pytest.raises(LimitError, match=r"I-bound 40 would need .* I-bound 1\d fits"):
        record(generate_grid(GridSpec(rows=40, columns=40)), ibound=40, order="row-by-row")
    with pytest.raises(LimitError, match="smallest join graph"):
        record(GRID, memory=100)


@pytest.mark.parametrize("tightener", ["gradient", "fixed-point", "gdd"])
@pytest.mark.slow
def test_any_step_can_follow_any_other(tightener):
    model = generate_grid(GridSpec(rows=5, columns=5, zeros=0.05))
    trace = record(
        model, ibound=3, tightener=tightener, initial_rounds=40, move_rounds=8, final_rounds=900
    )
    for index in [-1, *random.Random(0).sample(range(len(trace)), 25), 0]:
        state = trace.state_at(index)
        assert (state.value(Side.LOWER), state.value(Side.UPPER)) == (
            trace[index].lower,
            trace[index].upper,
        )
        assert state.graph.regions == trace.graph_at(index).regions


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_branch_with_the_strategys_own_choice_is_the_same_run(schedule):
    trace = record(GRID, ibound=2, order="centre-first", schedule=schedule, **FEW)
    for index, step in enumerate(trace):
        if step.kind is Kind.SELECT:
            assert rerun(trace, trace.branch(index, step.chosen.move)).steps == trace.steps


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_branch_shares_the_past_and_makes_the_users_move(schedule):
    trace = record(GRID, ibound=2, order="centre-first", schedule=schedule, **FEW)
    index = [i for i, step in enumerate(trace) if step.kind is Kind.SELECT][1]
    other = next(c for c in trace[index].candidates[1:] if c.obstacle is None)
    branch = rerun(trace, trace.branch(index, other.move))
    assert branch.steps[:index] == trace.steps[:index]
    assert (branch[index].chosen, branch[index].by_user) == (other, True)
    check_run(branch)


def test_manual_moves_may_join_regions_of_any_buckets():
    trace = record(GRID, strategy="manual", ibound=3, **FEW)
    for first, second in ((5, 6), (0, 15)):
        graph = trace.graph_at(-1)
        move = joining(graph, [graph.bucket(first)[0].id, graph.bucket(second)[0].id])
        trace = rerun(trace, trace.branch(-1, move))
        assert trace.graph_at(-1).holds(move.scopes[0])
    assert sum(step.kind is Kind.MOVE for step in trace) == 2
    check_run(trace)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (Move(0, ((0, 1, 2, 3),)), "needs i-bound 3"),
        (Move(0, ((0, 1),)), "changes nothing"),
        (Move(0, ((0, 99),)), "no free variable"),
    ],
)
def test_an_impossible_move_is_refused(move, cause):
    with pytest.raises(InputError, match=cause):
        record(GRID, ibound=2, moves=[(0, move)])


def test_plain_zeros_ruin_the_lower_bound_and_dropping_states_cures_it():
    model = generate_grid(GridSpec(rows=4, columns=4, zeros=0.2))
    assert record(model, ibound=1, zeros="plain", **FEW)[-1].lower == -math.inf
    trace = record(model, ibound=1, **FEW)
    state = trace.state_at(-1)
    assert log_joint(model)[trace[0].assignment] > -math.inf
    assert -math.inf < trace[-1].lower < ln_z(model)
    dropped = {r: state.bounds[Side.LOWER].dropped(r) for r in state.graph.regions.values()}
    assert any(mask.any() for mask in dropped.values())
    assert not any(
        mask[tuple(trace[0].assignment[v] for v in r.scope)] for r, mask in dropped.items()
    )


def test_z_is_proved_zero_with_the_factors_to_blame():
    differ = np.where(np.eye(2), -np.inf, 0.0)
    edges = [(0, 3), (0, 1), (1, 2), (0, 2)]
    end = record(Model((2,) * 4, tuple(Factor(edge, differ) for edge in edges)), ibound=1)[-1]
    assert (end.best_lower, end.best_upper) == (-math.inf, -math.inf)
    assert "factors 1, 2, 3 together" in end.why_zero


@pytest.mark.parametrize("seed", range(10))
def test_leaning_starts_no_lower_than_the_assignment(seed):
    model = random_model(seed, strength=20.0, variables=9)
    start = record(model, start="assignment", strategy="manual", initial_rounds=0, final_rounds=0)[
        0
    ]
    picked = tuple(s if v in model.free else 0 for v, s in enumerate(start.assignment))
    assert start.lower >= log_joint(model)[picked] - 1e-9


def test_clamping_bounds_from_below_only():
    check_run(
        trace := record(GRID, ibound=2, side="lower", start="upper", clamp=[(5, 1), (10, 0)], **FEW)
    )
    assert trace[-1].upper == math.inf and 5 not in trace.order.variables
    with pytest.raises(InputError, match="only a lower bound"):
        Settings(clamp=((5, 1),))
    with pytest.raises(InputError, match="is observed"):
        record(GRID.observe({5: 0}), side="lower", clamp=[(5, 1)])


@pytest.mark.usefixtures("registry")
def test_a_users_strategy_is_a_short_class_and_replays_without_it():
    @register
    class LastFirst(Merging):
        def score(self, context, move):
            return max(move.regions)

    trace = record(GRID, strategy="last-first", ibound=2, **FEW)
    check_run(trace)
    del STRATEGIES["last-first"]
    assert (
        Trace(GRID, replace(trace.settings), trace.steps).state_at(-1).value(Side.UPPER)
        == trace[-1].upper
    )


@pytest.mark.usefixtures("registry")
@pytest.mark.parametrize(
    ("body", "cause"),
    [("1 / 0", r"ZeroDivisionError.*mine\.py, line 4"), ("float('nan')", "finite")],
)
def test_a_plugins_fault_names_its_place_and_keeps_the_steps_so_far(tmp_path, body, cause):
    path = tmp_path / "mine.py"
    path.write_text(
        f"import engine\nclass Mine(engine.Adding):\n def score(self, c, m):\n  return {body}"
    )
    assert load_plugin(path) == ["mine"]
    trace = Trace(GRID, Settings(strategy="mine", initial_rounds=3))
    with pytest.raises(StrategyError, match=f"'mine' failed in bucket x.*{cause}"):
        trace.extend(run_steps(GRID, trace.settings))
    assert len(trace) == 4


@pytest.mark.parametrize(
    "settings",
    [
        {"ibound": 0},
        {"ibound": 2.5},
        {"strategy": "best"},
        {"time": math.nan},
        {"final_rounds": -1},
        {"start": "hot"},
        {"batch": 0},
        {"seed": None},
        {"time": "5"},
        {"order": 5},
        {"iboud": 3},
        {"start": "assignment", "assignment": (0, 1)},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        record(GRID, **settings)


@pytest.mark.parametrize("strategy", ["mi", "merge-score"])
def test_a_crowded_bucket_has_few_shifts_and_candidates(strategy):
    rng = np.random.default_rng(0)
    scopes = [(0, *pair) for pair in itertools.combinations(range(1, 11), 2)]
    model = Model((2,) * 11, tuple(Factor(scope, rng.normal(size=(2, 2, 2))) for scope in scopes))
    trace = record(model, strategy=strategy, ibound=3, order=range(11), most_moves=3, **FEW)
    check_run(trace)
    assert len(trace.state_at(0).layout.parameters[0].shifts) <= 5 * len(scopes)
    assert len(list(merges(trace.graph_at(0), 0, 10))) < math.comb(len(scopes), 2) * 0.6


def test_two_threads_give_the_same_numbers(monkeypatch):
    alone = record(GRID, ibound=2, **FEW)
    monkeypatch.setattr("engine.run.state._WORK_FOR_THREADS", 0)
    assert record(GRID, ibound=2, **FEW).steps == alone.steps


def test_near_rounds_leave_far_buckets_alone():
    model = generate_grid(GridSpec(rows=9, columns=9))
    trace = record(model, order="min-fill", reach="near", most_moves=1, **FEW)
    index = next(i for i, step in enumerate(trace) if step.kind is Kind.MOVE)
    before, after = (trace.state_at(i).bounds[Side.UPPER] for i in (index, index + 2))
    changed = [v for v in model.free if (before.weights(v) != after.weights(v)).any()]
    assert 0 < len(changed) < len(model.free) / 3 and after.value < before.value


def test_far_jumps_give_the_graphs_of_stepping():
    model = generate_grid(GridSpec(rows=8, columns=8))
    trace = record(
        model, ibound=4, strategy="scope", initial_rounds=0, move_rounds=0, final_rounds=0
    )
    stepped = [trace.graph_at(index).regions for index in range(len(trace))]
    for index in (97 * jump % len(trace) for jump in range(50)):
        assert trace.graph_at(index).regions == stepped[index]
