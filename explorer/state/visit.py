"""What one visitor is looking at: runs of one model, a step of one, and the work under way."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakSet

from engine.errors import InputError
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
from explorer.state.request import Request
from explorer.state.run import Run, Unit
from explorer.state.sources import Subject
from explorer.state.stops import Stop, find_stop
from explorer.state.workers import Ended, Job, Pool, Work

MAX_RUNS = 6


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False


class Visit:
    """All methods run on the visitor's own thread, to which `post` hands a call from any other.

    A requested run replaces the current one only when its first step arrives, so a refusal
    leaves the current run as it was. Each change ends with a call to the `listeners`.

    `run` is the one on show among `runs`: an original and its branches, or the runs of `auto`.
    """

    def __init__(self, post: Callable[[Callable[[], None]], object]) -> None:
        self.run: Run | None = None
        self.runs: list[Run] = []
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

    def start(self, request: Request) -> None:
        self._request(partial(compute_run, request), "Starting the engine", key=key_of(request))

    def open(self, traces: Sequence[tuple[str, Trace]], title: str) -> None:
        """Show recorded runs of one model, each with its name, in place of the present ones."""
        try:
            subject = Subject(title, traces[0][1].model)
        except InputError as error:
            self.tell(Notice(str(error), is_error=True))
        else:
            runs = [(name, trace.settings, trace.steps) for name, trace in traces]
            self._request(partial(play, subject, runs), "Opening the runs")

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
        self._request(work, "Branching", parent=run)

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
        self, pool: Pool, work: Work, take: Callable[[Job, Any], None], **options: Any
    ) -> Job:
        """Run `work` until the visit closes, and hand its items to `take` on our own thread.

        The options are those of `Job`.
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
        run_once(pool, job)
        return job

    def _request(
        self, work: Work, stage: str, parent: Run | None = None, key: Hashable = None
    ) -> None:
        self._drop_request()
        self.stage, self.notice = "Waiting for a free worker" if WORKERS.full else stage, None
        kept = {run.job for run in self.runs} if parent else set()
        holds = sum(job.size for job in kept if job is not None)
        take = partial(self._take_run, parent)
        self._requested = self.submit(WORKERS, work, take, key=key, holds=holds)
        self.changed()

    def _take_run(self, parent: Run | None, job: Job, item: Stage | Begun | Step | Ended) -> None:
        match item:
            case Step() if job in self._stepping:
                self._stepping[job].extend([item])
            case Stage(text):
                self.stage = text
            case Begun() if job is self._requested:
                self._begin(job, Run(item), parent)
            case Begun():
                self._add(job, Run(item))
            case Ended(error):
                if job is self._requested:
                    self._drop_request()
                elif (run := self._stepping.pop(job, None)) and error is not None:
                    self.run, self._landing = run, lambda run: run.last
                    self.selection, run.failure = Selection(), error
                    error = f"After step {run.last:,}: {error}"
                if error is not None:
                    self.notice = Notice(error, is_error=True)

    def _begin(self, job: Job, run: Run, parent: Run | None) -> None:
        if parent is None:
            self._stop_run()
            self.runs, self._landing = [], lambda run: run.opening
            work, key = partial(compute_exact, run.model), job.key and (job.key, "exact")
            self._solving = self.submit(WORKERS, work, self._take_exact, key=key)
            if run.subject.notes:
                self.notice = Notice(" ".join(run.subject.notes))
        else:
            self._landing = _own_move
        self._add(job, run)
        if parent and run.manual and run.settings.moves[:-1] == parent.settings.moves != ():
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
