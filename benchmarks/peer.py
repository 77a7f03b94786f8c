"""pyGMs, the peer that the benchmarks run beside us. Its `iBound` is one more than ours."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pygms
from pygms.wmb import WMB, JTree

from engine import Model, Side
from engine.clock import Clock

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


def best_upper(model: Model, order: Sequence[int], ibound: int, seconds: float) -> float:
    """For a model with maximised variables: its best round in three runs of so many `seconds` each.

    Its own weight for a maximum is 1e-8, at which matching is unstable, so a larger one is tried
    too. With zeros its matching gives NaN, so one run has none. Building its graph is not timed.
    """
    values = [math.inf]
    for step, small in ((0.5, 1e-8), (0.5, 0.05), (0.0, 1e-8)):
        weights = [small if v in model.maximised else 1.0 for v in model.free]
        bound = WMB(convert(model), _renumbered(model, order), iBound=ibound + 1, weights=weights)
        clock = Clock(seconds)
        with suppress(AttributeError), np.errstate(all="ignore"):
            while clock.left and math.isfinite(
                value := bound.msgForward(step, _WEIGHT_STEP * bool(step))
            ):
                values.append(float(value) + model.constant)
                if not step:
                    break
                bound.msgBackward()
    return min(values)


def junction_tree(model: Model, order: Sequence[int]) -> JTree:
    return JTree(convert(model), _renumbered(model, order))


def _renumbered(model: Model, order: Sequence[int]) -> list[int]:
    index = {v: k for k, v in enumerate(model.free)}
    return [index[v] for v in order]
