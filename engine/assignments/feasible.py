"""Whether any assignment avoids every zero. That is NP-hard, so a SAT solver decides it."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.clock import Clock
from engine.model.model import Model

_CONFLICTS_PER_TURN = 2000
_CLAUSES_PER_TURN = 20_000
_NAMED_FACTORS = 8
_SECONDS_TO_EXPLAIN = 0.5


class Feasibility(NamedTuple):
    """A feasible `assignment`, or `why_zero`: why none exists. Neither if time ran out."""

    assignment: tuple[int, ...] | None = None
    why_zero: str | None = None


def find_feasible(model: Model, hint: Sequence[int], clock: Clock) -> Feasibility:
    """Search near the assignment `hint`, until the clock runs out."""
    for index, factor in enumerate(model.conditioned):
        if factor.table.max() == -np.inf:
            return Feasibility(why_zero=_explain(model, [index]))
    # Importing it takes a while, and most models never need it.
    from pysat.solvers import Glucose4

    # Literal `first[v] + s` allows state s of variable v. Literal `switch + f` enforces factor f.
    *first, switch = accumulate(model.domains, initial=1)
    with Glucose4() as solver:
        for v in model.free:
            solver.add_clause(list(range(first[v], first[v] + model.domains[v])))
        enforced = []
        for index, factor in enumerate(model.conditioned):
            if len(zeros := np.argwhere(factor.table == -np.inf)):
                enforced.append(switch + index)
                zeros += np.array([first[v] for v in factor.scope], np.int64)
                for start in range(0, len(zeros), _CLAUSES_PER_TURN):
                    if start and not clock.left:
                        return Feasibility()
                    for clause in (-zeros[start : start + _CLAUSES_PER_TURN]).tolist():
                        solver.add_clause([*clause, -enforced[-1]])
        solver.set_phases(
            [
                (first[v] + s) * (1 if s == hint[v] else -1)
                for v in model.free
                for s in range(model.domains[v])
            ]
        )
        while True:
            # Without `expect_interrupt` the solver takes Ctrl-C for itself.
            solver.conf_budget(_CONFLICTS_PER_TURN)
            if (found := solver.solve_limited(enforced, expect_interrupt=True)) is not None:
                break
            if not clock.left:
                return Feasibility()
        if not found:
            return Feasibility(
                why_zero=_explain(model, sorted(f - switch for f in solver.get_core()))
            )
        allowed = set(solver.get_model())
    states = list(hint)
    for v in model.free:
        options = (hint[v], *range(model.domains[v]))
        states[v] = next(s for s in options if first[v] + s in allowed)
    return Feasibility(tuple(states))


def _explain(model: Model, factors: list[int]) -> str:
    given = " that agrees with the evidence" if model.evidence else ""
    if len(factors) == 1:
        scope = ", ".join(model.names[v] for v in model.factors[factors[0]].scope)
        over = f"({scope})" if scope else "no variable"
        return f"Factor {factors[0]}, over {over}, is zero at every assignment{given}."
    named = ", ".join(map(str, factors[:_NAMED_FACTORS]))
    if len(factors) > _NAMED_FACTORS:
        named += f" and {len(factors) - _NAMED_FACTORS:,} more"
    return f"The zeros of factors {named} together rule out every assignment{given}."


def explain_zero(model: Model) -> str:
    """Why Z = 0, once elimination has shown that it is."""
    hint = [model.evidence.get(v, 0) for v in range(len(model.domains))]
    blame = find_feasible(model, hint, Clock(_SECONDS_TO_EXPLAIN)).why_zero
    return blame or "Elimination shows that every assignment meets a zero."
