"""Arithmetic on `spans` of whole arrays: rows of a start and an end.

BLAS is avoided because its sums depend on the number of threads.
"""

from engine.bounds.kernels.records import Floats, Rows
from engine.bounds.kernels.tables import product_of
from engine.jit import helper, kernel


@helper
def dot(spans: Rows, a: Floats, b: Floats) -> float:
    total = 0.0
    for s in range(len(spans)):
        total += product_of(a, b, spans[s, 0], spans[s, 1] - spans[s, 0])
    return total


@helper
def add_multiple(spans: Rows, target: Floats, factor: float, source: Floats) -> None:
    for s in range(len(spans)):
        for i in range(spans[s, 0], spans[s, 1]):
            target[i] += factor * source[i]


@kernel
def assign_multiple(spans: Rows, target: Floats, factor: float, source: Floats) -> None:
    for s in range(len(spans)):
        for i in range(spans[s, 0], spans[s, 1]):
            target[i] = factor * source[i]
