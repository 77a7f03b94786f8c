"""Formats and parses what is typed in the editor. Visitors type a table's entries, not logs."""

import math
from collections.abc import Sequence

from engine.errors import InputError
from engine.model.conditionals import conditional_tables
from engine.model.edits import Edit, Verb, table_of
from engine.model.model import Model, Scope

MOST_STATES = 16
_POWER = "e^"
_MOST_PLAIN_LOG = 700


def entry_text(log: float) -> str:
    """An entry, from its log. One too large or too small for a float is written like e^800."""
    plain = abs(log) < _MOST_PLAIN_LOG or log == -math.inf
    return f"{math.exp(log):.5g}" if plain else f"{_POWER}{log:.6g}"


def states_text(model: Model, v: int) -> str:
    """The names of the variable's states, or their count if they have none."""
    named = model.state_names and model.state_names[v]
    return ", ".join(named) if named else str(model.domains[v])


def typed_labels(model: Model, v: int, name: str, states: str) -> list[Edit]:
    """The edits for whichever of the variable's name and its `states_text` the visitor changed."""
    edits = [Edit(Verb.RENAME, (v,), names=(name.strip(),))] * (name != model.names[v])
    if states != states_text(model, v):
        names = [word.strip() for word in states.strip(" ,").split(",")]
        if len(names) == 1 and names[0].isdecimal() and len(names[0]) < 9:
            names = [str(state) for state in range(min(int(names[0]), MOST_STATES + 1))]
        if not 2 <= len(names) <= MOST_STATES:
            raise InputError(
                f"Give from 2 to {MOST_STATES} states: their count, or names with commas between."
            )
        edits.append(Edit(Verb.STATES, (v,), names=tuple(names)))
    return edits


def typed_edit(model: Model, verb: Verb, scope: Scope, texts: Sequence[str]) -> Edit:
    """The edit that the typed `texts` describe. An entry left as shown keeps all its digits."""
    if verb is Verb.CONDITIONAL:
        return Edit(verb, scope, _probabilities(model, scope[0], texts))
    if verb is not Verb.TABLE:
        return Edit(verb, scope, tuple(map(_number, texts)))
    table = table_of(model, scope)
    old = {} if table is None else dict(enumerate(table.ravel().tolist()))
    logs = (
        old[i] if i in old and text == entry_text(old[i]) else _log(text)
        for i, text in enumerate(texts)
    )
    return Edit(verb, scope, tuple(logs))


def _probabilities(model: Model, v: int, texts: Sequence[str]) -> tuple[float, ...]:
    """One blank in a row stands for what the others leave of 1."""
    if (index := conditional_tables(model.factors).get(v)) is None:
        raise InputError(f"{model.names[v]} has no conditional table.")
    old, states = dict(enumerate(model.factors[index].table.ravel().tolist())), model.domains[v]
    values: list[float] = []
    for start in range(0, len(texts), states):
        row = dict(enumerate(texts[start : start + states], start))
        blank = next((i for i, text in row.items() if not text.strip()), None)
        typed = {
            i: float(f"{math.exp(old[i]):.15g}")
            if i in old and text == entry_text(old[i])
            else _number(text)
            for i, text in row.items()
            if i != blank
        }
        rest = max(round(1 - sum(typed.values()), 15), 0.0)
        values += (typed.get(i, rest) for i in row)
    return tuple(values)


def _log(text: str) -> float:
    if text.strip().startswith(_POWER):
        return _number(text.strip().removeprefix(_POWER))
    if (entry := _number(text)) < 0:
        raise InputError(f"An entry cannot be negative, as {entry:g} is.")
    return math.log(entry) if entry else -math.inf


def _number(text: str) -> float:
    try:
        above, slash, below = text.replace("−", "-").partition("/")
        if math.isfinite(number := float(above) / (float(below) if slash else 1)):
            return number
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"{text[:30]!r} is no number." if text.strip() else "A number is missing.")
