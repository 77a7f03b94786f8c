"""What executors and the cache need of a task, be it a study's or a table's."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar


class Identity(NamedTuple):
    """All that decides a task's outcome, besides the engine and the task's plug-in files.

    `values` has a `repr` that is the same in every process. `files` need not exist. `plugins` holds
    the items of `Settings.plugins` whose code is not among the `values`.
    """

    values: object
    files: list[Path]
    plugins: list[tuple[str, str]]


class Finding(Protocol):
    """What a task gave. `version` is that of the engine that made it."""

    @property
    def index(self) -> int: ...

    @property
    def version(self) -> str: ...


Found = TypeVar("Found", bound=Finding)


class Work(Protocol[Found]):
    """A task that can be pickled and depends on no other."""

    @property
    def index(self) -> int: ...

    @property
    def plugins(self) -> tuple[Path, ...]: ...

    @property
    def may_end_process(self) -> bool:
        """Whether `stream` keeps limits by ending its process, so that it must not share one."""

    def run(self) -> Found:
        """Do the work in this process. Whatever goes wrong is part of the outcome."""

    def stream(self) -> Iterator[Found]:
        """Do the work in a worker process. If that is lost, the last outcome so far counts."""

    def failed(self, error: str) -> Found: ...

    def identity(self) -> Identity | None:
        """None if the outcome depends on code that the cache cannot watch."""

    def pack(self, outcome: Found) -> bytes | None:
        """The outcome for the cache, or None if the task should be tried again next time."""

    def unpack(self, data: bytes) -> Found: ...
