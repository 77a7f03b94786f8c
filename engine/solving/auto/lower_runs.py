"""Which lower-bound runs `auto` tries. The bound has many local optima, and no one start wins.

Clamping a nearly certain variable costs little mass, and frees room in every region that held it.
An upper bound's beliefs say how certain each variable is.
"""

import math
import random
from typing import Any

from engine.assignments.likely import AssignmentSearch, make_feasible
from engine.bounds.bound import Bound
from engine.clock import Clock
from engine.model.model import Model
from engine.model.stand_ins import model_to_bound
from engine.structure.cutset import cheap_cutset
from engine.structure.orders import min_fill

# The price, in nats per bucket relieved, up to which variables are clamped; and the start.
_LADDER = (
    (0.02, "upper"),
    (0.0, "assignment"),
    (0.02, "assignment"),
    (0.1, "upper"),
    (0.0, "upper"),
    (0.003, "upper"),
)
# Then the best run is varied until this many in a row gain under this share of the gap.
_PATIENCE, _WORTHWHILE = 5, 0.01


class LowerRuns:
    """`guide` is an upper bound. It is only read.

    For a model whose mass is `spread` over very many assignments, runs without clamps come first.
    """

    def __init__(
        self,
        model: Model,
        guide: Bound,
        known: tuple[int, ...] | None,
        seed: int,
        clock: Clock,
        spread: bool,
    ) -> None:
        self.count = 0
        cheapest_first = sorted(_LADDER, key=lambda rung: (rung[0], -_LADDER.index(rung)))
        self._ladder = cheapest_first if spread else _LADDER
        self._model = model = model_to_bound(model, known)
        self._guide, self._clock = guide, clock
        self._random = random.Random(seed)
        self._search = AssignmentSearch(model, seed, clock)
        self._best = self._search.best
        if known is not None:
            self._best.offer(known)
        self._marginals = guide.marginals()
        self._tried: set[object] = set()
        self._proposed = self._winner = _LADDER[0]
        self._record, self._failures = -math.inf, 0

    def propose(self, ibound: int) -> tuple[str, dict[str, Any]] | None:
        """The next run's name and settings, or None when more runs promise nothing."""
        while self._failures < _PATIENCE and self._clock.left:
            varying = self.count >= len(_LADDER)
            if self.count == 0 or varying:
                self._search.run(self._guide, self._clock.part(0.1))
            if make_feasible(self._model, self._best, self._clock.part(0.5)).assignment is None:
                return None
            price, start = self._winner if varying else self._ladder[self.count]
            price *= 3 ** self._random.uniform(-1, 1) if varying else 1
            batch, rounds = (self._random.choice((0.15, 0.25, 0.35)), 8) if varying else (0.5, 4)
            self.count, self._proposed = self.count + 1, (price, start)
            assignment = self._best.assignment
            clamp = self._clamp(assignment, ibound, price)
            if (key := (clamp, start, batch, assignment)) in self._tried:
                self._failures += varying
                continue
            self._tried.add(key)
            clamped = f", {len(clamp)} variable(s) clamped" if clamp else ""
            return f"lower run {self.count}{clamped}", {
                "side": "lower",
                "strategy": "merge-score" if start == "upper" else "merge-score-lower",
                "start": start,
                "assignment": assignment,
                "clamp": clamp,
                "batch": batch,
                "move_rounds": rounds,
                "final_rounds": None if varying else 200,
            }
        return None

    def report(self, lower: float, gap: float) -> None:
        """Take the bound that the last proposal reached, and the interval's width after it."""
        gained = lower > self._record + _WORTHWHILE * min(gap, 10.0)
        self._failures = 0 if gained or self.count <= len(_LADDER) else self._failures + 1
        if lower > self._record:
            self._record, self._winner = lower, self._proposed

    def _clamp(
        self, assignment: tuple[int, ...], ibound: int, price: float
    ) -> tuple[tuple[int, int], ...]:
        """The cheapest go first, and the rest is chosen along an order that leaves them out."""
        costs = {v: 1e-8 - math.log(p[assignment[v]] + 1e-9) for v, p in self._marginals.items()}
        clamp: dict[int, int] = {}
        for limit in (price / 4, price) if price else ():
            model = self._model.observe_indices(clamp) if clamp else self._model
            order = min_fill(model) if clamp else self._guide.layout.graph.order
            clamp |= {v: assignment[v] for v in cheap_cutset(model, order, ibound, costs, limit)}
        return tuple(sorted(clamp.items()))
