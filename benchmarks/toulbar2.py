"""toulbar2, the peer for MAP. It keeps global state, so each search gets a process of its own."""

import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from engine import Model
from engine.assignments.weights import LogWeight

# Best-first search, the same with virtual arc consistency, and variable neighbourhood search.
METHODS = ({}, {"vac": 1}, {"vns": -1})
_DIGITS = 7


def best_bounds(model: Model, seconds: int) -> tuple[float, float]:
    """Each side's best of all the methods, which each get the whole time."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        found = [pool.submit(_search, model, seconds, options).result() for options in METHODS]
    return max(lower for lower, _ in found), min(upper for _, upper in found)


def _search(model: Model, seconds: int, options: dict[str, int]) -> tuple[float, float]:
    """The value of its assignment, and its upper bound."""
    import pytoulbar2

    problem = pytoulbar2.CFN(resolution=_DIGITS, **options)
    for v in model.free:
        problem.AddVariable(f"x{v}", range(model.domains[v]))
    factors = [factor for factor in model.conditioned if factor.scope]
    for factor in factors:
        costs = np.minimum(factor.table.max() - factor.table, problem.Top)
        problem.AddFunction([f"x{v}" for v in factor.scope], costs.ravel().tolist())
    highest = model.constant + sum(float(factor.table.max()) for factor in factors)
    solution, lower = problem.Solve(timeLimit=seconds), -math.inf
    if solution is not None:
        states = dict(zip(model.free, solution[0], strict=True))
        lower = LogWeight(model)([states.get(v, 0) for v in range(len(model.domains))])
    return lower, max(lower, highest - problem.GetDDualBound())
