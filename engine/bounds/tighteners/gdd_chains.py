"""The decomposition bound on a mini-bucket bound's tables, as separate chains.

A region's chain has a *link* for each tail of its scope. A link's *host* is the region that the
first one's messages pass through in the link's bucket.
"""

import copy

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import gdd
from engine.bounds.kernels.records import BUCKET, OVERLAP, Numbers
from engine.bounds.kernels.tables import SCRATCH
from engine.model.model import Floats
from engine.structure.flat_scopes import integers


class Chains:
    """They start from the shifted tables and weights of `bound`, and hold until it moves."""

    def __init__(self, bound: Bound) -> None:
        layout, order = bound.layout, bound.layout.graph.order
        ids, counts = integers(layout.graph.regions), np.zeros(len(order), np.int64)
        entries = gdd.count_links(layout.scopes, ids, layout.wirer.positions, counts)
        rows = np.zeros(len(order), BUCKET), np.zeros(len(order), OVERLAP)
        self._links = links = gdd.Links(*rows, np.zeros(counts.sum(), gdd.CHAIN_LINK))
        places = layout.scopes, layout.place_rows, ids, layout.wirer.positions
        gdd.lay_out(layout.wiring, *places, counts, links)
        self._most = int(counts.max(initial=0))
        size, none = int(counts @ (1 + links.overlaps["count"].astype(np.int64))), np.zeros(0)
        self._numbers = own = Numbers(
            *(np.zeros(entries), np.zeros(entries), np.zeros(0, np.bool_)),
            *(none, np.zeros(entries), np.zeros(entries)),
            *(np.zeros(size), np.zeros(size), np.zeros(SCRATCH)),
        )
        gdd.start(
            layout.wiring,
            bound.numbers,
            finite_tables(bound),
            links,
            own,
            bound.side.sign,
            self._work(),
        )
        self._base = bound.numbers.parameters.copy()

    def tighten(self, bound: Bound) -> Floats:
        """One round. Returns the shifts and weights of `bound` that the chains' add up to."""
        own, parameters = self._numbers, self._base.copy()
        gdd.block_pass(
            self._links, own, np.empty_like(own.parameters), bound.side.sign, self._work()
        )
        gdd.add_up(bound.layout.wiring, self._links, own.parameters, parameters)
        return parameters

    def copy(self) -> "Chains":
        twin = copy.copy(self)
        twin._numbers = Numbers(*(array.copy() for array in self._numbers))
        return twin

    def _work(self) -> gdd.Work:
        return gdd.Work(np.empty(self._most, np.int64), np.empty((4, gdd.NARROW * self._most)))


def finite_tables(bound: Bound) -> Floats:
    """All the shifted tables, laid out as the bound's, with stand-ins for zeros and drops."""
    finite = np.zeros(len(bound.numbers.tables))
    gdd.fill_finite(bound.layout.wiring, bound.numbers, finite)
    return finite
