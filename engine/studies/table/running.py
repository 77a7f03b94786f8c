"""Making a comparison table in one call."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from engine.formats.disk import PathLike
from engine.studies.executors import Executor, Processes
from engine.studies.running import stream_tasks
from engine.studies.table.plan import Plan, make_plan
from engine.studies.table.rows import TableRow
from engine.studies.table.table import Table

TABLE_TIME, TABLE_MEMORY = 10.0, "1GB"


def run_table(
    methods: Any,
    models: Any,
    ibounds: Iterable[int] | None = None,
    *,
    time: float | None = TABLE_TIME,
    memory: float | str | None = TABLE_MEMORY,
    evidence: bool = True,
    plugins: Iterable[PathLike] = (),
    executor: Executor | None = None,
    cache: PathLike | None = None,
    fresh: bool = False,
    on_row: Callable[[TableRow], None] | None = None,
    **settings: Any,
) -> Table:
    """Run each method at each i-bound on each model, and compare their bounds.

    A run that fails, or ends its process, gets a row that says so, and the rest go on.

    Parameters
    ----------
    methods
        A list, or a dictionary by label. A method is a strategy as `solve` takes it, a dictionary
        of settings, or a `Settings`. Its own settings overrule those for all.
    models
        A list, or a dictionary by name, of files, `GridSpec`s and models. A list may hold folders.
    ibounds
        The i-bounds. A method whose dictionary has an `ibound` runs once, with that. By default
        each method has its own or its default.
    time, memory
        The limits of each run.
    evidence
        Whether each file gets the evidence that lies beside it.
    plugins
        Python files whose strategies the runs need. Classes of this program need no file.
    executor
        `InProcess()`, `Processes(jobs)` or `Cluster(address)`. By default it is one worker process,
        so that timed runs do not compete.
    cache
        A folder in which rows are kept, and from which the same call resumes.
    fresh
        Whether to make every run again, even if the cache has it.
    on_row
        Called with each row as it arrives.
    **settings
        Fields of `Settings` for all methods, such as `side` or `task`.

    Returns
    -------
    Table
        A row for each run, and the table of models by methods.

    Examples
    --------
    >>> from engine import GridSpec, InProcess, run_table
    >>> table = run_table(["mi", "scope"], [GridSpec(rows=4)], [1, 2], executor=InProcess())
    >>> len(table.rows), table.methods
    (4, ('mi', 'scope'))
    """
    shared = {"time": time, "memory": memory, **settings}
    plan = make_plan(methods, models, ibounds, evidence, plugins, shared)
    return run_plan(plan, executor, cache, fresh, on_row)


def run_plan(
    plan: Plan,
    executor: Executor | None,
    cache: PathLike | None,
    fresh: bool,
    on_row: Callable[[TableRow], None] | None,
) -> Table:
    rows = []
    with closing(stream_tasks(plan.tasks, executor or Processes(1), cache, fresh)) as arriving:
        for row in arriving:
            rows.append(row)
            if on_row is not None:
                on_row(row)
    return Table(plan, rows)
