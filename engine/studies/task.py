"""The work that a study does on one model. A task can be pickled, and depends on no other."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.formats.files import read_model
from engine.model.generators import generate_grid
from engine.registry import describe
from engine.run.settings import Settings
from engine.strategies.plugins import load_plugin
from engine.studies.bench import Bench
from engine.studies.designs import Design
from engine.studies.rows import Comparison, Labels, Outcome, Row, Subject


@dataclass(frozen=True)
class Task:
    index: int
    model: Subject
    labels: Labels
    design: Design
    first: Settings
    second: Settings
    plugins: tuple[Path, ...]

    def run(self) -> Outcome:
        """It never raises: whatever goes wrong is the outcome's `error`."""
        started = time.process_time()
        try:
            found = list(self.design(self._bench(), self.first, self.second))
        except InputError as error:
            return self.failed(str(error))
        except Exception as error:
            return self.failed(describe(error))
        return self.finished(found, time.process_time() - started)

    def finished(self, found: Iterable[Comparison], seconds: float) -> Outcome:
        rows = tuple(Row(self.index, self.model, self.labels, *each) for each in found)
        return Outcome(self.index, self.model, rows, seconds=seconds)

    def failed(self, error: str) -> Outcome:
        return Outcome(self.index, self.model, error=error)

    def _bench(self) -> Bench:
        # Loaded for each task, so that no state of a plug-in passes from model to model.
        names = [name for path in self.plugins for name in load_plugin(path)]
        return Bench(
            read_model(self.model) if isinstance(self.model, Path) else generate_grid(self.model),
            names,
        )
