"""The one driver: the thesis's Algorithm 2, as a stream of steps."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.assignments.feasible import explain_zero
from engine.assignments.likely import improve_assignment
from engine.bounds.mean_field import mean_field
from engine.bounds.side import Side
from engine.bounds.storage.memory import bookkeeping, least_memory
from engine.clock import Clock, OutOfTime
from engine.collector import collector_paused
from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.sources import as_model
from engine.model.model import Model
from engine.model.stand_ins import model_to_bound
from engine.run.convergence import RULES, Convergence
from engine.run.decoding import BestAssignment
from engine.run.preparation import checked_order, settle_assignment
from engine.run.refine import search
from engine.run.schedules import selections
from engine.run.selection import Selection, Selector
from engine.run.settings import Settings
from engine.run.state import Origin, State
from engine.run.steps import Kind, Phase, Step, Weights
from engine.structure.joingraph import JoinGraph
from engine.structure.moves import relaxation
from engine.structure.orders import Order


def run_steps(model: Model | PathLike, settings: Settings) -> Iterator[Step]:
    """Make one run, and compute each step when it is asked for.

    Parameters
    ----------
    model
        A model, or the path of its file.
    settings
        What to run.

    Yields
    ------
    Step
        Every step's bounds are valid, so you may stop at any. The clock stands still between a
        step and your asking for the next.

    References
    ----------
    A. Nicas Miquel, "Partition Strategies for Incremental Mini-Bucket", thesis, UPC, 2016,
    Algorithm 2.

    Examples
    --------
    >>> from engine import GridSpec, Settings, generate_grid, run_steps
    >>> model = generate_grid(GridSpec(rows=3, columns=3))
    >>> steps = run_steps(model, Settings(ibound=2))
    >>> str(next(step.kind for step in steps if step.candidates))
    'select'
    """
    if not isinstance(settings, Settings):
        raise InputError(f"Give the settings as Settings(...), not as {settings!r:.60}.")
    model, clock = as_model(model), Clock(settings.time)
    for step in Driver(model, settings, clock).steps():
        with clock.excused():
            yield step


class Driver:
    """One run, which ends early when `clock` runs out. An `order` is taken as checked."""

    @collector_paused()
    def __init__(
        self, model: Model, settings: Settings, clock: Clock, order: Order | None = None
    ) -> None:
        settings.check_names()
        self.settings = settings = settings.numbered(model)
        self._model, self._clock = model, clock
        model = settings.working_model(model)
        spent, self._maximised = bookkeeping(model), model.maximised
        settings.check_least(spent + least_memory(model, settings.footprint))
        self._order = order or checked_order(model, settings)
        self._feasibility = settle_assignment(model, settings, clock)
        change = relaxation(model, JoinGraph(model.domains, self._order.variables))
        origin = Origin(self._order.variables, change, self._feasibility.assignment)
        self.state = State(model, settings, origin, spent)
        self._selector = Selector(model, settings, self.state, clock)
        graph = self.state.graph
        split = (v for v in graph.order if len(graph.bucket(v)) > 1)
        self._bucket = next(split, graph.order[0] if graph.order else None)
        self._phase, self._decoding = Phase.INITIAL, None
        if settings.maximises and Side.LOWER in settings.sides:
            self._decoding = BestAssignment(self._model, settings, self.state, clock)
            self._decoding.suggest(self._feasibility.assignment)
        self._rounds = self._moves = 0
        self._best_lower = -math.inf
        self._best_upper = -math.inf if self._feasibility.why_zero else math.inf

    def steps(self) -> Iterator[Step]:
        timed_out = interrupted = False
        try:
            for step in self._algorithm():
                yield step
                if step.best_upper == -math.inf:
                    break
                self._clock.check()
        except OutOfTime:
            timed_out = not (interrupted := self._clock.stopped)
            yield from self._last_phase()
        zero = self._best_upper == -math.inf
        # A simplified model's factors are not those that the user knows.
        known = self._feasibility.why_zero if self.settings.simplify == "off" else None
        why = (known or explain_zero(self._model)) if zero else None
        ending = {"timed_out": timed_out, "interrupted": interrupted, "why_zero": why}
        yield self._step(Kind.END, memory_limited=self._selector.memory_refusals > 0, **ending)

    def stop_moving(self) -> None:
        """Make no further move. `settings` then describe the run as it went."""
        if self._phase is not Phase.FINAL:
            self.settings = replace(self.settings, most_moves=self._moves)

    def _algorithm(self) -> Iterator[Step]:
        settings, state = self.settings, self.state
        yield self._step(
            Kind.START,
            order=self._order,
            change=state.last_change,
            assignment=self._feasibility.assignment,
        )
        yield from self._tighten(settings.initial_rounds)
        self._phase, last_moved = Phase.MOVES, self._bucket
        refusals = 0
        for found in self._selections():
            self._bucket = found.bucket
            earlier, refusals = refusals, self._selector.memory_refusals
            shown: dict[str, Any] = {"candidates": found.candidates}
            if found.candidates:
                shown["beliefs"] = self._selector.beliefs
            if found.change is None:
                yield self._step(Kind.SETTLE, memory_limited=refusals > earlier, **shown)
                continue
            shown |= {"chosen": found.chosen, "others": found.others, "by_user": found.by_user}
            shown["ties"] = self._selector.ties(found)
            self._moves, last_moved = self._moves + 1, found.bucket
            yield self._step(Kind.SELECT, **shown)
            state.apply(found.change)
            yield self._step(Kind.MOVE, change=found.change, **shown)
            yield from self._tighten(settings.move_rounds)
        self._bucket = last_moved
        yield from self._last_phase()
        yield from self._restart()
        yield from self._tighten(settings.final_rounds)
        yield from self._mean_field()
        yield from self._search()

    def _mean_field(self) -> Iterator[Step]:
        settings, state = self.settings, self.state
        if settings.block_entries and state.graph.order and math.isfinite(state.value(Side.UPPER)):
            model = model_to_bound(
                settings.working_model(self._model), self._feasibility.assignment
            )
            limits = (
                settings.block_entries,
                settings.block_ibound or settings.ibound,
                state.room - state.memory,
            )
            found = mean_field(
                model, state.bounds[Side.UPPER].marginals(), *limits, settings.seed, self._clock
            )
            step = self._step(Kind.MEAN_FIELD).with_mean_field(found, self._clock.total_elapsed)
            self._best_lower = step.best_lower
            yield step

    def _search(self) -> Iterator[Step]:
        settings, state = self.settings, self.state
        if settings.beam_width and math.isfinite(state.value(Side.UPPER)):
            known, room = self._feasibility.assignment, state.room - state.memory
            upper = state.bounds[Side.UPPER]
            found = search(self._model, upper, settings, known, room, self._clock)
            step = self._step(Kind.SEARCH).searched(found, self._clock.total_elapsed)
            self._best_lower, self._best_upper = step.best_lower, step.best_upper
            if self._decoding is not None:
                self._decoding.take(found)
            yield step

    def _restart(self) -> Iterator[Step]:
        """Search for a better assignment with the upper bound's help, and restart from it."""
        settings, known = self.settings, self._feasibility.assignment
        has_rounds = settings.final_rounds != 0 and self._rounds != settings.most_rounds
        could_gain = self.state.can_restart or (self._decoding and self.state.can_tighten)
        if settings.start == "restart" and has_rounds and known and could_gain:
            model = model_to_bound(settings.working_model(self._model), known)
            guide = self.state.believed[Side.UPPER]
            assignment = improve_assignment(model, known, guide, settings.seed, self._clock)
            if self._decoding is not None:
                self._decoding.suggest(assignment)
                return
            self.state.restart(assignment, self._clock)
            yield self._step(Kind.RESTART, assignment=assignment)

    def _last_phase(self) -> Iterator[Step]:
        """A lower bound that waits for the last move starts here, also if time ran out."""
        self._phase = Phase.FINAL
        self.state.restrict_rounds()
        if self.settings.has_lower_tables and Side.LOWER not in self.state.bounds:
            self.state.join()
            yield self._step(Kind.JOIN)

    def _selections(self) -> Iterator[Selection]:
        """The schedule's, with the user's moves in their places."""
        schedule, own = selections(self._selector), dict(self.settings.moves)
        while True:
            most = self.settings.most_moves
            found = None if most is not None and self._moves >= most else next(schedule, None)
            move = own.get(self._moves)
            if move is not None and (found is None or (found.chosen and found.chosen.move != move)):
                found = self._selector.impose(move)
            if found is None:
                return
            yield found

    def _tighten(self, rounds: int | None) -> Iterator[Step]:
        state, rule = self.state, RULES[self._phase]
        if rounds is None and not state.can_tighten:
            return
        rule = rule.within(state.work) if state.spares_work else rule
        watch = Convergence(rule, state.value(Side.LOWER), state.value(Side.UPPER))
        for number in range(1, 1 + (rule.most if rounds is None else rounds)):
            if self._rounds == self.settings.most_rounds:
                return
            if self._phase is Phase.FINAL:
                state.begin_last_rounds()
            if compacted := self._phase is Phase.FINAL and number == 1 and state.needs_compaction:
                state.compact()
            state.round()
            self._rounds += 1
            yield self._step(Kind.ROUND, round=number, compacted=compacted)
            if rounds is None and watch.reached(state.value(Side.LOWER), state.value(Side.UPPER)):
                return

    def _step(self, kind: Kind, **details: Any) -> Step:
        state = self.state
        lower, upper = state.reported(Side.LOWER), state.reported(Side.UPPER)
        if self._decoding is not None:
            # A SEARCH step's assignment is the search's own.
            details["decoded"] = None if kind is Kind.SEARCH else self._decoding.after(kind)
            lower = self._decoding.best.value
        self._best_lower = max(self._best_lower, lower)
        self._best_upper = min(self._best_upper, upper)
        return Step(
            kind,
            self._phase,
            self._bucket,
            self._weights(),
            self._rounds,
            lower,
            upper,
            self._best_lower,
            self._best_upper,
            state.graph.entries,
            state.memory,
            seconds=self._clock.total_elapsed,
            **details,
        )

    def _weights(self) -> tuple[Weights, ...]:
        if self._bucket is None:
            return ()
        regions, bounds = self.state.graph.ids(self._bucket), self.state.bounds
        columns = [
            bounds[side].weights(self._bucket).tolist() if side in bounds else [None] * len(regions)
            for side in (Side.LOWER, Side.UPPER)
        ]
        if self._bucket in self._maximised:
            columns[1] = [0.0] * len(regions)
        return tuple(map(Weights, regions, *columns))
