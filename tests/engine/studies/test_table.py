"""The comparison table: its rows, its marks, its limits, resuming, and repeating a cell."""

import csv
import math
import multiprocessing
from dataclasses import replace

import pytest

import engine
from engine import (
    Adding,
    Cluster,
    GridSpec,
    InProcess,
    InputError,
    Settings,
    Table,
    exact,
    generate_grid,
    run_steps,
    run_table,
    solve,
    write_model,
)
from engine.solving.result import Progress
from engine.studies.executors import WORKER_LOST
from engine.studies.table.rows import Status
from explorer.notebook import explore_cell
from tests.engine.studies.test_running import LOOPBACK

SPEC = GridSpec(rows=4, columns=4)
GRID = generate_grid(SPEC)
QUICK = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 3}
HERE = {"executor": InProcess(), **QUICK}
FAULTY = """
import os, time
from engine import Adding
from engine.studies.table import watchdog

class Faulty(Adding):
    fault: str = "none"

    def score(self, context, move):
        if self.fault == "crash":
            os._exit(1)
        if self.fault == "hang":
            watchdog.GRACE_SECONDS = -29.8 - 3
            time.sleep(600)
        if self.fault == "hog":
            watchdog.SPARE_BYTES = 0
            held = b"x" * 80_000_000
            time.sleep(600)
        return move.variable / (self.fault != "raise")
"""


@pytest.fixture(autouse=True)
def forget_plugins():
    yield
    for name in ("faulty", "weighted"):
        engine.STRATEGIES.pop(name, None)


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "models").mkdir()
    write_model(GRID, path / "plain.uai")
    write_model(GRID.observe({5: 1}), path / "observed.uai.gz")
    return path


def cells(table, *shown):
    """The Markdown table's lines below its heading."""
    lines = table.format(".md", *shown).partition("\n\n")[0].splitlines()[2:]
    return [[cell.strip() for cell in line[1:-1].split(" | ")] for line in lines]


def with_rows(table, *changes):
    return Table(table.plan, (replace(r, **c) for r, c in zip(table.rows, changes, strict=True)))


def test_each_row_is_what_solve_gives_and_holds_ln_z(folder):
    methods = {"A": "mi", "B": {"strategy": "scope", "tightener": "gdd"}, "C": {"ibound": 1}}
    table = run_table(methods, folder, [2, 3], **HERE)
    assert (table.models, len(table.rows)) == (("observed", "plain"), 10)
    for name, model in {"observed": GRID.observe({5: 1}), "plain": GRID}.items():
        for ibound in (2, 3):
            row, result = (
                table.row(name, "B", ibound),
                solve(model, **methods["B"], ibound=ibound, **QUICK),
            )
            assert (row.lower, row.upper, row.rounds) == (result.lower, result.upper, result.rounds)
            assert row.lower <= exact(model).ln_z <= row.upper
            assert row.history[-1][:2] == (row.lower, row.upper) and row.seconds > 0
        assert table.row(name, "C") is table.row(name, "C", 3)
    lines = list(csv.DictReader(table.rows_csv().splitlines()))
    assert [(float(line["gap"]), float(line["seconds"])) for line in lines] == [
        (row.gap, row.seconds) for row in table.rows
    ]
    assert len(table.history_csv().splitlines()) == 1 + sum(len(r.history) for r in table.rows)
    unobserved = run_table("mi", folder / "observed.uai.gz", [2], evidence=False, **HERE).rows[0]
    assert unobserved.upper == table.row("plain", "A", 2).upper


def test_cells_round_outwards_and_the_best_is_among_those_that_say_something():
    table = run_table(dict.fromkeys("abc", "scope"), {"m": SPEC, "n": SPEC}, **HERE)
    table = with_rows(
        table,
        {"lower": -1.23451, "upper": 2.00001},
        {"lower": -1.23449, "upper": 2.00099, "status": Status.TIME},
        {"lower": 1.9, "upper": 2.0, "status": Status.FAILED},
        {"lower": -math.inf, "upper": 7.0, "status": Status.OVERRAN},
        {"status": Status.MEMORY, "history": ()},
        {"lower": -math.inf, "upper": math.inf},
    )
    assert cells(table) == [
        ["m", "**3.235**", "3.236†", "failed"],
        ["n", "∞‡", "memory", "∞"],
        ["best in", "1", "0", "0"],
    ]
    assert cells(table, "upper")[:2] == [
        ["m", "**2.001**", "**2.001**†", "failed"],
        ["n", "**7.000**‡", "memory", "∞"],
    ]
    assert cells(table, "lower", 4)[0] == ["m", "-1.2346", "**-1.2345**†", "failed"]
    assert table.format(".csv", "upper").splitlines()[1:] == [
        "m,2.001,2.001,failed,a | b,b",
        "n,7.0,memory,inf,a,a",
    ]
    assert r"n & $\infty$\rlap{\textsuperscript{\ddag{}}} & memory & $\infty$ \\" in table.format(
        ".tex"
    )
    closed = with_rows(table, {"lower": 0, "upper": 1e-12}, {"lower": 0, "upper": 1e-8}, *[{}] * 4)
    assert cells(closed)[0][1:3] == ["**0.000**", "**0.000**†"]
    impossible = {"lower": -math.inf, "upper": -math.inf, "history": (Progress(0, 0, 0),)}
    assert cells(with_rows(table, impossible, *[{}] * 5), "upper")[0][1] == "**-∞**"


def test_a_side_that_a_method_leaves_out_is_no_number():
    methods = [{"strategy": "scope", "side": "upper"}, Settings(2, "scope")]
    table = run_table(methods, GRID, **HERE)
    assert table.methods == ("scope,side=upper", "scope,ibound=2")
    assert table.format().startswith("Upper bound on ln Z, with at most 10 s and 1 GB a run.")
    assert cells(table, "gap")[0][:2] == ["model 1", "n/a"]


def test_names_stay_text():
    name = "=1+1 | <b>\\input{x} 5% &\n$y_[z]"
    table = run_table({name: "scope"}, {name: SPEC}, **HERE)
    escaped = (
        r"=1+1 \textbar{} \textless{}b\textgreater{}\textbackslash{}input\{x\} 5\% \& \$y\_{[}z{]}"
    )
    assert table.format(".tex").count(escaped) == 2
    assert cells(table)[0][0] == r"=1+1 \| \<b\>\\input{x} 5% \& \$y\_\[z\]"
    assert "<b>\\" not in table._repr_html_()
    for text in (table.format(".csv"), table.rows_csv(), table.history_csv()):
        lines = csv.reader(text.splitlines(keepends=True))
        assert [cell for line in lines for cell in line if cell.startswith("=")] == []


@pytest.mark.parametrize(
    ("methods", "given", "message"),
    [
        ([], {}, "at least one method"),
        (["mi", "mi"], {}, "'mi' is given twice"),
        (["mi", "nope"], {}, "In the method 'nope': There is no strategy"),
        ([{"tightner": "gdd"}], {}, "no setting 'tightner'"),
        (["auto"], {"start": "thesis"}, "`auto` chooses 'start' itself"),
        (["mi", {"task": "MAP"}], {}, "must share their task"),
        (["mi"], {"ibound": 2}, "or give `ibounds`"),
        (["mi"], {"ibounds": [2, 0]}, "An i-bound must be"),
        (["mi"], {"ibounds": range(1, 10**12)}, "at most 100,000"),
        (["mi"], {"models": "absent.uai"}, "no model file absent.uai"),
    ],
)
def test_what_is_wrong_for_every_run_is_refused_before_any(methods, given, message):
    with pytest.raises(InputError, match=message):
        run_table(methods, **{"models": [GRID], **given}, on_row=pytest.fail)


def test_models_of_one_name_are_told_apart(tmp_path):
    paths = [tmp_path / name for name in ("a/m.uai", "b/m.uai", "a/m.LG", "a/n.uai")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("MARKOV 1 2 0")
    table = run_table("scope", [*paths, paths[0]], **HERE)
    assert table.models == ("a/m.uai", "b/m.uai", "m.LG", "n")
    assert [table.row(path, "scope").model for path in paths] == list(table.models)


def test_an_interrupted_table_resumes_and_only_from_the_same_inputs(folder, tmp_path):
    def resumed(methods=("mi", "scope"), models=folder, **given):
        table = run_table(methods, models, [2], cache=tmp_path, **HERE, **given)
        return [row.resumed for row in table.rows]

    def interrupt(row):
        if row.index == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        resumed(on_row=interrupt)
    assert resumed() == [True, True, False, False]
    kept = run_table({"renamed": "scope"}, folder, [2], cache=tmp_path, **HERE)
    assert kept.rows == run_table({"renamed": "scope"}, folder, [2], **HERE).rows
    assert kept.rows[0].resumed and isinstance(kept.rows[0].history[-1], Progress)
    assert resumed(time=9) == resumed(fresh=True) == [False] * 4
    (folder / "plain.uai.evid").write_text("1 0 0")
    assert resumed() == [True, True, False, False]
    models = [GRID, generate_grid(SPEC), GRID.observe({0: 0})]
    assert [resumed("mi", model) for model in models] == [[False], [True], [False]]


def test_a_cell_opens_live_with_the_settings_that_repeat_it(monkeypatch):
    calls = []
    monkeypatch.setattr("explorer.notebook._SERVER.open", lambda call, port: calls.append(call))
    table = run_table("scope", {"grid": SPEC}, [1, 2], **HERE)
    explore_cell(table, "grid", "scope", 2)
    ((subject, settings, _),) = calls
    *_, end = run_steps(subject.model, settings)
    assert (subject.title, settings.time, end.best_upper) == ("grid", None, table.rows[1].upper)


def test_a_redefined_class_neither_resumes_nor_changes_an_earlier_table(tmp_path):
    def table_of(sign):
        class Weighted(Adding):
            def score(self, context, move):
                return sign * move.variable

        return Weighted, run_table(Weighted, GRID, [2], cache=tmp_path, **HERE)

    (_, old), (latest, new) = table_of(1), table_of(-1)
    assert old.rows[0].upper != new.rows[0].upper
    assert old.runs("model 1", "weighted").traces["weighted"][-1].best_upper == old.rows[0].upper
    assert engine.STRATEGIES["weighted"] is latest
    assert run_table(latest, GRID, [2], cache=tmp_path, **HERE).rows[0].resumed


@pytest.mark.slow
def test_marginal_map_reads_each_models_query(folder):
    (folder / "plain.uai.query").write_text("2 0 15")
    table = run_table("scope", folder, [2], task="MMAP", **HERE)
    absent, row = table.rows
    assert absent.status is Status.FAILED and "observed.uai.query" in absent.error
    assert row.lower <= solve(GRID, task="MMAP", query=[0, 15]).estimate <= row.upper
    assert "the MMAP value" in table.format()


@pytest.mark.slow
def test_a_cell_is_repeated_to_its_bounds_though_the_clock_cut_it_short():
    methods = {
        "cut": {"final_rounds": 10**6},
        "auto": "auto",
        "exact": {"strategy": "auto", "ibound": None},
    }
    table = run_table(
        methods, generate_grid(GridSpec(rows=6, columns=6)), [2], time=0.3, executor=InProcess()
    )
    assert table.rows[0].status is Status.TIME and table.rows[2].exact
    for row in table.rows:
        ends = [trace[-1] for trace in table.runs(row.model, row.method).traces.values()]
        found = max(end.best_lower for end in ends), min(end.best_upper for end in ends)
        assert found == pytest.approx((row.lower, row.upper), abs=1e-9)


@pytest.mark.slow
def test_a_run_that_crashes_hangs_or_fills_the_memory_costs_only_its_own_row(tmp_path):
    class Weighted(Adding):
        weight: float = 1.0

        def score(self, context, move):
            return self.weight * move.variable

    (plugin := tmp_path / "faulty.py").write_text(FAULTY)
    methods = [f"faulty,fault={fault}" for fault in ("crash", "hang", "hog", "raise")]
    methods += [{"memory": 100}, Weighted(weight=-1)]
    given = {"plugins": [plugin], "cache": tmp_path, "time": 30, "memory": "20MB", **QUICK}
    before = set(multiprocessing.active_children())
    table = run_table(methods, GRID, [2], **given)
    assert set(multiprocessing.active_children()) <= before
    crash, hang, hog, raised, _, own = table.rows
    statuses = ["failed", "overran", "memory", "failed", "memory", "done"]
    assert [row.status for row in table.rows] == statuses
    assert crash.error == WORKER_LOST and "(faulty.py, line 19)" in raised.error
    for row in (hang, hog):
        assert -math.inf < row.lower <= exact(GRID).ln_z <= row.upper < math.inf
    assert own.upper == solve(GRID, Weighted(weight=-1), ibound=2, **QUICK).upper
    with pytest.raises(InputError, match="no finished run"):
        table.runs(hang.model, hang.method)
    again = run_table(methods[1:5], GRID, [2], executor=InProcess(), **given)
    assert [row.resumed for row in again.rows] == [True, True, False, True]


@pytest.mark.slow
def test_on_dask_a_crash_spares_the_clusters_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    (plugin := tmp_path / "faulty.py").write_text(FAULTY)
    given = {"models": GRID, "plugins": [plugin], **QUICK}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as local:
        remote, (nanny,) = Cluster(local.scheduler_address, timeout=60), local.workers.values()
        pid = nanny.pid
        sound, crash = run_table(["faulty", "faulty,fault=crash"], executor=remote, **given).rows
        assert nanny.pid == pid
    assert crash.error == WORKER_LOST
    assert sound == run_table("faulty", executor=InProcess(), **given).rows[0]
