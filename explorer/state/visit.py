"""What one visitor is looking at: a run, a step of it, a selection, and the work under way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.run.steps import Step
from explorer.state.frame import Frame, Selection
from explorer.state.jobs import WORKERS, Begun, Stage, compute_exact, compute_run
from explorer.state.request import Request
from explorer.state.run import Run, Unit
from explorer.state.workers import Ended, Job, Work


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False


class Visit:
    """All methods run on the visitor's own thread, to which `post` hands a call from any other.

    A requested run replaces the current one only when its first step arrives, so a refusal
    leaves the current run as it was. Each change ends with a call to the `listeners`.
    """

    def __init__(self, post: Callable[[Callable[[], None]], object]) -> None:
        self.run: Run | None = None
        self.index = 0
        self.unit = Unit.ROUND
        self.selection = Selection()
        self.notice: Notice | None = None
        # What the requested run is busy with, until its first step arrives.
        self.stage: str | None = None
        self.listeners: list[Callable[[], None]] = []
        self._post = post
        self._requested: Job | None = None
        self._stepping: Job | None = None
        self._solving: Job | None = None
        self._untouched = True

    @property
    def frame(self) -> Frame | None:
        return None if self.run is None else Frame(self.run, self.index, self.selection)

    @property
    def computing(self) -> bool:
        """Whether more steps of the current run are coming."""
        return self._stepping is not None

    def start(self, request: Request) -> None:
        self._drop_request()
        self.stage = "Waiting for a free worker" if WORKERS.full else "Starting the engine"
        self.notice = None
        self._requested = self._submit(partial(compute_run, request), self._take_run)
        self._changed()

    def cancel(self) -> None:
        """Give up the requested run, or if there is none, stop the current one where it is."""
        if self._requested is not None:
            self._drop_request()
        else:
            self._stop_run()
        self._changed()

    def close(self) -> None:
        self._drop_request()
        self._stop_run()

    def tell(self, notice: Notice | None) -> None:
        self.notice = notice
        self._changed()

    def seek(self, index: int) -> None:
        """Go to a step, or to the nearer end if there is no such step."""
        if self.run is not None:
            self.index, self._untouched = min(max(index, 0), self.run.last), False
        self._changed()

    def advance(self, presses: int) -> None:
        self.seek(self.run.stop_from(self.index, self.unit, presses) if self.run else 0)

    def set_unit(self, unit: Unit) -> None:
        self.unit = unit
        self._changed()

    def select(self, selection: Selection) -> None:
        """Selecting what is selected clears it, as does a click on a run that has just gone."""
        known = self.run is not None and (
            selection.region in self.run.regions
            or selection.variable in range(len(self.run.model.domains))
        )
        self.selection = selection if known and selection != self.selection else Selection()
        self._changed()

    def _submit(self, work: Work, take: Callable[[Job, Any], None]) -> Job:
        def receive(items: list[Any]) -> None:
            if not job.cancelled.is_set():
                for item in items:
                    take(job, item)
                if self._untouched and self.run is not None:
                    self.index = self.run.opening
                self._changed()

        def deliver(items: list[Any]) -> None:
            self._post(partial(receive, items))

        job = WORKERS.submit(work, deliver)
        return job

    def _take_run(self, job: Job, item: Stage | Begun | Step | Ended) -> None:
        match item:
            case Step() if self.run is not None:
                self.run.extend([item])
            case Stage(text):
                self.stage = text
            case Begun():
                self._begin(job, Run(item))
            case Ended(error):
                if job is self._requested:
                    self._drop_request()
                else:
                    self._stepping = None
                if error is not None:
                    self.notice = Notice(error, is_error=True)

    def _begin(self, job: Job, run: Run) -> None:
        self._stop_run()
        self.run, self.index, self.selection, self._untouched = run, 0, Selection(), True
        self._requested, self.stage, self._stepping = None, None, job
        self._solving = self._submit(partial(compute_exact, run.model), self._take_exact)
        if run.subject.notes:
            self.notice = Notice(" ".join(run.subject.notes))

    def _take_exact(self, job: Job, item: float | Ended) -> None:
        assert self.run is not None
        if isinstance(item, Ended):
            self.run.no_exact, self._solving = item.error, None
        else:
            self.run.exact = item

    def _drop_request(self) -> None:
        if self._requested is not None:
            self._requested.cancel()
        self._requested = self.stage = None

    def _stop_run(self) -> None:
        for job in filter(None, (self._stepping, self._solving)):
            job.cancel()
        if self.run is not None and self._solving is not None and self.run.exact is None:
            self.run.no_exact = "It was cancelled with the run."
        self._stepping = self._solving = None

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()
