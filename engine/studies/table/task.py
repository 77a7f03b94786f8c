"""The work behind one cell of a comparison table: a method on a model."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.errors import InputError, LimitError
from engine.formats.files import Loaded, load_files, with_evidence_names
from engine.formats.query import read_query
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model
from engine.registry import describe
from engine.run.settings import Settings
from engine.sizes import DEFAULT_MEMORY
from engine.solving.precompile import load_auto_kernels, load_kernels
from engine.solving.result import Progress, Result
from engine.solving.solve import AUTO, solve
from engine.strategies.plugins import PluginFile
from engine.strategies.shipping import PickledPlugin, Source
from engine.studies.executors import WORKER_LOST
from engine.studies.own_code import registered
from engine.studies.table.rows import Status, TableRow
from engine.studies.table.watchdog import Watchdog
from engine.studies.work import Identity

ModelSource = Path | GridSpec | Model

_LOOK_SECONDS = 0.05
# A history has at most two entries within this factor in time.
_HISTORY_STEP = 1.02
# The fields that a row takes from the `Result` as they are.
_RESULT_FIELDS = {f.name for f in fields(TableRow)} & {f.name for f in fields(Result)} - {"history"}


@dataclass(frozen=True, eq=False)
class CellTask:
    """`given` holds the arguments of `solve`. `code` holds the plug-ins that no file defines."""

    index: int
    name: str
    method: str
    model: ModelSource
    given: Mapping[str, Any]
    evidence: bool = True
    plugins: tuple[Path, ...] = ()
    code: tuple[PickledPlugin, ...] = ()
    may_end_process: bool = field(default=True, init=False)

    def run(self) -> TableRow:
        """With no watchdog, so that only the run itself keeps its limits."""
        return _Attempt(self).run()

    def stream(self) -> Iterator[TableRow]:
        attempt = _Attempt(self)
        if (failure := attempt.prepare()) is not None:
            yield failure
            return
        attempt.watchdog = watchdog = Watchdog(
            self.given.get("time"), self.given.get("memory") or DEFAULT_MEMORY
        )
        with watchdog.watching(), ThreadPoolExecutor(1) as thread:
            solving, sent = thread.submit(attempt.solve), None
            while wait([solving], _LOOK_SECONDS).not_done:
                if (breach := watchdog.breach()) is not None:
                    yield replace(attempt.so_far(*breach), seconds=watchdog.seconds)
                    os._exit(1)
                if attempt.history[-1:] != sent:
                    sent = attempt.history[-1:]
                    yield attempt.so_far(Status.FAILED, WORKER_LOST)
        yield solving.result()

    def failed(self, error: str) -> TableRow:
        place = (self.index, self.name, self.method, self.given["ibound"])
        return TableRow(*place, Status.FAILED, task=self.given.get("task", "PR"), error=error)

    @property
    def files(self) -> list[Path]:
        """The model's file, and each name that its evidence or its query may have."""
        files = with_evidence_names(self.model) if isinstance(self.model, Path) else []
        return [*files, *filter(None, [self._query_file()])]

    def identity(self) -> Identity:
        model: object = _digest(self.model) if isinstance(self.model, Model) else self.model
        code = [hashlib.sha256(each.data).hexdigest() for each in self.code]
        values = ("cell", model, sorted(self.given.items()), self.evidence, code)
        return Identity(values, self.files, [])

    def pack(self, outcome: TableRow) -> bytes | None:
        if outcome.status is Status.FAILED:
            return None
        return msgspec.msgpack.encode(outcome, enc_hook=np.generic.item)

    def unpack(self, data: bytes) -> TableRow:
        row = msgspec.msgpack.decode(data, type=TableRow)
        return replace(row, index=self.index, model=self.name, method=self.method, resumed=True)

    def own_plugins(self) -> AbstractContextManager[None]:
        """Within this `with` block, the names of the task's plug-ins stand for its own code."""
        sources: list[Source] = [*map(PluginFile.read, self.plugins), *self.code]
        return registered(sources)

    def arguments(self) -> tuple[Loaded, dict[str, Any]]:
        """The model, and the other arguments of `solve`."""
        if isinstance(model := self.model, Path):
            loaded = load_files(model, self.evidence)
        else:
            loaded = Loaded(
                generate_grid(model) if isinstance(model, GridSpec) else model, None, ()
            )
        if (query := self._query_file()) is None:
            return loaded, dict(self.given)
        return loaded, {**self.given, "query": read_query(query, loaded.model)}

    def _query_file(self) -> Path | None:
        """Marginal MAP with no query of its own reads MODEL.query."""
        wanted = self.given.get("task") == "MMAP" and not self.given.get("query")
        if not (wanted and isinstance(self.model, Path)):
            return None
        return Path(f"{str(self.model).removesuffix('.gz')}.query")


class _Attempt:
    """A task under way, and what it has found so far."""

    def __init__(self, task: CellTask) -> None:
        self._task, self._row = task, task.failed(WORKER_LOST)
        self.history: list[Progress] = []
        self.watchdog: Watchdog | None = None
        self._seconds: float | None = None

    def run(self) -> TableRow:
        return self.prepare() or self.solve()

    def prepare(self) -> TableRow | None:
        """A row, if the task fails already."""
        try:
            loaded, self._given = self._task.arguments()
        except Exception as error:
            return self.so_far(Status.FAILED, _message(error))
        self._model = model = loaded.model
        sizes = {"variables": len(model.domains), "observed": len(model.evidence)}
        self._row = replace(self._row, notes=loaded.notes, **sizes)  # type: ignore[arg-type]
        return None

    def solve(self) -> TableRow:
        try:
            with self._task.own_plugins():
                self._begin()
                result = solve(self._model, on_progress=self._note, keep_steps=True, **self._given)
        except LimitError as error:
            return self.so_far(Status.MEMORY, str(error))
        except Exception as error:
            return self.so_far(Status.FAILED, _message(error))
        return replace(
            self._row,
            status=_status(result),
            error=None,
            history=(*self.history, result.history[-1]),
            sources=_sources(result),
            **{name: getattr(result, name) for name in _RESULT_FIELDS},
        )

    def _begin(self) -> None:
        """Load the kernels first, so that a worker's first run has as long as its others."""
        if (settings := Settings(**self._given)).strategy == AUTO:
            load_auto_kernels(settings, self._model)
        else:
            load_kernels(settings, self._model)
        if self.watchdog is not None:
            self.watchdog.begin()

    def so_far(self, status: Status, error: str) -> TableRow:
        row = replace(self._row, status=status, error=error, seconds=self._seconds)
        if not (history := tuple(self.history)):
            return row
        return replace(row, lower=history[-1].lower, upper=history[-1].upper, history=history)

    def _note(self, now: Progress) -> None:
        history, self._seconds = self.history, now.seconds
        if self.watchdog is not None:
            self.watchdog.set_clock(now.seconds)
        if history and history[-1][:2] == now[:2]:
            return
        if len(history) > 1 and now.seconds < _HISTORY_STEP * history[-2].seconds:
            history[-1] = now
        else:
            history.append(now)


def _status(result: Result) -> Status:
    if result.timed_out:
        return Status.TIME
    return Status.CAPPED if result.memory_limited else Status.DONE


def _sources(result: Result) -> tuple[tuple[str, Settings], ...]:
    sides = {"upper bound: ": result.upper_run, "lower bound: ": result.lower_run}
    if result.upper_run is result.lower_run or None in sides.values():
        sides = {"": result.upper_run or result.lower_run}
    return tuple(
        (side + source.name, source.trace.counted_settings())
        for side, source in sides.items()
        if source is not None and source.trace is not None
    )


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else describe(error)


def _digest(model: Model) -> str:
    outline = (model.domains, model.names, model.state_names, model.evidence, model.known_grid)
    digest = hashlib.sha256(repr((outline, [f.scope for f in model.factors])).encode())
    for factor in model.factors:
        digest.update(factor.table.tobytes())
    return digest.hexdigest()
