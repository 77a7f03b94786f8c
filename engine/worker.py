"""One spawned process that runs generators, for studies and for the app.

The standard library's pools will not do: one lost process breaks them for every task, and they
cannot end a task that is under way.
"""

import atexit
import logging
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import psutil

from engine.errors import InputError

Work = Callable[[], Iterable[Any]]

# In a worker: set once the job has been asked to finish with what it has.
STOP_REQUESTED = threading.Event()

# A cancelled job has this long to stop between two items, which keeps its worker warm.
_GRACE_SECONDS = 1.0
_NO_MEMORY = "The computation ran out of memory. Try a smaller i-bound or model."
# Held while a process is being started. The program waits for it before it ends, since a process
# that loses its parent half way through starting prints a traceback.
_STARTING = threading.Lock()
atexit.register(_STARTING.acquire, timeout=5)


@dataclass(frozen=True)
class Ended:
    """A job's last item. `error` is a message for the user."""

    error: str | None = None


class Worker:
    """Its process calls `prepare` when it starts, and serves one job after another.

    `prepare` is pickled anew for each process. `ready` tells whether a process got past it. When
    the process is lost, the methods that use its `pipe` raise `EOFError` or `OSError`.
    """

    def __init__(self, prepare: Callable[[], None] | None = None) -> None:
        self._prepare = prepare
        self._process: BaseProcess | None = None
        self.served = self.ready = False

    @property
    def started(self) -> bool:
        return self._process is not None

    @property
    def memory(self) -> int:
        """Resident bytes."""
        with suppress(psutil.Error):
            if self._process is not None:
                return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def start(self) -> None:
        with _STARTING:
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                self.pipe, far_end = context.Pipe()
                process = context.Process(target=_serve, args=(far_end, self._prepare), daemon=True)
                process.start()
                self._process, self.ready = process, False
                far_end.close()

    def begin(self, work: Work, room: float = math.inf, past_room: str = "") -> None:
        """Once its items exceed `room` bytes, the job ends with the error `past_room`."""
        self.start()
        self.served = True
        self.pipe.send((work, room, past_room))

    def receive(self, seconds: float) -> tuple[Any, int] | None:
        """The next item and its size in bytes, if it comes in time."""
        if not self.ready and self.pipe.poll(seconds):
            self.ready, seconds = self.pipe.recv(), 0
        if not self.ready or not self.pipe.poll(seconds):
            return None
        packed = self.pipe.recv_bytes()
        return pickle.loads(packed), len(packed)

    def request_stop(self) -> None:
        self.pipe.send(True)

    def interrupt(self) -> None:
        """End the job: by asking, or else with its process."""
        self.pipe.send(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            if (received := self.receive(left)) and isinstance(received[0], Ended):
                return
        self.renew()

    def renew(self) -> None:
        self.kill()
        self.start()

    def kill(self) -> None:
        with _STARTING:
            if self._process is not None:
                self._process.kill()
                self._process.join()
                self._process, self.served = None, False


def _serve(pipe: Connection, prepare: Callable[[], None] | None) -> None:
    # Ctrl-C reaches the whole process group. The parent ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    # What a plug-in prints must not land in the parent's JSON.
    sys.stdout = sys.stderr
    if prepare is not None:
        prepare()
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            # None asks a job to stop and True to end early. Either may arrive just after its end.
            if isinstance(task := pipe.recv(), tuple):
                STOP_REQUESTED.clear()
                pipe.send(_perform(pipe, *task))
                del task


def end_with_parent() -> None:
    """A parent that is killed cannot end its workers, and a busy one would not notice."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _perform(pipe: Connection, work: Work, room: float, past_room: str) -> Ended:
    try:
        for item in work():
            if pipe.poll():
                if pipe.recv() is None:
                    break
                STOP_REQUESTED.set()
            packed = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
            if (room := room - len(packed)) < 0:
                return Ended(past_room)
            pipe.send_bytes(packed)
    except InputError as error:
        return Ended(str(error))
    except MemoryError:
        return Ended(_NO_MEMORY)
    except Exception as error:
        logging.getLogger(__name__).exception("A computation failed.")
        return Ended(f"The computation failed with {type(error).__name__}: {error}")
    return Ended()
