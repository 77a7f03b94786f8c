"""`auto`'s second thread, which searches and samples with the latest upper bound.

Each pass is as wide as a share of the time so far allows, so early ones are quick and later ones
thorough. Widths and counts follow the clock and never the values found, which keeps the estimate
unbiased. Under the task MAR the same passes give the marginals. A task that maximises has only
passes for bounds, which find its assignments.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import NamedTuple, cast

from engine.bounds.interval import CLOSE_ENOUGH, gap
from engine.clock import Clock, OutOfTime
from engine.model.model import Model
from engine.run.decoding import Decoder
from engine.run.settings import Settings
from engine.search.beam import BeamBounds, beam_bounds, beam_estimate, edges_per_width, widest_beam
from engine.search.heuristic import Heuristic
from engine.search.marginals import Marginals
from engine.search.sampling import log_weights
from engine.solving.estimates import Estimates, Probable
from engine.solving.incumbent import Incumbent, RunPoint

# A pass and its heuristic get at most this share of the memory limit, or what the run has left.
_MEMORY_SHARE = 0.4
# A pass for bounds, and one for an estimate, take these shares of the time so far.
_BOUNDS_SHARE, _ESTIMATE_SHARE = 0.15, 0.08
_LEAST_SECONDS, _FIRST_SECONDS_PER_EDGE = 0.02, 2e-7
# Estimates from before this share of the time are shown meanwhile, and then set aside.
_PILOT_SHARE = 0.4
_LAST_ESTIMATES = 6
# Under the task MAR, further estimates then take this share of the time for sampling.
_MARGINALS_SHARE = 0.7
_SECONDS_PER_BATCH, _SECONDS_PER_REPORT = 0.05, 0.3
# Sampling stops at a probable interval of this many nats. The bounds hold whenever it stops.
_NARROW_ENOUGH = 0.02


class Guide(NamedTuple):
    """A heuristic, and the point in a run that it was taken at."""

    heuristic: Heuristic
    point: RunPoint


class Searcher:
    """Takes guides by `offer`, and puts what it finds in `found` for the main thread."""

    def __init__(
        self, model: Model, limits: Settings, clock: Clock, marginals: Marginals | None
    ) -> None:
        self._bound_by = marginals.bound_by if marginals else beam_bounds
        self._estimate_by = marginals.estimate_by if marginals else beam_estimate
        if limits.maximises:
            self._bound_by = Decoder(model, limits).search
        self._known: tuple[int, ...] | None = None
        # What the main thread is to tell its incumbent.
        self.found: SimpleQueue[Callable[[Incumbent], None]] = SimpleQueue()
        self._jobs: SimpleQueue[Callable[[Clock], Callable[[Incumbent], None]]] = SimpleQueue()
        self._limits, self._clock = limits, clock
        self._pilot = clock.part(_PILOT_SHARE)
        self._estimates, self._piloting = Estimates(limits.confidence), True
        self._seeds = count(limits.seed << 32)
        self._seconds_per_edge = _FIRST_SECONDS_PER_EDGE
        self._guide: Guide | None = None
        self._has_bounds = False
        self._offered, self._paused = threading.Event(), threading.Event()
        self._thread = ThreadPoolExecutor(1)
        self._work = self._thread.submit(lambda: None)

    def offer(self, guide: Guide, known: tuple[int, ...] | None) -> None:
        """Search with `guide` from the next pass on, and never prune the assignment `known`."""
        self._guide, self._known = guide, known
        self._offered.set()
        if self._work.done():
            self._work.result()
            self._paused.clear()
            self._work = self._thread.submit(self._search, self._clock.until(self._paused))

    def do_next(self, job: Callable[[Clock], Callable[[Incumbent], None]]) -> None:
        """Have `job` done before the next pass. What it returns goes to `found`."""
        self._jobs.put(job)

    def pause(self) -> None:
        """Give up the pass under way, and wait for the next `offer`."""
        self._paused.set()
        self._offered.set()
        self._work.result()

    def close(self) -> None:
        """If no pass for bounds has ended, one of width 1 still finds the known assignment."""
        self.pause()
        self._thread.shutdown()
        if self._guide is not None and not self._has_bounds:
            self._bounds(self._guide, 0.0, Clock())

    def finish(self, collect: Callable[[], None]) -> None:
        """Spend the rest of the time on bounds in this thread, and on sampling in the other.

        Where the runs ended early, sampling takes no longer than they did, or a second. `collect`
        is called after each pass.
        """
        self.pause()
        if (guide := self._guide) is not None:
            self._paused.clear()
            sampling = self._clock.part(0.95, max(self._clock.elapsed, 1.0)).until(self._paused)
            if not self._limits.maximises:
                self._work = self._thread.submit(self._sample, guide, sampling)
            with suppress(OutOfTime):
                if self._widen(guide, collect):
                    self._paused.set()
            self._work.result()

    def _widen(self, guide: Guide, collect: Callable[[], None]) -> bool:
        """Ever wider passes while one fits the time that is left. True if the gap has closed."""
        width = 0
        while self._width(guide, 0.75 * self._clock.left) > 1.3 * width:
            # A short pass first, which may close the gap and tells the pace.
            seconds = min(0.75 * self._clock.left, math.inf if width else 0.1 * self._clock.elapsed)
            if _is_closed(found := self._bounds(guide, seconds, self._clock)):
                return True
            width = found.width
            collect()
        return False

    def _search(self, clock: Clock) -> None:
        searched: tuple[Guide | None, int] = None, 0
        with suppress(OutOfTime):
            while (guide := self._guide) is not None:
                clock.check()
                self._offered.clear()
                if not self._jobs.empty():
                    self.found.put(self._jobs.get()(clock))
                    continue
                seconds = self._seconds(_BOUNDS_SHARE)
                if guide is not searched[0] or self._width(guide, seconds) > 2 * searched[1]:
                    searched = guide, (found := self._bounds(guide, seconds, clock)).width
                    if _is_closed(found):
                        return
                if not self._limits.maximises:
                    self._estimate(guide, clock)
                if self._piloting:  # The main thread needs the interpreter most at the start.
                    self._offered.wait(self._seconds(_ESTIMATE_SHARE))

    def _bounds(self, guide: Guide, seconds: float, clock: Clock) -> BeamBounds:
        heuristic, started, known = guide.heuristic, clock.elapsed, self._known
        found = self._bound_by(heuristic, self._width(guide, seconds), known, clock)
        if self._limits.task == "MAP" and found.assignment is not None:
            self._known = cast(tuple[int, ...], found.assignment)
        self._note_pace(heuristic, found.width, clock.elapsed - started)
        self.found.put(lambda incumbent: incumbent.take_search(guide.point, found, known))
        self._has_bounds = True
        return found

    def _estimate(self, guide: Guide, clock: Clock, last: bool = False) -> None:
        heuristic, width = guide.heuristic, self._width(guide, self._seconds(_ESTIMATE_SHARE))
        pilot, started = bool(self._pilot.left) and not last, clock.elapsed
        value = self._estimate_by(heuristic, width, self._known, next(self._seeds), clock)
        self._note_pace(heuristic, width, clock.elapsed - started)
        if self._piloting and not pilot:
            self._estimates, self._piloting = Estimates(self._limits.confidence), False
        self._estimates.add_estimate(value, width, counts=not pilot)
        self._report()

    def _sample(self, guide: Guide, clock: Clock) -> None:
        with suppress(OutOfTime):
            # Where the runs ended early there is time for more estimates first.
            for _ in range(_LAST_ESTIMATES):
                if self._piloting or clock.left > 0.2 * self._clock.elapsed:
                    self._estimate(guide, clock, last=True)
            marginals = clock.part(_MARGINALS_SHARE * (self._limits.task == "MAR"))
            while marginals.left:
                self._estimate(guide, clock, last=True)
        heuristic, size, report = guide.heuristic, 1, clock.part(0.5, _SECONDS_PER_REPORT)
        while clock.left and heuristic.variables:
            if not report.left:
                probable = self._report()
                report = clock.part(1.0, max(_SECONDS_PER_REPORT, clock.elapsed / 2))
                if probable.upper - probable.lower < _NARROW_ENOUGH:
                    return
            started = clock.elapsed
            weights = log_weights(heuristic, size, next(self._seeds))
            self._estimates.add_weights(weights, heuristic)
            seconds = min(_SECONDS_PER_BATCH, clock.left)
            size = max(1, int(len(weights) * min(seconds / (clock.elapsed - started), 8.0)))
        self._report()

    def _report(self) -> Probable:
        probable = self._estimates.summary()
        self.found.put(lambda incumbent: incumbent.take_probable(probable))
        return probable

    def _seconds(self, share: float) -> float:
        return min(max(share * self._clock.elapsed, _LEAST_SECONDS), 0.5 * self._clock.left)

    def _width(self, guide: Guide, seconds: float) -> int:
        heuristic, limit = guide.heuristic, self._limits.memory_limit
        # Under the task MAR, two passes that keep all their layers may be under way at once.
        free = (limit - guide.point.run.memory) / (2 if heuristic.whole else 1)
        in_time = seconds / (self._seconds_per_edge * edges_per_width(heuristic))
        in_memory = widest_beam(heuristic, min(_MEMORY_SHARE * limit, free))
        return max(1, int(min(in_time, in_memory, self._limits.beam_width or math.inf)))

    def _note_pace(self, heuristic: Heuristic, width: int, seconds: float) -> None:
        """A wider beam fills more of its layers, so a faster pace is believed only by steps."""
        measured = seconds / (width * edges_per_width(heuristic))
        self._seconds_per_edge = max(measured, self._seconds_per_edge / 3)


def _is_closed(found: BeamBounds) -> bool:
    return gap(found.lower, found.upper) < CLOSE_ENOUGH
