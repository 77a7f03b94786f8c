"""Run methods at several i-bounds on model files, and make a paper's table and anytime plots."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.disk import write_atomic
from engine.formats.files import load_files, model_files
from engine.model.model import Model
from engine.run.settings import SETTINGS, Settings
from engine.runfile.files import save_runs
from engine.studies.sweeps import checked_sweep, swept_methods
from engine.studies.table.layout import MEASURES, checked_measure
from engine.studies.table.plan import Plan, make_plan
from engine.studies.table.rows import Status, TableRow
from engine.studies.table.running import TABLE_MEMORY, TABLE_TIME, run_plan
from engine.studies.table.table import WRITERS, Table
from explorer.cli import launch, options, output, study
from explorer.cli.output import check_targets, write_each
from explorer.export.anytime import PLOT_WRITERS, anytime_plot
from explorer.settings_text import parse_field

_MODEL = "{model}"
_SHOWN_ERRORS = 10

# A cell's model, method and i-bound.
_Cell = tuple[str, str, int | None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", type=Path, metavar="MODEL", help="model files, or folders of them")
    add(
        "-m",
        "--method",
        action="append",
        required=True,
        metavar="[LABEL:]STRATEGY,NAME=VALUE,...",
        help="a column, such as mi or WMB:scope,tightener=gdd; repeat it for each",
    )
    add("--ibounds", metavar="N,N,...", help="a line for each (default: each method's own)")
    add(
        "--time",
        metavar="SECONDS",
        help=f"the limit of each run, or none (default: {TABLE_TIME:g})",
    )
    add("--memory", metavar="SIZE", help=f"the limit of each run (default: {TABLE_MEMORY})")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE,...",
        help="settings for all methods, such as side=upper or task=MAP",
    )
    add("--no-evidence", dest="evidence", action="store_false", help="ignore each MODEL.evid")
    options.add_sweep(parser, "a column for each value, for the methods that have this parameter")
    options.add_plugins(parser)
    study.add_running(parser, "1, so that timed runs do not compete")
    add(
        "--measure",
        metavar="NAME",
        help=f"what the cells show: {', '.join(MEASURES)} (default: gap, or the only bound)",
    )
    add("--decimals", type=int, default=3, metavar="N", help="in each cell (default: %(default)s)")
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help=f"write the table as {', '.join(WRITERS)}; may be repeated",
    )
    add("--rows", type=Path, metavar="FILE", help="write a line of CSV for each run")
    add("--history", type=Path, metavar="FILE", help="write all bounds against time as CSV")
    add(
        "--plots",
        type=Path,
        metavar="FOLDER",
        help=f"write an anytime plot for each model as SVG; or give a name like {_MODEL}.pdf",
    )
    add(
        "--open",
        nargs="+",
        metavar="CELL",
        help="open the cell MODEL METHOD [IBOUND] in the explorer",
    )
    add("--save", type=Path, metavar="RUN", help="with --open: write a run file in its place")
    add("--no-browser", action="store_true", help="with --open: only print the URL")


def run(arguments: argparse.Namespace) -> None:
    # A plug-in may print while it loads.
    with redirect_stdout(sys.stderr):
        plan = _plan(arguments)
    cell, plots = _cell(arguments, plan), _plot_files(arguments.plots, plan)
    _check_outputs(arguments, plan, plots)
    with output.ProgressLine() as line, redirect_stdout(sys.stderr):
        total, done = len(plan.tasks), []

        def show(row: TableRow) -> None:
            done.append(row)
            line.show(f"{len(done):,} of {total:,} runs")

        line.show(f"Starting {total:,} runs. The very first start compiles for up to a minute.")
        executor = study.chosen_executor(arguments, jobs=1)
        table = run_plan(plan, executor, arguments.cache, arguments.fresh, show)
    write_each(*_writers(arguments, table, plots))
    if all(row.status is Status.FAILED for row in table.rows):
        raise InputError("Every run failed.")
    if cell is not None:
        _open(arguments, table, cell)


def _plan(arguments: argparse.Namespace) -> Plan:
    options.load_plugins(arguments)
    shared: dict[str, Any] = {"time": TABLE_TIME, "memory": TABLE_MEMORY}
    model = partial(_first_model, arguments)
    shared |= study.parse_fields(Settings, arguments.set, "strategy", model)
    for name in ("time", "memory"):
        if (text := getattr(arguments, name)) is not None:
            shared[name] = parse_field(Settings, name, text, f"--{name}")
    methods = {}
    for text in arguments.method:
        label, described = _labelled(text)
        if label in methods:
            raise InputError(f"The method {label!r} is given twice.")
        methods[label] = study.parse_fields(Settings, [described], "strategy", model)
    methods = swept_methods(methods, checked_sweep(options.given_sweep(arguments)))
    words = (arguments.ibounds or "").replace(",", " ").split()
    ibounds = [parse_field(Settings, "ibound", word, "--ibounds") for word in words]
    given = (arguments.models, ibounds, arguments.evidence, arguments.plugin, shared)
    return make_plan(methods, *given)


def _first_model(arguments: argparse.Namespace) -> Model:
    path = arguments.models[0]
    return load_files(model_files(path)[0] if path.is_dir() else path, arguments.evidence).model


def _labelled(text: str) -> tuple[str, str]:
    """`LABEL:METHOD`, or a method that is its own label.

    The colon belongs to a value in `mine,tag=a:b` and `order=C:/a.txt`, but not in `i=4:mi`.
    """
    label, colon, method = text.partition(":")
    name, equals, _ = label.partition("=")
    in_value = equals and ("," in name or name.strip().replace("-", "_") in SETTINGS)
    return (label.strip(), method) if label and colon and not in_value else (text.strip(), text)


def _cell(arguments: argparse.Namespace, plan: Plan) -> _Cell | None:
    if arguments.open is None:
        if arguments.save is not None:
            raise InputError("--save writes the runs of one cell. Name that with --open.")
        return None
    if len(arguments.open) not in (2, 3):
        raise InputError("--open takes a model, a method, and the i-bound if there are several.")
    model, method, *rest = arguments.open
    ibound = parse_field(Settings, "ibound", rest[0], "The cell's i-bound") if rest else None
    plan.task(model, method, ibound)
    return model, method, ibound


def _plot_files(given: Path | None, plan: Plan) -> dict[str, Path]:
    """By model. Their folder is made here, so that a fault in it shows before the runs."""
    if given is None:
        return {}
    if _MODEL not in given.name and given.suffix.lower() not in PLOT_WRITERS:
        given /= f"{_MODEL}.svg"
    PLOT_WRITERS[given.suffix.lower()]
    if _MODEL not in given.name and len(plan.models) > 1:
        raise InputError(f"There is a plot for each model, so put {_MODEL} in the name {given}.")
    try:
        given.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {given.parent}: {error.strerror}.") from None
    names = {model: re.sub(r"[\\/:]", "-", model).lstrip("-") for model in plan.models}
    return {model: given.with_name(given.name.replace(_MODEL, n)) for model, n in names.items()}


def _check_outputs(arguments: argparse.Namespace, plan: Plan, plots: dict[str, Path]) -> None:
    checked_measure(plan, arguments.measure, arguments.decimals)
    for path in arguments.output:
        WRITERS[path.suffix.lower()]
    inputs = {file for task in plan.tasks for file in task.files}
    described = [*arguments.set, *(_labelled(text)[1] for text in arguments.method)]
    written = (*arguments.output, arguments.rows, arguments.history, arguments.save)
    check_targets(
        [*written, *plots.values()], [*inputs, *arguments.plugin, *study.order_files(described)]
    )


def _writers(
    arguments: argparse.Namespace, table: Table, plots: dict[str, Path]
) -> Iterator[Callable[[], None]]:
    shown = (arguments.measure, arguments.decimals)
    for path in arguments.output:
        yield partial(table.save, path, *shown)
    for path, csv in ((arguments.rows, table.rows_csv), (arguments.history, table.history_csv)):
        if path is not None:
            yield partial(write_atomic, path, csv())
    for model, path in plots.items():
        yield partial(anytime_plot(table, model).save, path)
    yield partial(output.print_lines, table.format(".txt", *shown).rstrip(), *_remarks(table))


def _remarks(table: Table) -> Iterator[str]:
    rows = table.rows
    resumed = sum(row.resumed for row in rows)
    yield f"{len(rows):,} run(s){f', {resumed:,} of them from the cache' * bool(resumed)}."
    if observed := {row.model for row in rows if row.observed}:
        yield f"Applied the evidence of {len(observed):,} model(s)."
    yield from dict.fromkeys(note for row in rows for note in row.notes)
    errors = Counter((row.model, row.error) for row in rows if row.error is not None)
    first = {(row.model, row.error): row for row in reversed(rows)}
    for key, count in list(errors.items())[:_SHOWN_ERRORS]:
        row, more = first[key], f" and {count - 1:,} more" * (count > 1)
        ibound = "" if row.ibound is None else f" at i-bound {row.ibound}"
        yield f"{row.model}, {row.method}{ibound}{more}: {row.error}"
    if len(errors) > _SHOWN_ERRORS:
        yield "--rows lists all the errors."


def _open(arguments: argparse.Namespace, table: Table, cell: _Cell) -> None:
    with output.ProgressLine() as line, redirect_stdout(sys.stderr):
        line.show("Repeating the cell's run, with its steps.")
        runs = table.runs(*cell)
    if arguments.save is not None:
        save_runs(runs, arguments.save)
        output.print_lines(f"Wrote {arguments.save}.")
        return
    launch.add_arguments(serving := argparse.ArgumentParser())
    with tempfile.TemporaryDirectory() as folder:
        save_runs(runs, path := Path(folder, re.sub(r"\W+", "-", runs.title)[-60:] + ".run"))
        own = argparse.Namespace(plugin=arguments.plugin, no_browser=arguments.no_browser)
        launch.run(serving.parse_args([str(path)], own))
