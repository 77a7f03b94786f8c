"""A bounded pool of worker processes, which visitors share fairly.

Each running job has a thread in the server, which only relays its items and watches its limits.
"""

import importlib
import logging
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from engine.machine import available_memory
from engine.sizes import format_size
from engine.strategies.shipping import PluginCode
from engine.worker import Ended, Work, Worker
from explorer.workers.limits import LIMITS, MemoryLimits
from explorer.workers.plugins import OFFERED

__all__ = ["Deliver", "Ended", "Job", "Pool", "Work"]

Deliver = Callable[[list[Any]], None]

# A job that has run this long gives up its worker, if another needs it.
TURN_SECONDS = 60.0
# A run, its exact value, and the run that will replace it.
MOST_PER_VISITOR = 3
# Items are handed over in batches, so that a fast job cannot flood the page.
BATCH_SECONDS = 0.2
_POLL_SECONDS = 0.02
# A process seldom gives memory back. So a worker that has grown is replaced once it has been
# idle for a while, and idle workers beyond the few that are kept warm are ended.
_KEPT_WARM = 2
_GROWN_BYTES = 350 * 10**6
_IDLE_SECONDS = 20.0
# Jobs within their limits can together fill the machine. Large ones are ended if less is free.
_MACHINE_RESERVE = 300 * 10**6


def _prepare(preload: str, limits: MemoryLimits, niceness: int) -> None:
    """Give a new worker the server's limits, and a priority below the server's."""
    LIMITS.tables = limits.tables
    importlib.import_module(preload)
    with suppress(psutil.Error):
        psutil.Process().nice(
            psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else niceness
        )


def _with_plugins(code: PluginCode, work: Work) -> Iterable[Any]:
    code.install()
    return work()


class Job:
    """Work for a pool: a call that pickles and yields items.

    `deliver` gets the items on the job's relay thread, in batches that are `batch_seconds` apart.
    Jobs with the same `owner` count as one visitor's. A `low_priority` job runs only when no other
    is waiting. Jobs with the same `key` give the same items, which `result_cache` shares. `size`
    counts the bytes sent so far, and `holds` those of the visitor's earlier results, which count
    towards the same limit. Setting `stop_requested` asks the work to finish early with what it has.
    The work has the plug-ins as they were when the job was made.
    """

    def __init__(
        self,
        work: Work,
        deliver: Deliver,
        owner: Hashable = None,
        *,
        low_priority: bool = False,
        key: Hashable = None,
        holds: int = 0,
        batch_seconds: float = BATCH_SECONDS,
    ) -> None:
        self.work, self.deliver, self.plugins = work, deliver, OFFERED.code
        self.owner = object() if owner is None else owner
        self.low_priority, self.key, self.holds = low_priority, key, holds
        self.size, self.batch_seconds = 0, batch_seconds
        self.stop_requested = False
        self.cancelled = threading.Event()
        self.on_cancel: Callable[[], None] | None = None

    def cancel(self) -> None:
        self.cancelled.set()
        if self.on_cancel is not None:
            self.on_cancel()


class Pool:
    """At most `size` processes. Each imports `preload` when it starts, and serves many jobs.

    The next job is that of the visitor who has the fewest workers. No visitor gets all the workers,
    and low-priority jobs get at most half of them.
    """

    def __init__(self, size: int, preload: str, niceness: int = 5) -> None:
        prepare = partial(_prepare, preload, LIMITS, niceness)
        self._workers = [Worker(prepare) for _ in range(size)]
        # Last in, first out: the warmest worker gets the next job.
        self._idle = list(self._workers)
        self._waiting: list[Job] = []
        # When each running job began, oldest first.
        self._running: dict[Job, float] = {}
        self._yielding: Job | None = None
        self._renewals: dict[Worker, threading.Timer] = {}
        self._lock = threading.Lock()

    @property
    def busy(self) -> int:
        return len(self._running)

    @property
    def full(self) -> bool:
        return not self._idle

    def warm(self, count: int) -> None:
        """Start idle workers ahead of their jobs, until `count` workers are running."""
        with self._lock:
            for worker in self._idle[::-1][: max(count - self.busy, 0)]:
                worker.start()

    def shrink(self, keep: int = 0) -> None:
        """Replace or end the idle workers that have run a job, except for `keep` of them.

        A job loads the kernels, which doubles a worker's memory.
        """
        with self._lock:
            for worker in [idle for idle in self._idle[::-1] if idle.served][keep:]:
                self._retire(worker)

    def run(self, job: Job) -> None:
        """Do the job's work, which must pickle, in its turn. Its items end with an `Ended`."""
        with self._lock:
            self._waiting.append(job)
            self._dispatch()

    def _dispatch(self) -> None:
        while (job := self._next()) is not None and self._idle:
            self._waiting.remove(job)
            self._running[job], worker = time.monotonic(), self._idle.pop()
            if renewal := self._renewals.pop(worker, None):
                renewal.cancel()
            threading.Thread(target=self._relay, args=(job, worker), daemon=True).start()

    def _next(self) -> Job | None:
        self._waiting = [job for job in self._waiting if not job.cancelled.is_set()]
        held = Counter(job.owner for job in self._running)
        size = len(self._workers)
        most = max(min(MOST_PER_VISITOR, size - 1), 1)
        room_for_low_priority = sum(job.low_priority for job in self._running) < max(size // 2, 1)
        ready = (
            j
            for j in self._waiting
            if held[j.owner] < most and (room_for_low_priority or not j.low_priority)
        )
        return min(ready, key=lambda job: (job.low_priority, held[job.owner]), default=None)

    def _must_yield(self, job: Job) -> bool:
        """Whether to end this job so that a waiting one can run.

        Of the jobs past `TURN_SECONDS`, one at a time is ended: that of the visitor with most
        workers.
        """
        with self._lock:
            since = time.monotonic() - TURN_SECONDS
            if self._running[job] > since or self._yielding is not None:
                return False
            if (waiting := self._next()) is None or waiting.low_priority:
                return False
            held = Counter(other.owner for other in self._running)
            overdue = (other for other, began in self._running.items() if began <= since)
            if job is max(overdue, key=lambda other: held[other.owner]):
                self._yielding = job
            return job is self._yielding

    def _relay(self, job: Job, worker: Worker) -> None:
        try:
            work = partial(_with_plugins, job.plugins, job.work)
            worker.begin(work, LIMITS.results - job.holds, _too_many_results())
            self._stream(job, worker)
        except (EOFError, OSError):
            worker.kill()
            job.deliver([Ended("The computation's process ended, perhaps for lack of memory.")])
        except Exception as error:
            logging.getLogger(__name__).exception("A job could not be relayed.")
            worker.kill()
            job.deliver([Ended(f"The computation failed with {type(error).__name__}: {error}")])
        finally:
            self._release(job, worker)

    def _stream(self, job: Job, worker: Worker) -> None:
        batch: list[Any] = []
        due = checked = 0.0
        told = False
        while not job.cancelled.is_set():
            if job.stop_requested and not told:
                told = True
                worker.request_stop()
            if (received := worker.receive(_POLL_SECONDS)) is not None:
                batch.append(received[0])
                job.size += received[1]
                if isinstance(batch[-1], Ended):
                    return job.deliver(batch)
            if (now := time.monotonic()) > checked + _POLL_SECONDS:
                checked = now
                if (ending := _out_of_memory(worker.memory)) is not None:
                    worker.renew()
                    return job.deliver([*batch, ending])
                if self._must_yield(job):
                    job.deliver([*batch, _out_of_turn()])
                    break
            if batch and now > due:
                job.deliver(batch)
                batch, due = [], time.monotonic() + job.batch_seconds
        return worker.interrupt()

    def _release(self, job: Job, worker: Worker) -> None:
        with self._lock:
            del self._running[job]
            if job is self._yielding:
                self._yielding = None
            self._idle.append(worker)
            if self._surplus or worker.memory > _GROWN_BYTES:
                self._renewals[worker] = timer = threading.Timer(
                    _IDLE_SECONDS, self._renew, [worker]
                )
                timer.daemon = True
                timer.start()
            self._dispatch()

    def _renew(self, worker: Worker) -> None:
        with self._lock:
            if self._renewals.pop(worker, None) is None:
                return
            if self._surplus or worker.memory > _GROWN_BYTES:
                self._retire(worker)

    def _retire(self, worker: Worker) -> None:
        if self._surplus:
            worker.kill()
        else:
            worker.renew()
        self._idle.sort(key=lambda idle: (idle.started, idle.served))

    @property
    def _surplus(self) -> bool:
        return sum(worker.started for worker in self._workers) > _KEPT_WARM


def _out_of_memory(resident: int) -> Ended | None:
    if resident > LIMITS.worker:
        return Ended(
            f"The computation took more than the {format_size(LIMITS.worker)} of memory that "
            "this server allows one. Try a smaller i-bound or model."
        )
    if resident > _GROWN_BYTES and available_memory() < _MACHINE_RESERVE:
        return Ended("The server is short of memory. Try a smaller i-bound or model, or try later.")
    return None


def _too_many_results() -> str:
    return (
        f"This server keeps at most {format_size(LIMITS.results)} of a visitor's "
        "models and steps. Ask for a smaller model, or fewer rounds or branches."
    )


def _out_of_turn() -> Ended:
    return Ended(
        f"The server is busy, so work that takes more than {TURN_SECONDS:g} s gives way to others. "
        "Try again later, or use the command line."
    )
