"""A discrete graphical model: Z = Σ_x exp(Σ_f θ_f(x)), over the x that agree with the evidence."""

import math
import operator
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.display import Brief, Displayed, counted, listed, span
from engine.errors import InputError, LimitError
from engine.model.grid import Grid, find_grid
from engine.model.limits import MAX_STATES
from engine.model.names import Lookup, is_index

Floats = NDArray[np.float64]
Scope = tuple[int, ...]

# Far past any probability, and small enough that sums of entries cannot overflow.
MAX_LOG_ENTRY = 1e100

_SMALL_TABLE = 256
_BATCH = 4096


@dataclass(frozen=True, eq=False, slots=True)
class Factor:
    """A table of natural logs over some variables.

    Parameters
    ----------
    scope
        The numbers of the variables.
    table
        An array with one axis per variable of `scope`. It is copied. A zero is −∞.

    Examples
    --------
    >>> from engine import Factor
    >>> Factor((0, 1), [[0.0, -1.0], [-1.0, 0.0]]).table.shape
    (2, 2)
    """

    scope: Scope
    table: Floats

    def __post_init__(self) -> None:
        try:
            scope = tuple(map(operator.index, self.scope))
            table = np.array(self.table, dtype=np.float64, order="C")
        except (TypeError, ValueError):
            raise InputError(
                "A factor takes a list of variable numbers and a rectangular array of logs. "
                "For variables with names, use from_arrays."
            ) from None
        table.setflags(write=False)
        object.__setattr__(self, "scope", scope)
        object.__setattr__(self, "table", table)


class PackedFactors(tuple[Factor, ...]):
    """Factors that a reader has checked against `domains`, so that a `Model` need not do it again.

    Their tables are views of one array, which makes many small ones far quicker to build.
    """

    domains: tuple[int, ...]
    log_range: float
    any_zero: bool

    @classmethod
    def of(
        cls,
        domains: tuple[int, ...],
        scopes: Iterable[Scope],
        shapes: Iterable[tuple[tuple[int, ...], int]],
        entries: Floats,
    ) -> "PackedFactors":
        """The tables lie one after another in `entries`, which is locked and not copied.

        `shapes` has their shapes, each with the number of consecutive tables that have it.
        """
        entries.setflags(write=False)
        tables: list[Floats] = []
        start = 0
        for shape, count in shapes:
            alike = entries[start : (start := start + count * math.prod(shape))]
            # Going through an array of one axis would give numbers, and not arrays.
            tables.extend(
                alike.reshape(count, *shape) if shape else (alike[k, ...] for k in range(count))
            )
        packed = cls(map(object.__new__, repeat(Factor, len(tables))))
        for slot, values in (("scope", scopes), ("table", tables)):
            deque(map(vars(Factor)[slot].__set__, packed, values), maxlen=0)
        low, high = _extremes(entries)
        packed.domains, packed.log_range = domains, float(high - low)
        packed.any_zero = bool(entries.min(initial=0) == -np.inf)
        return packed


@dataclass(frozen=True, eq=False, repr=False)
class Model(Displayed):
    """A discrete graphical model and its evidence. It cannot be changed.

    Z is the sum, over the assignments that agree with the evidence, of the product of the factors.
    Inference reads `conditioned` and `free`, which leave out observed and one-state variables.

    Parameters
    ----------
    domains
        The number of states of each of the variables 0 … n − 1.
    factors
        The factors. Evidence does not alter them.
    names
        The variables' names, by default `x0`, `x1` and so on.
    evidence
        The observed state of each observed variable.
    known_grid
        Where the variables lie. If it is None, `grid` works that out from the scopes.
    state_names
        Empty, or for each variable the names of its states, which may be empty too.
    positions
        Empty, or for each variable where pictures show it: its distances from the left and from
        the top, between 0 and 1.

    Examples
    --------
    >>> from engine import Factor, Model
    >>> model = Model((2, 3), (Factor((0, 1), [[0, 0, 0], [1, 1, 1]]),), names=("a", "b"))
    >>> model.free, model.observe({"b": 2}).free
    ((0, 1), (0,))
    """

    domains: tuple[int, ...]
    factors: tuple[Factor, ...]
    names: tuple[str, ...] = ()
    evidence: Mapping[int, int] = field(default_factory=dict)
    known_grid: Grid | None = None
    state_names: tuple[tuple[str, ...], ...] = ()
    positions: tuple[tuple[float, float], ...] = field(default=(), kw_only=True, repr=False)
    # Set by `simplify`: the original model's ln Z lies within this distance of this model's.
    log_error: float = field(default=0.0, kw_only=True, repr=False)
    # Set by `simplify` too: the original's factors, which show which variable is whose parent.
    original_factors: tuple[Factor, ...] = field(default=(), kw_only=True, repr=False)
    # Set by `posed`, for a task: the variables that are maximised over, after the rest are summed.
    maximised: frozenset[int] = field(default=frozenset(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        names = tuple(self.names) or tuple(f"x{v}" for v in range(len(self.domains)))
        object.__setattr__(self, "domains", tuple(map(int, self.domains)))
        packed = isinstance(self.factors, PackedFactors) and self.factors.domains == self.domains
        object.__setattr__(self, "factors", self.factors if packed else tuple(self.factors))
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "state_names", tuple(map(tuple, self.state_names)))
        object.__setattr__(self, "positions", _positions(self.positions, len(self.domains)))
        self._check_variables()
        if not packed:
            self._check_scopes()
        self._check_entries()
        evidence = dict(self.stored_observation(*pair) for pair in _pairs(self.evidence))
        object.__setattr__(self, "evidence", evidence)

    def observe(self, evidence: Mapping[Any, Any]) -> "Model":
        """Make a copy of this model with more evidence.

        Parameters
        ----------
        evidence
            A state for each variable. Both are given by name, or as integers that count from 0.

        Returns
        -------
        Model
            The copy, which keeps this model's evidence on the other variables.

        Raises
        ------
        InputError
            If an integer is the index of one variable or state and the name of another. Give
            the name as a string, or use `observe_indices`.

        Examples
        --------
        >>> from engine import from_arrays
        >>> die = from_arrays([(["die"], [1, 1, 1])], states={"die": [1, 2, 3]})
        >>> die.observe({"die": "1"}).evidence, die.observe_indices({0: 1}).evidence
        ({0: 0}, {0: 1})
        """
        return self.observe_indices(dict(self.observation(*pair) for pair in _pairs(evidence)))

    def observe_indices(self, evidence: Mapping[int, int]) -> "Model":
        """Like `observe`, for integers that always count from 0, whatever the names are."""
        return replace(self, evidence={**self.evidence, **evidence})

    def variable(self, key: Hashable) -> int:
        """The number of a variable that is given by name or by number."""
        return self._variables.find(key)

    def observation(self, variable: Hashable, state: Hashable) -> tuple[int, int]:
        """The numbers of a variable and one of its states, each given by name or by number."""
        v = self.variable(variable)
        return v, self._states(v).find(state)

    def stored_observation(self, variable: Hashable, state: Hashable) -> tuple[int, int]:
        """Like `observation`, but two integers count from 0, as they do in `evidence` and files."""
        if not (is_index(variable) and is_index(state)):
            return self.observation(variable, state)
        v = self._variables.checked(variable)
        return v, self._states(v).checked(state)

    def state_name(self, variable: int, state: int) -> str:
        """The state's name, or its number if it has none."""
        return names[state] if (names := self._named(variable)) else str(state)

    def states(self, variable: int) -> tuple[str, ...]:
        """The `state_name` of each of the variable's states."""
        return tuple(self.state_name(variable, s) for s in range(self.domains[variable]))

    def all_marginals(self, free: Mapping[int, Floats]) -> tuple[Floats, ...]:
        """The marginals of the `free` variables, with those of the observed ones filled in."""
        return tuple(
            free[v] if v in free else (np.arange(states) == self.evidence.get(v, 0)).astype(float)
            for v, states in enumerate(self.domains)
        )

    @cached_property
    def free(self) -> tuple[int, ...]:
        """The variables that are summed over: unobserved, with more than one state."""
        return tuple(v for v, d in enumerate(self.domains) if d > 1 and v not in self.evidence)

    @cached_property
    def conditioned(self) -> tuple[Factor, ...]:
        """The factors, one for one, restricted to the evidence and to the free variables."""
        fixed = {v: 0 for v, states in enumerate(self.domains) if states == 1} | {**self.evidence}
        return tuple(_restrict(f, fixed) for f in self.factors) if fixed else self.factors

    @cached_property
    def constant(self) -> float:
        """The sum of the conditioned factors that have no variable left."""
        return math.fsum(float(f.table) for f in self.conditioned if not f.scope)

    @cached_property
    def has_zeros(self) -> bool:
        """Whether a conditioned factor rules out some assignment."""
        if isinstance(self.factors, PackedFactors) and not self.factors.any_zero:
            return False
        return any(factor.table.min() == -np.inf for factor in self.conditioned)

    @cached_property
    def log_range(self) -> float:
        """The length of the shortest interval that holds 0 and every finite log in the tables."""
        if isinstance(self.factors, PackedFactors):
            return self.factors.log_range
        lowest = highest = 0.0
        # Small tables are taken many at a time, because a numpy call costs more than they do.
        for start in range(0, len(self.factors), _BATCH):
            tables = [factor.table for factor in self.factors[start : start + _BATCH]]
            small = np.concatenate([[], *(t for t in tables if t.size <= _SMALL_TABLE)], axis=None)
            for table in (small, *(t for t in tables if t.size > _SMALL_TABLE)):
                low, high = _extremes(table)
                lowest, highest = np.minimum(lowest, low), np.maximum(highest, high)
        return float(highest - lowest)

    @cached_property
    def grid(self) -> Grid | None:
        """Where each variable lies, if the model is a grid or a torus."""
        return self.known_grid or find_grid(len(self.domains), [f.scope for f in self.factors])

    def _brief(self) -> Brief:
        count, entries = len(self.domains), sum(factor.table.size for factor in self.factors)
        rows = [
            ("variables", listed(self.names, count)),
            ("states of each", span(self.domains)),
            ("variables in a factor", span(len(factor.scope) for factor in self.factors)),
            ("table entries", f"{entries:,}"),
        ]
        if grid := self.known_grid:
            rows.append(("torus" if grid.torus else "grid", f"{grid.rows}×{grid.columns}"))
        headline = f"{counted(count, 'variable')}, {counted(len(self.factors), 'factor')}"
        if observed := len(self.evidence):
            states = (f"{self.names[v]}={self.state_name(v, s)}" for v, s in self.evidence.items())
            rows.append(("evidence", listed(states, observed)))
        return Brief(headline + f", {observed:,} observed" * bool(observed), rows)

    @cached_property
    def _variables(self) -> Lookup:
        return Lookup(len(self.domains), self.names, "variable", "The model")

    def _states(self, v: int) -> Lookup:
        return Lookup(self.domains[v], self._named(v), "state", f"Variable {self.names[v]}")

    def _named(self, variable: int) -> tuple[str, ...]:
        return self.state_names[variable] if self.state_names else ()

    def _check_variables(self) -> None:
        count = len(self.domains)
        if len(self.names) != count:
            raise InputError(f"There are {len(self.names)} names for {count} variables.")
        if min(self.domains, default=1) < 1:
            raise InputError("Every variable needs at least one state.")
        if (most := max(self.domains, default=1)) > MAX_STATES:
            name = self.names[self.domains.index(most)]
            raise LimitError(f"Variable {name} has {most:,} states. At most {MAX_STATES:,} fit.")
        if len(self.state_names) not in (0, count):
            raise InputError(
                f"State names are given for {len(self.state_names)} of {count} variables."
            )
        for name, states, named in zip(self.names, self.domains, self.state_names, strict=False):
            if len(named) not in (0, states):
                raise InputError(f"Variable {name} has {states} states and {len(named)} names.")

    def _check_scopes(self) -> None:
        count, states = len(self.domains), self.domains.__getitem__
        for index, factor in enumerate(self.factors):
            scope = factor.scope
            if scope and (min(scope) < 0 or max(scope) >= count or len(set(scope)) < len(scope)):
                raise InputError(
                    f"Factor {index} has scope {scope}, but a scope holds different variables "
                    f"from 0 to {count - 1}."
                )
            if factor.table.shape != (shape := tuple(map(states, scope))):
                raise InputError(
                    f"Factor {index} has a table of shape {factor.table.shape}; "
                    f"its scope needs {shape}."
                )

    def _check_entries(self) -> None:
        for index, factor in enumerate(() if self.log_range <= MAX_LOG_ENTRY else self.factors):
            if not all(abs(log) <= MAX_LOG_ENTRY for log in _extremes(factor.table)):
                raise InputError(
                    f"Factor {index} holds NaN, +inf or a log beyond ±{MAX_LOG_ENTRY:g}. "
                    "The log of zero is -inf."
                )


def _extremes(table: Floats) -> tuple[float, float]:
    """The lowest and the highest of 0 and the entries other than −∞. NaN if there is one."""
    return table.min(initial=0, where=table != -np.inf), table.max(initial=0)


def _positions(given: Any, count: int) -> tuple[tuple[float, float], ...]:
    try:
        positions = tuple((float(x), float(y)) for x, y in given)
        if len(positions) in (0, count) and all(0 <= x <= 1 and 0 <= y <= 1 for x, y in positions):
            return positions
    except (TypeError, ValueError):
        pass
    raise InputError(f"Positions are two numbers from 0 to 1 for each of the {count} variables.")


def _pairs(evidence: Any) -> Iterable[tuple[Any, Any]]:
    try:
        return dict(evidence).items()
    except (TypeError, ValueError):
        raise InputError(
            f"Evidence is a dictionary from variables to states, not {evidence!r:.60}."
        ) from None


def _restrict(factor: Factor, fixed: Mapping[int, int]) -> Factor:
    if not any(v in fixed for v in factor.scope):
        return factor
    index = tuple(fixed.get(v, slice(None)) for v in factor.scope)
    return Factor(tuple(v for v in factor.scope if v not in fixed), factor.table[index])
