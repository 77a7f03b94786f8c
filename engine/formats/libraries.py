"""Models from the objects of pgmpy, pyAgrum and pyGMs. None of the three is imported."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.model.build import from_arrays
from engine.model.model import Floats, Model


def from_pgmpy(network: Any) -> Model:
    """Make a model from one of pgmpy's, with the names of its variables and states.

    Parameters
    ----------
    network
        A `DiscreteBayesianNetwork`, `DiscreteMarkovNetwork`, `FactorGraph`, `ClusterGraph` or
        `JunctionTree`.

    Returns
    -------
    Model
        A factor for each CPD or factor. A CPD's child is the last variable of its scope.

    Examples
    --------
    >>> from pgmpy.models import DiscreteBayesianNetwork
    >>> from engine import from_pgmpy
    >>> network = DiscreteBayesianNetwork([("rain", "wet")])
    >>> network.add_cpds(*network.get_random_cpds(n_states=2))
    >>> from_pgmpy(network).names
    ('rain', 'wet')
    """
    kinds = _kinds(network, "pgmpy")
    if kinds & {"DiscreteBayesianNetwork", "BayesianNetwork"}:
        given, nodes = network.get_cpds(), list(network.nodes)
        if not all(hasattr(cpd, "state_names") for cpd in given):
            raise InputError("Every CPD of the pgmpy network must be a table.")
        if missing := set(nodes) - {cpd.variable for cpd in given}:
            raise InputError(f"The pgmpy network has no CPD for {min(map(str, missing))}.")
        scopes = [(*cpd.variables[1:], cpd.variable) for cpd in given]
    elif kinds & {"DiscreteMarkovNetwork", "MarkovNetwork", "FactorGraph", "ClusterGraph"}:
        given = network.factors
        nodes = [] if kinds & {"FactorGraph", "ClusterGraph"} else list(network.nodes)
        scopes = [tuple(factor.variables) for factor in given]
    else:
        raise _refusal(network, "a discrete Bayesian network, Markov network or factor graph")
    states: dict[Hashable, Any] = dict.fromkeys(nodes)
    for factor in given:
        states |= {v: factor.state_names[v] for v in factor.variables if states.get(v) is None}
    if unused := [v for v in nodes if states[v] is None]:
        raise InputError(f"{unused[0]} is in no factor, so its number of states is unknown.")
    tables = (_table(f, scope, states) for f, scope in zip(given, scopes, strict=True))
    return from_arrays(zip(scopes, tables, strict=True), states)


def from_pyagrum(network: Any) -> Model:
    """Make a model from one of pyAgrum's, with the names of its variables and states.

    Parameters
    ----------
    network
        A `BayesNet` or a `MarkovRandomField`.

    Returns
    -------
    Model
        The variables are in the order of their node ids. A CPT's child is last in its scope.

    Examples
    --------
    >>> import pyagrum
    >>> from engine import from_pyagrum
    >>> from_pyagrum(pyagrum.fastBN("rain{yes|no}->wet")).states(0)
    ('yes', 'no')
    """
    kinds = _kinds(network, "pyagrum")
    if not kinds & {"IBayesNet", "IMarkovRandomField"}:
        raise _refusal(network, "a BayesNet or a MarkovRandomField")
    nodes = sorted(network.nodes())
    if "IBayesNet" in kinds:
        tensors = [network.cpt(node) for node in nodes]
    else:
        tensors = [network.factor(scope) for scope in sorted(network.factors(), key=sorted)]
    states = {v.name(): v.labels() for v in map(network.variable, nodes)}
    # A tensor's array has its axes in the reverse order of its names.
    return from_arrays(((tensor.names[::-1], tensor.toarray()) for tensor in tensors), states)


def from_pygms(model: Any) -> Model:
    """Make a model from one of pyGMs'. Variable k is the one with the label k.

    Parameters
    ----------
    model
        A `GraphModel`, whose tables are logs if it says `isLog`. Or a list of factors that are not
        logs, as `readUai` returns.

    Returns
    -------
    Model
        A label that no factor uses is a variable with one state, as it is in pyGMs.

    Examples
    --------
    >>> import pygms
    >>> from engine import from_pygms
    >>> from_pygms(pygms.GraphModel([pygms.Factor([pygms.Var(0, 3)], [1, 2, 3])])).domains
    (3,)
    """
    if "GraphModel" in _kinds(model, "pygms"):
        factors, variables, logs = list(model.factors), list(model.vars), bool(model.isLog)
    elif _is_pygms_list(model):
        factors, variables, logs = list(model), [v for f in model for v in f.vars], False
    else:
        raise _refusal(model, "a GraphModel or a list of factors")
    known = {int(v.label): int(v.states) for v in variables}
    states = {v: known.get(v) or 1 for v in range(max(known, default=-1) + 1)}
    tables = (
        ([int(v.label) for v in f.vars], np.reshape(f.table, [v.states for v in f.vars]))
        for f in factors
    )
    return from_arrays(tables, states, logs=logs)


def converter(model: object) -> Callable[[Any], Model] | None:
    """The function above that takes the objects of this one's library, if there is one."""
    libraries = {"pgmpy": from_pgmpy, "pyagrum": from_pyagrum, "pygms": from_pygms}
    found = (convert for library, convert in libraries.items() if _kinds(model, library))
    return from_pygms if _is_pygms_list(model) else next(found, None)


def _kinds(model: object, library: str) -> set[str]:
    """The names of the classes of `library` that `model` is an instance of."""
    classes = type(model).__mro__
    return {c.__name__ for c in classes if c.__module__.lower().partition(".")[0] == library}


def _is_pygms_list(model: object) -> bool:
    return (
        isinstance(model, list | tuple)
        and bool(model)
        and all("Factor" in _kinds(factor, "pygms") for factor in model)
    )


def _refusal(model: object, wanted: str) -> InputError:
    library = type(model).__module__.partition(".")[0]
    return InputError(f"Give {wanted}, not a {type(model).__name__} of {library}.")


def _table(factor: Any, scope: tuple[Hashable, ...], states: dict[Hashable, Any]) -> Floats:
    """A pgmpy factor's table, with its axes as in `scope`."""
    for v in scope:
        if (own := list(factor.state_names[v])) != list(states[v]):
            raise InputError(
                f"{v} has the states {states[v]!s:.60} in one table and {own!s:.60} in another."
            )
    return np.asarray(factor.values).transpose([factor.variables.index(v) for v in scope])
