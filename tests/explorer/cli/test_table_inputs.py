"""What researchers hand to tables and studies, and the mark for a run that lacked memory."""

import csv
import math
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from engine import (
    STRATEGIES,
    GridSpec,
    InProcess,
    generate_grid,
    record,
    run_table,
    solve,
    write_model,
)
from explorer.cli.main import main
from explorer.notebook import show

GRID = generate_grid(GridSpec(rows=3, columns=3))
QUICK = {"initial_rounds": 1, "move_rounds": 0, "final_rounds": 0}
SIGNED = """
from engine import Adding
from signs import SIGN

class Signed(Adding):
    def score(self, context, move):
        return SIGN * move.variable
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("explorer.cli.study.Processes", lambda jobs: InProcess())


def first_line(path):
    return next(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize(
    ("evidence", "order", "count"),
    [({}, range(8, -1, -1), ""), ({}, range(8, -1, -1), "9"), ({0: 1}, range(1, 9), "")],
)
def test_an_order_file_needs_no_count(evidence, order, count):
    write_model(model := GRID.observe(evidence), "a.uai")
    Path("order").write_text(" ".join([count, *map(str, order)]))
    upper = solve(model, "scope", ibound=1, order=list(order), final_rounds=1).upper
    shared = ["--set", "ibound=1,order=order,final_rounds=1", "--no-cache"]
    pair = ["study", "pair", "--first", "scope", "--second", "mi", "--folder", "."]
    assert main([*pair, *shared, "--csv", "study.csv"]) == 0
    assert float(first_line("study.csv")["first_upper"]) == upper
    method = "scope,ibound=1,order=order,final_rounds=1"
    assert main(["table", ".", "-m", method, "--no-cache", "--rows", "rows.csv"]) == 0
    assert float(first_line("rows.csv")["upper"]) == upper


def test_a_label_may_hold_an_equals_sign_and_greek():
    write_model(GRID, "a.uai")
    Path("a:b").write_text("0 1 2 3 4 5 6 7 8")
    methods = ["-m", "λ=2:scope", "-m", "order=a:b", "-m", "mi,order=a:b"]
    assert main(["table", "a.uai", *methods, "--no-cache", "-o", "t.tex"]) == 0
    text = Path("t.tex").read_text(encoding="utf-8")
    assert r"model & $\lambda$=2 & order=a:b & mi,order=a:b \\" in text
    assert "at i-bound 4," in text


@pytest.mark.parametrize("schedule", ["buckets", "best-first", "batches"])
@pytest.mark.parametrize("strategy", ["mi", "scope"])
def test_a_run_that_memory_kept_below_its_ibound_is_marked(strategy, schedule):
    methods = {size: {"strategy": strategy, "memory": size} for size in ("1GB", "400KB")}
    model = GridSpec("potts", rows=4, columns=4, states=6)
    table = run_table(methods, model, [4], schedule=schedule, executor=InProcess(), **QUICK)
    assert [(row.status, row.gap < 1e-6) for row in table.rows] == [
        ("done", True),
        ("capped", False),
    ]
    assert "§: the memory limit" in table.format()


def test_a_plugin_imports_the_module_beside_it_and_an_edit_there_ends_resuming(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("own").mkdir()
    Path("own/signs.py").write_text("SIGN = 1")
    Path("own/signed.py").write_text(SIGNED)

    def resumed():
        given = {"plugins": ["own/signed.py"], "cache": "kept", "executor": InProcess()}
        (row,) = run_table("signed", GRID, [2], **given, **QUICK).rows
        assert row.status == "done"
        return row.resumed

    with patch.dict(STRATEGIES):
        assert [resumed(), resumed()] == [False, True]
        Path("own/signs.py").write_text("SIGN = -1")
        assert not resumed()
    del sys.modules["signs"]


def test_a_list_of_factors_from_pygms_is_one_model():
    import pygms

    factors = [pygms.Factor([pygms.Var(v, 2)], [1, 2]) for v in range(2)]
    (row,) = run_table("scope", factors, executor=InProcess()).rows
    assert row.upper == pytest.approx(math.log(9))


def test_show_and_record_take_their_arguments_as_solve_does():
    write_model(GRID, "a.uai")
    (trace,) = show("a.uai", strategy="scope", **QUICK).runs.traces.values()
    assert trace[-1].upper == record("a.uai", "scope", **QUICK)[-1].upper
