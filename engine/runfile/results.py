"""The runs behind the bounds of a `solve`."""

import threading
from dataclasses import fields, replace

from engine.bounds.storage.memory import BYTES_PER_ENTRY
from engine.errors import InputError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.run.trace import Trace
from engine.runfile.contents import AutoFindings, Runs
from engine.sizes import DEFAULT_MEMORY
from engine.solving.auto.stages import DEFAULT_TIME
from engine.solving.result import Result, Source
from engine.solving.solve import solve

# While buckets merge, a run holds old and new tables and their shifts.
_HEADROOM = 3
_STAND_IN_IBOUND = 4
_EXACT = "exact elimination"


def runs_of(
    result: Result,
    model: Model | None = None,
    title: str = "Model",
    stop: threading.Event | None = None,
    memory: int = DEFAULT_MEMORY,
) -> Runs:
    """Get the runs behind a result's bounds, to save or to show them.

    Exact elimination has no steps, so it is repeated as a run, for at most 10 s. A run keeps every
    table. If those would not fit `memory`, a run at i-bound 4 along the same order is made instead.
    Only a run that ends in a junction tree is named "exact elimination", and no run has slices.

    Parameters
    ----------
    result
        From `solve`. With a named strategy, that needs `keep_steps=True`.
    model
        The model that was solved. It is needed only if exact elimination gave the result.
    title
        The model's title.
    stop
        Setting this event ends the run that repeats exact elimination.
    memory
        The most bytes that this run may take.

    Returns
    -------
    Runs
        The run behind each bound, or the one behind both, the exact value if it is known, and what
        else `auto` found.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, runs_of, solve
    >>> model = generate_grid(GridSpec(rows=3, columns=3))
    >>> list(runs_of(solve(model), model).traces)
    ['exact elimination']
    """
    sources = {"upper": result.upper_run, "lower": result.lower_run}
    interval, auto = (result.lower, result.upper), None
    if result.confidence is not None:
        about = result.confidence, result.estimate_is, result.estimate_spread
        auto = AutoFindings(result.history, *about, result.assignment, _marginals(result))
    if (source := exact_source(result)) is not None:
        if model is None:
            raise InputError("Exact elimination kept no steps. Give the model too, to repeat it.")
        traces = _repeated(model, source, result.table_entries, stop, memory)
        return Runs(traces, title, result.estimate, interval, auto)
    if result.lower_run is result.upper_run:
        sources = {"": result.lower_run}
    traces = {
        f"{side} bound: {source.name}" if side else source.name: _trace(source)
        for side, source in sources.items()
        if source is not None
    }
    exact = result.estimate if result.exact else None
    return Runs(traces, title, exact, interval if auto or len(traces) > 1 else None, auto)


def exact_source(result: Result) -> Source | None:
    """Exact elimination, if it is behind a bound. A later run can beat it by a rounding error."""
    sources = filter(None, (result.upper_run, result.lower_run))
    return next((source for source in sources if source.name.startswith(_EXACT)), None)


def _marginals(result: Result) -> tuple[tuple[tuple[float, float, float], ...], ...]:
    if result.task != "MAR" or result.marginals is None or result.marginal_bounds is None:
        return ()
    pairs = zip(result.marginals, result.marginal_bounds, strict=True)
    return tuple(
        tuple(zip(b[:, 0].tolist(), p.tolist(), b[:, 1].tolist(), strict=True)) for p, b in pairs
    )


def _trace(source: Source | None) -> Trace:
    if source is None or source.trace is None:
        raise InputError("This result kept no steps. Call solve with keep_steps=True.")
    return source.trace


def _repeated(
    model: Model, source: Source, entries: int, stop: threading.Event | None, memory: int
) -> dict[str, Trace]:
    memory = min(source.settings.memory_limit, memory)
    settings = replace(source.settings, memory=memory, time=DEFAULT_TIME)
    if _HEADROOM * BYTES_PER_ENTRY * settings.footprint * entries > memory:
        ibound = min(settings.ibound or _STAND_IN_IBOUND, _STAND_IN_IBOUND)
        settings = replace(settings, ibound=ibound)
    given = {field.name: getattr(settings, field.name) for field in fields(Settings)}
    trace = _trace(solve(model, keep_steps=True, stop=stop, **given).upper_run)
    if trace[-1].is_whole_end and len(trace.graph_at(-1).regions) == len(trace.order.variables):
        sliced = source.name != _EXACT
        return {f"a junction tree, in place of {source.name}" if sliced else _EXACT: trace}
    return {f"i-bound {settings.ibound}, in place of {source.name}": trace}
