"""A plug-in's parameters on the command line, and their sweeps."""

import csv
import json
from pathlib import Path

import pytest

from engine import GridSpec, InProcess, exact, generate_grid, solve, write_model
from explorer.cli.main import main

SOURCE = """\
from engine import Adding, register
print("loading")
class Mine(Adding):
    alpha: float = 1.0
    seed: int = 0
    def score(self, context, move):
        return self.alpha * move.variable
@register
def turned(model, by: int = 0):
    return model.free[by:] + model.free[:by]
"""
MODEL = generate_grid(GridSpec(rows=4, columns=4))
ROUNDS = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 2}
FEW = {"ibound": 2, **ROUNDS}
SET = ("--set", ",".join(f"{name}={value}" for name, value in ROUNDS.items()))
OWN = ("--plugin", "mine.py")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, own_plugins):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("explorer.cli.study.Processes", lambda jobs: InProcess())
    (tmp_path / "mine.py").write_text(SOURCE)
    write_model(MODEL, "grid.uai")


@pytest.fixture
def run(capsys):
    def run(*words):
        status, (out, err) = main([*words, *OWN, "--json"]), capsys.readouterr()
        return json.loads(out) if status == 0 else err

    return run


def test_each_value_meets_the_second_run_on_the_same_models(run):
    study = ("study", "pair", "--second", "scope", "--grid", "rows=4,columns=4", "--models", "3")
    study += (*SET, "--set", "ibound=2", "--cache", "kept")
    first = ("--first", "mine,seed=5,order=turned,by=2,zeros=plain")
    found = run(*study, *first, "--sweep", "alpha=-1,1", "--sweep", "by=1")
    means = {arm["arm"]: arm["mean"] for arm in found["arms"]}
    assert list(means) == ["alpha=-1,by=1", "alpha=1,by=1"] and len(set(means.values())) == 2
    assert f"at {max(means, key=means.get)}, " in found["verdict"] and found["models"] == 3
    alone = run(*study, "--first", "mine,alpha=1,order=turned,by=1")
    assert alone["mean"] == means["alpha=1,by=1"]
    assert run(*study, *first, "--sweep", "alpha=2")["resumed"] == 0
    assert "'beta', which is no parameter" in run(*study, *first, "--sweep", "beta=1")
    assert "'alpha' needs a number" in run(*study, *first, "--sweep", "alpha=1,x")
    assert "looks like alpha=0.5,1,2" in run(*study, *first, "--sweep", "alpha")


def test_a_table_has_a_column_for_each_value(capsys):
    table = ["table", "grid.uai", "-m", "mine", "-m", "scope", "--ibounds", "2", *SET, *OWN]
    table.append("--no-cache")
    assert main([*table, "--sweep", "alpha=-1,1", "--rows", "rows.csv"]) == 0
    with Path("rows.csv").open(encoding="utf-8-sig") as stream:
        uppers = {row["method"]: float(row["upper"]) for row in csv.DictReader(stream)}
    assert list(uppers) == ["mine,alpha=-1", "mine,alpha=1", "scope"]
    assert uppers == pytest.approx({name: solve(MODEL, name, **FEW).upper for name in uppers})
    assert main([*table, "--sweep", "beta=1"]) == 2
    assert "no method's parameter" in capsys.readouterr().err


def test_solve_and_exact_take_parameters(run):
    found = run("solve", "grid.uai", "--strategy", "mine,alpha=-1", "--ibound", "2")
    assert found["upper"] == pytest.approx(solve(MODEL, "mine,alpha=-1", ibound=2).upper)
    found = run("exact", "grid.uai", "--order", "turned,by=5")
    assert found["width"] == exact(MODEL, [*range(5, 16), *range(5)]).order.width
