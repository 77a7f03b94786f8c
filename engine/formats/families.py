"""A Bayesian network from named variables and their tables, for the XML and Hugin readers."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from engine.errors import InputError
from engine.formats.networks import network_notes
from engine.model.limits import check_count
from engine.model.model import Factor, Floats, Model


class Family(NamedTuple):
    """A variable's parents and its table. The child changes fastest, then the last parent."""

    parents: Sequence[str]
    logs: Floats


def network_of(
    states: Mapping[str, Sequence[str]], families: Mapping[str, Family], source: str
) -> tuple[Model, list[str]]:
    """The model, and notes for the user. Factor v is p(x_v | parents), with x_v last."""

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{source}: {cause}.")

    if not states:
        refuse("it declares no variable")
    check_count(len(states), "variables", source)
    check_count(sum(map(len, states.values())), "states", source)
    check_count(sum(family.logs.size for family in families.values()), "table entries", source)
    number, factors = {name: v for v, name in enumerate(states)}, []
    for child, family in families.items():
        if unknown := [name for name in (*family.parents, child) if name not in number]:
            refuse(f"the table of {child[:60]} names {unknown[0][:60]!r}, which is not declared")
    for child, named in states.items():
        if not named:
            refuse(f"{child} has no states")
        if child not in families:
            refuse(f"{child} has no table")
        parents, logs = families[child]
        if len({*parents, child}) <= len(parents):
            refuse(f"the table of {child} names a variable twice")
        # One-state variables are left out, or a table could pass numpy's 64 axes.
        scope = [name for name in (*parents, child) if len(states[name]) != 1]
        shape = [len(states[name]) for name in scope]
        if logs.size != (size := math.prod(shape)):
            check_count(size, "table entries", f"{source}: the table of {child}")
            refuse(f"the table of {child} has {logs.size:,} entries, but needs {size:,}")
        factors.append(Factor(tuple(number[name] for name in scope), logs.reshape(shape)))
    # Hugin gives the states of a numbered node empty names.
    state_names = tuple(tuple(named) if all(named) else () for named in states.values())
    domains = tuple(map(len, states.values()))
    model = Model(domains, tuple(factors), tuple(states), state_names=state_names)
    return model, network_notes(model, range(len(domains)), source)
