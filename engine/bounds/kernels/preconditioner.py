"""The `gradient` tightener's estimate of curvature, and its barrier on the weights.

A weight near 0 turns a power sum into a maximum, whose kinks stall a line search. So directions
are chosen for the bound plus τ times a barrier: −ln w for the upper bound, and −ln |w| + c · |w|
over the lower bound's negative weights. τ shrinks as the bound settles.
"""

from engine.bounds.kernels.projection import is_maximised, weight_span
from engine.bounds.kernels.records import Floats, Numbers, Record, Wiring
from engine.bounds.kernels.tables import BLOCK
from engine.jit import helper, index, large_helper

# The c above.
_PULL = 0.3
# Keeps a weight's step finite where its variable is certain.
_LEAST_ENTROPY = 0.05
# This times τ of a uniform belief is mixed into beliefs, so that unlikely states are matched last.
_BELIEF_FLOOR = 40.0


@large_helper
def add_barrier(wiring: Wiring, at: Floats, sign: float, factor: float, vector: Floats) -> None:
    """Add `factor` times the barrier's gradient at the parameters `at`."""
    for bucket in wiring.buckets:
        if bucket.overlaps < bucket.overlaps_end:
            first, last = weight_span(bucket)
            for i in range(first, last):
                if sign * at[i] > 0:
                    vector[i] -= factor * (1.0 / at[i] + (_PULL if sign < 0 else 0.0))


@large_helper
def precondition(wiring: Wiring, numbers: Numbers, sign: float, tau: float, vector: Floats) -> None:
    """Multiply by an estimate of the inverse Hessian, which also keeps each bucket's sums."""
    for bucket in wiring.buckets:
        if bucket.overlaps == bucket.overlaps_end:
            vector[bucket.weights] = 0.0
            continue
        _scale_weights(bucket, numbers, sign, tau, vector)
        for o in range(bucket.overlaps, bucket.overlaps_end):
            _scale_shifts(wiring, wiring.overlaps[o], numbers, sign, tau, vector)


@helper
def _inverse_curvature(weight: float, entropy: float, tau: float) -> float:
    """One over the curvature in a weight."""
    size, stiffness = abs(weight), _LEAST_ENTROPY + entropy + tau / abs(weight)
    return size / stiffness if weight > 0 else size * (1 + size) / (stiffness + tau * _PULL * size)


@helper
def _scale_weights(bucket: Record, numbers: Numbers, sign: float, tau: float, v: Floats) -> None:
    weights, entropies = numbers.parameters, numbers.gradient
    first, last = weight_span(bucket)
    if is_maximised(bucket, weights):
        for i in range(first, last):
            v[i] = 0.0
        return
    positive, entropy, mass = first, 0.0, 0.0
    for i in range(first, last):
        entropy += abs(weights[i]) * entropies[i]
        mass += abs(weights[i])
        positive = i if weights[i] > 0 else positive
    entropy /= mass
    # The lower bound's positive weight just follows the others. The upper's all give and take.
    level = v[positive]
    if sign > 0:
        level = mass = 0.0
        for i in range(first, last):
            inverse = _inverse_curvature(weights[i], max(entropies[i], entropy), tau)
            level += inverse * v[i]
            mass += inverse
        level /= mass
    total = 0.0
    for i in range(first, last):
        v[i] = _inverse_curvature(weights[i], max(entropies[i], entropy), tau) * (v[i] - level)
        total += v[i]
    v[positive] -= total


@helper
def _scale_shifts(
    wiring: Wiring, overlap: Record, numbers: Numbers, sign: float, tau: float, v: Floats
) -> None:
    """v_r ← w_r · (v_r − Σ_k w_k v_k / Σ_k w_k) / b, since a shift's curvature is about b / w."""
    parameters, beliefs, work = numbers.parameters, numbers.gradient, numbers.scratch
    size, members = overlap.count, overlap.members_end - overlap.members
    highs, lows = index(BLOCK), index(2 * BLOCK)
    done = index(0)
    while done < size:
        count, total = min(index(BLOCK), size - done), 0.0
        for j in range(count):
            work[j], work[highs + j], work[lows + j] = 0.0, 0.0, 1.0
        for k in range(members):
            weight = parameters[wiring.members[overlap.members + k].weight]
            at, total = overlap.shifts + k * size + done, total + weight
            for j in range(count):
                belief = beliefs[at + j]
                work[j] += weight * v[at + j]
                work[highs + j] = belief if belief > work[highs + j] else work[highs + j]
                work[lows + j] = belief if belief < work[lows + j] else work[lows + j]
        for j in range(count):
            work[j] /= total
            belief = 0.5 * (work[highs + j] + work[lows + j])
            work[highs + j] = sign / (belief + _BELIEF_FLOOR * tau / size)
        for k in range(members):
            weight = parameters[wiring.members[overlap.members + k].weight]
            at = overlap.shifts + k * size + done
            for j in range(count):
                v[at + j] = weight * (v[at + j] - work[j]) * work[highs + j]
        done += count
