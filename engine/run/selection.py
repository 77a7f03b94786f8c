"""Choosing a bucket's next move: the thesis's Algorithm 1, for any strategy."""

import math
from typing import NamedTuple

from engine.bounds.memory import memory_after
from engine.bounds.side import Side
from engine.errors import InputError
from engine.model.model import Model
from engine.run.settings import Settings
from engine.run.state import State
from engine.run.steps import Candidate, Obstacle
from engine.strategies.strategy import Context, Strategy
from engine.structure.joingraph import Change
from engine.structure.moves import plan

# A bucket of k regions has k²/2 merges. A step records this many, and always the chosen one.
MAX_RECORDED_CANDIDATES = 64


class Selection(NamedTuple):
    """The candidates, best first. `chosen` and its `change` are None if none of them fits."""

    candidates: tuple[Candidate, ...] = ()
    beliefs: Side | None = None
    chosen: Candidate | None = None
    change: Change | None = None


def select(
    model: Model, settings: Settings, strategy: Strategy, state: State, bucket: int
) -> Selection:
    if len(state.graph.bucket(bucket)) == 1:
        return Selection()
    bound = max(
        state.bounds.values(),
        key=lambda bound: (math.isfinite(bound.value), bound.side == settings.beliefs),
    )
    context = Context(model, state.graph, bound, settings.ibound, settings.seed)
    candidates = []
    for move in strategy.moves(context, bucket):
        if math.isnan(score := float(strategy.score(context, move))):
            raise InputError(
                f"Strategy {settings.strategy!r} scored a move in bucket {bucket} NaN."
            )
        obstacle = None if move.fits(settings.ibound) else Obstacle.IBOUND
        candidates.append(Candidate(move, score, obstacle))
    candidates.sort(key=lambda candidate: -candidate.score)
    chosen, change = _first_that_fits(candidates, state, settings.memory)
    del candidates[MAX_RECORDED_CANDIDATES:]
    if chosen is not None and chosen not in candidates:
        candidates[-1] = chosen
    return Selection(
        tuple(candidates), bound.side if strategy.uses_beliefs else None, chosen, change
    )


def _first_that_fits(
    candidates: list[Candidate], state: State, memory: int
) -> tuple[Candidate | None, Change | None]:
    """Marks in `candidates` those that it passes over for their memory."""
    for rank, candidate in enumerate(candidates):
        if candidate.obstacle is None:
            change = plan(state.graph, candidate.move.scopes)
            if memory_after(state.layout, len(state.bounds), change) > memory:
                candidates[rank] = candidate._replace(obstacle=Obstacle.MEMORY)
            elif change.added:
                return candidate, change
    return None, None
