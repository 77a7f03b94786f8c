"""The arithmetic of the `fixed-point` tightener: a forward pass that matches beliefs on its way."""

from engine.bounds.kernels.elementary import exp, log
from engine.bounds.kernels.jit import helper, index, kernel
from engine.bounds.kernels.limits import balance_shifts, balance_weights
from engine.bounds.kernels.passes import receive, root_total, send
from engine.bounds.kernels.records import Floats, Numbers, Record, Wiring

# Added to a belief before its log is taken, so that zeros give finite shifts.
_BELIEF_FLOOR = 1e-12


@helper
def _match(wiring: Wiring, numbers: Numbers, overlap: Record, step: float) -> None:
    """shift_r += step · w_r · (Σ_k w_k log b_k / Σ_k w_k − log b_r)."""
    parameters, logs = numbers.parameters, numbers.gradient
    size, members = overlap.count, overlap.members_end - overlap.members
    total, crowd = 0.0, index(1)
    for k in range(members):
        member = wiring.members[overlap.members + k]
        region = wiring.regions[member.region]
        total += parameters[region.weight]
        crowd = max(crowd, region.links_end - region.shifts)
    for i in range(overlap.shifts, overlap.shifts + members * size):
        logs[i] = log(logs[i] + _BELIEF_FLOOR)
    # A region's overlaps are matched at once and would overshoot together, so they share the step.
    step /= crowd
    for j in range(overlap.shifts, overlap.shifts + size):
        mean = 0.0
        for k in range(members):
            mean += parameters[wiring.members[overlap.members + k].weight] * logs[j + k * size]
        for k in range(members):
            weight = parameters[wiring.members[overlap.members + k].weight]
            parameters[j + k * size] += step * weight * (mean / total - logs[j + k * size])
    balance_shifts(overlap, parameters)


@helper
def _reweigh(bucket: Record, numbers: Numbers, origin: Floats, step: float, knobs: Floats) -> None:
    """An exponentiated gradient step, which moves weight by the regions' entropies."""
    parameters, entropies = numbers.parameters, numbers.gradient
    first, last = bucket.weights, bucket.weights + bucket.regions_end - bucket.regions
    mean = 0.0
    for i in range(first, last):
        mean += parameters[i] * entropies[i]
    for i in range(first, last):
        parameters[i] *= exp(min(max(step * (mean - entropies[i]), -1.0), 1.0))
    balance_weights(bucket, parameters, origin, knobs)


@kernel
def matching_pass(
    wiring: Wiring, numbers: Numbers, origin: Floats, shift_step: float, weight_step: float, knobs: Floats
) -> tuple[float, float]:
    """Like `forward`, but each split bucket is matched first, on the last backward pass's beliefs."""
    for bucket in wiring.buckets:
        for sweep in range(2 if bucket.overlaps < bucket.overlaps_end else 1, 0, -1):
            for r in range(bucket.regions, bucket.regions_end):
                region = wiring.regions[r]
                send(wiring, numbers, region)
                if sweep == 2:
                    receive(wiring, numbers, region, region.shifts)
            if sweep == 2:
                for o in range(bucket.overlaps, bucket.overlaps_end):
                    _match(wiring, numbers, wiring.overlaps[o], shift_step)
                _reweigh(bucket, numbers, origin, weight_step, knobs)
    return root_total(wiring, numbers)
