"""The beam search that ends a run, and adding one to a run that has already been made."""

import math
from dataclasses import replace

from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.bounds.storage.memory import bookkeeping
from engine.clock import Clock
from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.run.decoding import Decoder
from engine.run.preparation import settle_assignment
from engine.run.settings import Settings
from engine.run.steps import Kind, Step
from engine.run.trace import Trace
from engine.search.beam import BeamBounds, beam_bounds, check_width
from engine.search.heuristic import Heuristic
from engine.sizes import format_size


def search(
    model: Model,
    upper: Bound,
    settings: Settings,
    known: tuple[int, ...] | None,
    room: int,
    clock: Clock,
) -> BeamBounds:
    """The search that `settings` ask for, guided by `upper`, within `room` bytes."""
    assert settings.beam_width
    check_width(heuristic := Heuristic(upper), settings.beam_width, room)
    searching = Decoder(model, settings).search if settings.maximises else beam_bounds
    found = searching(heuristic, settings.beam_width, known, clock)
    # With clamps the search covers only part of Z, so its upper bound is none of ln Z.
    return replace(found, upper=math.inf) if settings.clamp else found


def steps_before_search(trace: Trace) -> list[Step]:
    return [step for step in trace if step.kind not in (Kind.SEARCH, Kind.END)]


def refined(trace: Trace, width: int) -> Trace:
    """The same steps, and then a search of that `width` in place of any that `trace` has.

    The tables come from replay, so no strategy is asked. If `trace` was cut short, the new
    settings count its moves and rounds, and so repeat it.
    """
    model, steps = trace.model, steps_before_search(trace)
    settings = replace(trace.counted_settings(), beam_width=width, assignment=steps[0].assignment)
    worked_on = settings.working_model(model)
    # A run of the lower bound alone now holds an upper one too.
    tables = steps[-1].memory * settings.footprint // trace.settings.footprint
    if (room := settings.memory_limit - bookkeeping(worked_on) - tables) < 0:
        raise LimitError(
            f"With an upper bound to guide the search, this run needs {format_size(tables)} of "
            f"tables, which leaves nothing of its {format_size(settings.memory_limit)}."
        )
    known = steps[0].assignment or settle_assignment(worked_on, settings, Clock()).assignment
    steps[0], settings = replace(steps[0], assignment=known), replace(settings, assignment=known)
    upper = Trace(model, settings, steps).state_at(-1).bounds[Side.UPPER]
    if not math.isfinite(upper.value) or trace[-1].best_upper == -math.inf:
        raise InputError("This run has no finite upper bound to guide a search.")
    found, before = search(model, upper, settings, known, room, clock := Clock()), steps[-1].seconds
    searched = steps[-1].searched(found, None if before is None else before + clock.elapsed)
    return Trace(model, settings, [*steps, searched, searched.followed_by(Kind.END)])
