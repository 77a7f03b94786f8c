"""The debugger's tabs on the card of the bounds. An open one covers the plot."""

from collections.abc import Callable

from engine.insight.inspector import Reading
from explorer.render.card import CardText
from explorer.render.html import Html, aside, classes, tag
from explorer.session.frame import Frame
from explorer.session.view_options import Detail
from explorer.views.controls import tabs
from explorer.views.debugger.assignment import assignment_html
from explorer.views.debugger.copies import copies_html
from explorer.views.debugger.marginals import marginals_html
from explorer.views.debugger.region import region_html
from explorer.views.debugger.score import score_html
from explorer.views.intervals import from_auto

# Each tab's hint, and its content, which is None until the numbers for it have been computed.
_TABS: dict[Detail, tuple[str, Callable[[Frame, Reading], Html | None]]] = {
    Detail.REGION: ("Click any region to open it.", region_html),
    Detail.SCORE: ("Click a candidate's score to open it.", score_html),
    Detail.COPIES: ("Each mini-bucket holds its own copy of the variable.", copies_html),
    Detail.MARGINALS: ("Only the intervals are guaranteed.", marginals_html),
}


def details_card(frame: Frame) -> CardText | None:
    """The open tab, or None if that is a plot."""
    if frame.view_options is not None and frame.view_options.detail is Detail.ASSIGNMENT:
        cover = tag("div", assignment_html(frame), class_="cover")
        return CardText("Assignment", tabs=tabs(frame, "detail"), cover=cover)
    if frame.view_options is None or (detail := frame.view_options.detail) not in _TABS:
        return None
    sided = detail in (Detail.REGION, Detail.COPIES) and len(frame.run.table_sides) > 1
    keys = [tabs(frame, "side") if sided else "", _TABS[detail][0]]
    if frame.run.removed and not (detail is Detail.MARGINALS and from_auto(frame.run)):
        keys.insert(1, "Of the simplified model.")
    return CardText(detail.capitalize(), keys, tabs(frame, "detail"), cover=_cover(frame, detail))


def _cover(frame: Frame, detail: Detail) -> Html:
    if detail is Detail.SCORE and frame.opened is None:
        return tag("div", aside("No candidate is scored at this step."), class_="cover")
    if detail is Detail.MARGINALS and from_auto(frame.run):
        return tag("div", marginals_html(frame, frame.reading) or "", class_="cover")
    if frame.step.bucket is None:
        why = "Simplifying left no variable." if frame.run.removed else "No variable is free."
        return tag("div", aside(why), class_="cover")
    content = _TABS[detail][1](frame, frame.reading) if frame.reading else None
    waiting = aside("Working it out…" if frame.stale else "There is nothing to show at this step.")
    return tag("div", content or waiting, class_=classes(cover=True, stale=frame.stale))
