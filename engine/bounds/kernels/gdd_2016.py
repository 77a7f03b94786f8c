"""The arithmetic of the `gdd-2016` tightener.

`own` holds each region's table with its shifts, and finite. The steps are found on it, and made on
both it and the bound. The bound's beliefs, messages and gradient serve as work arrays.
"""

from engine.bounds.kernels.projection import balance_shifts
from engine.bounds.kernels.records import Floats, Numbers, Record, Rows, Wiring
from engine.bounds.kernels.tables import (
    add_in,
    conditional_to_belief,
    eliminate,
    largest,
    product_of,
    sum_out,
)
from engine.bounds.kernels.vector_math import exp, log
from engine.jit import helper, index, kernel, large_helper

# The weight, ± for the two sides, at which a region eliminates the variables of later buckets.
_OTHER_WEIGHT = 1e-3
# A step is tried at length 1, then halved. It must gain `_ARMIJO` times its length times the
# squared gradient, which is summed over all the regions that take part.
_TRIES = 10
_ARMIJO = 0.01
# A term this far below the largest is beyond rounding.
_LEAST_LOG = -50.0


@helper
def _sum_message(numbers: Numbers, region: Record, sign: float) -> float:
    """The power sum of the region's message. `returns` gets its derivative by each entry.

    All the message's variables have one weight, so their nested sums are a single sum.
    """
    first, last = region.message, region.message + region.width
    peak, total = sign * numbers.messages[first], 0.0
    for j in range(first, last):
        peak = max(peak, sign * numbers.messages[j])
    for j in range(first, last):
        power = (sign * numbers.messages[j] - peak) / _OTHER_WEIGHT
        numbers.returns[j] = exp(power) if power > _LEAST_LOG else 0.0
        total += numbers.returns[j]
    for j in range(first, last):
        numbers.returns[j] /= total
    return sign * (peak + _OTHER_WEIGHT * log(total))


@large_helper
def _alone(
    wiring: Wiring, numbers: Numbers, own: Floats, r: int, link: int, step: Floats, sign: float
) -> float:
    """Region `r`'s separate power sum, with `step` added through `link` unless `step` is empty."""
    region, table = wiring.regions[r], numbers.beliefs
    for i in range(region.table, region.table + region.states * region.width):
        table[i] = own[i]
    if len(step):
        add_in(table, region.table, step, wiring.links[link], wiring.maps)
    weight = numbers.parameters[region.weight]
    eliminate(table, region, weight, numbers.messages, numbers.entropies, numbers.scratch)
    return _sum_message(numbers, region, sign)


@helper
def _marginal(
    wiring: Wiring, numbers: Numbers, own: Floats, r: int, link: int, out: Floats, sign: float
) -> float:
    """The same with no step. `out` gets the region's own marginal on the scope of `link`."""
    region, value = wiring.regions[r], _alone(wiring, numbers, own, r, link, out[:0], sign)
    conditional_to_belief(numbers.beliefs, region, numbers.returns)
    sum_out(numbers.beliefs, region.table, out, wiring.links[link], wiring.maps)
    return value


@helper
def _halve(step: Floats, first: int, last: int) -> None:
    for j in range(first, last):
        step[j] *= 0.5


@helper
def _step_in_bucket(
    wiring: Wiring, numbers: Numbers, own: Floats, overlap: Record, sign: float
) -> None:
    """One step on the shifts of `overlap`, in which each region trades with the first."""
    members, step = wiring.members[overlap.members : overlap.members_end], numbers.gradient
    first, size = overlap.shifts, overlap.count
    last, before = first + size * index(len(members)), 0.0
    for member in members:
        before += _marginal(wiring, numbers, own, member.region, member.link, step, sign)
    for j in range(first, first + size):
        marginal, step[j] = step[j], 0.0
        for i in range(j + size, last, size):
            step[i] = sign * (marginal - step[i])
            step[j] -= step[i]
    needed = _ARMIJO * product_of(step, step, first, last - first)
    for _ in range(_TRIES if needed else 0):
        after = 0.0
        for member in members:
            after += _alone(wiring, numbers, own, member.region, member.link, step, sign)
        if sign * (before - after) > needed:
            for member in members:
                table = wiring.regions[member.region].table
                add_in(own, table, step, wiring.links[member.link], wiring.maps)
            for i in range(first, last):
                numbers.parameters[i] += step[i]
            balance_shifts(overlap, numbers.parameters)
            return
        _halve(step, first, last)
        needed *= 0.5


@helper
def _step_to_parent(
    wiring: Wiring, numbers: Numbers, own: Floats, r: int, way: Rows, step: Floats, sign: float
) -> bool:
    """Whether there is a `step` for the parent to add and region `r` to subtract.

    `way` is the parent and its link to the region's message.
    """
    region, parent, link = wiring.regions[r], way[0], way[1]
    first, last = region.message, region.message + region.width
    before = _marginal(wiring, numbers, own, parent, link, step, sign)
    before += _alone(wiring, numbers, own, r, link, step[:0], sign)
    for j in range(first, last):
        step[j] = sign * (numbers.returns[j] - step[j])
        # The step lacks the region's own variable, so it passes through to the message.
        numbers.messages[j] -= step[j]
    needed = 2 * _ARMIJO * product_of(step, step, first, region.width)
    for _ in range(_TRIES if needed else 0):
        after = _alone(wiring, numbers, own, parent, link, step, sign)
        if sign * (before - after - _sum_message(numbers, region, sign)) > needed:
            return True
        _halve(step, first, last)
        needed *= 0.5
        for j in range(first, last):
            numbers.messages[j] += step[j]
    return False


@helper
def _pass_up(wiring: Wiring, tables: Floats, region: Record, way: Rows, step: Floats) -> float:
    """Move `step` from the region's table to its parent's. Returns their larger magnitude."""
    parent = wiring.regions[way[0]]
    add_in(tables, parent.table, step, wiring.links[way[1]], wiring.maps)
    for x in range(region.states):
        for j in range(region.width):
            tables[region.table + x * region.width + j] -= step[region.message + j]
    return max(
        largest(tables[parent.table : parent.table + parent.states * parent.width]),
        largest(tables[region.table : region.table + region.states * region.width]),
    )


@kernel
def find_parents(wiring: Wiring, ways: Rows) -> None:
    """At the offset of each region's message: its parent, and that one's link to the message."""
    for bucket in wiring.buckets:
        for r in range(bucket.regions, bucket.regions_end):
            for k in range(wiring.regions[r].children, wiring.regions[r].shifts):
                ways[wiring.links[k].source, 0], ways[wiring.links[k].source, 1] = r, k


@kernel
def shift_pass(
    wiring: Wiring, numbers: Numbers, own: Floats, ways: Rows, step: Floats, sign: float
) -> tuple[float, float]:
    """One round. Returns the largest and the total magnitude of the tables that it added to."""
    scale = error = 0.0
    for bucket in wiring.buckets:
        if bucket.overlaps < bucket.overlaps_end:
            _step_in_bucket(wiring, numbers, own, wiring.overlaps[bucket.overlaps], sign)
        for r in range(bucket.regions, bucket.regions_end):
            region = wiring.regions[r]
            way = ways[region.message]
            if not region.root and _step_to_parent(wiring, numbers, own, r, way, step, sign):
                _pass_up(wiring, own, region, way, step)
                magnitude = _pass_up(wiring, numbers.tables, region, way, step)
                scale, error = max(scale, magnitude), error + 2 * magnitude
    return scale, error
