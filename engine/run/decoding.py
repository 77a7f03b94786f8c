"""The lower bound of a task that maximises: the value of the best assignment found.

Under MAP that value is the assignment's log weight. Under marginal MAP it is a sum, which a beam
search with the maximised variables fixed bounds from below.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

from engine.assignments.weights import LogWeight
from engine.bounds.assignment import decode
from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.clock import Clock, OutOfTime
from engine.model.model import Model
from engine.model.tasks import Assignment
from engine.run.settings import Settings
from engine.run.state import State
from engine.run.steps import Kind
from engine.search.beam import Beam, BeamBounds, edges_per_width, widest_beam
from engine.search.heuristic import Heuristic

# The beam that values an assignment between two steps has at most this width, and so many edges.
_WIDTH, _EDGES = 1024, 200_000
# Up to so many variables, every step that changes the bound is decoded. In larger models the steps
# between two that are decoded are this multiple of the steps so far.
_SMALL, _PAUSE = {"MAP": 150, "MMAP": 40}, {"MAP": 0.25, "MMAP": 3.0}


class Decoded(NamedTuple):
    """An assignment of the user's model, and a guaranteed lower bound on its value."""

    value: float = -math.inf
    assignment: Assignment | None = None


class Decoder:
    """Values states of the working model, and turns them into assignments of the user's."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._simplified = model, settings.simplified(model)
        working = self._simplified.model
        self._maximised = [v for v in working.free if v in working.maximised]
        self._sums = settings.task == "MMAP"

    def best_of(
        self, tried: Iterable[Sequence[int]], upper: Bound, best: Decoded, room: int, clock: Clock
    ) -> Decoded:
        """The best of `best` and those `tried`. A beam that `upper` guides gets `room` bytes."""
        distinct = {tuple(states[v] for v in self._maximised): states for states in tried}
        values = [self._weight(states) for states in distinct.values()]
        if self._sums and len(self._maximised) < len(self._simplified.model.free):
            heuristic = Heuristic(upper)
            width = min(_WIDTH, _EDGES // edges_per_width(heuristic), widest_beam(heuristic, room))
            beam = Beam(heuristic, max(width, 1))
            with suppress(OutOfTime):
                sums = [beam.lower_given(states, clock) for states in distinct.values()]
                values = list(map(max, values, sums))
        for value, states in zip(values, distinct.values(), strict=True):
            # Simplifying can leave the working model's value a little below the true one.
            if value > best.value and (found := self._decoded(states, value)).value > best.value:
                best = found
        return best

    def search(
        self, heuristic: Heuristic, width: int, known: Sequence[int] | None, clock: Clock
    ) -> BeamBounds:
        """A beam search, whose lower bound is that of the best assignment among its states."""
        found = (beam := Beam(heuristic, width, diagram=True)).bounds(known, clock)
        if found.lower == -math.inf:
            return found
        value, states = found.lower, beam.paths()[:, 0].tolist()
        if self._sums:  # The beam was shared among many assignments. Now each of two gets it all.
            for tried in filter(None, (states, known)):
                if (lower := beam.lower_given(tried, clock)) > value:
                    value, states = lower, tried
        decoded = self._decoded(states, value)
        return replace(found, lower=decoded.value, assignment=decoded.assignment)

    def _decoded(self, states: Sequence[int], value: float) -> Decoded:
        assignment = self._simplified.assignment(states)
        if not self._sums:
            value = self._whole_weight(cast(Sequence[int], assignment))
        return Decoded(value, assignment)

    def _weight(self, states: Sequence[int]) -> float:
        return self._working_weight(states) - self._simplified.model.log_error

    @cached_property
    def _working_weight(self) -> LogWeight:
        return LogWeight(self._simplified.model)

    @cached_property
    def _whole_weight(self) -> LogWeight:
        return LogWeight(self._model)


class BestAssignment:
    """Follows a run, and keeps the `best` of the assignments that its upper bound points to."""

    def __init__(self, model: Model, settings: Settings, state: State, clock: Clock) -> None:
        self.best = Decoded()
        self._decoder, self._state, self._clock = Decoder(model, settings), state, clock
        self._pause = _PAUSE[settings.task] * (len(state.graph.order) > _SMALL[settings.task])
        self._suggested: list[Sequence[int]] = []
        self._changes = self._due = 0

    def suggest(self, states: Sequence[int] | None) -> None:
        """Have these states of the working model tried at the next step."""
        self._suggested += [states] if states else []

    def take(self, found: BeamBounds) -> None:
        if found.lower > self.best.value:
            self.best = Decoded(found.lower, found.assignment)

    def after(self, kind: Kind) -> Assignment | None:
        """The new best assignment, if a step of this kind finds one."""
        state, before = self._state, self.best
        self._changes += (changed := kind in (Kind.START, Kind.ROUND, Kind.MOVE))
        due = (changed and self._changes > self._due) or (kind is Kind.END and self._clock.left)
        if (due or self._suggested) and math.isfinite(state.value(Side.UPPER)):
            upper, room = state.bounds[Side.UPPER], state.room - state.memory
            tried = [decode(upper), decode(state.believed[Side.UPPER]), *self._suggested]
            self.best = self._decoder.best_of(tried, upper, before, room, self._clock)
            self._suggested, self._due = [], int((1 + self._pause) * (self._changes + self._pause))
        return None if self.best is before else self.best.assignment
