"""Table operations for exact elimination, where each table is an array of its own."""

from engine.bounds.kernels.records import Floats, Rows
from engine.bounds.kernels.tables import add_in, conditional_to_belief, eliminate, sum_out
from engine.jit import index, kernel


@kernel
def add_linked(table: Floats, source: Floats, link: Rows, maps: Rows) -> None:
    add_in(table, index(0), source, link[0], maps)


@kernel
def sum_linked(table: Floats, target: Floats, link: Rows, maps: Rows) -> None:
    sum_out(table, index(0), target, link[0], maps)


@kernel
def sum_first(table: Floats, region: Rows, message: Floats, spare: Floats, work: Floats) -> None:
    eliminate(table, region[0], 1.0, message, spare, work)


@kernel
def maximise_first(table: Floats, states: int, message: Floats, choices: Rows) -> None:
    """Each column's largest entry, and the first state that has it."""
    width = index(len(message))
    for j in range(width):
        message[j], choices[j] = table[j], 0
    for x in range(index(1), index(states)):
        for j in range(width):
            entry = table[x * width + j]
            choices[j] = x if entry > message[j] else choices[j]
            message[j] = entry if entry > message[j] else message[j]


@kernel
def weigh_by(table: Floats, region: Rows, returned: Floats) -> None:
    conditional_to_belief(table, region[0], returned)
