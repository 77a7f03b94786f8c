"""Compiling kernels, or reading them from the cache, before a time limit starts to count."""

from dataclasses import replace
from functools import cache

from engine.bounds.assignment import decode
from engine.bounds.exact import exact
from engine.bounds.side import Side
from engine.clock import Clock
from engine.model.generators import GridSpec, generate_grid
from engine.run.driver import Driver
from engine.run.settings import Settings
from engine.search.beam import beam_bounds
from engine.search.heuristic import Heuristic
from engine.search.sampling import log_weights
from engine.structure.orders import min_fill


def load_kernels(settings: Settings, zeros: bool = False) -> None:
    """Those that a run with `settings` needs, on a model with or without `zeros`."""
    settings.check_names()
    usual = replace(settings, **{name: getattr(Settings, name) for name in settings.plugins})
    load_order_kernel()
    _precompile(usual.strategy, usual.tightener, settings.start, zeros)
    if settings.beam_width:
        load_search_kernels()


@cache
def load_order_kernel() -> None:
    min_fill(generate_grid(GridSpec(rows=1, columns=2)))


@cache
def load_exact_kernels(marginals: bool) -> None:
    exact(generate_grid(GridSpec(rows=1, columns=2)), marginals=marginals)


@cache
def load_search_kernels() -> None:
    settings = Settings(1, "manual", side="upper", beam_width=1)
    driver = Driver(generate_grid(GridSpec(rows=2, columns=2)), settings, Clock())
    heuristic = Heuristic(driver.state.bounds[Side.UPPER])
    beam_bounds(heuristic, 1, None, Clock())
    log_weights(heuristic, 1, 0)


@cache
def _precompile(strategy: str, tightener: str, start: str, zeros: bool) -> None:
    model = generate_grid(GridSpec(rows=3, columns=3, zeros=0.05 * zeros))
    settings = Settings(2, strategy, tightener, "centre-first", start=start, schedule="batches")
    brief = replace(settings, initial_rounds=3, move_rounds=1, final_rounds=0)
    driver = Driver(model, brief, Clock())
    for _ in driver.steps():
        pass
    if start in ("restart", "assignment"):
        decode(driver.state.bounds[Side.UPPER])
