"""The moves that the strategy scored, best first, and in the debugger what each really gives."""

import math
from collections.abc import Iterator, Sequence

from engine.bounds.interval import bound_text, gap_text
from engine.insight.reviews import ADVISER, fits, tried
from engine.run.steps import Candidate, Obstacle, Step
from engine.strategies.mi import MutualInformation, mutual_information
from engine.strategies.registry import STRATEGIES
from explorer.render.card import CardText, Cell, Table, TableRow
from explorer.render.formatting import (
    amount,
    at_weight_one,
    counted,
    final_name,
    move_parts,
    move_text,
    number,
    obstacle_text,
    regret_measure,
    scope_label,
)
from explorer.render.html import classes, join, selects, tag
from explorer.render.scene import Size
from explorer.session.frame import Frame, Offer, UserSelection
from explorer.views.controls import button, does
from explorer.views.own_numbers import number_cells, number_heads, number_line
from explorer.views.view import View, changes_structure

# With more lines for its regions, a move's numbers would lie out of sight.
_MOST_LINES = 3


def candidates_card(frame: Frame) -> CardText:
    strategy = STRATEGIES[ADVISER] if frame.run.manual else frame.run.strategy
    keys = [strategy.score_name + f", {strategy.score_unit}" * bool(strategy.score_unit)]
    title, measured = "Your move" if frame.advised else "Candidates", frame.view_options is not None
    if not frame.offer.candidates:
        return CardText(title, keys, body=[_why_none(frame)])
    write, head = (_measured_row, _head(frame)) if measured else (_row, _plain_head(frame))
    low, span = _scale(frame.offer)
    rows = [
        write(frame, rank, share, -low / span) for rank, share in enumerate(shares(frame.offer))
    ]
    if measured:
        pairs = zip(frame.offer.candidates, rows, strict=True)
        rows = [each for candidate, row in pairs for each in (row, *number_line(candidate, row))]
    table = Table(head, [rows], classes(candidates=True, measured=measured))
    return CardText(title, keys, body=[table], footnote=_footnote(frame))


def shares(step: Step | Offer) -> list[float]:
    """Each candidate's score on a scale from 0 to 1. It starts at zero unless one is negative."""
    low, span = _scale(step)
    scores = (0.0 if math.isnan(c.score) else c.score for c in step.candidates)
    return [min(max((score - low) / span, 0.0), 1.0) for score in scores]


def _scale(step: Step | Offer) -> tuple[float, float]:
    """The least of the scores and zero, and how far the greatest lies above it."""
    finite = [0.0, *filter(math.isfinite, (candidate.score for candidate in step.candidates))]
    return min(finite), max(finite) - min(finite) or 1.0


def _why_none(frame: Frame) -> str:
    if frame.advised:
        if frame.offer.review is None:
            return "Looking for moves…"
        return "No variable can be added here. Click another variable, or join two regions."
    if frame.current is None:
        return f"Scored before each move. {frame.run.strategy.summary}"
    if len(frame.step.weights) == 1:
        return "None: this bucket is not split."
    return "None: the strategy offers no move that fits."


def _footnote(frame: Frame) -> str:
    step, offer = frame.scored, frame.offer
    if frame.advised:
        bucket = frame.names[offer.candidates[0].move.bucket]
        return f"Add one of these to bucket {bucket}, or click a variable for its bucket."
    when = "" if step is frame.step else " before the last move"
    smoothed = "smoothed " * frame.run.settings.maximises
    whose = "" if step.beliefs is None else f" from the {smoothed}{step.beliefs} bound's beliefs"
    if whose and issubclass(frame.run.strategy, MutualInformation):
        whose += at_weight_one(frame)
    notes = [f"Scored{whose}{when}."] * bool(when or whose)
    if step.others:
        notes.append(f"The batch also moves in {counted(len(step.others), 'other bucket')}.")
    if found := frame.run.regrets.get(offer.step):
        regret = f"Regret {amount(found.nats)}"
        rank = offer.candidates.index(best := found.better)
        better = f"candidate {rank + 1}" if best.move.variable is None else move_text(frame, best)
        does_better = "ends that much tighter" if found.final else "gains that much more"
        more = f" in {regret_measure(frame, found)}: {better} {does_better}. "
        offered = button("try it", "try", f"{offer.step} {rank}") if frame.view_options else ""
        return join([tag("b", regret, class_="regret"), more, offered, " ", " ".join(notes)])
    return " ".join(notes)


def _row(frame: Frame, rank: int, share: float, zero: float) -> TableRow:
    candidate = frame.offer.candidates[rank]
    score, verdict = Cell(_score(candidate), "score"), Cell(_verdict(frame, candidate), "verdict")
    own = number_cells(frame.offer.candidates, candidate)
    bar = Cell() if math.isnan(candidate.score) else Cell(bar=share, zero=zero)
    return _named_row(frame, candidate, [bar, score, *own, verdict])


def _plain_head(frame: Frame) -> list[Cell]:
    """Only a strategy's own numbers need telling apart from the score."""
    own = number_heads(frame.offer.candidates)
    return [Cell(), Cell(), Cell("score", "score"), *own, Cell()] if own else []


def _head(frame: Frame) -> list[Cell]:
    tip = "How much this one move tightens the bound"
    tip += ", settled by many rounds before it and after it" * frame.tightens
    truth = "From exact elimination" + ", given the clamps" * bool(frame.run.settings.clamp)
    true_mi = [Cell("true MI", "", {"title": truth})] * _has_truth(frame)
    gains = (Cell(f"{side} gain", side, {"title": tip}) for side in frame.run.table_sides)
    final = Cell(final_name(frame), "", {"title": "Where the whole run ends after this move"})
    return [
        Cell(),
        Cell("score"),
        *number_heads(frame.offer.candidates),
        *true_mi,
        *gains,
        final,
        Cell(),
    ]


def _has_truth(frame: Frame) -> bool:
    return frame.run.has_true_mi and any(
        candidate.move.variable is not None for candidate in frame.offer.candidates
    )


def _measured_row(frame: Frame, rank: int, share: float, zero: float) -> TableRow:
    offer = frame.offer
    candidate, which = offer.candidates[rank], f"{offer.step} {rank}"
    verdict = _verdict(frame, candidate)
    if candidate != offer.chosen and fits(candidate):
        label = "add" if frame.advised else "try"
        verdict = button(label, "try", which, "Make this move, in a branch of the run")
    bar = f"--from: {min(share, zero):.1%}; --share: {max(share, zero):.1%}"
    bar += "; --hue: var(--regret)" * (share < zero)
    look = {"style": bar, "title": "Open the table behind this score"}
    score = Cell(_score(candidate), "score", look | does("score", which))
    measures = [*_measures(frame, rank)] if fits(candidate) else []
    # A move that does not fit has no gain, and its reason needs the room.
    span = 1 if measures else 2 + len(frame.run.table_sides) + _has_truth(frame)
    own = number_cells(offer.candidates, candidate)
    cells = (score, *own, *measures, Cell(verdict, "verdict", {"colspan": span}))
    return _named_row(frame, candidate, cells)


def _measures(frame: Frame, rank: int) -> Iterator[Cell]:
    """A number that is still to come is "…", and one that will not come is "–"."""
    offer, regret = frame.offer, frame.run.regrets.get(frame.offer.step)
    review, candidate = offer.review, offer.candidates[rank]
    if _has_truth(frame):
        yield Cell(_true_mi(frame, candidate), "true")
    gain = review and review.gains[rank]
    best = review is not None and review.best == candidate
    by_gain = best and regret is not None and not regret.final
    for side in frame.run.table_sides:
        value = getattr(gain, side, None)
        text = number(value) if value is not None else "–" if review else "…"
        yield Cell(text, classes(gain=True, best=best, regret=by_gain))
    by_end = regret is not None and regret.final and regret.better == candidate
    yield Cell(_final(frame, candidate), classes(final=True, regret=by_end))


def _true_mi(frame: Frame, candidate: Candidate) -> str:
    move, joints = candidate.move, frame.run.joints
    if move.variable is None:
        return "–"
    if (joint := joints.get(pair := (move.bucket, move.variable))) is None:
        return "–" if pair in joints else "…"
    return number(mutual_information(joint))


def _final(frame: Frame, candidate: Candidate) -> str:
    offer, sides, move = frame.offer, frame.run.settings.sides, candidate.move
    ends = frame.run.ends.get(offer.step, {})
    if (end := ends.get(move)) is None:
        coming = frame.run.can_run_out and move in tried(offer.candidates, offer.chosen)
        return "…" if coming and move not in ends else "–"
    return gap_text(*end) if len(sides) > 1 else bound_text(getattr(end, sides[0]), sides[0])


def _score(candidate: Candidate) -> str:
    return "–" if candidate.obstacle is Obstacle.NOT_OFFERED else amount(candidate.score)


def _verdict(frame: Frame, candidate: Candidate) -> str:
    if candidate == frame.offer.chosen:
        return "✓ yours" if frame.scored.by_user else "✓ chosen"
    return "" if candidate.obstacle is None else f"✕ {obstacle_text(frame, candidate)}"


def _named_row(frame: Frame, candidate: Candidate, cells: Sequence[Cell]) -> TableRow:
    move, chosen = candidate.move, candidate == frame.offer.chosen
    if move.regions:
        target = UserSelection(region=move.regions[0])
    else:
        target = UserSelection(min(frame.involved(candidate), default=move.bucket))
    selected = (
        frame.selection.variable in frame.involved(candidate)
        or frame.selection.region in move.regions
    )
    shown = name = move_text(frame, candidate)
    if frame.view_options is not None and move.variable is None:
        lines = [scope_label(frame, scope) for scope in move_parts(frame, move)]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"{len(lines) - _MOST_LINES + 1:,} more"]
        shown = join(tag("div", "+ " * bool(k), line) for k, line in enumerate(lines))
    style = classes(chosen=chosen, blocked=candidate.obstacle and not chosen, selected=selected)
    # Selecting a suggested variable would turn to its own bucket's suggestions.
    click = selects(UserSelection() if frame.advised else target)
    return TableRow([Cell(shown, "name", {"title": name}), *cells], style, click)


CANDIDATES = View(
    candidates_card,
    area="right",
    present_row=0,
    figure_size=Size(400, 0),
    changes_at=changes_structure,
)
