"""Time limits, which a user can also cut short."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(Exception):
    """Raised by `Clock.check` when the time is up. The code that made the clock catches it."""


class Clock:
    """Runs out after `seconds`, or as soon as `stop` is set."""

    def __init__(self, seconds: float | None = None, stop: threading.Event | None = None) -> None:
        self._started = time.perf_counter()
        self._stops: tuple[threading.Event, ...] = () if stop is None else (stop,)
        self._seconds = math.inf if seconds is None else seconds
        self._whole: Clock | None = None

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    @property
    def total_elapsed(self) -> float:
        """The time on the first clock, of which this one may be a part, to the microsecond."""
        return round((self._whole or self).elapsed, 6)

    @property
    def stopped(self) -> bool:
        return any(stop.is_set() for stop in self._stops)

    @property
    def left(self) -> float:
        return 0.0 if self.stopped else max(0.0, self._seconds - self.elapsed)

    def check(self) -> None:
        if self.elapsed >= self._seconds or (self._stops and self.stopped):
            raise OutOfTime

    @contextmanager
    def excused(self) -> Iterator[None]:
        """Stop the clock for the length of a `with` block."""
        before = time.perf_counter()
        yield
        self._started += time.perf_counter() - before

    def part(self, share: float, most: float = math.inf) -> "Clock":
        """A new clock with `share` of the time that is left, but no more than `most` seconds."""
        part = Clock(min(share * self.left, most))
        part._stops, part._whole = self._stops, self._whole or self
        return part

    def until(self, stop: threading.Event) -> "Clock":
        """A clock for the time that is left, which also runs out when `stop` is set."""
        part = self.part(1.0)
        part._stops = (*self._stops, stop)
        return part
