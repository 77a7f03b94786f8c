"""Cutting a model into blocks that exact elimination can afford, along its weakest factors."""

import math
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.clock import Clock
from engine.model.model import Factor, Floats, Model, Scope
from engine.structure.greedy import Greedy
from engine.structure.orders import Order, OrderSearch, make_order

# One half of a cut may be this many thousandths larger than an even share. The best of so many cuts
# is taken.
_IMBALANCE, _CUTS = 280, 8
# METIS takes whole numbers. A factor's cost is in units of this share of the mean, and one that
# must not be cut counts as this many means.
_UNIT, _FORBIDDEN = 0.01, 1000
# A block's order gets so many more tries, if its tables are within this factor of all that is
# allowed.
_TRIES, _WITHIN_REACH = 30, 64


class Block(NamedTuple):
    """Some `variables`, numbered from 0 in `model`, which has the factors that lie wholly inside.

    It also has a flat factor on each `boundary`: the part in this block of a factor that is cut.
    These come last, and are given by the cut factor's index and the part's axes.
    """

    variables: list[int]
    model: Model
    boundary: list[tuple[int, tuple[int, ...]]]
    order: Order


class _Edges(NamedTuple):
    """What parting two variables costs. Each pair is listed both ways, and the list is sorted."""

    tails: NDArray[np.int64]
    heads: NDArray[np.int64]
    weights: NDArray[np.int64]


def cut_into_blocks(
    model: Model,
    costs: Floats,
    entries: int,
    width: float,
    seed: int,
    clock: Clock,
    most_cost: float = math.inf,
) -> list[Block] | None:
    """Halve the largest block until all have so many table `entries`, and none passes `width`.

    `costs` has what cutting each conditioned factor costs. None once the cuts cost `most_cost`, or
    if no blocks are small enough.
    """
    holding: dict[int, list[int]] = {v: [] for v in model.free}
    for index, factor in enumerate(model.conditioned):
        for v in factor.scope:
            holding[v].append(index)
    edges, make = _edges(model, costs), partial(_block, model, holding, entries, seed)
    blocks: list[Block] = []
    largest, cut = list(model.free), set[int]()
    # Making a block takes far longer than a cut that shows the attempt to be hopeless.
    if Greedy(model).order(True, 1, np.arange(len(model.domains)))[1] < entries * _WITHIN_REACH:
        blocks, largest = [make(largest)], []
    while largest or _excess(blocks, entries, width):
        clock.check()
        blocks.sort(key=lambda block: (block.order.width > width, block.order.entries))
        if len(largest := largest or blocks.pop().variables) < 2:
            return None
        halves, largest = _halves(edges, largest, seed), []
        cut |= set.intersection(*({index for v in half for index in holding[v]} for half in halves))
        if costs[list(cut)].sum() >= most_cost:
            return None
        blocks += map(make, halves)
    return blocks


def _excess(blocks: list[Block], entries: int, width: float) -> bool:
    orders = [block.order for block in blocks]
    return sum(order.entries for order in orders) > entries or any(o.width > width for o in orders)


def _block(
    model: Model, holding: dict[int, list[int]], entries: int, seed: int, variables: list[int]
) -> Block:
    number = {v: k for k, v in enumerate(variables)}
    inside, flat, boundary = [], [], []
    for index in sorted({index for v in variables for index in holding[v]}):
        factor = model.conditioned[index]
        axes = tuple(axis for axis, v in enumerate(factor.scope) if v in number)
        scope: Scope = tuple(number[factor.scope[axis]] for axis in axes)
        if len(axes) == len(factor.scope):
            inside.append(Factor(scope, factor.table))
        else:
            flat.append(Factor(scope, np.zeros([factor.table.shape[axis] for axis in axes])))
            boundary.append((index, axes))
    own = Model(tuple(model.domains[v] for v in variables), (*inside, *flat))
    order = make_order(own, "min-fill")
    if entries / _WITHIN_REACH < order.entries < entries * _WITHIN_REACH:
        order = OrderSearch(own, order, seed).run(_TRIES)
    return Block(variables, own, boundary, order)


def _edges(model: Model, costs: Floats) -> _Edges:
    pairs = [
        (*pair, index, len(factor.scope) - 1)
        for index, factor in enumerate(model.conditioned)
        for pair in permutations(factor.scope, 2)
    ]
    tails, heads, factors, others = np.array(pairs, np.int64).reshape(-1, 4).T
    finite = costs[factors][np.isfinite(costs[factors])]
    mean = max(finite.sum() / max(len(finite), 1), 1e-100)
    shares = np.minimum(costs[factors], _FORBIDDEN * mean) / (mean * _UNIT * others)
    keys, same = np.unique(tails * len(model.domains) + heads, return_inverse=True)
    return _Edges(
        *np.divmod(keys, len(model.domains)), 1 + np.bincount(same, shares).astype(np.int64)
    )


def _halves(edges: _Edges, variables: list[int], seed: int) -> list[list[int]]:
    """`variables` are sorted, and so are both halves."""
    import pymetis

    inside = np.isin(edges.tails, variables) & np.isin(edges.heads, variables)
    starts = np.searchsorted(edges.tails[inside], [*variables, variables[-1] + 1])
    adjacency = pymetis.CSRAdjacency(starts, np.searchsorted(variables, edges.heads[inside]))
    options = pymetis.Options(ufactor=_IMBALANCE, ncuts=_CUTS, seed=seed % 2**31)
    weights = edges.weights[inside]
    _, sides = pymetis.part_graph(2, adjacency, eweights=weights, recursive=True, options=options)
    if len(set(sides)) < 2:
        sides = [rank % 2 for rank in range(len(variables))]
    return [[v for v, side in zip(variables, sides, strict=True) if side == k] for k in (0, 1)]
