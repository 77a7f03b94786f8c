"""Bounds against time, as a figure and as CSV: of results, of traces, or of a table's model."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.formats.disk import PathLike, path_name, write_atomic
from engine.model.tasks import value_name
from engine.registry import Registry
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.solving.result import Progress, Result
from engine.solving.solve import AUTO
from engine.studies.spreadsheet import table_csv
from engine.studies.table.table import Table

Timed = Result | Trace | Runs


class Curve(NamedTuple):
    """One run's bounds against time. `ibound` is None unless it tells a method's curves apart."""

    method: str
    ibound: int | None
    history: Sequence[Progress]


@dataclass(frozen=True)
class AnytimePlot:
    """A notebook shows it. `value` names what the bounds lie around, and `exact` is that value."""

    title: str
    value: str
    curves: tuple[Curve, ...] = field(repr=False)
    exact: float | None = None
    dark: bool = False

    def svg(self) -> str:
        # The drawing modules take half a second to import, which a CSV does not need.
        from explorer.export.anytime_figure import anytime_svg

        return anytime_svg(self)

    def png(self) -> bytes:
        from explorer.export.figures import as_png

        return as_png(self.svg())

    def pdf(self) -> bytes:
        from explorer.export.figures import as_pdf

        return as_pdf(self.svg())

    def csv(self) -> str:
        lines = (
            (curve.method, curve.ibound, at.seconds, at.lower, at.upper)
            for curve in self.curves
            for at in curve.history
        )
        return table_csv([("method", "ibound", "seconds", "lower", "upper"), *lines])

    def save(self, path: PathLike) -> None:
        """Write it as `.svg`, `.pdf`, `.png` or `.csv`."""
        write_atomic(path, PLOT_WRITERS[Path(path_name(path)).suffix.lower()](self))

    def _repr_svg_(self) -> str:
        return self.svg()


PLOT_WRITERS: Registry[Callable[[AnytimePlot], str | bytes]] = Registry(
    "kind of anytime plot",
    {
        ".svg": AnytimePlot.svg,
        ".pdf": AnytimePlot.pdf,
        ".png": AnytimePlot.png,
        ".csv": AnytimePlot.csv,
    },
)


def anytime_plot(
    subject: Timed | Mapping[str, Timed] | Table,
    model: str | None = None,
    *,
    exact: float | None = None,
    dark: bool = False,
) -> AnytimePlot:
    """Plot the guaranteed bounds against time.

    Parameters
    ----------
    subject
        A result of `solve`, a trace, the runs of a run file, a dictionary of those by label, or
        the result of `run_table`.
    model
        Which of a table's models. For any other subject it is only the title.
    exact
        The exact value, which is drawn as a line. By default it is drawn if a run found it.
    dark
        Whether to use the dark theme.

    Returns
    -------
    AnytimePlot
        A notebook displays it. `save(path)` writes `.svg`, `.pdf`, `.png` or `.csv`.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, solve
    >>> from explorer.export.anytime import anytime_plot
    >>> model = generate_grid(GridSpec(rows=4, columns=4))
    >>> results = {name: solve(model, name, ibound=2) for name in ("mi", "scope")}
    >>> anytime_plot(results).save("anytime.svg")
    """
    if isinstance(subject, Table):
        model = subject.plan.model_named(model)
        found = list(_from_table(subject, model))
    else:
        labelled = subject.items() if isinstance(subject, Mapping) else [(None, subject)]
        found = [each for label, timed in labelled for each in _from_run(timed, label)]
        model = model or (subject.title if isinstance(subject, Runs) else "")
    if len(values := {value_name(each.task) for each in found}) != 1:
        raise InputError("An anytime plot needs at least one run, and all of the same task.")
    known = (each.exact for each in found if each.exact is not None)
    exact = next(known, None) if exact is None else exact
    curves = tuple(each.curve for each in found)
    return AnytimePlot(model or "", values.pop(), curves, exact, dark)


class _Found(NamedTuple):
    curve: Curve
    task: str
    exact: float | None = None


def _from_table(table: Table, model: str) -> Iterator[_Found]:
    for method in table.methods:
        indices = dict.fromkeys(table.plan.cells[model, i, method].index for i in table.ibounds)
        for row in (table.rows[index] for index in indices):
            curve = Curve(method, row.ibound if len(indices) > 1 else None, row.history)
            yield _Found(curve, row.task, row.estimate if row.exact else None)


def _from_run(timed: Timed, label: str | None) -> Iterator[_Found]:
    if isinstance(timed, Result):
        source = timed.upper_run or timed.lower_run
        name = AUTO if timed.confidence is not None or source is None else source.name
        curve = Curve(str(label or name), None, timed.history)
        yield _Found(curve, timed.task, timed.estimate if timed.exact else None)
        return
    if not isinstance(timed, Trace | Runs):
        raise InputError(
            f"An anytime plot takes a Result, a Trace, Runs or a Table, not {timed!r:.40}."
        )
    runs = Runs.of(timed)
    for name, trace in runs.traces.items():
        if runs.auto is not None:
            curve = Curve(str(label or AUTO), None, runs.auto.history)
            yield _Found(curve, trace.settings.task, runs.exact)
            return
        name = name if label is None else f"{label}: {name}" if len(runs.traces) > 1 else str(label)
        yield _Found(Curve(name, None, _history(name, trace)), trace.settings.task, runs.exact)


def _history(name: str, trace: Trace) -> list[Progress]:
    """The steps at which a bound improved, and the last."""
    history, best = [], (-math.inf, math.inf)
    for step in trace:
        if step.seconds is None:
            raise InputError(
                f"The run {name!r} has no times, since it was saved before release 0.4.0. "
                "Make it again."
            )
        if best != (best := (step.best_lower, step.best_upper)) or step is trace[-1]:
            history.append(Progress(*best, step.rounds, step.seconds))
    return history
