"""What one good assignment does for a lower bound, and how an upper bound suggests one."""

from collections.abc import Sequence

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import assignments, support
from engine.bounds.kernels.records import Rows


def drop_states(bound: Bound, assignment: Sequence[int]) -> None:
    """Choose masks under which the feasible `assignment` survives, so the lower bound is finite."""
    wiring, (states, columns) = bound.layout.wiring, _locate(bound, assignment)
    widest = int(wiring.regions["width"].max(initial=1))
    (group, seed), alive = np.empty((2, widest), np.uint64), np.empty(widest, np.bool_)
    work = support.Rectangles(group, alive, seed, *np.empty((3, widest)))
    support.choose_masks(wiring, bound.numbers, states, columns, work)
    bound.changed()


def lean(bound: Bound, assignment: Sequence[int]) -> None:
    """Shift so that every bucket's regions agree along `assignment`."""
    assignments.lean(bound.layout.wiring, bound.numbers, *_locate(bound, assignment))
    bound.changed()


def decode(bound: Bound, noise: float = 0.0, seed: int = 0) -> list[int]:
    """The assignment that an upper bound's messages point to. It may meet a zero."""
    graph, numbers = bound.layout.graph, bound.evaluate()
    states = np.zeros(len(graph.order), np.int64)
    columns = np.zeros(len(numbers.messages), np.uint64)
    assignments.decode(bound.layout.wiring, numbers, noise, seed, states, columns)
    assignment = np.zeros(len(graph.domains), np.int64)
    assignment[list(graph.order)] = states
    return list(assignment.tolist())


def _locate(bound: Bound, assignment: Sequence[int]) -> tuple[Rows, Rows]:
    states = np.array([assignment[v] for v in bound.layout.graph.order], np.int64)
    columns = np.zeros(len(bound.numbers.messages), np.uint64)
    assignments.locate(bound.layout.wiring, states, columns)
    return states, columns
