"""The exact numbers that estimates are set against, where exact elimination is affordable."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.bounds.exact import exact, exact_memory, pair_marginals
from engine.errors import LimitError
from engine.model.model import Floats, Model, Scope
from engine.sizes import DEFAULT_MEMORY
from engine.structure.orders import Order, make_order

# The limits of a pass that keeps every message, and so gives many marginals at once.
MOST_MEMORY = 200 * 10**6
MOST_ENTRIES = 50 * 10**6


class Truth:
    """Each answer is worked out once, when first asked for. None is "out of reach".

    The answers are about the model's distribution, whatever a task maximises.
    """

    def __init__(self, model: Model, order: Order) -> None:
        self._model = replace(model, maximised=frozenset()) if model.maximised else model
        self._order = order
        self._by_clamping: dict[Scope, Floats | None] = {}

    def joint(self, pair: Scope, memory: int = DEFAULT_MEMORY) -> Floats | None:
        """p(x_v, x_u) of any two free variables, if ln Z itself can be had within `memory`."""
        if pair in self.joints:
            return self.joints[pair]
        if pair[::-1] in self.joints:
            return self.joints[pair[::-1]].T
        if pair not in self._by_clamping:
            self._by_clamping[pair] = self._clamped_joint(pair, memory)
        return self._by_clamping[pair]

    @cached_property
    def joints(self) -> dict[Scope, Floats]:
        """Those that one pass gives. Along the run's own order, they cover all its candidates."""
        order = self._order_for_pass
        return {} if order is None else pair_marginals(self._model, order, MOST_MEMORY)

    @cached_property
    def marginals(self) -> tuple[Floats, ...] | None:
        if (order := self._order_for_pass) is None:
            return None
        return exact(self._model, order, MOST_MEMORY, marginals=True).marginals

    def _clamped_joint(self, pair: Scope, memory: int) -> Floats | None:
        """From the ln Z of each joint state, which needs no more memory than the whole ln Z."""
        logs = np.empty([self._model.domains[v] for v in pair])
        for states in np.ndindex(logs.shape):
            clamped = self._model.observe_indices(dict(zip(pair, states, strict=True)))
            try:
                logs[states] = exact(clamped, self._cheapest, memory).ln_z
            except LimitError:
                return None
        if logs.max() == -math.inf:
            return None
        weights = np.exp(logs - logs.max())
        return np.asarray(weights / weights.sum())

    @cached_property
    def _cheapest(self) -> Order:
        return make_order(self._model)

    @cached_property
    def _order_for_pass(self) -> Order | None:
        order = self._order if self._affords(self._order) else self._cheapest
        return order if self._affords(order) else None

    def _affords(self, order: Order) -> bool:
        return (
            order.entries <= MOST_ENTRIES
            and exact_memory(self._model, order, marginals=True) <= MOST_MEMORY
        )
