"""A study's rows as CSV, and the CSV writer that tables share."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields

from engine.run.settings import Settings
from engine.studies.rows import Outcome, describe_model, grid_fields

_Line = dict[str, str | float]
_GRID = "grid_"
_SECONDS = ("first_cpu_seconds", "second_cpu_seconds")


def format_csv(outcomes: Iterable[Outcome]) -> str:
    """A line for each row, and one for each model that failed."""
    lines = [line for outcome in outcomes for line in _lines(outcome)]
    columns = dict.fromkeys(["index", "model", *(key for line in lines for key in line)])
    last = [*(key for key in columns if key.startswith(_GRID)), "error"]
    return lines_csv(lines, [*(key for key in columns if key not in last), *last])


def lines_csv(lines: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> str:
    """A heading of `columns`, by default the first line's keys, and then the lines."""
    columns = columns or list(lines[0])
    return table_csv([columns, *([line.get(key) for key in columns] for line in lines)])


def table_csv(lines: Iterable[Sequence[object]]) -> str:
    """None and NaN give empty cells."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in lines)
    return text.getvalue()


def _lines(outcome: Outcome) -> Iterator[_Line]:
    model: _Line = {"index": outcome.index, "model": describe_model(outcome.model)}
    model |= {_GRID + name: value for name, value in grid_fields(outcome.model).items()}
    if outcome.error is not None:
        yield model | {"error": outcome.error}
    for row in outcome.rows:
        line = model | dict(row.labels) | ({"arm": row.arm} if row.arm else {})
        line |= row.values | dict(zip(_SECONDS, row.seconds, strict=False))
        yield line | {"first": _changes(row.first), "second": _changes(row.second)}


def _changes(settings: Settings) -> str:
    """The strategy, and whatever else differs from the defaults."""
    values = {field.name: getattr(settings, field.name) for field in fields(Settings)}
    changed = (k for k in values if k != "strategy" and values[k] != getattr(Settings, k))
    return " ".join([settings.strategy, *(f"{name}={values[name]}" for name in changed)])


def guard_separators(text: str) -> str:
    """Put an apostrophe after each character that a spreadsheet might split cells at."""
    return re.sub(r"([;\t\r\n])", r"\1'", text)


def guard_text(text: str) -> str:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    guarded = guard_separators(text.encode(errors="backslashreplace").decode())
    return f"'{guarded}" if text.lstrip().startswith(("=", "+", "-", "@")) else guarded


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard_text(value)
    return "" if isinstance(value, float) and math.isnan(value) else value
