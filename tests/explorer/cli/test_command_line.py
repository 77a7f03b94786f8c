import json
import math
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import explorer.cli.solve
from engine import exact, load_runs, read_model, record
from engine.solving.result import Progress
from explorer.cli.main import main
from explorer.cli.serve import _for_visitors


@pytest.fixture
def grid(tmp_path, capsys):
    path = tmp_path / "grid.uai"
    assert main(["generate", "ising", "--size", "6x6", "--seed", "3", "-o", str(path)]) == 0
    capsys.readouterr()
    return path


def test_solve_is_exact_by_default_where_that_fits(grid, command):
    found = command("solve", grid, "--marginals")
    assert (
        found["lower"] <= command("exact", grid)["ln_z"] <= found["upper"] < found["lower"] + 1e-9
    )
    assert found["exact"] and found["marginals_exact"] and len(found["marginals"]) == 36


def test_a_named_run_reports_what_it_did(grid, command):
    rounds = ("--initial-rounds", 4, "--move-rounds", 2, "--final-rounds", 3)
    found = command("solve", grid, "--strategy", "scope", "--ibound", 2, *rounds)
    assert found["lower"] < exact(read_model(grid)).ln_z < found["upper"]
    assert (found["rounds"], found["max_region_variables"]) == (7 + 2 * found["moves"], 3)
    assert found["table_entries"] > 0 and found["seconds"] > 0


def test_a_side_left_out_is_a_string_in_strict_json(grid, command):
    assert (
        command("solve", grid, "--ibound", 1, "--side", "upper", "--time", 0.2)["lower"] == "-inf"
    )


def test_an_order_file_and_observations_apply(grid, command, tmp_path):
    (order := tmp_path / "order").write_text(" ".join(map(str, [36, *range(36)])))
    found = command("solve", grid, "--order", order, "--observe", "x0=1")
    assert (found["width"], found["observed"]) == (6, 1)
    assert found["lower"] == pytest.approx(exact(read_model(grid).observe({0: 1})).ln_z)


def test_text_names_the_runs_and_labels_estimates(grid, capsys, tmp_path):
    pr = tmp_path / "grid.PR"
    assert (
        main(["solve", str(grid), "--ibound", "2", "--time", "0.3", "--marginals", "--pr", str(pr)])
        == 0
    )
    out, err = capsys.readouterr()
    lower, upper = map(float, out.splitlines()[0].split(" <= ln Z <= "))
    assert lower < exact(read_model(grid)).ln_z < upper and not err
    assert "Lower bound: " in out and "Upper bound: " in out and "as estimates" in out
    estimate = float(re.search(r"Estimate, with no guarantee: (\S+), ", out)[1])
    assert float(pr.read_text().split()[1]) * math.log(10) == pytest.approx(estimate)
    assert "Probable bounds, at 95% confidence: " in out and "seed 0" in out
    # Only the marginals keep `auto` from simplifying.
    assert main(["solve", str(grid), "--ibound", "2", "--time", "0.3"]) == 0
    assert "seed 0, simplify on" in capsys.readouterr().out


def test_a_sampled_estimate_and_probable_bounds_are_named(grid, capsys, monkeypatch, tmp_path):
    def solve(model, **_):
        last = Progress(1.0, 9.0, 0, 1.0, 4.5, 4.00000000099, 5.00000000001)
        numbers = {name: getattr(last, name) for name in ("lower", "upper", "estimate")}
        about = {"estimate_is": "sampled", "estimate_spread": 0.25, "confidence": 0.999}
        return replace(real(model, "scope", ibound=1), history=(last,), **numbers, **about)

    real = explorer.cli.solve.solve
    monkeypatch.setattr(explorer.cli.solve, "solve", solve)
    assert main(["solve", str(grid), "--pr", str(tmp_path / "pr")]) == 0
    out = capsys.readouterr().out
    assert "Probable bounds, at 99.9% confidence: 4.000000000 to 5.000000001." in out
    assert "no guarantee: 4.5, the log of an unbiased" in out and "spread is 0.25 nats" in out
    assert ".PR file is an estimate: the log of an unbiased estimate" in out


def test_without_sampling_the_estimate_is_called_the_middle(grid, capsys, tmp_path):
    line = f"solve {grid} --ibound 2 --time 0.3 --beam-width 0 --pr {tmp_path / 'pr'}"
    assert main(line.split()) == 0
    out = capsys.readouterr().out
    assert "unbiased" not in out and ".PR file is an estimate: only the middle" in out
    assert "confidence: no narrower than the guaranteed" in out


def test_json_keeps_probable_bounds_apart_and_its_settings_repeat_each_bound(grid, command):
    found = command("solve", grid, "--ibound", 2, "--time", 0.4, "--beam-width", 8, "--seed", 5)
    names = ("lower", "probable_lower", "probable_upper", "upper")
    assert [found[name] for name in names] == sorted(found[name] for name in names)
    assert found["confidence"] == 0.95 and found["lower"] <= found["estimate"] <= found["upper"]
    for side in ("lower", "upper"):
        settings = found[f"{side}_run"]
        assert settings.pop("name") and settings["seed"] == 5
        assert getattr(record(read_model(grid), **settings)[-1], f"best_{side}") == found[side]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--strategy", "best"], "Choose from: mi"),
        (["--ibound", 0], "i-bound"),
        (["--memory", "lots"], "needs a size"),
        (["--order", "nowhere"], "no order"),
        (["--plugin", "nowhere.py"], "nowhere.py"),
    ],
)
def test_refusals_name_their_cause(grid, command, arguments, cause):
    assert cause in command("solve", grid, *arguments)


def test_ctrl_c_prints_the_best_so_far(grid, capsys, monkeypatch):
    def solve(*arguments, on_progress, **settings):
        def press(progress):
            if not settings["stop"].is_set():
                signal.raise_signal(signal.SIGINT)

        return real(*arguments, on_progress=press, **settings)

    real = explorer.cli.solve.solve
    monkeypatch.setattr(explorer.cli.solve, "solve", solve)
    assert main(["solve", os.fspath(grid), "--ibound", "2", "--json"]) == 130
    found = json.loads(capsys.readouterr().out)
    assert found["interrupted"] and found["lower"] < exact(read_model(grid)).ln_z < found["upper"]


@pytest.mark.parametrize("name", ["exact", "solve"])
def test_a_table_of_zeros_is_named(name, command):
    found = command(
        name, Path(__file__).parents[2] / "engine" / "formats" / "edge-cases" / "all_zero_table.uai"
    )
    assert re.match(r"Factor \d, over \(x", found["why_zero"])


def test_a_served_models_notes_name_no_folder(grid):
    grid.write_text(grid.read_text() + " 1 2 3")
    Path(f"{grid}.evid").write_text("1 0 1")
    loaded = _for_visitors(grid, True)
    assert loaded.evidence_file == "grid.uai.evid" and loaded.model.evidence == {0: 1}
    assert loaded.notes and not any(str(grid.parent) in note for note in loaded.notes)


@pytest.mark.slow
def test_files_are_written_though_nobody_reads_the_output(grid, tmp_path):
    runs, marginals = tmp_path / "grid.run", tmp_path / "grid.MAR"
    words = ["solve", grid, "--marginals", "--save", runs, "--mar", marginals]
    line = [sys.executable, "-m", "explorer.cli", *words]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
    assert len(load_runs(runs).model.domains) == 36
    assert marginals.read_text().split()[:2] == ["MAR", "36"]
