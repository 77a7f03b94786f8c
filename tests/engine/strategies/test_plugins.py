"""Users' own strategies, tighteners and orders: their parameters, numbers and mistakes."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pytest

from engine import (
    ORDERS,
    STRATEGIES,
    TIGHTENERS,
    Adding,
    GridSpec,
    InputError,
    Score,
    Settings,
    Tightener,
    exact,
    generate_grid,
    load_plugin,
    record,
    register,
    runs_from_bytes,
    runs_to_bytes,
    solve,
    sweep,
)

pytestmark = pytest.mark.usefixtures("own_plugins")
MODEL = generate_grid(GridSpec(rows=4, columns=4))
FEW = {"ibound": 2, "initial_rounds": 2, "move_rounds": 1, "final_rounds": 2}


class Mine(Adding):
    summary: str = "Not a parameter, though it has a type."
    alpha: float = 1.0
    depth: "int | None" = None
    greedy: bool = False
    rule: Literal["first", "last"] = "first"
    plain = 3

    def score(self, context, move):
        return Score(self.alpha * move.variable, variable=move.variable, unknown=math.nan)


class WithInit(Adding):
    def __init__(self, alpha=1):
        self.factor = alpha

    def score(self, context, move):
        return self.factor * move.variable


@dataclass(frozen=True)
class AsDataclass(Adding):
    alpha: float

    def score(self, context, move):
        return self.alpha * move.variable


class Evening(Tightener):
    """Moves the upper bound's weights towards their mean."""

    rate: float = 0.5

    def round(self):
        with self.bound.writing() as numbers:
            for bucket in self.bound.layout.parameters.values():
                weights = numbers.parameters[bucket.weights]
                if (weights > 0).all():
                    weights[:] = (1 - self.rate) * weights + self.rate * np.eye(len(weights))[0]


def shuffled(model, seed=0):
    return np.random.default_rng(seed).permutation(model.free)


@pytest.mark.parametrize(
    "strategy", [Mine(alpha=-2.5), WithInit(-2.5), WithInit(alpha=-2.5), AsDataclass(-2.5)]
)
def test_a_parameter_reaches_the_scores(strategy):
    trace = record(MODEL, strategy=strategy, **FEW)
    candidates = [c for step in trace for c in step.candidates]
    assert candidates and all(c.score == -2.5 * c.move.variable for c in candidates)
    assert trace.settings.strategy.endswith(",alpha=-2.5")
    assert record(MODEL, strategy=trace.settings.strategy, **FEW).steps == trace.steps
    assert solve(MODEL, strategy, **FEW).upper == trace[-1].best_upper


def test_parameters_have_their_types_and_one_text():
    strategy = Mine(rule="last", greedy=np.True_, depth=np.int64(3))
    strategy.alpha = 2
    text = Settings(strategy=strategy).strategy
    assert text == "mine,alpha=2,depth=3,greedy=true,rule=last"
    assert Settings(strategy="mine, rule=last, greedy=true,depth=3 ,alpha=2").strategy == text
    made = STRATEGIES.call(text)
    assert repr(made) == "Mine(alpha=2.0, depth=3, greedy=True, rule='last')"
    assert list(STRATEGIES.parameters("mine")) == ["alpha", "depth", "greedy", "rule"]
    assert sweep(Mine(greedy=True), alpha=np.array([0.5, 2])) == [
        "mine,alpha=0.5,greedy=true",
        "mine,alpha=2,greedy=true",
    ]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("mine,beta=1", "no parameter 'beta'. Its parameters: alpha, depth, greedy, rule"),
        ("mine,plain=1", "needs a type: `plain: int = 3`"),
        ("mine,alpha=much", "'alpha' needs a number"),
        ("mine,alpha=nan", "'alpha' needs a number"),
        ("mine,depth=1.5", "needs none or a whole number"),
        ("mine,rule=best", "one of first, last"),
        ("mine,alpha", "looks like alpha=2"),
        ("mine,alpha=1,alpha=2", "twice"),
        ("mine,rule=<b>", "cannot be '<b>'"),
        ("as-dataclass", "needs a value for its parameter 'alpha'"),
        ("mi,alpha=1", "It has none"),
        ("auto,alpha=1", "It has none"),
        (WithInit([1, 2]), r"cannot be \[1, 2\]"),
        (Evening, "subclass of Strategy"),
    ],
)
def test_a_wrong_parameter_is_refused(strategy, message):
    register(Mine), register(AsDataclass)
    with pytest.raises(InputError, match=message):
        solve(MODEL, strategy)


def test_a_run_file_keeps_parameters_and_numbers_and_opens_without_the_plugins():
    trace = record(MODEL, strategy=Mine(alpha=2), order=partial(shuffled, seed=3), **FEW)
    evened = record(MODEL, tightener=Evening(rate=0.25), **FEW)
    del STRATEGIES["mine"], ORDERS["shuffled"], TIGHTENERS["evening"]
    (opened,) = runs_from_bytes(runs_to_bytes(trace)).traces.values()
    assert (opened.settings.strategy, opened.settings.order) == ("mine,alpha=2", "shuffled,seed=3")
    assert opened.steps == trace.steps
    candidates = [c for step in opened for c in step.candidates]
    assert all(c.numbers == (("variable", c.move.variable),) for c in candidates)
    assert opened.state_at(-1).bounds["upper"].value == trace[-1].upper
    (opened,) = runs_from_bytes(runs_to_bytes(evened)).traces.values()
    assert opened.steps == evened.steps
    with pytest.raises(InputError, match=r"tables need its tightener 'evening,rate=0.25'"):
        opened.state_at(3)


def test_own_tighteners_and_orders_take_parameters():
    trace = record(MODEL, tightener=Evening(rate=0.25), order=partial(shuffled, seed=3), **FEW)
    assert list(trace.order.variables) == shuffled(MODEL, 3).tolist()
    assert trace[1].weights[0].upper == pytest.approx(0.75 * trace[0].weights[0].upper + 0.25)
    ln_z = exact(MODEL).ln_z
    assert all(step.lower <= ln_z <= step.upper for step in trace)


@pytest.mark.parametrize("name", TIGHTENERS)
def test_the_built_in_tighteners_pass_the_check_on_own_ones(name):
    model = generate_grid(GridSpec(rows=4, columns=4, zeros=0.1))
    copied = record(model, tightener=type("Copied", (TIGHTENERS[name],), {}), **FEW)
    assert copied.steps == record(model, tightener=name, **FEW).steps


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({0: 0.1}, "weights sum to"),
        ({0: 1, 1: -1}, "upper bound needs all positive"),
        ({2: 1}, "shifts do not sum to zero"),
        ({2: math.nan}, "not finite"),
    ],
)
def test_a_tightener_that_would_give_no_bound_is_stopped(changes, message):
    class Careless(Tightener):
        def round(self):
            split = next(b for b in self.bound.layout.parameters.values() if len(b.regions) == 2)
            with self.bound.writing() as numbers:
                for at, change in changes.items():
                    numbers.parameters[split.span.start + at] += change

    with pytest.raises(InputError, match=f"'careless' failed in a round.*{message}"):
        record(MODEL, tightener=Careless, side="upper", **FEW)


def test_a_file_gives_all_three_and_its_mistakes_their_lines(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "from engine import Tightener, register\n"
        "class Idle(Tightener):\n"
        "    def round(self): 1 / 0\n"
        "@register\n"
        "def backwards(model, skip: int = 0): return model.free[::-1][skip:]\n"
        "def helper(model): pass\n"
    )
    assert load_plugin(path) == [] and "helper" not in ORDERS
    assert record(MODEL, order="backwards", **FEW).order.variables == tuple(range(15, -1, -1))
    with pytest.raises(InputError, match=r"'backwards,skip=1' failed.*lacks 1 variable"):
        record(MODEL, order="backwards,skip=1")
    with pytest.raises(InputError, match=r"ZeroDivisionError.*\(mine.py, line 3\)"):
        record(MODEL, tightener="idle")


def test_an_own_score_is_not_called_mutual_information():
    class Rescored(STRATEGIES["mi"]):
        def score(self, context, move):
            return -super().score(context, move)

    class Prepared(STRATEGIES["mi"]):
        def prepare(self, context): ...

    assert (Rescored.score_name, Rescored.score_unit) == ("score", "")
    assert Prepared.score_name == STRATEGIES["mi"].score_name
