"""A Python program that builds the model and makes its runs again."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any

import numpy as np

from engine.errors import LimitError
from engine.model.model import Model
from engine.model.tasks import value_name
from engine.run.settings import Settings
from engine.run.steps import Kind, Phase
from engine.run.trace import Trace
from engine.runfile.contents import Runs

MAX_ENTRIES = 1_000_000

_HEAD = '''\
"""Builds a model and repeats its runs with Bucketscope. `traces` holds them by name."""

import sys
from itertools import islice
from math import inf

from engine import Factor, Model, Move, Settings, Trace, load_plugin, named_assignment, run_steps
from engine.model.grid import Grid
'''
_PLUGINS = """
# A strategy or tightener below is not built in. Name its file on the command line.
for path in sys.argv[1:]:
    load_plugin(path)"""
_TAIL = """
for name, trace in traces.items():
    print(f"{name}: {trace[-1].best_lower} <= VALUE <= {trace[-1].best_upper}")
"""
_ASSIGNMENT = """\
    if (best := trace.assignment_at(-1)) is not None:
        print(named_assignment(model, best))
"""
# Each optional import of the head, and the text that shows that the program uses it.
_OPTIONAL = {
    "import sys\n": "sys.argv",
    "from itertools import islice\n": "islice(",
    "from math import inf\n": "-inf",
    "from engine.model.grid import Grid\n": "Grid(",
    " Move,": "Move(",
    " load_plugin,": "load_plugin(",
    " named_assignment,": "named_assignment(",
}


def python_snippet(runs: Runs | Trace) -> str:
    """Write a program that builds the model, repeats the runs and prints their bounds.

    Parameters
    ----------
    runs
        Named runs of one model, or one trace.

    Returns
    -------
    str
        Python source, which reads no model file. Users' names appear only as string literals.

    Raises
    ------
    LimitError
        If the model has more than 1,000,000 table entries.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record
    >>> trace = record(generate_grid(GridSpec(rows=3, columns=3)), ibound=2)
    >>> exec(python_snippet(trace), {})  # doctest: +ELLIPSIS
    mi: ... <= ln Z <= ...
    """
    runs = Runs.of(runs)
    if (entries := sum(factor.table.size for factor in runs.model.factors)) > MAX_ENTRIES:
        raise LimitError(
            f"A snippet spells out at most {MAX_ENTRIES:,} table entries, and this model has "
            f"{entries:,}. Save a run file, and open it in Python with engine.load_runs."
        )
    lines = [*_model(runs.model), "traces = {}"]
    if any(trace.settings.plugins.keys() - {"order"} for trace in runs.traces.values()):
        lines.append(_PLUGINS)
    for name, trace in runs.traces.items():
        lines += _run(name, trace)
    lines.append(_TAIL.replace("VALUE", value_name(trace.settings.task)))
    head, body = _HEAD, "\n".join(lines) + _ASSIGNMENT * trace.settings.maximises
    for imported, use in _OPTIONAL.items():
        head = head if use in body else head.replace(imported, "")
    return f"{head}\n{body}".replace("\n\n\n", "\n\n")


def _model(model: Model) -> Iterator[str]:
    yield "# Tables hold natural logs."
    yield "factors = ["
    for factor in model.factors:
        yield f"    Factor({_literal(factor.scope)}, {_literal(factor.table.tolist())}),"
    yield "]"
    yield "model = Model("
    yield from _argument("domains", model.domains)
    yield "    factors=factors,"
    numbered = all(name == f"x{v}" for v, name in enumerate(model.names))
    for name in ("names", "state_names", "evidence", "known_grid", "positions"):
        if (value := getattr(model, name)) and not (name == "names" and numbered):
            yield from _argument(name, value)
    yield ")"


def _run(name: str, trace: Trace) -> Iterator[str]:
    last = trace[-1]
    ended = last.kind is Kind.END
    count = None if last.is_whole_end else len(trace) - ended
    # What a clock or a search decided is pinned, so that the run repeats on any machine.
    settings = replace(trace.settings, time=None, order=trace.order.variables)
    settings = replace(settings, assignment=trace[0].assignment or settings.assignment)
    if ended and not last.is_whole_end and last.phase is not Phase.FINAL:
        settings = replace(settings, most_moves=None)
    yield "\nsettings = Settings("
    for field in fields(Settings):
        value = getattr(settings, field.name)
        if value != field.default or field.name in ("ibound", "strategy", "tightener"):
            yield from _argument(field.name, value)
    yield ")"
    steps = "run_steps(model, settings)"
    if count is not None:
        yield "# This run was stopped early."
        steps = f"islice({steps}, {count})"
    yield f"traces[{_literal(name)}] = Trace(model, settings, {steps})"


def _argument(name: str, value: object) -> list[str]:
    line = f"    {name}={_literal(value)},"
    # A break inside a string would change it.
    if "'" in line or '"' in line:
        return [line]
    return textwrap.wrap(line, 100, subsequent_indent=" " * 8, break_on_hyphens=False)


def _literal(value: Any) -> str:
    if isinstance(value, np.generic):
        return _literal(value.item())
    if isinstance(value, str):
        return ascii(str(value))
    if isinstance(value, float) and value == -math.inf:
        return "-inf"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if is_dataclass(value):
        given = (
            f"{field.name}={_literal(held)}"
            for field in fields(value)
            if (held := getattr(value, field.name)) != field.default or field.default is MISSING
        )
        return f"{type(value).__name__}({', '.join(given)})"
    return repr(value)
