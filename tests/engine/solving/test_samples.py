import math

import numpy as np
import pytest

from engine import Factor, GridSpec, InputError, LimitError, Model, generate_grid, sample
from tests.engine.oracle import ln_z, log_joint, marginal, random_model


@pytest.mark.parametrize(
    ("how", "exact"),
    [({}, True), ({"ibound": 1}, True), ({"ibound": 1, "beam_width": 2}, False)],
    ids=["elimination", "a beam that closes", "a narrow beam"],
)
def test_samples_follow_the_model(how, exact):
    model = random_model(9, zeros=0.05, strength=1.0, variables=9)
    drawn = sample(model, 4000, seed=1, **how)
    assert drawn.exact == exact and (drawn.effective_size == 4000) == exact
    assert np.logaddexp.reduce(drawn.log_weights) - math.log(4000) == pytest.approx(
        ln_z(model), abs=1e-8 if exact else 0.05
    )
    live = drawn.states[drawn.weights > 0]
    assert np.isfinite(log_joint(model)[tuple(live.T)]).all()
    for v, u in zip(model.free, model.free[1:], strict=False):
        seen = np.zeros((model.domains[v], model.domains[u]))
        np.add.at(seen, (drawn.states[:, v], drawn.states[:, u]), drawn.weights)
        np.testing.assert_allclose(seen, marginal(model, v, u), atol=2 / drawn.effective_size**0.5)


def test_a_seed_repeats_its_samples_and_evidence_keeps_its_state():
    model = generate_grid(GridSpec(rows=5, columns=5)).observe({3: 1})
    a, b, c = (sample(model, 20, seed=seed, ibound=1, beam_width=2) for seed in (1, 1, 2))
    assert (a.states == b.states).all() and (a.log_weights == b.log_weights).all()
    assert (a.states != c.states).any() and (a.states[:, 3] == 1).all()


def test_refusals():
    with pytest.raises(InputError, match="Z = 0"):
        sample(Model((2,), (Factor((0,), [-np.inf, -np.inf]),)), 1)
    with pytest.raises(InputError, match="at least 1"):
        sample(random_model(1), 0)
    with pytest.raises(LimitError, match="samples need"):
        sample(random_model(1), 10**12)
