"""When one of `auto`'s runs should stop moving, to leave time for its last rounds."""

import time

from engine.clock import Clock
from engine.run.steps import Kind, Step

# The share of the time that moves may take, and that merges may where few rounds would be left.
_MOVING_SHARE, _MERGING_SHARE = 0.7, 0.35
# Regions that absorb none make every round dearer, and pay only after many rounds.
_ROUNDS_TO_SPARE = 700
# They are given up when this many batches of them gain less than this share of the gap.
_WINDOW, _WORTHWHILE = 5, 0.005


class TimeBudget:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._round_seconds = clock, 0.0
        self._uppers: list[float] = []
        self.resume()

    def resume(self) -> None:
        """The next step starts now."""
        self._started = time.perf_counter()

    def enough_moves(self, step: Step, gap: float) -> bool:
        clock = self._clock
        if step.kind is Kind.ROUND:
            self._round_seconds += 0.1 * (time.perf_counter() - self._started - self._round_seconds)
        elif step.change is not None and step.chosen is not None:
            absorbed = {region.id for region in step.change.removed}
            if not absorbed.issuperset(step.chosen.move.regions):
                self._uppers.append(step.best_upper)
        if len(uppers := self._uppers) > _WINDOW and (
            uppers[-1 - _WINDOW] - uppers[-1] < _WORTHWHILE * min(gap, 10.0)
        ):
            return True
        spent = clock.elapsed / (clock.elapsed + clock.left)
        few_rounds = clock.left < _ROUNDS_TO_SPARE * self._round_seconds
        return spent > _MOVING_SHARE or (few_rounds and (bool(uppers) or spent > _MERGING_SHARE))
