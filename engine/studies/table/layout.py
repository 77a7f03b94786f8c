"""Models by methods, with each line's best marked: what all the kinds of table show."""

import math
from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any, NamedTuple

from engine.arguments import whole_number
from engine.bounds.interval import CLOSE_ENOUGH
from engine.model.tasks import value_name
from engine.registry import Registry
from engine.sizes import format_size
from engine.studies.table.plan import Plan
from engine.studies.table.rows import Status, TableRow


class Measure(NamedTuple):
    """`title` has a place for what the bounds lie around. `sides` are the bounds that it needs."""

    title: str
    of: Callable[[TableRow], float]
    sides: frozenset[str] = frozenset()
    larger_is_better: bool = False


MEASURES = Registry(
    "measure",
    {
        "gap": Measure(
            "Gap between the bounds on {}, in nats",
            # The bounds' allowance for rounding must not decide who is best.
            lambda row: row.gap if row.gap >= CLOSE_ENOUGH else 0.0,
            frozenset({"lower", "upper"}),
        ),
        "upper": Measure("Upper bound on {}", lambda row: row.upper, frozenset({"upper"})),
        "lower": Measure("Lower bound on {}", lambda row: row.lower, frozenset({"lower"}), True),
        "seconds": Measure("Seconds to bound {}", lambda row: row.seconds or 0.0),
    },
)
# The sign after a number, and what it means.
SIGNS = {
    "†": "stopped at the time limit",
    "§": "the memory limit ruled out moves that the i-bound allows",
    "‡": "ended past a limit, with its bounds by then",
}
_SIGN_OF = {Status.TIME: "†", Status.CAPPED: "§", Status.OVERRAN: "‡", Status.MEMORY: "‡"}
_WORDS = {
    "overran": "ended past the time limit, with no bound",
    "memory": "past the memory limit",
    "failed": "an error or a crash",
    "n/a": "the method does not compute this",
}
_MAX_DECIMALS = 12
# Enough for any float with all those decimals.
_DIGITS = Context(prec=330)


class Cell(NamedTuple):
    """`value` is None if there is a `word` in its place."""

    value: Decimal | None
    word: str = ""
    sign: str = ""
    best: bool = False


class Line(NamedTuple):
    """`keys` are the model's name and, if the table has any, the i-bound."""

    keys: tuple[str, ...]
    cells: list[Cell]


class Layout(NamedTuple):
    """`wins` counts the lines in which each method is best. `legend` explains signs and words."""

    title: str
    keys: tuple[str, ...]
    methods: tuple[str, ...]
    lines: list[Line]
    wins: list[int]
    legend: dict[str, str]


def lay_out(plan: Plan, rows: Sequence[TableRow], name: str | None, decimals: int) -> Layout:
    measure, lines = checked_measure(plan, name, decimals), []
    for model in plan.models:
        for ibound in plan.ibounds:
            tasks = [plan.cells[model, ibound, method] for method in plan.methods]
            cells = [
                _cell(rows[task.index], measure, decimals)
                if measure.sides <= _sides(task.given.get("side"))
                else Cell(None, "n/a")
                for task in tasks
            ]
            keys = (model,) if ibound is None else (model, str(ibound))
            lines.append(Line(keys, _with_best(cells, measure)))
    wins = [sum(line.cells[k].best for line in lines) for k in range(len(plan.methods))]
    used = {mark for line in lines for cell in line.cells for mark in (cell.word, cell.sign)}
    legend = {mark: meaning for mark, meaning in (SIGNS | _WORDS).items() if mark in used}
    heads = ("model", "i-bound")[: len(lines[0].keys)]
    return Layout(_title(plan, measure), heads, plan.methods, lines, wins, legend)


def checked_measure(plan: Plan, name: str | None, decimals: int) -> Measure:
    """With no `name`: the gap, or the one bound that all methods compute, or else the upper."""
    whole_number("The number of decimals", decimals, 0, _MAX_DECIMALS)
    sides = frozenset.intersection(*(_sides(task.given.get("side")) for task in plan.tasks))
    return MEASURES[name or ("gap" if len(sides) == 2 else min(sides, default="upper"))]


def _sides(side: str | None) -> frozenset[str]:
    return frozenset({"lower", "upper"} if side in (None, "both") else {side})


def _cell(row: TableRow, measure: Measure, decimals: int) -> Cell:
    if row.status is Status.FAILED or not row.history:
        return Cell(None, row.status.value)
    if math.isinf(value := measure.of(row)):
        return Cell(Decimal(value), sign=_SIGN_OF.get(row.status, ""))
    rounding = ROUND_FLOOR if measure.larger_is_better else ROUND_CEILING
    rounded = Decimal(repr(float(value))).quantize(Decimal(10) ** -int(decimals), rounding, _DIGITS)
    return Cell(rounded, sign=_SIGN_OF.get(row.status, ""))


def _with_best(cells: list[Cell], measure: Measure) -> list[Cell]:
    """A bound that says nothing is never the best, and nor is the time of an unfinished run."""
    worst = Decimal("-inf" if measure.larger_is_better else "inf")
    fit = [c.value not in (None, worst) and bool(measure.sides or not c.sign) for c in cells]
    values = [
        c.value for c, counts in zip(cells, fit, strict=True) if counts and c.value is not None
    ]
    best = (max if measure.larger_is_better else min)(values, default=None)
    return [
        c._replace(best=counts and c.value == best) for c, counts in zip(cells, fit, strict=True)
    ]


def _title(plan: Plan, measure: Measure) -> str:
    """It gives only the i-bound and the limits that all runs share."""
    given: list[Any] = [task.given for task in plan.tasks]
    value = value_name(given[0].get("task", "PR"))
    limits = []
    for name, written in (("time", "{:g} s".format), ("memory", format_size)):
        if len(values := {each.get(name) for each in given}) == 1 and None not in values:
            limits.append(written(*values))
    # Without a column of i-bounds, a reader could not tell that the default applied.
    ibounds = {each["ibound"] for each in given}
    unlisted = plan.ibounds == (None,) and len(ibounds) == 1 and None not in ibounds
    within = f", at i-bound {given[0]['ibound']}" * unlisted
    within += f", with at most {' and '.join(limits)} a run" * bool(limits)
    return f"{measure.title.format(value if value == 'ln Z' else f'the {value}')}{within}."
