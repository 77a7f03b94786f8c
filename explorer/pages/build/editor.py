"""The Build page's side panel: the forms for a variable, an edge, a factor and the order."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from engine.model.conditionals import conditional_tables
from engine.model.edits import Verb, pattern, strength, table_of
from engine.model.model import Floats, Model, Scope
from engine.structure.orders import ORDERS
from explorer.pages.build.numbers import MOST_STATES, entry_text, states_text
from explorer.render.formatting import counted, shorten
from explorer.render.html import Html, aside, join, tag
from explorer.session.run import Run
from explorer.views.model.window import MOST_DRAWN
from explorer.widgets.markup import button

_MOST_ROWS = 128
_MOST_LISTED = 200


def editor_html(run: Run, scope: Scope) -> Html:
    """The forms for the variable, edge or factor in `scope`. Most actions are an `Edit`'s verb."""
    if not scope:
        return _panel(
            "Change the model",
            aside("Click a variable to name it, set its states and table, or observe it."),
            aside("Click an edge or an arrow to change or delete it. Drag a variable to move it."),
            aside("The tools above the picture add to the model. New model starts from nothing."),
            aside("Each change runs at once, and Explore then steps through the new run."),
        )
    model, layout = run.model, run.graph_layout
    if len(scope) == 1:
        return _variable_panel(run, scope[0])
    names = [model.names[v] for v in scope]
    if scope in layout.arrows:
        table = button(f"Open the table of {shorten(names[1], 20)}", "select", scope[1])
        return _panel(
            f"Arrow {' → '.join(names)}",
            _section("Its numbers", table),
            _section("Delete", button("Delete the arrow", Verb.UNLINK)),
            aside("The child's table is then averaged over this parent's states."),
        )
    kind, delete = "Edge" if len(scope) == 2 else "Factor", table_of(model, scope) is not None
    rules = button("Must agree", Verb.AGREE), button("Must differ", Verb.DIFFER)
    return _panel(
        f"{kind} {' – '.join(names)}",
        *_own_table(model, scope),
        _section("Make it deterministic", *rules) if len(scope) == 2 else "",
        _section("Delete", button(f"Delete the {kind.lower()}", Verb.DELETE, enabled=delete)),
    )


def _variable_panel(run: Run, v: int) -> Html:
    model, title = run.model, f"Variable {run.model.names[v]}"
    labels = tag(
        "form",
        tag("label", "Name ", _input("Name", model.names[v], size=11)),
        tag("label", "States ", _input("States", states_text(model, v), size=11)),
        tag("button", "Set", aria_label="Set name and states"),
        class_="wrap",
        data_submit="labels",
    )
    if model.domains[v] == 1:
        why = aside("It is deleted, or has one state only, so it is not summed.")
        return _panel(title, labels, why)
    states, seen = range(min(model.domains[v], MOST_STATES)), model.evidence.get(v)
    observing = (button(_state(model, v, s), Verb.OBSERVE, s, pressed=s == seen) for s in states)
    parts: list[str] = [
        _section("Observe", *observing, button("Unobserved", Verb.RELEASE, pressed=seen is None))
    ]
    tables = conditional_tables(model.factors) if run.graph_layout.arrows else {}
    if v in tables:
        factor = model.factors[tables[v]]
        parts.insert(0, _table_form(model, factor.scope, factor.table, Verb.CONDITIONAL))
    else:
        forcing = (button(f"Only {_state(model, v, s)}", Verb.FORCE, s) for s in states)
        parts = [
            *_own_table(model, (v,)),
            *parts,
            _section("Make its table deterministic", *forcing),
        ]
    # A grid, or a model too large to redraw, keeps the variable's place.
    stays = run.graph_layout.grid or len(model.domains) > MOST_DRAWN
    delete = button("Delete the variable and its factors", Verb.DELETE if stays else Verb.REMOVE)
    return _panel(title, labels, *parts, _section("Delete", delete))


def _own_table(model: Model, scope: Scope) -> list[str]:
    """The forms for the table on just these variables, and what else holds them all."""
    table = table_of(model, scope)
    logs = np.zeros([model.domains[v] for v in scope]) if table is None else table
    wider = [f.scope for f in model.factors if len(f.scope) > 2 and set(scope) < set(f.scope)]
    triples = (
        button(" – ".join(shorten(model.names[v], 14) for v in s), "select", ",".join(map(str, s)))
        for s in dict.fromkeys(tuple(sorted(s)) for s in wider[:_MOST_LISTED] if len(s) == 3)
    )
    return [
        aside("It has no table of its own yet.") if table is None else "",
        _strength_form(logs),
        _table_form(model, scope, logs, Verb.TABLE),
        _section(f"Also in {counted(len(wider), 'factor')} of more variables", *triples)
        if wider
        else "",
    ]


def order_html(run: Run, picked: Sequence[int]) -> Html:
    order, names, ibound = run.trace.order, run.model.names, run.settings.ibound
    verdict = "No bucket needs splitting."
    if ibound is not None and order.width > ibound:
        verdict = f"That passes the i-bound of {ibound}, so buckets may stay split."
    if run.removed:
        removed = counted(len(run.removed), "variable")
        verdict += f" The order leaves out {removed} that simplifying removed."
    listed = (
        tag("span", shorten(names[v], 12), tag("small", str(width)), class_=mark)
        for v, width in zip(order.variables[:_MOST_LISTED], order.widths, strict=False)
        for mark in ["picked" * (v in picked)]
    )
    return _panel(
        "Elimination order",
        aside("Click the variables in the order to eliminate them. The rest keep their order."),
        tag("p", "Induced width ", tag("b", str(order.width), class_="width"), class_="result"),
        aside(verdict),
        _section("Start from", *(button(n, "order", n, pressed=n == order.name) for n in ORDERS)),
        _section(
            "The order, with the width at each variable",
            *listed,
            "…" * (len(order.variables) > _MOST_LISTED),
            class_="chips",
        ),
    )


def _panel(title: str, *parts: str) -> Html:
    return tag("div", tag("h2", title), *parts, class_="body editor")


def _section(title: str, *parts: str, class_: str = "") -> Html:
    return join([tag("h3", title), tag("div", *parts, class_=f"wrap {class_}")])


def _input(label: str, text: str, size: int | None = None) -> Html:
    return tag("input", name="entry", value=text, aria_label=label, autocomplete="off", size=size)


def _strength_form(logs: Floats) -> str:
    if pattern(logs.shape) is None:
        return ""
    verb, rule = Verb.COUPLING, "exp(J) where the states agree, else 1"
    if logs.shape == (2,):
        verb, rule = Verb.FIELD, "exp(−h) and exp(h)"
    elif logs.shape == (2, 2):
        rule = "exp(J) where the states agree, else exp(−J)"
    label = f"{verb.capitalize()} {'h' if verb is Verb.FIELD else 'J'}"
    text = "" if (value := strength(logs)) is None else f"{value:.6g}"
    parts = _input(label, text), tag("button", f"Set {verb}"), tag("small", f"The table is {rule}.")
    return tag("form", _section(label, *parts), data_submit=verb)


def _table_form(model: Model, scope: Scope, logs: Floats, verb: Verb) -> Html:
    """A column for each state of the last variable, and a row for each of the others' together."""
    if max(logs.shape) > MOST_STATES or logs.size // logs.shape[-1] > _MOST_ROWS:
        return aside(f"A table is shown for up to {MOST_STATES} states and {_MOST_ROWS} rows.")
    *others, last = scope
    across = [_state(model, last, state) for state in range(model.domains[last])]
    downs = product(*(range(model.domains[v]) for v in others))
    rows = []
    for down, row in zip(downs, logs.reshape(-1, len(across)), strict=True):
        pairs = list(zip(others, down, strict=True))
        given = ", ".join(_state(model, *pair) for pair in pairs)
        entries = (
            tag("td", _input(f"{given} {state}".strip(), entry_text(log)))
            for state, log in zip(across, row, strict=True)
        )
        states = (tag("th", shorten(model.state_name(*pair), 14)) for pair in pairs)
        rows.append(tag("tr", *states, *entries))
    names = [shorten(model.names[v], 14) for v in scope]
    head = tag("tr", *(tag("th", text) for text in (*names[:-1], *across)))
    title, note = "Table", "An entry of 0 rules its states out."
    if verb is Verb.CONDITIONAL:
        title = f"P({names[-1]}{' | ' * bool(others)}{', '.join(names[:-1])})"
        note = "Each row sums to 1. Leave one entry blank for the rest."
    table = tag("div", tag("table", head, *rows), class_="scroll")
    parts = table, tag("button", "Set table"), tag("small", note)
    return tag("form", _section(title, *parts), data_submit=verb)


def _state(model: Model, v: int, state: int) -> str:
    return f"{shorten(model.names[v], 14)} = {shorten(model.state_name(v, state), 14)}"
