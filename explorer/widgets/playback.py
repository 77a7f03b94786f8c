"""The controls that move through a run: buttons, keys, the timeline, progress and notices."""

from typing import Any

import param
from panel.custom import JSComponent
from panel.io import hold

from engine.errors import InputError
from engine.run.steps import Kind, Phase
from explorer.session.cursor import Breakpoint
from explorer.session.frame import Frame, UserSelection
from explorer.session.run import Run, Unit
from explorer.session.session import Session
from explorer.widgets.styles import script, stylesheets

_MAX_TICKS = 150


class Playback(JSComponent):
    """The browser sends one numbered command at a time, and the next once `answered` has its
    number.

    So playing and held keys go as fast as steps are drawn, and never build up a backlog.
    """

    status = param.Dict(default={})
    ticks = param.List(default=[])
    answered = param.Integer(default=0)
    stops = param.Integer(default=0, doc="How often `stop` has been called.")

    _esm = script("keys", "playback")
    _stylesheets = stylesheets("playback")

    def __init__(self, session: Session) -> None:
        super().__init__(margin=3, sizing_mode="stretch_width")
        self._session = session

    def stop(self) -> None:
        """Stop playing, and ignore the commands that are already on their way."""
        self.stops += 1

    def refresh(self) -> None:
        session, run = self._session, self._session.cursor.run
        settles = run.bucket_ends if run else []
        self.param.update(
            ticks=settles[:: len(settles) // _MAX_TICKS + 1],
            status={
                "index": session.cursor.index,
                "last": run.last if run else 0,
                "restarts": list(run.indices[Kind.RESTART]) if run else [],
                "unit": session.cursor.unit.value,
                "growing": bool(run and session.runs.computing and not run.finished),
                "stopped": bool(run and not (run.finished or session.runs.computing)),
                "notice": session.notice.text if session.notice else "",
                "error": bool(session.notice and session.notice.is_error),
                **progress(session),
            },
        )

    def _handle_msg(self, data: dict[str, Any]) -> None:
        with hold():
            try:
                if data.get("stops", self.stops) == self.stops:
                    _obey(self._session, data)
            finally:
                self.answered = data["number"]


def _obey(session: Session, command: dict[str, Any]) -> None:
    match command:
        case {"advance": int(presses)}:
            session.cursor.advance(presses)
        case {"seek": int(index)}:
            session.cursor.seek(index)
        case {"unit": str(unit)}:
            session.cursor.set_unit(Unit(unit))
        case {"to": str(stop)}:
            try:
                session.cursor.run_to(Breakpoint(stop))
                session.tell(None)
            except InputError as error:
                session.tell(str(error))
        case {"do": "deselect"}:
            session.cursor.select(UserSelection())
        case {"do": "dismiss"}:
            session.tell(None)
        case {"do": "cancel"}:
            session.runs.cancel()
        case {"do": "leave"}:
            session.close()


def progress(session: Session) -> dict[str, Any]:
    """What is being computed, and the share of it that is done; negative if that is unknown."""
    if session.runs.status is not None:
        return {"work": f"{session.runs.status}…", "done": -1}
    computing = session.runs.computing
    return _run_progress(computing[-1]) if computing else {"work": "", "done": -1}


def _run_progress(run: Run) -> dict[str, Any]:
    if (step := run.trace[-1]).phase is not Phase.MOVES:
        return {"work": f"{step.phase} round {step.round + 1:,}", "done": -1}
    if not run.in_order:
        return {"work": f"move {len(run.indices[Kind.MOVE]):,}", "done": -1}
    settled, buckets = Frame(run, run.last).settled, len(run.trace.order.variables)
    return {"work": f"{settled:,} of {buckets:,} buckets", "done": settled / buckets}
