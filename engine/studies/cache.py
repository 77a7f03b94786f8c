"""Finished tasks on disk, from which an interrupted study or table resumes."""

import hashlib
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.registry import is_users_file, name_in
from engine.strategies.plugins import Key, plugins_in
from engine.studies.version import ENGINE_VERSION
from engine.studies.work import Found, Work


class Cache:
    """One SQLite file in `folder` for each version of the engine. Each task is one transaction.

    A task's key covers its settings, and the content of its model, evidence and plug-ins, and
    of the modules that a plug-in imports from its own folder as it loads.
    Studies or tables that share tasks so share their results. Failures are not kept.
    """

    def __init__(self, folder: PathLike) -> None:
        self._path = Path(folder, f"{ENGINE_VERSION}.sqlite")
        self._keys: dict[Work[Any], str | None] = {}
        self._defined: dict[Path, list[Key]] = {}
        self._imported: dict[Path, list[Path]] = {}
        with self._guarded():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._database.execute("CREATE TABLE IF NOT EXISTS tasks (key PRIMARY KEY, found)")

    def get(self, task: Work[Found]) -> Found | None:
        """The task's kept outcome, if any. Always call this before `put`, which needs its key."""
        key = self._keys[task] = self._key(task)
        with self._guarded():
            kept = self._database.execute("SELECT found FROM tasks WHERE key = ?", [key]).fetchone()
        try:
            return None if kept is None else task.unpack(kept[0])
        except msgspec.DecodeError:
            return None

    def put(self, task: Work[Found], outcome: Found) -> None:
        """Keep `outcome`, unless the engine or a file of the task has changed since `get`."""
        key, found = self._keys.pop(task, None), task.pack(outcome)
        sound = found is not None and outcome.version == ENGINE_VERSION
        if sound and key is not None and key == self._key(task):
            with self._guarded():
                self._database.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?)", [key, found])

    def close(self) -> None:
        self._database.close()

    def _key(self, task: Work[Any]) -> str | None:
        """A hash of all that decides the outcome, or None if some of that cannot be read."""
        for path in task.plugins:
            if path not in self._defined:
                self._defined[path] = plugins_in(path)
                self._imported[path] = _modules_below(path.parent)
        own = {name for path in task.plugins for name in self._defined[path]}
        if (about := task.identity()) is None:
            return None
        if {(setting, name_in(text)) for setting, text in about.plugins} - own:
            return None
        try:
            imported = (file for path in task.plugins for file in self._imported[path])
            files = (*filter(Path.exists, about.files), *task.plugins, *imported)
            contents = [_digest(path) for path in files]
        except OSError:
            return None
        return hashlib.sha256(repr((about.values, contents)).encode()).hexdigest()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot keep results in {self._path}: {error}.") from None


def _modules_below(folder: Path) -> list[Path]:
    """The user's own that this process has imported. The main script decides no task's outcome."""
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    files = {str(each.get("__file__")) for each in spaces if each.get("__name__") != "__main__"}
    near = (file for file in files if Path(file).is_relative_to(folder))
    return sorted(map(Path, filter(is_users_file, near)))


def _digest(path: Path) -> tuple[str, str]:
    with path.open("rb") as stream:
        return path.name, hashlib.file_digest(stream, "sha256").hexdigest()
