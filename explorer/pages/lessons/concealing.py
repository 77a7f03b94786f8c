"""What the views may show while a question is open.

They get a run of their own that does not hold the answer, so no view has to know what to hide.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.model.model import Model
from engine.run.steps import Candidate, Kind, Phase, Step
from engine.structure.orders import Order, make_order
from explorer.pages.lessons.lesson import Rows, Slide
from explorer.pages.lessons.values import ENTRIES, Reference, references
from explorer.session.compute import Begun
from explorer.session.elimination import elimination_steps
from explorer.session.frame import Frame
from explorer.session.run import Run

_BOUNDS = ("lower", "upper", "gap", "exact", "lower-z", "upper-z", "exact-z")
# The views from which each value can be read, once the run has come to it.
_SHOWN_IN = {
    **dict.fromkeys(_BOUNDS, ("bounds", "search", "auto")),
    **dict.fromkeys(ENTRIES, ("blackboard",)),
    **dict.fromkeys(("beam", "losses"), ("search", "algorithm", "bounds")),
    **dict.fromkeys(("regions", "entries", "width", "order"), ("join graph",)),
    **dict.fromkeys(("moves", "rounds"), ("bounds", "algorithm")),
    **dict.fromkeys(("ibound", "strategy"), ("algorithm", "candidates")),
    "chosen": ("join graph", "scopes", "candidates", "blackboard"),
}
# These are the same at every step.
_OF_WHOLE_RUN = ("exact", "exact-z", "beam", "width", "order", "ibound", "strategy")


def concealed(frame: Frame) -> Frame:
    """The run up to the frame's step, with no exact value and no scores.

    A choice that is being made has its candidates in the order of their variables, and none chosen.
    """
    run, index = frame.run, frame.index
    steps = [_unscored(step) for step in run.trace.steps[: index + 1]]
    if steps[-1].kind is Kind.SELECT:
        steps[-1] = replace(steps[-1], chosen=None, others=(), ties=0)
    shown = _run_of(run, steps)
    shown.eliminates, shown.tables = run.eliminates, run.tables
    return Frame(shown, index)


def partly_eliminated(run: Run, picks: Sequence[int]) -> Frame:
    """The run's model once the reader's `picks` are eliminated. It tells nothing of its order."""
    model = run.settings.working_model(run.model)
    start, *settled, _ = elimination_steps(model, order_from(model, picks), math.nan)
    pause = replace(start, kind=Kind.END, phase=Phase.FINAL, order=None, change=None)
    shown = _run_of(run, [start, *settled[: len(picks)], pause])
    shown.eliminates = True
    return Frame(shown, shown.last)


def order_from(model: Model, picks: Sequence[int]) -> Order:
    """`picks`, and then the other variables by their numbers."""
    return make_order(model, [*picks, *(v for v in model.free if v not in picks)])


def safe_views(slide: Slide, frame: Frame, runs: dict[str, Run]) -> Rows:
    """The slide's views, but for those from which all that the answer needs can be read."""
    assert slide.question is not None
    if slide.question.kind == "order":
        return (("model",),)
    showing = [set(_views_with(reference, frame, runs)) for reference in references(slide)]
    hidden = set.intersection(*showing) if showing else set()
    rows = (tuple(view for view in row if view not in hidden) for row in slide.views)
    return tuple(filter(None, rows)) or (("model",),)


def _views_with(reference: Reference, frame: Frame, runs: dict[str, Run]) -> Iterable[str]:
    name, source = reference.name, reference.frame(runs)
    if name in ("exact", "exact-z"):
        # It is hidden, but bounds that have met show it all the same.
        return _SHOWN_IN[name] if math.isclose(*frame.bounds, rel_tol=0.01) else ()
    if source.run is not frame.run:
        return ()
    if name in ENTRIES:
        # The step's own bucket is left blank. An earlier one's message may lie in it.
        known = source.index < frame.index and source.step.bucket != frame.step.bucket
    elif name == "chosen":
        known = source.index < frame.index + (source.step.kind is Kind.MOVE)
    else:
        known = source.index <= frame.index or name in _OF_WHOLE_RUN
    return _SHOWN_IN.get(name, ()) if known else ()


def _run_of(run: Run, steps: list[Step]) -> Run:
    shown = Run(Begun(run.subject, run.graph_layout, run.settings, steps[0], run.name))
    shown.extend(steps[1:])
    shown.concealed, shown.no_exact = True, "It is hidden for now."
    return shown


def _unscored(step: Step) -> Step:
    def blank(candidate: Candidate) -> Candidate:
        return Candidate(candidate.move, math.nan, candidate.obstacle)

    def by_variables(candidate: Candidate) -> tuple[object, ...]:
        move = candidate.move
        return move.variable is None, move.variable or 0, move.scopes

    if not step.candidates:
        return step
    candidates = tuple(sorted(map(blank, step.candidates), key=by_variables))
    return replace(step, candidates=candidates, chosen=step.chosen and blank(step.chosen))
