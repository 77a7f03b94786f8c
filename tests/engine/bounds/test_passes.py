"""The kernels' arithmetic, against calculus and against numpy."""

import numba
import numpy as np
import pytest

from engine import GridSpec, Side, generate_grid, record
from engine.bounds.kernels.vector_math import exp, log
from tests.engine.oracle import assert_sound, formula, ln_z, marginal, random_model


def state_of(model, **settings):
    rounds = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 1}
    return record(model, strategy="recombine", **rounds | settings).state_at(-1)


def slope(bound, name, index, step=1e-6):
    values, kept = [], getattr(bound.numbers, name)[index]
    for sign in (1, -1, 0):
        with bound.writing() as numbers:
            getattr(numbers, name)[index] = kept + sign * step
        values.append(bound.value)
    return (values[0] - values[1]) / (2 * step)


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 5, 6])
def test_gradients_match_finite_differences(seed, side):
    model = random_model(seed, zeros=0.04 * (seed % 2), variables=8)
    state = state_of(model, ibound=2, order="centre-first", most_moves=2)
    bound, layout = state.bounds[side], state.layout
    assert len(state.graph.regions) > len(state.graph.order) and np.isfinite(bound.value)
    gradient, beliefs = bound.evaluate().gradient.copy(), bound.evaluate().beliefs.copy()
    for parameters in layout.parameters.values():
        for index in range(parameters.span.start, parameters.span.stop):
            found = slope(bound, "parameters", index, 1e-7)
            assert gradient[index] == pytest.approx(found, abs=1e-6)
    for place in layout.places.values():
        for index in range(place.table.start, place.table.stop):
            found = slope(bound, "tables", index, 1e-7)
            assert beliefs[index] == pytest.approx(found, abs=1e-6)


@pytest.mark.parametrize(
    ("states", "shape", "ibound"), [(2, (5, 14), 12), (3, (8, 8), 6), (11, (4, 4), 3)]
)
@pytest.mark.slow
def test_large_tables_follow_the_formula(states, shape, ibound):
    model = generate_grid(GridSpec("random", *shape, states=states, zeros=0.02))
    state = state_of(
        model,
        ibound=ibound,
        order="row-by-row",
        schedule="batches",
        most_moves=ibound + 2,
        batch=1.0,
    )
    assert max(state.graph.size(region.scope) for region in state.graph.regions.values()) > 1000
    for bound in state.bounds.values():
        assert bound.value == pytest.approx(formula(bound), abs=1e-8)
        gradient = bound.evaluate().gradient
        for parameters in state.layout.parameters.values():
            for r, scope, span in parameters.shifts:
                region = state.graph.regions[r]
                others = tuple(k for k, v in enumerate(region.scope) if v not in scope)
                belief = bound.belief(region)
                assert belief.sum() == pytest.approx(1)
                np.testing.assert_allclose(gradient[span], belief.sum(others).ravel(), atol=1e-12)


def test_a_junction_trees_beliefs_are_the_marginals():
    model = random_model(4)
    state = state_of(model, ibound=6)
    assert_sound(model, state)
    for bound in state.bounds.values():
        for region in state.graph.regions.values():
            np.testing.assert_allclose(
                bound.belief(region), marginal(model, *region.scope), atol=1e-12
            )


def test_huge_logs_stay_on_their_side():
    for seed in range(10):
        model = random_model(seed, strength=1e12)
        state = state_of(model, ibound=2, final_rounds=200)
        assert state.value(Side.LOWER) <= ln_z(model) <= state.value(Side.UPPER)


@numba.njit
def _both(x, y):
    return np.array([exp(v) for v in x]), np.array([log(v) for v in y])


@pytest.mark.slow
def test_exp_and_log_are_accurate_to_a_few_units_in_the_last_place():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.uniform(-700, 700, 50_000), rng.uniform(-1, 1, 50_000), [0.0]])
    y = np.concatenate([np.exp(x), 1 + rng.uniform(-1e-6, 1e-6, 1000)])
    exps, logs = _both(x, y)
    np.testing.assert_array_max_ulp(exps, np.exp(x), 2)
    np.testing.assert_array_max_ulp(logs, np.log(y), 2)


def test_a_bound_cannot_be_changed_behind_its_cached_value():
    for bound in state_of(random_model(1), ibound=1).bounds.values():
        region = next(iter(bound.layout.graph.regions.values()))
        for array in (bound.table(region), bound.weights(region.bucket), bound.evaluate().tables):
            with pytest.raises(ValueError, match="read-only"):
                array[...] = 0.0
        before = bound.value
        with bound.writing() as numbers:
            numbers.tables[bound.layout.places[region.id].table] += 1.0
        assert bound.value == pytest.approx(before + 1.0)


def test_fixed_point_rounds_do_not_depend_on_whether_beliefs_were_looked_at():
    settings = {"tightener": "fixed-point", "ibound": 3, "order": "min-fill"}
    unseen = state_of(generate_grid(GridSpec("random", 6, 6)), **settings)
    seen = unseen.copy()
    for _ in range(3):
        for bound in seen.bounds.values():
            bound.evaluate()
        seen.round()
        unseen.round()
    for side in Side:
        assert seen.value(side) == unseen.value(side)
        for region in seen.graph.regions.values():
            beliefs = (state.bounds[side].belief(region) for state in (seen, unseen))
            np.testing.assert_array_equal(*beliefs)
