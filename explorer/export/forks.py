"""Calling functions in forks of this process, which start with all its modules and data.

A worker process would take longer to import the views than to draw a page's share of them.
"""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from engine.machine import cores
from engine.worker import end_with_parent

T = TypeVar("T")

# In a fork: the calls that it may be asked for.
_calls: Sequence[Callable[[], Any]] = ()


def most_forks() -> int:
    """For a program that has started no thread. Only Linux forks such a program safely."""
    return cores() if sys.platform == "linux" else 1


def forked(calls: Sequence[Callable[[], T]], processes: int) -> Iterator[T]:
    """The results of `calls`, in order. With one process, this one makes them."""
    if processes == 1:
        yield from (call() for call in calls)
        return
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(processes, len(calls)), context, _begin, (calls,)) as pool:
        yield from pool.map(_call, range(len(calls)))


def _begin(calls: Sequence[Callable[[], Any]]) -> None:
    global _calls
    _calls = calls
    # Ctrl-C reaches the whole process group, and only the parent should report it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _call(rank: int) -> Any:
    return _calls[rank]()
