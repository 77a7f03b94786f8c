"""Saving and opening runs. The format is imported on first use, so that `engine` starts quickly."""

from engine.formats.disk import File, PathLike, write_atomic
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.sizes import DEFAULT_MEMORY


def save_runs(runs: Runs | Trace, path: PathLike) -> None:
    """Write a run file, atomically."""
    write_atomic(path, runs_to_bytes(runs))


def load_runs(path: PathLike, memory: int = DEFAULT_MEMORY) -> Runs:
    """Read a run file. One whose replay would need more than `memory` bytes is refused."""
    file = File.read(path)
    return runs_from_bytes(file.data, file.name, memory)


def runs_to_bytes(runs: Runs | Trace) -> bytes:
    """A run file's content. Equal runs give equal bytes."""
    from engine.runfile.packing import pack

    return pack(Runs.of(runs))


def runs_from_bytes(data: bytes, name: str = "the run file", memory: int = DEFAULT_MEMORY) -> Runs:
    """The runs in a file's content. Whatever is wrong with it raises an `InputError`."""
    from engine.runfile.packing import unpack

    return unpack(data, name, memory)
