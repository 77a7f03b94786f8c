"""A command's outputs replace no input, hold only answers, and do not fail together."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import explorer.cli.options
import explorer.cli.solve
from engine import GridSpec, generate_grid, load_runs, solve, write_model
from explorer.cli.main import main

pytestmark = pytest.mark.slow

RUN = "solve m.uai --strategy scope --ibound 1"
PAIR = "study pair --first mi --second scope --models 1 --jobs 1 --no-cache --set ibound=1"
needs_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def beside_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(generate_grid(GridSpec(rows=3, columns=3)), "m.uai")


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "exact m.uai --order order --pr order",
        "solve m.uai --order order --save link",
        "solve m.uai --plugin own.py --mar own.py",
        "solve m.uai --no-evidence --pr m.uai.evid",
        "exact m.uai --evidence seen --mar m.uai.evid",
        "exact m.uai --evidence seen --mar seen",
        "exact m.uai --pr m.evid",
        "exact m.uai --pr m.uai.evid.gz",
        "solve m.uai --pr new --save NEW",
        "generate ising --size 2x2 -o m.uai.evid",
        f"{PAIR},order=order --folder . --csv order",
    ],
)
def test_no_output_replaces_a_file_of_the_model(line, capsys, monkeypatch):
    monkeypatch.setattr(explorer.cli.options, "load_plugin", lambda path: None)
    files = {"order": "9 0 1 2 3 4 5 6 7 8", "m.uai.evid": "1 0 1", "seen": "0", "own.py": "#"}
    for name, text in files.items():
        Path(name).write_text(text)
    os.link("order", "link")
    before = folder()
    assert main(line.split()) == 2
    assert f"Cannot write {line.split()[-1]}" in capsys.readouterr().err
    assert folder() == before


@needs_full_disk
def test_files_are_written_though_standard_output_is_full():
    line = [sys.executable, "-m", "explorer.cli", *f"{RUN} --pr pr --mar mar --save run".split()]
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "standard output: No space" in ended.stderr
    assert folder()["pr"].startswith(b"PR") and folder()["mar"].startswith(b"MAR")
    assert len(load_runs("run").model.domains) == 9


@needs_full_disk
@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("exact m.uai --pr /dev/full --mar mar", {"mar"}),
        (f"{RUN} --pr pr --mar /dev/full --save run", {"pr", "run"}),
        (f"{RUN} --pr pr --mar mar --save /dev/full", {"pr", "mar"}),
        (f"{PAIR} --folder . --csv /dev/full", set()),
    ],
)
def test_a_file_that_fails_costs_no_other_output(line, written, capsys):
    assert main([*line.split(), "--json"]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out) and "Cannot write /dev/full" in err
    assert folder().keys() == {"m.uai", *written}


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_one_bound_is_no_answer(side, capsys):
    assert main(f"{RUN} --side {side} --pr pr --mar mar --save run".split()) == 2
    out, err = capsys.readouterr()
    assert "<= ln Z <=" in out and "middle" not in out and "no estimate of Z" in err
    assert folder().keys() == {"m.uai", "mar", "run"}


def test_conditional_marginals_say_so_and_fill_no_file(capsys, monkeypatch):
    def clamped(model, *_, **__):
        return solve(model, "scope", ibound=1, side="lower", clamp=[(4, 1)])

    monkeypatch.setattr(explorer.cli.solve, "solve", clamped)
    assert main(f"{RUN} --marginals --mar mar".split()) == 2
    out, err = capsys.readouterr()
    assert "Marginals conditional on the clamped x4=1, as estimates:" in out
    assert "conditional" in err and "mar" not in folder()
    assert main(f"{RUN} --marginals --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["marginals_given"] == {"4": 1}
