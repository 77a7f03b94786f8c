"""Elimination orders by name, and what exact elimination along one would cost."""

import math
import operator
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from engine.collector import collector_paused
from engine.errors import InputError
from engine.model.conditionals import free_parents
from engine.model.grid import distances, neighbours
from engine.model.model import Model
from engine.model.names import is_index
from engine.registry import PluginRegistry
from engine.structure.greedy import Greedy
from engine.structure.widths import message_counts

# `cheapest` breaks ties at random until it has eliminated this many variables in all.
_RESTART_VARIABLES = 12_000
_MAX_RESTARTS = 24
# An order with fewer table entries than this is solved faster than a better one is found.
_CHEAP_ENTRIES = 200_000
# Counting a message's variables by their states is the quicker way to its size, unless there are
# more than so many kinds, or powers past this one.
_FEW_SIZES, _WIDEST_POWER = 16, 3000
# In `OrderSearch`: a weight's largest random factor, and the shares that a try may draw anew.
_SPREAD, _SHARES = 1.5, (0.03, 0.1, 0.3)


@dataclass(frozen=True)
class Order:
    """The free variables, first eliminated first.

    `widths` count the variables in each message of exact elimination. `largest` and `entries` are
    the largest and the total size of its buckets' tables.
    """

    name: str
    variables: tuple[int, ...]
    widths: tuple[int, ...] = field(repr=False)
    largest: int
    entries: int

    @property
    def width(self) -> int:
        """The induced width: at this i-bound no bucket needs splitting."""
        return max(self.widths, default=0)

    @property
    def choice(self) -> str | tuple[int, ...]:
        """What gives this order again at any i-bound: its name if that does, or its variables."""
        return self.variables if self.name in ("own", "cheapest") else self.name

    def after(self, removed: Iterable[int]) -> "Order":
        """This order, after variables that were removed at no cost."""
        first = tuple(removed)
        return replace(
            self, variables=first + self.variables, widths=(0,) * len(first) + self.widths
        )

    def excess(self, ibound: int | None) -> int:
        """By how many variables the exact buckets pass the i-bound, in all."""
        return 0 if ibound is None else sum(max(0, width - ibound) for width in self.widths)


@collector_paused()
def make_order(
    model: Model,
    choice: str | Iterable[int | str] | Order | Callable[..., Iterable[int | str]] = "cheapest",
    ibound: int | None = None,
) -> Order:
    """Find an elimination order, or check your own, and measure what it costs.

    Parameters
    ----------
    model
        The model whose free variables are ordered.
    choice
        A name in `ORDERS`, or the variables by number or name, with or without the observed ones.
        An `Order` gives only its name and variables, since it may be another model's. A
        function of your own gets the model, and gives the variables.
    ibound
        The i-bound that `cheapest` chooses for. With None it chooses for exact elimination.

    Returns
    -------
    Order
        Its `variables`, its `width`, and the `entries` of exact elimination's tables.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, make_order
    >>> make_order(generate_grid(GridSpec(rows=4, columns=9)), "row-by-row").width
    9
    """
    if not (isinstance(choice, str) or callable(choice)):
        check_sums_first(model, variables := _free_variables(model, choice))
        return _measure(model, choice.name if isinstance(choice, Order) else "own", variables)
    ORDERS.arguments(name := ORDERS.text_of(choice))
    with ORDERS.guarded(name, "on this model"):
        variables = cheapest(model, ibound) if name == "cheapest" else ORDERS.call(name, model)
        if not ORDERS.is_built_in(name):
            variables = _free_variables(model, variables)
    return _measure(model, name, variables)


def _free_variables(model: Model, choice: Iterable[int | str] | Order) -> list[int]:
    """Those of a user's order, which must list each of them once."""
    listed = own_order(model, choice)
    for v, times in Counter(listed).items():
        if v not in range(len(model.domains)):
            raise InputError(
                f"The order names variable {v!r}, but the variables are "
                f"0 to {len(model.domains) - 1}."
            )
        if times > 1:
            raise InputError(f"The order names variable {v} more than once.")
    free = set(model.free)
    if missing := free - set(listed):
        raise InputError(f"The order lacks {len(missing)} variable(s), such as {min(missing)}.")
    return [v for v in listed if v in free]


def check_sums_first(model: Model, variables: Sequence[int]) -> None:
    for early, late in pairwise(variables if model.maximised else ()):
        if early in model.maximised and late not in model.maximised:
            raise InputError(
                f"The order maximises over {model.names[early]} before it sums over "
                f"{model.names[late]}. A maximum and a sum cannot swap places, so marginal MAP "
                "needs an order with all the summed variables first."
            )


def own_order(model: Model, choice: Iterable[int | str] | Order) -> tuple[int, ...]:
    """The numbers of the variables in `choice`. An integer there counts from 0."""
    return tuple(int(v) if is_index(v) else model.variable(v) for v in order_items(choice))


def order_items(choice: Iterable[int | str] | Order) -> tuple[int | str, ...]:
    """The variables of a user's own order, as they were given."""
    if isinstance(choice, Order):
        return choice.variables
    if not isinstance(choice, Iterable) or isinstance(choice, Set):
        raise InputError(f"An order is a name or a list of variables, not {choice!r:.60}.")
    return tuple(int(v) if is_index(v) else str(v) for v in choice)


def exact_messages(model: Model, variables: Sequence[int]) -> Iterator[tuple[list[int], int]]:
    """The sorted scope and the size of the message that each exact bucket sends, in turn.

    A scope is good until the next: it goes on as its parent's, so a wide one is never copied.
    """
    states = model.domains.__getitem__
    rank = {v: index for index, v in enumerate(variables)}.__getitem__
    held = {v: [v] for v in variables}
    for factor in model.conditioned:
        if len(factor.scope) > 1:
            held[min(factor.scope, key=rank)] += factor.scope
    scopes = {v: sorted(set(scope), key=rank) for v, scope in held.items()}
    sizes = {v: math.prod(map(states, scope)) for v, scope in scopes.items()}
    for v in variables:
        scope, size = scopes.pop(v), sizes.pop(v) // states(v)
        del scope[0]
        yield scope, size
        if scope:
            other = scopes[parent := scope[0]]
            if len(other) > len(scope):
                scope, other, size = other, scope, sizes[parent]
            for u in other:
                if (at := bisect_left(scope, rank(u), key=rank)) == len(scope) or scope[at] != u:
                    scope.insert(at, u)
                    size *= states(u)
            scopes[parent], sizes[parent] = scope, size


def _measure(model: Model, name: str, variables: Sequence[int]) -> Order:
    """The order of `variables`, with the maximised ones moved behind the summed ones."""
    variables = sorted(variables, key=model.maximised.__contains__)
    own = list(map(model.domains.__getitem__, variables))
    if len(set(own)) <= _FEW_SIZES:
        states, counts = message_counts(model, variables)
        if max(widths := counts.sum(1).tolist(), default=0) <= _WIDEST_POWER:
            tables = Counter(zip(own, *counts.T.tolist(), strict=True))
            sizes = [first * math.prod(map(pow, states, powers)) for first, *powers in tables]
            entries = sum(map(operator.mul, sizes, tables.values()))
            return Order(name, tuple(variables), tuple(widths), max(sizes, default=0), entries)
    widths, largest, entries = [], 0, 0
    for first, (scope, size) in zip(own, exact_messages(model, variables), strict=True):
        widths.append(len(scope))
        largest, entries = max(largest, first * size), entries + first * size
    return Order(name, tuple(variables), tuple(widths), largest, entries)


def _greedy(
    model: Model, by_fill: bool = True, weighted: bool = False, restart: int = 0
) -> list[int]:
    count = len(model.domains)
    ties = np.random.default_rng(restart).permutation(count) if restart else np.arange(count)
    return Greedy(model).order(by_fill, model.domains if weighted else 1, ties)[0]


def min_fill(model: Model) -> list[int]:
    """Next, the variable whose elimination adds the fewest edges."""
    return _greedy(model)


def weighted_min_fill(model: Model) -> list[int]:
    """Min-fill in which an edge counts as the product of its two domain sizes."""
    return _greedy(model, weighted=True)


def min_degree(model: Model) -> list[int]:
    """Next, the variable with the fewest neighbours."""
    return _greedy(model, by_fill=False)


def children_first(model: Model) -> list[int]:
    """Min-fill, but in a Bayesian network no variable goes before a child of its own.

    Each conditional table then lies in its child's bucket, where it sums to 1. That can make an
    upper bound far tighter, though the order is wider.
    """
    return Greedy(model, free_parents(model)).order(True, 1, np.arange(len(model.domains)))[0]


def row_by_row(model: Model) -> list[int]:
    """A grid's rows from the top; any other model's variables as they are numbered."""
    return sorted(model.free, key=model.grid.cells.__getitem__ if model.grid else int)


def centre_first(model: Model) -> list[int]:
    """Outwards from the middle of a grid, or from the variable with the most neighbours."""
    if grid := model.grid:
        centre = ((grid.rows - 1) / 2, (grid.columns - 1) / 2)
        return sorted(model.free, key=lambda v: math.dist(grid.cells[v], centre))
    adjacent = neighbours(model.free, (factor.scope for factor in model.conditioned))
    reached: dict[int, int] = {}
    for v in sorted(adjacent, key=lambda v: -len(adjacent[v])):
        if v not in reached:
            reached |= distances(adjacent, v)
    return list(reached)


def restarts(model: Model) -> int:
    """The most greedy orders with random ties that `cheapest` tries."""
    return min(_MAX_RESTARTS, _RESTART_VARIABLES // max(len(model.free), 1))


def cheapest(model: Model, ibound: int | None = None) -> list[int]:
    """The best of the greedy orders, a grid's rows and columns, and some random restarts.

    Best means least `excess`, then smallest largest table, then fewest entries. Excess comes first
    because the narrowest order need not give the tightest bounds. Row by row has the least width
    on a grid, but splits nearly every bucket.
    """
    mixed = len({model.domains[v] for v in model.free}) > 1
    tried = [min_fill(model), row_by_row(model), min_degree(model)]
    if mixed:
        tried.append(weighted_min_fill(model))
    if grid := model.grid:
        tried.append(sorted(model.free, key=lambda v: grid.cells[v][::-1]))
    orders = [_measure(model, "", variables) for variables in tried]
    for restart in range(restarts(model)):
        # Restarts gain a few variables of width: worth it only where they decide what is feasible.
        if (
            not _CHEAP_ENTRIES
            < min(order.entries for order in orders)
            < 2 ** (50 if ibound else 38)
        ):
            break
        weighted = mixed and restart % 2 == 0
        orders.append(_measure(model, "", _greedy(model, True, weighted, restart + 1)))
    best = min(orders, key=lambda order: (order.excess(ibound), order.largest, order.entries))
    return list(best.variables)


class OrderSearch:
    """A search for an order of few entries, by min-fill with random weights on the variables.

    It climbs: each try draws some of the weights anew, and they stay if the order is no worse.
    """

    def __init__(self, model: Model, first: Order, seed: int) -> None:
        self.best, self._model, self._greedy = first, model, Greedy(model)
        self._random = np.random.default_rng(seed)
        self._weights, self._entries = np.zeros(len(model.domains)), math.inf
        self._bits = np.log2(model.domains)

    def run(self, tries: int) -> Order:
        random, count = self._random, len(self._bits)
        for _ in range(tries):
            drawn = 100 * self._bits * random.uniform(1, _SPREAD, count)
            anew = random.random(count) < (random.choice(_SHARES) if self._weights.any() else 1)
            weights = np.where(anew, drawn, self._weights)
            variables, entries = self._greedy.order(True, weights, np.arange(count))
            if entries <= self._entries:
                self._weights, self._entries = weights, entries
            if entries < 0.999 * min(self.best.entries, sys.float_info.max):
                self.best = _measure(self._model, "cheapest", variables)
        return self.best


ORDERS: PluginRegistry[Callable[..., Iterable[int | str]]] = PluginRegistry(
    "order",
    {
        "cheapest": cheapest,
        "min-fill": min_fill,
        "weighted-min-fill": weighted_min_fill,
        "min-degree": min_degree,
        "children-first": children_first,
        "row-by-row": row_by_row,
        "centre-first": centre_first,
    },
    skipped=1,
)
