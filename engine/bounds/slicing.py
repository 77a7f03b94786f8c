"""Exact elimination that trades time for memory, by conditioning on a few variables.

Each joint state of those variables is a *slice*: a smaller model that is eliminated on its own. The
slices' values add up to Z, and two are worked on at once. A task that maximises conditions only on
maximised variables, and takes the best slice.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine.bounds.exact import Exact, eliminate, exact_memory
from engine.clock import Clock
from engine.model.model import Model
from engine.structure.orders import Order, exact_messages, make_order

THREADS = 2
# A slice costs Python about as much as this many table entries, for each of its variables.
_ENTRIES_PER_VARIABLE = 30_000
# A model with fewer entries than this is not sliced merely to use both threads.
_WORTH_THREADS = 10**8
# Marginals take this many times as long as ln Z.
_FOR_MARGINALS = 3


@dataclass(frozen=True)
class Slicing:
    """The `variables` to condition on, and the `work` of all slices, in table entries."""

    order: Order
    variables: tuple[int, ...]
    work: int
    memory: int
    marginals: bool = False


def plan_slices(
    model: Model, order: Order, memory: int, most_work: float, marginals: bool = False
) -> Slicing | None:
    """Slices that fit `memory` together, or None if that takes more than `most_work`.

    Each further variable is the one in the largest table that adds the least work.
    """
    if order.entries > (most_work := most_work / (_FOR_MARGINALS if marginals else 1)):
        return None
    if (
        order.entries < _WORTH_THREADS
        and (needed := exact_memory(model, order, marginals)) <= memory
    ):
        return Slicing(order, (), order.entries, needed, marginals)
    chosen: list[int] = []
    part, own = model, order
    while own.variables:
        sent = zip(own.variables, exact_messages(part, own.variables), strict=True)
        tables = [({v, *scope}, size * model.domains[v]) for v, (scope, size) in sent]
        widest, _ = max(tables, key=lambda table: table[1])
        if not (allowed := sorted(widest & model.maximised if model.maximised else widest)):
            return None
        repeated = {v: sum(size for held, size in tables if v not in held) for v in allowed}
        chosen.append(min(repeated, key=repeated.__getitem__))
        part = model.observe_indices(dict.fromkeys(chosen, 0))
        own = make_order(part, order)
        slices = math.prod(model.domains[v] for v in chosen)
        if (work := slices * (own.entries + _ENTRIES_PER_VARIABLE * len(model.free))) > most_work:
            return None
        if (needed := THREADS * exact_memory(part, own, marginals)) <= memory:
            return Slicing(order, tuple(chosen), work, needed, marginals)
    return None


def sliced_exact(model: Model, slicing: Slicing, clock: Clock) -> Exact:
    """Raises OutOfTime as soon as it is plain that `clock` will run out."""
    states = list(product(*(range(model.domains[v]) for v in slicing.variables)))

    def solve(rank: int) -> Exact:
        clock.check()
        part = model.observe_indices(dict(zip(slicing.variables, states[rank], strict=True)))
        turns_left = math.ceil((len(states) - rank) / THREADS)
        # Some leeway, since the first slices also pay for their memory's first use.
        own = clock.part(min(1.0, 1.2 / turns_left))
        order = make_order(part, slicing.order)
        return eliminate(part, order, slicing.memory, slicing.marginals, own)

    with ThreadPoolExecutor(THREADS) as threads:
        parts = list(threads.map(solve, range(len(states))))
    rounding = max(part.rounding for part in parts)
    if model.maximised:
        best = max(parts, key=lambda part: part.value)
        return replace(best, order=slicing.order, memory=slicing.memory, rounding=rounding)
    ln_z = float(np.logaddexp.reduce([part.ln_z for part in parts]))
    if math.isfinite(ln_z):
        rounding += len(parts) * math.ulp(abs(ln_z) + 1)
    shares = [(math.exp(part.ln_z - ln_z), part.marginals) for part in parts if part.marginals]
    marginals = tuple(
        np.sum([share * given[v] for share, given in shares], axis=0)
        for v in range(len(model.domains) if shares else 0)
    )
    return Exact(ln_z, slicing.order, slicing.memory, rounding, marginals or None)
