"""Figures for papers and slides: whole pictures, several runs in one plot, and PDF."""

from dataclasses import replace
from xml.etree import ElementTree

import pypdfium2
import pytest

from engine import GridSpec, InputError, Runs, Trace, generate_grid, record, save_runs
from explorer.cli.main import main
from explorer.export.figures import figure_svg, runs_svg
from explorer.export.runs_figure import runs_plot
from explorer.export.subjects import drawable
from explorer.render.palette import LIGHT
from explorer.session.frame import Frame

MODEL = generate_grid(GridSpec(rows=4, columns=5))
ROUNDS = {"initial_rounds": 5, "move_rounds": 1, "final_rounds": 5}


@pytest.fixture(scope="module")
def runs():
    return Runs({f"i-bound {i} <b>": record(MODEL, ibound=i, **ROUNDS) for i in (1, 2, 3)})


def words(picture):
    return [text.text for text in ElementTree.fromstring(picture).findall(".//{*}text")]


def test_the_join_graph_has_every_bucket_unless_its_window_is_asked_for(runs):
    frame = Frame(run := drawable(runs, with_exact=False)[1], run.opening)
    assert set(words(figure_svg(frame, "join-graph"))) >= set(MODEL.names)
    assert not set(words(figure_svg(frame, "join-graph-window"))) >= set(MODEL.names)


def test_each_run_has_its_name_its_colour_and_its_own_bounds_and_there_is_no_cursor(runs):
    shown = drawable(runs)
    assert set(words(runs_svg(shown))) >= set(runs.traces)
    plot = runs_plot(shown, None, LIGHT)
    assert plot.cursor is None and "vertical" not in {s.kind for s in (*plot.series, *plot.marks)}
    for colour, trace in zip(LIGHT.runs, runs.traces.values(), strict=False):
        upper, lower = (s.columns for s in plot.series if s.colour == colour)
        assert upper["x"] == [step.rounds for step in trace]
        assert upper["y"] == [step.best_upper for step in trace]
        assert lower["y"] == [step.best_lower for step in trace]


def test_a_run_without_times_is_not_plotted_against_seconds(runs):
    trace = next(iter(runs.traces.values()))
    old = Trace(MODEL, trace.settings, [replace(step, seconds=None) for step in trace])
    with pytest.raises(InputError, match="without its times"):
        runs_svg(drawable(Runs({"old": old})), "seconds")


@pytest.mark.slow
def test_the_command_line_writes_a_pdf_whose_text_is_text(runs, tmp_path):
    save_runs(runs, saved := tmp_path / "a.run")
    first, second, third = runs.traces
    chosen = ["--figure", "runs", "--against", "memory", "--run", third, "--run", first]
    assert main(["export", str(saved), "-o", str(tmp_path / "a.pdf"), *chosen]) == 0
    (page,) = pypdfium2.PdfDocument((tmp_path / "a.pdf").read_bytes())
    text = page.get_textpage().get_text_bounded()
    assert first in text and third in text and second not in text and "memory, KB" in text
