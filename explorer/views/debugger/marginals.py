"""Marginals: estimates inside their guaranteed intervals, beside the beliefs and the truth."""

import math
from collections.abc import Iterable, Iterator
from statistics import median

from engine.bounds.side import Side
from engine.insight.inspector import Reading
from engine.model.model import Floats
from explorer.render.card import Cell, TableRow
from explorer.render.formatting import amount, clamps_text, counted, shorten, state_text
from explorer.render.html import Html, aside, classes, join, selects, tag
from explorer.session.frame import Frame, UserSelection
from explorer.session.run import Run
from explorer.views.debugger.state_tables import grid, number_row, titled_row
from explorer.views.intervals import Marginal, from_auto, marginal_of, probability_text, shown_state

_MOST_COLUMNS, _MOST_STATES = 40, 12
# By variable, a probability for each state.
_Probabilities = dict[int, Floats]


def marginals_html(frame: Frame, reading: Reading | None) -> Html | None:
    """Those of `auto` need no `reading`."""
    run, auto = frame.run, from_auto(frame.run)
    if not auto and not (reading and reading.question.marginals):
        return None
    beliefs = reading.marginals if reading and not auto else {}
    if not (auto or beliefs):
        return aside("No bound is finite at this step, so there are no beliefs.")
    variables = run.model.free if auto else frame.graph.order
    found = {v: marginal for v in variables if (marginal := marginal_of(frame, v))}
    # The exact marginals of a run with clamps are conditional on them, and those of `auto` are not.
    exact = not (auto and run.settings.clamp) and reading and reading.exact_marginals
    truth = {v: exact[v] for v in frame.graph.order} if exact else {}
    # The upper bound's beliefs are the better estimates, and it comes last.
    estimates = {v: [state.estimate for state in states] for v, states in found.items()} or {
        v: p.tolist() for v, p in [*beliefs.values()][-1].items()
    }
    widths = {v: max(state.high - state.low for state in states) for v, states in found.items()}
    columns = _columns(frame, estimates, widths)
    about = [*_about(frame, widths, estimates, truth)]
    # By side: the title of its row.
    titles = {side: f"belief of the {side} bound" for side in beliefs}
    if reading and reading.drops and Side.LOWER in beliefs:
        titles[Side.LOWER] += ", given kept states"
        about.append("The lower bound drops states, so its beliefs are conditional.")
    if (count := len({v for v, _ in columns})) < len(estimates):
        about.append(f"These are {count} of {len(estimates):,}; click any to see its own.")
    given = " given the clamps" * _conditional(run)
    rows = [titled_row(f"probability{given}", (_head(frame, *c) for c in columns), "labels")]
    true = [truth[v][x] if v in truth else math.nan for v, x in columns]
    rows += _interval_rows([found[v][x] for v, x in columns], true) if found else ()
    rows += [_row("exact", true, "true")] * any(map(math.isfinite, true))
    rows += (number_row(titles[s], (p[v][x] for v, x in columns), s) for s, p in beliefs.items())
    table = grid(*rows, style="marginals")
    return join([tag("p", " ".join(about)), tag("div", table, class_="scroll")])


def _conditional(run: Run) -> bool:
    return bool(run.settings.clamp) and not from_auto(run)


def _columns(
    frame: Frame, estimates: dict[int, list[float]], widths: dict[int, float]
) -> list[tuple[int, int]]:
    """Every state of the selected variables and the query's, then one of each other variable."""
    named = [*frame.selected_variables, *frame.run.settings.query]
    columns = {
        (v, x): None
        for v in named
        if v in estimates
        for x in range(len(estimates[v]))[:_MOST_STATES]
    }
    # Rounded, or variables that are all exact would come in an order of chance.
    widest = sorted(estimates, key=lambda v: (-round(widths.get(v, 0.0), 3), v))[:_MOST_COLUMNS]
    columns |= {(v, shown_state(estimates[v])): None for v in widest}
    return list(columns)[:_MOST_COLUMNS]


def _about(
    frame: Frame, widths: dict[int, float], estimates: dict[int, list[float]], truth: _Probabilities
) -> Iterator[str]:
    run = frame.run
    if _conditional(run):
        yield f"All are conditional on the clamps ({clamps_text(frame)})."
    if widths:
        source = "what auto found" if from_auto(run) else "a short search at this step"
        middle = amount(round(median(widths.values()), 5))
        yield f"From {source}. The intervals' median width is {middle}, and the widest come first."
    else:
        yield "Intervals need an upper bound, and this run has none here."
    if truth:
        errors = [abs(estimates[v] - p).max() for v, p in truth.items()]
        whose = "estimates" if widths else "beliefs"
        off = f"{whose} are off by {amount(round(sum(errors) / len(errors), 5))} on average."
        if len(truth) < len(estimates):
            left = counted(len(truth), "variable")
            yield f"Only the {left} that simplifying left have exact values. Their {off}"
        else:
            yield f"The {off}"
    if run.removed and not from_auto(run):
        yield f"Simplifying removed {counted(len(run.removed), 'variable')}, with no beliefs here."


def _head(frame: Frame, variable: int, state: int) -> Cell:
    name = shorten(frame.run.model.state_name(variable, state), 10)
    attributes = {"title": state_text(frame, variable, state), **selects(UserSelection(variable))}
    style = classes(selected=variable in frame.selected_variables)
    return Cell(f"{shorten(frame.names[variable], 14)} = {name}", style, attributes, header=True)


def _interval_rows(marginals: list[Marginal], true: list[float]) -> list[TableRow]:
    gauges = (Cell(_gauge(*pair)) for pair in zip(marginals, true, strict=True))
    key = "0 to 1: ┃ estimate" + ", ◆ exact" * any(map(math.isfinite, true))
    return [
        titled_row(key, gauges, "gauges"),
        titled_row("guaranteed interval", (Cell(m.interval) for m in marginals), "guaranteed"),
        _row("estimate", (m.estimate for m in marginals), "estimates"),
    ]


def _row(title: str, probabilities: Iterable[float], style: str) -> TableRow:
    return titled_row(title, (Cell(probability_text(p)) for p in probabilities), style)


def _gauge(marginal: Marginal, true: float) -> Html:
    low, estimate, high = marginal
    return tag(
        "div",
        tag("span", style=f"left: {low:.1%}; width: {high - low:.1%}"),
        tag("i", style=f"left: {true:.1%}") if math.isfinite(true) else "",
        tag("b", style=f"left: {estimate:.1%}"),
        class_="gauge",
    )
