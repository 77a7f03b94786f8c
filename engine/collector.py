"""Pausing Python's garbage collector while large models and join graphs are built."""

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
