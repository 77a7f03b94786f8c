"""Sends a run's trace to a worker, which replays it to answer the debugger's questions."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from engine.insight.inspector import Inspector, Question, Reading
from engine.run.trace import Trace
from explorer.workers.pool import Pool

# A pool of their own, so that a question meets the worker that has replayed the run before.
# The visitor is waiting for the answer, so on few cores it goes before the other workers' jobs.
INSPECTORS = Pool(2, preload=__name__, niceness=1)

_KEPT_RUNS = 3
# In a worker: by recording, its inspector and how many parts it has read. Last used last.
_kept: dict[str, tuple[Inspector, int]] = {}


class Recording:
    """A trace that is cheap to send to a worker again and again.

    Each step is pickled only once. In the worker, calling it gives the trace's `Inspector`, which
    is kept from one job to the next.
    """

    def __init__(self, trace: Trace) -> None:
        self._trace, self._key = trace, uuid.uuid4().hex
        self._parts: list[bytes] = []
        self._packed = 0
        self._packing = threading.Lock()

    def __call__(self) -> Inspector:
        return Inspector(self._trace)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._packing:
            if not self._parts:
                self._parts.append(pickle.dumps((self._trace.model, self._trace.settings)))
            if steps := self._trace.steps[self._packed :]:
                self._parts.append(pickle.dumps(steps))
                self._packed += len(steps)
            return _Arrived, (self._key, tuple(self._parts))


class _Arrived(NamedTuple):
    """A `Recording` as a worker unpickles it."""

    key: str
    parts: tuple[bytes, ...]

    def __call__(self) -> Inspector:
        if self.key in _kept:
            inspector, read = _kept.pop(self.key)
        else:
            (model, settings), steps = map(pickle.loads, self.parts[:2])
            inspector, read = Inspector(Trace(model, settings, steps)), 2
        for part in self.parts[read:]:
            inspector.trace.extend(pickle.loads(part))
        _kept[self.key] = inspector, max(read, len(self.parts))
        for key in list(_kept)[:-_KEPT_RUNS]:
            del _kept[key]
        return inspector


class Drift(NamedTuple):
    """A step whose replayed bounds are not the recorded ones."""

    step: int


def compute_reading(
    recording: Callable[[], Inspector], question: Question
) -> Iterator[Reading | Drift]:
    yield (inspector := recording()).answer(question)
    if inspector.drift is not None:
        yield Drift(inspector.drift)
