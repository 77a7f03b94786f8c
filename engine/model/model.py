"""A discrete graphical model: Z = Σ_x exp(Σ_f θ_f(x)), over the x that agree with the evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.model.grid import Grid, find_grid

Floats = NDArray[np.float64]
Scope = tuple[int, ...]

# Far past any probability, and small enough that sums of entries cannot overflow.
MAX_LOG_ENTRY = 1e100


@dataclass(frozen=True, eq=False)
class Factor:
    """A table of natural logs with one axis per variable of `scope`. A zero is −∞."""

    scope: Scope
    table: Floats

    def __post_init__(self) -> None:
        table = np.array(self.table, dtype=np.float64, order="C")
        table.flags.writeable = False
        object.__setattr__(self, "scope", tuple(map(int, self.scope)))
        object.__setattr__(self, "table", table)


@dataclass(frozen=True, eq=False)
class Model:
    """Variables 0 … n − 1 with `domains[v]` states each, their factors, and observed states.

    `factors` stay as given. Inference reads `conditioned` and `free`, in which observed and
    one-state variables no longer appear. `known_grid` spares or overrules grid recognition.
    """

    domains: tuple[int, ...]
    factors: tuple[Factor, ...]
    names: tuple[str, ...] = ()
    evidence: Mapping[int, int] = field(default_factory=dict)
    known_grid: Grid | None = None

    def __post_init__(self) -> None:
        names = tuple(self.names) or tuple(f"x{v}" for v in range(len(self.domains)))
        object.__setattr__(self, "domains", tuple(map(int, self.domains)))
        object.__setattr__(self, "factors", tuple(self.factors))
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "evidence", dict(self.evidence))
        if len(names) != len(self.domains):
            raise InputError(f"There are {len(names)} names for {len(self.domains)} variables.")
        if min(self.domains, default=1) < 1:
            raise InputError("Every variable needs at least one state.")
        for index, factor in enumerate(self.factors):
            self._check_factor(index, factor)
        for variable, state in self.evidence.items():
            self._check_observation(variable, state)

    def observe(self, evidence: Mapping[int, int]) -> "Model":
        """This model with `evidence` (variable → state) added to what it already observes."""
        return replace(self, evidence={**self.evidence, **evidence})

    @cached_property
    def free(self) -> tuple[int, ...]:
        """The variables that are summed over: unobserved, with more than one state."""
        return tuple(v for v, d in enumerate(self.domains) if d > 1 and v not in self.evidence)

    @cached_property
    def conditioned(self) -> tuple[Factor, ...]:
        """The factors, one for one, restricted to the evidence and to the free variables."""
        fixed = {v: 0 for v, states in enumerate(self.domains) if states == 1} | {**self.evidence}
        return tuple(_restrict(factor, fixed) for factor in self.factors)

    @cached_property
    def constant(self) -> float:
        """The sum of the conditioned factors that have no variable left."""
        return sum((float(f.table) for f in self.conditioned if not f.scope), 0.0)

    @cached_property
    def has_zeros(self) -> bool:
        """Whether a conditioned factor rules out some assignment."""
        return any(factor.table.min() == -np.inf for factor in self.conditioned)

    @cached_property
    def grid(self) -> Grid | None:
        """Where each variable lies, if the model is a grid or a torus."""
        return self.known_grid or find_grid(len(self.domains), [f.scope for f in self.factors])

    def _check_factor(self, index: int, factor: Factor) -> None:
        scope = factor.scope
        if not all(0 <= v < len(self.domains) for v in scope) or len(set(scope)) < len(scope):
            raise InputError(
                f"Factor {index} has scope {scope}, but a scope holds different variables "
                f"from 0 to {len(self.domains) - 1}."
            )
        shape = tuple(self.domains[v] for v in scope)
        if factor.table.shape != shape:
            raise InputError(
                f"Factor {index} has a table of shape {factor.table.shape}; its scope needs {shape}."
            )
        if not ((np.abs(factor.table) <= MAX_LOG_ENTRY) | (factor.table == -np.inf)).all():
            raise InputError(
                f"Factor {index} holds NaN, +inf or a log beyond ±{MAX_LOG_ENTRY:g}. "
                "The log of zero is -inf."
            )

    def _check_observation(self, variable: int, state: int) -> None:
        if variable not in range(len(self.domains)):
            raise InputError(
                f"The evidence names variable {variable!r}, but the model's variables are "
                f"0 to {len(self.domains) - 1}."
            )
        if state not in range(self.domains[variable]):
            raise InputError(
                f"The evidence gives variable {variable} state {state!r}, but its states are "
                f"0 to {self.domains[variable] - 1}."
            )


def _restrict(factor: Factor, fixed: Mapping[int, int]) -> Factor:
    if not any(v in fixed for v in factor.scope):
        return factor
    index = tuple(fixed.get(v, slice(None)) for v in factor.scope)
    return Factor(tuple(v for v in factor.scope if v not in fixed), factor.table[index])
