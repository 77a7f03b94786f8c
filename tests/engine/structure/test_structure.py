"""Orders and join graphs, which need no tables."""

import networkx as nx
import numpy as np
import pytest

from engine import (
    ORDERS,
    Factor,
    GridSpec,
    InputError,
    Model,
    from_arrays,
    generate_grid,
    make_order,
    record,
)
from engine.structure.cutset import cheap_cutset
from engine.structure.joingraph import JoinGraph
from engine.structure.moves import plan, relaxation
from engine.structure.size_estimate import SizeEstimate
from tests.engine.oracle import random_model
from tests.engine.validity import violations


def primal(model):
    graph = nx.Graph()
    graph.add_nodes_from(model.free)
    for factor in model.conditioned:
        graph.add_edges_from(nx.complete_graph(factor.scope).edges)
    return graph


def missing_edges(graph, v):
    return list(nx.complement(graph.subgraph(graph[v])).edges)


SCORES = {
    "min-fill": lambda model, graph, v: len(missing_edges(graph, v)),
    "min-degree": lambda model, graph, v: len(graph[v]),
    "weighted-min-fill": lambda model, graph, v: sum(
        model.domains[a] * model.domains[b] for a, b in missing_edges(graph, v)
    ),
}


@pytest.mark.parametrize("name", ORDERS)
@pytest.mark.parametrize("seed", range(4))
def test_orders_are_greedy_by_their_rule_and_report_their_widths(name, seed):
    model = random_model(seed, variables=18)
    order, graph = make_order(model, name), primal(model)
    assert sorted(order.variables) == list(model.free)
    for v, width in zip(order.variables, order.widths, strict=True):
        if score := SCORES.get(name):
            assert score(model, graph, v) == min(score(model, graph, u) for u in graph)
        assert width == len(graph[v])
        graph.add_edges_from(missing_edges(graph, v))
        graph.remove_node(v)


@pytest.mark.parametrize("name", SCORES)
def test_a_sparse_graph_that_fills_up_is_still_ordered_by_the_rule(name):
    """Its tables of neighbours outgrow their first room, and its core is past all hope."""
    graph, score = nx.random_regular_graph(3, 900, seed=1), SCORES[name]
    model = from_arrays([(edge, np.ones((2, 2))) for edge in graph.edges])
    order = make_order(model, name)
    assert sorted(order.variables) == list(model.free) and order.width > 100
    for v in order.variables[:600]:
        graph.add_edges_from(missing_edges(graph, v))
        graph.remove_node(v)
    assert score(model, graph, order.variables[600]) == min(score(model, graph, u) for u in graph)


def test_the_hub_of_a_large_star_goes_last():
    model = from_arrays([((0, v), np.ones((2, 2))) for v in range(1, 5000)])
    assert make_order(model).width == 1 and 0 in make_order(model, "min-fill").variables[-2:]


def test_the_cheapest_order_of_a_grid_has_its_short_side_as_width():
    model = generate_grid(GridSpec(rows=14, columns=20))
    assert make_order(model).width == 14 < make_order(model, "min-fill").width
    assert make_order(generate_grid(GridSpec(rows=3, columns=3)), "centre-first").variables[0] == 4


@pytest.mark.parametrize(
    ("order", "cause"),
    [((0, 1, 2), "lacks"), ((0, 1, 2, 2), "more than once"), ((0, 1, 2, 4), "0 to 3")],
)
def test_a_users_faulty_order_is_refused(order, cause):
    with pytest.raises(InputError, match=cause):
        make_order(generate_grid(GridSpec(rows=2, columns=2)), order)


@pytest.mark.parametrize("seed", range(20))
def test_any_scopes_give_a_valid_graph_whose_cost_was_known_and_can_be_undone(seed):
    model, rng = random_model(seed, variables=10), np.random.default_rng(seed)
    graph = JoinGraph(model.domains, rng.permutation(model.free).tolist())
    graph.apply(relaxation(model, graph))
    history = []
    for _ in range(8):
        scopes = [rng.choice(model.free, rng.integers(1, 5), replace=False) for _ in range(2)]
        change = plan(graph, [scope.tolist() for scope in scopes])
        expected = graph.entries + graph.growth(change)
        history.append((change, dict(graph.regions)))
        graph.apply(change)
        assert list(violations(model, graph, 3)) == []
        assert graph.entries == expected == sum(graph.size(r.scope) for r in graph.regions.values())
    for change, regions in reversed(history):
        graph.revert(change)
        assert graph.regions == regions
        assert list(violations(model, graph, 3)) == []


def test_the_checker_finds_faults():
    model = generate_grid(GridSpec(rows=3, columns=3))
    graph = JoinGraph(model.domains, range(9))
    graph.apply(relaxation(model, graph))
    graph.apply(plan(graph, [(0, 1, 3)]))
    assert "passes the i-bound" in " ".join(violations(model, graph, 1))
    region = graph.bucket(0)[0]
    graph.regions[region.id] = region._replace(parent=graph.bucket(8)[0].id)
    assert "cannot take its message" in " ".join(violations(model, graph, 2))


def test_the_estimate_of_entries_is_exact_at_full_width_and_can_be_inverted():
    model = generate_grid(GridSpec(rows=8, columns=8))
    order = make_order(model, "row-by-row")
    reach = SizeEstimate(model, order.variables)
    assert reach.entries(8) == order.entries
    assert reach.largest_ibound(40, reach.entries(5)) == 5
    assert reach.largest_ibound(40, 10) == 0


def test_a_cutset_at_any_price_reaches_the_ibound_and_spares_the_dear():
    model = generate_grid(GridSpec(rows=6, columns=6))
    order = make_order(model, "min-fill").variables
    costs = {v: 1.0 if v % 2 else 1e-3 for v in model.free}
    cutset = cheap_cutset(model, order, 3, costs, price=100.0)
    assert make_order(model.observe(dict.fromkeys(cutset, 0)), order).width <= 3
    assert {costs[v] for v in cheap_cutset(model, order, 3, costs, price=1e-3)} == {1e-3}


@pytest.mark.parametrize("child_axis", [0, -1])
@pytest.mark.parametrize("simplify", ["off", "on"])
def test_children_go_before_their_parents_and_that_bounds_a_probability_by_one(
    child_axis, simplify
):
    rng, factors, arrows = np.random.default_rng(0), [], []
    for v in range(40):
        parents = rng.choice(v, min(v, 3), replace=False).tolist() if v else []
        rows = np.moveaxis(rng.dirichlet([0.5, 0.5], [2] * len(parents)), -1, child_axis)
        factors.append(Factor((*parents, v) if child_axis else (v, *parents), np.log(rows)))
        arrows += ((u, v) for u in parents)
    model = Model((2,) * 40, tuple(factors), evidence=dict.fromkeys(range(34, 40), 0))
    settings = {"ibound": 3, "strategy": "scope", "side": "upper", "simplify": simplify}
    directed, plain = (record(model, order=o, **settings) for o in ("children-first", "min-fill"))
    rank = {v: k for k, v in enumerate(directed.order.variables)}
    assert all(rank[v] < rank[u] for u, v in arrows if u in rank and v in rank)
    assert directed[-1].upper < min(plain[-1].upper, 0.0)


def test_min_fill_keeps_to_its_rule_beside_a_hub_of_hundreds_of_neighbours():
    graph = nx.disjoint_union_all([nx.grid_2d_graph(3, 3)] * 40)
    graph.add_edges_from([(360, v) for v in range(360) if v % 9 != 4])
    model = from_arrays([(edge, np.ones((2, 2))) for edge in graph.edges])
    for turn, v in enumerate(make_order(model, "min-fill").variables):
        if turn % 7 == 0:
            rivals = (u for u in graph if u != 360 or len(graph) < 20)
            fewest = min(len(missing_edges(graph, u)) for u in rivals)
            assert len(missing_edges(graph, v)) == fewest
        graph.add_edges_from(missing_edges(graph, v))
        graph.remove_node(v)
