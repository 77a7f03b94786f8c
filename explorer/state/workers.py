"""A bounded pool of spawned processes that run generators. Threads only relay what they yield."""

import importlib
import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

from engine.errors import InputError
from engine.strategies.plugins import load_plugin

# Items are handed over in batches, so that a fast job cannot flood the page.
_BATCH_SECONDS = 0.2
_POLL_SECONDS = 0.02
# A cancelled job has this long to stop between two items, which keeps its worker warm.
_GRACE_SECONDS = 1.0

Work = Callable[[], Iterable[Any]]

_plugins: list[Path] = []


def use_plugin(path: Path) -> None:
    """Offer a file's strategies here, and in every worker that starts from now on."""
    load_plugin(path)
    _plugins.append(path.resolve())


@dataclass(frozen=True)
class Ended:
    """A job's last item. `error` is a message for the user."""

    error: str | None = None


class Job:
    """Work in the pool. `deliver` gets its items in batches, on a thread of the job's own."""

    def __init__(self, work: Work, deliver: Callable[[list[Any]], None]) -> None:
        self.work, self.deliver = work, deliver
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        self.cancelled.set()


class Pool:
    """At most `size` processes. Each imports `preload` when it starts, and serves many jobs."""

    def __init__(self, size: int, preload: str) -> None:
        self._workers = [_Worker(preload) for _ in range(size)]
        # Last in, first out: the warmest worker gets the next job.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in reversed(self._workers):
            self._idle.put(worker)

    @property
    def busy(self) -> int:
        return len(self._workers) - self._idle.qsize()

    @property
    def full(self) -> bool:
        return self._idle.empty()

    def warm(self, count: int) -> None:
        """Start `count` workers ahead of their first jobs."""
        for worker in self._workers[:count]:
            worker.start()

    def submit(self, work: Work, deliver: Callable[[list[Any]], None]) -> Job:
        """Run `work`, which must pickle, once a worker is free. Its items end with an `Ended`."""
        job = Job(work, deliver)
        threading.Thread(target=self._relay, args=(job,), daemon=True).start()
        return job

    def _relay(self, job: Job) -> None:
        while not job.cancelled.is_set():
            try:
                worker = self._idle.get(timeout=_BATCH_SECONDS)
            except Empty:
                continue
            try:
                worker.run(job)
            finally:
                self._idle.put(worker)
            return


class _Worker:
    def __init__(self, preload: str) -> None:
        self._preload = preload
        self._process: BaseProcess | None = None
        self._starting = threading.Lock()

    def start(self) -> None:
        with self._starting:
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                self._pipe, far_end = context.Pipe()
                self._process = context.Process(
                    target=_serve, args=(far_end, self._preload, _plugins), daemon=True
                )
                self._process.start()
                far_end.close()

    def run(self, job: Job) -> None:
        try:
            self.start()
            self._pipe.send(job.work)
            if not self._stream(job) and not self._interrupt():
                self._kill()
                self.start()
        except (EOFError, OSError):
            self._kill()
            job.deliver([Ended("The computation's process ended, perhaps for lack of memory.")])

    def _stream(self, job: Job) -> bool:
        """Whether the job ran to its end before it was cancelled."""
        batch: list[Any] = []
        due = 0.0
        while not job.cancelled.is_set():
            if self._pipe.poll(_POLL_SECONDS):
                batch.append(self._pipe.recv())
                if isinstance(batch[-1], Ended):
                    job.deliver(batch)
                    return True
            if batch and time.monotonic() > due:
                job.deliver(batch)
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        return False

    def _interrupt(self) -> bool:
        """Ask the job to stop, and say whether it did so in time."""
        self._pipe.send(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        while self._pipe.poll(max(0.0, deadline - time.monotonic())):
            if isinstance(self._pipe.recv(), Ended):
                return True
        return False

    def _kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()


def _serve(pipe: Connection, preload: str, plugins: list[Path]) -> None:
    # Ctrl-C reaches the whole process group. The server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    importlib.import_module(preload)
    for path in plugins:
        try:
            load_plugin(path)
        except InputError as error:  # The file has changed since the server loaded it.
            logging.getLogger(__name__).error("%s", error)
    with suppress(EOFError, OSError):
        while True:
            # None asks a job to stop, and may arrive just after its end.
            if (work := pipe.recv()) is not None:
                pipe.send(_perform(work, pipe))


def _perform(work: Work, pipe: Connection) -> Ended:
    try:
        for item in work():
            if pipe.poll():
                break
            pipe.send(item)
    except InputError as error:
        return Ended(str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A computation failed.")
        return Ended(f"The computation failed with {type(error).__name__}: {error}")
    return Ended()
