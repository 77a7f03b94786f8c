"""The blackboard's numbers, worked out again as a reader would, and its formulas."""

import math
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from engine import GridSpec, InputError, Side, generate_grid
from engine.insight.buckets import bucket_tables
from explorer.render.mathml import formula
from explorer.session.frame import Frame
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Subject
from explorer.views.blackboard import plain_number
from tests.explorer.runs import card, computed

MODELS = {
    "plain": GridSpec(rows=3, columns=3, field=1.0),
    "zeros": GridSpec(kind="random", rows=3, columns=3, zeros=0.15, seed=3),
}


def run_of(model, **settings):
    few = replace(LECTURE, initial_rounds=2, move_rounds=1, final_rounds=1, **settings)
    return computed(Request(partial(Subject, "A model", model), few))


@pytest.mark.parametrize("tightener", ["gradient", "classic"])
@pytest.mark.parametrize("name", MODELS)
def test_the_tables_multiply_and_sum_to_the_messages_and_those_to_the_bound(name, tightener):
    run = run_of(model := generate_grid(MODELS[name]), tightener=tightener)
    for index, step in enumerate(run.trace):
        tables = bucket_tables(run.trace, index)
        assert tables.agrees and list(tables.sides) == [Side.UPPER, Side.LOWER]
        assert sum(log for _, log in tables.roots) + tables.constant == pytest.approx(step.upper)
        for mini in (mini for minis in tables.sides.values() for mini in minis):
            total = np.zeros(mini.product.shape)
            with np.errstate(invalid="ignore"):
                for operand in mini.operands:
                    shape = [model.domains[v] if v in operand.scope else 1 for v in mini.scope]
                    total = total + operand.logs.reshape(shape)
            assert np.where(np.isnan(total), -np.inf, total) == pytest.approx(mini.product)
            powers = np.where(mini.dropped, -np.inf, mini.product / mini.weight)
            summed, counts = mini.weight * np.logaddexp.reduce(powers), ~mini.dropped.all(0)
            assert np.asarray(summed)[counts] == pytest.approx(mini.message[counts])


def test_a_large_bucket_says_so_and_a_small_one_has_its_entries():
    large = run_of(generate_grid(GridSpec(kind="potts", rows=2, columns=2, states=10)))
    assert "too large to write out" in card(Frame(large, 0), "blackboard")
    small = run_of(model := generate_grid(GridSpec(rows=2, columns=2)))
    factor = next(
        f for f in model.factors if len(f.scope) == 2 and small.trace[0].bucket in f.scope
    )
    shown = card(Frame(small, 0), "blackboard")
    assert all(f">{math.exp(log):.4g}<" in shown for log in factor.table.flat)


def test_values_keep_four_digits_at_any_size():
    logs = [-math.inf, 0, math.log(12345), math.log(0.00025), 1000, -1000]
    assert list(map(plain_number, logs)) == [
        "0",
        "1",
        "12345",
        "0.00025",
        "1.970e434",
        "5.076e−435",
    ]


def test_a_formula_is_mathml_and_nothing_else():
    assert "<mfrac>" in formula(r"\frac{a}{b}") and "<mo>&lt;</mo>" in formula("a < b")
    for latex in (r"\text{<img src=x>}", r"\href{page.html}{x}", r"\style{color:red}{x}"):
        assert not re.search("<img|href=| style=", formula(latex))


@pytest.mark.parametrize(
    ("latex", "message"),
    [(r"\summ_a", r"unknown command \\summ"), ("\frac12", r"\\frac has lost"), ("x_{a", "1 of {")],
)
def test_a_mistake_in_a_formula_is_named(latex, message):
    with pytest.raises(InputError, match=message):
        formula(latex)
