"""The rows of a comparison table, and all that is made from them."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.disk import PathLike, path_name, write_atomic
from engine.registry import Registry
from engine.run.driver import run_steps
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.runfile.results import runs_of
from engine.solving.precompile import load_kernels
from engine.solving.solve import solve
from engine.studies.spreadsheet import lines_csv
from engine.studies.table import text
from engine.studies.table.layout import lay_out
from engine.studies.table.plan import Plan
from engine.studies.table.rows import TableRow
from engine.studies.table.task import CellTask

WRITERS = Registry(
    "kind of table",
    {
        ".csv": text.as_csv,
        ".md": text.as_markdown,
        ".tex": text.as_latex,
        ".html": text.as_html,
        ".txt": text.as_text,
    },
)


class Table:
    """What `run_table` found: `rows`, and the `models`, `ibounds` and `methods` in their order.

    Printed or shown in a notebook, it is a line for each model and i-bound, a column for each
    method, and a mark on each line's best.

    Examples
    --------
    >>> from engine import GridSpec, InProcess, run_table
    >>> table = run_table(["mi", "scope"], {"grid": GridSpec(rows=2)}, executor=InProcess())
    >>> print(table.format(".md").splitlines()[2])
    | grid | **0.000** | **0.000** |
    >>> list(table.runs("grid", "scope").traces)
    ['scope']
    """

    def __init__(self, plan: Plan, rows: Iterable[TableRow]) -> None:
        self.plan, self.rows = plan, sorted(rows, key=lambda row: row.index)
        self.models, self.ibounds, self.methods = plan.models, plan.ibounds, plan.methods

    def __repr__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        return self.format(".html")

    def row(self, model: str, method: str, ibound: int | None = None) -> TableRow:
        """The row behind one cell. `ibound` is needed if the method ran at several."""
        return self.rows[self.plan.task(model, method, ibound).index]

    def format(self, extension: str = ".txt", measure: str | None = None, decimals: int = 3) -> str:
        """The table as `.txt`, `.csv`, `.md`, `.tex` or `.html`.

        `measure` is `gap`, `upper`, `lower` or `seconds`. By default it is the gap, or the one
        bound that every method computes. Numbers are rounded outwards before the best is chosen.
        """
        return WRITERS[extension.lower()](lay_out(self.plan, self.rows, measure, decimals))

    def save(self, path: PathLike, measure: str | None = None, decimals: int = 3) -> None:
        """Write `format` to a file, whose extension gives its kind."""
        write_atomic(path, self.format(Path(path_name(path)).suffix, measure, decimals))

    def records(self) -> list[dict[str, Any]]:
        """A dictionary for each run, with all its digits, as `pandas.DataFrame` takes them."""
        names = [field.name for field in fields(TableRow) if field.repr and field.name != "index"]
        names.insert(names.index("upper") + 1, "gap")
        records = []
        for row, task in zip(self.rows, self.plan.tasks, strict=True):
            record = {name: getattr(row, name) for name in names} | {"status": row.status.value}
            given = ",".join(f"{name}={value}" for name, value in task.given.items())
            records.append(record | {"settings": given})
        return records

    def rows_csv(self) -> str:
        """`records` as CSV."""
        return lines_csv(self.records())

    def history_csv(self) -> str:
        """The bounds against time: a line each time that a run's bounds changed much."""
        return lines_csv(
            [
                {"model": row.model, "method": row.method, "ibound": row.ibound}
                | {"seconds": at.seconds, "lower": at.lower, "upper": at.upper}
                for row in self.rows
                for at in row.history
            ],
            ("model", "method", "ibound", "seconds", "lower", "upper"),
        )

    def runs(self, model: str, method: str, ibound: int | None = None) -> Runs:
        """Make one cell's runs again, with their steps, for `show` or `save_runs`.

        They make the moves and rounds that the cell's run had time for, and so reach its bounds.
        """
        task, row = finished_cell(self, model, method, ibound)
        (loaded, given), traces = task.arguments(), {}
        with task.own_plugins():
            if not row.sources:
                return runs_of(solve(loaded.model, **given), loaded.model, row.model)
            for name, settings in row.sources:
                load_kernels(settings, loaded.model)
                traces[name] = Trace(loaded.model, settings, run_steps(loaded.model, settings))
        interval = (row.lower, row.upper) if len(traces) > 1 else None
        return Runs(traces, row.model, row.estimate if row.exact else None, interval)


def finished_cell(
    table: Table, model: str, method: str, ibound: int | None
) -> tuple[CellTask, TableRow]:
    """A cell's task and row, if it has a run that can be made again."""
    task = table.plan.task(model, method, ibound)
    if (row := table.rows[task.index]).error is not None:
        raise InputError(f"{method} on {row.model} has no finished run to repeat. {row.error}")
    return task, row
