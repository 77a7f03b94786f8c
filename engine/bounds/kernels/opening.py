"""Giving real weight to the regions that a move opened with almost none.

Such a region's power sum is nearly a maximum or a minimum. Every change in the messages that reach
it then meets a kink, and a line search can take only tiny steps, in all the parameters at once.
"""

from engine.bounds.kernels.passes import shared_links
from engine.bounds.kernels.projection import balance_shifts, is_maximised, weight_span
from engine.bounds.kernels.records import Numbers, Record, Rows, Wiring
from engine.bounds.kernels.vector_math import log
from engine.jit import helper, index, kernel

# The weight that a region gets at full scale, in an upper and in a lower bound.
_UPPER_WEIGHT, _LOWER_WEIGHT = 0.3, 1.0
# This share of a column's belief is added to each state's, so that zeros give finite shifts.
_BELIEF_FLOOR = 1e-3


@helper
def _move_weight(
    wiring: Wiring, numbers: Numbers, bucket: Record, r: int, d: int, w: float
) -> None:
    """Move the weight w from region d to region r, along with w · ln b_d(x | what they share).

    Both regions then believe what d did, so the bound changes only by w · I(x; the rest of d).
    """
    parameters, beliefs, states = numbers.parameters, numbers.gradient, wiring.regions[r].states
    own, other = shared_links(wiring, bucket, r, d)
    target, source = wiring.links[own].source, wiring.links[other].source
    width = wiring.links[own].count // states
    parameters[wiring.regions[r].weight] += w
    parameters[wiring.regions[d].weight] -= w
    for j in range(width):
        total = 1e-30
        for x in range(states):
            total += beliefs[source + x * width + j]
        for x in range(states):
            shift = w * log(beliefs[source + x * width + j] / total + _BELIEF_FLOOR)
            parameters[target + x * width + j] += shift
            parameters[source + x * width + j] -= shift


@kernel
def widen(
    wiring: Wiring, numbers: Numbers, buckets: Rows, sign: float, thin: float, scale: float
) -> int:
    """Raise each weight of at most `thin` in magnitude, at the cost of its bucket's largest.

    It follows a backward pass, and returns how many weights it raised.
    """
    parameters, raised = numbers.parameters, 0
    for bucket in buckets:
        first, last = weight_span(bucket)
        donor, count = index(first), 0
        for i in range(first, last):
            donor = i if parameters[i] > parameters[donor] else donor
            count += abs(parameters[i]) <= thin
        wanted = min(_UPPER_WEIGHT, parameters[donor] / (count + 1)) if sign > 0 else _LOWER_WEIGHT
        if count == 0 or scale * wanted <= thin or is_maximised(bucket, parameters):
            continue
        for i in range(first, last):
            if abs(parameters[i]) <= thin:
                r, d = bucket.regions + (i - first), bucket.regions + (donor - first)
                _move_weight(wiring, numbers, bucket, r, d, sign * scale * wanted - parameters[i])
        raised += count
        for o in range(bucket.overlaps, bucket.overlaps_end):
            balance_shifts(wiring.overlaps[o], parameters)
    return raised
