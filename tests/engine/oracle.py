"""Brute force, small random models, and the properties that every step of every run must have."""

import math

import numpy as np

from engine import STRATEGIES, TIGHTENERS, Factor, Kind, Model, Side
from engine.bounds.transfer import OPENING_WEIGHT
from tests.engine.validity import violations

# For brute force's own rounding, relative to the largest log in play.
ROUNDING = 1e-12


def random_model(seed, zeros=0.0, strength=2.0, variables=6):
    """Mixed domains and arities, unsorted and repeated scopes, and sometimes evidence."""
    rng = np.random.default_rng(seed)
    domains = tuple(rng.choice([2, 2, 2, 3, 3, 1], variables))
    factors = []
    for _ in range(2 * variables):
        scope = rng.choice(variables, rng.choice([1, 2, 2, 2, 2, 3]), replace=False)
        table = rng.uniform(-strength, strength, [domains[v] for v in scope])
        table[rng.random(table.shape) < zeros] = -np.inf
        factors.append(Factor(tuple(scope), table))
    return Model(domains, tuple(factors), evidence={0: 0} if seed % 3 == 0 else {})


def joint(model, tables):
    """The sum of (scope, table) pairs, with an axis per variable. Only the free ones are long."""
    total = np.zeros([d if v in model.free else 1 for v, d in enumerate(model.domains)])
    for scope, table in tables:
        shape = [d if v in scope else 1 for v, d in enumerate(model.domains)]
        total = total + table.transpose(np.argsort(scope)).reshape(shape)
    return total


def log_joint(model):
    return joint(model, ((factor.scope, factor.table) for factor in model.conditioned))


def ln_z(model):
    return float(np.logaddexp.reduce(log_joint(model).ravel()))


def task_values(model, settings):
    """The log sum over the summed variables, with an axis left for each variable."""
    maximised = range(len(model.domains)) if settings.task == "MAP" else settings.query
    values = log_joint(model)
    for v in range(len(model.domains)):
        if not (settings.maximises and v in maximised):
            values = np.logaddexp.reduce(values, v, keepdims=True)
    return values


def assert_value_of(assignment, lower, model, settings):
    """`lower` is the assignment's log weight, or under MMAP at most its log sum."""
    assert (assignment is None) == (lower == -math.inf)
    if assignment is not None:
        maximised = range(len(model.domains)) if settings.task == "MAP" else settings.query
        assert {v for v, state in enumerate(assignment) if state is not None} == set(maximised)
        assert all(assignment[v] in (None, state) for v, state in model.evidence.items())
        at = tuple((state or 0) * (v in model.free) for v, state in enumerate(assignment))
        value = task_values(model, settings)[at]
        assert_holds(lower, math.inf, value)
        assert settings.task == "MMAP" or abs(lower - value) <= ROUNDING * (1 + abs(value))


def marginal(model, *variables):
    """Over free variables, in the order given."""
    others = tuple(v for v in range(len(model.domains)) if v not in variables)
    p = np.exp(log_joint(model) - ln_z(model)).sum(others)
    return p.transpose(np.argsort(np.argsort(variables)))


def assert_holds(lower, upper, exact):
    margin = ROUNDING * (1 + abs(exact)) if math.isfinite(exact) else 0.0
    assert lower <= exact + margin
    assert upper >= exact - margin


def formula(bound):
    """The bound by numpy alone, from its tables, shifts, masks and weights."""
    graph, total = bound.layout.graph, bound.constant
    for variable in graph.order:
        for region in graph.bucket(variable):
            weight = bound.weight(region)
            message = weight * np.logaddexp.reduce(bound.inputs(region) / weight)
            np.testing.assert_allclose(bound.message(region), message, rtol=1e-10, atol=1e-9)
            total += float(message) if region.parent is None else 0.0
    return total


def assert_sound(model, state):
    """Weights keep their signs, the shifted model is the model, the formula gives the value."""
    graph, expected = state.graph, log_joint(model)
    for side, bound in state.bounds.items():
        for variable in graph.order:
            weights = bound.weights(variable)
            assert abs(weights.sum() - (variable not in model.maximised)) < 1e-11
            assert (weights > 0).sum() == (len(weights) if side is Side.UPPER else 1)
        tables = ((r.scope, bound.shifted_table(r)) for r in graph.regions.values())
        scale = 1 + np.abs(bound.numbers.parameters).max(initial=0) + bound.table_scale
        np.testing.assert_allclose(
            joint(model, tables) + bound.constant, expected, rtol=0, atol=100 * ROUNDING * scale
        )
        np.testing.assert_allclose(bound.value, formula(bound), rtol=0, atol=1e-9 * scale)


def move_tolerance(model, change):
    """What the regions that a move opens with a small weight may cost, as the docs state it."""
    opened = (region for region in change.added if region.id not in change.absorbers)
    return 1e-9 + OPENING_WEIGHT * sum(math.log(model.domains[r.bucket]) for r in opened)


def check_run(trace):
    """Every step against brute force, and against its own replay."""
    settings = trace.settings
    exact = float(task_values(trace.model, settings).max())
    model = settings.working_model(trace.model)
    monotone = TIGHTENERS[settings.tightener].monotone
    steady = monotone and STRATEGIES[settings.strategy].monotone and not model.has_zeros
    assert (trace[0].kind, trace[-1].kind) == (Kind.START, Kind.END)
    for index, step in enumerate(trace):
        before = trace[max(index - 1, 0)]
        assert_holds(step.lower, step.upper, exact)
        assert_holds(step.best_lower, step.best_upper, exact)
        if settings.maximises:
            assert_value_of(trace.assignment_at(index), step.best_lower, trace.model, settings)
        if step.kind is Kind.ROUND and monotone:
            assert step.lower >= before.lower and step.upper <= before.upper
        if step.kind is Kind.MOVE and steady:
            tolerance = move_tolerance(model, step.change)
            assert step.lower >= before.lower - tolerance
            assert step.upper <= before.upper + tolerance
        if step.kind not in (Kind.SELECT, Kind.SETTLE):
            state = trace.state_at(index)
            assert settings.maximises or state.value(Side.LOWER) == step.lower
            assert settings.side == "lower" or state.value(Side.UPPER) == step.upper
            assert state.graph.regions == trace.graph_at(index).regions
            assert list(violations(model, state.graph, settings.ibound or len(model.free))) == []
            assert_sound(model, state)
