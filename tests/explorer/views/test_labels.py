"""Each number stands under the words that say what it is."""

import math
from dataclasses import replace

import pytest

from engine import GridSpec, Kind, Runs, Settings, Trace, exact, generate_grid, record
from engine.insight.inspector import Inspector
from engine.runfile.contents import AutoFindings
from engine.solving.result import Progress
from explorer.export.subjects import drawable
from explorer.pages.build.editor import order_html
from explorer.pages.compare.state import Variant, rivals
from explorer.pages.compare.table import describe
from explorer.pages.forms.settings import SettingsForm
from explorer.render.formatting import obstacle_text
from explorer.render.palette import LIGHT
from explorer.session.frame import Frame
from explorer.session.request import Request
from explorer.session.view_options import Detail, ViewOptions
from explorer.views.auto import auto_legend
from explorer.views.candidates import candidates_card
from explorer.views.model.picture import model_scene
from explorer.views.model.window import model_window
from explorer.views.readout import readout_html
from explorer.views.scopes import scopes_card
from explorer.views.sentence import sentence
from tests.explorer.pages.test_auto_and_search import FOUND, GRID, OBSERVED, of_auto
from tests.explorer.pages.test_tasks import inspected
from tests.explorer.runs import card
from tests.explorer.views.test_pictures import CARD, run_of
from tests.explorer.visitors import SMALL

FEW = {"ibound": 1, "initial_rounds": 1, "move_rounds": 0, "final_rounds": 1}


def last_frame(trace, **more):
    (run,) = drawable(Runs({"a": trace}, **more), with_exact=False)
    return Frame(run, run.last)


def tab(frame, detail):
    return card(inspected(frame, Inspector(frame.run.trace), detail=detail), "bounds")


def with_marginals(model, **settings):
    """A run of `auto`, which found each marginal exactly."""
    found = tuple(tuple((p, p, p) for p in each) for each in exact(model, marginals=True).marginals)
    trace = record(model, task="MAR", **FEW, **settings)
    return last_frame(trace, interval=(20.0, 70.0), auto=replace(FOUND, marginals=found))


def test_the_marginals_of_auto_are_not_set_against_those_given_a_runs_clamps():
    shown = tab(with_marginals(GRID, side="lower", clamp=((12, 0),)), Detail.MARGINALS)
    assert "guaranteed interval" in shown and "clamps" not in shown and "exact" not in shown


def test_the_average_error_says_that_it_leaves_out_removed_variables():
    frame = with_marginals(OBSERVED, simplify="on")
    left = len(frame.graph.order)
    assert left < len(OBSERVED.free)
    assert f"Only the {left} variables that simplifying left" in tab(frame, Detail.MARGINALS)


def test_the_gap_beside_a_steps_bounds_is_not_taken_for_theirs():
    (run,) = drawable(of_auto(), with_exact=False)
    assert "best gap <b>50.000</b>" in readout_html(Frame(run, 0))


def test_an_exact_value_is_not_called_an_estimate():
    found = AutoFindings((Progress(4.0, 4.0 + 3e-12, 0, 1.0, 4.0 + 1e-12),), 0.95, "exact")
    assert not any("estimate" in key.text for key in auto_legend(found))


def test_a_run_that_auto_left_blames_no_clock_and_limits_no_rival():
    whole = record(GRID, **FEW | {"ibound": 2})
    steps = whole.steps[: 1 + [step.kind for step in whole].index(Kind.MOVE)]
    cut = Trace(GRID, whole.settings, [*steps, steps[-1].cut_short()])
    cut = Trace(GRID, cut.counted_settings(), cut.steps)
    frame = last_frame(cut, interval=(20.0, 70.0), auto=FOUND)
    assert sentence(frame).endswith("; auto took this run no further.")
    limits = {
        (v.settings.most_moves, v.settings.most_rounds) for v in rivals(frame.run.whole_settings)
    }
    assert limits == {(None, None)}
    assert last_frame(cut).run.whole_settings.most_moves == 1


def test_a_search_that_closes_the_gap_proves_the_assignment_the_best():
    frame = last_frame(record(GRID, task="MAP", beam_width=1000, **FEW))
    assert frame.step.upper > frame.step.lower + 0.1
    proof = "with the search, the bounds meet, which proves that no assignment is better"
    assert f"{proof}: MAP value = {exact(GRID, task='MAP').value:.3f}." in sentence(frame)


@pytest.mark.parametrize(
    ("side", "words"), [("lower", "With no upper bound"), ("upper", "decodes no assignment")]
)
def test_a_map_run_with_one_bound_says_what_it_cannot_know(side, words):
    frame = last_frame(record(GRID, task="MAP", side=side, **FEW))
    assert words in tab(frame, Detail.ASSIGNMENT)


@pytest.mark.parametrize(
    ("settings", "titles"),
    [
        ({"side": "upper"}, ["w upper"]),
        ({"side": "lower", "start": "upper"}, ["w lower", "w upper"]),
    ],
)
def test_a_run_has_weights_for_the_bounds_that_it_keeps_tables_for(settings, titles):
    (table,) = scopes_card(last_frame(record(GRID, **settings, **FEW))).body
    assert [cell.text for cell in table.head if "weight" in cell.style] == titles


def test_a_limit_on_entries_is_not_put_down_to_memory():
    frame = last_frame(record(GRID, most_entries=1, **FEW | {"ibound": 2}))
    candidate = next(c for step in frame.run.trace for c in step.candidates)
    assert "entries" in obstacle_text(frame, candidate)


def test_a_move_on_many_regions_lists_two_and_counts_the_rest():
    run = last_frame(record(GRID, "scope-one-pass", order=(12, *range(12), *range(13, 25)))).run
    (table,) = candidates_card(Frame(run, run.first_choice, view_options=ViewOptions())).body
    name = table.groups[0][0].cells[0].text
    assert name.count("<div>") == 3 and "+ 2 more" in name


def test_a_window_on_a_large_grid_leaves_over_a_third_of_each_edge_in_sight():
    window = model_window(Frame(run_of(generate_grid(GridSpec(rows=14, columns=14))), 0), CARD)
    v = next(v for v in window.places if v + 1 in window.places)
    assert window.caption and window.font >= 11
    assert 2 * window.half(v)[0] < 2 / 3 * math.dist(window.places[v], window.places[v + 1])


def test_under_auto_the_form_explains_no_value_that_auto_ignores():
    (form := SettingsForm(with_auto=True)).fill(Request(SMALL.source, Settings(strategy="auto")))
    assert "`auto` sets this itself" in form._hints["simplify",].object
    assert form._hints["memory", "time"].object.endswith("With default: 10 s.")


def test_compare_names_a_search_before_the_rounds_and_memory_in_its_unit():
    words = describe(Variant("", Settings(beam_width=9, memory="1GB")))
    assert words[4:6] == ["beam width 9", "T auto"] and words[-1] == "memory 1 GB"


def test_a_variable_that_map_removed_was_not_summed():
    frame = last_frame(record(OBSERVED, task="MAP", simplify="on", **FEW))
    tips = [spot.tip for spot in model_scene(frame, CARD, LIGHT).spots if "removed" in spot.tip]
    assert len(tips) == 1 and "maximised out" in tips[0]
    assert "leaves out 1 variable that" in order_html(frame.run, ())
