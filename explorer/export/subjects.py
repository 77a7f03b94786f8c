"""Recorded runs in the form that the views draw."""

from collections.abc import Sequence

from engine.run.trace import Trace
from engine.runfile.contents import Runs
from explorer.session.compute import Begun, ExactValue, solve_exactly
from explorer.session.graph_layout import graph_layout
from explorer.session.run import Run
from explorer.session.sources import Subject


def drawable(runs: Runs, with_exact: bool = True) -> list[Run]:
    """Prepare runs for the views, as `replay_html` and `Frame` need them.

    Parameters
    ----------
    runs
        Named runs of one model.
    with_exact
        Whether to compute the exact value, if `runs` lack it and it is within the app's limits.

    Returns
    -------
    list of Run
        One for each run, in the same order.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.subjects import drawable
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> [run.name for run in drawable(Runs({"mine": trace}))]
    ['mine']
    """
    subject = Subject(runs.title, runs.model)
    unknown = runs.exact is None and with_exact
    settings = next(iter(runs.traces.values())).settings
    solved = solve_exactly(runs.model, settings) if unknown else ExactValue(runs.exact)
    drawing, shown = graph_layout(runs.model), []
    for name, trace in runs.traces.items():
        run = Run(
            Begun(subject, drawing, trace.settings, trace[0], name, runs.interval, auto=runs.auto)
        )
        run.extend(trace.steps[1:])
        run.set_exact(solved)
        shown.append(run)
    return shown


def recorded(runs: Sequence[Run]) -> Runs:
    """The reverse of `drawable`: the app's runs as far as they have come, ready to be saved."""
    traces = {}
    for rank, run in enumerate(runs, 1):
        traces[f"{run.name} ({rank})" if run.name in traces else run.name] = Trace(
            run.model, run.settings, run.trace.steps
        )
    return Runs(traces, runs[0].subject.title, runs[0].exact, runs[0].interval, runs[0].auto)
