"""Turning a decoded record into a model and traces that are safe to draw and to replay."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import dropwhile, pairwise

import numpy as np

from engine.model.grid import Grid
from engine.model.limits import MAX_VARIABLES, check_count
from engine.model.model import MAX_LOG_ENTRY, Factor, Model
from engine.model.tasks import Assignment
from engine.run.settings import MAX_BEAM_WIDTH, MAX_SECONDS
from engine.run.steps import Candidate, Kind, Phase, Step
from engine.run.trace import Trace
from engine.runfile.contents import AutoFindings
from engine.runfile.graphs import MAX_SCOPE, CheckedGraph, Effort, require
from engine.runfile.records import ModelRecord, RunRecord
from engine.search.beam import BeamBounds
from engine.strategies.strategy import MAX_NUMBER_NAME, MAX_NUMBERS
from engine.structure.joingraph import JoinGraph

TABLE_ENTRY = np.dtype("<f8")
# `auto` notes its progress ever more rarely, and would take centuries to come near this.
_MAX_HISTORY = 10_000


def checked_model(record: ModelRecord, read: Callable[[int], bytes]) -> Model:
    """`read(n)` gives the next n bytes of the tables. Sizes are checked before it is called."""
    domains, count = record.domains, len(record.domains)
    require(min(domains, default=1) >= 1, "a variable has no state")
    check_count(count, "variables", "It")
    check_count(len(record.scopes), "factors", "It")
    check_count(sum(domains), "states", "It")
    require(
        all(len(s) <= MAX_SCOPE and all(0 <= v < count for v in s) for s in record.scopes),
        "a factor's scope is not variables of the model",
    )
    shapes = [tuple(domains[v] for v in scope) for scope in record.scopes]
    check_count(sum(map(math.prod, shapes)), "table entries", "It")
    factors = []
    for scope, shape in zip(record.scopes, shapes, strict=True):
        data = read(size := TABLE_ENTRY.itemsize * math.prod(shape))
        require(len(data) == size, "its tables are cut short")
        factors.append(Factor(scope, np.frombuffer(data, TABLE_ENTRY).reshape(shape)))
    require(record.grid is None or _places_all(record.grid, count), "its grid is not the model's")
    evidence = dict(record.evidence)
    return Model(
        domains,
        tuple(factors),
        record.names,
        evidence,
        record.grid,
        record.state_names,
        positions=record.positions,
    )


def checked_trace(model: Model, record: RunRecord, memory: int, effort: Effort) -> Trace:
    """A `memory` setting past the reader's is lowered to it, so that a branch stays within it."""
    settings, steps = record.settings, record.steps
    require(steps and steps[0].kind is Kind.START, "a run does not begin with its start")
    order = steps[0].order
    require(order is not None, "a run has no order")
    assert order is not None
    require(
        len(order.widths) == len(order.variables)
        and all(0 <= width < len(order.widths) for width in order.widths),
        "the order's widths are impossible",
    )
    restarts = [step for step in steps if step.kind is Kind.RESTART]
    require(
        (steps[0].assignment is None or _assigns_all(steps[0].assignment, model))
        and all(_assigns_all(step.assignment or (), model) for step in restarts),
        "the assignment does not give each variable one of its states",
    )
    require(
        len(restarts) <= (settings.start == "restart" and settings.has_lower_tables)
        and all(step.kind is not Kind.RESTART for step in dropwhile(_before_last_rounds, steps)),
        "the lower bound restarts where it cannot",
    )
    joins = settings.start == "upper" and settings.has_lower_tables
    require(sum(s.kind is Kind.JOIN for s in steps) <= joins, "the lower bound starts twice")
    effort.spend(len(model.factors) + len(model.domains))
    working = settings.working_model(model)
    checked = CheckedGraph(working, settings, order.variables, memory, effort)
    late = [v in working.maximised for v in order.variables]
    require(late == sorted(late), "its order maximises before it sums")
    for index, step in enumerate(steps):
        _check_kind(step, index)
        if step.change is not None:
            checked.apply(step.change)
        _check_numbers(step, index, checked.graph)
        _check_bucket(step, checked.graph)
        for assignment in (step.decoded, step.search.assignment if step.search else None):
            if assignment is not None:
                check_decoded(assignment, working)
        if step.search is not None:
            _check_search(step.search, checked.graph)
        for candidate in filter(None, (*step.candidates, step.chosen, *step.others)):
            _check_candidate(candidate, checked.graph)
    if settings.memory_limit > memory:
        settings = replace(settings, memory=memory)
    return Trace(model, settings, steps)


def check_decoded(assignment: Assignment, model: Model) -> None:
    """It must give a state to the variables that `model` maximises, and to no others."""
    require(
        {v for v, state in enumerate(assignment) if state is not None} == model.maximised
        and _assigns_all(tuple(state or 0 for state in assignment), model),
        "an assignment is not one of the task's",
    )


def check_marginals(found: AutoFindings, model: Model) -> None:
    rows = found.marginals
    require(
        not rows
        or (
            tuple(map(len, rows)) == model.domains
            and all(0 <= low <= p <= high <= 1 for row in rows for low, p, high in row)
        ),
        "auto's marginals are impossible",
    )


def check_auto(found: AutoFindings, interval: tuple[float, float] | None) -> None:
    history = found.history
    require(
        0 < len(history) <= _MAX_HISTORY and history[-1][:2] == interval,
        "auto's history does not end in its interval",
    )
    times = (0.0, *(progress.seconds for progress in history), 2.0 * MAX_SECONDS)
    require(all(a <= b for a, b in pairwise(times)), "auto's history is out of order")
    for progress in history:
        lower, upper = progress[:2]
        band = (progress.probable_lower, progress.probable_upper)
        # An exact value can miss the bounds of a later run by its own rounding.
        estimate = None if found.estimate_is == "exact" else progress.estimate
        for inner in (band, (estimate,)):
            values = [lower, *(value for value in inner if value is not None), upper]
            require(
                all(map(is_bound, values)) and values == sorted(values),
                "an estimate or a probable bound lies outside the guaranteed bounds",
            )
    require(
        0 < found.confidence < 1
        and found.estimate_is in (None, "exact", "sampled", "middle")
        and (found.estimate_is is None) == (history[-1].estimate is None)
        and (found.estimate_spread or 0.0) >= 0,
        "auto's estimate or confidence is impossible",
    )


def is_bound(value: float) -> bool:
    """Not NaN, and not so large that the difference of two overflows."""
    return math.isinf(value) or abs(value) <= MAX_LOG_ENTRY**2


def _before_last_rounds(step: Step) -> bool:
    return not (step.kind is Kind.ROUND and step.phase is Phase.FINAL)


def _places_all(grid: Grid, count: int) -> bool:
    return (
        len(grid.cells) == len(set(grid.cells)) == count
        and all(0 < side <= MAX_VARIABLES for side in (grid.rows, grid.columns))
        and all(0 <= row < grid.rows and 0 <= column < grid.columns for row, column in grid.cells)
    )


def _assigns_all(assignment: tuple[int, ...], model: Model) -> bool:
    return len(assignment) == len(model.domains) and all(
        0 <= state < states for state, states in zip(assignment, model.domains, strict=True)
    )


def _check_kind(step: Step, index: int) -> None:
    require(
        (step.kind is Kind.START) == (index == 0)
        and (step.change is not None) == (step.kind in (Kind.START, Kind.MOVE))
        and (step.search is not None) == (step.kind is Kind.SEARCH)
        and (step.mean_field is not None) == (step.kind is Kind.MEAN_FIELD)
        and (step.kind is Kind.ROUND or not step.compacted)
        and (step.chosen is not None) == (step.kind in (Kind.SELECT, Kind.MOVE)),
        "a step does not hold what its kind needs",
    )


def _check_numbers(step: Step, index: int, graph: JoinGraph) -> None:
    bounds = (step.lower, step.upper, step.best_lower, step.best_upper)
    found = (step.mean_field.lower,) if step.mean_field else ()
    require(all(map(is_bound, bounds + found)), "a bound is not a number")
    require(
        0 <= step.round <= step.rounds <= index
        and 0 <= step.ties <= len(step.candidates)
        and step.entries == graph.entries
        and 0 <= step.memory < 2**63,
        "a step's counts are impossible",
    )
    require(0 <= (step.seconds or 0.0) < math.inf, "a step's time is impossible")


def _check_bucket(step: Step, graph: JoinGraph) -> None:
    require(step.bucket in (graph.position or [None]), "a step is in no bucket")
    regions = [] if step.bucket is None else graph.bucket(step.bucket)
    require(
        [weights.region for weights in step.weights] == [region.id for region in regions]
        and all(math.isfinite(w or 0.0) for ws in step.weights for w in (ws.lower, ws.upper)),
        "a step's weights are not those of its bucket",
    )


def _check_search(found: BeamBounds, graph: JoinGraph) -> None:
    layers = found.layers
    require(
        is_bound(found.lower)
        and is_bound(found.upper)
        and 0 < found.width <= MAX_BEAM_WIDTH
        and len(set(layers.variables))
        == len(layers.kept)
        == len(layers.lost)
        == len(layers.variables)
        and set(layers.variables) <= graph.position.keys()
        and all(0 <= kept <= found.width for kept in layers.kept)
        and all(0 <= lost <= 1 for lost in layers.lost),
        "a search's numbers are impossible",
    )


def _check_candidate(candidate: Candidate, graph: JoinGraph) -> None:
    move = candidate.move
    named = {move.bucket, *(v for scope in move.scopes for v in scope)}
    require(
        math.isfinite(candidate.score)
        and move.scopes
        and all(move.scopes)
        and named <= graph.position.keys()
        and (move.variable is None or move.variable in graph.position)
        and all(0 <= region < graph.next_id for region in move.regions),
        "a candidate is no move on the join graph",
    )
    require(
        len(candidate.numbers) <= MAX_NUMBERS
        and all(len(k) <= MAX_NUMBER_NAME and not math.isnan(v) for k, v in candidate.numbers),
        "a candidate's own numbers are impossible",
    )
