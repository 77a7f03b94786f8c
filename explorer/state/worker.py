"""One spawned process that runs generators, seen from the server and from inside."""

import importlib
import logging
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
from pathlib import Path
from typing import Any

import psutil

from engine.errors import InputError, LimitError
from engine.sizes import format_size
from engine.strategies.plugins import load_plugin
from explorer.state.allowance import ALLOWANCE

Work = Callable[[], Iterable[Any]]

# The plug-ins that a worker loads when it starts.
PLUGINS: list[Path] = []
# In a worker: set once the job has been asked to finish with what it has.
HURRIED = threading.Event()

# A cancelled job has this long to stop between two items, which keeps its worker warm.
_GRACE_SECONDS = 1.0
_NO_MEMORY = "The computation ran out of memory. Try a smaller i-bound or model."


@dataclass(frozen=True)
class Ended:
    """A job's last item. `error` is a message for the user."""

    error: str | None = None


class Worker:
    """Its process imports `preload` when it starts, and serves one job after another."""

    def __init__(self, preload: str) -> None:
        self._preload = preload
        self._process: BaseProcess | None = None
        self._starting = threading.Lock()
        self.served = False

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
        with self._starting:
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                self._pipe, far_end = context.Pipe()
                arguments = (far_end, self._preload, PLUGINS, ALLOWANCE.tables)
                process = context.Process(target=_serve, args=arguments, daemon=True)
                process.start()
                self._process = process
                far_end.close()

    def begin(self, work: Work, room: int) -> None:
        """`room` is how many bytes the items may come to."""
        self.start()
        self.served = True
        self._pipe.send((work, room))

    def receive(self, seconds: float) -> tuple[Any, int] | None:
        """The next item and its size in bytes, if it comes in time."""
        if not self._pipe.poll(seconds):
            return None
        packed = self._pipe.recv_bytes()
        return pickle.loads(packed), len(packed)

    def hurry(self) -> None:
        self._pipe.send(True)

    def interrupt(self) -> None:
        """End the job: by asking, or else with its process."""
        self._pipe.send(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        while received := self.receive(max(0.0, deadline - time.monotonic())):
            if isinstance(received[0], Ended):
                return
        self.renew()

    def renew(self) -> None:
        self.kill()
        self.start()

    def kill(self) -> None:
        with self._starting:
            if self._process is not None:
                self._process.kill()
                self._process.join()
                self._process, self.served = None, False


def _serve(pipe: Connection, preload: str, plugins: list[Path], memory: int) -> None:
    # Ctrl-C reaches the whole process group. The server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    ALLOWANCE.tables = memory
    importlib.import_module(preload)
    for path in plugins:
        try:
            load_plugin(path)
        except InputError as error:  # The file has changed since the server loaded it.
            logging.getLogger(__name__).error("%s", error)
    _give_way()
    with suppress(EOFError, OSError):
        while True:
            # None asks a job to stop and True to hurry. Either may arrive just after its end.
            if isinstance(task := pipe.recv(), tuple):
                HURRIED.clear()
                pipe.send(_perform(pipe, *task))
                del task


def _end_with_server() -> None:
    """A server that is killed cannot end its workers, and a busy one would not notice."""
    if (server := multiprocessing.parent_process()) is not None:
        server.join()
        os._exit(1)


def _give_way() -> None:
    """The server's answers to clicks come before any computation."""
    with suppress(psutil.Error):
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 5)


def _perform(pipe: Connection, work: Work, room: int) -> Ended:
    try:
        for item in work():
            if pipe.poll():
                if pipe.recv() is None:
                    break
                HURRIED.set()
            packed = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
            if (room := room - len(packed)) < 0:
                raise LimitError(
                    f"This server keeps at most {format_size(ALLOWANCE.results)} of a visitor's "
                    "models and steps. Ask for a smaller model, or fewer rounds or branches."
                )
            pipe.send_bytes(packed)
    except InputError as error:
        return Ended(str(error))
    except MemoryError:
        return Ended(_NO_MEMORY)
    except Exception as error:
        logging.getLogger(__name__).exception("A computation failed.")
        return Ended(f"The computation failed with {type(error).__name__}: {error}")
    return Ended()
