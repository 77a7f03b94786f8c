"""MAP, marginal MAP and marginals from `exact`, `auto` and the beam, against brute force."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine import (
    Factor,
    GridSpec,
    InputError,
    Model,
    Settings,
    Side,
    exact,
    from_arrays,
    generate_grid,
    named_assignment,
    record,
    runs_from_bytes,
    runs_of,
    runs_to_bytes,
    solve,
)
from engine.bounds.exact import restored
from engine.bounds.slicing import Slicing, sliced_exact
from engine.clock import Clock
from engine.insight.inspector import Inspector, Question
from engine.run.refine import refined
from engine.search.heuristic import Heuristic
from engine.search.marginals import Marginals
from engine.structure.orders import ORDERS, make_order
from tests.engine.oracle import (
    assert_holds,
    assert_value_of,
    ln_z,
    marginal,
    random_model,
    task_values,
)

FEW = {"initial_rounds": 3, "move_rounds": 1, "final_rounds": 3}
WEATHER = from_arrays(
    [(["sky", "grass"], [[4, 0], [3, 3]])], states={"sky": ["sun", "rain"], "grass": ["dry", "wet"]}
)


def questions(count, variables=8):
    for seed in range(count):
        model = random_model(seed, 0.06 * (seed % 4), (2.0, 30.0)[seed % 5 == 0], variables)
        query = np.random.default_rng(seed).permutation(variables)[: 1 + seed % variables]
        yield model, {"task": "MAP"} if seed % 2 else {"task": "MMAP", "query": query}


def assert_inside(bounds, estimates, model):
    for v in model.free:
        p, (low, high) = marginal(model, v), bounds[v].T
        assert (low <= p + 1e-12).all() and (p <= high + 1e-12).all()
        assert (low <= estimates[v]).all() and (estimates[v] <= high).all()
        assert estimates[v].sum() == pytest.approx(1)


def test_max_and_sum_give_different_answers():
    best, summed = solve(WEATHER, task="MAP"), solve(WEATHER, task="mmap", query="sky")
    assert named_assignment(WEATHER, best.assignment) == {"sky": "sun", "grass": "dry"}
    assert (best.lower, best.optimal) == (pytest.approx(math.log(4)), True)
    assert (summed.assignment, summed.upper) == ((1, None), pytest.approx(math.log(6)))
    assert best.marginals is None and not solve(WEATHER).optimal


def test_exact_elimination_plain_simplified_and_sliced():
    for model, asked in questions(80):
        settings = Settings(**asked, simplify="on")
        best, simplified = task_values(model, settings).max(), settings.simplified(model)
        simple = simplified.model
        sliced = tuple(v for v in simple.free if v in simple.maximised)[:2]
        slicing = Slicing(make_order(simple), sliced, 0, 10**8)
        in_slices = restored(sliced_exact(simple, slicing, Clock()), simplified)
        for found in (exact(model, **asked), in_slices):
            assert found.value == pytest.approx(best, abs=1e-9)
            assert_value_of(found.assignment, found.value, model, settings)


def test_slices_give_the_marginals():
    model = random_model(4, zeros=0.05, variables=8)
    found = sliced_exact(model, Slicing(make_order(model), model.free[:2], 0, 10**8, True), Clock())
    for v in model.free:
        np.testing.assert_allclose(found.marginals[v], marginal(model, v), atol=1e-12)


@pytest.mark.parametrize("width", [1, 2, 5, 10_000])
def test_a_beam_of_any_width_holds_and_a_wide_one_closes(width):
    for model, asked in questions(30):
        trace = record(model, ibound=1, start="cold", beam_width=width, **FEW, **asked)
        end, best = trace[-1], task_values(model, trace.settings).max()
        assert_holds(end.best_lower, end.best_upper, best)
        assert_value_of(trace.assignment_at(-1), end.best_lower, model, trace.settings)
        assert math.isfinite(end.best_lower) == math.isfinite(best)
        assert width < 10_000 or end.best_upper <= end.best_lower + 1e-9


@pytest.mark.slow
def test_auto_proves_the_best_assignment_and_its_settings_repeat_it():
    for model, asked in questions(16, variables=9):
        found, settings = solve(model, ibound=1, time=5, **asked), Settings(**asked)
        assert_holds(found.lower, found.upper, best := task_values(model, settings).max())
        assert_value_of(found.assignment, found.lower, model, settings)
        assert found.optimal == math.isfinite(best) == (found.why_zero is None)
        if found.optimal and not found.exact:
            again = record(model, **vars(found.lower_run.settings))
            assert again[-1].best_lower == pytest.approx(found.lower)
            runs = runs_from_bytes(runs_to_bytes(runs_of(found, model)))
            assert runs.auto.assignment == found.assignment


def test_a_run_keeps_its_task_in_a_file_and_can_be_refined_and_inspected():
    model = generate_grid(GridSpec(rows=4, columns=4, seed=2, coupling=3.0))
    trace = record(model, task="MMAP", query=["x5", 6, 9], ibound=1, start="cold")
    (opened,) = runs_from_bytes(runs_to_bytes(trace)).traces.values()
    assert opened.settings.query == (5, 6, 9) and opened.steps == trace.steps
    searched, truth = refined(opened, 1000), exact(model, task="MMAP", query=[5, 6, 9])
    assert searched.assignment_at(-1) == truth.assignment
    assert searched[-1].best_upper == pytest.approx(truth.value)
    (inspector := Inspector(opened)).answer(Question(len(trace) - 1, slack=True, messages=True))
    assert inspector.drift is None


def test_a_maximised_bucket_has_weight_zero_and_its_scores_are_not_blind():
    trace = record(generate_grid(GridSpec(rows=4, columns=4)), task="MAP", order="centre-first")
    assert {weights.upper for step in trace for weights in step.weights} == {0.0}
    assert max(step.chosen.score for step in trace if step.chosen) > 1e-3


def test_a_large_model_is_compacted_and_tightened_near_its_moves():
    model = generate_grid(GridSpec(rows=3, columns=180, seed=1))
    trace = record(model, task="MAP", strategy="scope", ibound=2, order="row-by-row", **FEW)
    assert_holds(trace[-1].lower, trace[-1].upper, exact(model, task="MAP").value)
    assert any(step.compacted for step in trace) and trace[-1].upper < trace[0].upper
    assert trace.state_at(-1).value(Side.UPPER) == trace[-1].upper


@pytest.mark.parametrize("name", ORDERS)
def test_named_orders_sum_first(name):
    model = generate_grid(GridSpec(rows=3, columns=3))
    order = record(model, task="MMAP", query=[0, 4], order=name, **FEW).order
    assert set(order.variables[-2:]) == {0, 4}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"task": "MMAP", "query": ["sky"], "order": [0, 1]}, "over sky before it sums over grass"),
        ({"task": "MMAP"}, "needs a query"),
        ({"task": "MAP", "query": [0]}, "A query goes with"),
        ({"task": "MMAP", "query": [2]}, "names variable 2"),
        ({"task": "MMAP", "query": ["ski"]}, "no variable 'ski'"),
        ({"task": "best"}, "Choose from: PR"),
    ],
)
def test_bad_questions_are_refused(given, message):
    for work in (solve, record, exact):
        with pytest.raises(InputError, match=message):
            work(WEATHER, **given)


@pytest.mark.parametrize("strategy", ["auto", "mi"])
@pytest.mark.parametrize("task", ["MAP", "MMAP", "MAR"])
def test_a_model_with_nothing_left_to_choose(task, strategy):
    model = WEATHER.observe({"sky": "rain", "grass": "wet"})
    found = solve(model, strategy, task=task, query=["sky"] * (task == "MMAP"))
    assert found.lower == pytest.approx(math.log(3)) == found.upper
    assert found.assignment == {"MAP": (1, 1), "MMAP": (1, None), "MAR": None}[task]
    assert task != "MAR" or found.marginals[0].tolist() == [0, 1]
    assert solve(Model((), ()), strategy, task=task.replace("MM", "M")).upper == pytest.approx(0)


@pytest.mark.parametrize("width", [1, 2, 5, 10_000])
def test_every_marginal_lies_in_its_interval(width):
    widths = []
    for seed, (model, _) in enumerate(questions(30)):
        found = solve(model, "scope", task="MAR", ibound=1, beam_width=width, seed=seed, **FEW)
        if ln_z(model) == -math.inf:
            assert found.marginals is None and found.marginal_bounds is None
            continue
        assert_inside(found.marginal_bounds, found.marginals, model)
        widths.append(max(np.diff(found.marginal_bounds[v]).max() for v in model.free))
    assert max(widths) < 1e-8 if width == 10_000 else min(widths) < 0.5


def test_estimated_marginals_converge_with_a_beam_of_two_states():
    model = random_model(9, zeros=0.05, variables=8)
    trace = record(model, ibound=1, **FEW)
    heuristic, found = Heuristic(trace.state_at(-1).bounds["upper"], whole=True), Marginals(model)
    for seed in range(1500):
        found.estimate_by(heuristic, 2, trace[0].assignment, seed, Clock())
    for v in model.free:
        np.testing.assert_allclose(found.estimates(None)[v], marginal(model, v), atol=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("simplify", ["on", "off"])
def test_auto_bounds_the_marginals(simplify):
    for model, _ in questions(8, variables=9):
        found = solve(model, task="MAR", query=[1], ibound=1, time=2, simplify=simplify)
        assert_holds(found.lower, found.upper, ln_z(model))
        if found.why_zero is None:
            assert_inside(found.marginal_bounds, found.marginals, model)
            kept = runs_from_bytes(runs_to_bytes(runs_of(found, model))).auto.marginals
            assert [p for _, p, _ in kept[1]] == found.marginals[1].tolist()


@pytest.mark.slow
def test_a_named_variable_gets_a_narrow_interval_where_the_rest_cannot():
    """Simplifying removes the unobserved part of this network. A search must cover it."""
    rng, side = np.random.default_rng(0), 12
    factors = [Factor((0,), np.log([0.3, 0.7]))]
    for v in range(1, side * side):
        parents = [u for u in (v - 1, v - side) if u >= 0]
        factors.append(Factor((*parents, v), np.log(rng.dirichlet([2, 2], [2] * len(parents)))))
    model = Model((2,) * side**2, tuple(factors), evidence={1: 0})
    found = solve(model, task="MAR", query=[0], ibound=2, beam_width=2, time=2)
    truth = exact(model, marginals=True).marginals[0]
    np.testing.assert_allclose(found.marginal_bounds[0], np.stack([truth, truth], 1), atol=1e-6)
    assert np.diff(found.marginal_bounds[-1]).min() > 0.1


def test_bounds_from_conditioning_hold_whatever_their_slack():
    rng, model = np.random.default_rng(0), Model((3,), ())
    for _ in range(300):
        logs = np.where(rng.random(3) < 0.2, -np.inf, rng.normal(0, 10 ** rng.uniform(0, 3), 3))
        logs[rng.integers(3)], (below, above) = 0.0, rng.exponential(rng.choice([1e-9, 1]), (2, 3))
        (found := Marginals(model)).condition_on(0, logs - below, logs + above, logs)
        truth = replace(model, factors=(Factor((0,), logs),))
        assert_inside(found.bounds(), found.estimates(None), truth)


def test_the_inspector_bounds_the_marginals_at_any_step():
    model = random_model(2, variables=8)
    inspector = Inspector(record(model, ibound=1, **FEW))
    reading = inspector.answer(Question(0, marginals=True))
    assert_inside(reading.marginal_bounds, reading.search_marginals, model)
