import math
import threading

import numpy as np
import pytest

from engine import (
    Factor,
    GridSpec,
    InputError,
    Model,
    Side,
    Trace,
    exact,
    generate_grid,
    run_steps,
    solve,
)
from tests.engine.oracle import assert_holds, ln_z, marginal, random_model

pytestmark = pytest.mark.slow

WIDE = generate_grid(GridSpec(rows=7, columns=7, coupling=3.0, seed=5))


@pytest.mark.parametrize("seed", range(16))
def test_the_interval_holds_and_is_finite_where_z_is_not_zero(seed):
    model = random_model(seed, zeros=0.07 * (seed % 3), strength=(2, 50)[seed % 2], variables=11)
    result = solve(model, ibound=1 + seed % 3, time=0.2)
    assert_holds(result.lower, result.upper, ln_z(model))
    assert (result.why_zero is None) == math.isfinite(ln_z(model)) == math.isfinite(result.lower)
    assert (result.marginals is None) == (result.why_zero is not None)


def test_it_is_exact_when_that_fits():
    model = random_model(1, variables=9)
    result = solve(model)
    assert result.exact and result.marginals_exact and result.upper - result.lower < 1e-9
    assert result.lower <= ln_z(model) <= result.upper
    np.testing.assert_allclose(result.marginals[model.free[0]], marginal(model, model.free[0]))
    *_, end = run_steps(model, result.lower_run.settings)
    assert end.lower == pytest.approx(result.lower, abs=1e-9)


@pytest.mark.parametrize("beam_width", [0, 20])
def test_it_converges_within_its_ibound_and_names_runs_that_repeat(beam_width):
    result = solve(WIDE, ibound=3, time=600, beam_width=beam_width)
    assert not (result.timed_out or result.exact or result.marginals_exact)
    assert result.max_region_variables == 4
    assert_holds(result.lower, result.upper, exact(WIDE).ln_z)
    named = solve(WIDE, "scope", ibound=3)
    assert result.upper - result.lower < (named.upper - named.lower) / 2
    for side, (_, settings, trace) in zip(Side, (result.lower_run, result.upper_run), strict=True):
        again = Trace(WIDE, settings, run_steps(WIDE, settings))
        value = getattr(result, side)
        assert getattr(trace[-1], f"best_{side}") == value == getattr(again[-1], f"best_{side}")
        assert trace.state_at(-1).value(side) == again.state_at(-1).value(side)


def test_it_keeps_to_a_memory_budget():
    model = generate_grid(GridSpec(rows=18, columns=18))
    result = solve(model, memory=1_500_000, time=1)
    assert (
        not result.exact and result.memory <= 1_500_000 and result.lower < result.upper < math.inf
    )


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_one_side_alone(side):
    result = solve(WIDE, ibound=2, side=side, time=0.3)
    assert (math.isfinite(result.lower), math.isfinite(result.upper)) == (
        side == "lower",
        side == "upper",
    )


def test_stopping_gives_the_best_so_far():
    stop, seen = threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if progress.rounds == 10:
            stop.set()

    result = solve(WIDE, ibound=3, beam_width=2, time=600, on_progress=watch, stop=stop)
    assert result.interrupted and not result.timed_out
    assert (result.lower, result.upper, result.rounds) == seen[-1][:3] and result.rounds == 10


def test_settings_that_auto_chooses_are_refused():
    with pytest.raises(InputError, match="Name a strategy"):
        solve(WIDE, start="cold")


@pytest.mark.parametrize("strategy", ["auto", "mi"])
@pytest.mark.parametrize("evidence", [{}, {0: 0}])
@pytest.mark.parametrize("large", [700.1, 1e17])
def test_logs_that_cancel_stay_inside(large, evidence, strategy):
    factors = tuple(Factor((0,), [log, -np.inf]) for log in (large, 0.1, -large))
    result = solve(Model((2,), factors, evidence=evidence), strategy)
    assert result.lower <= 0.1 <= result.upper


def test_a_very_low_entry_does_not_widen_an_exact_answer():
    soft = Factor((0, 1), [[0, -1e30], [-1e30, 0]])
    result = solve(Model(WIDE.domains, (*WIDE.factors, soft)))
    assert result.exact and result.upper - result.lower < 1e-9


def test_exact_elimination_is_found_where_no_join_graph_fits():
    result = solve(generate_grid(GridSpec(rows=10, columns=10)), memory=80_000, time=600)
    assert result.exact and result.why_zero is None


@pytest.mark.parametrize("start", ["cold", "upper"])
@pytest.mark.parametrize("after", [2, 9, 12, 14, 40])
def test_a_run_cut_at_any_step_has_both_bounds_and_repeats(after, start):
    stop, seen = threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if len(seen) == after:
            stop.set()

    rounds = {"initial_rounds": 5, "move_rounds": 3, "schedule": "best-first"}
    cut = solve(WIDE, "mi", start=start, on_progress=watch, stop=stop, keep_steps=True, **rounds)
    *_, end = run_steps(WIDE, cut.lower_run.settings)
    assert -math.inf < cut.lower == end.best_lower and cut.upper == end.best_upper


def test_search_narrows_the_interval_and_keeps_the_three_kinds_in_order():
    value, result = exact(WIDE).ln_z, solve(WIDE, ibound=2, time=600, beam_width=30)
    plain = solve(WIDE, ibound=2, time=600, beam_width=0)
    assert result.upper - result.lower < plain.upper - plain.lower
    assert_holds(result.lower, result.upper, value)
    assert result.lower <= result.probable_lower < result.probable_upper <= result.upper
    assert result.probable_upper - result.probable_lower < (result.upper - result.lower) / 2
    assert (result.estimate_is, result.confidence) == ("sampled", 0.95)
    assert result.probable_lower <= result.estimate <= result.probable_upper
    assert abs(result.estimate - value) < 0.5 and result.estimate_spread < 1
    assert result.history[-1][:2] == (result.lower, result.upper)
    assert (plain.probable_lower, plain.probable_upper) == (plain.lower, plain.upper)
    assert plain.estimate_is == "middle"


def test_a_wide_enough_search_closes_the_gap_at_a_small_ibound():
    result = solve(WIDE, ibound=2, time=600)
    assert not result.exact and result.max_region_variables <= 3
    assert (result.lower, result.upper) == pytest.approx((exact(WIDE).ln_z,) * 2, abs=1e-6)


def test_exact_elimination_is_sliced_to_fit_the_memory():
    model = generate_grid(GridSpec(rows=15, columns=15))
    whole = exact(model)
    result = solve(model, memory=whole.memory * 3 // 4, time=600)
    assert result.exact and "slices" in result.upper_run.name and result.memory < whole.memory
    assert result.estimate == pytest.approx(whole.ln_z, abs=1e-9)


@pytest.mark.parametrize("given", [{}, {"strategy": "scope", "beam_width": 50, "keep_steps": True}])
def test_a_run_that_is_stopped_at_once_repeats_too(given):
    (stop := threading.Event()).set()
    result = solve(WIDE, ibound=2, stop=stop, **given)
    *_, end = run_steps(WIDE, result.lower_run.settings)
    assert (end.best_lower, end.best_upper) == (result.lower, result.upper)


def test_without_search_the_lower_bound_gains_from_a_larger_ibound():
    model = generate_grid(GridSpec(rows=8, columns=8))
    result = solve(model, ibound=6, time=600, beam_width=0)
    assert result.lower_run.name.startswith("lower run") and result.lower_run.settings.ibound == 6


def test_a_stop_at_the_first_step_still_gives_both_bounds():
    model, stop = generate_grid(GridSpec(rows=8, columns=8)), threading.Event()
    result = solve(model, ibound=2, stop=stop, on_progress=lambda _: stop.set())
    assert result.interrupted and -math.inf < result.lower < result.upper < math.inf
