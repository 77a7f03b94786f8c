"""The conditional tables of a Bayesian network: which factors they are, and how they change."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.model.model import Factor, Floats, Model

# Rows that are rounded to three decimals miss 1 by less.
ROW_ROUNDING = 0.002


def row_sums(table: Floats, axis: int = -1) -> Floats:
    """The sums of a log table's entries over its last variable, or that on another `axis`."""
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(table).sum(axis))


def conditional_tables(factors: Sequence[Factor], axis: int = -1) -> dict[int, int]:
    """For each variable that has a conditional table, the index of that factor. Parents come first.

    A factor is the table of its last variable if its rows sum to 1, and each of its other
    variables has a table already. So the arrows form no cycle. With `axis` 0 the child is the
    first.
    """
    missing = [len(factor.scope) - 1 for factor in factors]
    waiting = defaultdict(list)
    for index, factor in enumerate(factors):
        for parent in factor.scope[:-1] if axis else factor.scope[1:]:
            waiting[parent].append(index)
    ready, tables = [index for index, count in enumerate(missing) if count == 0], dict[int, int]()
    for index in ready:
        child, table = factors[index].scope[axis], factors[index].table
        if child not in tables and abs(row_sums(table, axis) - 1).max() <= ROW_ROUNDING:
            tables[child] = index
            for later in waiting[child]:
                missing[later] -= 1
                ready += [later] * (missing[later] == 0)
    return tables


def free_parents(model: Model) -> dict[int, list[int]]:
    """The free parents of each free variable that has any. A child is last in a file, or first."""
    factors, free = model.original_factors or model.factors, set(model.free)
    tables = max((conditional_tables(factors, axis) for axis in (-1, 0)), key=len)
    parents = {v: [u for u in factors[i].scope if u != v and u in free] for v, i in tables.items()}
    return {v: found for v, found in parents.items() if found and v in free}


def is_bayesian(model: Model) -> bool:
    """Whether the model is one conditional table for each variable, so that Z is P(evidence)."""
    tables = conditional_tables(model.factors)
    others = [model.factors[i] for i in set(range(len(model.factors))) - set(tables.values())]
    return (
        bool(tables)
        and all(v in tables or states == 1 for v, states in enumerate(model.domains))
        and all(not factor.scope and factor.table == 0 for factor in others)
    )


def uniform(variable: int, states: int) -> Factor:
    """The table of a variable with no parents, whose states are equally likely."""
    return Factor((variable,), np.full(states, -np.log(states)))


def with_parent(factor: Factor, parent: int, states: int) -> Factor:
    """The conditional table with one more parent, on which it does not depend yet."""
    table = np.repeat(factor.table[..., None, :], states, axis=-2)
    return Factor((*factor.scope[:-1], parent, factor.scope[-1]), table)


def without_parent(factor: Factor, parent: int) -> Factor:
    """The conditional table with its rows averaged over the states of that parent."""
    scope = tuple(v for v in factor.scope if v != parent)
    return Factor(scope, _mean(factor.table, factor.scope.index(parent)))


def with_states(factor: Factor, variable: int, old: Sequence[int | None], is_child: bool) -> Factor:
    """The factor once the variable's states are those `old` ones. None stands for a new state,
    which gets the mean of the present entries. A child's rows are made to sum to 1 again.
    """
    axis = factor.scope.index(variable)
    mean = _mean(factor.table, axis)
    table = np.stack([mean if s is None else factor.table.take(s, axis) for s in old], axis)
    if is_child and set(old) != set(range(factor.table.shape[axis])):
        # A row may have had all its mass on states that are gone.
        table = np.where(table.max(axis=-1, keepdims=True) == -np.inf, 0.0, table)
        table -= np.log(row_sums(table))[..., None]
    return Factor(factor.scope, table)


def _mean(table: Floats, axis: int) -> Floats:
    return np.asarray(np.logaddexp.reduce(table, axis=axis) - np.log(table.shape[axis]))
