"""What is being compared, and the results so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from engine.errors import InputError
from engine.run.settings import Settings
from explorer.pages.compare.compute import (
    Busy,
    Item,
    Refused,
    Swept,
    Timed,
    VariantTask,
    compute_comparison,
)
from explorer.session.compute import WORKERS, Begun, ExactValue, question_of
from explorer.session.jobs import JobSlot
from explorer.session.request import Request
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.sources import Source, Subject

# Each variant goes by one of these, in the table and on its curves.
LETTERS = "ABCDEF"
_RIVALS = ("mi", "scope", "merge-score")


@dataclass(frozen=True)
class Variant:
    """A compared run: a name and settings. `own_order` is typed text, as in a `Request`."""

    name: str
    settings: Settings
    own_order: str | None = None

    def request(self, source: Source) -> Request:
        return Request(source, self.settings, self.own_order)

    def portable(self) -> "Variant":
        """This variant without its own order, assignment, clamps, moves and query, so that it
        suits any model. Marginal MAP then becomes MAP.

        If any is removed, the name is reset too, since it may have described them.
        """
        order = self.settings.order if isinstance(self.settings.order, str) else Settings.order
        anywhere = replace(self.settings, order=order, assignment=None, clamp=(), moves=())
        task = "MAP" if anywhere.task == "MMAP" else anywhere.task
        anywhere = replace(anywhere, task=task, query=())
        if anywhere == self.settings and self.own_order is None:
            return self
        return Variant(usual_name(anywhere), anywhere)


def with_task_of(settings: Settings, variants: Sequence[Variant]) -> tuple[Variant, ...]:
    """`variants` with the task and the query of `settings`."""
    asked: dict[str, Any] = {"task": settings.task, "query": settings.query}
    return tuple(replace(each, settings=replace(each.settings, **asked)) for each in variants)


def usual_name(settings: Settings) -> str:
    """The name of a run that the visitor has not named."""
    return settings.strategy + " with your moves" * bool(settings.moves)


@dataclass(frozen=True)
class ComparisonSetup:
    """The model and the variants to compare on it."""

    source: Source
    variants: tuple[Variant, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.variants) <= len(LETTERS):
            raise InputError(f"A comparison takes from 2 to {len(LETTERS)} runs.")
        if len({question_of(variant.settings) for variant in self.variants}) > 1:
            raise InputError("The runs of a comparison must have the same task and query.")

    @property
    def settings(self) -> Settings:
        """The first run's, whose task is that of all."""
        return self.variants[0].settings


def rivals(settings: Settings, own_order: str | None = None) -> tuple[Variant, ...]:
    """`settings`, and the same under two other strategies."""
    others = [name for name in _RIVALS if name != settings.strategy][:2]
    # The schedule of `manual` is nobody's choice, so it does not pass to the others.
    schedule = Settings.schedule if settings.strategy == "manual" else settings.schedule
    shared = replace(settings, schedule=schedule, moves=())
    every = [settings, *(replace(shared, strategy=name) for name in others)]
    return tuple(Variant(usual_name(each), each, own_order) for each in every)


@dataclass(eq=False)
class VariantResult:
    """`seconds[i]` is the time up to step i, and `gaps` holds the final gap by i-bound."""

    variant: Variant
    run: Run | None = None
    seconds: list[float] = field(default_factory=list)
    gaps: dict[int, float] = field(default_factory=dict)
    error: str | None = None
    sweep_end: Refused | None = None

    @property
    def finished(self) -> bool:
        return self.run is not None and self.run.finished


class ComparisonState:
    """A comparison and its results so far. `session` runs the work, and triggers `changed`.

    A new comparison replaces the present one once its model is read, so a refused model changes
    nothing. If the model is the same, finished runs are kept.
    """

    def __init__(self, session: Session) -> None:
        self.comparison: ComparisonSetup | None = None
        self.subject: Subject | None = None
        self.outcomes: list[VariantResult] = []
        self.solved: ExactValue | None = None
        self.busy: Busy | None = None
        self.complete = False
        self._session = session
        self.job = JobSlot(session.jobs, self._ended)

    def start(self, comparison: ComparisonSetup, remarks: str = "") -> None:
        self.stop()
        same = self.comparison is not None and self.comparison.source is comparison.source
        kept = {o.variant: o for o in self.outcomes if same and o.finished}
        outcomes = [kept.pop(c, VariantResult(c)) for c in comparison.variants]
        entries = [
            VariantTask(o.variant.request(comparison.source), o.finished, dict(o.gaps))
            for o in outcomes
        ]
        before = self.comparison and question_of(self.comparison.settings)
        solved = self.solved if same and before == question_of(comparison.settings) else None
        work = partial(compute_comparison, comparison.source, entries, solved is not None)
        take = partial(self._take, comparison, outcomes, solved)
        self.busy = Busy("once a worker is free" if WORKERS.full else "the model", 0.0)
        self.job.submit(work, take)
        self._session.tell(remarks)

    def stop(self) -> None:
        self.job.cancel()
        self.busy = None

    def _take(
        self,
        comparison: ComparisonSetup,
        outcomes: Sequence[VariantResult],
        solved: ExactValue | None,
        item: Item,
    ) -> None:
        match item:
            case Subject():
                self.comparison, self.subject, self.complete = comparison, item, False
                self.outcomes, self.solved = list(outcomes), solved
            case Timed(rank, step, seconds):
                outcome = outcomes[rank]
                if isinstance(step, Begun):
                    outcome.run = Run(step)
                elif outcome.run is not None:
                    outcome.run.extend([step])
                outcome.seconds.append(seconds)
            case Swept(rank, ibound, gap):
                outcomes[rank].gaps[ibound] = gap
            case Refused(rank, error, None):
                outcomes[rank].error = error
            case Refused(rank):
                outcomes[rank].sweep_end = item
            case ExactValue():
                self.solved = item
            case Busy():
                self.busy = item
        for run in (outcome.run for outcome in self.outcomes):
            if run is not None and self.solved is not None:
                run.set_exact(self.solved)

    def _ended(self, error: str | None) -> None:
        self.busy = None
        if error is None:
            self.complete = True
        else:
            self._session.refuse(error)
