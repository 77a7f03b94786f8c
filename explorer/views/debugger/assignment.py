"""The best assignment at a step, beside the best that is known."""

import math

from engine.bounds.interval import CLOSE_ENOUGH, bound_text, gap, gap_text
from engine.bounds.side import Side
from engine.model.tasks import Assignment
from explorer.render.card import Cell
from explorer.render.formatting import counted, shorten
from explorer.render.html import Html, aside, classes, join, selects, tag
from explorer.session.frame import Frame, UserSelection
from explorer.views.debugger.state_tables import grid, titled_row

_MOST_VARIABLES = 100


def assignment_html(frame: Frame) -> Html:
    run, now = frame.run, frame.assignment
    if run.auto is not None and run.auto.assignment is not None:
        title, last = "auto's best", run.auto.assignment
    else:
        title, last = "at the last step", run.trace.assignment_at(run.last) or ()
    missing = "No assignment that is possible has been found"
    if Side.LOWER not in run.settings.sides:
        missing = (
            "A run with only the upper bound decodes no assignment, and no search has found one"
        )
    if not (now or last):
        return aside(f"{missing}.")
    rows = {name: each for name, each in (("at this step", now), (title, last)) if each}
    differing = {v for v in run.maximised if now and last and now[v] != last[v]}
    first = {*frame.selected_variables}
    variables = sorted(run.maximised, key=lambda v: (v not in first, v not in differing, v))
    about = _value(frame) if now else f"{missing} yet."
    if differing:
        about += f" The other differs in {counted(len(differing), 'variable')}, listed first."
    if len(shown := variables[:_MOST_VARIABLES]) < len(variables):
        about += f" These are {len(shown)} of {len(variables):,}; click any to see its own."
    heads = (
        Cell(
            shorten(frame.names[v], 16),
            classes(selected=v in first),
            {"title": frame.names[v], **selects(UserSelection(v))},
            header=True,
        )
        for v in shown
    )

    def states(assignment: Assignment) -> list[Cell]:
        names = (run.model.state_name(v, assignment[v] or 0) for v in shown)
        return [Cell(n, classes(differs=v in differing)) for v, n in zip(shown, names, strict=True)]

    table = grid(
        titled_row("variable", heads, "labels"),
        *(titled_row(name, states(each), "states") for name, each in rows.items()),
        style="assignment",
    )
    return join([tag("p", about), tag("div", table, class_="scroll")])


def _value(frame: Frame) -> str:
    step = frame.step
    lower, upper = step.best_lower, step.best_upper
    value = bound_text(lower, Side.LOWER)
    if frame.run.settings.task == "MAP":
        text = f"The best assignment so far has the log weight {value}."
    else:
        text = f"With the best states so far, the log of the sum over the rest is at least {value}."
    if gap(lower, upper) <= CLOSE_ENOUGH:
        return f"{text} The upper bound meets that, so none is better."
    if upper == math.inf:
        return f"{text} With no upper bound, a better one may be better by any amount."
    return f"{text} None beats that by more than {gap_text(lower, upper)} nats."
