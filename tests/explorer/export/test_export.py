"""Figures, tables, snippets and the commands that write them."""

import csv
import io
import json
import math
import runpy
import signal
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from engine import (
    GridSpec,
    InputError,
    Kind,
    Model,
    Runs,
    Trace,
    generate_grid,
    load_runs,
    record,
    runs_of,
    save_runs,
    solve,
    write_model,
)
from engine.solving.incumbent import Incumbent
from explorer.cli.main import main
from explorer.export import frames
from explorer.export import frames as exported
from explorer.export.figures import FIGURES, PNG_SCALE, figure_png, figure_svg
from explorer.export.page import replay_html
from explorer.export.snippet import python_snippet
from explorer.export.subjects import drawable, recorded
from explorer.export.table import trace_csv
from explorer.notebook import show
from explorer.render import svg
from explorer.render.formatting import amount, number
from explorer.render.html import card_html
from explorer.render.palette import DARK
from explorer.session.frame import Frame
from explorer.views.registry import VIEWS, slug
from tests.engine.runfile.samples import NAMES, ROUNDS, renamed, varied_runs

pytestmark = pytest.mark.slow

GRID = generate_grid(GridSpec(rows=4, columns=4))


def words(picture):
    return [text.text for text in ElementTree.fromstring(picture).findall(".//{*}text")]


def rerun(runs, tmp_path):
    (path := tmp_path / "snippet.py").write_text(python_snippet(runs), encoding="ascii")
    return runpy.run_path(str(path))


def test_figures_hold_the_steps_own_numbers():
    (run,) = drawable(Runs.of(record(GRID, ibound=2, **ROUNDS)))
    frame = Frame(run, run.opening)
    said = {name: set(words(figure_svg(frame, name))) for name in FIGURES}
    assert said["model"] >= {*GRID.names, "chosen"}
    assert f"{len(frame.graph.regions)} regions" in said["join-graph"]
    assert said["scopes"] >= {number(weights.upper) for weights in frame.step.weights}
    assert said["candidates"] >= {amount(c.score) for c in frame.step.candidates}
    assert f"exact {number(run.exact)}" in said["bounds"]


@pytest.mark.parametrize("name", FIGURES)
def test_figures_stay_well_formed_with_any_names_and_draw_as_png(name):
    for run in drawable(varied_runs()):
        for index in (0, run.opening, run.last):
            root = ElementTree.fromstring(figure_svg(Frame(run, index), name))
            assert root.find(".//{*}img") is None and root.find(".//{*}text") is not None
    image = Image.open(io.BytesIO(figure_png(Frame(run, run.last), name, DARK))).convert("RGB")
    assert image.width == PNG_SCALE * int(root.get("width"))
    colours = {bytes(colour).hex() for _, colour in image.getcolors(10**6)}
    assert {DARK.paper[1:], DARK.ink[1:]} <= colours


def test_csv_has_every_digit_and_no_cell_that_a_spreadsheet_would_run():
    runs = varied_runs()
    rows = list(csv.DictReader(io.StringIO(text := trace_csv(runs), newline="")))
    steps = [step for trace in runs.traces.values() for step in trace]
    assert [(float(r["lower"]), float(r["upper"])) for r in rows] == [
        (step.lower, step.upper) for step in steps
    ]
    assert {"'=1+1", "'-2", "a,b"} <= {row["bucket"] for row in rows}
    named = {row[column] for row in rows for column in ("run", "bucket", "move")}
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in named)
    assert ";=" not in text


def test_the_snippet_repeats_branches_and_clamps(tmp_path):
    runs = varied_runs()
    made = rerun(runs, tmp_path)
    assert (made["model"].names, made["model"].evidence) == (NAMES, runs.model.evidence)
    assert made["model"].state_names == runs.model.state_names
    for name, trace in runs.traces.items():
        assert made["traces"][name].steps[1:] == trace.steps[1:]


def test_the_snippet_repeats_auto_and_runs_that_were_stopped(tmp_path):
    whole = record(GRID, ibound=2, initial_rounds=3, move_rounds=3, final_rounds=3)
    traces = {"cancelled": Trace(GRID, whole.settings, whole.steps[:12])}
    traces |= runs_of(solve(GRID, ibound=2, time=0.3)).traces
    traces |= runs_of(solve(GRID, "mi", ibound=2, time=0.01, keep_steps=True)).traces
    made = rerun(Runs(traces), tmp_path)["traces"]
    for name, trace in traces.items():
        for number_of in ("lower", "upper", "best_lower", "best_upper", "rounds"):
            assert getattr(made[name][-1], number_of) == getattr(trace[-1], number_of), name


def test_an_unknown_plugin_exports_and_its_snippet_asks_for_the_file():
    runs = Runs.of(renamed(varied_runs().traces["first"], "not-installed"))
    assert "load_plugin(path)" in python_snippet(runs)
    assert replay_html(drawable(runs)).startswith("<!doctype html>")


def test_a_pages_runs_go_back_to_a_file_even_if_two_share_a_name():
    first, branch, _ = drawable(varied_runs())
    branch.name = first.name
    runs = recorded([first, branch])
    assert [trace.steps for trace in runs.traces.values()] == [
        first.trace.steps,
        branch.trace.steps,
    ]


def test_a_long_run_loses_rounds_before_moves(monkeypatch):
    (run,) = drawable(Runs.of(record(GRID, ibound=3, move_rounds=30, final_rounds=5)))
    assert frames.kept_steps(run) == list(range(run.last + 1))
    monkeypatch.setattr(frames, "MAX_STEPS", 150)
    kept = frames.kept_steps(run)
    assert len(kept) <= 150 < run.last
    assert {0, run.last, *run.indices[Kind.MOVE], *run.indices[Kind.SELECT]} <= set(kept)
    kept = frames.kept_steps(run, share=0.01)
    assert len(kept) <= 63 and {0, run.last, *run.indices[Kind.MOVE]} <= set(kept)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"move_rounds": 0},
        {"schedule": "batches", "strategy": "scope"},
        {"schedule": "best-first", "side": "upper"},
        {"start": "upper"},
    ],
    ids=str,
)
@pytest.mark.parametrize("most_steps", [frames.MAX_STEPS, 50])
def test_the_page_holds_what_the_views_draw_at_each_step(change, most_steps, monkeypatch):
    monkeypatch.setattr(frames, "MAX_STEPS", most_steps)
    model = generate_grid(GridSpec(rows=3, columns=4))
    (run,) = drawable(Runs.of(record(model, ibound=2, **ROUNDS | {"move_rounds": 3} | change)))
    pieces, views, (held,) = exported.ExportedFrames([run]).data.values()
    for index, parts in zip(held["steps"], held["frames"], strict=True):
        frame = Frame(run, index)
        shown = {part: "".join(pieces[n] for n in views[view]) for part, view in parts.items()}
        for name, view in VIEWS.items():
            if not (view.area or view.applies(run)):
                assert f"{slug(name)}-text" not in shown
                continue
            html = card_html(view.text(frame))
            assert shown[f"{slug(name)}-text"] == html["text"]
            assert shown.get(f"{slug(name)}-legend", "") == html["legend"]
            if view.scene:
                scene = view.scene(frame, view.page_size, frames._PALETTE)
                drawn = [*svg.elements(scene), *map(svg.spot_element, scene.spots)]
                assert shown[f"{slug(name)}-picture"] == "".join(drawn)


def test_show_takes_a_model_a_trace_or_a_result():
    trace = record(GRID, ibound=2, **ROUNDS)
    assert show(GRID, ibound=2, **ROUNDS).html == show(trace).html
    result = solve(GRID)
    assert show(result, GRID).runs.exact == result.estimate
    assert show(Model((), ())).runs.traces["mi"][-1].upper == pytest.approx(0)
    with pytest.raises(InputError, match="Give the model too"):
        show(result)
    with pytest.raises(InputError, match="already made"):
        show(trace, ibound=3)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(GRID, "grid.uai")
    return tmp_path


@pytest.mark.parametrize("options", ["--strategy mi --ibound 2", "--ibound 2 --time 0.3", ""])
def test_solve_saves_the_runs_behind_what_it_prints(folder, capsys, options):
    assert main(f"solve grid.uai --json --save a.run {options}".split()) == 0
    printed, runs = json.loads(capsys.readouterr().out), load_runs("a.run")
    ends = [trace[-1] for trace in runs.traces.values()]
    assert max(end.best_lower for end in ends) == pytest.approx(printed["lower"])
    assert min(end.best_upper for end in ends) == pytest.approx(printed["upper"])
    assert runs.title == "grid.uai"


def test_ctrl_c_saves_the_steps_so_far(folder, monkeypatch):
    follow = Incumbent.follow

    def interrupted(*given):
        for step in follow(*given):
            if step.rounds == 5:
                signal.raise_signal(signal.SIGINT)
            yield step
            if step.rounds == 5:
                return

    monkeypatch.setattr(Incumbent, "follow", interrupted)
    assert main(["solve", "grid.uai", "--strategy", "mi", "--save", "a.run"]) == 130
    (trace,) = load_runs("a.run").traces.values()
    assert trace[-1].rounds == 5 and math.isfinite(trace[-1].upper)


@pytest.mark.parametrize("target", ["missing/a.run", ".", "grid.uai"])
def test_solve_checks_the_path_before_it_works(folder, capsys, target):
    assert main(["solve", "grid.uai", "--save", target]) == 2
    out, error = capsys.readouterr()
    assert (out, f"Cannot write {target}" in error) == ("", True)


def test_export_goes_by_the_extension(folder, capsys):
    save_runs(varied_runs(), "a.run")
    starts = {"html": b"<!doc", "CSV": b'"run"', "py": b'"""', "svg": b"<svg", "png": b"\x89PNG"}
    for extension, start in starts.items():
        assert main(["export", "a.run", "-o", f"a.{extension}"]) == 0
        assert (folder / f"a.{extension}").read_bytes().startswith(start)
    chosen = "export a.run -o a.svg --run clamped --figure scopes --step -1 --dark"
    assert main(chosen.split()) == 0
    run = drawable(varied_runs())[-1]
    assert (folder / "a.svg").read_text("utf-8") == figure_svg(Frame(run, run.last), "scopes", DARK)
    for wrong, message in {
        "a.run -o b.eps": ".html, .csv",
        "a.run -o b.pdf --figure runs --step 1": "no --step",
        "a.run -o b.pdf --against width": "seconds",
        "a.run -o b.csv --run other": "'first'",
        "a.run -o b.svg --step 999": "no step 999",
        "a.run -o b.svg --figure other": "join-graph",
        "a.run -o b.html --dark": ".pdf and .png only",
        "grid.uai -o b.html": "no run file",
    }.items():
        assert main(["export", *wrong.split()]) == 2
        assert message in capsys.readouterr().err
    assert not list(folder.glob("b.*"))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
def test_forks_draw_the_same_page_and_pass_on_a_refusal(monkeypatch):
    monkeypatch.setattr(frames, "_LEAST_FORKED", 0)
    runs = drawable(Runs.of(record(GRID, ibound=2, **ROUNDS)))
    assert frames.ExportedFrames(runs, processes=2).data == frames.ExportedFrames(runs).data
    monkeypatch.setattr(frames, "MAX_MARKUP", 100)
    with pytest.raises(InputError, match="would hold more than"):
        frames.ExportedFrames(runs, processes=2)
