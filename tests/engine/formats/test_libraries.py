"""Objects of pgmpy, pyAgrum and pyGMs, each held against its own library's inference."""

import math

import numpy as np
import pytest

from engine import InputError, exact, from_pgmpy, from_pyagrum, from_pygms, solve

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


def marginal(model, name):
    return exact(model, marginals=True).marginals[model.variable(name)]


def test_a_bayesian_network_of_pgmpy():
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    network = DiscreteBayesianNetwork([("b", "c"), ("a", "c"), ("c", "d"), ("a", "d")])
    with pytest.raises(InputError, match="no CPD for a"):
        from_pgmpy(network)
    # Parents of one size, so that swapped axes would not show in a shape.
    network.get_random_cpds(n_states={"a": 3, "b": 3, "c": 3, "d": 2}, inplace=True, seed=1)
    theirs = VariableElimination(network)
    for given in (network, network.to_markov_model(), network.to_junction_tree()):
        model = from_pgmpy(given).observe({"d": "1"})
        for name in "abc":
            expected = theirs.query([name], {"d": 1}, show_progress=False).values
            assert marginal(model, name) == pytest.approx(expected)
    assert solve(network, "scope").upper == pytest.approx(0, abs=1e-9)


def test_a_markov_network_and_a_factor_graph_of_pgmpy():
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import DiscreteMarkovNetwork, FactorGraph, LinearGaussianBayesianNetwork

    sky, sea = ["sun", "rain", "fog"], ["calm", "rough", "wild"]
    pair = DiscreteFactor(["sea", "sky"], [3, 3], range(9), state_names={"sky": sky, "sea": sea})
    lone = DiscreteFactor(["sky"], [3], [100, 1, 10], state_names={"sky": sky})
    network, graph = DiscreteMarkovNetwork([("sky", "sea")]), FactorGraph()
    graph.add_edges_from([("sea", pair), ("sky", pair), ("sky", lone)])
    for given in (network, graph):
        given.add_factors(pair, lone)
        model = from_pgmpy(given)
        assert exact(given).ln_z == pytest.approx(math.log(given.get_partition_function()))
        assert model.states(model.variable("sky")) == tuple(sky)
    assert exact(network).ln_z == pytest.approx(math.log(9 * 100 + 12 * 1 + 15 * 10))
    network.add_factors(DiscreteFactor(["sky"], [3], [1, 2, 3], state_names={"sky": sky[::-1]}))
    with pytest.raises(InputError, match="sky has the states"):
        from_pgmpy(network)
    with pytest.raises(InputError, match="not a LinearGaussianBayesianNetwork"):
        solve(LinearGaussianBayesianNetwork([("a", "b")]))


def test_a_bayesian_network_and_a_markov_field_of_pyagrum():
    import pyagrum

    pyagrum.initRandom(1)
    network = pyagrum.fastBN("gone;b[3]->c{x|y|z}<-a[3];c->d{yes|no}<-a")
    network.erase("gone")
    field = pyagrum.fastMRF("b[3]--a[3]--c{x|y|z};d{yes|no}--c;a--d")
    engines = pyagrum.LazyPropagation(network), pyagrum.ShaferShenoyMRFInference(field)
    for given, theirs in zip((network, field), engines, strict=True):
        theirs.setEvidence({"d": "no"})
        model = from_pyagrum(given).observe({"d": "no"})
        assert model.states(model.variable("c")) == ("x", "y", "z")
        for name in "abc":
            assert marginal(model, name) == pytest.approx(theirs.posterior(name).toarray())
        assert exact(model).ln_z - exact(given).ln_z == pytest.approx(
            math.log(theirs.evidenceProbability())
        )
    with pytest.raises(InputError, match="not a InfluenceDiagram"):
        exact(pyagrum.fastID("a->$u"))


def test_a_model_of_pygms_with_tables_or_their_logs():
    import pygms

    rng = np.random.default_rng(1)
    a, b, c = pygms.Var(0, 3), pygms.Var(1, 3), pygms.Var(3, 2)
    scopes = ([a, b], [a, b, c], [c])
    factors = [pygms.Factor(scope, rng.random([v.states for v in scope])) for scope in scopes]
    factors.append(pygms.Factor([], 2.5))
    joint = (theirs := pygms.GraphModel(factors)).joint()
    for given in (factors, theirs, theirs.copy().toLog()):
        assert exact(given).ln_z == pytest.approx(math.log(joint.sum()))
        assert from_pygms(given).domains == (3, 3, 1, 2)
        assert marginal(from_pygms(given), 1) == pytest.approx(
            joint.marginal([b]).table / joint.sum()
        )
