"""Executors, resuming and failing models."""

import csv
import multiprocessing
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

import engine
from engine import GridSpec, InputError, Settings, named_study, paired_study, run_study
from engine.studies import cache, cluster
from engine.studies.executors import WORKER_LOST, InProcess, Processes
from engine.studies.running import stream_study
from explorer.cli.study_text import summary_lines

pytestmark = pytest.mark.slow

SMALL = GridSpec(rows=3, columns=3)
QUICK = Settings(2, order="centre-first", initial_rounds=3, move_rounds=1, final_rounds=3)
RANDOM = replace(QUICK, strategy="random")
OWN = replace(QUICK, strategy="own")
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}
PLUGIN = """
import os
from engine import Adding

print("loading")

class Own(Adding):
    def score(self, context, move):
        {}
        return move.variable
"""


def plugin(folder, line="pass"):
    (path := folder / "own.py").write_text(PLUGIN.format(line))
    return [path]


def untimed(summary):
    """The CSV's lines without the time of each run, which all of them must have."""
    lines = list(csv.DictReader(summary.as_csv().splitlines()))
    for line in lines:
        assert min(float(line.pop(f"{run}_cpu_seconds")) for run in ("first", "second")) >= 0
    return lines


@pytest.fixture(autouse=True)
def forget_plugins():
    yield
    engine.STRATEGIES.pop("own", None)


@pytest.fixture
def folder(tmp_path):
    """Grids of 2, 3, 4 and 5 rows."""
    (path := tmp_path / "models").mkdir()
    for rows in range(2, 6):
        engine.write_model(engine.generate_grid(replace(SMALL, rows=rows)), path / f"{rows}.uai")
    return path


def test_results_do_not_depend_on_the_workers(tmp_path):
    study = paired_study(OWN, RANDOM, SMALL, models=9, plugins=plugin(tmp_path))
    alone, together = run_study(study, InProcess()), run_study(study, Processes(3))
    assert alone.models == 9
    assert (together.rows, together.overall) == (alone.rows, alone.overall)
    assert untimed(together) == untimed(alone)


def test_a_class_that_no_worker_can_import_is_sent_to_them():
    class Own(engine.Adding):
        def score(self, context, move):
            seen.append(move)
            return -move.variable

    seen, study = [], paired_study(replace(QUICK, strategy=Own), RANDOM, SMALL, models=2)
    there = run_study(study, Processes(1))
    assert (there.models, seen) == (2, [])
    assert run_study(study, InProcess()).rows == there.rows and seen


def test_a_failing_model_is_reported_and_the_rest_go_on(tmp_path, folder):
    (folder / "0.uai").write_text("MARKOV 2 2")
    line = "n = len(context.model.domains); 1 / (n - 6); n == 9 and os._exit(1)"
    study = paired_study(OWN, QUICK, folder, plugins=plugin(tmp_path, line))
    summary = run_study(study, Processes(1), tmp_path / "cache")
    errors = {failure.model.name: failure.error for failure in summary.failures}
    assert list(errors) == ["0.uai", "2.uai", "3.uai"]
    assert "ZeroDivisionError" in errors["2.uai"]
    assert errors["3.uai"] == WORKER_LOST
    assert [row.model.name for row in summary.rows] == ["4.uai", "5.uai"]
    assert WORKER_LOST in summary.as_csv()
    with closing(cache.Cache(tmp_path / "cache")) as kept:
        assert [task.index for task in study.tasks() if kept.get(task)] == [3, 4]


def test_an_interrupted_study_ends_its_workers_and_resumes(tmp_path):
    study, before = named_study("mi-predicts-gain", models=8), multiprocessing.active_children()
    with closing(stream_study(study, Processes(1), tmp_path)) as arriving:
        assert len(list(islice(arriving, 3))) == 3
    assert set(multiprocessing.active_children()) <= set(before)
    resumed, whole = run_study(study, InProcess(), tmp_path), run_study(study, InProcess())
    assert resumed.resumed == 3
    assert (resumed.rows, untimed(resumed)) == (whole.rows, untimed(whole))
    assert run_study(study, InProcess(), tmp_path).resumed == 8
    assert run_study(study, InProcess(), tmp_path, fresh=True).resumed == 0


def test_studies_of_the_same_runs_share_them(tmp_path):
    run_study(named_study("mi-vs-scope", SMALL, models=2), InProcess(), tmp_path)
    assert (
        run_study(named_study("gain-vs-size", SMALL, models=3), InProcess(), tmp_path).resumed == 2
    )


def test_nothing_resumes_from_other_settings_files_or_versions(tmp_path, folder, monkeypatch):
    def resumed(second=QUICK, plugins=(tmp_path / "own.py",)):
        study = paired_study(OWN, second, folder, models=2, plugins=plugins)
        return run_study(study, InProcess(), tmp_path / "cache").resumed

    plugin(tmp_path)
    assert [resumed(), resumed(), resumed(replace(QUICK, final_rounds=4))] == [0, 2, 0]
    (folder / "2.uai.evid").write_text("1 0 1")
    assert resumed() == 1
    engine.write_model(engine.generate_grid(replace(SMALL, seed=1)), folder / "3.uai")
    assert resumed() == 1
    plugin(tmp_path, "return -move.variable")
    assert [resumed(), resumed()] == [0, 2]
    # Now the strategy is only a class in memory, whose code the cache cannot see.
    assert [resumed(plugins=()), resumed(plugins=())] == [0, 0]
    monkeypatch.setattr(cache, "ENGINE_VERSION", "another")
    assert [resumed(), resumed()] == [0, 0]


def test_a_dask_cluster_gives_the_same_rows(folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (folder / "0.uai").write_text("no model")
    study = paired_study(QUICK, RANDOM, folder)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as local:
        remote = cluster.Cluster(local.scheduler_address, timeout=60)
        summary = run_study(study, remote)
        monkeypatch.setattr(cluster, "ENGINE_VERSION", "another")
        with pytest.raises(InputError, match="another version"):
            run_study(study, remote)
    assert (summary.models, len(summary.failures)) == (4, 1)
    assert summary.rows == run_study(study, InProcess()).rows


def test_a_dask_cluster_without_workers_says_so(caplog, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.05)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as local:
        remote = cluster.Cluster(local.scheduler_address, timeout=60, worker_timeout=0.2)
        with pytest.raises(InputError, match=r"^The Dask scheduler .* no workers for 0\.2 s"):
            run_study(paired_study(QUICK, RANDOM, SMALL, models=2), remote)
    assert caplog.text.count("has no workers. Waiting") == 1


def test_the_heading_and_the_csv_give_a_pairs_grids():
    grid = replace(SMALL, coupling=2.5, field=0.25, zeros=0.1)
    summary = run_study(paired_study(QUICK, RANDOM, grid, models=1, seed=4), InProcess())
    heading = list(summary_lines(summary, False))[1]
    assert "coupling 2.5, field 0.25 and zeros 0.1" in heading and "seed is 4" in heading
    (line,) = csv.DictReader(summary.as_csv().splitlines())
    assert [line[f"grid_{k}"] for k in ("coupling", "field", "zeros")] == ["2.5", "0.25", "0.1"]
    assert GridSpec(**summary.as_dict()["grids"]["ising"]) == grid


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import engine; engine.run_study(engine.named_study('cost', models=1))")
    env = os.environ | {"PYTHONPATH": str(Path(engine.__file__).parents[1])}
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True, env=env)
    assert "A worker process could not start" in ended.stderr.splitlines()[-1]
