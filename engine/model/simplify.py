"""Removing the variables that cost nothing to remove, before any inference.

Three rules are applied until none fits. None makes a table wider than one that was there.

1. A variable that zeros leave only one state is fixed to it.
2. A variable whose factors all lie inside one of them is summed out. One that the task maximises is
   maximised out, if those factors hold no summed variable.
3. A changed table that is a function of one variable plus a function of the rest is split in two.

Rules 2 and 3 remove the unobserved leaves of a Bayesian network, and then their parents in turn.
Rows that were rounded make a table only nearly such a sum. It is still split, and the largest
difference goes into the model's `log_error`, by which both bounds move outwards.

Run files name these rules by the setting `simplify`, so they must go on giving the same scopes.
"""

import math
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.collector import collector_paused
from engine.model.model import Factor, Floats, Model, Scope
from engine.model.stand_ins import zero_stand_ins
from engine.model.tasks import Assignment

# The difference, in nats, up to which a table is split: for bounds, and for an exact value.
NEARLY, EXACTLY = 1e-5, 1e-13


@dataclass(frozen=True)
class Simplified:
    """`model` has the original's variables, with those that were removed marked as observed.

    `summed` has, for each variable that rule 2 removed, its table: the variable first, then those
    that it depended on at the time.
    """

    model: Model
    summed: tuple[Factor, ...]

    def marginals(self, free: Mapping[int, Floats]) -> tuple[Floats, ...]:
        """Estimates for all variables, from those of the `free` ones, taken as independent."""
        found = list(self.model.all_marginals(free))
        for factor in reversed(self.summed):
            peak = np.maximum(factor.table.max(0), -sys.float_info.max)
            given = np.exp(factor.table - peak)
            given /= np.maximum(given.sum(0), 1.0)
            for v in reversed(factor.scope[1:]):
                given = given @ (found[v] + 1e-100)
            found[factor.scope[0]] = given / max(given.sum(), 1e-300)
        return tuple(found)

    def assignment(self, states: Sequence[int | None]) -> Assignment:
        """The states of all maximised variables, from the `states` of those that are still free."""
        maximised, fixed = self.model.maximised, self.model.evidence
        found = [fixed.get(v, s) if v in maximised else None for v, s in enumerate(states)]
        for factor in reversed(self.summed):
            if (v := factor.scope[0]) in maximised:
                given = tuple(found[u] for u in factor.scope[1:])
                found[v] = int(factor.table[(slice(None), *given)].argmax())
        return tuple(found)


_known: WeakKeyDictionary[Model, dict[float, Simplified | None]] = WeakKeyDictionary()


def simplify(model: Model, tolerance: float = NEARLY) -> Simplified:
    """A model whose ln Z is that of `model`, within its `log_error`. It is worked out only once."""
    known = _known.setdefault(model, {})
    if tolerance not in known:
        # Stand-ins for zeros would make the allowance for rounding as huge as they are.
        plain = zero_stand_ins(model) is model
        known[tolerance] = _Simplifier(model, tolerance).run() if plain else None
    return known[tolerance] or Simplified(model, ())


class _Simplifier:
    def __init__(self, model: Model, tolerance: float) -> None:
        self._model, self._tolerance = model, tolerance
        # The tables by their scopes, which are sorted, and the scopes that hold each variable.
        self._tables: dict[Scope, Floats] = {}
        self._scopes: dict[int, dict[Scope, None]] = {v: {} for v in model.free}
        self._fixed: dict[int, int] = {}
        self._summed: list[Factor] = []
        self._constants = [model.constant]
        self._error, self._changed = 0.0, False
        self._waiting = deque(model.free)

    @collector_paused()
    def run(self) -> Simplified | None:
        """None if no rule fits."""
        model = self._model
        for whole, factor in zip(model.factors, model.conditioned, strict=True):
            if factor.scope:
                scope, table = tuple(sorted(factor.scope)), factor.table
                if scope != factor.scope:
                    table = table.transpose([factor.scope.index(v) for v in scope])
                (self._add if factor is whole else self._add_split)(scope, table)
        while self._waiting:
            if (v := self._waiting.popleft()) in self._scopes and not self._fix(v):
                self._sum_out(v)
        if not self._changed:
            return None
        tables = [*self._tables.items(), ((), np.array(math.fsum(self._constants)))]
        simple = replace(
            model,
            factors=tuple(Factor(*pair) for pair in tables),
            evidence={**model.evidence, **self._fixed},
            known_grid=model.grid,
            original_factors=model.original_factors or model.factors,
            log_error=model.log_error + self._error,
        )
        return Simplified(simple, tuple(self._summed))

    def _add(self, scope: Scope, table: Floats) -> None:
        if not scope:
            self._constants.append(float(table))
        elif scope in self._tables:
            self._tables[scope] = self._rounded(self._tables[scope] + table)
        else:
            self._tables[scope] = table
            for v in scope:
                self._scopes[v][scope] = None

    def _remove(self, v: int, state: int) -> list[tuple[Scope, Floats]]:
        """Take `v` out of the model, and return its tables."""
        self._fixed[v], self._changed = state, True
        held = self._scopes.pop(v)
        for scope in held:
            for u in scope:
                if u != v:
                    del self._scopes[u][scope]
                    self._waiting.append(u)
        return [(scope, self._tables.pop(scope)) for scope in held]

    def _fix(self, v: int) -> bool:
        if not self._model.has_zeros or len(self._scopes[v]) < 2:
            return False
        possible = np.ones(self._model.domains[v], np.bool_)
        for scope in self._scopes[v]:
            others = tuple(axis for axis, u in enumerate(scope) if u != v)
            possible &= self._tables[scope].max(others) > -np.inf
        if np.count_nonzero(possible) > 1:
            return False
        state = int(possible.argmax())
        for scope, table in self._remove(v, state):
            self._add_split(
                tuple(u for u in scope if u != v), np.asarray(table.take(state, scope.index(v)))
            )
        return True

    def _sum_out(self, v: int) -> None:
        widest = max(self._scopes[v], key=len, default=(v,))
        if not all(map(set(widest).issuperset, self._scopes[v])):
            return
        domains, maximised = self._model.domains, self._model.maximised
        if v in maximised and not maximised.issuperset(widest):
            return
        total = np.zeros([domains[u] for u in widest])
        for rank, (scope, table) in enumerate(self._remove(v, 0)):
            total += table.reshape([domains[u] if u in scope else 1 for u in widest])
            total = self._rounded(total) if rank else total
        axis = widest.index(v)
        rest = widest[:axis] + widest[axis + 1 :]
        total = total.transpose(axis, *range(axis), *range(axis + 1, len(widest)))
        self._summed.append(Factor((v, *rest), total))
        combine = np.maximum if v in maximised else np.logaddexp
        self._add_split(rest, self._rounded(combine.reduce(total), len(total)))

    def _add_split(self, scope: Scope, table: Floats) -> None:
        """Add a table, less each of its variables that it only has a function of."""
        for v in scope if table.max() > -np.inf else ():
            axis = scope.index(v)
            rest = table.max(axis, keepdims=True)
            own = table.max(tuple(k for k in range(len(scope)) if k != axis), keepdims=True)
            own = own - own.max()
            together, live = own + rest, table > -np.inf
            if np.count_nonzero(together > -np.inf) != np.count_nonzero(live):
                continue
            if (error := np.abs(together[live] - table[live]).max()) <= self._tolerance:
                self._error += float(error)
                self._rounded(together, 2)
                self._changed |= len(scope) > 1
                self._add((v,), own.ravel())
                scope, table = scope[:axis] + scope[axis + 1 :], rest.squeeze(axis)
        self._add(scope, table)

    def _rounded(self, table: Floats, operations: int = 1) -> Floats:
        """Count the rounding error of the `operations` that gave each entry of `table`."""
        largest = np.abs(table).max(initial=0.0, where=table > -np.inf)
        self._error += operations * sys.float_info.epsilon * (1 + float(largest))
        return table
