"""What a run costs in bytes, known from scopes before anything is allocated.

`footprint` is 1 for one side with an ordinary tightener.
"""

from engine.bounds.storage.offsets import Offsets
from engine.bounds.tighteners.gradient import VECTORS
from engine.model.model import Model
from engine.structure.joingraph import Change

# Floats per entry, for one side. A parameter also has the tightener's history and work arrays.
_PER_TABLE_ENTRY = 2
_PER_MESSAGE_ENTRY = 3
_PER_PARAMETER = 2 + VECTORS
# Bytes per float. The three beyond its own eight are for spare room, and for the copies that a move
# makes while the arrays grow.
_FLOAT = 11
# What that comes to per table entry, at the least, with few parameters and binary variables.
BYTES_PER_ENTRY = _FLOAT * (2 * _PER_TABLE_ENTRY + _PER_MESSAGE_ENTRY) // 2
# Python's objects for one region: its factor, its place in the graph and layout, its candidates.
_BYTES_PER_REGION = 2200
# Up to here these are small beside Python and the libraries, which no limit counts either.
_UNCOUNTED_BYTES = 150 * 10**6


def bookkeeping(model: Model) -> int:
    """What a run on a very large model takes besides its arrays."""
    regions = len(model.free) + sum(len(f.scope) - 1 for f in model.conditioned if f.scope)
    return max(0, _BYTES_PER_REGION * regions - _UNCOUNTED_BYTES)


def least_memory(model: Model, footprint: int) -> int:
    """A lower limit on any run's arrays: each free variable has a table, with all its states."""
    return _bytes(footprint, sum(model.domains[v] for v in model.free), len(model.free), 0)


def memory_now(layout: Offsets, footprint: int) -> int:
    arenas = layout.arenas
    return _bytes(footprint, arenas["tables"].end, arenas["messages"].end, arenas["parameters"].end)


def memory_after(layout: Offsets, footprint: int, change: Change) -> int:
    """An upper limit on `memory_now` after `change`: it counts on no freed range being reused."""
    needs = layout.needs(change)
    more = _bytes(footprint, sum(needs.tables), sum(needs.messages), sum(needs.parameters))
    return memory_now(layout, footprint) + more


def _bytes(footprint: int, tables: int, messages: int, parameters: int) -> int:
    floats = _PER_TABLE_ENTRY * tables + _PER_MESSAGE_ENTRY * messages + _PER_PARAMETER * parameters
    return _FLOAT * footprint * floats
