"""Jobs on large inputs, each beside version 0.2.0 on the same input in the same run."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import duration, grid, heading, public_model, released, row
from benchmarks.rounds import peer_round
from engine import Factor, Model, write_model

# Both versions run this. A `job` is first tried on a small grid, so that no compiling is timed.
_PROGRAM = """
import threading, time
from engine import GridSpec, Kind, Settings, generate_grid, read_model, record, solve
from engine.clock import Clock
from engine.run.driver import Driver

def interval(lower, upper):
    return f"{lower:,.1f} to {upper:,.1f}"

def trace(model):
    steps = record(model, **settings).steps
    settled = sum(step.kind is Kind.SETTLE for step in steps)
    cut = f", cut short after {settled} buckets" * steps[-1].timed_out
    return interval(steps[-1].best_lower, steps[-1].best_upper) + cut

def first_bounds(model):
    def note(progress):
        if progress.lower > -float("inf") and not stop.is_set():
            stop.set()
            ended[:] = time.perf_counter(), time.process_time()
            found.append(interval(progress.lower, progress.upper))

    stop, found = threading.Event(), []
    solve(model, ibound=4, time=60, on_progress=note, stop=stop)
    return found[0]

def batches(model):
    steps, seconds, moves = Driver(model, Settings(**settings), Clock()).steps(), 0.0, 0
    while True:
        started = time.perf_counter()
        if (step := next(steps, None)) is None:
            return seconds / max(moves, 1)
        seconds += (time.perf_counter() - started) * (step.kind in (Kind.SELECT, Kind.MOVE))
        moves += (1 + len(step.others)) * (step.kind is Kind.MOVE)

def one_round(model):
    steps, seconds = Driver(model, Settings(**settings), Clock()).steps(), []
    next(step for step in steps if step.kind is Kind.ROUND)
    for _ in range(10):
        started = time.perf_counter()
        next(steps, None)
        seconds.append(time.perf_counter() - started)
    return sorted(seconds)[5]

work, ended = globals()[job], []
work(generate_grid(GridSpec(rows=6, columns=6)))
started, used = time.perf_counter(), time.process_time()
found = work(model if path is None else read_model(path))
wall, cpu = ended or (time.perf_counter(), time.process_time())
answer = found, wall - started, cpu - used
"""
_BATCHES = {"schedule": "batches", "reach": "everywhere", "order": "min-fill", "start": "cold"}


def complete_graph(count: int) -> Model:
    pairs = list(itertools.combinations(range(count), 2))
    couplings = np.random.default_rng(count).uniform(-0.3, 0.3, len(pairs))
    tables = couplings[:, None, None] * np.array([[1, -1], [-1, 1]])
    return Model((2,) * count, tuple(map(Factor, pairs, tables)))


def _now(job: str, model: Model, path: str | None = None, **settings: object) -> Any:
    names = {"job": job, "model": model, "path": path, "settings": settings}
    exec(_PROGRAM, names)
    return names["answer"]


def _then(job: str, model: Model, path: str | None = None, **settings: object) -> Any:
    return released(_PROGRAM, model, job=job, path=path, settings=settings)


def _whole(name: str, target: str, old: Any, new: Any) -> None:
    faster = f"{old[1] / new[1]:.1f}", f"{old[2] / new[2]:.1f}"
    row(name, duration(old[1]), duration(new[1]), *faster, target, old[0], new[0])


def run() -> None:
    columns = (
        "0.2.0",
        "Now",
        "Times faster",
        "In CPU time",
        "Target",
        "0.2.0's bounds",
        "Bounds now",
    )
    heading("Beside version 0.2.0", "Job", *columns)
    both = (_then, _now)
    _whole("`mi` on 30×30, with its trace", "2.5", *(f("trace", grid(30)) for f in both))
    thesis = {"tightener": "gdd", "initial_rounds": 15, "move_rounds": 15, "final_rounds": 15}
    times = (f("trace", grid(10), None, **thesis) for f in both)
    _whole("`gdd` on 10×10, T = U = V = 15", "3", *times)
    with tempfile.TemporaryDirectory() as folder:
        write_model(grid(316), path := str(Path(folder, "large.uai")))
        times = (f("first_bounds", grid(2), path) for f in both)
        _whole("First bounds on 316×316, reading included", "3", *times)
    old, new = _then("trace", complete_graph(200), time=20), _now("trace", complete_graph(200))
    times_taken = duration(old[1]), duration(new[1])
    row("`mi` on a complete graph of 200", *times_taken, "–", "–", "60 s", old[0], new[0])
    run_moves()
    run_matching()


def run_moves() -> None:
    heading(
        "Choosing and applying a move, in batches on 34×34", "Run", "0.2.0", "Now", "Times faster"
    )
    few = _BATCHES | {"initial_rounds": 5, "move_rounds": 2, "final_rounds": 0}
    runs: dict[str, dict[str, Any]] = {
        "`merge-score`, i-bound 4, all buckets at once": {"strategy": "merge-score", "batch": 1.0},
        "`recombine`, i-bound 6, upper bound, 50 batches": {
            "strategy": "recombine",
            "ibound": 6,
            "side": "upper",
            "most_moves": 50,
        },
    }
    for name, settings in runs.items():
        old, new = (f("batches", grid(34), None, **few | settings)[0] for f in (_then, _now))
        row(name, duration(old), duration(new), f"{old / new:.1f}")


def run_matching() -> None:
    columns = ("pyGMs", "0.2.0", "Now", "0.2.0, times pyGMs", "Now, times pyGMs", "Target")
    heading("A `fixed-point` round on Grids_15", "i", *columns)
    model = public_model("Grids_15.uai")
    settings: dict[str, Any] = {"strategy": "scope", "tightener": "fixed-point", "side": "upper"}
    settings |= {"order": "min-fill", "reach": "near", "start": "cold"}
    settings |= {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 12}
    for ibound, target in ((12, 120), (16, 40)):
        theirs = peer_round(model, ibound)
        ours = [f("one_round", model, None, ibound=ibound, **settings)[0] for f in (_then, _now)]
        row(ibound, *map(duration, (theirs, *ours)), *(f"{theirs / t:.0f}" for t in ours), target)
