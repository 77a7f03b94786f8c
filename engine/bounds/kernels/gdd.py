"""The arithmetic of the `gdd` tightener, on a chain of *links* for each region.

A chain's numbers lie side by side: its table, then each link's message, which is the next link's
whole table. So chains need no index maps.
"""

import math
from typing import NamedTuple

from engine.bounds.kernels.projection import balance_shifts, reweigh, weight_span
from engine.bounds.kernels.records import (
    PARENT,
    ROW,
    Floats,
    Numbers,
    Record,
    Rows,
    Wiring,
    record_type,
)
from engine.bounds.kernels.tables import add_in, eliminate
from engine.bounds.kernels.transfer import heir
from engine.bounds.kernels.vector_math import exp, log
from engine.jit import helper, index, kernel, large_helper, signed
from engine.structure.flat_scopes import FlatScopes

# A link eliminates one variable, as a region does. `previous` and `onward` are its neighbours in
# its chain, or itself at an end, and `last` is the chain's end. `host` is a row of `regions`.
CHAIN_LINK = record_type("table states width message weight shift previous onward last host")
# A chain's weight in a lower bound, where it passes through another region's positive weight.
_PASSING_WEIGHT = -0.1
_LEAST_WEIGHT = 1e-4
_LEAST_LOG, _LEAST_BELIEF = -300.0, 1e-150
NARROW = 32
_TRIES = 10
_ARMIJO = 1e-4
# The decomposition only guides the search, so it may see a zero as this many nats below the rest.
_ZERO_DEPTH = 30.0


class Links(NamedTuple):
    """`buckets` have `links` as their regions, and one of `overlaps` each, on their variable."""

    buckets: Rows
    overlaps: Rows
    links: Rows


class Work(NamedTuple):
    """Room for the links of the largest bucket, and four rows for `NARROW` columns of each."""

    links: Rows
    columns: Floats


@kernel
def fill_finite(wiring: Wiring, numbers: Numbers, out: Floats) -> None:
    """Write θ + shifts. A zero lies far below the rest, and a drop far out of its region's sum."""
    for bucket in wiring.buckets:
        for region in wiring.regions[bucket.regions : bucket.regions_end]:
            first, last = region.table, region.table + region.states * region.width
            for i in range(first, last):
                out[i] = numbers.tables[i]
            for k in range(region.shifts, region.links_end):
                add_in(out, first, numbers.parameters, wiring.links[k], wiring.maps)
            low = high = 0.0
            for i in range(first, last):
                if out[i] > -math.inf:
                    low, high = min(low, out[i]), max(high, out[i])
            low, high = low - _ZERO_DEPTH, high + _ZERO_DEPTH
            for i in range(first, last):
                if len(numbers.masks) and numbers.masks[i]:
                    out[i] = low if numbers.parameters[region.weight] > 0 else high
                else:
                    out[i] = max(out[i], low)


@kernel
def count_links(scopes: FlatScopes, ids: Rows, positions: Rows, counts: Rows) -> int:
    """Count each bucket's links, and return the entries of all chains."""
    entries = 0
    for r in ids:
        size = 1
        for at in range(scopes.starts[r + 1] - 1, scopes.starts[r] - 1, -1):
            counts[positions[scopes.variables[at]]] += 1
            entries, size = entries + size, size * scopes.domains[scopes.variables[at]]
        entries += size
    return entries


@kernel
def lay_out(
    wiring: Wiring,
    scopes: FlatScopes,
    places: Rows,
    ids: Rows,
    positions: Rows,
    counts: Rows,
    chains: Links,
) -> None:
    """Write the `chains` of the regions with these `ids`, given the `counts` of links."""
    row = at = 0
    for b in range(len(counts)):
        bucket, overlap = chains.buckets[b], chains.overlaps[b]
        overlap.count, overlap.members_end = (
            wiring.regions[wiring.buckets[b].regions].states,
            counts[b],
        )
        bucket.regions, bucket.regions_end, bucket.weights, overlap.shifts = (
            row,
            row,
            at,
            at + counts[b],
        )
        row, at = row + counts[b], at + counts[b] * (1 + signed(overlap.count))
    at = 0
    for r in ids:
        host, region = r, wiring.regions[places[r, ROW]]
        size, previous = signed(region.states * region.width), -1
        for k in range(scopes.starts[r], scopes.starts[r + 1]):
            v = scopes.variables[k]
            while scopes.variables[scopes.starts[host]] != v:
                host = heir(places, places[host, PARENT])
            bucket, overlap = chains.buckets[positions[v]], chains.overlaps[positions[v]]
            rank, row = bucket.regions_end - bucket.regions, signed(bucket.regions_end)
            link, bucket.regions_end = chains.links[row], row + 1
            link.weight, link.shift = bucket.weights + rank, overlap.shifts + rank * overlap.count
            link.table, link.states, link.host = at, scopes.domains[v], places[host, ROW]
            at, size = at + size, size // scopes.domains[v]
            link.message, link.width, link.onward = at, size, row
            link.previous = row if previous < 0 else previous
            chains.links[link.previous].onward, previous = row, row
        at, row = at + 1, previous
        for _ in range(scopes.starts[r + 1] - scopes.starts[r]):
            chains.links[row].last, row = previous, signed(chains.links[row].previous)


@kernel
def start(
    wiring: Wiring,
    bound: Numbers,
    finite: Floats,
    chains: Links,
    own: Numbers,
    sign: float,
    work: Work,
) -> None:
    """Copy the `finite` tables, divide each region's weight among its links, and send."""
    for b in range(len(chains.buckets)):
        bucket, theirs = chains.buckets[b], wiring.buckets[b]
        # The links that each region hosts are counted in the gradient, which is not in use yet.
        heaviest = theirs.regions
        for k in range(bucket.regions, bucket.regions_end):
            own.gradient[bucket.weights + (chains.links[k].host - theirs.regions)] += 1.0
        for r in range(theirs.regions, theirs.regions_end):
            weight, most = wiring.regions[r].weight, wiring.regions[heaviest].weight
            heaviest = r if bound.parameters[weight] > bound.parameters[most] else heaviest
        positive, others = bucket.weights, 0.0
        for k in range(bucket.regions, bucket.regions_end):
            link = chains.links[k]
            host = wiring.regions[link.host]
            for i in range(link.states * link.width if link.previous == k else index(0)):
                own.tables[link.table + i] = finite[host.table + i]
            hosted = own.gradient[bucket.weights + (link.host - theirs.regions)]
            share = bound.parameters[host.weight] / hosted
            own.parameters[link.weight] = _PASSING_WEIGHT if sign < 0 < share else share
            if link.previous == k and link.host == heaviest:
                positive = link.weight
            else:
                others += own.parameters[link.weight]
        if sign < 0:
            own.parameters[positive] = 1.0 - others
    for k in range(len(chains.links)):
        if chains.links[k].previous == k:
            _send(chains.links, own, k, k + 1, work)


@kernel
def add_up(wiring: Wiring, chains: Links, own: Floats, parameters: Floats) -> None:
    """Give each region of a split bucket its links' weights, and add their shifts to its first."""
    for b in range(len(chains.buckets)):
        bucket, theirs = chains.buckets[b], wiring.buckets[b]
        if theirs.overlaps < theirs.overlaps_end:
            first, last = weight_span(theirs)
            for i in range(first, last):
                parameters[i] = 0.0
            overlap = wiring.overlaps[theirs.overlaps]
            for link in chains.links[bucket.regions : bucket.regions_end]:
                rank, width = link.host - theirs.regions, overlap.count // link.states
                parameters[theirs.weights + rank] += own[link.weight]
                for x in range(link.states):
                    at = overlap.shifts + rank * overlap.count + x * width
                    for j in range(width):
                        parameters[at + j] += own[link.shift + x]


@large_helper
def _send(links: Rows, numbers: Numbers, first: int, last: int, work: Work) -> None:
    """Send along the chains from a range of links on, a link of each at a time.

    Narrow links of two states are eliminated together, since alone they are too short to vectorise.
    """
    tables, parameters, waiting, count = (
        numbers.tables,
        numbers.parameters,
        work.links,
        last - first,
    )
    logs, entropies, lows, highs = (
        work.columns[0],
        work.columns[1],
        work.columns[2],
        work.columns[3],
    )
    for k in range(count):
        waiting[k] = first + k
    while count:
        n = index(0)
        for row in waiting[:count]:
            link = links[row]
            at, width, weight = link.table, link.width, parameters[link.weight]
            if link.states == 2 and width <= NARROW:
                low, high = parameters[link.shift], parameters[link.shift + index(1)]
                inverse_weight = 1.0 / weight
                for j in range(width):
                    a, b = tables[at + j] + low, tables[at + width + j] + high
                    logs[n + j] = (b - a) * inverse_weight
                    tables[link.message + j] = b if logs[n + j] > 0 else a
                n += width
                continue
            for x in range(link.states):
                shift = parameters[link.shift + x]
                for j in range(at + x * width, at + x * width + width):
                    numbers.beliefs[j] = tables[j] + shift
            eliminate(numbers.beliefs, link, weight, tables, numbers.entropies, numbers.scratch)
        for j in range(n):
            rises, t = logs[j] > 0, max(-abs(logs[j]), _LEAST_LOG)
            e = exp(t)
            logs[j], share = log(1.0 + e), 1.0 / (1.0 + e)
            entropies[j] = logs[j] - e * t * share
            lows[j], highs[j] = share * (e if rises else 1.0), share * (1.0 if rises else e)
        n, left = index(0), 0
        for row in waiting[:count]:
            link = links[row]
            at, width, weight = link.table, link.width, parameters[link.weight]
            if link.states == 2 and width <= NARROW:
                for j in range(width):
                    tables[link.message + j] += weight * logs[n + j]
                    numbers.entropies[link.message + j] = entropies[n + j]
                    numbers.beliefs[at + j], numbers.beliefs[at + width + j] = (
                        lows[n + j],
                        highs[n + j],
                    )
                n += width
            waiting[left] = link.onward
            left += signed(link.onward) != row
        count = left


@helper
def _receive(links: Rows, numbers: Numbers, first: int, last: int) -> None:
    """The gradient of a range of links, by beliefs that come back from their chains' ends."""
    returns, gradient = numbers.returns, numbers.gradient
    for k in range(first, last):
        row = signed(links[k].last)
        returns[links[row].message] = 1.0
        while True:
            link = links[row]
            if row == k:
                break
            for x in range(link.states):
                at = link.table + x * link.width
                for j in range(link.width):
                    belief = numbers.beliefs[at + j] * returns[link.message + j]
                    returns[at + j] = belief if belief > _LEAST_BELIEF else 0.0
            row = signed(link.previous)
        for x in range(link.states):
            at, total = link.table + x * link.width, 0.0
            for j in range(link.width):
                total += numbers.beliefs[at + j] * returns[link.message + j]
            gradient[link.shift + x] = total
        entropy = 0.0
        for j in range(link.message, link.message + link.width):
            entropy += returns[j] * numbers.entropies[j]
        gradient[link.weight] = entropy


@helper
def _total(links: Rows, numbers: Numbers, first: int, last: int) -> float:
    total = 0.0
    for k in range(first, last):
        total += numbers.tables[links[links[k].last].message]
    return total


@helper
def _step_shifts(overlap: Record, numbers: Numbers, origin: Floats, length: float) -> float:
    """Step against each marginal's distance from their mean. Returns the gain that is expected."""
    size, members, slope = overlap.count, overlap.members_end - overlap.members, 0.0
    for j in range(overlap.shifts, overlap.shifts + size):
        mean = 0.0
        for k in range(members):
            mean += numbers.gradient[j + k * size] / members
        for k in range(members):
            excess = numbers.gradient[j + k * size] - mean
            numbers.parameters[j + k * size] = origin[j + k * size] - length * excess
            slope += excess * excess
    balance_shifts(overlap, numbers.parameters)
    return abs(length) * slope


@kernel
def block_pass(chains: Links, numbers: Numbers, origin: Floats, sign: float, work: Work) -> None:
    """For each variable: a step on its shifts, then one on its weights, each by Armijo's rule.

    All messages are up to date before and after each step.
    """
    links, parameters = chains.links, numbers.parameters
    for b in range(len(chains.buckets)):
        bucket, overlap = chains.buckets[b], chains.overlaps[b]
        first, last = signed(bucket.regions), signed(bucket.regions_end)
        for on_weights in range(2 if last - first > 1 else 0):
            end = overlap.shifts + overlap.count * overlap.members_end
            _receive(links, numbers, first, last)
            before, length = _total(links, numbers, first, last), 2.0
            for i in range(bucket.weights, end):
                origin[i] = parameters[i]
            # The try after the last only sends again with the old numbers.
            for attempt in range(_TRIES + 1):
                expected = 0.0
                if attempt < _TRIES and on_weights:
                    reweigh(bucket, numbers, origin, length, _LEAST_WEIGHT)
                elif attempt < _TRIES:
                    expected = _step_shifts(overlap, numbers, origin, sign * length)
                _send(links, numbers, first, last, work)
                if sign * (before - _total(links, numbers, first, last)) >= _ARMIJO * expected:
                    break
                for i in range(bucket.weights, end):
                    parameters[i] = origin[i]
                length *= 0.5
