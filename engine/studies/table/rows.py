"""One run of a comparison table."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from engine.bounds.interval import gap
from engine.run.settings import Settings
from engine.solving.result import Progress
from engine.studies.version import ENGINE_VERSION


class Status(StrEnum):
    """How a run ended."""

    DONE = "done"
    TIME = "time"  # It stopped at the time limit.
    CAPPED = "capped"  # It finished, but the memory limit ruled out moves that the i-bound allows.
    OVERRAN = "overran"  # One step went on far past the time limit, so its process was ended.
    MEMORY = "memory"  # It was refused for the memory limit, or was ended for passing it.
    FAILED = "failed"


@dataclass(frozen=True)
class TableRow:
    """What one method found on one model at one i-bound.

    Parameters
    ----------
    index
        The run's place in the table's order.
    model, method, ibound
        The model's name, the method's label, and the i-bound or None.
    status
        `done`; `time` if the time limit stopped it; `capped` if the memory limit ruled out some
        moves; `overran` if its process had to be ended; `memory` if it was refused or ended for
        its memory; or `failed`.
    lower, upper
        The guaranteed bounds. A run that was ended or that failed has those it had reported.
    seconds
        The time on the run's clock, which leaves out reading the model and loading the kernels.
    task, exact, estimate, estimate_is, probable_lower, probable_upper, confidence
        As in `Result`.
    rounds, moves, width, max_region_variables, table_entries, memory
        As in `Result`, or None if the run gave no result.
    variables, observed
        How many variables the model has, and how many of them its evidence fixes.
    error, notes
        Why the run gave no result, and the notes from reading its model's file.
    history
        The bounds against time. The last entry has the final ones.
    sources
        The name of each run behind a bound, and the settings that repeat it with no time limit.
    resumed, version
        Whether the row came from the cache, and a hash of the engine that made it.

    Examples
    --------
    >>> from engine import GridSpec, InProcess, run_table
    >>> (row,) = run_table(["scope"], {"grid": GridSpec(rows=3)}, executor=InProcess()).rows
    >>> row.model, row.method, row.ibound, str(row.status), row.gap < 1e-6
    ('grid', 'scope', 4, 'done', True)
    """

    index: int
    model: str
    method: str
    ibound: int | None
    status: Status
    lower: float = -math.inf
    upper: float = math.inf
    seconds: float | None = field(default=None, compare=False)
    task: str = "PR"
    exact: bool = False
    estimate: float | None = None
    estimate_is: str | None = None
    probable_lower: float | None = None
    probable_upper: float | None = None
    confidence: float | None = None
    rounds: int | None = None
    moves: int | None = None
    width: int | None = None
    max_region_variables: int | None = None
    table_entries: int | None = None
    memory: int | None = None
    variables: int | None = None
    observed: int | None = None
    error: str | None = None
    notes: tuple[str, ...] = field(default=(), repr=False)
    history: tuple[Progress, ...] = field(default=(), repr=False, compare=False)
    sources: tuple[tuple[str, Settings], ...] = field(default=(), repr=False)
    resumed: bool = field(default=False, repr=False, compare=False)
    version: str = field(default_factory=lambda: ENGINE_VERSION, repr=False)

    @property
    def gap(self) -> float:
        """The interval's width."""
        return gap(self.lower, self.upper)
