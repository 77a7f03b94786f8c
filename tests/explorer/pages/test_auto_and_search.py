"""What `auto` found, in files, the top bar and exports, and refining a run by search."""

import csv
import math
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, InputError, Kind, Runs, generate_grid, record, runs_of, solve
from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from engine.runfile.contents import AutoFindings
from engine.runfile.files import runs_from_bytes, runs_to_bytes
from engine.solving.result import Progress
from explorer.export.figures import figure_svg
from explorer.export.page import replay_html
from explorer.export.snippet import python_snippet
from explorer.export.subjects import drawable, recorded
from explorer.export.table import trace_csv
from explorer.pages.explore.debugger import Debugger
from explorer.render.palette import LIGHT
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.session.request import LECTURE, Request
from explorer.session.sources import from_grid
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS
from explorer.views.sentence import sentence
from tests.explorer.runs import card, computed

SPEC = GridSpec(rows=5, columns=5, coupling=2.0)
GRID = generate_grid(SPEC)
# Its observations leave x0 with one neighbour, so simplifying sums it out.
OBSERVED = GRID.observe({1: 0})
HISTORY = (
    Progress(-math.inf, 90.0, 0, 0.1, None, -math.inf, 90.0),
    Progress(10.0, 80.0, 5, 0.5, 45.0, 10.0, 80.0),
    Progress(20.0, 70.0, 9, 1.0, 41.25, 40.0006, 42.0004),
)
FOUND = AutoFindings(HISTORY, 0.9, "sampled", 0.125)


def of_auto(found=FOUND):
    return Runs({"a": record(GRID, ibound=1, final_rounds=1)}, interval=(20.0, 70.0), auto=found)


def test_a_file_keeps_the_three_kinds_of_number_and_the_views_keep_them_apart():
    (run,) = drawable(runs_from_bytes(runs_to_bytes(of_auto())), with_exact=False)
    assert recorded([run]).auto == FOUND
    html = readout_html(frame := Frame(run, 0))
    assert (
        "90% probable <b>40.000 to 42.001</b>" in html
        and "estimate <b>41.250 (pass SD 0.12)" in html
    )
    band, *_, estimate = VIEWS["auto"].plot()(frame, LIGHT).series
    assert (band.columns["bottom"], band.columns["top"]) == ([40.0006], [42.0004])
    # The middle of an interval is no estimate to draw.
    assert {y for y in estimate.columns["estimate"] if not math.isnan(y)} == {41.25}
    assert "probable, 90%" in figure_svg(frame, "auto")
    page = replay_html([run])
    assert 'id="auto-picture"' in page and 'id="search-picture"' not in page


@pytest.mark.parametrize(
    "change",
    [
        {"history": ()},
        {"history": HISTORY[:2]},
        {"history": (HISTORY[1], HISTORY[0], HISTORY[2])},
        {"history": (HISTORY[2]._replace(seconds=math.nan),)},
        {"history": (HISTORY[2]._replace(estimate=71.0),)},
        {"history": (HISTORY[2]._replace(probable_lower=43.0),)},
        {"confidence": 1.0},
        {"estimate_is": "certain"},
        {"estimate_spread": math.nan},
    ],
)
def test_impossible_findings_are_refused(change):
    with pytest.raises(InputError, match="damaged"):
        runs_from_bytes(runs_to_bytes(of_auto(replace(FOUND, **change))))


def test_the_apps_auto_simplifies_and_a_named_strategy_does_not():
    request = Request(partial(from_grid, SPEC))
    assert computed(request).settings.simplify == "off"
    runs = runs_of(result := solve(GRID, ibound=2, time=0.2))
    assert runs_from_bytes(runs_to_bytes(runs)).auto.history == result.history
    settings = replace(LECTURE, strategy="auto", time=0.2, side="upper")
    assert computed(replace(request, settings=settings)).settings.simplify == "on"


def test_no_run_is_named_for_slices_that_it_lacks():
    result = solve(GRID)
    source = result.upper_run._replace(name="exact elimination in 4 slices")
    (name,) = runs_of(replace(result, lower_run=source, upper_run=source), GRID).traces
    assert name == "a junction tree, in place of exact elimination in 4 slices"


def test_removed_variables_are_not_shown_as_observed_and_exports_repeat_the_run():
    trace = record(OBSERVED, ibound=2, simplify="on", beam_width=3)
    (run,) = drawable(Runs.of(trace), with_exact=False)
    scene = VIEWS["model"].scene(frame := Frame(run, 0), Size(400, 400), LIGHT)
    tips = {spot.variable: spot.tip for spot in scene.spots}
    assert len(tips) == 25 and [v for v in tips if "observed" in tips[v]] == [1]
    assert "removed by simplifying" in tips[0] and "simplified" in readout_html(frame)
    assert "simplifying" in sentence(frame) and "search" in card(frame, "bounds")
    exec(python_snippet(trace), made := {})
    assert made["traces"]["mi"].steps[1:] == trace.steps[1:]
    row = list(csv.DictReader(trace_csv(trace).splitlines()))[-2]
    assert (row["simplify"], row["beam_width"]) == ("on", "3")
    assert float(row["search_upper"]) == trace[-2].search.upper


def test_refining_adds_one_run_whose_bounds_are_on_show(visitor):
    debugger = Debugger(visitor)
    visitor.finish(Request(partial(from_grid, SPEC)))
    for width, refusal in (("0", "The width"), ("wide", "The width"), ("90,000,000", "fits")):
        debugger.act("refine", width)
        visitor.settle()
        assert refusal in visitor.notice.text and len(visitor.runs.all) == 1
    for _ in range(2):
        visitor.runs.show(0)
        debugger.act("refine", "8")
        visitor.settle()
        (old, new), frame = visitor.runs.all, debugger.frame
        assert frame.run is new and frame.step.kind is Kind.SEARCH
    assert old.trace[-1].best_upper > new.search.upper >= new.exact
    upper = bound_text(new.search.upper, Side.UPPER)
    assert all(upper in text for text in (readout_html(frame), sentence(frame)))
    assert upper in card(frame, "search") and upper in card(frame, "algorithm")
    (bars,) = VIEWS["search"].plot()(frame, LIGHT).series
    lost = [100 * share for share in new.search.layers.lost if share > 1e-12]
    assert bars.columns["top"] == lost != []
    debugger.act("refine", "16")
    visitor.settle()
    assert visitor.cursor.run.name == "width 16 search after mi"


def test_mean_field_is_named_and_its_bound_is_shown():
    model = generate_grid(GridSpec(rows=4, columns=4, coupling=0.5))
    trace = record(model, ibound=1, final_rounds=2, block_entries=100, block_ibound=3)
    (run,) = drawable(Runs.of(trace), with_exact=False)
    frame, lower = Frame(run, run.last - 1), trace[-2].mean_field.lower
    assert frame.bounds[0] == lower > trace[-2].lower
    assert sentence(frame).startswith("Mean field takes") and "with mean field" in sentence(
        Frame(run, run.last)
    )
    assert bound_text(lower, Side.LOWER) in readout_html(frame)
    assert "mean field" in figure_svg(frame, "bounds")
