"""Changes to a model: to its variables, its tables, its arrows and its evidence."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from engine.errors import InputError, LimitError
from engine.model import conditionals
from engine.model.generators import MAX_STRENGTH
from engine.model.limits import check_count
from engine.model.model import MAX_LOG_ENTRY, Factor, Floats, Model, Scope


class Verb(StrEnum):
    """What an `Edit` does."""

    FIELD = "field"
    COUPLING = "coupling"
    TABLE = "table"
    FORCE = "force"
    AGREE = "agree"
    DIFFER = "differ"
    DELETE = "delete"
    OBSERVE = "observe"
    RELEASE = "release"
    CLEAR = "clear"
    ADD = "add"
    REMOVE = "remove"
    RENAME = "rename"
    STATES = "states"
    PLACE = "place"
    JOIN = "join"
    ARROW = "arrow"
    UNLINK = "unlink"
    CONDITIONAL = "conditional"


MAX_NAME_LENGTH = 40
# An edit makes a table grow to no more entries than this.
MAX_GROWN_TABLE = 100_000
# How many variables each verb takes, where that is not one.
_SCOPE_SIZES: dict[Verb, Sequence[int]] = {
    **dict.fromkeys((Verb.COUPLING, Verb.AGREE, Verb.DIFFER, Verb.ARROW, Verb.UNLINK), (2,)),
    **dict.fromkeys((Verb.TABLE, Verb.DELETE), (1, 2, 3)),
    **dict.fromkeys((Verb.CLEAR, Verb.ADD), (0,)),
    Verb.PLACE: (0, 1),
    Verb.JOIN: (2, 3),
}
_WITH_ONE_VALUE = {Verb.FIELD, Verb.COUPLING, Verb.FORCE, Verb.OBSERVE}


@dataclass(frozen=True)
class Edit:
    """One change to a model. A new table replaces all the factors on exactly that scope.

    | verb | `values` or `names` | effect |
    |---|---|---|
    | `field`, `coupling` | a strength | the table is that of a generated grid with this h or J |
    | `table` | logs, the last variable fastest | the log table is these |
    | `force` | a state | the variable's table is 1 there, and else 0 |
    | `agree`, `differ` | | the pair's table is 1 where they do, and else 0 |
    | `delete` | | a scope loses its table; a variable all its factors, and all states but one |
    | `observe`, `release` | a state, or none | the evidence gains or loses the variable |
    | `clear` | | the model has no variable left |
    | `add` | a position, if the model has them; perhaps a name | a new variable of two states |
    | `remove` | | the variable goes, and later ones move up; its children average over it |
    | `rename`, `states` | the name, or those of the states | a new state gets the mean entries |
    | `place` | x and y, from 0 to 1 | the position of the variable, or with no scope of each |
    | `join` | | two or three variables get a table of ones |
    | `arrow`, `unlink` | | the second variable's conditional table gains or loses the first |
    | `conditional` | probabilities, row by row | the variable's conditional table is these |

    `arrow` gives a uniform table to its ends, and to each variable in no factor, if they have no
    conditional table. `add` does so in a Bayesian network. Z then stays P(evidence).

    Parameters
    ----------
    verb
        What to do.
    scope
        The numbers of up to three variables, as a tuple.
    values
        The numbers that the verb takes.
    names
        The names that the verb takes.
    """

    verb: Verb
    scope: Scope
    values: tuple[float, ...] = ()
    names: tuple[str, ...] = ()


def edit_model(model: Model, edits: Iterable[Edit]) -> Model:
    """Make a changed copy of a model.

    Parameters
    ----------
    model
        The model to start from.
    edits
        The changes, which are made in turn.

    Returns
    -------
    Model
        Its variables keep their numbers, unless one is removed. A grid stays one until a variable
        is added or removed.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid
    >>> from engine.model.edits import Edit, Verb, edit_model
    >>> edit_model(generate_grid(GridSpec()), [Edit(Verb.AGREE, (0, 1))]).has_zeros
    True
    """
    draft = Draft(model)
    for edit in edits:
        draft.apply(edit)
    return draft.model()


def table_of(model: Model, scope: Scope) -> Floats | None:
    """The sum of the log tables on just the variables of `scope`, with its axes in that order."""
    tables = [
        factor.table.transpose([factor.scope.index(v) for v in scope])
        for factor in model.factors
        if _is_on(factor, scope)
    ]
    return np.sum(tables, axis=0) if tables else None


def pattern(shape: tuple[int, ...]) -> Floats | None:
    """The log table of a field or a coupling of 1, as in generated grids, if `shape` has one."""
    spin = np.array([-1.0, 1.0])
    if shape in ((2,), (2, 2)):
        return spin if len(shape) == 1 else np.outer(spin, spin)
    return np.eye(shape[0]) if len(shape) == 2 and shape[0] == shape[1] else None


def strength(table: Floats) -> float | None:
    """The field or the coupling that gives this log table, if any does."""
    unit, last = pattern(table.shape), float(table.flat[-1])
    fits = unit is not None and math.isfinite(last) and np.allclose(table, last * unit)
    return last if fits else None


class Draft:
    """A mutable copy of a model, to which edits are applied. A refused edit leaves it as it was.

    `identities` has a number for each variable that no edit changes or gives to another.
    """

    def __init__(self, model: Model) -> None:
        self._original, self._grid = model, model.grid
        self._domains, self._factors = list(model.domains), list(model.factors)
        self._names, self._evidence = list(model.names), dict(model.evidence)
        self._state_names = list(model.state_names or [()] * len(model.domains))
        self.positions = list(model.positions)
        self.identities, self._made = list(range(len(model.domains))), len(model.domains)

    def model(self) -> Model:
        named = self._original.state_names or any(self._state_names)
        return replace(
            self._original,
            domains=tuple(self._domains),
            factors=tuple(self._factors),
            names=tuple(self._names),
            evidence=self._evidence,
            known_grid=self._grid,
            state_names=tuple(self._state_names) if named else (),
            positions=tuple(self.positions),
        )

    def apply(self, edit: Edit) -> None:
        self._check(edit)
        match edit.verb, edit.scope:
            case Verb.OBSERVE, (v,):
                self._evidence[v] = self._state(edit)
            case Verb.RELEASE, (v,):
                self._evidence.pop(v, None)
            case Verb.DELETE, (v,):
                self._factors = [factor for factor in self._factors if v not in factor.scope]
                self._domains[v], self._state_names[v] = 1, ()
                self._evidence.pop(v, None)
            case Verb.DELETE, scope:
                self._replace(scope, [])
            case Verb.CLEAR, _:
                self._factors = []
                self._keep([])
            case Verb.ADD, _:
                self._add(edit)
            case Verb.REMOVE, (v,):
                self._remove(v)
            case Verb.RENAME, (v,):
                self._names[v] = self._free_name(edit.names[0], v)
            case Verb.STATES, (v,):
                self._set_states(v, edit.names)
            case Verb.PLACE, ():
                self.positions = _positions(edit.values)
            case Verb.PLACE, (v,):
                if not self.positions:
                    raise InputError("The model has no positions yet, so place all its variables.")
                (self.positions[v],) = _positions(edit.values)
            case Verb.JOIN, scope:
                if any(_is_on(factor, scope) for factor in self._factors):
                    raise InputError(f"{self._listed(scope)} have a table already.")
                self._replace(scope, [Factor(scope, np.zeros(self._grown(scope)))])
            case Verb.ARROW, (parent, child):
                self._add_arrow(parent, child)
            case Verb.UNLINK, (parent, child):
                if parent not in (old := self._factors[index := self._table_of(child)]).scope:
                    raise InputError(f"{self._names[parent]} is no parent of {self._names[child]}.")
                self._factors[index] = conditionals.without_parent(old, parent)
            case Verb.CONDITIONAL, (v,):
                self._set_conditional(v, edit.values)
            case _, scope:
                self._replace(scope, [Factor(scope, self._table(edit))])

    def _check(self, edit: Edit) -> None:
        verb, scope, count = edit.verb, edit.scope, len(self._domains)
        sizes = _SCOPE_SIZES.get(verb, (1,))
        if len(scope) not in sizes or len({v for v in scope if 0 <= v < count}) < len(scope):
            wanted = " or ".join(map(str, sizes))
            raise InputError(f"'{verb}' takes {wanted} of the model's {count} variables.")
        entries = math.prod(self._domains[v] for v in scope)
        check_count(entries, "table entries", "The new table")
        needed = int(verb in _WITH_ONE_VALUE)
        if verb is Verb.TABLE:
            needed = entries
        elif verb is Verb.CONDITIONAL:
            needed = self._factors[self._table_of(scope[0])].table.size
        elif verb is Verb.PLACE:
            needed = 2 * (len(scope) or count)
        elif verb is Verb.ADD:
            needed = 2 * bool(self.positions or (edit.values and not count))
        if len(edit.values) != needed:
            raise InputError(f"'{verb}' takes {needed} number(s) here, not {len(edit.values)}.")
        least, most = int(verb is Verb.RENAME), int(verb in (Verb.RENAME, Verb.ADD))
        if verb is not Verb.STATES and not least <= len(edit.names) <= most:
            raise InputError(f"'{verb}' takes {most} name(s), not {len(edit.names)}.")

    def _add(self, edit: Edit) -> None:
        v, positions = len(self._domains), _positions(edit.values)
        unused = (name for n in itertools.count(v) if (name := f"x{n}") not in self._names)
        name = self._free_name(edit.names[0] if edit.names else next(unused), v)
        if conditionals.is_bayesian(self.model()):
            self._factors.append(conditionals.uniform(v, 2))
        self._domains.append(2)
        self._names.append(name)
        self._state_names.append(())
        self.positions += positions
        self.identities.append(self._made)
        self._grid, self._made = None, self._made + 1

    def _remove(self, v: int) -> None:
        tables = conditionals.conditional_tables(self._factors)
        for child, index in tables.items():
            if child != v and v in self._factors[index].scope:
                self._factors[index] = conditionals.without_parent(self._factors[index], v)
        self._factors = [
            Factor(tuple(u - (u > v) for u in factor.scope), factor.table)
            for factor in self._factors
            if v not in factor.scope
        ]
        self._keep([u for u in range(len(self._domains)) if u != v])

    def _keep(self, kept: list[int]) -> None:
        """Drop all that is known of the other variables, apart from the factors."""
        self._evidence = {n: self._evidence[v] for n, v in enumerate(kept) if v in self._evidence}
        lists: tuple[list[Any], ...] = (self._domains, self._names, self._state_names)
        for each in filter(None, (*lists, self.positions, self.identities)):
            each[:] = [each[v] for v in kept]
        self._grid = None

    def _free_name(self, name: str, v: int) -> str:
        if (name := _checked_name(name)) in self._names[:v] + self._names[v + 1 :]:
            raise InputError(f"Another variable is named {name}.")
        return name

    def _set_states(self, v: int, given: Sequence[str]) -> None:
        """A state keeps its entries if it keeps its name, or else if it keeps its place."""
        names = tuple(map(_checked_name, given))
        if not 2 <= len(set(names)) == len(names):
            raise InputError("A variable needs two or more states, each with a name of its own.")
        before = self._state_names[v] or tuple(map(str, range(self._domains[v])))
        # Numbers stand for no names, so they claim no state.
        known = {name: state for state, name in enumerate(self._state_names[v])}
        spare = {state for state, name in enumerate(before) if not known or name not in names}
        old = [known.get(name, at if at in spare else None) for at, name in enumerate(names)]
        own = conditionals.conditional_tables(self._factors).get(v)
        touched = {i: factor for i, factor in enumerate(self._factors) if v in factor.scope}
        if len(names) > len(before):
            for factor in touched.values():
                _check_growth(factor.table.size // len(before) * len(names))
        for index, factor in touched.items():
            self._factors[index] = conditionals.with_states(factor, v, old, index == own)
        if (seen := self._evidence.pop(v, -1)) in old:
            self._evidence[v] = old.index(seen)
        numbered = names == tuple(map(str, range(len(names))))
        self._domains[v], self._state_names[v] = len(names), () if numbered else names

    def _add_arrow(self, parent: int, child: int) -> None:
        tables = conditionals.conditional_tables(self._factors)
        parents = {v: self._factors[index].scope[:-1] for v, index in tables.items()}
        ancestors = {parent}
        for v in reversed(parents):
            ancestors.update(parents[v] if v in ancestors else ())
        names = self._names[parent], self._names[child]
        if child in ancestors:
            raise InputError("An arrow from {} to {} would close a cycle.".format(*names))
        if parent in parents.get(child, ()):
            raise InputError("{} is a parent of {} already.".format(*names))
        self._grown((*parents.get(child, ()), parent, child))
        used = {v for factor in self._factors for v in factor.scope} - {parent, child}
        for v, states in enumerate(self._domains):
            if v not in tables and v not in used:
                tables[v] = len(self._factors)
                self._factors.append(conditionals.uniform(v, states))
        old = self._factors[tables[child]]
        self._factors[tables[child]] = conditionals.with_parent(old, parent, self._domains[parent])

    def _set_conditional(self, v: int, probabilities: Sequence[float]) -> None:
        old = self._factors[index := self._table_of(v)]
        table = np.reshape(np.array(probabilities, dtype=float), old.table.shape)
        if not ((table >= 0) & (table <= 1)).all():
            raise InputError("A probability lies between 0 and 1.")
        sums = table.sum(axis=-1, keepdims=True)
        for row in np.argwhere(abs(sums - 1) > conditionals.ROW_ROUNDING)[:1].tolist():
            given = (
                f"{self._names[u]} = {named[state] if named else state}"
                for u, state in zip(old.scope[:-1], row, strict=False)
                for named in [self._state_names[u]]
            )
            what = " | ".join(filter(None, (self._names[v], ", ".join(given))))
            raise InputError(f"P({what}) sums to {sums[tuple(row)]:.4g}, and must sum to 1.")
        with np.errstate(divide="ignore"):
            self._factors[index] = Factor(old.scope, np.log(table / sums))

    def _table_of(self, child: int) -> int:
        if (index := conditionals.conditional_tables(self._factors).get(child)) is None:
            raise InputError(f"{self._names[child]} has no conditional table.")
        return index

    def _grown(self, scope: Scope) -> tuple[int, ...]:
        """The shape of a new table on `scope`, unless that is too large."""
        _check_growth(math.prod(shape := tuple(self._domains[v] for v in scope)))
        return shape

    def _listed(self, scope: Scope) -> str:
        return " and ".join(self._names[v] for v in scope)

    def _state(self, edit: Edit) -> int:
        v, (state,) = edit.scope[0], edit.values
        if not (0 <= state < self._domains[v] and state == int(state)):
            raise InputError(f"{self._names[v]} has no state {state:g}.")
        return int(state)

    def _table(self, edit: Edit) -> Floats:
        shape = tuple(self._domains[v] for v in edit.scope)
        if edit.verb in (Verb.FIELD, Verb.COUPLING):
            if (unit := pattern(shape)) is None:
                raise InputError(f"A table of shape {shape} has no {edit.verb}. Give its entries.")
            if not abs(edit.values[0]) <= MAX_STRENGTH:
                raise InputError(f"A {edit.verb} must lie within ±{MAX_STRENGTH:g}.")
            return edit.values[0] * unit
        if edit.verb is Verb.TABLE:
            if not all(abs(log) <= MAX_LOG_ENTRY or log == -math.inf for log in edit.values):
                raise InputError("A table's entries must be finite numbers, and none negative.")
            table = np.reshape(edit.values, shape)
        elif edit.verb is Verb.FORCE:
            table = np.where(np.arange(shape[0]) == self._state(edit), 0.0, -np.inf)
        else:
            agree = np.eye(shape[0], shape[1], dtype=bool)
            table = np.where(agree == (edit.verb is Verb.AGREE), 0.0, -np.inf)
        if table.max() == -np.inf:
            raise InputError("A table needs an entry above zero, or Z would be zero.")
        return table

    def _replace(self, scope: Scope, new: list[Factor]) -> None:
        old = [i for i, factor in enumerate(self._factors) if _is_on(factor, scope)]
        place = old[0] if old else len(self._factors)
        for i in reversed(old):
            del self._factors[i]
        self._factors[place:place] = new


def _is_on(factor: Factor, scope: Scope) -> bool:
    return len(factor.scope) == len(scope) and set(factor.scope) == set(scope)


def _checked_name(name: str) -> str:
    if not (0 < len(name := name.strip()) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(f"A name has from 1 to {MAX_NAME_LENGTH} characters, on one line.")
    return name


def _positions(values: Sequence[float]) -> list[tuple[float, float]]:
    if not all(0 <= value <= 1 for value in values):
        raise InputError("A position is two numbers from 0 to 1.")
    return list(zip(values[::2], values[1::2], strict=True))


def _check_growth(entries: int) -> None:
    if entries > MAX_GROWN_TABLE:
        raise LimitError(
            f"A table would have {entries:,} entries. An edit makes at most {MAX_GROWN_TABLE:,}."
        )
