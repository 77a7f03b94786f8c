"""The anytime plot shows no bound before the time at which it was known."""

import csv
import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from engine import GridSpec, InputError, exact, generate_grid, load_runs, record, runs_of, solve
from engine.solving.result import Progress
from explorer.export.anytime import AnytimePlot, Curve, anytime_plot
from explorer.export.anytime_figure import plot_of
from explorer.render.palette import LIGHT
from explorer.render.plot_scene import ScenePlot
from explorer.render.scene import Size

GRID = generate_grid(GridSpec(rows=4, columns=4))
BRIEF = {"ibound": 2, "strategy": "scope", "final_rounds": 3}


def test_a_bound_holds_until_the_next_on_an_axis_of_log_time():
    history = [Progress(-math.inf, 90, 0, 0.01), Progress(1, 5, 1, 0.1), Progress(2, 4, 2, 1.0)]
    plot = plot_of(AnytimePlot("", "ln Z", (Curve("a", None, history),)), LIGHT)
    lower, upper = (s.columns for s in plot.series if s.kind == "line" and len(s.columns["x"]) > 2)
    assert upper == {"x": [0.01, 0.1, 0.1, 1.0, 1.0], "y": [90, 90, 5, 5, 4]}
    assert lower["y"] == pytest.approx([math.nan, math.nan, 1, 1, 2], nan_ok=True)
    assert 0 < plot.y.span[0] < 1 and 5 < plot.y.span[1] < 6
    axes = ScenePlot(plot, Size(500, 300), LIGHT)
    assert axes.x(0.1) == pytest.approx((axes.x(0.01) + axes.x(1.0)) / 2)
    ticks = {label.text: label.x for label in axes.axes().labels}
    assert ticks["0.1"] == pytest.approx(axes.x(0.1))


def test_results_traces_and_run_files_give_their_own_times(tmp_path):
    result, trace = solve(GRID, **BRIEF), record(GRID, **BRIEF)
    auto = solve(GRID, ibound=2, time=0.3)
    plot = anytime_plot({"<r>": result, "t": trace, "a": runs_of(auto)}, exact=exact(GRID).ln_z)
    for extension in (".svg", ".png", ".csv"):
        plot.save(tmp_path / f"p{extension}")
    lines = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    last = {line["method"]: (float(line["seconds"]), float(line["upper"])) for line in lines}
    assert last == {
        "<r>": (result.history[-1].seconds, result.upper),
        "t": (trace[-1].seconds, trace[-1].best_upper),
        "a": (auto.history[-1].seconds, auto.upper),
    }
    assert {"<r>", "exact", "seconds"} <= set(
        ElementTree.parse(tmp_path / "p.svg").getroot().itertext()
    )
    assert (tmp_path / "p.png").read_bytes()[1:4] == b"PNG"


def test_what_has_no_times_or_does_not_compare_is_refused():
    with pytest.raises(InputError, match="has no times"):
        anytime_plot(load_runs(Path(__file__).parents[1] / "from-0.2.0/branched.run"))
    result = solve(GRID, **BRIEF)
    with pytest.raises(InputError, match="same task"):
        anytime_plot({"a": result, "b": replace(result, task="MAP")})
