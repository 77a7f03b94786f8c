"""Each strategy's score, against its definition worked out another way."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp, rel_entr, softmax

from engine import Factor, GridSpec, Kind, Model, Side, generate_grid, record
from engine.bounds.slack import influences
from tests.engine.oracle import ln_z, marginal

MODEL = generate_grid(GridSpec("random", 3, 4, seed=2, states=3))


def choices(strategy, **settings):
    """Each SELECT step, with the state that it saw."""
    rounds = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 0}
    trace = record(MODEL, strategy=strategy, ibound=3, order="centre-first", **rounds | settings)
    found = [(s, trace.state_at(i)) for i, s in enumerate(trace) if s.kind is Kind.SELECT]
    assert len(found) > 3
    return found


def information(joint):
    return rel_entr(joint, joint.sum(1, keepdims=True) * joint.sum(0, keepdims=True)).sum()


def pairs(strategy, side=Side.UPPER):
    """Per candidate: its score, then ψ, w and b of its two regions, spread over their union."""
    for step, state in choices(strategy):
        bound = state.bounds[side]
        for move, score, *_ in step.candidates:
            regions = [state.graph.regions[r] for r in move.regions]
            inputs = [bound.spread(bound.inputs(r), r.scope, move.scopes[0]) for r in regions]
            beliefs = [bound.spread(bound.belief(r), r.scope, move.scopes[0]) for r in regions]
            yield score, inputs, [bound.weight(r) for r in regions], beliefs


def delta(inputs, weights):
    (a, b), (v, w) = inputs, weights
    joint = (v + w) * logsumexp((a + b) / (v + w), 0)
    return v * logsumexp(a / v, 0) + w * logsumexp(b / w, 0) - joint


@pytest.mark.slow
def test_exact_mi_is_the_models():
    for step, _ in choices("mi-exact"):
        for move, score, *_ in step.candidates:
            assert score == pytest.approx(information(marginal(MODEL, move.bucket, move.variable)))


@pytest.mark.parametrize("side", Side)
def test_estimated_mi_comes_from_a_region_on_the_chosen_side(side):
    for step, state in choices("mi", beliefs=side):
        assert step.beliefs is side
        for move, score, *_ in step.candidates:
            joints = [
                np.einsum(state.bounds[side].belief(r), r.scope, (move.bucket, move.variable))
                for r in state.graph.bucket(move.bucket)
                if move.variable in r.scope
            ]
            assert min(abs(information(joint) - score) for joint in joints) < 1e-12


@pytest.mark.parametrize(
    ("strategy", "side"), [("merge-score", Side.UPPER), ("merge-score-lower", Side.LOWER)]
)
def test_merge_scores_are_the_belief_weighted_delta(strategy, side):
    for score, inputs, weights, (a, b) in pairs(strategy, side):
        a, b = a.sum(0), b.sum(0)
        only_a = tuple(k for k, n in enumerate(b.shape) if n == 1)
        mass = a * b / a.sum(only_a, keepdims=True)
        gains = side.sign * delta(inputs, weights)
        assert gains.min() > -1e-12
        assert score == pytest.approx((mass * gains).sum() / mass.sum(), rel=1e-6)


def test_the_largest_merge_score():
    for score, inputs, weights, _ in pairs("merge-score-max"):
        assert score == pytest.approx(delta(inputs, weights).max())


DISTANCES = {
    "content-mean": lambda apart, joint: np.log(apart / joint).mean(),
    "content-max": lambda apart, joint: np.log(apart / joint).max(),
    "content-kl": lambda apart, joint: rel_entr(joint / joint.sum(), apart / apart.sum()).sum(),
    "content-absolute": lambda apart, joint: (apart - joint).mean() / apart.max(),
}


@pytest.mark.parametrize("strategy", DISTANCES)
def test_content_distances(strategy):
    for score, inputs, _, _ in pairs(strategy):
        a, b = map(np.exp, inputs)
        assert score == pytest.approx(DISTANCES[strategy](a.sum(0) * b.sum(0), (a * b).sum(0)))


def test_the_residual_is_the_copies_total_variation():
    for score, _, _, beliefs in pairs("rcr-residual"):
        a, b = (belief.reshape(3, -1).sum(1) for belief in beliefs)
        assert score == pytest.approx(np.maximum(a - b, 0).sum())


def test_shared_information_joins_the_sides_that_tell_of_each_other():
    tied, loose = 5 * np.eye(2), 0.1 * np.eye(2)
    tables = {(0, 1): tied, (0, 2): loose, (0, 3): tied}
    model = Model((2,) * 4, tuple(itertools.starmap(Factor, tables.items())))
    step = record(
        model, strategy="rcr-mi", ibound=2, order=range(4), beliefs="upper", initial_rounds=0
    )[1]
    assert step.chosen.move.scopes == ((0, 1, 3),)
    conditional = softmax(3 * tied, 1)
    assert step.chosen.score == pytest.approx(information(conditional.T @ conditional / 2))


def test_influences_are_conditional_and_plain_information():
    _, state = choices("merge-score")[-1]
    region = max(state.graph.regions.values(), key=lambda region: len(region.scope))
    belief = state.bounds[Side.UPPER].belief(region)
    (found,) = influences(state.bounds[Side.UPPER], [region])
    for axis, v in enumerate(region.scope[1:], 1):
        rest = belief.sum(axis, keepdims=True)
        given = rel_entr(belief, rest * belief.sum(0) / rest.sum(0)).sum()
        alone = information(np.einsum(belief, range(belief.ndim), (0, axis)))
        assert found[v] == pytest.approx(given + alone / 2)


def test_scope_strategies_take_the_largest_or_the_smallest_union():
    for strategy, pick in (("scope", max), ("scope-smallest", min)):
        for step, _ in choices(strategy):
            assert len(step.chosen.move.scopes[0]) == pick(
                len(c.move.scopes[0]) for c in step.candidates
            )
    buckets = [step.bucket for step, _ in choices("scope-one-pass")]
    assert len(buckets) == len(set(buckets))


def test_lookahead_scores_what_its_move_gains_between_optima():
    settings = {"strategy": "lookahead", "side": "upper", "initial_rounds": 2, "final_rounds": 2000}
    moved, still = (record(MODEL, **settings, most_moves=most) for most in (1, 0))
    chosen = next(step.chosen for step in moved if step.chosen)
    assert chosen.score > 0.05
    assert chosen.score == pytest.approx(still[-1].upper - moved[-1].upper, abs=2e-3)


@pytest.mark.parametrize("ibound", [2, 3])
def test_cluster_pursuit_takes_the_frustrated_face_first(ibound):
    grid = generate_grid(GridSpec(rows=2, columns=4))
    agree = 3 * np.eye(2)
    factors = [Factor(f.scope, -agree if f.scope == (3, 7) else agree) for f in grid.factors[8:]]
    model = Model(grid.domains, tuple(factors))
    trace = record(model, strategy="cluster-pursuit", ibound=ibound, schedule="best-first")
    first = next(step for step in trace if step.kind is Kind.MOVE)
    assert {v for scope in first.chosen.move.scopes for v in scope} == {2, 3, 6, 7}
    assert trace[-1].upper - ln_z(model) < 0.1 * (first.upper - ln_z(model)) + 0.1


def test_classic_mini_bucket_sums_with_a_maximum_or_a_minimum():
    rng = np.random.default_rng(0)
    f, g, h = rng.random((3, 2, 2))
    model = Model(
        (2,) * 3, (Factor((0, 1), np.log(f)), Factor((0, 2), np.log(g)), Factor((1, 2), np.log(h)))
    )
    end = record(model, tightener="classic", ibound=1, order=range(3), side="upper")[-1]
    assert end.upper == pytest.approx(np.log(f.sum(0) @ h @ g.max(0)))
    state = record(model, tightener="classic", ibound=1, order=range(3)).state_at(-1)
    summed, other = (f, g) if state.bounds[Side.LOWER].weights(0)[0] > 0 else (g, f)
    h = h if summed is f else h.T
    assert state.value(Side.LOWER) == pytest.approx(np.log(summed.sum(0) @ h @ other.min(0)))
