"""Whole jobs through the API and the command line, and how they grow with the model."""

import pickle
import tempfile
import threading
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.common import command, duration, grid, heading, public_model, row, timed
from benchmarks.rounds import our_round, partitioned, peer_round
from engine import (
    Kind,
    Model,
    Settings,
    make_order,
    read_model,
    record,
    run_steps,
    solve,
    write_model,
)

SMALL, LARGE = 40, 126


def peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def first_interval(model: Model) -> float:
    stop = threading.Event()
    return solve(model, ibound=4, on_progress=lambda _: stop.set(), stop=stop).seconds


def seconds_per_move(side: int, moves: int = 300) -> float:
    """The first moves of `mi`, each with its scoring and three rounds near it."""
    steps = run_steps(
        grid(side), Settings(order="min-fill", initial_rounds=0, move_rounds=3, reach="near")
    )
    made = (step for step in steps if step.kind is Kind.MOVE)
    next(made)
    return median(timed(partial(next, made)) for _ in range(moves))


def run() -> None:
    unit = peer_round(public_model("Grids_15.uai"), 4)
    heading(
        f"Whole jobs (a pyGMs round took {duration(unit)})", "Job", "Time", "pyGMs rounds", "Target"
    )

    def show(job: str, seconds: float, target: str = "–") -> None:
        row(
            job,
            duration(seconds),
            f"{seconds / unit:.2g}" if seconds < 10 * unit else f"{seconds / unit:.0f}",
            target,
        )

    thesis = partial(record, grid(10), initial_rounds=15, move_rounds=15, final_rounds=15)
    show("`mi`, 10×10, T = U = V = 15, with its trace", min(timed(thesis) for _ in range(3)), "1 s")
    show("The same with `gdd`", timed(partial(thesis, tightener="gdd")))
    large = grid(100)
    show("`auto`, 100×100: first interval", first_interval(large), "5 s")
    for side in (30, 100):
        show(f"A move and three rounds near it, {side}×{side}", seconds_per_move(side))
    with tempfile.TemporaryDirectory() as folder:
        tiny, ten = Path(folder, "tiny.uai"), Path(folder, "ten.uai")
        write_model(grid(3), tiny)
        write_model(grid(10), ten)
        command("solve", tiny)
        show("`solve`, 3×3, whole process", min(command("solve", tiny) for _ in range(3)), "1.5 s")
        hurried = ("solve", ten, "--ibound", 4, "--time", 0.1)
        show(
            "First start ever, compiling included",
            command(*hurried, NUMBA_CACHE_DIR=folder),
            "30 s",
        )
        study = ("study", "mi-vs-random", "--no-cache", "--models")
        command(*study, 2)  # It compiles its own kernels, once.
        show("`study mi-vs-random`, 50 models", command(*study, 50))
    bytes_used = peak(partial(solve, large, ibound=4, time=60))
    print(f"\n`auto` on 100×100 allocated at most {bytes_used / 1e6:.0f} MB. The target is 1,000.")


def run_growth() -> None:
    sizes = (f"{SMALL}×{SMALL}", f"{LARGE}×{LARGE}")
    heading("Ten times the variables", "Work", *sizes, "Time ratio", "Memory ratio", "Target")
    models = [grid(SMALL), grid(LARGE)]

    def show(name: str, seconds: list[float], sizes: list[int]) -> None:
        ratios = (f"{large / small:.1f}" for small, large in (seconds, sizes))
        row(name, *map(duration, seconds), *ratios, 13)

    def measure(name: str, works: list[Callable[[], object]]) -> None:
        show(name, [min(timed(work) for _ in range(3)) for work in works], list(map(peak, works)))

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.uai") for index in range(2)]
        for model, path in zip(models, paths, strict=True):
            write_model(model, path)
        measure("Reading", [partial(read_model, path) for path in paths])
    measure("Ordering by min-fill", [partial(make_order, model, "min-fill") for model in models])
    states = [partitioned(model, 4) for model in models]
    turns = [list(map(our_round, states)) for _ in range(3)]
    show("A round", list(map(min, *turns)), [state.memory for state in states])
    quiet = {"order": "row-by-row", "strategy": "manual", "schedule": "batches", "final_rounds": 0}
    steps = [len(pickle.dumps(record(model, initial_rounds=1, **quiet)[1])) for model in models]
    row(
        "A round's step in the trace",
        *(f"{size} B" for size in steps),
        "–",
        f"{steps[1] / steps[0]:.1f}",
        13,
    )
