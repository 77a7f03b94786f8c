"""The one driver: the thesis's Algorithm 2, as a stream of steps."""

import math
import time
from collections.abc import Iterator
from typing import Any

from engine.bounds.side import Side
from engine.model.model import Model
from engine.run.convergence import RULES, Convergence
from engine.run.selection import select
from engine.run.settings import Settings
from engine.run.state import State
from engine.run.steps import Kind, Phase, Step, Weights
from engine.strategies.registry import STRATEGIES
from engine.structure.joingraph import JoinGraph
from engine.structure.moves import relaxation
from engine.structure.orders import make_order


def run_steps(model: Model, settings: Settings) -> Iterator[Step]:
    """Compute each step when it is asked for. Every step's bounds are valid, so stop at any."""
    deadline = time.monotonic() + (settings.time or math.inf)
    driver = _Driver(model, settings)
    for step in driver.steps():
        yield step
        if step.kind is not Kind.END and time.monotonic() > deadline:
            yield driver.step(Kind.END, timed_out=True)
            return


class _Driver:
    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._strategy = STRATEGIES[settings.strategy]()
        self._order = make_order(model, settings.order, settings.ibound)
        graph = JoinGraph(model.domains, self._order.variables)
        self._relaxation = relaxation(model, graph)
        self._state = State(model, settings, graph, self._relaxation)
        self._phase = Phase.INITIAL
        split = (v for v in graph.order if len(graph.bucket(v)) > 1)
        self._bucket = next(split, graph.order[0] if graph.order else None)
        self._rounds = 0
        self._best_lower, self._best_upper = -math.inf, math.inf

    def steps(self) -> Iterator[Step]:
        settings, state = self._settings, self._state
        yield self.step(Kind.START, order=self._order, change=self._relaxation)
        yield from self._tighten(settings.initial_rounds)
        self._phase, last_moved = Phase.MOVES, self._bucket
        for bucket in self._order.variables:
            self._bucket = bucket
            while True:
                found = select(self._model, settings, self._strategy, state, bucket)
                shown = {"candidates": found.candidates, "beliefs": found.beliefs}
                if found.change is None:
                    yield self.step(Kind.SETTLE, **shown)
                    break
                yield self.step(Kind.SELECT, chosen=found.chosen, **shown)
                state.apply(found.change)
                yield self.step(Kind.MOVE, chosen=found.chosen, change=found.change, **shown)
                yield from self._tighten(settings.move_rounds)
                last_moved = bucket
        self._phase, self._bucket = Phase.FINAL, last_moved
        yield from self._tighten(settings.final_rounds)
        yield self.step(Kind.END)

    def step(self, kind: Kind, **details: Any) -> Step:
        state = self._state
        lower, upper = state.value(Side.LOWER), state.value(Side.UPPER)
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
            **details,
        )

    def _tighten(self, rounds: int | None) -> Iterator[Step]:
        state, rule = self._state, RULES[self._phase]
        watch = Convergence(rule, state.value(Side.LOWER), state.value(Side.UPPER))
        if rounds is None and len(state.graph.regions) == len(state.graph.order):
            return  # A junction tree has nothing to tighten.
        for number in range(1, 1 + (rule.most if rounds is None else rounds)):
            state.round()
            self._rounds += 1
            yield (step := self.step(Kind.ROUND, round=number))
            if rounds is None and watch.reached(step.lower, step.upper):
                return

    def _weights(self) -> tuple[Weights, ...]:
        if self._bucket is None:
            return ()
        regions, bounds = self._state.layout.parameters[self._bucket].regions, self._state.bounds
        columns = [
            bounds[side].weights(self._bucket).tolist() if side in bounds else [None] * len(regions)
            for side in (Side.LOWER, Side.UPPER)
        ]
        return tuple(map(Weights, regions, *columns))
