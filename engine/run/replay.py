"""The tables of any recorded step, recomputed from the nearest of a few checkpoints.

Replay applies the recorded order, assignment, changes and rounds. It never asks a strategy or a
solver.
"""

from collections.abc import Sequence

from engine.bounds.tighteners.registry import TIGHTENERS
from engine.errors import InputError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.run.state import Origin, State
from engine.run.steps import Kind, Phase, Step

MAX_CHECKPOINTS = 32
MAX_CHECKPOINT_BYTES = 200 * 10**6
# A checkpoint's scopes and wiring, which `State.memory` leaves out.
_BYTES_PER_REGION = 1000


class Replay:
    def __init__(self, model: Model, settings: Settings, steps: Sequence[Step]) -> None:
        self._model, self._settings, self._steps = model, settings, steps
        self._checkpoints: dict[int, State] = {}
        self._spacing = 32
        self._cursor: tuple[int, State] | None = None

    def state_at(self, index: int) -> State:
        """A copy of the state after step `index`."""
        at, state = self._nearest(index)
        self._cursor = None
        while at < index:
            at += 1
            step = self._steps[at]
            if step.kind is Kind.ROUND:
                if step.phase is Phase.FINAL:
                    state.begin_last_rounds()
                if step.compacted:
                    state.compact()
                state.round()
            elif step.kind is Kind.JOIN:
                state.join()
            elif step.kind is Kind.RESTART:
                assert step.assignment is not None
                state.restart(step.assignment)
            elif step.change is not None:
                state.apply(step.change)
            if at % self._spacing == 0:
                self._keep(at, state)
        self._cursor = (index, state)
        (twin := state.copy()).restrict_beliefs()
        return twin

    def _nearest(self, index: int) -> tuple[int, State]:
        at = max((at for at in self._checkpoints if at <= index), default=0)
        if self._cursor and at <= self._cursor[0] <= index:
            return self._cursor
        if at:
            return at, self._checkpoints[at].copy()
        if TIGHTENERS.get(name := self._settings.tightener) is None:
            raise InputError(f"This run's tables need its tightener {name!r}. Load that plug-in.")
        start = self._steps[0]
        assert start.order is not None and start.change is not None
        origin = Origin(start.order.variables, start.change, start.assignment)
        return 0, State(self._settings.working_model(self._model), self._settings, origin)

    def _keep(self, at: int, state: State) -> None:
        size = 1 + state.memory + _BYTES_PER_REGION * len(state.graph.regions)
        room = min(MAX_CHECKPOINTS, MAX_CHECKPOINT_BYTES // size)
        while self._checkpoints and len(self._checkpoints) >= room:
            self._spacing *= 2
            self._checkpoints = {
                k: s for k, s in self._checkpoints.items() if k % self._spacing == 0
            }
        if room and at % self._spacing == 0:
            self._checkpoints[at] = state.copy()
