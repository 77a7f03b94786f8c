"""Under the default settings, the scores, the lower bound and the gains carry information."""

from itertools import combinations, pairwise
from statistics import fmean

import numpy as np
import pytest

from engine import Factor, GridSpec, Kind, Model, Settings, Side, exact, generate_grid, record
from engine.bounds.slack import belief_at_weight_one
from engine.clock import Clock
from engine.run.convergence import RULES
from engine.run.driver import Driver
from engine.run.gains import Trials
from engine.run.steps import Phase
from engine.runfile.files import runs_from_bytes, runs_to_bytes
from tests.engine.oracle import marginal

LECTURE = {"order": "min-fill", "initial_rounds": 10, "move_rounds": 3, "final_rounds": 20}
STRONG = generate_grid(GridSpec(rows=7, columns=7, coupling=10.0, field=1.0, seed=5))


def blind_share(trace):
    choices = [s for s in trace if s.kind is Kind.SELECT and len(s.candidates) > 1]
    return fmean(step.chosen.score < 1e-6 for step in choices)


def test_strong_couplings_blind_only_the_start_of_the_thesis():
    usual, thesis = (record(STRONG, ibound=3, start=s, **LECTURE) for s in ("restart", "thesis"))
    assert {step.beliefs for step in usual} - {None} == {Side.UPPER}
    assert {step.beliefs for step in thesis} - {None} == {Side.LOWER}
    assert blind_share(usual) < 0.1 < blind_share(thesis)
    assert exact(STRONG).ln_z - usual[-1].lower < 1 < exact(STRONG).ln_z - thesis[-1].lower


def test_a_lower_bound_alone_is_the_one_that_both_sides_give():
    both, alone = (record(STRONG, ibound=2, side=side, **LECTURE) for side in ("both", "lower"))
    assert [step.lower for step in alone] == [step.lower for step in both]
    assert {step.upper for step in alone} == {np.inf}


def test_the_belief_at_weight_one_is_the_true_one_in_a_junction_tree():
    model = generate_grid(GridSpec("potts", 2, 3, states=3, zeros=0.1))
    state = record(model, ibound=5).state_at(-1)
    for region in state.graph.regions.values():
        belief = belief_at_weight_one(state.bounds[Side.UPPER], region)
        np.testing.assert_allclose(belief, marginal(model, *region.scope), atol=1e-9)


def test_scores_that_tie_within_rounding_go_to_the_variable_eliminated_first():
    rng = np.random.default_rng(0)
    independent = [Factor((0, v), np.add.outer(*rng.normal(size=(2, 2)))) for v in range(1, 5)]
    for order in ((0, 1, 2, 3, 4), (0, 3, 4, 2, 1)):
        first = next(s for s in record(Model((2,) * 5, independent), order=order) if s.chosen)
        assert (first.chosen.move.variable, first.ties) == (order[1], 3)


def test_a_restart_never_loosens_and_replays_from_a_file():
    gains = []
    for seed in range(6):
        model = generate_grid(GridSpec("potts", 5, 5, seed, 3.0, states=3, zeros=0.15))
        saved = runs_to_bytes(record(model, ibound=2, **LECTURE))
        (trace,) = runs_from_bytes(saved).traces.values()
        (index,) = (i for i, step in enumerate(trace) if step.kind is Kind.RESTART)
        gains.append(trace[index].lower - trace[index - 1].lower)
        assert trace.state_at(-1).value(Side.LOWER) == trace[-1].lower <= exact(model).ln_z
    assert min(gains) >= 0 and max(gains) > 0.1


@pytest.mark.parametrize("side", Side)
def test_new_regions_get_their_weight_in_the_next_round(side):
    model = generate_grid(GridSpec(rows=3, columns=3, coupling=2.0))
    trace = record(model, ibound=2, order="centre-first", start="cold", initial_rounds=0)
    index, move = next((i, step) for i, step in enumerate(trace) if step.kind is Kind.MOVE)
    opened = [region for region in move.change.added if region.id not in move.change.absorbers]
    before, after = (trace.state_at(i).bounds[side] for i in (index, index + 1))
    assert opened and all(abs(before.weight(region)) <= 0.001 for region in opened)
    assert all(abs(after.weight(region)) > 0.05 for region in opened)


def test_gains_are_not_negative_however_few_rounds_the_run_has_had():
    gains = []
    for seed in range(3):
        trace = record(generate_grid(GridSpec(seed=seed)), ibound=3, **LECTURE)
        for index, step in enumerate(trace):
            if step.kind is Kind.SELECT:
                trials = Trials(trace.state_at(index))
                gains += [trials.gain(c.move) for c in step.candidates if c.obstacle is None]
    assert np.min(gains) > -0.002 and np.mean(gains) > 0.01


def test_reach_goes_by_the_work_of_a_round_and_not_by_the_variables():
    def state(count, pairs, **given):
        model = Model((2,) * count, tuple(Factor(pair, np.eye(2)) for pair in pairs))
        return Driver(model, Settings(order="row-by-row", start="cold", **given), Clock()).state

    chain, complete = list(pairwise(range(600))), list(combinations(range(60), 2))
    assert state(60, complete).stays_near and not state(600, chain).stays_near
    assert state(600, chain, reach="by-size").stays_near
    assert not state(60, complete, reach="by-size").stays_near
    assert not state(60, complete, reach="near").spares_work


def test_dearer_rounds_are_fewer():
    assert [RULES[Phase.FINAL].within(work).most for work in (10**4, 10**6, 10**8)] == [
        2000,
        100,
        50,
    ]
