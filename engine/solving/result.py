"""What `solve` returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.bounds.interval import gap_text, interval_text
from engine.display import Brief, Displayed, counted
from engine.model.model import Floats
from engine.model.tasks import Assignment
from engine.run.settings import Settings
from engine.run.trace import Trace
from engine.sizes import format_size


class Source(NamedTuple):
    """The run behind a bound: in words, the settings that repeat it, and its steps if kept.

    If a search gave the bound, the settings have its `beam_width`.
    """

    name: str
    settings: Settings
    trace: Trace | None = None


class Progress(NamedTuple):
    """The tightest guaranteed bounds after so many `seconds`, and what sampling says by then.

    The last three fields are as in `Result`.
    """

    lower: float
    upper: float
    rounds: int
    seconds: float = 0.0
    estimate: float | None = None
    probable_lower: float | None = None
    probable_upper: float | None = None


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    """The tightest bounds found, in natural logs, and what they cost.

    `seconds` leaves out loading the compiled kernels. `rounds` and `moves` count all runs. The
    sizes are those of the larger run behind a bound, and `width` is that of its order.
    `memory_limited` says that the memory limit ruled out moves that the i-bound allows. It is never
    set by `auto`, which chooses its sizes to suit the memory.

    `exact` says that exact elimination gave the bounds, which then differ only by an allowance for
    rounding. `marginals[v]` estimates p(x_v | evidence) from beliefs, with no guarantee, unless
    `marginals_exact`. They are None if Z = 0, for which `why_zero` gives the reason, and if no
    finite bound had beliefs to give. If they come from a run that clamped variables, they are
    also conditional on those: `marginals_given` has each such variable's state.

    Under the task `MAR`, the estimates come from search, and `marginal_bounds[v]` has a guaranteed
    row [low, high] for each state. Under any other task it is None, unless the marginals are exact.

    Under `MAP` and `MMAP`, the bounds lie around the largest value and not ln Z. `assignment` is
    the best one found, with None for a summed variable. `lower` is its log weight, or for `MMAP` a
    lower bound on its log sum. `optimal` says that the bounds meet, within 1e-6 or by exact
    elimination. These tasks have no marginals, and no estimate but an exact one.

    Of the numbers on the task's value, only `lower` and `upper` are guaranteed. `estimate` lies
    between them, and `estimate_is` says what it is: the `"exact"` value, which is −inf if Z = 0;
    `"sampled"`, the log of an unbiased estimate of Z, kept within all four bounds; or the
    interval's `"middle"`. Both are None if there is none of these. `estimate_spread` is the
    standard deviation, in nats, of the passes that a sampled estimate is the mean of.

    From `auto`, `probable_lower` and `probable_upper` hold together with probability `confidence`.
    `history` has the progress against time. Its last entry has the final bounds.
    """

    lower: float
    upper: float
    seconds: float
    rounds: int
    moves: int
    max_region_variables: int
    table_entries: int
    memory: int
    width: int
    timed_out: bool
    interrupted: bool
    exact: bool
    why_zero: str | None
    lower_run: Source | None = field(repr=False)
    upper_run: Source | None = field(repr=False)
    marginals: tuple[Floats, ...] | None = field(repr=False)
    marginals_exact: bool
    marginals_given: dict[int, int]
    estimate: float | None
    estimate_is: str | None
    estimate_spread: float | None
    probable_lower: float | None
    probable_upper: float | None
    confidence: float | None
    history: tuple[Progress, ...] = field(repr=False)
    task: str = "PR"
    assignment: Assignment | None = field(default=None, repr=False)
    optimal: bool = False
    marginal_bounds: tuple[Floats, ...] | None = field(default=None, repr=False)
    memory_limited: bool = False

    def _brief(self) -> Brief:
        rows = [("gap", gap_text(self.lower, self.upper) + ", by exact elimination" * self.exact)]
        low, high = self.probable_lower, self.probable_upper
        if low is not None and high is not None and (low, high) != (self.lower, self.upper):
            label = f"{100 * (self.confidence or 0):.14g}% probable"
            rows.append((label, f"{interval_text(low, high, self.task)}, not guaranteed"))
        if self.estimate_is == "sampled":
            rows.append(("estimate", f"{self.estimate:z.3f}, not guaranteed".replace("-", "−")))
        rows += [("Z = 0", self.why_zero)] if self.why_zero else []
        sources = {"lower bound by": self.lower_run, "upper bound by": self.upper_run}
        rows += [(label, source.name) for label, source in sources.items() if source]
        work = f"{counted(self.moves, 'move')}, {counted(self.rounds, 'round')}"
        end = ", interrupted" if self.interrupted else ", to the time limit" * self.timed_out
        rows.append(("work", f"{work}, {self.seconds:.3g} s{end}"))
        size = format_size(self.memory) + ", held back by the memory limit" * self.memory_limited
        rows.append(("table entries", f"{self.table_entries:,}, in {size}"))
        return Brief(interval_text(self.lower, self.upper, self.task), rows)
