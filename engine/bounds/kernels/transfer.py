"""Carrying numbers across a move: from their old places into a buffer, then into tables."""

import math

from engine.bounds.kernels.records import (
    MESSAGE,
    PARENT,
    ROW,
    SUCCESSOR,
    TABLE,
    WIDTH,
    Floats,
    Numbers,
    Rows,
    Wiring,
)
from engine.bounds.kernels.tables import add_in, largest
from engine.jit import helper, index, kernel, signed
from engine.structure.flat_scopes import ALL_AXES, ALL_BUT_FIRST, FlatScopes

# The columns of `copies`. A copy of some `AXES` of the scope `PART` is added to the region `HOME`.
LINK_ROW, HOME, PART, AXES, _KIND, _START = range(6)
# What is copied: a table, a shift, a message's finite part negated, or a message.
_OF_TABLE, _OF_SHIFT, _LESS_MESSAGE, _OF_MESSAGE = range(4)


@helper
def heir(places: Rows, r: int) -> int:
    """The region that has taken the place of region r, or r itself."""
    while places[r, SUCCESSOR]:
        r = places[r, SUCCESSOR]
    return r


@helper
def _list(copies: Rows, n: int, home: int, part: int, axes: int, kind: int, start: int) -> int:
    copies[n, LINK_ROW], copies[n, HOME], copies[n, PART] = n, home, part
    copies[n, AXES], copies[n, _KIND], copies[n, _START] = axes, kind, start
    return n + 1


@kernel
def list_copies(
    wiring: Wiring,
    ids: Rows,
    axes: Rows,
    scopes: FlatScopes,
    places: Rows,
    buckets: Rows,
    absorbed: Rows,
    reroute: bool,
    copies: Rows,
    heirs: Rows,
) -> int:
    """List what a move carries over, and return the count. `heirs` gets each old weight's region.

    `absorbed` has the regions that go, above their absorbers, which are entered in `places`. Their
    tables are copied, and all shifts of the reshaped `buckets`, since those get new overlaps. Where
    a message would now miss its old parent, `reroute` moves it into that parent's table.
    """
    n = weights = 0
    for k in range(absorbed.shape[1]):
        r = absorbed[0, k]
        places[r, SUCCESSOR] = absorbed[1, k]
        n = _list(copies, n, absorbed[1, k], r, ALL_AXES, _OF_TABLE, places[r, TABLE])
    for bucket in buckets:
        for row in range(bucket.regions, bucket.regions_end):
            heirs[weights], weights = heir(places, ids[row]), weights + 1
        for overlap in wiring.overlaps[bucket.overlaps : bucket.overlaps_end]:
            for m in range(overlap.members, overlap.members_end):
                r, start = (
                    ids[wiring.members[m].region],
                    wiring.links[wiring.members[m].link].source,
                )
                n = _list(copies, n, heir(places, r), r, axes[m], _OF_SHIFT, signed(start))
    for k in range(absorbed.shape[1] if reroute else 0):
        r, stop = absorbed[0, k], absorbed[1, k]
        if places[r, PARENT] >= 0:
            while scopes.variables[scopes.starts[stop]] != scopes.variables[scopes.starts[r] + 1]:
                stop = heir(places, places[stop, PARENT])
            parent, start = heir(places, places[r, PARENT]), places[r, MESSAGE]
            if stop != parent:
                n = _list(copies, n, absorbed[1, k], r, ALL_BUT_FIRST, _LESS_MESSAGE, start)
                n = _list(copies, n, parent, r, ALL_BUT_FIRST, _OF_MESSAGE, start)
    return n


@kernel
def gather(numbers: Numbers, copies: Rows, links: Rows, keep_zeros: bool, buffer: Floats) -> None:
    """Copy each of `copies` to its link's source in `buffer`."""
    for g in range(len(copies)):
        kind, start, at = copies[g, _KIND], index(copies[g, _START]), links[g].source
        source = numbers.tables if kind == _OF_TABLE else numbers.parameters
        source = source if kind < _LESS_MESSAGE else numbers.messages
        for i in range(links[g].count):
            value = source[start + i]
            if kind >= _LESS_MESSAGE and not math.isfinite(value):
                value = value if kind == _OF_MESSAGE and keep_zeros else 0.0
            buffer[at + i] = -value if kind == _LESS_MESSAGE else value


@kernel
def vacate(numbers: Numbers, places: Rows, absorbed: Rows, buckets: Rows, weights: Floats) -> None:
    """Clear the ranges that a move frees, and keep the `weights` of the reshaped `buckets`."""
    n = 0
    for bucket in buckets:
        for k in range(bucket.regions_end - bucket.regions):
            weights[n], n = numbers.parameters[bucket.weights + k], n + 1
        for i in range(bucket.weights, bucket.parameters_end):
            numbers.parameters[i] = numbers.gradient[i] = 0.0
    for r in absorbed:
        for i in range(places[r, MESSAGE], places[r, MESSAGE] + places[r, WIDTH]):
            numbers.messages[i] = 0.0


@kernel
def clear_tables(wiring: Wiring, numbers: Numbers, places: Rows) -> None:
    for k in range(len(places)):
        region = wiring.regions[places[k, ROW]]
        for i in range(region.table, region.table + region.states * region.width):
            numbers.tables[i] = 0.0


@kernel
def inherit(wiring: Wiring, numbers: Numbers, places: Rows, heirs: Rows, weights: Floats) -> None:
    """Add each old weight to its heir's, which starts at 0."""
    for k in range(len(heirs)):
        numbers.parameters[wiring.regions[places[heirs[k], ROW]].weight] += weights[k]


@kernel
def balance(buckets: Rows, parameters: Floats, sign: float, opening: float) -> None:
    """Open the regions whose weight is still 0, at the cost of the largest, so the sum is 1."""
    for bucket in buckets:
        first, count = signed(bucket.weights), signed(bucket.regions_end - bucket.regions)
        donor, others = first, 0.0
        for i in range(first, first + count):
            donor = i if parameters[i] > parameters[donor] else donor
        for i in range(first, first + count):
            if i != donor:
                if parameters[i] == 0:
                    parameters[i] = sign * min(opening, parameters[donor] / count)
                others += parameters[i]
        parameters[donor] = 1.0 - others


@kernel
def add_to_tables(
    wiring: Wiring, tables: Floats, places: Rows, copies: Rows, links: Rows, buffer: Floats
) -> tuple[float, float]:
    """Add each copy to its home's table. Returns the largest and the total magnitude."""
    scale = error = 0.0
    for g in range(len(links)):
        home = wiring.regions[places[copies[g, HOME], ROW]]
        add_in(tables, home.table, buffer, links[g], wiring.maps)
        magnitude = largest(tables[home.table : home.table + home.states * home.width])
        scale, error = max(scale, magnitude), error + magnitude
    return scale, error
