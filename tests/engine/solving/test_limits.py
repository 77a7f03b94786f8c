"""Scoring, preparing and measuring count towards the limits on time and memory."""

import multiprocessing
import threading
import tracemalloc

import numpy as np
import pytest

from engine import Factor, GridSpec, Kind, LimitError, Model, Settings, generate_grid, record, solve
from engine.assignments import annealer
from engine.bounds.kernels import exact as exact_kernels
from engine.clock import Clock, OutOfTime
from engine.run.driver import Driver
from engine.run.selection import Selector
from engine.run.state import State
from engine.solving.precompile import load_kernels
from engine.structure import moves

pytestmark = pytest.mark.slow

NO_ROUNDS = {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 0}


def star(leaves):
    tables = np.random.default_rng(0).normal(size=(leaves, 2, 2))
    return Model((2,) * (leaves + 1), tuple(Factor((0, v + 1), t) for v, t in enumerate(tables)))


def stop_after(monkeypatch, owner, name, calls):
    """A clock that runs out at that call of `owner.name`, and the list of all its calls."""
    stop, seen, original = threading.Event(), [], getattr(owner, name)

    def counted(*arguments, **keywords):
        seen.append(name)
        if len(seen) >= calls:
            stop.set()
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, name, counted)
    return Clock(None, stop), seen


def selector(model, settings, clock):
    return Selector(model, settings, Driver(model, settings, Clock()).state, clock)


def test_a_crowded_bucket_keeps_its_best_candidates_in_little_memory(monkeypatch):
    scoring = selector(star(300), Settings(order="centre-first", **NO_ROUNDS), Clock())
    monkeypatch.setattr("engine.run.selection._SCOPES", 10**9)
    every = scoring.rank([0])[0]
    monkeypatch.setattr("engine.run.selection._SCOPES", 1000)
    tracemalloc.start()
    best = scoring.rank([0])[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(every) == 300 and best == every[:19]
    assert peak < 10**6  # All of them take 7 MB.


def test_offering_moves_stops_with_the_clock(monkeypatch):
    clock, made = stop_after(monkeypatch, moves, "Move", 3)
    with pytest.raises(OutOfTime):
        selector(star(50), Settings(order="centre-first"), clock).rank([0])
    assert len(made) == 3


def test_exact_mutual_information_stops_with_the_clock(monkeypatch):
    clock, buckets = stop_after(monkeypatch, exact_kernels, "sum_first", 3)
    model = generate_grid(GridSpec(rows=5, columns=5))
    *_, end = Driver(model, Settings(2, "mi-exact"), clock).steps()
    assert len(buckets) == 3 and end.interrupted and end.lower < end.upper


def test_measuring_a_gain_stops_with_the_clock(monkeypatch):
    clock, rounds = stop_after(monkeypatch, State, "round", 3)
    settings = Settings(2, "lookahead", initial_rounds=0, move_rounds=1000)
    *_, end = Driver(generate_grid(GridSpec(rows=3, columns=3)), settings, clock).steps()
    assert len(rounds) == 3 and end.interrupted


def test_lookahead_leaves_room_for_its_copies():
    model = generate_grid(GridSpec(rows=4, columns=4))
    limit = round(3.4 * record(model, strategy="manual", **NO_ROUNDS)[-1].memory)
    trace = record(model, strategy="lookahead", memory=limit, **NO_ROUNDS)
    held = [2 * trace[i - 1].memory + s.memory for i, s in enumerate(trace) if s.kind is Kind.MOVE]
    assert held and max(held) <= limit


def test_annealing_stops_with_the_clock(monkeypatch):
    monkeypatch.setattr(annealer, "_LOOK_UPS", 1)
    clock, sweeps = stop_after(monkeypatch, annealer, "cool", 2)
    annealer.Annealer(star(20), 0, clock).cycle(5)
    assert len(sweeps) == 2


def test_too_many_states_are_refused_before_any_search(monkeypatch):
    with pytest.raises(LimitError, match="1,000,000,000,000 states"):
        Model((2, 10**12), ())
    load_kernels(Settings(start="assignment"))
    monkeypatch.setattr(annealer, "cool", None)
    with pytest.raises(LimitError, match="smallest join graph"):
        record(Model((4_000_000,) * 50, ()), start="assignment")


@pytest.mark.parametrize("schedule", ["buckets", "best-first", "batches"])
@pytest.mark.parametrize("strategy", ["mi", "scope", "merge-score"])
def test_a_result_says_whether_memory_ruled_out_moves(strategy, schedule):
    model = generate_grid(GridSpec("potts", rows=4, columns=4, states=6))
    given = {"schedule": schedule, **NO_ROUNDS}
    assert solve(model, strategy, ibound=4, memory="400KB", **given).memory_limited
    assert not solve(model, strategy, ibound=2, **given).memory_limited
    assert not solve(model, strategy, ibound=4, most_entries=2000, **given).memory_limited


def test_an_event_that_another_process_could_set_stops_a_run():
    (stop := multiprocessing.Event()).set()
    assert solve(generate_grid(GridSpec(rows=3, columns=3)), "mi", stop=stop).interrupted
