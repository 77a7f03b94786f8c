"""Exact bucket elimination: ln Z, marginals, samples, MAP and marginal MAP, within a memory limit.

It runs the bounds' table kernels with one region per bucket, but holds one table at a time and
frees each message once it is used. Marginals need every message again, so they cost far more.
A maximised variable leaves its best state for each entry of its message.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.arguments import memory_size
from engine.bounds.kernels import exact as kernels
from engine.bounds.kernels.records import LINK, REGION, Rows
from engine.bounds.kernels.tables import SCRATCH
from engine.bounds.storage.index_maps import IndexMaps
from engine.clock import Clock, OutOfTime
from engine.errors import InputError, LimitError
from engine.formats.disk import PathLike
from engine.formats.sources import as_model
from engine.model.model import Floats, Model, Scope
from engine.model.simplify import EXACTLY, Simplified, simplify
from engine.model.tasks import Assignment, checked_task, posed
from engine.sizes import DEFAULT_MEMORY, format_size
from engine.structure.orders import Order, OrderSearch, exact_messages, make_order

# The pace of exact elimination is judged once it has done this much.
_ENTRIES_TO_MEASURE = 50_000_000
_WORTH_A_PASS = 64
# With fewer entries than this, elimination takes less time than simplifying the model does.
_WORTH_SIMPLIFYING = 10**7
# A longer search for an order is made if the tables are at most this many times too large. It makes
# at most so many tries, which order so many variables in all.
_WITHIN_REACH, _TRIES, _TRIED_VARIABLES = 256, 400, 250_000


@dataclass(frozen=True)
class Exact:
    """ln Z, the order used, the peak bytes of its tables, and the most that rounding can be off.

    `marginals[v]` is p(x_v | evidence). They are None if not asked for, and if Z = 0.

    For MAP and marginal MAP, `assignment` has the best state of each maximised variable and None
    for each summed one, and `value` is its log weight. It is None if Z = 0.
    """

    ln_z: float
    order: Order = field(repr=False)
    memory: int
    rounding: float
    marginals: tuple[Floats, ...] | None = field(default=None, repr=False)
    assignment: Assignment | None = field(default=None, repr=False)

    @property
    def value(self) -> float:
        """The task's answer. `ln_z` holds the same number, which is ln Z only if all is summed."""
        return self.ln_z


def exact(
    model: Model | PathLike,
    order: str | Iterable[int | str] | Order = "cheapest",
    memory: float | str | None = None,
    marginals: bool = False,
    clock: Clock | None = None,
    *,
    task: str = "PR",
    query: Iterable[int | str] = (),
) -> Exact:
    """Compute ln Z, MAP or marginal MAP by bucket elimination.

    Without `marginals`, a large model first loses the variables that cost nothing to remove. If its
    tables nearly fit `memory`, `cheapest` searches about a second longer for an order.

    Parameters
    ----------
    model
        A model, or the path of its file.
    order
        A name in `ORDERS`, or the variables, first eliminated first.
    memory
        The most memory for tables, in bytes or as text such as "4GB". By default 1 GB.
    marginals
        Whether to compute each variable's marginal too. That needs much more memory.
    clock
        A time limit. `OutOfTime` is raised as soon as it is plain that it will be passed.
    task
        A name in `TASKS`. `MAR` is the same as `marginals`.
    query
        For `MMAP`, the variables to maximise over, by name or by number.

    Returns
    -------
    Exact

    Raises
    ------
    LimitError
        Before any work, if the tables would not fit `memory`.

    References
    ----------
    R. Dechter, "Bucket elimination: a unifying framework for reasoning", Artificial Intelligence
    113, 1999.

    Examples
    --------
    >>> from engine import exact, from_arrays
    >>> found = exact(from_arrays([(["a", "b"], [[1, 2], [3, 4]])]), marginals=True)
    >>> round(found.ln_z, 6), found.marginals[0].round(6).tolist()
    (2.302585, [0.3, 0.7])
    >>> exact(from_arrays([(["a", "b"], [[4, 0], [3, 3]])]), task="MMAP", query=["a"]).assignment
    (1, None)
    """
    task, query = checked_task(task, query)
    model, clock = posed(as_model(model), task, query), clock or Clock()
    if (marginals := marginals or task == "MAR") and model.maximised:
        raise InputError(f"Marginals sum over all variables, so they do not go with {task}.")
    limit = DEFAULT_MEMORY if memory is None else memory_size(memory)
    whole = make_order(model, order)
    if marginals or whole.entries < _WORTH_SIMPLIFYING:
        return eliminate(model, whole, limit, marginals, clock)
    simple = (simplified := simplify(model, EXACTLY)).model
    best = whole if simple is model else make_order(simple, whole)
    if isinstance(order, str) and order == "cheapest":
        if simple is not model:
            best = min(best, make_order(simple), key=lambda each: each.largest)
        tries = min(_TRIES, _TRIED_VARIABLES // max(len(simple.free), 1))
        if limit < exact_memory(simple, best) < _WITHIN_REACH * limit:
            best = OrderSearch(simple, best, 0).run(tries)
    found = restored(eliminate(simple, best, limit, False, clock), simplified)
    used = best.after(v for v in whole.variables if v in simple.evidence)
    # The order must serve another call, so removed variables that are maximised cannot stay first.
    rows = sorted(
        zip(used.variables, used.widths, strict=True), key=lambda r: r[0] in model.maximised
    )
    variables, widths = zip(*rows, strict=True)
    return replace(found, order=replace(used, variables=variables, widths=widths))


def restored(found: Exact, simplified: Simplified) -> Exact:
    """What was `found` on a simplified model, with the removed variables in its assignment."""
    if found.assignment is None:
        return found
    return replace(found, assignment=simplified.assignment(found.assignment))


def eliminate(model: Model, order: Order, memory: int, marginals: bool, clock: Clock) -> Exact:
    """`exact` on the model as it is, along an order that was made for it."""
    needed = _check_memory(model, order, memory, marginals)
    buckets = _Buckets(model, order)
    ln_z = math.fsum([model.constant, *buckets.forward(marginals, clock)])
    rounding = _rounding(model, ln_z) if math.isfinite(ln_z) else 0.0
    if model.maximised and ln_z > -math.inf:
        assignment = Simplified(model, ()).assignment(buckets.best_states())
        return Exact(ln_z, order, needed, rounding, assignment=assignment)
    if not marginals or ln_z == -math.inf:
        return Exact(ln_z, order, needed, rounding)
    found = {scope[0]: buckets.sum_to(scope, scope[:1]) for scope in buckets.backward(clock)}
    return Exact(ln_z, order, needed, rounding, model.all_marginals(found))


def pair_marginals(
    model: Model, order: Order, memory: int, clock: Clock | None = None
) -> dict[Scope, Floats]:
    """p(x_v, x_u) by (v, u), for each u in the exact bucket of v. They are all zero if Z = 0."""
    _check_memory(model, order, memory, marginals=True)
    buckets, clock = _Buckets(model, order), clock or Clock()
    buckets.forward(keep=True, clock=clock)
    return {
        (scope[0], u): buckets.sum_to(scope, (scope[0], u))
        for scope in buckets.backward(clock)
        for u in scope[1:]
    }


def scope_marginals(
    model: Model, order: Order, scopes: Sequence[Scope], clock: Clock
) -> tuple[Exact, list[Floats]]:
    """ln Z, and the marginal on each of `scopes`, which are factors'. It checks no memory."""
    buckets, rank = (
        _Buckets(model, order),
        {v: k for k, v in enumerate(order.variables)}.__getitem__,
    )
    ln_z = math.fsum([model.constant, *buckets.forward(True, clock)])
    wanted, found = defaultdict(set), {}
    for scope in scopes if ln_z > -math.inf else ():
        wanted[min(scope, key=rank)].add(scope)
    for held in buckets.backward(clock) if wanted else ():
        for scope in wanted[held[0]]:
            part = tuple(sorted(scope, key=rank))
            found[scope] = buckets.sum_to(held, part).transpose([part.index(v) for v in scope])
    rounding = _rounding(model, ln_z) if math.isfinite(ln_z) else 0.0
    return Exact(ln_z, order, 0, rounding), [found[scope] for scope in scopes if found]


def exact_samples(
    model: Model, order: Order, memory: int, count: int, random: np.random.Generator, clock: Clock
) -> tuple[float, Rows]:
    """ln Z, and for each variable a row of `count` states, drawn jointly from the model."""
    _check_memory(model, order, memory, marginals=True)
    buckets = _Buckets(model, order)
    ln_z = math.fsum([model.constant, *buckets.forward(True, clock)])
    states = np.zeros((len(model.domains), count), state_type(max(model.domains, default=1)))
    for v, conditional, given in buckets.conditionals(clock) if ln_z > -math.inf else ():
        states[v] = draw_states(conditional[(slice(None), *states[list(given)])], count, random)
    return ln_z, states


def draw_states(weights: Floats, count: int, random: np.random.Generator) -> Rows:
    """A state for each column of `weights`, or `count` states if it is a single column."""
    sums = np.cumsum(weights.reshape(len(weights), -1), axis=0)
    return np.asarray((sums < (1 - random.random(count)) * sums[-1]).sum(0))


def state_type(states: int) -> np.dtype[Any]:
    return np.min_scalar_type(states - 1)


def _rounding(model: Model, ln_z: float) -> float:
    """An assignment's terms are rounded in proportion to their magnitudes.

    Those sum to twice the positive ones less the total, so very low entries add nothing.
    """
    highest = (float(factor.table.max(initial=0.0)) for factor in model.conditioned if factor.scope)
    states = (math.log(model.domains[v]) for v in model.free)
    scale = 2 * (sum(highest) + sum(states) + abs(model.constant)) + abs(ln_z)
    operations = len(model.factors) + 4 * len(model.free) + 2
    return sys.float_info.epsilon * operations * scale + model.log_error


def _check_memory(model: Model, order: Order, memory: int, marginals: bool) -> int:
    if (needed := exact_memory(model, order, marginals)) > memory:
        raise LimitError(
            f"Exact elimination has width {order.width} and needs {format_size(needed)}, past the "
            f"memory limit of {format_size(memory)}. Raise the limit, or bound ln Z instead."
        )
    return needed


def exact_memory(model: Model, order: Order, marginals: bool = False) -> int:
    """The most bytes that `exact` holds at once in tables and messages."""
    waiting = dict.fromkeys(order.variables, 0)
    held = peak = table = widest = choices = 0
    messages = exact_messages(model, order.variables)
    for v, (scope, size) in zip(order.variables, messages, strict=True):
        table, widest = max(table, size * model.domains[v]), max(widest, size)
        peak = max(peak, held := held + size)
        held -= 0 if marginals else waiting[v]
        if v in model.maximised:
            choices += size * state_type(model.domains[v]).itemsize
        if scope:
            waiting[scope[0]] += size
    return 8 * (table + widest + peak + widest * marginals) + choices


class _Buckets:
    def __init__(self, model: Model, order: Order) -> None:
        self._domains, self._maps = model.domains, IndexMaps(model.domains)
        rank = {v: index for index, v in enumerate(order.variables)}.__getitem__
        sent = zip(order.variables, exact_messages(model, order.variables), strict=True)
        self._scopes = {v: (v, *scope) for v, (scope, _) in sent}
        self._factors: dict[int, list[tuple[Scope, Floats]]] = {v: [] for v in order.variables}
        for factor in model.conditioned:
            if scope := tuple(sorted(factor.scope, key=rank)):
                table = factor.table.transpose([factor.scope.index(v) for v in scope])
                self._factors[scope[0]].append((scope, table.flatten()))
        self._entries, self._maximised = order.entries, model.maximised
        self._choices: dict[int, Rows] = {}
        # By the bucket that receives them, then by the one that sent them.
        self._messages: dict[int, dict[int, Floats]] = {v: {} for v in order.variables}
        self._table = np.empty(max(map(self._size, self._scopes.values()), default=0))
        self._spare = np.empty(max((self._size(s[1:]) for s in self._scopes.values()), default=0))
        self._work = np.empty(SCRATCH)

    def forward(self, keep: bool, clock: Clock) -> list[float]:
        """The root messages."""
        roots, done, own = [], 0, clock.part(1.0)
        for v, scope in self._scopes.items():
            message = self._eliminate(v)
            done += self._size(scope)
            measured = done > _ENTRIES_TO_MEASURE
            if not clock.left or (measured and own.elapsed * (self._entries / done - 1) > own.left):
                raise OutOfTime
            if not keep:
                self._messages[v].clear()
            if scope[1:]:
                self._messages[scope[1]][v] = message
            else:
                roots.append(float(message[0]))
        return roots

    def backward(self, clock: Clock) -> Iterator[Scope]:
        """Each bucket's scope, while the table holds its marginal.

        A message's array is reused for what returns along it.
        """
        for v, scope in reversed(self._scopes.items()):
            clock.check()
            self._eliminate(v)
            returned = self._messages[scope[1]].pop(v) if scope[1:] else np.ones(1)
            kernels.weigh_by(self._table, self._region(scope), returned)
            for child, message in self._messages[v].items():
                link = self._link(scope, self._scopes[child][1:])
                kernels.sum_linked(self._table, message, link, self._maps.array)
            yield scope

    def conditionals(self, clock: Clock) -> Iterator[tuple[int, Floats, Scope]]:
        """From the last variable back: v, p(x_v | some later variables), and those variables."""
        for v, scope in reversed(self._scopes.items()):
            clock.check()
            self._eliminate(v)
            shape = [self._domains[u] for u in scope]
            yield v, self._table[: self._size(scope)].reshape(shape), scope[1:]

    def best_states(self) -> list[int]:
        """After `forward`: the best state of each maximised variable, and 0 for the others."""
        states = [0] * len(self._domains)
        for v, choices in reversed(self._choices.items()):
            column = 0
            for u in self._scopes[v][1:]:
                column = column * self._domains[u] + states[u]
            states[v] = int(choices[column])
        return states

    def sum_to(self, scope: Scope, part: Scope) -> Floats:
        """The table, which lies over `scope`, summed down to `part`."""
        sums, link = np.empty(self._size(part)), self._link(scope, part)
        kernels.sum_linked(self._table, sums, link, self._maps.array)
        return sums.reshape([self._domains[v] for v in part])

    def _eliminate(self, v: int) -> Floats:
        """The bucket's message. A sum leaves the table holding p(x_v | the message's scope)."""
        scope = self._scopes[v]
        factors = self._factors[v]
        union = tuple(u for u in scope if any(u in part for part, _ in factors))
        # Adding the factors up in a small table first spares passes over the large one.
        if len(factors) > 1 and self._size(union) * _WORTH_A_PASS < self._size(scope[1:]):
            factors = [(union, self._add_up(self._spare, union, factors))]
        messages = [(self._scopes[child][1:], m) for child, m in self._messages[v].items()]
        self._add_up(self._table, scope, factors + messages)
        message = np.empty(self._size(scope[1:]))
        if v in self._maximised:
            self._choices[v] = np.empty(len(message), state_type(self._domains[v]))
            kernels.maximise_first(self._table, self._domains[v], message, self._choices[v])
        else:
            kernels.sum_first(self._table, self._region(scope), message, self._spare, self._work)
        return message

    def _add_up(self, table: Floats, scope: Scope, parts: list[tuple[Scope, Floats]]) -> Floats:
        table[: self._size(scope)] = 0.0
        for part, values in parts:
            link = self._link(scope, part)
            kernels.add_linked(table, values, link, self._maps.array)
        return table

    def _size(self, scope: Scope) -> int:
        return math.prod(map(self._domains.__getitem__, scope))

    def _link(self, scope: Scope, part: Scope) -> Rows:
        return np.array([(0, *self._maps.link(scope, part))], LINK)

    def _region(self, scope: Scope) -> Rows:
        region = np.zeros(1, REGION)
        region["states"], region["width"] = self._domains[scope[0]], self._size(scope[1:])
        return region
