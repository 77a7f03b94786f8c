"""Holding back Python's garbage collector while large models, graphs and traces are built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turn off the cycle collector during work that makes many small objects and no cycles.

    Its scans of those objects would take a third of the time. If very many were made, they then
    join the oldest generation unscanned, where they would arrive after two scans anyway.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            # Unfreezing would also undo a freeze of the caller's.
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@contextmanager
def collector_slowed() -> Iterator[None]:
    """Collect seldom during long work that keeps most of its objects, but may make some cycles."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, _MANY_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
