"""Saving and opening runs. The format is imported on first use, so that `engine` starts quickly."""

from engine.formats.disk import File, PathLike, write_atomic
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.sizes import DEFAULT_MEMORY


def save_runs(runs: Runs | Trace, path: PathLike) -> None:
    """Write a run file. A failure leaves the old file whole.

    Parameters
    ----------
    runs
        Named runs, or one trace, which is named after its strategy.
    path
        The file. `bucketscope serve` expects the extension `.run`.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record, save_runs
    >>> save_runs(record(generate_grid(GridSpec(rows=3, columns=3))), "grid.run")
    """
    write_atomic(path, runs_to_bytes(runs))


def load_runs(path: PathLike, memory: int = DEFAULT_MEMORY) -> Runs:
    """Read a run file of this release or an earlier one.

    Parameters
    ----------
    path
        The file.
    memory
        The most bytes that replaying a run may need. A file that needs more is refused.

    Returns
    -------
    Runs
        The model and its runs, with the numbers as they were recorded.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, load_runs, record, save_runs
    >>> save_runs(record(generate_grid(GridSpec(rows=3, columns=3)), ibound=2), "grid.run")
    >>> load_runs("grid.run").traces["mi"].settings.ibound
    2
    """
    file = File.read(path)
    return runs_from_bytes(file.data, file.name, memory)


def runs_to_bytes(runs: Runs | Trace) -> bytes:
    """Give the content of a run file, without writing it.

    Parameters
    ----------
    runs
        Named runs, or one trace.

    Returns
    -------
    bytes
        What `save_runs` would write. It holds each step's time, so equal runs differ in it.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record, runs_to_bytes
    >>> trace = record(generate_grid(GridSpec(rows=3, columns=3)))
    >>> runs_to_bytes(trace) == runs_to_bytes(trace)
    True
    """
    from engine.runfile.packing import pack

    return pack(Runs.of(runs))


def runs_from_bytes(data: bytes, name: str = "the run file", memory: int = DEFAULT_MEMORY) -> Runs:
    """Read the content of a run file. Any fault in it raises an `InputError`.

    Parameters
    ----------
    data
        The content.
    name
        What an error message calls the file.
    memory
        As for `load_runs`.

    Returns
    -------
    Runs
        The model and its runs.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record, runs_from_bytes, runs_to_bytes
    >>> data = runs_to_bytes(record(generate_grid(GridSpec(rows=3, columns=3))))
    >>> list(runs_from_bytes(data).traces)
    ['mi']
    """
    from engine.runfile.packing import unpack

    return unpack(data, name, memory)
