from engine.bounds.kernels.jit import helper, index

MAX_SHIFT = 1e6


@helper
def balance_weights(bucket, parameters, origin, knobs):
    first, last = bucket.weights, bucket.weights + bucket.regions_end - bucket.regions
    top = first
    positive = 0.0
    negative = 0.0
    for i in range(first, last):
        old = abs(origin[i])
        sign = 1.0 if origin[i] > 0 else -1.0
        size = min(max(sign * parameters[i], old / knobs[5], min(old, knobs[0])), old * knobs[5], max(old, knobs[1]))
        parameters[i] = sign * size
        if sign > 0:
            positive += size
            top = i
        else:
            negative += size
    if negative:
        parameters[top] = 1.0 + negative
    else:
        for i in range(first, last):
            parameters[i] /= positive


@helper
def balance_shifts(overlap, parameters):
    size, members = overlap.count, overlap.members_end - overlap.members
    last = overlap.shifts + (members - index(1)) * size
    for j in range(size):
        parameters[last + j] = 0.0
    for k in range(members - index(1)):
        at = overlap.shifts + k * size
        for j in range(size):
            parameters[last + j] -= parameters[at + j]
