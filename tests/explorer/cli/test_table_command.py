"""`bucketscope table`: its files, its refusals, and a cell in the explorer."""

import csv
from pathlib import Path

import pytest

from engine import GridSpec, InProcess, generate_grid, load_runs, solve, write_model
from explorer.cli import launch
from explorer.cli.main import main

GRID = generate_grid(GridSpec(rows=4, columns=4))
COMMAND = ["table", "a.uai", "b.uai", "-m", "mi", "-m", "WMB:scope,tightener=gdd"]
COMMAND += ["--ibounds", "1,2", "--set", "final_rounds=3", "--cache", "kept"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("explorer.cli.study.Processes", lambda jobs: InProcess())
    write_model(GRID, "a.uai")
    Path("b.uai").write_text("MARKOV 2")


def test_it_writes_the_table_the_rows_and_the_plots_and_then_opens_a_cell(capsys, monkeypatch):
    files = ["-o", "t.tex", "-o", "t.md", "--rows", "r.csv", "--history", "h.csv", "--plots", "p"]
    assert main([*COMMAND, *files]) == 0
    printed = capsys.readouterr().out
    assert "b, mi at i-bound 1 and 3 more: " in printed and "ends early" in printed
    result = solve(GRID, "scope", ibound=2, tightener="gdd", final_rounds=3)
    row = list(csv.DictReader(Path("r.csv").read_text().splitlines()))[3]
    assert (row["method"], row["ibound"], float(row["upper"])) == ("WMB", "2", result.upper)
    gap = f"{result.upper - result.lower + 0.0005:.3f}"
    assert all(gap in text for text in (printed, *(Path(n).read_text() for n in ("t.tex", "t.md"))))
    assert f",{result.upper}" in Path("h.csv").read_text()
    assert "WMB, i = 2" in Path("p/a.svg").read_text()
    assert "mi, i = 1 (no bound)" in Path("p/b.svg").read_text()

    served = []
    monkeypatch.setattr(launch, "run", lambda arguments: served.append(load_runs(arguments.model)))
    assert main([*COMMAND, "--open", "a.uai", "WMB", "2"]) == 0
    assert "8 run(s), 4 of them from the cache." in capsys.readouterr().out
    assert main([*COMMAND, "--open", "a", "WMB", "2", "--save", "cell.run"]) == 0
    for runs in (*served, load_runs("cell.run")):
        (trace,) = runs.traces.values()
        assert (trace[-1].best_lower, trace[-1].best_upper) == (result.lower, result.upper)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o t.xlsx", "no kind of table '.xlsx'"),
        ("--rows a.uai", "already uses that file"),
        ("--rows t.csv -o t.csv", "already uses that file"),
        ("--plots one.png", "put {model} in the name"),
        ("--measure best", "no measure 'best'"),
        ("--decimals 99", "number of decimals"),
        ("--ibounds 2,x", "--ibounds needs a whole number"),
        ("--time 0", "time limit"),
        ("-m mi", "given twice"),
        ("--open a WMB", "Give one of the table's i-bounds"),
        ("--open c mi 1", "no model 'c'"),
        ("--save cell.run", "--open"),
    ],
)
def test_a_fault_is_refused_before_any_run(words, message, capsys):
    assert main([*COMMAND, *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not Path("kept").exists()


def test_the_status_is_2_if_every_run_fails(capsys):
    assert main(["table", "b.uai", "-m", "mi", "--no-cache"]) == 2
    assert "Every run failed" in capsys.readouterr().err
