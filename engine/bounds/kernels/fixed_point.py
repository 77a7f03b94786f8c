"""The arithmetic of the `fixed-point` tightener: a forward pass that matches beliefs on its way."""

import numpy as np

from engine.bounds.kernels.passes import largest_number, receive, root_total, send_all
from engine.bounds.kernels.projection import balance_shifts, reweigh, weight_span
from engine.bounds.kernels.records import Floats, Numbers, Record, Rows, Wiring
from engine.bounds.kernels.tables import conditional_to_belief, sum_out, total_of
from engine.bounds.kernels.vector_math import exp, log
from engine.jit import helper, index, signed, steady_kernel

# This share of a uniform belief is mixed in before the log is taken. Zeros then give finite
# shifts, and unlikely states do not swing the shifts about.
_BELIEF_FLOOR = 0.05
# Matching is unstable at smaller weights.
_LEAST_WEIGHT = 0.03
# No belief is below 1e-150, so one that falls this many nats behind another's change is negligible.
_LEAST_LOG = -400.0


@helper
def _rank(value: float) -> int:
    """An integer in the order of the floats, so that a search for the largest vectorises."""
    bits = signed(np.float64(value).view(np.int64))
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


@helper
def _resend(wiring: Wiring, numbers: Numbers, r: int, logs: Floats, outdated: bool) -> None:
    """Send the region's message again if it is `outdated`, and let its parent's belief follow.

    The backward message is held fixed, so that belief is multiplied by exp(Δm / w).
    """
    region, returns, messages = wiring.regions[r], numbers.returns, numbers.messages
    at, width, inverse_weight = (
        region.message,
        region.width,
        1.0 / numbers.parameters[region.weight],
    )
    for j in range(width):
        logs[j] = messages[at + j]
    send_all(wiring, numbers, r, r + index(outdated))
    top = _rank(-np.inf)
    for j in range(width):
        change = (messages[at + j] - logs[j]) * inverse_weight
        logs[j] = change if (returns[at + j] > 0) & (abs(change) < np.inf) else -np.inf
        top = max(top, _rank(logs[j]))
    peak = np.int64(top ^ (top >> 63 & 0x7FFFFFFFFFFFFFFF)).view(np.float64)
    for j in range(width):
        live = logs[j] - peak > _LEAST_LOG
        factor = exp(logs[j] - peak if live else 0.0)
        returns[at + j] *= factor if live else 0.0
    share = 1.0 / max(total_of(returns, at, width), 1e-300)
    for j in range(width):
        returns[at + j] *= share


@helper
def _match(wiring: Wiring, numbers: Numbers, overlap: Record, step: float) -> None:
    """shift_r += step · w_r · (Σ_k w_k log b_k / Σ_k w_k − log b_r)."""
    parameters, logs = numbers.parameters, numbers.gradient
    size, members = overlap.count, overlap.members_end - overlap.members
    total, max_overlaps = 0.0, index(1)
    for k in range(members):
        region = wiring.regions[wiring.members[overlap.members + k].region]
        total += parameters[region.weight]
        max_overlaps = max(max_overlaps, region.links_end - region.shifts)
    for i in range(overlap.shifts, overlap.shifts + members * size):
        logs[i] = log(logs[i] + _BELIEF_FLOOR / size)
    # A region's overlaps are matched at once and would overshoot together, so they share the step.
    step /= max_overlaps
    for j in range(overlap.shifts, overlap.shifts + size):
        mean = 0.0
        for k in range(members):
            mean += parameters[wiring.members[overlap.members + k].weight] * logs[j + k * size]
        for k in range(members):
            weight = parameters[wiring.members[overlap.members + k].weight]
            parameters[j + k * size] += step * weight * (mean / total - logs[j + k * size])
    balance_shifts(overlap, parameters)


@helper
def _has_any(flags: Rows, region: Record) -> bool:
    found = False
    for k in range(region.children, region.shifts):
        found |= flags[k]
    return found


@steady_kernel
def return_beliefs(wiring: Wiring, numbers: Numbers, buckets: Rows, changing: Rows) -> None:
    """As much of `backward` as matching needs: the parents' beliefs along the `changing` links.

    A region that has no such link from a child keeps what the forward pass left.
    """
    for b in range(len(buckets) - 1, -1, -1):
        for r in range(buckets[b].regions, buckets[b].regions_end):
            region = wiring.regions[r]
            if region.root:
                numbers.returns[region.message] = 1.0
            if _has_any(changing, region):
                conditional_to_belief(numbers.beliefs, region, numbers.returns)
            for k in range(region.children, region.shifts):
                if changing[k]:
                    link = wiring.links[k]
                    sum_out(numbers.beliefs, region.table, numbers.returns, link, wiring.maps)


@steady_kernel
def matching_pass(
    wiring: Wiring,
    numbers: Numbers,
    buckets: Rows,
    origin: Floats,
    steps: tuple[float, float],
    changing: Rows,
) -> tuple[float, float]:
    """Like `forward`, but each split bucket is matched first.

    It follows `return_beliefs` with the same `changing`, or else `backward`, and that is empty.
    `steps` are those of the shifts and the weights. `origin` is work space for the parameters, and
    then for the widest message.
    """
    shift_step, weight_step = steps
    for bucket in buckets:
        if bucket.overlaps < bucket.overlaps_end:
            first, last = weight_span(bucket)
            for i in range(first, last):
                origin[i] = numbers.parameters[i]
            for r in range(bucket.regions, bucket.regions_end):
                region = wiring.regions[r]
                outdated = not len(changing) or _has_any(changing, region)
                _resend(wiring, numbers, r, origin[len(numbers.parameters) :], outdated)
                receive(wiring, numbers, region, region.shifts)
            for o in range(bucket.overlaps, bucket.overlaps_end):
                _match(wiring, numbers, wiring.overlaps[o], shift_step)
            reweigh(bucket, numbers, origin, weight_step, _LEAST_WEIGHT)
        send_all(wiring, numbers, bucket.regions, bucket.regions_end)
    total, scale = root_total(wiring, numbers, wiring.buckets)
    return total, max(scale, largest_number(numbers))
