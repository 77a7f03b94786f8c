"""Compiling kernels, or reading them from the cache, before a time limit starts to count."""

from dataclasses import replace
from functools import cache

import numba
import numpy as np

from engine.bounds.assignment import decode
from engine.bounds.exact import exact
from engine.bounds.mean_field import mean_field
from engine.bounds.side import Side
from engine.clock import Clock
from engine.collector import collector_slowed
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model
from engine.model.stand_ins import zero_stand_ins
from engine.run.driver import Driver
from engine.run.settings import Settings
from engine.search.beam import Beam
from engine.search.heuristic import Heuristic
from engine.search.sampling import log_weights
from engine.structure.orders import make_order


@collector_slowed()
def load_kernels(settings: Settings, model: Model | None = None) -> None:
    """Those that a run with `settings` needs, on `model` or else on one without zeros."""
    settings.check_names()
    if numba.config.DISABLE_JIT:
        return
    zeros = model is not None and zero_stand_ins(model).has_zeros
    usual = replace(settings, **{name: getattr(Settings, name) for name in settings.plugins})
    load_order_kernel()
    _precompile(usual.strategy, usual.tightener, settings.start, zeros)
    if settings.block_entries:
        _load_mean_field()
    if settings.beam_width or settings.task != "PR":
        load_search_kernels(diagram=settings.task != "PR")


@collector_slowed()
def load_auto_kernels(limits: Settings, model: Model) -> None:
    """Those that `auto` needs within these `limits`."""
    typical = Settings(strategy="recombine", tightener=limits.tightener, start="assignment")
    searching = {"beam_width": int(limits.beam_width != 0), "task": limits.task}
    load_kernels(replace(typical, **searching, query=limits.query), model)  # type: ignore[arg-type]
    load_exact_kernels(limits.task)
    if limits.has_lower_tables and limits.beam_width != 0:
        _load_mean_field()


@cache
def _load_mean_field() -> None:
    model = generate_grid(GridSpec(rows=1, columns=2))
    mean_field(model, dict.fromkeys(model.free, np.full(2, 0.5)), 4, None, 10**6, 0, Clock())


@cache
def load_order_kernel() -> None:
    make_order(generate_grid(GridSpec(rows=1, columns=2)), "min-fill")


@cache
def load_exact_kernels(task: str) -> None:
    exact(generate_grid(GridSpec(rows=1, columns=2)), task=task, query=[0] * (task == "MMAP"))


@cache
def load_search_kernels(diagram: bool) -> None:
    settings = Settings(1, "manual", side="upper", beam_width=1)
    driver = Driver(generate_grid(GridSpec(rows=2, columns=2)), settings, Clock())
    heuristic = Heuristic(upper := driver.state.bounds[Side.UPPER])
    (beam := Beam(heuristic, 1, diagram)).bounds(None, Clock())
    log_weights(heuristic, 1, 0)
    if diagram:
        beam.paths(), beam.masses(), decode(upper)


@cache
def _precompile(strategy: str, tightener: str, start: str, zeros: bool) -> None:
    model = generate_grid(GridSpec(rows=3, columns=3, zeros=0.05 * zeros))
    settings = Settings(2, strategy, tightener, "centre-first", start=start, schedule="batches")
    brief = replace(settings, initial_rounds=3, move_rounds=1, final_rounds=0, reach="near")
    driver = Driver(model, brief, Clock())
    for _ in driver.steps():
        pass
    for bound in driver.state.bounds.values():
        bound.marginals()
    if start in ("restart", "assignment"):
        decode(driver.state.bounds[Side.UPPER])
