"""pyGMs, the peer that the benchmarks run beside us. Its `iBound` is one more than ours."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import pygms
from pygms.wmb import WMB, JTree

from engine import Model, Side

_WEIGHT_STEP = 0.1


def convert(model: Model) -> pygms.GraphModel:
    """The free variables, numbered from 0, with the evidence applied. The constant is left out."""
    variables = {v: pygms.Var(index, model.domains[v]) for index, v in enumerate(model.free)}
    factors = [
        pygms.Factor(
            [variables[v] for v in sorted(f.scope)], f.table.transpose(np.argsort(f.scope))
        )
        for f in model.conditioned
        if f.scope
    ]
    return pygms.GraphModel(factors, isLog=True)


def mini_bucket(model: Model, order: Sequence[int], ibound: int, side: Side) -> WMB:
    """Its scope partition, along our order."""
    return WMB(convert(model), _renumbered(model, order), iBound=ibound + 1, weights=side.sign)


def one_round(bound: WMB, step: float = 0.5) -> float:
    with np.errstate(all="ignore"):
        value = bound.msgForward(step, _WEIGHT_STEP)
        bound.msgBackward()
    return float(value)


def best_of_rounds(model: Model, bound: WMB, side: Side, step: float, rounds: int = 20) -> float:
    """Its tightest finite round, or the trivial bound."""
    values = []
    # With zeros its weights turn NaN, and the next round then fails.
    with suppress(AttributeError):
        for _ in range(rounds):
            values.append(side.sign * (one_round(bound, step) + model.constant))
    return side.sign * min(filter(math.isfinite, values), default=math.inf)


def best_upper(model: Model, order: Sequence[int], ibound: int) -> float:
    """For a model with maximised variables: its best round, over steps and their small weight.

    Its matching is unstable at a weight near 0, so larger ones are tried too. Any gives a bound.
    """
    values, converted = [], convert(model)
    for step, small in product((1.0, 0.5), (1e-8, 0.01, 0.1)):
        weights = [small if v in model.maximised else 1.0 for v in model.free]
        bound = WMB(converted, _renumbered(model, order), iBound=ibound + 1, weights=weights)
        values.append(best_of_rounds(model, bound, Side.UPPER, step))
    return min(values)


def junction_tree(model: Model, order: Sequence[int]) -> JTree:
    return JTree(convert(model), _renumbered(model, order))


def _renumbered(model: Model, order: Sequence[int]) -> list[int]:
    index = {v: k for k, v in enumerate(model.free)}
    return [index[v] for v in order]
