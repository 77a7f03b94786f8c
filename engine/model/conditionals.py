"""Which factors of a model are the conditional tables of a Bayesian network."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.model.model import Factor, Floats, Model

# Rows that are rounded to three decimals miss 1 by less.
ROW_ROUNDING = 0.002


def row_sums(table: Floats) -> Floats:
    """The sums of a log table's entries over its last variable."""
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(table).sum(axis=-1))


def conditional_tables(factors: Sequence[Factor]) -> dict[int, int]:
    """For each variable that has a conditional table, the index of that factor. Parents come first.

    A factor is the table of its last variable if its rows sum to 1, and each of its other
    variables has a table already. So the arrows form no cycle.
    """
    missing = [len(factor.scope) - 1 for factor in factors]
    waiting = defaultdict(list)
    for index, factor in enumerate(factors):
        for parent in factor.scope[:-1]:
            waiting[parent].append(index)
    ready, tables = [index for index, count in enumerate(missing) if count == 0], dict[int, int]()
    for index in ready:
        child, table = factors[index].scope[-1], factors[index].table
        if child not in tables and abs(row_sums(table) - 1).max() <= ROW_ROUNDING:
            tables[child] = index
            for later in waiting[child]:
                missing[later] -= 1
                ready += [later] * (missing[later] == 0)
    return tables


def is_bayesian(model: Model) -> bool:
    """Whether the model is one conditional table for each variable, so that Z is P(evidence)."""
    tables = conditional_tables(model.factors)
    others = [model.factors[i] for i in set(range(len(model.factors))) - set(tables.values())]
    return (
        bool(tables)
        and all(v in tables or states == 1 for v, states in enumerate(model.domains))
        and all(not factor.scope and factor.table == 0 for factor in others)
    )
