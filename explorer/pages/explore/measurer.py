"""Decides what the debugger measures in the background, and stops what has left the screen."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from engine.insight.reviews import fits, tried
from engine.insight.scores import Merger
from engine.model.model import Scope
from engine.run.steps import Kind
from engine.structure.moves import Move
from explorer.session.frame import Frame
from explorer.session.jobs import JobSlot
from explorer.session.measuring import compute_joints, compute_measures
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.workers.pool import Work

# Trying every candidate of a large run takes minutes, so it pauses after this long.
REVIEW_SECONDS = 15.0
# Its results change little on screen, and each report has the page drawn again.
_REPORT_SECONDS = 1.0


class Measurer:
    """Three jobs: every choice of the run, the final gaps on show, and the true joints on show.

    The last two give way while the session waits for a run, which needs the workers more.
    """

    def __init__(self, session: Session, on_end: Callable[[str | None], None]) -> None:
        self._session = session
        self._whole = JobSlot(session.jobs, on_end)
        self._gaps, self._joints = _OnShow(session, on_end), _OnShow(session, on_end)
        self._may_review = True

    @property
    def reviewing(self) -> bool:
        return self._whole.busy

    def measure_more(self) -> None:
        self._may_review = True

    def turn_to(self, run: Run | None) -> None:
        """Drop the work on the run before. Runs of the same model share its true joints."""
        self._whole.cancel()
        self._gaps.cancel()
        self._joints.cancel()
        self._may_review = True
        for other in self._session.runs.all:
            if run and other.joints and _bounded(other) == _bounded(run):
                run.joints = other.joints

    def follow(self, frame: Frame) -> None:
        run, offer, runs = frame.run, frame.offer, self._session.runs
        # A job that the session cancelled is made again, should the visitor come back.
        self._may_review |= self._whole.interrupted
        shared = shared_key(frame)
        if runs.waiting or runs.computing:
            self._gaps.cancel()
        else:
            # The gains on show come first, and would be slowed by runs beside them.
            shown = tried(offer.candidates, offer.chosen) if offer.review else []
            moves = _not_run_out(run, offer.step, shown)
            work = partial(compute_measures, run.recording, (), moves)
            self._gaps.want(moves, work, run, low_priority=True, key=shared and (shared, *moves))
        if runs.waiting:
            self._joints.cancel()
        elif run.has_true_mi:
            pairs = [pair for pair in _pairs_on_show(frame) if pair not in run.joints]
            joints = partial(compute_joints, run.recording, pairs, first := not run.joints)
            self._joints.want(pairs, joints, run, key=shared and (shared, "joints", first, *pairs))
        if self._may_review and not self._whole.busy and not runs.computing:
            self._review(run)

    def _review(self, run: Run) -> None:
        """Measure all that has not been: first the gains, which are quick, then the final gaps."""
        self._may_review = False
        self._whole.cancel()
        choices = run.indices[Kind.SELECT]
        left = [index for index in choices if index not in run.reviews]
        moves = [pair for index in choices for pair in _not_run_out(run, index, run.tried(index))]
        if left or moves:
            work = partial(compute_measures, run.recording, left, moves, REVIEW_SECONDS)
            key = run.job and run.job.key and (run.job.key, tuple(left), *moves)
            self._whole.submit(
                work, run.take, low_priority=True, key=key, batch_seconds=_REPORT_SECONDS
            )


class _OnShow:
    """One job at a time, for things on screen that are not yet known.

    A job whose things have left the screen is asked to stop, and the next waits for that. So fast
    stepping keeps one worker busy, and ends none.
    """

    def __init__(self, session: Session, on_end: Callable[[str | None], None]) -> None:
        self._slot = JobSlot(session.jobs, on_end)
        # What was last sent, so that work that fails is not sent again and again.
        self._asked: set[object] = set()

    def want(self, things: Sequence[object], work: Work, run: Run, **options: Any) -> None:
        if self._slot.interrupted:
            self.cancel()
        if things and self._asked.issuperset(things):
            return
        self._asked = set()
        if self._slot.busy:
            self._slot.request_stop()
        elif things:
            self._asked = set(things)
            self._slot.submit(work, run.take, **options)

    def cancel(self) -> None:
        self._slot.cancel()
        self._asked = set()


def shared_key(frame: Frame) -> Hashable:
    """All visitors of an example ask the same about its opening step, so they share the answers."""
    run = frame.run
    return run.job.key if run.job and frame.offer.step == run.opening else None


def _not_run_out(run: Run, index: int, moves: Sequence[Move]) -> list[tuple[int, Move]]:
    known = run.ends.get(index, ())
    return [(index, move) for move in moves if run.can_run_out and move not in known]


def _pairs_on_show(frame: Frame) -> list[Scope]:
    score = frame.reading and frame.reading.score
    opened = [joint.scope for joint in score] if score and not isinstance(score, Merger) else []
    moves = (candidate.move for candidate in frame.offer.candidates if fits(candidate))
    return [*((m.bucket, m.variable) for m in moves if m.variable is not None), *opened]


def _bounded(run: Run) -> object:
    """What makes the model that a run bounds differ from the one that it was given."""
    return run.settings.clamp, run.settings.simplify
