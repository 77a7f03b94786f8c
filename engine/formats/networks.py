"""Warnings about a Bayesian network whose rows do not sum to 1, or whose arrows form a cycle."""

import graphlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.model.conditionals import ROW_ROUNDING
from engine.model.model import Floats, Model

_NAMED = 8


def network_notes(model: Model, children: Sequence[int | None], source: str) -> list[str]:
    """Factor i should be p(`children[i]` | its other variables). A constant has no child."""
    found = (_row_note(model, children), _cycle_note(model, children))
    return [f"{source}: {note} The numbers are used as written." for note in found if note]


def worst_row_sums(tables: Sequence[Floats], lengths: Sequence[int]) -> Floats:
    """For each log table, with rows of that length, the row sum that lies furthest from 1."""
    # Tables of one shape are summed together, because a numpy call costs more than a small one.
    alike = defaultdict(list)
    for index, (table, length) in enumerate(zip(tables, lengths, strict=True)):
        alike[table.size, length].append(index)
    worst = np.empty(len(tables))
    for (_, length), indices in alike.items():
        entries = np.concatenate([tables[index] for index in indices], axis=None)
        with np.errstate(over="ignore"):
            sums = np.exp(entries, out=entries).reshape(len(indices), -1, length).sum(axis=2)
        low, high = sums.min(axis=1), sums.max(axis=1)
        worst[indices] = np.where(1 - low > high - 1, low, high)
    return worst


def _row_note(model: Model, children: Sequence[int | None]) -> str | None:
    lengths = [1 if child is None else model.domains[child] for child in children]
    sums = worst_row_sums([factor.table for factor in model.factors], lengths)
    if not (faulty := np.flatnonzero(abs(sums - 1) > ROW_ROUNDING)).size:
        return None
    first = int(faulty[0])
    owner = f"factor {first}" if (child := children[first]) is None else model.names[child]
    others = f" Rows of {faulty.size - 1:,} more table(s) miss 1 too." * (faulty.size > 1)
    return f"a row of the table of {owner} sums to {sums[first]:.4g}, not 1.{others}"


def _cycle_note(model: Model, children: Sequence[int | None]) -> str | None:
    scopes = (factor.scope for factor in model.factors)
    families = [(v, scope) for v, scope in zip(children, scopes, strict=True) if v is not None]
    if all(max(scope, default=0) <= child for child, scope in families):
        return None
    arrows = graphlib.TopologicalSorter[int]()
    for child, scope in families:
        arrows.add(child, *(v for v in scope if v != child))
    try:
        arrows.prepare()
    except graphlib.CycleError as error:
        cycle = [model.names[v] for v in error.args[1]]
        shown = cycle if len(cycle) <= _NAMED else [*cycle[: _NAMED - 2], "…", cycle[-1]]
        return f"the arrows form a cycle, {' → '.join(shown)}, so this is no Bayesian network."
    return None
