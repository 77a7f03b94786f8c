"""The copies of a split variable, coming to agree round by round."""

import numpy as np

from engine.insight.inspector import Reading
from engine.insight.splits import disagreement
from engine.model.model import Floats
from explorer.render.formatting import amount, counted, number, scope_text, state_text
from explorer.render.html import Html, aside, join, tag
from explorer.session.frame import Frame
from explorer.views.debugger.state_tables import grid, label_row, number_row, state_labels

_MOST_STATES = 8


def copies_html(frame: Frame, reading: Reading) -> Html | None:
    if not reading.copies or (bucket := reading.question.copies) is None:
        return None
    name, history = frame.names[bucket], np.array(reading.copies)
    if not history.any():
        return aside(f"The {reading.side} bound is −∞, so it has no beliefs.")
    if history.shape[1] == 1:
        return aside(f"Bucket {name} is not split: {name} has one copy. Click a split variable.")
    regions = frame.run.trace.graph_at(reading.question.index).bucket(bucket)
    states = state_labels(frame, [bucket], _MOST_STATES)
    table = grid(
        label_row("copy in", (f"{name} = {state}" for state in states)),
        *(
            number_row(scope_text(frame, region.scope), belief[:_MOST_STATES])
            for region, belief in zip(regions, history[-1], strict=True)
        ),
        style="copies",
    )
    earlier = f"; {counted(len(history) - 1, 'round')} ago, by {amount(disagreement(history[0]))}"
    smoothed = "'s smoothed copy, which the rounds work on" * frame.run.settings.maximises
    about = (
        f"In the {reading.side} bound{smoothed}, the {len(regions):,} copies of {name} differ by ",
        tag("b", amount(disagreement(history[-1])), class_="disagreement"),
        earlier if len(history) > 1 else ". Step forward to see the rounds pull them together",
        ".",
    )
    state = int(np.ptp(history, axis=1).max(0).argmax())
    axis = state_text(frame, bucket, state)
    chart = _chart(history[:, :, state], axis, reading.side)
    parts = (tag("div", table, class_="scroll narrow"), chart)
    return join([tag("p", *about), tag("div", *parts, class_="beside")])


def _chart(beliefs: Floats, state: str, side: str) -> Html:
    """A line per copy, through its belief in one state at each round."""
    low, high = float(beliefs.min()) - 0.005, float(beliefs.max()) + 0.005
    xs = np.linspace(0, 100, max(len(beliefs), 2))
    heights = np.broadcast_to(100 * (high - beliefs) / (high - low), (len(xs), beliefs.shape[1]))
    lines = (
        tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)))
        for ys in heights.T
    )
    return tag(
        "figure",
        tag("div", *(tag("span", number(p, 2)) for p in (high, low)), class_="scale"),
        tag("svg", *lines, viewBox="0 0 100 100", preserveAspectRatio="none", class_=side),
        tag("figcaption", f"each copy's belief in {state}, round by round up to this step"),
        class_="chart",
    )
