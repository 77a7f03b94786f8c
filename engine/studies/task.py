"""The work that a study does on one model. A task can be pickled, and depends on no other."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from engine.errors import InputError
from engine.formats.files import read_model, with_evidence_names
from engine.model.generators import generate_grid
from engine.registry import describe
from engine.run.settings import Settings
from engine.strategies.plugins import load_plugin
from engine.studies.bench import Bench
from engine.studies.designs import Design
from engine.studies.own_code import ProgramCode
from engine.studies.rows import Comparison, Labels, Outcome, Row, Subject
from engine.studies.sweeps import Sweep, swept
from engine.studies.work import Identity


@dataclass(frozen=True)
class Task:
    index: int
    model: Subject
    labels: Labels
    design: Design
    first: Settings
    second: Settings
    plugins: tuple[Path, ...]
    code: ProgramCode = field(default_factory=ProgramCode, repr=False, compare=False)
    sweep: Sweep = ()
    may_end_process: bool = field(default=False, init=False, repr=False)

    def run(self) -> Outcome:
        """It never raises: whatever goes wrong is the outcome's `error`."""
        started = time.process_time()
        try:
            bench = self._bench()
            found = [
                each._replace(arm=each.arm or arm)
                for arm, first in swept(self.first, self.sweep).items()
                for each in self.design(bench, first, self.second)
            ]
        except InputError as error:
            return self.failed(str(error))
        except Exception as error:
            return self.failed(describe(error))
        return self.finished(found, time.process_time() - started)

    def stream(self) -> Iterator[Outcome]:
        yield self.run()

    def identity(self) -> Identity | None:
        if not self.design.__module__.startswith("engine."):
            return None
        return Identity(
            (self.design.__qualname__, self.model, self.first, self.second, self.sweep),
            with_evidence_names(self.model) if isinstance(self.model, Path) else [],
            [*self.first.plugins.items(), *self.second.plugins.items()],
        )

    def pack(self, outcome: Outcome) -> bytes | None:
        if outcome.error is not None:
            return None
        rows = [(row.first, row.second, row.values, row.arm, row.seconds) for row in outcome.rows]
        return msgspec.msgpack.encode((outcome.seconds, rows), enc_hook=np.generic.item)

    def unpack(self, data: bytes) -> Outcome:
        seconds, found = msgspec.msgpack.decode(data, type=tuple[float, list[Comparison]])
        return replace(self.finished(found, seconds), resumed=True)

    def finished(self, found: Iterable[Comparison], seconds: float) -> Outcome:
        rows = tuple(Row(self.index, self.model, self.labels, *each) for each in found)
        return Outcome(self.index, self.model, rows, seconds=seconds)

    def failed(self, error: str) -> Outcome:
        return Outcome(self.index, self.model, error=error)

    def _bench(self) -> Bench:
        self.code.install()
        # Loaded for each task, so that no state of a plug-in passes from model to model.
        names = [name for path in self.plugins for name in load_plugin(path)]
        return Bench(
            read_model(self.model) if isinstance(self.model, Path) else generate_grid(self.model),
            names,
        )
