"""A comparison's work in the pool. One process does it all, so timed runs never compete."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.bounds.interval import gap
from engine.errors import InputError
from engine.model.model import Model
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Step
from engine.solving.precompile import load_kernels
from engine.solving.solve import AUTO
from explorer.session.compute import Begun, ExactValue, play, solve_exactly
from explorer.session.request import Request, with_numbered_query
from explorer.session.sources import Source, Subject

# The sweep goes this far past the largest i-bound that is compared, up to the limit.
_FURTHER, _LAST_IBOUND = 2, 16
_STEPS_PER_REPORT = 100


class VariantTask(NamedTuple):
    """A run to compare. An earlier job may have `finished` it, and found some of its `gaps`."""

    request: Request
    finished: bool
    gaps: Mapping[int, float]


@dataclass(frozen=True)
class Timed:
    """A step of variant `rank`, and the CPU seconds that the engine took to reach it."""

    rank: int
    item: Begun | Step
    seconds: float


@dataclass(frozen=True)
class Swept:
    """The final gap of variant `rank` at one i-bound."""

    rank: int
    ibound: int
    gap: float


@dataclass(frozen=True)
class Refused:
    """A variant's run failed. With an `ibound`, only its sweep did, and ends there."""

    rank: int
    error: str
    ibound: int | None = None


@dataclass(frozen=True)
class Busy:
    """Progress. `done` is a share of the whole job, and `rank` the current variant, if any."""

    text: str
    done: float
    rank: int | None = None


Item = Subject | Timed | Swept | Refused | ExactValue | Busy


def gap_of(step: Step) -> float:
    """Between the tightest bounds so far, without the digits that are rounding error."""
    return round(gap(step.best_lower, step.best_upper), 9)


def compute_comparison(
    source: Source, entries: Sequence[VariantTask], solved: bool
) -> Iterator[Item]:
    """The runs, the exact value unless it is `solved`, and then each at other i-bounds."""
    yield (subject := source())
    model = subject.model
    largest = max((entry.request.settings.ibound or 0 for entry in entries), default=0)
    ibounds = range(1, min((largest or _LAST_IBOUND) + _FURTHER, _LAST_IBOUND) + 1)
    share = 1 / max(len(entries) * (1 + len(ibounds)), 1)
    sweeping: dict[int, tuple[Settings, dict[int, float]]] = {}
    for rank, (request, finished, known) in enumerate(entries):
        yield Busy("", rank * share, rank)
        try:
            settings, gaps = request.settings_for(model), dict(known)
            if not finished:
                for timed in _timed_run(rank, subject, settings):
                    yield timed
                if settings.ibound and not settings.moves and isinstance(timed.item, Step):
                    gaps[settings.ibound] = gap_of(timed.item)
                    yield Swept(rank, settings.ibound, gaps[settings.ibound])
            if settings.side == "both":
                sweeping[rank] = settings, gaps
        except InputError as error:
            yield Refused(rank, str(error))
    if not solved:
        yield Busy("the exact value", len(entries) * share)
        yield _solved(model, entries[0].request)
    for ibound in ibounds:
        for rank, (settings, gaps) in list(sweeping.items()):
            done = (ibound * len(entries) + rank) * share
            try:
                if ibound not in gaps:
                    steps = run_steps(model, replace(settings, ibound=ibound, moves=()))
                    for count, step in enumerate(steps):  # noqa: B007
                        if count % _STEPS_PER_REPORT == 0:
                            yield Busy(f"at i-bound {ibound}, step {count:,}", done, rank)
                    gaps[ibound] = gap_of(step)
                    yield Swept(rank, ibound, gaps[ibound])
                if gaps[ibound] == 0:
                    del sweeping[rank]
            except InputError as error:
                yield Refused(rank, str(error), ibound)
                del sweeping[rank]


def _solved(model: Model, request: Request) -> ExactValue:
    try:
        return solve_exactly(model, with_numbered_query(request.settings, model))
    except InputError as error:
        return ExactValue(None, str(error))


def _timed_run(rank: int, subject: Subject, settings: Settings) -> Iterator[Timed]:
    """The clock runs only inside the engine: not while kernels load, nor while steps are sent.

    It counts CPU time, since the page is being drawn on the same cores while the first run goes.
    """
    if settings.strategy == AUTO:
        raise InputError(f"{AUTO} makes several runs of its own. Choose one strategy to compare.")
    load_kernels(settings, subject.model)
    seconds = 0.0

    def clocked() -> Iterator[Step]:
        nonlocal seconds
        start = time.process_time()
        for step in run_steps(subject.model, settings):
            seconds += time.process_time() - start
            yield step
            start = time.process_time()

    for item in play(subject, [("", settings, clocked())]):
        yield Timed(rank, item, seconds)
