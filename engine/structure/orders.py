"""Elimination orders by name, and what exact elimination along one would cost."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.model.grid import distances, neighbours
from engine.model.model import Model
from engine.registry import Registry
from engine.structure.greedy import EliminationGraph, Heuristic, degree, fill, greedy_order

# `cheapest` breaks ties at random until it has eliminated this many variables in all.
_RESTART_VARIABLES = 12_000
_MAX_RESTARTS = 24
# An order with fewer table entries than this is solved faster than a better one is found.
_CHEAP_ENTRIES = 200_000


@dataclass(frozen=True)
class Order:
    """The free variables, first eliminated first.

    `width` is the largest message scope of exact elimination. `largest` and `entries` are the
    largest and the total size of its buckets' tables.
    """

    name: str
    variables: tuple[int, ...]
    width: int
    largest: int
    entries: int


def make_order(model: Model, choice: str | Sequence[int] = "cheapest") -> Order:
    """The order named `choice`, or the user's own, which may list observed variables or not."""
    if isinstance(choice, str):
        return _measure(model, choice, ORDERS[choice](model))
    for v, times in Counter(choice).items():
        if v not in range(len(model.domains)):
            raise InputError(
                f"The order names variable {v!r}, but the variables are "
                f"0 to {len(model.domains) - 1}."
            )
        if times > 1:
            raise InputError(f"The order names variable {v} more than once.")
    free = set(model.free)
    if missing := free - set(choice):
        raise InputError(f"The order lacks {len(missing)} variable(s), such as {min(missing)}.")
    return _measure(model, "own", [int(v) for v in choice if v in free])


def message_scopes(model: Model, variables: Sequence[int]) -> Iterator[set[int]]:
    """For each of `variables` in turn, the scope of the message that its exact bucket sends."""
    position = {v: index for index, v in enumerate(variables)}
    buckets: dict[int, set[int]] = {v: set() for v in variables}
    for factor in model.conditioned:
        if factor.scope:
            buckets[min(factor.scope, key=position.__getitem__)].update(factor.scope)
    for v in variables:
        scope = buckets.pop(v) - {v}
        yield scope
        if scope:
            buckets[min(scope, key=position.__getitem__)] |= scope


def _measure(model: Model, name: str, variables: Sequence[int]) -> Order:
    width = largest = entries = 0
    for v, scope in zip(variables, message_scopes(model, variables), strict=True):
        size = math.prod(map(model.domains.__getitem__, scope), start=model.domains[v])
        width, largest, entries = max(width, len(scope)), max(largest, size), entries + size
    return Order(name, tuple(variables), width, largest, entries)


def _graph(model: Model) -> dict[int, set[int]]:
    return neighbours(model.free, (factor.scope for factor in model.conditioned))


def _greedy(model: Model, heuristic: Heuristic, weighted: bool, restart: int = 0) -> list[int]:
    count = len(model.domains)
    ties = np.random.default_rng(restart).permutation(count).tolist() if restart else range(count)
    size = model.domains if weighted else (1,) * count
    return greedy_order(EliminationGraph(_graph(model), size), heuristic, ties)


def min_fill(model: Model) -> list[int]:
    """Next, the variable whose elimination adds the fewest edges."""
    return _greedy(model, fill, weighted=False)


def weighted_min_fill(model: Model) -> list[int]:
    """Min-fill in which an edge counts as the product of its two domain sizes."""
    return _greedy(model, fill, weighted=True)


def min_degree(model: Model) -> list[int]:
    """Next, the variable with the fewest neighbours."""
    return _greedy(model, degree, weighted=False)


def row_by_row(model: Model) -> list[int]:
    """A grid's rows from the top; any other model's variables as they are numbered."""
    return sorted(model.free, key=model.grid.cells.__getitem__ if model.grid else int)


def centre_first(model: Model) -> list[int]:
    """Outwards from the middle of a grid, or from the variable with the most neighbours."""
    if grid := model.grid:
        centre = ((grid.rows - 1) / 2, (grid.columns - 1) / 2)
        return sorted(model.free, key=lambda v: math.dist(grid.cells[v], centre))
    adjacent = _graph(model)
    reached: dict[int, int] = {}
    for v in sorted(adjacent, key=lambda v: -len(adjacent[v])):
        if v not in reached:
            reached |= distances(adjacent, v)
    return list(reached)


def cheapest(model: Model) -> list[int]:
    """Of several orders, the one with the smallest largest table, then the fewest entries."""
    mixed = len({model.domains[v] for v in model.free}) > 1
    tried = [min_fill(model), row_by_row(model), min_degree(model)]
    if mixed:
        tried.append(weighted_min_fill(model))
    if grid := model.grid:
        tried.append(sorted(model.free, key=lambda v: grid.cells[v][::-1]))
    orders = [_measure(model, "", variables) for variables in tried]
    for restart in range(min(_MAX_RESTARTS, _RESTART_VARIABLES // max(len(model.free), 1))):
        # Restarts gain a few variables of width: worth it only where they decide what is feasible.
        if not _CHEAP_ENTRIES < min(order.entries for order in orders) < 2**50:
            break
        weighted = mixed and restart % 2 == 0
        orders.append(_measure(model, "", _greedy(model, fill, weighted, restart + 1)))
    return list(min(orders, key=lambda order: (order.largest, order.entries)).variables)


ORDERS: Registry[Callable[[Model], list[int]]] = Registry(
    "order",
    {
        "cheapest": cheapest,
        "min-fill": min_fill,
        "weighted-min-fill": weighted_min_fill,
        "min-degree": min_degree,
        "row-by-row": row_by_row,
        "centre-first": centre_first,
    },
)
