"""The forward pass, which gives a bound, and the backward pass, which gives its gradient."""

import numpy as np

from engine.bounds.kernels.records import Floats, Numbers, Record, Rows, Wiring
from engine.bounds.kernels.tables import (
    add_in,
    conditional_to_belief,
    eliminate,
    largest,
    product_of,
    sum_out,
    total_of,
)
from engine.jit import helper, index, kernel, large_helper, steady_kernel

UNKNOWN = -1.0


@helper
def assemble(wiring: Wiring, numbers: Numbers, region: Record, psi: Floats, at: int) -> None:
    """Write ψ = θ + children's messages + shifts to `psi`, from `at` on.

    A dropped entry leaves the region's sum: it is −∞ under a positive weight and +∞ under a
    negative one. A row that is dropped whole so sends +∞, which stands for any finite value, since
    the positive region is zero there. Hence a zero prevails over it, and a positive region, for
    which less is always safe, takes it as a zero.
    """
    tables, masks, start = numbers.tables, numbers.masks, region.table
    for i in range(region.states * region.width):
        psi[at + i] = tables[start + i]
    for k in range(region.children, region.links_end):
        source = numbers.messages if k < region.shifts else numbers.parameters
        add_in(psi, at, source, wiring.links[k], wiring.maps)
    if len(masks):
        out = -np.inf if numbers.parameters[region.weight] > 0 else np.inf
        for i in range(region.states * region.width):
            entry = psi[at + i] if psi[at + i] > -np.inf else -np.inf  # NaN is −∞ + ∞.
            psi[at + i] = out if masks[start + i] | (entry == np.inf) else entry


@helper
def send(wiring: Wiring, numbers: Numbers, region: Record) -> None:
    """Assemble ψ and eliminate the bucket's variable."""
    assemble(wiring, numbers, region, numbers.beliefs, region.table)
    weight = numbers.parameters[region.weight]
    eliminate(numbers.beliefs, region, weight, numbers.messages, numbers.entropies, numbers.scratch)


@large_helper
def send_all(wiring: Wiring, numbers: Numbers, first: int, last: int) -> None:
    """`send` for a range of regions."""
    for r in range(first, last):
        send(wiring, numbers, wiring.regions[r])


@helper
def receive(wiring: Wiring, numbers: Numbers, region: Record, first_link: int) -> None:
    """Form the region's belief from its parent's, and sum it down to its links from `first_link`.

    The bound's derivative by a shift is the region's belief on the shift's scope. By a weight, it
    is the conditional entropy of the bucket's variable.
    """
    returns, entropies, message = numbers.returns, numbers.entropies, region.message
    if region.root:
        returns[message] = 1.0
    conditional_to_belief(numbers.beliefs, region, returns)
    numbers.gradient[region.weight] = product_of(returns, entropies, message, region.width)
    for k in range(first_link, region.links_end):
        target = returns if k < region.shifts else numbers.gradient
        sum_out(numbers.beliefs, region.table, target, wiring.links[k], wiring.maps)


@helper
def shared_links(wiring: Wiring, bucket: Record, a: int, b: int) -> tuple[int, int]:
    """The links of two regions to the widest overlap that holds both. The first holds all."""
    o = bucket.overlaps_end
    while True:
        o -= index(1)
        link_a = link_b = index(len(wiring.links))
        for m in range(wiring.overlaps[o].members, wiring.overlaps[o].members_end):
            member = wiring.members[m]
            link_a = member.link if member.region == a else link_a
            link_b = member.link if member.region == b else link_b
        if max(link_a, link_b) < len(wiring.links):
            return link_a, link_b


@helper
def root_total(wiring: Wiring, numbers: Numbers, buckets: Rows) -> tuple[float, float]:
    """The sum of the root messages of `buckets`, and that of their magnitudes."""
    total = magnitude = 0.0
    for bucket in buckets:
        # A root's scope lies inside any other of its bucket, so a root is alone there.
        region = wiring.regions[bucket.regions]
        if region.root:
            total += numbers.messages[region.message]
            magnitude += abs(numbers.messages[region.message])
    return total, magnitude


@large_helper
def largest_number(numbers: Numbers) -> float:
    """The largest finite magnitude of any message or parameter."""
    return max(largest(numbers.messages), largest(numbers.parameters))


@steady_kernel
def largest_outside(wiring: Wiring, numbers: Numbers, buckets: Rows) -> float:
    """`largest_number` without `buckets`. A forward pass over them must follow."""
    parameters, spare = numbers.parameters, numbers.gradient
    for bucket in buckets:
        for i in range(bucket.weights, bucket.parameters_end):
            spare[i], parameters[i] = parameters[i], 0.0
        for r in range(bucket.regions, bucket.regions_end):
            region = wiring.regions[r]
            for j in range(region.message, region.message + region.width):
                numbers.messages[j] = 0.0
    found = largest_number(numbers)
    for bucket in buckets:
        for i in range(bucket.weights, bucket.parameters_end):
            parameters[i] = spare[i]
    return found


@kernel
def send_buckets(wiring: Wiring, numbers: Numbers, buckets: Rows) -> None:
    """Send the messages of `buckets`, which are in elimination order."""
    for bucket in buckets:
        for r in range(bucket.regions, bucket.regions_end):
            send(wiring, numbers, wiring.regions[r])


@steady_kernel
def forward(
    wiring: Wiring, numbers: Numbers, buckets: Rows, roots: Rows, outside: float
) -> tuple[float, float]:
    """The sum of the root messages, and the largest magnitude that went into it.

    `roots` are buckets among which all roots lie. `outside` is `largest_outside` of `buckets`, or
    `UNKNOWN` to have all numbers looked at.
    """
    send_buckets(wiring, numbers, buckets)
    total, scale = root_total(wiring, numbers, roots)
    if outside == UNKNOWN:
        return total, max(scale, largest_number(numbers))
    for bucket in buckets:
        scale = max(scale, largest(numbers.parameters[bucket.weights : bucket.parameters_end]))
        for r in range(bucket.regions, bucket.regions_end):
            at = wiring.regions[r].message
            scale = max(scale, largest(numbers.messages[at : at + wiring.regions[r].width]))
    return total, max(scale, outside)


@steady_kernel
def backward(wiring: Wiring, numbers: Numbers, buckets: Rows) -> None:
    """Beliefs and the gradient, right after a forward pass over the same `buckets`."""
    for b in range(len(buckets) - 1, -1, -1):
        bucket = buckets[b]
        # Backwards here too, which the processor can foresee.
        for k in range(bucket.regions_end - bucket.regions):
            region = wiring.regions[bucket.regions_end - k - index(1)]
            receive(wiring, numbers, region, region.children)


@steady_kernel
def marginals(wiring: Wiring, numbers: Numbers, buckets: Rows, out: Floats) -> None:
    """Side by side, each bucket's belief on its variable in its region of most weight."""
    at = index(0)
    for bucket in buckets:
        best = index(0)
        for k in range(bucket.regions_end - bucket.regions):
            if numbers.parameters[bucket.weights + k] > numbers.parameters[bucket.weights + best]:
                best = k
        region = wiring.regions[bucket.regions + best]
        for x in range(region.states):
            out[at + x] = total_of(numbers.beliefs, region.table + x * region.width, region.width)
        at += region.states


@kernel
def mark_onward(wiring: Wiring, marked: Rows) -> None:
    """Mark every bucket that the messages of a marked one reach."""
    for b in range(len(marked)):
        if marked[b]:
            for r in range(wiring.buckets[b].regions, wiring.buckets[b].regions_end):
                marked[wiring.regions[r].onward] = True
