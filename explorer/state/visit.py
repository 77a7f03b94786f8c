"""What one visitor is looking at: runs of one model, a step of one, and the work under way."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

from engine.errors import InputError
from engine.formats.files import File
from engine.run.steps import Kind, Step
from engine.run.trace import Trace
from engine.structure.moves import Move
from explorer.state.common import key_of, run_once
from explorer.state.frame import Frame, Selection
from explorer.state.jobs import (
    WORKERS,
    Begun,
    Stage,
    compute_branch,
    compute_exact,
    compute_run,
    play,
)
from explorer.state.keeping import compute_opened, compute_restored
from explorer.state.request import Request
from explorer.state.run import Run, Unit
from explorer.state.sources import Source, Subject
from explorer.state.stops import Stop, find_stop
from explorer.state.workers import Ended, Job, Pool, Work

MAX_RUNS = 6


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False


class Place(NamedTuple):
    """A run among several, and a step of it. With none, the run's own first interesting one."""

    rank: int = 0
    step: int | None = None


_OPENING = Place()


class _Ask(NamedTuple):
    """Work that gives runs: for a `request`, as a branch of `parent`, or else from a recording."""

    work: Work
    stage: str
    request: Request | None = None
    parent: Run | None = None
    place: Place = _OPENING

    @property
    def recorded(self) -> bool:
        return self.request is None and self.parent is None


class Visit:
    """All methods run on the visitor's own thread, to which `post` hands a call from any other.

    A requested run replaces the current one only when its first step arrives, so a refusal
    leaves the current run as it was. Each change ends with a call to the `listeners`.

    `run` is the one on show among `runs`: an original and its branches, or the runs of `auto`.
    `request` is what gave them, unless they were recorded.
    """

    def __init__(self, post: Callable[[Callable[[], None]], object]) -> None:
        self.run: Run | None = None
        self.runs: list[Run] = []
        self.request: Request | None = None
        self.index = 0
        self.unit = Unit.ROUND
        self.selection = Selection()
        self.notice: Notice | None = None
        # What the requested run is busy with, until its first step arrives.
        self.stage: str | None = None
        self.listeners: list[Callable[[], None]] = []
        self._post = post
        self._requested: Job | None = None
        # The jobs that still send steps, and the run that each is at.
        self._stepping: dict[Job, Run] = {}
        self._solving: Job | None = None
        self._jobs: WeakSet[Job] = WeakSet()
        self._lasting: WeakSet[Job] = WeakSet()
        self._asks: WeakKeyDictionary[Job, _Ask] = WeakKeyDictionary()
        # What `pause` cut short: the work for some runs, and the exact value.
        self._paused: _Ask | None = None
        self._unsolved = False
        self._place = _OPENING
        # Where the cursor belongs as the run grows, until the visitor moves it.
        self._landing: Callable[[Run], int] | None = None

    @property
    def frame(self) -> Frame | None:
        return None if self.run is None else Frame(self.run, self.index, self.selection)

    @property
    def computing(self) -> bool:
        """Whether more steps of any run are coming."""
        return bool(self._stepping)

    @property
    def growing(self) -> Run | None:
        """The newest run that is still being computed."""
        return next(reversed(self._stepping.values()), None)

    @property
    def paused(self) -> bool:
        """Whether `resume` has runs to compute."""
        return self._paused is not None

    @property
    def opening(self) -> bool:
        """Whether recorded runs are still to come."""
        asks = (self._asks[job] for job in (self._requested, *self._stepping) if job)
        return any(ask.recorded for ask in (*asks, self._paused) if ask)

    @property
    def step_meant(self) -> int:
        """The step on show, or the one that was asked for while the run has yet to reach it."""
        waiting = self._landing is not None and (self.computing or self.paused)
        return self._place.step if waiting and self._place.step is not None else self.index

    def start(self, request: Request, place: Place = _OPENING) -> None:
        work = partial(compute_run, request)
        self._request(_Ask(work, "Starting the engine", request, place=place))

    def open_file(self, file: File) -> None:
        """Show the runs of a run file in place of the present ones."""
        self._request(_Ask(partial(compute_opened, file), "Opening the run file"))

    def restore(self, text: str, source: Source | None, place: Place) -> None:
        """Show the runs that the browser kept."""
        work = partial(compute_restored, text, source)
        self._request(_Ask(work, "Restoring your work", place=place))

    def open(self, traces: Sequence[tuple[str, Trace]], title: str) -> None:
        """Show recorded runs of one model, each with its name, in place of the present ones."""
        try:
            subject = Subject(title, traces[0][1].model)
        except InputError as error:
            self.tell(Notice(str(error), is_error=True))
        else:
            runs = [(name, trace.settings, trace.steps) for name, trace in traces]
            self._request(_Ask(partial(play, subject, runs), "Opening the runs"))

    def branch(self, index: int, move: Move) -> None:
        """Add a run that is the present one up to step `index`, and then makes `move`."""
        if (run := self.run) is None:
            return
        trace, names = run.trace, run.model.names
        # A search under a time limit might find another assignment the second time.
        settings = replace(trace.branch(index, move), assignment=trace[0].assignment)
        if run.name != run.settings.strategy and not run.settings.moves:
            # Another program made this run, and may have ordered the variables its own way.
            settings = replace(settings, order=trace.order.variables)
        added = "a join" if move.variable is None else names[move.variable]
        name = f"move {settings.moves[-1][0] + 1:,}: {added} in {names[move.bucket]}"
        work = partial(compute_branch, run.subject, run.sketch, name, settings)
        self._request(_Ask(work, "Branching", parent=run))

    def show(self, rank: int) -> None:
        """Turn to another of `runs`, at the same step if it has one."""
        if rank in range(len(self.runs)):
            self.run, self.selection = self.runs[rank], Selection()
        self.seek(self.index)

    def run_to(self, stop: Stop) -> None:
        try:
            if (frame := self.frame) is not None:
                self.index, self._landing, self.notice = find_stop(frame, stop), None, None
        except InputError as error:
            self.notice = Notice(str(error))
        self.changed()

    def cancel(self) -> None:
        """Give up the requested run, or if there is none, stop the current ones where they are."""
        if self._requested is not None:
            self._drop_request()
        else:
            self._stop_run()
        self.changed()

    def pause(self) -> None:
        """Stop all work but the lasting, until `resume`."""
        if self._requested is not None:
            self._paused = self._asks[self._requested]
        elif self._stepping and self.run is not None:
            step = self.step_meant if self._landing is None or self._place.step else None
            rank = self.runs.index(self.run) if self._landing is None else self._place.rank
            self._paused = self._asks[next(iter(self._stepping))]._replace(place=Place(rank, step))
        self._unsolved |= self._solving is not None
        self._drop_request()
        self._stop_run()
        for job in set(self._jobs) - set(self._lasting):
            job.cancel()

    def resume(self) -> None:
        if self._unsolved and self.run is not None:
            self._solve(self.run)
        if self._paused is not None:
            notice = self.notice
            self._request(self._paused)
            self.notice = notice
        self.changed()

    def close(self) -> None:
        self._drop_request()
        self._stop_run()
        for job in self._jobs:
            job.cancel()

    def tell(self, notice: Notice | None) -> None:
        self.notice = notice
        self.changed()

    def seek(self, index: int) -> None:
        """Go to a step, or to the nearer end if there is no such step."""
        if self.run is not None:
            self.index, self._landing = min(max(index, 0), self.run.last), None
        self.changed()

    def advance(self, presses: int) -> None:
        self.seek(self.run.stop_from(self.index, self.unit, presses) if self.run else 0)

    def set_unit(self, unit: Unit) -> None:
        self.unit = unit
        self.changed()

    def select(self, selection: Selection) -> None:
        """Selecting what is selected clears it, as does a click on a run that has just gone."""
        known = self.run is not None and (
            selection.region in self.run.regions
            or selection.variable in range(len(self.run.model.domains))
        )
        self.selection = selection if known and selection != self.selection else Selection()
        self.changed()

    def submit(
        self,
        pool: Pool,
        work: Work,
        take: Callable[[Job, Any], None],
        lasting: bool = False,
        **options: Any,
    ) -> Job:
        """Run `work` until the visit closes, and hand its items to `take` on our own thread.

        `lasting` work is short, and goes on through a pause. The options are those of `Job`.
        """
        # Posted calls may run out of order, so the items wait in a queue of their own.
        waiting: deque[Any] = deque()

        def receive() -> None:
            if waiting and not job.cancelled.is_set():
                while waiting:
                    take(job, waiting.popleft())
                if self._landing is not None and self.run is not None:
                    self.index = self._landing(self.run)
                self.changed()

        def deliver(items: list[Any]) -> None:
            waiting.extend(items)
            self._post(receive)

        self._jobs.add(job := Job(work, deliver, id(self), **options))
        if lasting:
            self._lasting.add(job)
        run_once(pool, job)
        return job

    def _request(self, ask: _Ask) -> None:
        self._drop_request()
        self.stage = "Waiting for a free worker" if WORKERS.full else ask.stage
        self.notice = self._paused = None
        kept = {run.job for run in self.runs} if ask.parent else set()
        holds = sum(job.size for job in kept if job is not None)
        key = ask.request and key_of(ask.request)
        self._requested = self.submit(WORKERS, ask.work, self._take_run, key=key, holds=holds)
        self._asks[self._requested] = ask
        self.changed()

    def _take_run(self, job: Job, item: Stage | Begun | Step | Ended) -> None:
        match item:
            case Step() if job in self._stepping:
                self._stepping[job].extend([item])
            case Stage(text):
                self.stage = text
            case Begun() if job is self._requested:
                self._begin(job, Run(item))
            case Begun():
                self._add(job, Run(item))
                if self._landing is not None and len(self.runs) - 1 == self._place.rank:
                    self.run = self.runs[-1]
            case Ended(error):
                if job is self._requested:
                    self._drop_request()
                elif (run := self._stepping.pop(job, None)) and error is not None:
                    self.run, self._landing = run, lambda run: run.last
                    self.selection, run.failure = Selection(), error
                    error = f"After step {run.last:,}: {error}"
                if error is not None:
                    self.notice = Notice(error, is_error=True)

    def _begin(self, job: Job, run: Run) -> None:
        ask = self._asks[job]
        parent, self._place = ask.parent, ask.place
        if parent is None:
            self._stop_run()
            self.runs, self.request, self._landing = [], ask.request, lambda run: run.opening
            self._solve(run, job.key)
            if run.subject.notes:
                self.notice = Notice(" ".join(run.subject.notes))
        else:
            self._landing = _own_move
        if (step := ask.place.step) is not None:
            self._landing = lambda run: min(step, run.last)
        self._add(job, run)
        for old in self.runs[:-1]:
            if parent and old is not parent and old.settings == run.settings and not old.finished:
                self._remove(old)
        extends = parent and run.manual and run.settings.moves[:-1] == parent.settings.moves != ()
        if parent and extends and parent in self.runs:
            # It only carries on from there, and a run for each move would flood the list.
            self._remove(parent)
        if parent and len(self.runs) > MAX_RUNS:
            self._remove(next(old for old in self.runs[1:] if old is not parent))
        self.run, self.index, self.selection = run, 0, Selection()
        self._requested = self.stage = None

    def _add(self, job: Job, run: Run) -> None:
        if self.runs:
            run.exact, run.no_exact = self.runs[0].exact, self.runs[0].no_exact
        self.runs.append(run)
        self._stepping[job], run.job = run, job

    def _remove(self, run: Run) -> None:
        self.runs.remove(run)
        for job in [job for job, growing in self._stepping.items() if growing is run]:
            job.cancel()
            del self._stepping[job]

    def _solve(self, run: Run, key: Hashable = None) -> None:
        for old in self.runs:
            old.no_exact = None
        work, key = partial(compute_exact, run.model), key and (key, "exact")
        self._solving = self.submit(WORKERS, work, self._take_exact, key=key)
        self._unsolved = False

    def _take_exact(self, job: Job, item: float | Ended) -> None:
        for run in self.runs:
            if isinstance(item, Ended):
                run.no_exact, self._solving = item.error, None
            else:
                run.exact = item

    def _drop_request(self) -> None:
        if self._requested is not None:
            self._requested.cancel()
        self._requested = self.stage = None

    def _stop_run(self) -> None:
        for job in filter(None, (*self._stepping, self._solving)):
            job.cancel()
        for run in self.runs:
            if self._solving is not None and run.exact is None:
                run.no_exact = "It was cancelled with the run."
        self._stepping, self._solving = {}, None

    def changed(self) -> None:
        for listener in self.listeners:
            listener()


def _own_move(run: Run) -> int:
    """The user's last move, or in a manual run the step at which they can make the next."""
    moves, number = run.indices[Kind.MOVE], run.settings.moves[-1][0]
    if number >= len(moves):
        return run.last
    return run.turn(moves[number]) if run.manual else moves[number]
