"""The moves that the strategy scored, best first."""

import math

from engine.run.steps import Candidate, Step
from engine.strategies.registry import STRATEGIES
from explorer.state.frame import Frame, Selection
from explorer.views.tags import Html, aside, classes, heading, join, selects, tag
from explorer.views.words import amount, move_text, obstacle_text


def candidates_html(frame: Frame) -> Html:
    step, strategy = frame.scored, STRATEGIES[frame.run.settings.strategy]
    axis = strategy.score_name + f", {strategy.score_unit}" * bool(strategy.score_unit)
    if step.candidates:
        rows = (
            _row(frame, c, share) for c, share in zip(step.candidates, shares(step), strict=True)
        )
        body = [tag("table", *rows, class_="candidates")]
        if provenance := _provenance(frame):
            body.append(aside(provenance))
    elif frame.current is None:
        body = [aside(f"Scored bucket by bucket, before each move. {strategy.summary}")]
    elif len(step.weights) == 1:
        body = [aside("None: this bucket is not split.")]
    else:
        body = [aside("None: the strategy offers no move that fits.")]
    return join([heading("Candidates", axis), tag("div", *body, class_="body")])


def shares(step: Step) -> list[float]:
    """Each candidate's score on a scale from 0 to 1. It starts at zero unless one is negative."""
    scores = [candidate.score for candidate in step.candidates]
    finite = [0.0, *filter(math.isfinite, scores)]
    low, span = min(finite), max(finite) - min(finite) or 1.0
    return [min(max((score - low) / span, 0.0), 1.0) for score in scores]


def _provenance(frame: Frame) -> str:
    step = frame.scored
    when = "" if step is frame.step else " before the last move"
    whose = "" if step.beliefs is None else f" from the {step.beliefs} bound's beliefs"
    return f"Scored{whose}{when}." if when or whose else ""


def _row(frame: Frame, candidate: Candidate, share: float) -> Html:
    move, chosen = candidate.move, candidate == frame.scored.chosen
    verdict = "✓ chosen" if chosen else ""
    if candidate.obstacle is not None:
        verdict = f"✕ {obstacle_text(frame, candidate)}"
    if move.regions:
        target = Selection(region=move.regions[0])
    else:
        target = Selection(min(frame.involved(candidate), default=move.bucket))
    selected = (
        frame.selection.variable in frame.involved(candidate)
        or frame.selection.region in move.regions
    )
    name = move_text(frame, candidate)
    return tag(
        "tr",
        tag("td", name, class_="name", title=name),
        tag("td", tag("div", class_="bar", style=f"width: {share:.1%}")),
        tag("td", amount(candidate.score), class_="score"),
        tag("td", verdict, class_="verdict"),
        class_=classes(chosen=chosen, blocked=candidate.obstacle, selected=selected),
        **selects(target),
    )
