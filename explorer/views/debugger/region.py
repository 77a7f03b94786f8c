"""One region's numbers, and the formula of its message with those numbers in it."""

import math

from engine.insight.inspector import Reading
from engine.insight.regions import RegionNumbers
from explorer.render.card import Cell, TableRow
from explorer.render.formatting import amount, counted, number, scope_label, scope_text
from explorer.render.html import Html, aside, join, tag
from explorer.session.frame import Frame
from explorer.views.debugger.state_tables import grid, label_row, number_row, state_labels

_MOST_TERMS = 4


def region_html(frame: Frame, reading: Reading) -> Html | None:
    if (numbers := reading.region) is None:
        return None
    scope = numbers.region.scope
    parts = (
        tag("div", _table(frame, numbers), class_="scroll"),
        tag("div", _messages(frame, numbers), _formula(frame, numbers), class_="scroll"),
    )
    maximises = scope[0] in frame.run.maximised
    about = (
        tag("b", scope_text(frame, scope, 12)),
        f" in the {reading.side} bound has weight w = ",
        tag("b", amount(0.0 if maximises else numbers.weight), class_="weight"),
        f" and {'maximises' if maximises else 'sums'} out {frame.names[scope[0]]}. ",
        "Tables and messages are natural logs.",
        _remarks(frame, numbers),
    )
    return join([tag("p", *about), tag("div", *parts, class_="beside")])


def _remarks(frame: Frame, numbers: RegionNumbers) -> str:
    entries = math.prod(frame.run.model.domains[v] for v in numbers.region.scope)
    cut = f" Showing {numbers.table.size:,} of {entries:,} entries." * (
        entries > numbers.table.size
    )
    dropped = counted(int(numbers.dropped.sum()), "state")
    return cut + f" It drops {dropped}, to get round zeros." * bool(numbers.dropped.any())


def _table(frame: Frame, numbers: RegionNumbers) -> Html:
    scope, columns = numbers.region.scope, numbers.table.shape[1]
    rest = state_labels(frame, scope[1:], columns)
    own = state_labels(frame, scope[:1], len(numbers.table))
    inputs = (
        Cell("dropped", "dropped") if dropped else Cell(number(value))
        for value, dropped in zip(numbers.inputs.flat, numbers.dropped.flat, strict=True)
    )
    return grid(
        label_row(scope_label(frame, scope), (f"{x} {others}" for x in own for others in rest)),
        number_row("table θ", numbers.table.flat, "table"),
        number_row("+ shifts", numbers.shifts.flat),
        number_row("+ messages in", numbers.incoming.flat),
        TableRow([Cell("= ψ", header=True), *inputs], "inputs total"),
        number_row("belief b", numbers.belief.flat, "belief"),
    )


def _messages(frame: Frame, numbers: RegionNumbers) -> Html:
    rest = numbers.region.scope[1:]
    labels = label_row(scope_label(frame, rest), state_labels(frame, rest, len(numbers.forward)))
    return grid(
        *[labels] * bool(rest),
        number_row("message out m", numbers.forward, "forward"),
        number_row("belief back", numbers.backward, "backward"),
    )


def _formula(frame: Frame, numbers: RegionNumbers) -> Html:
    """The formula of the message's first entry, with the region's numbers in it."""
    scope, weight = numbers.region.scope, amount(numbers.weight)
    kept = numbers.inputs[:, 0][~numbers.dropped[:, 0]]
    terms = [f"exp({number(value)} / {weight})" for value in kept[:_MOST_TERMS]]
    at = f"m({state_labels(frame, scope[1:], 1)[0]})" if scope[1:] else "m"
    if not terms:
        return aside(f"{at} sums nothing: all its states are dropped.")
    more = ["…"] * (len(kept) > len(terms))
    operator, rest = "w · ln Σ", f"exp(ψ / w) = {weight} · ln({' + '.join(terms + more)})"
    if scope[0] in frame.run.maximised:
        operator, rest = "max", f"ψ = max({', '.join([*map(number, kept[:_MOST_TERMS]), *more])})"
    return tag(
        "p",
        f"{at} = {operator}",
        tag("sub", frame.names[scope[0]]),
        f" {rest} = ",
        tag("b", number(numbers.forward[0])),
        class_="formula",
    )
