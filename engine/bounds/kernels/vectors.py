"""Whole-array arithmetic. BLAS is avoided because its sums depend on the number of threads."""

from engine.bounds.kernels.jit import helper, index, kernel
from engine.bounds.kernels.records import Floats
from engine.bounds.kernels.tables import largest, product_of


@helper
def dot(a: Floats, b: Floats) -> float:
    return product_of(a, b, index(0), index(len(a)))


@helper
def add_multiple(target: Floats, factor: float, source: Floats) -> None:
    for i in range(index(len(target))):
        target[i] += factor * source[i]


@helper
def assign_multiple(target: Floats, factor: float, source: Floats) -> None:
    for i in range(index(len(target))):
        target[i] = factor * source[i]


@kernel
def largest_magnitude(values: Floats) -> float:
    return largest(values)
