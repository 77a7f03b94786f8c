"""The best of all that a `solve` has tried."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from engine.assignments.feasible import explain_zero
from engine.assignments.weights import LogWeight
from engine.bounds.exact import Exact, restored
from engine.bounds.interval import CLOSE_ENOUGH, gap
from engine.bounds.mean_field import MeanField
from engine.bounds.side import Side
from engine.clock import Clock
from engine.model.model import Floats, Model
from engine.model.tasks import MAXIMISING, Assignment
from engine.run.driver import Driver
from engine.run.settings import Settings
from engine.run.steps import Kind, Step
from engine.run.trace import Trace
from engine.search.beam import BeamBounds
from engine.search.marginals import Marginals
from engine.solving.estimates import Probable
from engine.solving.result import Progress, Result, Source

# The history gains an entry once the time has grown by this factor since the last.
_HISTORY_STEP = 1.02


@dataclass
class _Run:
    name: str
    settings: Settings
    kept: bool
    widest: int = 0
    width: int = 0
    entries: int = 0
    memory: int = 0
    steps: list[Step] = field(default_factory=list)
    assignment: Assignment | None = None


class RunPoint(NamedTuple):
    """A run as it was after some step, for a search that ends later."""

    run: _Run
    length: int


class Incumbent:
    """`confidence` is None unless there are probable bounds to report."""

    def __init__(
        self,
        model: Model,
        sides: tuple[Side, ...],
        clock: Clock,
        watcher: Callable[[Progress], None] | None = None,
        confidence: float | None = None,
        task: str = "PR",
    ) -> None:
        self.task, self.marginals = task, Marginals(model) if task == "MAR" else None
        self.assignment: Assignment | None = None
        self.values = {Side.LOWER: -math.inf, Side.UPPER: math.inf}
        self.why_zero: str | None = None
        self._model, self._sides, self._clock, self._watcher = model, sides, clock, watcher
        self._runs: dict[Side, _Run] = {}
        # The run that made the last step.
        self._latest: _Run | None = None
        self._rounds = self._moves = 0
        self._memory_limited = False
        self._marginals: tuple[Floats, ...] | None = None
        self._marginals_upper = math.inf
        self._given: dict[int, int] = {}
        self._exact: Exact | None = None
        self._confidence, self._probable = confidence, Probable()
        self._history: list[Progress] = []
        self._probable_kept = False

    @property
    def gap(self) -> float:
        return gap(self.values[Side.LOWER], self.values[Side.UPPER])

    @property
    def lower_shortfall(self) -> float:
        """How far the lower bound lies below the sampled estimate, or 0 if there is none."""
        sampled = self._probable.estimate
        return 0.0 if sampled is None else gap(self.values[Side.LOWER], sampled)

    @property
    def lacks_marginals(self) -> bool:
        wanted = self.task == "PR" and self.values[Side.UPPER] > -math.inf
        return wanted and self._marginals is None

    def follow(self, name: str, driver: Driver, keep: bool) -> Iterator[Step]:
        """The driver's steps, each noted as it passes. The caller may stop at any of them."""
        run = _Run(name, driver.settings, keep)
        for step in driver.steps():
            self._latest = run
            if keep:
                run.steps.append(step)
            run.settings, run.entries, run.memory = driver.settings, step.entries, step.memory
            if step.order is not None:
                run.width = step.order.width
            if step.change is not None:
                run.widest = max([run.widest, *(len(r.scope) for r in step.change.added)])
            self._rounds += step.kind is Kind.ROUND
            self._moves += (step.kind is Kind.MOVE) * (1 + len(step.others))
            self.why_zero = self.why_zero or step.why_zero
            self._memory_limited |= step.memory_limited
            run.assignment = run.assignment if step.decoded is None else step.decoded
            self._offer(run, step.best_lower, step.best_upper)
            yield step

    def point(self) -> RunPoint:
        """The run that made the last step, as it is now."""
        assert self._latest is not None
        return RunPoint(replace(self._latest), len(self._latest.steps))

    def take_search(
        self, point: RunPoint, found: BeamBounds, known: tuple[int, ...] | None
    ) -> None:
        """A search counts as the run up to `point`, followed by one SEARCH step."""
        if found.lower <= self.values[Side.LOWER] and found.upper >= self.values[Side.UPPER]:
            return
        last = point.run.steps[point.length - 1].searched(found, self._clock.total_elapsed)
        name = f"beam search of width {found.width:,}"
        run = self._extended(point, last, name, known, beam_width=found.width)
        self._offer(replace(run, assignment=found.assignment), found.lower, found.upper)

    def take_mean_field(
        self, point: RunPoint, found: MeanField, known: tuple[int, ...] | None, ibound: int
    ) -> None:
        """It counts as the run up to `point`, followed by one MEAN_FIELD step."""
        if found.lower <= self.values[Side.LOWER]:
            return
        last = point.run.steps[point.length - 1].with_mean_field(found, self._clock.total_elapsed)
        name, limits = f"mean field on {found.blocks:,} blocks", {"block_ibound": ibound}
        run = self._extended(point, last, name, known, block_entries=found.entries, **limits)
        self._offer(replace(run, widest=max(run.widest, found.width + 1)), found.lower, math.inf)

    def _extended(
        self, point: RunPoint, last: Step, name: str, known: tuple[int, ...] | None, **changes: Any
    ) -> _Run:
        """The run up to `point` and then `last`, with the settings that repeat just that."""
        steps = [step for step in point.run.steps[: point.length] if step.kind is not Kind.END]
        counted = Trace(self._model, point.run.settings, steps).counted_settings()
        steps = [replace(steps[0], assignment=known), *steps[1:], last, last.followed_by(Kind.END)]
        settings = replace(counted, assignment=known, **changes)
        return replace(
            point.run, name=f"{name} after the {point.run.name}", settings=settings, steps=steps
        )

    def take_probable(self, probable: Probable) -> None:
        if not self._probable_kept:
            self._probable = probable
            self._report()

    def keep_probable(self) -> None:
        """Take no later probable bounds. To choose among several would add up their risks."""
        self._probable_kept = True

    def take_beliefs(self, driver: Driver) -> None:
        """Estimate the marginals from this run, if it is the first or has the best upper bound."""
        if driver.settings.maximises:
            return
        driver.state.restrict_beliefs()
        settings, bounds = driver.settings, driver.state.bounds
        bound, upper = bounds.get(Side.UPPER) or bounds[Side.LOWER], driver.state.value(Side.UPPER)
        if (upper < self._marginals_upper or self._marginals is None) and math.isfinite(
            bound.value
        ):
            self._marginals = settings.simplified(self._model).marginals(bound.marginals())
            self._marginals_upper, self._given = upper, dict(settings.clamp)

    def take_exact(self, name: str, found: Exact, settings: Settings) -> None:
        """`settings` are those of a run that ends in the same junction tree."""
        self._exact = found = restored(found, settings.simplified(self._model))
        lower = found.value - found.rounding
        if found.marginals is not None:
            self._marginals, self._given = found.marginals, {}
            self.marginals = self.marginals or Marginals(self._model)
            self.marginals.take_exact(found.marginals, found.rounding)
        if found.assignment is not None and self.task == "MAP":
            lower = LogWeight(self._model)(cast(Sequence[int], found.assignment))
        order = found.order
        widest = order.width + bool(order.variables)
        run = _Run(name, settings, False, widest, order.width, order.entries, found.memory)
        self._runs, run.assignment = dict.fromkeys(Side, run), found.assignment
        self._offer(run, lower, found.value + found.rounding)

    def result(self) -> Result:
        clock, last = self._clock, self.progress()
        runs = {side: run for side, run in self._runs.items() if side in self._sides}
        sources = {id(run): self._source(run, clock.stopped) for run in runs.values()}
        named = {side: sources[id(run)] for side, run in runs.items()}
        largest = max(runs.values(), key=lambda run: run.entries)
        zero, estimate_is = last.upper == -math.inf, self._estimate()[1]
        # `auto` ends a little early, when no further pass fits the time.
        has_time = clock.left > (0.1 * clock.elapsed if self._confidence else 0.0)
        marginals, bounds = None if zero else self._marginals, None
        if self.marginals is not None and not (zero or self._given):
            marginals, bounds = self.marginals.estimates(marginals), self.marginals.bounds()
        assignment = self.assignment if Side.LOWER in self._sides else None
        met = self._exact is not None or gap(last.lower, last.upper) < CLOSE_ENOUGH
        return Result(
            lower=last.lower,
            upper=last.upper,
            seconds=clock.elapsed,
            rounds=self._rounds,
            moves=self._moves,
            max_region_variables=max(run.widest for run in runs.values()),
            table_entries=largest.entries,
            memory=largest.memory,
            width=largest.width,
            timed_out=not (has_time or clock.stopped or self._exact),
            interrupted=clock.stopped,
            exact=self._exact is not None,
            why_zero=(self.why_zero or explain_zero(self._model)) if zero else None,
            lower_run=named.get(Side.LOWER),
            upper_run=named.get(Side.UPPER),
            marginals=marginals,
            marginals_exact=self._exact is not None and self._exact.marginals is not None,
            marginals_given=self._given,
            estimate=last.estimate,
            estimate_is=estimate_is,
            estimate_spread=self._probable.spread if estimate_is == "sampled" else None,
            probable_lower=last.probable_lower,
            probable_upper=last.probable_upper,
            confidence=self._confidence,
            history=(*self._history, last),
            task=self.task,
            assignment=assignment,
            optimal=met and assignment is not None,
            marginal_bounds=bounds,
            memory_limited=self._memory_limited and self._confidence is None,
        )

    def _offer(self, run: _Run, lower: float, upper: float) -> None:
        for side, value in ((Side.LOWER, lower), (Side.UPPER, upper)):
            tighter = side.sign * value < side.sign * self.values[side]
            # A later run can beat exact elimination only by its allowance for rounding.
            later = self._exact is not None and run is not self._runs[side]
            if (side not in self._runs or tighter) and not later:
                self.values[side], self._runs[side] = value, run
                self.assignment = run.assignment if side is Side.LOWER else self.assignment
        self._report()

    def _report(self) -> None:
        latest = self._history[-1].seconds if self._history else 0.0
        if self._clock.elapsed > _HISTORY_STEP * latest:
            self._history.append(self.progress())
        if self._watcher is not None:
            self._watcher(self.progress())

    def _interval(self) -> tuple[float, float]:
        """The guaranteed bounds on the sides that were asked for. Z = 0 is always told."""
        lower, upper = (self.values[s] if s in self._sides else s.sign * math.inf for s in Side)
        return lower, -math.inf if self.values[Side.UPPER] == -math.inf else upper

    def progress(self) -> Progress:
        lower, upper = self._interval()
        progress = Progress(lower, upper, self._rounds, self._clock.elapsed, self._estimate()[0])
        if self._confidence is None:
            return progress
        low, high = self._probable_within(lower, upper)
        return progress._replace(probable_lower=low, probable_upper=high)

    def _probable_within(self, lower: float, upper: float) -> tuple[float, float]:
        low, high = max(lower, self._probable.lower), min(upper, self._probable.upper)
        # Probable bounds that contradict each other or the guaranteed ones have failed.
        return (low, high) if low <= high else (lower, upper)

    def _estimate(self) -> tuple[float | None, str | None]:
        lower, upper = self._interval()
        if upper == -math.inf:
            return upper, "exact"
        if self._exact is not None:
            return self._exact.ln_z, "exact"
        if self.task in MAXIMISING:
            return None, None
        if (sampled := self._probable.estimate) is not None:
            low, high = self._probable_within(self.values[Side.LOWER], self.values[Side.UPPER])
            sampled = min(max(sampled, low), high)
            if sampled > -math.inf:
                return sampled, "sampled"
        return ((lower + upper) / 2, "middle") if math.isfinite(upper - lower) else (None, None)

    def _source(self, run: _Run, interrupted: bool) -> Source:
        steps, settings = run.steps, run.settings
        if not run.kept:
            return Source(run.name, settings)
        if steps[-1].kind is not Kind.END:
            steps = [*steps, steps[-1].cut_short(interrupted and run is self._latest)]
        trace = Trace(self._model, settings, steps)
        if not steps[-1].is_whole_end:
            trace = Trace(self._model, trace.counted_settings(), steps)
        return Source(run.name, trace.settings, trace)
