"""A lower bound from mean field on blocks.

For any distribution q, ln Z ≥ E_q[Σ θ] + H(q). Here q makes large blocks of variables independent.
Each block has its own factors, and in place of each cut factor that factor's mean over the other
blocks. Exact elimination of a block gives its part of the bound, and its marginals for the others.

A weak factor costs little to cut. So this bound is tight where the mass is spread over very many
assignments, which is where a beam search holds little of it.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from engine.bounds.exact import exact_memory, scope_marginals
from engine.clock import Clock
from engine.errors import LimitError
from engine.model.model import Factor, Floats, Model
from engine.sizes import format_size
from engine.structure.blocks import Block, cut_into_blocks

# Exact elimination with marginals never takes more than this for each table entry.
BYTES_PER_BLOCK_ENTRY = 20
# The blocks are gone through at most so many times, and until a turn gains under so many nats.
_MOST_SWEEPS, _WORTHWHILE = 6, 0.15
# This share of a uniform belief is mixed into those that the costs of cuts are judged by.
_BELIEF_FLOOR = 0.02


@dataclass(frozen=True)
class MeanField:
    """A guaranteed lower bound, from so many `blocks` with so many factors `cut` between them.

    `entries` is the limit that the blocks were cut for, and `width` that of their widest order.
    With no blocks, no cut avoided the zeros, and the bound is −∞.
    """

    lower: float
    entries: int
    blocks: int = 0
    cut: int = 0
    width: int = 0


def mean_field(
    model: Model,
    beliefs: Mapping[int, Floats],
    entries: int,
    ibound: int | None,
    memory: int,
    seed: int,
    clock: Clock,
    most_loss: float = math.inf,
) -> MeanField:
    """Start from the free variables' `beliefs`. Give up if the cuts may lose `most_loss`."""
    costs = _cut_costs(model, beliefs)
    blocks = cut_into_blocks(model, costs, entries, ibound or math.inf, seed, clock, most_loss)
    if blocks is None:
        return MeanField(-math.inf, entries)
    if (needed := max(exact_memory(b.model, b.order, marginals=True) for b in blocks)) > memory:
        raise LimitError(
            f"Blocks of {entries:,} table entries need {format_size(needed)}, past what the run "
            "leaves of the memory limit."
        )
    sweeps, lower = _Sweeps(model, blocks, beliefs), -math.inf
    for _ in range(_MOST_SWEEPS):
        before, lower = lower, max(lower, sweeps.sweep(clock))
        if not (sweeps.parts and lower > before + _WORTHWHILE):
            break
    width = max(block.order.width for block in blocks)
    return MeanField(lower, entries, len(blocks), len(sweeps.parts), width)


class _Sweeps:
    """`parts` has, for each cut factor, q on each of its groups of axes."""

    def __init__(self, model: Model, blocks: list[Block], beliefs: Mapping[int, Floats]) -> None:
        self._model, self._blocks = model, blocks
        self.parts: dict[int, dict[tuple[int, ...], Floats]] = defaultdict(dict)
        for index, axes in (part for block in blocks for part in block.boundary):
            singles = (beliefs[model.conditioned[index].scope[axis]] for axis in axes)
            self.parts[index][axes] = reduce(np.multiply.outer, singles)

    def sweep(self, clock: Clock) -> float:
        """Fit each block to the others in turn. Returns the bound, moved down past its rounding."""
        terms, rounding, scale = [self._model.constant], 0.0, 0.0
        for block in self._blocks:
            inside = len(block.model.factors) - len(block.boundary)
            scopes = [factor.scope for factor in block.model.factors[inside:]]
            fields = [self._mean(*part) for part in block.boundary]
            factors = (*block.model.factors[:inside], *map(Factor, scopes, fields))
            found, marginals = scope_marginals(
                replace(block.model, factors=factors), block.order, scopes, clock
            )
            if found.ln_z == -math.inf:
                return -math.inf
            terms.append(found.ln_z)
            rounding += found.rounding
            for (index, axes), field, q in zip(block.boundary, fields, marginals, strict=True):
                self.parts[index][axes] = q
                terms.append(-float(np.vdot(q, field)))
                scale += 2 * float(np.abs(self._model.conditioned[index].table).max())
        terms += (float(self._mean(index, ())) for index in self.parts)
        # A marginal is off by at most the factor exp(2 · rounding), and a mean by the sum's own
        # error.
        sizes = max((self._model.conditioned[index].table.size for index in self.parts), default=0)
        off = min(math.expm1(min(2 * rounding, 2.0)), 2.0)
        error = rounding + scale * (off + sizes * sys.float_info.epsilon)
        total = math.fsum(terms)
        return total - error - self._model.log_error - math.ulp(total)

    def _mean(self, index: int, kept: tuple[int, ...]) -> Floats:
        """The cut factor's mean under q, over all its axes but those `kept`."""
        table = self._model.conditioned[index].table
        operands: list[Any] = [table, range(table.ndim)]
        operands += (x for axes, q in self.parts[index].items() if axes != kept for x in (q, axes))
        return np.asarray(np.einsum(*operands, kept))


def _cut_costs(model: Model, beliefs: Mapping[int, Floats]) -> Floats:
    """About what cutting each factor loses: half the variance of its interactions. Zeros cost ∞."""
    costs, by_shape = np.zeros(len(model.factors)), defaultdict(list)
    for index, factor in enumerate(model.conditioned):
        if len(factor.scope) > 1:
            by_shape[factor.table.shape].append(index)
    for shape, members in by_shape.items():
        factors, axes = [model.conditioned[index] for index in members], range(1, len(shape) + 1)
        tables = np.stack([factor.table for factor in factors])
        has_zeros = np.isinf(tables).any(tuple(axes))
        tables[has_zeros], q = 0.0, np.ones_like(tables)
        singles = []
        for axis, states in zip(axes, shape, strict=True):
            single = np.array([beliefs[factor.scope[axis - 1]] for factor in factors])
            single = (1 - _BELIEF_FLOOR) * single + _BELIEF_FLOOR / states
            singles.append(np.expand_dims(single, tuple(k for k in axes if k != axis)))
            q *= singles[-1]
        for axis, single in zip(axes, singles, strict=True):
            tables -= (q * tables).sum(tuple(k for k in axes if k != axis), keepdims=True) / single
        costs[members] = np.where(has_zeros, np.inf, (q * tables**2).sum(tuple(axes)) / 2)
    return costs
