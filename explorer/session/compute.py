"""The work that runs in the pool, and the items that it sends back besides steps."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from engine.bounds.exact import exact, exact_memory
from engine.bounds.interval import interval_text
from engine.errors import InputError, LimitError
from engine.insight.branches import branch_steps
from engine.insight.inspector import Inspector
from engine.machine import cores
from engine.model.model import Model
from engine.model.tasks import posed
from engine.run.driver import run_steps
from engine.run.refine import refined
from engine.run.settings import SETTINGS, Settings
from engine.run.steps import Kind, Step
from engine.runfile.contents import AutoFindings, Runs
from engine.runfile.results import exact_source, runs_of
from engine.sizes import DEFAULT_MEMORY, format_size
from engine.solving.auto.stages import DEFAULT_TIME
from engine.solving.precompile import load_kernels
from engine.solving.result import Progress, Result
from engine.solving.solve import AUTO, solve
from engine.structure.orders import Order, make_order
from engine.worker import STOP_REQUESTED
from explorer.session.graph_layout import GraphLayout, graph_layout
from explorer.session.request import Request
from explorer.session.sources import Source, Subject
from explorer.workers.limits import LIMITS
from explorer.workers.pool import Pool

MAX_STEPS = 200_000
EXACT_MEMORY = 500 * 10**6
EXACT_ENTRIES = 5 * 10**9
# The settings that `auto` takes from a request. It chooses the rest, the rounds included, and
# always simplifies.
AUTO_SETTINGS = [
    name
    for name, setting in SETTINGS.items()
    if not (setting.chosen_by_auto or name in ("strategy", "simplify") or name.endswith("_rounds"))
]
_PROGRESS_SECONDS = 0.25
_MOST_LIVE_POINTS = 300

# At least one more than a single visitor can keep busy.
WORKERS = Pool(min(max(cores(), 4), 8), preload=__name__)


@dataclass(frozen=True)
class AutoSoFar:
    """What `auto` has `found` on the model of that `title`, in part of its `seconds`."""

    title: str
    seconds: float
    found: AutoFindings
    task: str = "PR"

    def after(self, earlier: "AutoSoFar | None") -> "AutoSoFar":
        """With the history of `earlier` first. A long one is thinned, since it is drawn often."""
        before = earlier.found.history if earlier else ()
        before = before[::2] if len(before) > _MOST_LIVE_POINTS else before
        return replace(self, found=replace(self.found, history=before + self.found.history))


@dataclass(frozen=True)
class Status:
    """What a job is doing before its first step. With `has_runs`, stopping it early still gives
    runs. `auto` then holds its latest progress.
    """

    text: str
    has_runs: bool = False
    auto: AutoSoFar | None = None


@dataclass(frozen=True)
class Begun:
    """The first item of a run: its model, its accepted settings and its first step.

    `interval`, `exact` and `auto` come from a run file or from `auto`, as in `Runs`. `note` is for
    the visitor.
    """

    subject: Subject
    graph_layout: GraphLayout
    settings: Settings
    step: Step
    name: str = ""
    interval: tuple[float, float] | None = None
    exact: float | None = None
    note: str = ""
    auto: AutoFindings | None = None


class ExactValue(NamedTuple):
    """The exact value of a run's task, or in `no_exact` why it was not computed."""

    exact: float | None
    no_exact: str | None = None


# A run's name, its settings and its steps.
Played = tuple[str, Settings, Iterable[Step]]


def compute_subject(source: Source) -> Iterator[Subject]:
    yield source()


def compute_run(request: Request) -> Iterator[Status | Begun | Step]:
    yield Status("Reading the model")
    subject = request.source()
    settings = request.settings_for(subject.model)
    if settings.strategy == AUTO:
        yield from _compute_auto(subject, settings)
        return
    yield Status("Loading the kernels (a first start compiles them)")
    load_kernels(settings, subject.model)
    yield Status("Ordering the variables")
    yield from play(subject, [("", settings, run_steps(subject.model, settings))])


def compute_branch(
    subject: Subject, drawn: GraphLayout, name: str, settings: Settings, order: Order
) -> Iterator[Begun | Step]:
    """The items of a branch. None is sent until the visitor's last move has been made, so a refused
    move adds no run.
    """
    load_kernels(settings, subject.model)
    steps, shared, moves = branch_steps(subject.model, settings, order), [], 0
    for step in steps:
        shared.append(step)
        if (moves := moves + (step.kind is Kind.MOVE)) > settings.moves[-1][0]:
            break
    yield from play(subject, [(name, settings, chain(shared, steps))], drawn)


def compute_refined(
    begun: Begun, recording: Callable[[], Inspector], width: int
) -> Iterator[Begun | Step]:
    """The items of the recorded run with a search added. `begun` has all but its settings."""
    trace = refined(recording().trace, width)
    yield replace(begun, settings=trace.settings, step=trace[0])
    yield from trace.steps[1:]


def play(
    subject: Subject, runs: Sequence[Played], drawn: GraphLayout | None = None
) -> Iterator[Begun | Step]:
    """The items of several runs of one model, one run after the other: a `Begun`, and then its
    steps.
    """
    for name, settings, played in runs:
        first = next(steps := iter(played))
        drawn = drawn or graph_layout(subject.model, subject.unedited.model)
        yield Begun(subject, drawn, settings, first, name)
        yield from limited(steps)


def play_recorded(
    subject: Subject, runs: Runs, played: Sequence[Played] = (), note: str = ""
) -> Iterator[Begun | Step]:
    """The items of recorded `runs`. `played`, if given, replaces their settings and steps."""
    played = played or [(name, t.settings, t.steps) for name, t in runs.traces.items()]
    for item in play(subject, played):
        if isinstance(item, Begun):
            item = replace(
                item, interval=runs.interval, exact=runs.exact, note=note, auto=runs.auto
            )
        yield item


def _compute_auto(subject: Subject, settings: Settings) -> Iterator[Status | Begun | Step]:
    """`solve` reports by calling back, so it runs on a thread while this one passes that on."""
    model, stop = subject.model, threading.Event()
    latest = deque([Progress(-math.inf, math.inf, 0)], maxlen=1)
    given = {field: getattr(settings, field) for field in AUTO_SETTINGS}

    def search() -> tuple[Result, Runs]:
        result = solve(model, on_progress=latest.append, stop=stop, **given)
        runs = runs_of(result, model, stop=stop, memory=min(DEFAULT_MEMORY, LIMITS.tables))
        return result, runs

    with ThreadPoolExecutor(1) as thread:
        solving = thread.submit(search)
        try:
            while wait([solving], _PROGRESS_SECONDS).not_done:
                if STOP_REQUESTED.is_set():
                    stop.set()
                now, what = latest[0], "auto is stopping" if stop.is_set() else "auto"
                found = AutoFindings((now,), settings.confidence)
                so_far = AutoSoFar(
                    subject.title, settings.time or DEFAULT_TIME, found, settings.task
                )
                begun = any(map(math.isfinite, now[:2]))
                yield Status(
                    f"{what}: {interval_text(*now[:2], settings.task)}",
                    begun,
                    so_far if begun else None,
                )
        finally:
            stop.set()
    result, runs = solving.result()
    note = (
        f"{'Cancelled after' if result.interrupted else 'In'} {result.seconds:.1f} s, auto found "
    )
    note += interval_text(result.lower, result.upper, settings.task)
    source = exact_source(result)
    note += f" by {source.name}." if source else "."
    if source and source.name not in runs.traces:
        note += " That has no steps, so another run is shown in its place."
    note += f" {result.why_zero}" if result.why_zero else ""
    note += " Each bound has a run of its own, under Runs." * (len(runs.traces) > 1)
    # Marginals by exact elimination are repeated as a run for ln Z, which has the same steps.
    asked: dict[str, Any] = {"task": settings.task, "query": settings.query}
    played = [(name, replace(t.settings, **asked), t.steps) for name, t in runs.traces.items()]
    yield from play_recorded(subject, runs, played, note)


def limited(steps: Iterable[Step]) -> Iterator[Step]:
    for count, step in enumerate(steps, 1):
        if count == MAX_STEPS:
            raise LimitError(
                f"The explorer keeps at most {MAX_STEPS:,} steps, so the run stops here. "
                "Ask for fewer rounds."
            )
        yield step


def compute_exact(model: Model, settings: Settings) -> Iterator[ExactValue]:
    yield solve_exactly(model, settings)


def solve_exactly(model: Model, settings: Settings) -> ExactValue:
    """The value that runs with `settings` bound, unless it would take too much memory or time."""
    try:
        return ExactValue(_exact_within_limits(model, *question_of(settings)))
    except InputError as error:
        return ExactValue(None, str(error))


def question_of(settings: Settings) -> tuple[str, frozenset[int]]:
    """The task and query of the value that a run bounds. Under MAR that is ln Z, as under PR."""
    return (settings.task, frozenset(settings.query)) if settings.maximises else ("PR", frozenset())


def _exact_within_limits(model: Model, task: str, query: frozenset[int]) -> float:
    order = make_order(asked := posed(model, task, tuple(query)))
    needed, memory = exact_memory(asked, order), min(EXACT_MEMORY, LIMITS.tables)
    limits: tuple[tuple[int, int, Callable[[int], str]], ...] = (
        (needed, memory, format_size),
        (order.entries, EXACT_ENTRIES, "{:,} entries".format),
    )
    for cost, most, text in limits:
        if cost > most:
            raise LimitError(f"At width {order.width} it needs {text(cost)}, past {text(most)}.")
    return exact(model, order, memory, task=task, query=query).value
