"""One visitor's runs of a model: asking for them, and taking in their steps as they arrive."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from engine.formats.files import File
from engine.run.steps import Kind, Step
from engine.structure.moves import Move
from explorer.session.commands import (
    OPENING,
    Command,
    Place,
    branch_of,
    made_already,
    refined_already,
    refinement_of,
    superseded,
)
from explorer.session.compute import (
    WORKERS,
    AutoSoFar,
    Begun,
    ExactValue,
    Status,
    compute_exact,
    compute_run,
    compute_subject,
)
from explorer.session.cursor import Cursor
from explorer.session.jobs import Changing, JobSlot, SessionJobs
from explorer.session.observable import Observable, owned
from explorer.session.request import Request
from explorer.session.run import Run
from explorer.session.sources import Source, Subject
from explorer.session.tab_storage import compute_opened, compute_restored
from explorer.workers.pool import Ended, Job
from explorer.workers.result_cache import key_of

_STILL_TIMED = (
    "A branch gets as many moves and rounds as this run makes in its time. "
    "Wait for the run to end, or cancel it."
)


class SessionRuns(Observable):
    """`all` holds an original run and its branches, or the runs of `auto`.

    `request` is what gave them, if that is known. New runs replace them only when their first step
    arrives, so a refusal leaves them as they were. Until then, `status` says what the worker is
    doing; otherwise it is None. Meanwhile `live` is what `auto` has found so far.
    """

    all: tuple[Run, ...] = owned(())
    request: Request | None = owned()
    status: str | None = owned()
    live: AutoSoFar | None = owned()

    def __init__(
        self,
        cursor: Cursor,
        jobs: SessionJobs,
        changing: Changing,
        tell: Callable[..., None],
    ) -> None:
        super().__init__()
        self._cursor, self._jobs, self._changing, self._tell = cursor, jobs, changing, tell
        # The job whose first step has yet to arrive, and whether it has found runs already.
        self._requested: tuple[Job, Command] | None = None
        self._has_runs = False
        # The jobs that still send steps, each with its command and the run that it is at.
        self._stepping: dict[Job, tuple[Command, Run]] = {}
        self._solving = JobSlot(jobs, self._solving_ended)
        self._paused: Command | None = None
        self._unsolved = False  # Whether a pause cancelled the work on the exact value.
        self._place = OPENING

    @property
    def computing(self) -> list[Run]:
        """The runs of which more steps are coming, oldest first."""
        return [run for _, run in self._stepping.values()]

    @property
    def paused(self) -> bool:
        """Whether `resume` has runs to compute."""
        return self._paused is not None

    @property
    def waiting(self) -> bool:
        """Whether a request has yet to be answered or refused, if only because of a pause."""
        return self.status is not None or self.paused

    @property
    def opening(self) -> bool:
        """Whether runs from a file or from the tab's storage are still to come."""
        commands = (self._requested and self._requested[1], self._paused)
        return any(c and c.recorded for c in (*commands, *(c for c, _ in self._stepping.values())))

    @property
    def step_meant(self) -> int:
        """The step on show, or the one that was asked for while the run has yet to reach it."""
        early = self._cursor.target is not None and (self.computing or self.paused)
        return self._place.step if early and self._place.step is not None else self._cursor.index

    def start(self, request: Request, place: Place = OPENING, exact: float | None = None) -> None:
        """Compute the run that `request` asks for, and show it at `place`. `exact` may be known."""
        work = partial(compute_run, request)
        self._request(Command(work, "Starting the engine", request, place=place, exact=exact))

    def read(self, source: Source, status: str, on_read: Callable[[Subject], None]) -> None:
        """Read a model and hand it to `on_read`. It replaces any request under way."""
        self._request(Command(partial(compute_subject, source), status, on_read=on_read))

    def open_file(self, file: File) -> None:
        """Show the runs of a run file in place of the present ones."""
        self._request(Command(partial(compute_opened, file), "Opening the run file", recorded=True))

    def restore(
        self, text: str, source: Source | None, place: Place, request: Request | None = None
    ) -> None:
        """Show the runs that the tab's storage held as `text`. `request` gave them, if known."""
        work = partial(compute_restored, text, source)
        self._request(Command(work, "Restoring your work", request, place=place, recorded=True))

    def branch(self, index: int, move: Move) -> None:
        """Turn to a run that is the one on show up to step `index`, and then makes `move`.

        It is computed unless it is among `all` already.
        """
        if (run := self._cursor.run) is None:
            return
        kept = [other for other in self.all if other.finished or other in self.computing]
        if run.settings.time is not None and run in self.computing:
            self._tell(_STILL_TIMED)
        elif (twin := made_already(kept, run, index, move)) is None:
            self._request(branch_of(run, index, move))
        else:
            with self._changing():
                self._drop_request()
                self._place = OPENING
                self._cursor.show(twin[0], target=twin[1])
                self._tell(None)

    def refine(self, width: int) -> None:
        """Turn to a run with the steps of the one on show, and then a search of that `width`."""
        if (run := self._cursor.run) is None:
            return
        if run in self.computing:
            self._tell("A search follows a run's last step. Wait for the run to end, or cancel it.")
        elif (twin := refined_already(self.all, run, width)) is None:
            self._request(refinement_of(run, width))
        else:
            self._cursor.show(twin, twin.indices[Kind.SEARCH][0])

    def add(self, earlier: Sequence[Run]) -> None:
        """Set finished runs of the same model beside the present ones, if any."""
        present = self.all
        self._set(all=(*present, *earlier))
        if present:
            self._share(ExactValue(present[0].exact, present[0].no_exact))
        else:
            self._solve()

    def show(self, rank: int) -> None:
        """Turn to another of `all`, at the same step if it has one."""
        if rank in range(len(self.all)):
            self._cursor.show(self.all[rank], self._cursor.index)

    def cancel(self) -> None:
        """Give up the request, or if there is none, stop the runs where they are.

        A request that has found runs already is first asked to stop and send those.
        """
        with self._changing():
            if self._requested is None:
                self._stop_runs()
            elif self._has_runs and not self._requested[0].stop_requested:
                self._requested[0].stop_requested = True
            else:
                self._drop_request()

    def stop(self) -> None:
        """Give up the request and stop the runs, without triggering the session's `changed`."""
        self._drop_request()
        self._stop_runs()

    def pause(self) -> None:
        """As `stop`, but remember what `resume` is to compute again."""
        cursor = self._cursor
        if self._requested is not None:
            self._paused = self._requested[1]
        elif self._stepping and cursor.run is not None:
            step = self.step_meant if cursor.target is None or self._place.step else None
            rank = self.all.index(cursor.run) if cursor.target is None else self._place.rank
            command, _ = next(iter(self._stepping.values()))
            self._paused = command._replace(place=Place(rank, step))
        self._unsolved |= self._solving.busy
        self.stop()

    def resume(self) -> None:
        """Start again what `pause` stopped."""
        with self._changing():
            if self._unsolved and self.all:
                self._solve()
            if self._paused is not None:
                self._submit(self._paused)

    def _request(self, command: Command) -> None:
        with self._changing():
            self._tell(None)
            self._submit(command)

    def _submit(self, command: Command) -> None:
        self._drop_request()
        self._set(status="Waiting for a free worker" if WORKERS.full else command.status)
        self._paused, self._has_runs = None, False
        kept = {run.job for run in self.all} if command.parent else set()
        holds = sum(job.size for job in kept if job is not None)
        key = key_of(command.request) if command.request and not command.recorded else None
        take = partial(self._take, command)
        self._requested = (
            self._jobs.submit(WORKERS, command.work, take, key=key, holds=holds),
            command,
        )

    def _take(
        self, command: Command, job: Job, item: Status | Subject | Begun | Step | Ended
    ) -> None:
        requested = self._requested is not None and job is self._requested[0]
        match item:
            case Step() if job in self._stepping:
                self._stepping[job][1].extend([item])
            case Status(text, has_runs, auto):
                self._set(status=text, live=auto and auto.after(self.live))
                self._has_runs |= has_runs
            case Subject() if command.on_read:
                command.on_read(item)
            case Begun() if requested:
                self._begin(command, job, Run(item), item.note)
            case Begun():
                self._set(all=(*self.all, run := self._adopt(command, job, Run(item))))
                if self._cursor.target is not None and len(self.all) - 1 == self._place.rank:
                    self._cursor.show(run, target=self._cursor.target)
            case Ended(error):
                if requested:
                    self._drop_request()
                elif (stepping := self._stepping.pop(job, None)) and error is not None:
                    (run := stepping[1]).failure = error
                    self._cursor.show(run, target=lambda run: run.last)
                    error = f"After step {run.last:,}: {error}"
                if error is not None:
                    self._tell(error, is_error=True)

    def _begin(self, command: Command, job: Job, run: Run, note: str) -> None:
        """The first step has arrived, so `run` joins the present runs or replaces them."""
        self._place, self._requested = command.place, None
        if command.parent is None:
            self._stop_runs()
            self._stepping[job], run.job, self._unsolved = (command, run), job, False
            self._set(all=(run,), request=command.request, status=None, live=None)
            run.exact = command.exact if run.exact is None else run.exact
            if run.exact is None:
                self._solve(job.key)
            if text := " ".join((*run.subject.notes, note)).strip():
                self._tell(text)
        else:
            gone = superseded(self.all, command.parent, run)
            self._stop_stepping(gone)
            kept = (other for other in self.all if other not in gone)
            self._set(all=(*kept, self._adopt(command, job, run)), status=None)
        self._cursor.show(run, target=command.target)

    def _adopt(self, command: Command, job: Job, run: Run) -> Run:
        """Note that `job` sends the steps of another run of the same model."""
        run.exact, run.no_exact = self.all[0].exact, self.all[0].no_exact
        self._stepping[job], run.job = (command, run), job
        return run

    def _solve(self, key: Hashable = None) -> None:
        self._share(ExactValue(None))
        work = partial(compute_exact, self.all[0].model, self.all[0].settings)
        self._solving.submit(work, self._share, key=key and (key, "exact"))
        self._unsolved = False

    def _solving_ended(self, error: str | None) -> None:
        if error is not None:
            self._share(ExactValue(None, error))

    def _share(self, value: ExactValue) -> None:
        for run in self.all:
            run.set_exact(value)

    def _drop_request(self) -> None:
        if self._requested is not None:
            self._requested[0].cancel()
        self._requested = None
        self._set(status=None, live=None)

    def _stop_stepping(self, runs: list[Run]) -> None:
        for job in [job for job, (_, run) in self._stepping.items() if run in runs]:
            job.cancel()
            del self._stepping[job]

    def _stop_runs(self) -> None:
        self._stop_stepping(self.computing)
        if self._solving.busy and self.all[0].exact is None:
            self._share(ExactValue(None, "It was cancelled with the run."))
        self._solving.cancel()
