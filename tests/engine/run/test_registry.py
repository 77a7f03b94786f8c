"""The same properties, at every step, for every strategy, tightener and choice of a run."""

import math

import pytest

from engine import STRATEGIES, TIGHTENERS, GridSpec, Kind, generate_grid, make_order, record
from engine.errors import InputError
from engine.run.choices import SCHEDULES, STARTS
from engine.run.settings import CHOICES
from tests.engine.oracle import assert_holds, check_run, ln_z, random_model, task_values

pytestmark = pytest.mark.slow

FEW = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 3}
# The share of zeros, and the strength of the tables.
KINDS = {"mild": (0.0, 2.0), "strong": (0.0, 50.0), "zeros": (0.12, 2.0), "harsh": (0.2, 50.0)}
ORDERS = ("cheapest", "centre-first", "row-by-row")
EVERY_CHOICE = [(f, n) for f, names in CHOICES.items() for n in names if n != "MMAP"]
UNFIT_TO_MAXIMISE = {"mi-exact", "merge-score-lower", "gdd", "gdd-2016"}


def models(kind, first, count):
    zeros, strength = KINDS[kind]
    for seed in range(first, first + count):
        yield seed, random_model(seed, zeros, strength)
    spec = GridSpec(rows=3, columns=3, seed=first, coupling=strength, zeros=zeros)
    yield first + 1, generate_grid(spec)


def check(model, seed, **settings):
    trace = record(model, ibound=1 + seed % 3, order=ORDERS[seed // 2 % 3], **FEW, **settings)
    check_run(trace)
    if ln_z(model) == -math.inf:
        assert (
            trace.settings.zeros == "plain" or trace.settings.side == "upper" or trace[-1].why_zero
        )
    elif trace.settings.zeros == "drop" and trace.settings.side != "upper":
        assert math.isfinite(trace[-1].lower)
        assert trace.settings.start == "upper" or all(math.isfinite(step.lower) for step in trace)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_step_of_every_strategy(strategy, kind):
    for seed, model in models(kind, 10 * list(STRATEGIES).index(strategy), 3):
        check(model, seed, strategy=strategy, schedule=list(SCHEDULES)[seed // 3 % 3])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("field", "name"), EVERY_CHOICE)
def test_every_step_under_every_choice(field, name, kind):
    for seed, model in models(kind, 500 + 7 * len(field + name), 3):
        check(model, seed, strategy=("mi", "recombine")[seed % 2], **{field: name})


def asked(task, seed):
    return {"task": task, "query": [1, 4, 2, 0, 5][: 1 + seed % 5] if task == "MMAP" else ()}


@pytest.mark.parametrize("task", ["MAP", "MMAP"])
@pytest.mark.parametrize(
    ("field", "name"),
    [("strategy", n) for n in STRATEGIES] + [c for c in EVERY_CHOICE if c[0] != "task"],
)
def test_every_step_of_the_tasks_that_maximise(field, name, task):
    if name in UNFIT_TO_MAXIMISE:
        with pytest.raises(InputError, match=f"{name}.*cannot serve {task}"):
            record(random_model(1), **{field: name}, **asked(task, 0))
        return
    for rank, kind in enumerate(KINDS):
        seed, model = list(models(kind, 11 * len(name) + len(field) + rank, 1))[rank == 1]
        more = {"schedule": list(SCHEDULES)[seed % 3], "beam_width": (None, 1, 3)[rank % 3]}
        check(model, seed, **more | {field: name}, **asked(task, seed))


@pytest.mark.parametrize("task", ["MAP", "MMAP"])
@pytest.mark.parametrize("tightener", sorted(TIGHTENERS.keys() - UNFIT_TO_MAXIMISE))
def test_full_width_finds_the_best_assignment(tightener, task):
    for seed in range(8):
        model = random_model(seed, zeros=0.05 * (seed % 2), variables=7)
        settings = {"tightener": tightener, "start": "cold", **asked(task, seed)}
        trace = record(model, ibound=6, **settings, **FEW)
        best = task_values(model, trace.settings).max()
        assert trace[-1].lower == pytest.approx(best, abs=1e-9)
        assert trace[-1].best_upper == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("task", ["MAP", "MMAP"])
@pytest.mark.parametrize("kind", KINDS)
def test_cooling_to_the_end_never_crosses(kind, task):
    for seed, model in models(kind, 60, 1):
        rounds = FEW | {"final_rounds": 600}
        trace = record(model, ibound=1, order="centre-first", **asked(task, seed), **rounds)
        best = task_values(model, trace.settings).max()
        assert_holds(trace[-1].best_lower, trace[-1].best_upper, best)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("tightener", TIGHTENERS)
def test_every_tightener_from_every_start(tightener, start):
    for kind in KINDS:
        for seed, model in models(kind, 900, 1):
            check(model, seed, tightener=tightener, start=start)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_full_width_is_exact_where_declared(strategy, schedule):
    gaps = []
    for seed in range(4):
        model = random_model(seed, zeros=0.05 * (seed % 2), variables=7)
        ibound = max(make_order(model, "min-fill").width, 1)
        end = record(
            model, strategy=strategy, schedule=schedule, order="min-fill", ibound=ibound, **FEW
        )[-1]
        assert_holds(end.lower, end.upper, ln_z(model))
        gaps.append(end.upper - end.lower if end.upper > end.lower else 0.0)
    assert (max(gaps) < 1e-9) == STRATEGIES[strategy].exact_at_full_width


@pytest.mark.parametrize("tightener", TIGHTENERS)
def test_full_width_is_exact_under_every_tightener(tightener):
    model = random_model(1, variables=7)
    end = record(model, tightener=tightener, ibound=6, **FEW)[-1]
    assert end.lower == pytest.approx(ln_z(model), abs=1e-9)
    assert end.upper == pytest.approx(ln_z(model), abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tightener", TIGHTENERS)
def test_ten_thousand_rounds_never_cross(tightener, kind):
    for seed, model in models(kind, 40, 1):
        start = ("cold", "assignment")[seed % 2]
        rounds = FEW | {"final_rounds": 10_000}
        trace = record(
            model, ibound=2, order="centre-first", tightener=tightener, start=start, **rounds
        )
        assert trace[-1].why_zero or sum(step.kind is Kind.ROUND for step in trace) >= 10_000
        assert not any(math.isnan(step.lower) or math.isnan(step.upper) for step in trace)
        assert_holds(trace[-1].best_lower, trace[-1].best_upper, ln_z(model))


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_dropped_states_never_carry_the_lower_bound_across(first):
    for seed in range(first, first + 100):
        model = random_model(seed, zeros=0.05 + 0.05 * (seed % 4), variables=7)
        rounds = FEW | {"final_rounds": 60}
        start = list(STARTS)[seed % 3]
        end = record(model, ibound=1 + seed // 3 % 3, strategy="random", start=start, **rounds)[-1]
        assert_holds(end.best_lower, end.best_upper, exact := ln_z(model))
        assert math.isfinite(end.lower) == math.isfinite(exact)
