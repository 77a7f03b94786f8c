"""The log weight of a whole assignment."""

import math
import sys
from collections.abc import Sequence

import numpy as np

from engine.model.model import Model


class LogWeight:
    """Call it with a state for each variable. Those of the observed variables are not read."""

    def __init__(self, model: Model) -> None:
        factors = [factor for factor in model.conditioned if factor.scope]
        self._constant = model.constant
        self._scopes = np.array([v for factor in factors for v in factor.scope], np.int64)
        self._strides = np.array([s // 8 for f in factors for s in f.table.strides], np.int64)
        self._owners = np.repeat(np.arange(len(factors)), [len(f.scope) for f in factors])
        self._logs = np.concatenate([[], *(factor.table for factor in factors)], axis=None)
        self._starts = np.cumsum([0, *(factor.table.size for factor in factors)])[:-1]

    def __call__(self, states: Sequence[int]) -> float:
        """Rounded down, so that it is a lower bound on the true value."""
        steps = np.array(states, np.int64)[self._scopes] * self._strides
        entries = np.bincount(self._owners, steps, len(self._starts)).astype(np.int64)
        total = math.fsum([self._constant, *self._logs[self._starts + entries].tolist()])
        return total - sys.float_info.epsilon * (abs(total) + abs(self._constant))
