"""Mean field on blocks, against brute force."""

import math

import numpy as np
import pytest

from engine import (
    Factor,
    GridSpec,
    InputError,
    Kind,
    LimitError,
    Model,
    exact,
    generate_grid,
    record,
    runs_from_bytes,
    runs_to_bytes,
    solve,
)
from engine.bounds.mean_field import mean_field
from engine.clock import Clock
from tests.engine.oracle import assert_holds, check_run, ln_z, random_model


def bound(model, entries, ibound=None, seed=0, memory=10**8):
    rng = np.random.default_rng(seed)
    beliefs = {v: rng.dirichlet([0.3] * model.domains[v]) for v in model.free}
    return mean_field(model, beliefs, entries, ibound, memory, seed, Clock())


@pytest.mark.parametrize("strength", [0.3, 2.0, 50.0])
def test_it_is_a_lower_bound_from_any_beliefs_and_exact_with_one_block(strength):
    cut = 0
    for seed in range(60):
        model = random_model(seed, 0.02 * (seed % 3), strength, variables=9)
        found = bound(model, (25, 40, 80)[seed // 3 % 3], (None, 1, 2)[seed // 9 % 3], seed)
        assert_holds(found.lower, math.inf, truth := ln_z(model))
        assert found.width <= (9, 1, 2)[seed // 9 % 3]
        cut += found.cut > 0 and math.isfinite(found.lower)
        whole = bound(model, 10**6)
        assert (whole.lower, whole.cut) == (pytest.approx(truth), 0)
    assert cut > 15


def test_it_cuts_the_weak_factor_and_loses_what_that_factor_adds():
    def edge(a, b, coupling):
        return Factor((a, b), coupling * np.array([[1, -1], [-1, 1]]))

    triangles = [edge(k + a, k + b, 1.0) for k in (0, 3) for a, b in ((0, 1), (1, 2), (0, 2))]
    model = Model((2,) * 6, (*triangles, edge(2, 3, 0.1)))
    found = bound(model, 28)
    assert (found.blocks, found.cut) == (2, 1)
    assert ln_z(model) - found.lower == pytest.approx(math.log(math.cosh(0.1)), abs=1e-5)


def test_it_ends_a_run_as_a_step_that_a_file_keeps():
    model = generate_grid(GridSpec(rows=4, columns=4, coupling=0.5))
    rounds = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 2}
    trace = record(model, ibound=1, block_entries=100, block_ibound=3, beam_width=2, **rounds)
    check_run(trace)
    assert [step.kind for step in trace[-3:]] == [Kind.MEAN_FIELD, Kind.SEARCH, Kind.END]
    assert trace[-1].best_lower == trace[-3].mean_field.lower > trace[-4].best_lower
    (opened,) = runs_from_bytes(runs_to_bytes(trace)).traces.values()
    assert opened.steps == trace.steps


def test_refusals():
    with pytest.raises(LimitError, match="Blocks of 1,000,000 table entries need"):
        bound(generate_grid(GridSpec(rows=8, columns=8)), 10**6, memory=100)
    with pytest.raises(InputError, match="cannot serve MAP"):
        record(random_model(1), task="MAP", block_entries=10)


@pytest.mark.slow
def test_auto_takes_it_where_the_mass_is_spread_and_its_settings_repeat_it():
    model = generate_grid(GridSpec(rows=12, columns=24, coupling=0.5))
    found = solve(model, ibound=8, beam_width=10, time=4)
    assert_holds(found.lower, found.upper, exact(model).ln_z)
    assert found.lower_run.name.startswith("mean field") and found.max_region_variables <= 9
    assert record(model, **vars(found.lower_run.settings))[-1].best_lower == pytest.approx(
        found.lower
    )
