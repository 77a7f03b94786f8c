"""Which orders and i-bounds `auto` can afford."""

import math
from collections.abc import Callable
from functools import cached_property

from engine.bounds.slicing import Slicing, plan_slices
from engine.clock import Clock
from engine.model.conditionals import free_parents
from engine.model.model import Model
from engine.run.settings import Settings
from engine.structure.orders import Order, OrderSearch, make_order, restarts
from engine.structure.size_estimate import SizeEstimate

_SMALL_IBOUND = 4
# Per second left, the entries of a scope partition whose merges and rounds each kind of run can
# afford. Each step of a small i-bound gains so much that those may stretch further.
_QUICK_RATE, _QUICK_STRETCH = 7e4, 3e5
_CAREFUL_RATE, _CAREFUL_STRETCH = 3e4, 1.5e6
_EARLY_RATE = 3e3
# The user's i-bound is taken at once up to this rate, since runs at smaller ones would be wasted.
_ASKED_RATE = 1.5e5
# With fewer seconds than this, the quick run is likely the only one, and takes a larger i-bound.
_SHORT_TIME = 1.5
# So it is if the time left would not pay for this many first orders.
_ORDERINGS_TO_SEARCH = 100
# The share of the time left that the search for the narrowest order may take.
_ORDERING_SHARE = 0.4
_HOPELESS_WIDTH = 60
# A model counts as a wide Bayesian network from this width on, if this share of it has parents.
_WIDE_NETWORK, _DIRECTED_SHARE = 20, 0.4
# Along an order up to this wide, a search gains more than a far wider directed order does.
_SEARCHABLE_WIDTH = 32
# A further careful run starts if the time left is this many times that of the runs before it. The
# first needs a fifth of that.
_SHARE_FOR_ANOTHER = 0.7
# Entries per second that exact elimination manages on both threads at best, and on one at worst.
EXACT_FAST, EXACT_SLOW = 1e9, 2e7
# A longer search for an order makes so many tries at a time. It starts if elimination takes at most
# the first factor too long, and goes on within the second.
_TRIES, _FIRST_REACH, _LATER_REACH, _WIDTH_TO_GAIN = 50, 2**14, 2**6, 8
# It is left out if min-fill is this much wider than the narrowest order.
_MIN_FILL_LEEWAY = 12
# Its share of the time, where elimination fits the time and where it does not.
_NEAR_SHARE, _FAR_SHARE = 0.25, 0.08
# It ends when so many turns in a row find nothing.
_PATIENCE = 10


class Sizing:
    """`first_order` is the user's, or else min-fill."""

    def __init__(self, model: Model, limits: Settings, clock: Clock) -> None:
        self._model, self._limits, self._clock = model, limits, clock
        self._ibound = limits.ibound or len(model.domains) or 1
        self._may_choose, started = limits.order == "cheapest", clock.elapsed
        self.first_order = make_order(model, "min-fill" if self._may_choose else limits.order)
        self._ordering_seconds = clock.elapsed - started

    @cached_property
    def directed_order(self) -> Order | None:
        """Children first, for the bounds of a wide Bayesian network. On a narrow one it loses."""
        model = self._model
        if not self._may_choose or self.first_order.width < _WIDE_NETWORK:
            return None
        # A network has a factor for each variable, and looking for parents is slow on a large grid.
        if len(model.original_factors or model.factors) > 2 * len(model.domains):
            return None
        directed = len(free_parents(model)) > _DIRECTED_SHARE * len(model.free)
        return make_order(model, "children-first") if directed else None

    @cached_property
    def narrowest_order(self) -> Order:
        seconds = (3 + restarts(self._model)) * self._ordering_seconds
        if self._may_choose and seconds < _ORDERING_SHARE * self._clock.left:
            return make_order(self._model)
        return self.first_order

    def slicing(self, order: Order, entries: float) -> Slicing | None:
        """How exact elimination along `order` fits the limits, in the time of so many `entries`."""
        if order.width > self._ibound or order.entries > (self._limits.most_entries or math.inf):
            return None
        marginals = self._limits.task == "MAR"
        return plan_slices(self._model, order, self._limits.memory_limit, entries, marginals)

    def exact_may_fit(self) -> bool:
        """Along the narrowest order, which is not searched for if that is hopeless."""
        hopeful = self.first_order.width <= _HOPELESS_WIDTH
        return (
            hopeful
            and self.slicing(self.narrowest_order, EXACT_FAST * self._clock.left) is not None
        )

    def improved_order(self, between: Callable[[], None]) -> Order:
        """The narrowest order, after a longer search if that could bring elimination in reach.

        `between` is called before each turn of that search.
        """
        order, affordable = self.narrowest_order, EXACT_FAST * self._clock.left
        # The search varies min-fill, which on a large grid is far wider than the rows are.
        far = self.first_order.width > order.width + _MIN_FILL_LEEWAY
        if not self._may_choose or far or order.width > self._ibound + _WIDTH_TO_GAIN:
            return order
        search, clock = OrderSearch(self._model, order, self._limits.seed), self._clock.part(1.0)
        reach, failures = _FIRST_REACH, 0
        while order.entries < reach * affordable and self._ordering_seconds * _TRIES < clock.left:
            between()
            slicing = self.slicing(order, affordable)
            if slicing is not None and slicing.work < 2 * EXACT_FAST * clock.elapsed:
                break
            fits = order.entries < affordable and order.width <= self._ibound
            share = _NEAR_SHARE if fits else _FAR_SHARE
            if failures == _PATIENCE or clock.elapsed > share * (clock.elapsed + clock.left):
                break
            failures = failures + 1 if search.run(_TRIES) is order else 0
            order, reach = search.best, _LATER_REACH
        self.narrowest_order = order
        return order

    def quick_ibound(self) -> int:
        return self._affordable(_QUICK_RATE * (self._clock.left < _SHORT_TIME), _QUICK_STRETCH)

    @property
    def has_time_to_search(self) -> bool:
        """Whether there is time for several runs, and for searches beside them."""
        return self._clock.left > max(_SHORT_TIME, _ORDERINGS_TO_SEARCH * self._ordering_seconds)

    def early_ibound(self) -> int:
        """That of a quick run with the upper bound alone."""
        return self._affordable(_EARLY_RATE, _QUICK_STRETCH)

    def careful(self, clock: Clock, previous: int) -> tuple[Order, int] | None:
        """The order and the i-bound of a careful run, after one at the `previous` i-bound or 0."""
        if clock.left <= _SHARE_FOR_ANOTHER * clock.elapsed * (1 if previous else 0.2):
            return None
        ibound = max(self._affordable(_CAREFUL_RATE, _CAREFUL_STRETCH), previous + 1)
        asked = self._limits.ibound or 0
        if ibound < asked and self._estimate.entries(asked) <= _ASKED_RATE * clock.left:
            ibound = asked
        # Where most variables are maximised, cooling takes many rounds. So those runs start small.
        if not previous and 2 * len(self._model.maximised) > len(self._model.domains):
            ibound = self.quick_ibound()
        # A maximum has no entropy to gain on, so only its quick run tries that order.
        if (directed := self.directed_order) is not None and not self._limits.maximises:
            width = self.narrowest_order.width
            if width > _SEARCHABLE_WIDTH or directed.width <= width + _WIDTH_TO_GAIN:
                return directed, ibound
        orders = (self.first_order, self.narrowest_order)
        return min(orders, key=lambda order: order.excess(ibound)), ibound

    @cached_property
    def _estimate(self) -> SizeEstimate:
        return SizeEstimate(self._model, (self.directed_order or self.first_order).variables)

    def _affordable(self, rate: float, stretch: float) -> int:
        model, order, left = self._model, self.first_order.variables, self._clock.left
        small = min(self._ibound, _SMALL_IBOUND)
        if self._ibound > small and rate:
            found = self._estimate.largest_ibound(self._ibound, rate * left)
            if found >= small:
                return found
        if len(order) * max(model.domains, default=1) ** (small + 1) <= stretch * left:
            return small
        return max(self._estimate.largest_ibound(small, stretch * left), 1)
