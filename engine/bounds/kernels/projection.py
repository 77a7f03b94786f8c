"""Projecting an update onto valid bounds: weights keep their signs and sum to 1; shifts cancel."""

from engine.bounds.kernels.records import Floats, Numbers, Record
from engine.bounds.kernels.vector_math import exp
from engine.jit import helper, index

# A larger negative weight gains next to nothing and costs precision.
MOST_WEIGHT = 1e3
# How much a weight may grow or shrink in one update.
_MOST_RATIO = 2.0
# A summed variable's weights total 1, and a maximised one's a temperature of at most a half.
_LEAST_SUMMED = 0.75


@helper
def weight_span(bucket: Record) -> tuple[int, int]:
    return bucket.weights, bucket.weights + (bucket.regions_end - bucket.regions)


@helper
def is_maximised(bucket: Record, parameters: Floats) -> bool:
    """Whether the bucket's variable is maximised. Rounds then leave its weights as they are."""
    first, last = weight_span(bucket)
    total = 0.0
    for i in range(first, last):
        total += parameters[i]
    return total < _LEAST_SUMMED


@helper
def balance_weights(bucket: Record, parameters: Floats, origin: Floats, least: float) -> None:
    """Keep each weight near its `origin`, on its side of 0 and at least `least` from it."""
    first, last = weight_span(bucket)
    if is_maximised(bucket, origin):
        for i in range(first, last):
            parameters[i] = origin[i]
        return
    positive, positives, negatives = first, 0.0, 0.0
    for i in range(first, last):
        sign, old = (1.0 if origin[i] > 0 else -1.0), abs(origin[i])
        size = sign * parameters[i]
        size = min(size, old * _MOST_RATIO) if size > old / _MOST_RATIO else old / _MOST_RATIO
        size = min(max(size, least), MOST_WEIGHT)
        parameters[i] = sign * size
        if sign > 0:
            positive, positives = i, positives + size
        else:
            negatives += size
    if negatives:
        parameters[positive] = 1.0 + negatives
    else:
        for i in range(first, last):
            parameters[i] /= positives


@helper
def reweigh(bucket: Record, numbers: Numbers, origin: Floats, step: float, least: float) -> None:
    """An exponentiated gradient step, which moves weight by the regions' entropies."""
    parameters, entropies = numbers.parameters, numbers.gradient
    first, last = weight_span(bucket)
    mean = 0.0
    for i in range(first, last):
        mean += parameters[i] * entropies[i]
    for i in range(first, last):
        parameters[i] *= exp(min(max(step * (mean - entropies[i]), -1.0), 1.0))
    balance_weights(bucket, parameters, origin, least)


@helper
def balance_shifts(overlap: Record, parameters: Floats) -> None:
    """Make the last shift cancel the others, so that rounding cannot build up between them."""
    size, others = overlap.count, overlap.members_end - overlap.members - index(1)
    last = overlap.shifts + others * size
    for j in range(size):
        parameters[last + j] = 0.0
    for k in range(others):
        at = overlap.shifts + k * size
        for j in range(size):
            parameters[last + j] -= parameters[at + j]
