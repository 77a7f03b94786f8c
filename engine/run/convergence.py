"""When a loop of rounds stops if the user gave it no count."""

import math
from collections import deque
from typing import NamedTuple

from engine.bounds.interval import gap
from engine.run.steps import Phase


class Rule(NamedTuple):
    """Stop after `most` rounds, or once `window` rounds gain less than `share` of the gap.

    A run that spares work gives a loop so much `work`, in table entries, or the `fewest` rounds.
    """

    most: int
    window: int
    share: float
    work: float = math.inf
    fewest: int = 1

    def within(self, round_work: int) -> "Rule":
        """This rule for rounds that each cost so much."""
        return self._replace(most=int(min(self.most, max(self.work / round_work, self.fewest))))


RULES = {
    Phase.INITIAL: Rule(most=100, window=5, share=1e-3, work=3e7, fewest=10),
    Phase.MOVES: Rule(most=20, window=3, share=1e-3, work=1e6, fewest=1),
    Phase.FINAL: Rule(most=2000, window=25, share=1e-4, work=1e8, fewest=50),
}
# A wider gap, or none, counts as this many nats.
_WIDEST_GAP = 10.0
_LEAST_GAIN = 1e-10


class Convergence:
    """Watches the best bounds of one loop of rounds, given those that it starts from."""

    def __init__(self, rule: Rule, lower: float, upper: float) -> None:
        self._rule = rule
        self._recent = deque([(lower, upper)], maxlen=rule.window + 1)

    def reached(self, lower: float, upper: float) -> bool:
        """Note the bounds after one more round, and say whether to stop."""
        best_lower, best_upper = self._recent[-1]
        self._recent.append((max(lower, best_lower), min(upper, best_upper)))
        (old_lower, old_upper), (lower, upper) = self._recent[0], self._recent[-1]
        # Each comparison comes first, because ∞ − ∞ is NaN.
        gain = lower - old_lower if lower > old_lower else 0.0
        gain += old_upper - upper if upper < old_upper else 0.0
        watched = len(self._recent) > self._rule.window
        enough = self._rule.share * min(gap(lower, upper), _WIDEST_GAP) + _LEAST_GAIN
        return watched and gain <= enough
