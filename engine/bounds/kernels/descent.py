"""The arithmetic of the `gradient` tightener: a preconditioned quasi-Newton direction, and a step."""

from engine.bounds.kernels.elementary import log
from engine.bounds.kernels.jit import helper, index, kernel
from engine.bounds.kernels.limits import balance_shifts, balance_weights
from engine.bounds.kernels.records import Floats, Numbers, Wiring
from engine.bounds.kernels.tables import BLOCK
from engine.bounds.kernels.vectors import add_multiple, dot


@helper
def _precondition(wiring: Wiring, numbers: Numbers, vector: Floats, sign: float, knobs: Floats) -> None:
    parameters, gradient, work = numbers.parameters, numbers.gradient, numbers.scratch
    tops, bottoms = index(BLOCK), index(2 * BLOCK)
    for bucket in wiring.buckets:
        first, last = bucket.weights, bucket.weights + bucket.regions_end - bucket.regions
        entropy = 0.0
        for i in range(first, last):
            entropy += parameters[i] * gradient[i]
        mean = total = 0.0
        for again in range(2):
            for i in range(first, last):
                w = parameters[i]
                room = w
                if sign * (gradient[i] - entropy) * w * w * w > 0:
                    room = w * max(1.0 - knobs[0] / abs(w), 1e-9)
                elif w < 0:
                    room = w * max(1.0 - abs(w) / knobs[1], 1e-9)
                if sign < 0 and w > 0:
                    room = w
                if sign < 0:
                    # the positive weight follows the others
                    pass
                if again:
                    vector[i] = sign * knobs[2] * room * (vector[i] - mean / total)
                else:
                    mean += room * vector[i]
                    total += room
        for o in range(bucket.overlaps, bucket.overlaps_end):
            overlap = wiring.overlaps[o]
            size, members = overlap.count, overlap.members_end - overlap.members
            done = index(0)
            while done < size:
                count = min(index(BLOCK), size - done)
                for j in range(count):
                    work[j], work[tops + j], work[bottoms + j] = 0.0, 0.0, 1.0
                total = 0.0
                for k in range(members):
                    w = parameters[wiring.members[overlap.members + k].weight]
                    total += w
                    at = overlap.shifts + k * size + done
                    for j in range(count):
                        belief = gradient[at + j]
                        work[j] += w * vector[at + j]
                        work[tops + j] = belief if belief > work[tops + j] else work[tops + j]
                        work[bottoms + j] = belief if belief < work[bottoms + j] else work[bottoms + j]
                for j in range(count):
                    top, bottom = work[tops + j] + knobs[3], work[bottoms + j] + knobs[3]
                    work[j] /= total
                    work[tops + j] = sign / (top * knobs[4] + bottom * (1 - knobs[4]))
                for k in range(members):
                    w = parameters[wiring.members[overlap.members + k].weight]
                    at = overlap.shifts + k * size + done
                    for j in range(count):
                        vector[at + j] = w * (vector[at + j] - work[j]) * work[tops + j]
                done += count


@kernel
def find_direction(wiring, numbers, sign, steps, changes, curvatures, newest, known, direction, spare, knobs):
    for i in range(index(len(direction))):
        direction[i] = -sign * numbers.gradient[i]
    depth = len(steps)
    for age in range(known):
        k = (newest - age) % depth
        curvatures[k, 1] = dot(steps[k], direction) / curvatures[k, 0]
        add_multiple(direction, -curvatures[k, 1], changes[k])
    scale = 1.0
    for turn in range(2 if known else 1):
        if turn:
            for i in range(index(len(direction))):
                spare[i] = changes[newest, i]
        _precondition(wiring, numbers, spare if turn else direction, sign, knobs)
    if known:
        scale = curvatures[newest, 0] / dot(spare, changes[newest])
        add_multiple(direction, scale - 1.0, direction)
    for age in range(known - 1, -1, -1):
        k = (newest - age) % depth
        beta = dot(changes[k], direction) / curvatures[k, 0]
        add_multiple(direction, curvatures[k, 1] - beta, steps[k])
    return sign * dot(numbers.gradient, direction)


@kernel
def advance(wiring, parameters, origin, direction, step, knobs):
    for i in range(index(len(parameters))):
        parameters[i] = origin[i] + step * direction[i]
    for bucket in wiring.buckets:
        balance_weights(bucket, parameters, origin, knobs)
        for o in range(bucket.overlaps, bucket.overlaps_end):
            balance_shifts(wiring.overlaps[o], parameters)
