"""The debugger: its open tabs, what a click on them does, and the numbers they need."""

from dataclasses import replace
from functools import partial
from typing import Any

from engine.arguments import whole_number
from engine.insight.inspector import Question, Reading
from engine.run.settings import MAX_BEAM_WIDTH, Settings
from engine.structure.moves import joining
from explorer.pages.explore.measurer import Measurer, shared_key
from explorer.session.frame import Frame, UserSelection
from explorer.session.jobs import JobSlot
from explorer.session.measuring import Measured, compute_measures
from explorer.session.observable import Observable
from explorer.session.recording import INSPECTORS, compute_reading
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.view_options import TABS, Detail, Flow, Listing, Shading, ViewOptions
from explorer.settings_text import parse_field
from explorer.views.controls import has_tab
from explorer.views.intervals import from_auto
from explorer.workers.pool import Work


class Debugger(Observable):
    """Adds the open tabs and their numbers to the session's frame. To draw `frame`, watch this.

    Only one question is with the workers at a time, so fast stepping skips the steps in between.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view_options = ViewOptions()
        self._run: Run | None = None
        self._reading: Reading | None = None
        # The last of each that was sent, so that one that fails is not sent again and again.
        self._asked: Question | None = None
        self._asked_review: int | None = None
        self._asking = JobSlot(session.jobs, self._ended, INSPECTORS)
        self._measurer = Measurer(session, self._ended)
        self._run_count = 0
        session.watch(self._follow)
        self._follow()

    @property
    def frame(self) -> Frame | None:
        """None until the debugger has turned to the session's run."""
        if (frame := self._session.cursor.frame) is None or frame.run is not self._run:
            return None
        options, reading = self.view_options, self._reading
        frame = replace(frame, view_options=options, runs=self._session.runs.all, reading=reading)
        fresh = reading is not None and reading.question == question_for(frame, options)
        return replace(frame, stale=not fresh, reviewing=self._measurer.reviewing)

    def select(self, selection: UserSelection) -> None:
        """As `Cursor.select`, but if a join has begun, selecting a second region completes it.

        Selecting a variable does not cancel the join, since that is how the visitor scrolls the
        picture.
        """
        frame, first = self.frame, self.view_options.joining
        if first is not None and selection.variable is not None and selection.region is None:
            # Selecting the same variable again would clear it, and end the wait.
            if selection != self._session.cursor.selection:
                self._session.cursor.select(selection)
            return
        self._choose(joining=None)
        if frame is None or first is None or selection.region in (None, first):
            self._session.cursor.select(selection)
        elif selection.region in frame.graph.regions and first in frame.graph.regions:
            self._session.runs.branch(frame.index, joining(frame.graph, (first, selection.region)))
        else:
            self._session.tell("One of those regions does not exist at this step.")

    def act(self, action: str, value: str) -> None:
        """Handle a press on a tab or a button. One that belongs to an earlier step does nothing."""
        if (frame := self.frame) is not None:
            with self._session.acting():
                self._obey(frame, action, value)

    def _obey(self, frame: Frame, action: str, value: str) -> None:
        if action in TABS:
            self._choose(**{action: TABS[action](value)})
        elif action in ("try", "score"):
            self._take_candidate(frame, action, *map(int, value.split()))
        elif action == "join":
            waiting = self.view_options.joining is not None
            self._choose(joining=None if waiting else frame.selection.region)
        elif action == "seek":
            self._session.cursor.seek(int(value))
        elif action == "run":
            self._session.runs.show(int(value))
        elif action == "refine":
            width = parse_field(Settings, "beam_width", value.replace(",", ""), "The width")
            self._session.runs.refine(whole_number("The width", width, 1, MAX_BEAM_WIDTH))
        elif action == "review":
            self._measurer.measure_more()

    def _take_candidate(self, frame: Frame, action: str, index: int, rank: int) -> None:
        if index != frame.offer.step or rank >= len(frame.offer.candidates):
            return
        move = frame.offer.candidates[rank].move
        if action == "try":
            self._session.runs.branch(index, move)
        else:
            self._choose(detail=Detail.SCORE, opened=move)

    def _follow(self) -> None:
        session = self._session
        # Jobs that the session cancelled are made again, should the visitor come back.
        if self._asking.interrupted:
            self._asking.cancel()
            self._asked = self._asked_review = None
        if session.cursor.run is not self._run:
            self._open_plot(session.cursor.run)
            self._run = session.cursor.run
            self._measurer.turn_to(self._run)
            self._reading = self._asked = self._asked_review = None
            self._choose(opened=None, joining=None)
        if len(session.runs.all) > max(self._run_count, 1):
            self._choose(listing=Listing.RUNS)
        self._run_count = len(session.runs.all)
        if session.cursor.selection == UserSelection():
            self._choose(joining=None)
        if (frame := self.frame) is not None:
            self._measurer.follow(frame)
            if not self._asking.busy:
                self._ask(frame)
        self.param.trigger("changed")

    def _open_plot(self, run: Run | None) -> None:
        """A new answer of `auto` opens on its plot, and a run for marginals on those.

        A tab that the run does not have gives way to the bounds.
        """
        found, before = run and run.auto, self._run
        if run and (run.settings.task == "MAR" or from_auto(run)):
            if before is None or before not in self._session.runs.all:
                self._choose(detail=Detail.MARGINALS)
        elif found and found.estimate_is != "exact" and found != (before and before.auto):
            self._choose(detail=Detail.AUTO)
        if run and not has_tab(run, self.view_options.detail):
            self._choose(detail=Detail.BOUNDS)

    def _choose(self, **options: Any) -> None:
        self.view_options = replace(self.view_options, **options)

    def _ask(self, frame: Frame) -> None:
        """Request the numbers that the open tabs lack, or the gains of the candidates on show."""
        run, offer, question = frame.run, frame.offer, question_for(frame, self.view_options)
        work: Work
        key = None
        empty = Question(frame.index, self.view_options.side)
        if frame.stale and question not in (self._asked, empty):
            self._asked, work = question, partial(compute_reading, run.recording, question)
        elif offer.chosen is not None and offer.review is None and self._asked_review != offer.step:
            self._asked_review = offer.step
            work = partial(compute_measures, run.recording, [offer.step])
            key = (shared := shared_key(frame)) and (shared, "gains")
        else:
            return
        self._asking.submit(work, partial(self._take, run), key=key)

    def _take(self, run: Run, item: Reading | Measured) -> None:
        if not isinstance(item, Reading):
            run.take(item)
        elif run is self._run:
            self._reading = item

    def _ended(self, error: str | None) -> None:
        if error is not None:
            self._session.mention(f"The run is not affected, but inspecting it failed. {error}")


def question_for(frame: Frame, options: ViewOptions) -> Question:
    """What the open tabs need from the tables."""
    settings, opened = frame.run.settings, frame.opened
    return Question(
        frame.index,
        options.side,
        region=frame.focus_region if options.detail is Detail.REGION else None,
        copies=frame.focus_bucket if options.detail is Detail.COPIES else None,
        score=(frame.offer.step, opened.move)
        if opened and options.detail is Detail.SCORE
        else None,
        advice=(frame.run.turn(frame.index), frame.picked_bucket) if frame.advised else None,
        slack=options.shading is Shading.SLACK,
        messages=options.flow is not Flow.SCOPES,
        marginals=options.detail is Detail.MARGINALS,
        drops=frame.run.model.has_zeros and settings.zeros == "drop" and settings.has_lower_tables,
    )
