"""Hard limits for a run in a worker process.

A run keeps its own limits between steps. A step that never ends, or a plug-in that fills the
memory, can only be stopped with the whole process.
"""

import faulthandler
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from numba.core import event

from engine.sizes import format_size
from engine.studies.table.rows import Status

# A run may take this many seconds, and this share of its time limit, to finish its last step.
GRACE_SECONDS, GRACE_SHARE = 2.0, 0.1
# What a process may grow by besides the run's arrays: the compiler, the steps and the result.
SPARE_BYTES = 500 * 10**6
# The process ends if the watchdog's thread does not get a turn for this long past the limit.
_STARVED_SECONDS = 30.0


class Watchdog(event.Listener):
    """Counts a run's time and memory. Time in which numba compiles or loads kernels is left out."""

    def __init__(self, seconds: float | None, memory: int) -> None:
        self._limit, self._memory = seconds, memory
        self._process = psutil.Process()
        self._resident: int | None = None
        self._compiling = 0
        self.set_clock(0.0)

    def begin(self) -> None:
        """The run starts now. Until then nothing counts."""
        self.set_clock(0.0)
        self._resident = self._process.memory_info().rss

    def set_clock(self, seconds: float) -> None:
        """Follow the run's own clock, which it reads out at each step."""
        self.seconds, self._looked = seconds, time.monotonic()

    def on_start(self, _: event.Event) -> None:
        self._compiling += 1

    def on_end(self, _: event.Event) -> None:
        self._compiling -= 1

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            with event.install_listener("numba:compiler_lock", self):
                yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    def breach(self) -> tuple[Status, str] | None:
        """The limit that the run has passed, if any. Call it several times a second."""
        if self._resident is None:
            return None
        self.set_clock(self.seconds + (time.monotonic() - self._looked) * (not self._compiling))
        if self._process.memory_info().rss - self._resident > self._memory + SPARE_BYTES:
            return Status.MEMORY, f"It was ended for taking far over {format_size(self._memory)}."
        if self._limit is None:
            return None
        if (left := self._limit * (1 + GRACE_SHARE) + GRACE_SECONDS - self.seconds) < 0:
            return Status.OVERRAN, f"It was ended in a step that went far past {self._limit:g} s."
        # Compiled code that never returns can keep Python's lock, which this timer does not need.
        stderr = sys.__stderr__ or sys.stderr
        faulthandler.dump_traceback_later(left + _STARVED_SECONDS, file=stderr, exit=True)
        return None
