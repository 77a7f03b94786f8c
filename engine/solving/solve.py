"""Whole runs in one call."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Kind, Step
from engine.run.trace import Trace


@dataclass(frozen=True)
class Result:
    """The tightest bounds of a run, in natural logs, and what they cost.

    `seconds` leaves out loading the compiled kernels. `width` is that of the order.
    """

    lower: float
    upper: float
    seconds: float
    rounds: int
    moves: int
    max_region_variables: int
    table_entries: int
    memory: int
    width: int
    timed_out: bool


def solve(model: Model, on_step: Callable[[Step], None] | None = None, **settings: Any) -> Result:
    """Bound ln Z. The keywords are the fields of `Settings`. No step is kept."""
    chosen = Settings(**settings)
    load_kernels(chosen.tightener)
    started, moves, widest, width = time.perf_counter(), 0, 0, 0
    for step in run_steps(model, chosen):
        if step.order is not None:
            width = step.order.width
        if step.change is not None:
            moves += step.kind is Kind.MOVE
            widest = max([widest, *(len(region.scope) for region in step.change.added)])
        if on_step is not None:
            on_step(step)
    return Result(
        lower=step.best_lower,
        upper=step.best_upper,
        seconds=time.perf_counter() - started,
        rounds=step.rounds,
        moves=moves,
        max_region_variables=widest,
        table_entries=step.entries,
        memory=step.memory,
        width=width,
        timed_out=step.timed_out,
    )


def record(model: Model, **settings: Any) -> Trace:
    """Run like `solve`, and keep every step."""
    chosen = Settings(**settings)
    load_kernels(chosen.tightener)
    return Trace(model, chosen, run_steps(model, chosen))


_loaded: set[str] = set()


def load_kernels(tightener: str = "gradient") -> None:
    """Compile a run's kernels, or read them from the cache, so that no time limit pays for it."""
    if tightener not in _loaded:
        settings = Settings(ibound=1, tightener=tightener, initial_rounds=3, final_rounds=0)
        for _ in run_steps(generate_grid(GridSpec(rows=2, columns=2)), settings):
            pass
        _loaded.add(tightener)
