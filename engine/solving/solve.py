"""Whole runs in one call."""

import inspect
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, Unpack

from engine.bounds.side import Side
from engine.bounds.storage.memory import bookkeeping
from engine.clock import Clock, OutOfTime
from engine.collector import collector_slowed
from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.sources import as_model
from engine.model.model import Model
from engine.run.driver import Driver, run_steps
from engine.run.preparation import checked_order
from engine.run.settings import SETTINGS, SettingKeywords, Settings
from engine.run.trace import Trace
from engine.solving.auto.marginals import solve_marginals
from engine.solving.auto.stages import DEFAULT_TIME, Auto
from engine.solving.incumbent import Incumbent
from engine.solving.precompile import load_kernels, load_order_kernel
from engine.solving.result import Progress, Result
from engine.strategies.strategy import Strategy

AUTO = "auto"
# The rest of the time is for the step under way and for putting the result together.
_WORKING_SHARE = 0.98
# The size of each pass for the marginals after a named strategy's run.
_MARGINAL_EDGES = 2_000_000
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _listing_settings(function: _Function) -> _Function:
    """Spell out `**given` in the signature that `help` and notebooks show."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    listed = [
        rest.replace(
            name=name, kind=rest.KEYWORD_ONLY, default=getattr(Settings, name), annotation=kind
        )
        for name, kind in SettingKeywords.__annotations__.items()
    ]
    function.__signature__ = signature.replace(parameters=named + listed)  # type: ignore[attr-defined]
    return function


@_listing_settings
def solve(
    model: Model | PathLike,
    strategy: str | Strategy | type[Strategy] = AUTO,
    *,
    on_progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
    keep_steps: bool = False,
    **given: Unpack[SettingKeywords],
) -> Result:
    """Bound ln Z from below and above, or with `task` the marginals, MAP or marginal MAP.

    Parameters
    ----------
    model
        A model, or the path of its file.
    strategy
        `auto` makes many runs and keeps the best bounds. It has 10 s and no i-bound unless you say
        otherwise. Any name in `STRATEGIES` makes one run, and so does a strategy of your own, such
        as `Mine(alpha=2)` or `"mine,alpha=2"`.
    on_progress
        Called with the best bounds so far, after each step.
    stop
        Once this event is set, the best bounds so far are returned.
    keep_steps
        Whether the result keeps the steps of a named strategy's run. `auto` always keeps them.
    **given
        Fields of `Settings`, such as `ibound`, `time` and `memory`.

    Returns
    -------
    Result
        The tightest bounds found, and what they cost.

    Raises
    ------
    InputError
        If the model or a setting is refused. It is a `LimitError` if the run cannot fit the memory.

    References
    ----------
    Q. Liu and A. Ihler, "Bounding the partition function using Hölder's inequality", ICML 2011.

    Examples
    --------
    >>> from engine import GridSpec, exact, generate_grid, solve
    >>> model = generate_grid(GridSpec(rows=5, columns=5))
    >>> result = solve(model, "mi", ibound=2)
    >>> result.lower <= exact(model).ln_z <= result.upper
    True
    """
    model, settings = as_model(model), checked_settings({**given, "strategy": strategy})
    settings = settings.numbered(model)
    settings.check_least(bookkeeping(settings.working_model(model)))
    load_order_kernel()
    if settings.strategy == AUTO:
        clock = Clock(_WORKING_SHARE * (settings.time or DEFAULT_TIME), stop)
        asked = settings.confidence, settings.task
        incumbent = Incumbent(model, settings.sides, clock, on_progress, *asked)
        named = {name: getattr(settings, name) for name in given}
        if settings.task == "MAR":
            solve_marginals(model, named, incumbent, clock)
        else:
            Auto(model, named, incumbent, clock).run()
        return incumbent.result()
    clock = Clock(settings.time, stop)
    incumbent = Incumbent(model, settings.sides, clock, on_progress, task=settings.task)
    order = checked_order(settings.working_model(model), settings)
    with clock.excused():
        load_kernels(settings, model)
    driver = Driver(model, settings, clock, order)
    known = next(steps := incumbent.follow(settings.strategy, driver, keep_steps)).assignment
    for _ in steps:
        pass
    incumbent.take_beliefs(driver)
    state, marginals = driver.state, incumbent.marginals
    if marginals and math.isfinite(state.value(Side.UPPER)) and not settings.clamp:
        upper, room = state.bounds[Side.UPPER], state.room - state.memory
        with suppress(OutOfTime):
            marginals.search(
                upper, _MARGINAL_EDGES, room, known, settings.seed, clock, settings.beam_width
            )
    return incumbent.result()


@_listing_settings
def record(
    model: Model | PathLike,
    strategy: str | Strategy | type[Strategy] = Settings.strategy,
    **given: Unpack[SettingKeywords],
) -> Trace:
    """Make one run of incremental weighted mini-bucket elimination, and keep every step.

    Parameters
    ----------
    model
        A model, or the path of its file.
    strategy
        A name in `STRATEGIES`, or a strategy of your own.
    **given
        The other fields of `Settings`.

    Returns
    -------
    Trace
        The steps, from which the join graph and the tables at any step can be had.

    References
    ----------
    A. Nicas Miquel, "Partition Strategies for Incremental Mini-Bucket", thesis, UPC, 2016.

    Examples
    --------
    >>> from engine import GridSpec, Kind, generate_grid, record
    >>> trace = record(generate_grid(GridSpec(rows=3, columns=3)), ibound=3)
    >>> trace[0].kind is Kind.START, round(trace[-1].upper - trace[-1].lower, 6)
    (True, 0.0)
    """
    model, settings = as_model(model), checked_settings({**given, "strategy": strategy})
    load_kernels(settings, model)
    with collector_slowed():
        return Trace(model, settings, run_steps(model, settings))


def checked_settings(given: dict[str, Any]) -> Settings:
    if unknown := given.keys() - SETTINGS.keys():
        known = ", ".join(SETTINGS)
        raise InputError(f"There is no setting {min(unknown)!r}. Choose from: {known}.")
    (settings := Settings(**given)).check_names()
    return settings
