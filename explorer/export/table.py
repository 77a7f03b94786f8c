"""The trace as CSV, a row per step."""

import csv
import io
from collections.abc import Iterable

from engine.formats.disk import check_file_size
from engine.model.tasks import named_assignment
from engine.run.steps import Step
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.structure.moves import Move
from engine.studies.spreadsheet import guard_separators

_NUMBERS = ("round", "rounds", "lower", "upper", "best_lower", "best_upper", "entries", "memory")
_PLACE = ("run", "step", "kind", "phase", "bucket", "mini_buckets")
_CHOICE = ("move", "score", "by_user", "moves_in_batch", "candidates")
_SEARCH = ("simplify", "beam_width", "search_lower", "search_upper")
_TASK = ("task", "query", "assignment")


def trace_csv(runs: Runs | Trace) -> str:
    """Make a table with a row for each step.

    Parameters
    ----------
    runs
        Named runs, or one trace.

    Returns
    -------
    str
        CSV with a header. Numbers have all their digits, and infinities are `inf` and `-inf`.
        `seconds` is empty for a run file that recorded no times. The bounds are on the value of
        `task`. A run's first row has its `query`, and a step that finds a better `assignment` has
        that.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record
    >>> from explorer.export.table import trace_csv
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> len(trace_csv(trace).splitlines()) == 1 + len(trace)
    True
    """
    written = io.StringIO()
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_PLACE + _NUMBERS + _CHOICE + _SEARCH + ("seconds",) + _TASK)
    for name, trace in Runs.of(runs).traces.items():
        names = trace.model.names
        for index, step in enumerate(trace):
            found = step.search
            searched = (found.width, found.lower, found.upper) if found else ("", "", "")
            cells = [*_cells(step, names), trace.settings.simplify, *searched]
            writer.writerow([_text(name), index, *cells, step.seconds, *_task_cells(trace, index)])
            check_file_size(written.tell(), "The table")
    return written.getvalue()


def _cells(step: Step, names: tuple[str, ...]) -> list[object]:
    bucket = "" if step.bucket is None else _text(names[step.bucket])
    choice: list[object] = ["", "", "", ""]
    if (chosen := step.chosen) is not None:
        move = _text(_move(chosen.move, names))
        choice = [move, chosen.score, int(step.by_user), 1 + len(step.others)]
    place = (step.kind.value, step.phase.value, bucket, len(step.weights))
    return [*place, *(getattr(step, name) for name in _NUMBERS), *choice, len(step.candidates)]


def _task_cells(trace: Trace, index: int) -> list[str]:
    model, decoded = trace.model, trace[index].decoded
    query = [model.names[v] for v in trace.settings.query] if index == 0 else []
    states = named_assignment(model, decoded).items() if decoded is not None else ()
    lists = (query, [f"{variable} = {state}" for variable, state in states])
    return [trace.settings.task, *(_text(", ".join(each)) if each else "" for each in lists)]


def _move(move: Move, names: tuple[str, ...]) -> str:
    """The variable that it adds, or else its new scopes, in full."""

    def listed(scope: Iterable[int]) -> str:
        return "{" + ", ".join(names[v] for v in scope) + "}"

    return " ".join(map(listed, move.scopes)) if move.variable is None else names[move.variable]


def _text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a name as a formula, a number or a date."""
    return guard_separators(name if name[:1].isalpha() or name[:1] == "{" else f"'{name}")
