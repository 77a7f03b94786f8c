"""Carrying bounds across a move, so that the model stays the same and the bounds do not loosen.

An absorbed region gives its table, shifts, weight and children to the region that absorbs it. By
Hölder's inequality, eliminating two regions as one can only tighten either bound.

Numbers go from their old places into a buffer, and from there into the new tables.
"""

from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import transfer as kernels
from engine.bounds.kernels.records import LINK, Rows
from engine.bounds.side import Side
from engine.bounds.storage.layout import Layout
from engine.model.model import Floats, Model
from engine.structure.flat_scopes import ALL_AXES, FlatScopes, Integers, integers
from engine.structure.joingraph import Change

# The weight, ± for the two sides, of a new region that absorbs none. Such a region may loosen a
# bound by this times ln(states). It is left to the tightener to raise the weight.
OPENING_WEIGHT = 1e-3


def apply_change(layout: Layout, bounds: Sequence[Bound], change: Change, reroute: bool) -> None:
    """Apply `change` to the layout, its graph, and all the `bounds` that lie on it.

    Without `reroute`, an old parent just loses an absorbed child's message, and bounds may loosen.
    The bounds are left with all buckets active.
    """
    needs, graph, notes = layout.needs(change), layout.graph, layout.wirer.notes
    positions = integers(map(graph.position.__getitem__, needs.buckets[: len(needs.parameters)]))
    absorbed = np.array([[region.id for region in change.removed], change.absorbers], np.int64)
    old, first = layout.wiring.buckets[positions], graph.next_id
    regions, _, _, shifts = notes.held[positions, :, 2].sum(0).tolist()
    copies, heirs = (
        np.empty((3 * len(change.removed) + shifts, 6), np.int64),
        np.empty(regions, int),
    )
    listing = layout.wiring, notes.ids, notes.axes, layout.scopes, layout.place_rows
    copies = copies[: kernels.list_copies(*listing, old, absorbed, reroute, copies, heirs)]
    links, size = _links(layout, copies, layout.scopes)
    contents, inherited = np.empty((len(bounds), size)), np.empty((len(bounds), regions))
    for bound, values, weights in zip(bounds, contents, inherited, strict=True):
        bound.value  # noqa: B018
        # An upper message is −∞ only where the model is zero. A lower one is not.
        with bound.writing() as numbers:
            kernels.gather(numbers, copies, links, bound.side is Side.UPPER, values)
            kernels.vacate(numbers, layout.place_rows, absorbed[0], old, weights)
    del numbers, listing  # Or the old arrays would stay in memory while the new ones are made.
    layout.apply(change)
    new, places = layout.wiring.buckets[positions], layout.place_rows
    for bound, values, weights in zip(bounds, contents, inherited, strict=True):
        bound.active = None
        bound.resize()
        with bound.writing() as numbers:
            kernels.clear_tables(layout.wiring, numbers, places[first : graph.next_id])
            kernels.inherit(layout.wiring, numbers, places, heirs, weights)
            kernels.balance(new, numbers.parameters, bound.side.sign, OPENING_WEIGHT)
        _add(bound, copies, links, values)


def add_factors(bound: Bound, model: Model) -> None:
    """Add each of the model's factors to the table of the oldest region that holds it."""
    layout, graph = bound.layout, bound.layout.graph
    factors = [factor for factor in model.conditioned if factor.scope]
    scopes = [graph.sort(factor.scope) for factor in factors]
    tables = [
        f.table if f.scope == scope else f.table.transpose([f.scope.index(v) for v in scope])
        for f, scope in zip(factors, scopes, strict=True)
    ]
    copies = np.zeros((len(scopes), 6), np.int64)
    copies[:, kernels.LINK_ROW] = copies[:, kernels.PART] = np.arange(len(scopes))
    copies[:, kernels.HOME], copies[:, kernels.AXES] = graph.homes(scopes), ALL_AXES
    links, _ = _links(layout, copies, layout.scopes.emptied().written(0, scopes))
    _add(bound, copies, links, np.concatenate([np.zeros(0), *tables], axis=None))


def _links(layout: Layout, copies: Integers, parts: FlatScopes) -> tuple[Rows, int]:
    """A link from each copy's home to its place in the buffer, and the buffer's size."""
    links = np.zeros(len(copies), LINK)
    layout.link(links, np.ascontiguousarray(copies[:, :4]), parts)
    ends = links["count"].cumsum()
    links["source"] = ends - links["count"]
    return links, int(ends[-1]) if len(ends) else 0


def _add(bound: Bound, copies: Integers, links: Rows, buffer: Floats) -> None:
    layout = bound.layout
    with bound.writing() as numbers:
        rounding = kernels.add_to_tables(
            layout.wiring, numbers.tables, layout.place_rows, copies, links, buffer
        )
    bound.note_rounding(*rounding)
