"""The exact numbers that estimates are set against, where exact elimination is affordable."""

from functools import cached_property

from engine.bounds.exact import exact, exact_memory, pair_marginals
from engine.model.model import Floats, Model, Scope
from engine.structure.moves import Move
from engine.structure.orders import Order, make_order

MOST_MEMORY = 200 * 10**6
MOST_ENTRIES = 50 * 10**6


class Truth:
    """Each kind of answer is worked out once, when first asked for. None is "out of reach"."""

    def __init__(self, model: Model, order: Order) -> None:
        self._model, self._order = model, order

    def joint(self, move: Move) -> Floats | None:
        """p(x_bucket, x_variable), for a move that adds a variable."""
        return None if move.variable is None else self._joints.get((move.bucket, move.variable))

    @cached_property
    def marginals(self) -> tuple[Floats, ...] | None:
        order = self._order if self._affords(self._order) else make_order(self._model)
        if not self._affords(order):
            return None
        return exact(self._model, order, MOST_MEMORY, marginals=True).marginals

    @cached_property
    def _joints(self) -> dict[Scope, Floats]:
        # Only the run's own order is sure to bring each candidate into its bucket.
        if not self._affords(self._order):
            return {}
        return pair_marginals(self._model, self._order, MOST_MEMORY)

    def _affords(self, order: Order) -> bool:
        return (
            order.entries <= MOST_ENTRIES
            and exact_memory(self._model, order, marginals=True) <= MOST_MEMORY
        )
