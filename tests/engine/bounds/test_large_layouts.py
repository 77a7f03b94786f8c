"""What only large join graphs get: packing, and passes on two threads. Here small ones get it."""

import numpy as np
import pytest

from engine import TIGHTENERS, GridSpec, Kind, Side, Trace, generate_grid, record
from engine.bounds.storage.parallel import split_for_threads
from engine.run.steps import Phase
from tests.engine.oracle import check_run, random_model

pytestmark = pytest.mark.slow

FEW = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 4}
GRID = generate_grid(GridSpec("random", 6, 6, states=3, zeros=0.03))


@pytest.fixture
def packing(monkeypatch):
    monkeypatch.setattr("engine.run.state.LARGE_MODEL", 0)


@pytest.mark.parametrize("start", ["cold", "upper"])
@pytest.mark.parametrize("tightener", TIGHTENERS)
def test_packed_runs_hold_against_brute_force(packing, tightener, start):
    for seed in range(4):
        model = random_model(seed, zeros=0.05 * (seed % 2), variables=9)
        settings = {"tightener": tightener, "start": start, "order": "centre-first"}
        trace = record(model, ibound=2, strategy="recombine", **settings, **FEW)
        check_run(trace)
        assert trace[-1].memory < max(step.memory for step in trace)


def test_packing_keeps_every_number_and_moves_can_follow_it(packing):
    trace = record(GRID, ibound=2, strategy="recombine", **FEW | {"final_rounds": 0})
    moves = [index for index, step in enumerate(trace) if step.kind is Kind.MOVE]
    loose = trace.state_at(moves[-5] - 1)
    (packed := loose.copy()).compact()
    assert packed.memory < loose.memory and not packed.layout.has_gaps
    for index in moves[-5:]:
        for side in Side:
            assert packed.value(side) == loose.value(side)
            for region in loose.graph.regions.values():
                beliefs = (state.bounds[side].belief(region) for state in (packed, loose))
                np.testing.assert_array_equal(*beliefs)
        for state in (packed, loose):
            state.apply(trace[index].change)
            state.restrict_beliefs()


def test_a_run_that_was_not_packed_is_replayed_as_it_went(monkeypatch):
    trace = record(GRID, ibound=2, reach="everywhere", **FEW)
    monkeypatch.setattr("engine.run.state.LARGE_MODEL", 0)
    state = Trace(GRID, trace.settings, trace.steps).state_at(-1)
    assert trace[-2].phase is Phase.FINAL and state.layout.has_gaps
    assert (state.value(Side.LOWER), state.value(Side.UPPER)) == (trace[-1].lower, trace[-1].upper)


@pytest.mark.parametrize("tightener", ["gradient", "fixed-point"])
def test_two_threads_give_the_numbers_of_one(monkeypatch, tightener):
    settings = {"ibound": 3, "strategy": "scope", "tightener": tightener} | FEW
    alone = record(GRID, **settings)
    monkeypatch.setattr("engine.bounds.storage.layout.worth_splitting", lambda graph: True)
    assert record(GRID, **settings).steps == alone.steps


def test_halves_share_out_every_region_once_and_about_evenly():
    layout = record(GRID, ibound=3, strategy="scope", **FEW).state_at(-1).layout
    parts = [part["regions"] for part in split_for_threads(layout.graph, layout.row)]
    assert sorted(np.concatenate(parts)) == sorted(map(layout.row, layout.graph.regions.values()))
    rows = layout.wiring.regions
    first, second, _ = (int((rows["states"] * rows["width"])[part].sum()) for part in parts)
    assert 0.7 < first / second < 1.4


@pytest.mark.parametrize("side", Side)
def test_a_pass_near_a_bucket_allows_for_the_rounding_in_all_buckets(side):
    state = record(GRID, ibound=2, reach="near", **FEW).state_at(-1)
    bound, order = state.bounds[side], state.graph.order
    split = next(v for v in order if state.graph.pieces(v) > 1)
    first, second = (shift.span for shift in state.layout.shifts_of(split)[:2])
    with bound.writing() as numbers:
        numbers.parameters[first.start] += 1e9
        numbers.parameters[second.start] -= 1e9
    whole = bound.value, bound.allowance, bound.numbers.parameters.tolist()
    for bucket in (split, order[-1]):
        state.restrict_beliefs([bucket])
        assert (bound.value, bound.allowance, bound.numbers.parameters.tolist()) == whole


@pytest.mark.parametrize("seed", range(4))
def test_matching_gives_the_same_numbers_whether_or_not_beliefs_were_asked_for(seed):
    model = generate_grid(GridSpec("random", 6, 6, states=2 + seed % 2, zeros=0.03 * seed))
    plain = record(model, ibound=3, tightener="fixed-point", **FEW).state_at(-1)
    asked = plain.copy()
    for _ in range(3):
        for bound in asked.bounds.values():
            bound.evaluate()
        plain.round(), asked.round()
        assert [*map(plain.value, Side)] == [*map(asked.value, Side)]
