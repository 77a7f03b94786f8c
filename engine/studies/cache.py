"""Finished tasks on disk, from which an interrupted study resumes."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.files import with_evidence_names
from engine.registry import name_in
from engine.strategies.plugins import Key, plugins_in
from engine.studies.rows import Comparison, Outcome
from engine.studies.task import Task
from engine.studies.version import ENGINE_VERSION


class Cache:
    """One SQLite file in `folder` for each version of the engine. Each model is one transaction.

    A task's key covers its design, both settings, and the content of its model, evidence and
    plug-ins. Studies that share tasks so share their results. Failures are not kept.
    """

    def __init__(self, folder: PathLike) -> None:
        self._path = Path(folder, f"{ENGINE_VERSION}.sqlite")
        self._keys: dict[Task, str | None] = {}
        self._defined: dict[Path, list[Key]] = {}
        with self._guarded():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._database.execute("CREATE TABLE IF NOT EXISTS tasks (key PRIMARY KEY, found)")

    def get(self, task: Task) -> Outcome | None:
        """The task's kept outcome, if any. Always call this before `put`, which needs its key."""
        key = self._keys[task] = self._key(task)
        with self._guarded():
            kept = self._database.execute("SELECT found FROM tasks WHERE key = ?", [key]).fetchone()
        if kept is None:
            return None
        try:
            seconds, found = msgspec.msgpack.decode(kept[0], type=tuple[float, list[Comparison]])
        except msgspec.DecodeError:
            return None
        return replace(task.finished(found, seconds), resumed=True)

    def put(self, task: Task, outcome: Outcome) -> None:
        """Keep `outcome`, unless the engine or a file of the task has changed since `get`."""
        key = self._keys.pop(task, None)
        sound = outcome.error is None and outcome.version == ENGINE_VERSION
        if not sound or key is None or key != self._key(task):
            return
        rows = [(row.first, row.second, row.values, row.arm) for row in outcome.rows]
        found = msgspec.msgpack.encode((outcome.seconds, rows), enc_hook=np.generic.item)
        with self._guarded():
            self._database.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?)", [key, found])

    def close(self) -> None:
        self._database.close()

    def _key(self, task: Task) -> str | None:
        """A hash of all that decides the outcome, or None if some of that cannot be read."""
        for path in task.plugins:
            if path not in self._defined:
                self._defined[path] = plugins_in(path)
        own = {name for path in task.plugins for name in self._defined[path]}
        used = (*task.first.plugins.items(), *task.second.plugins.items())
        elsewhere = {(setting, name_in(text)) for setting, text in used} - own
        if elsewhere or not task.design.__module__.startswith("engine."):
            return None
        try:
            files = with_evidence_names(task.model) if isinstance(task.model, Path) else []
            contents = [_digest(path) for path in (*filter(Path.exists, files), *task.plugins)]
        except OSError:
            return None
        about = (task.design.__qualname__, task.model, task.first, task.second, contents)
        return hashlib.sha256(repr(about).encode()).hexdigest()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot keep results in {self._path}: {error}.") from None


def _digest(path: Path) -> tuple[str, str]:
    with path.open("rb") as stream:
        return path.name, hashlib.file_digest(stream, "sha256").hexdigest()
