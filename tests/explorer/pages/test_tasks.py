"""MAP, marginal MAP and marginals in the app's views, forms, links and exports."""

import csv
import re
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, exact, from_arrays, named_assignment
from engine.errors import InputError
from engine.formats.competition import format_map
from engine.formats.files import File
from engine.insight.inspector import Inspector
from engine.runfile.files import runs_from_bytes, runs_to_bytes
from explorer.export.outputs import assignment_download
from explorer.export.snippet import python_snippet
from explorer.export.subjects import drawable, recorded
from explorer.export.table import trace_csv
from explorer.pages.build.state import Builder
from explorer.pages.compare.link import read_choices, write_comparison
from explorer.pages.compare.state import ComparisonSetup, Variant, rivals
from explorer.pages.explore.debugger import Debugger, question_for
from explorer.pages.forms.task import TaskForm
from explorer.render.palette import LIGHT
from explorer.session.compute import solve_exactly
from explorer.session.examples import EXAMPLES
from explorer.session.frame import Frame, UserSelection
from explorer.session.link import read_link, write_link
from explorer.session.request import LECTURE, Request, query_text, with_numbered_query
from explorer.session.sources import from_grid
from explorer.session.view_options import Detail, Flow, Listing, Shading, ViewOptions
from explorer.views.intervals import Marginal, marginal_of
from explorer.views.model.picture import model_scene
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS
from explorer.views.sentence import sentence
from tests.explorer.runs import card, computed, frames
from tests.explorer.views.test_views import SIZE
from tests.explorer.visitors import Visitor

GRID = partial(from_grid, GridSpec(rows=4, columns=4, coupling=2.0, seed=1))
ZEROS = partial(from_grid, GridSpec(kind="random", rows=3, columns=4, zeros=0.2, seed=1))
MAP, MMAP = replace(LECTURE, task="MAP"), replace(LECTURE, task="MMAP", query=(0, 5, 10))


def inspected(frame: Frame, inspector: Inspector, **options) -> Frame:
    frame = replace(frame, view_options=ViewOptions(**options), runs=(frame.run,))
    return replace(frame, reading=inspector.answer(question_for(frame, frame.view_options)))


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        (GRID, replace(MAP, start="cold", beam_width=4)),
        (GRID, replace(MMAP, start="upper", strategy="scope")),
        (ZEROS, replace(MAP, tightener="classic", side="upper")),
        (ZEROS, replace(MMAP, simplify="on", side="lower")),
    ],
)
def test_no_view_of_a_maximum_speaks_of_ln_z_or_of_lower_tables(source, settings):
    run = computed(Request(source, settings))
    run.set_exact(solve_exactly(run.model, run.settings))
    assert run.exact == pytest.approx(
        exact(run.model, task=settings.task, query=settings.query).value
    )
    inspector, name = Inspector(run.trace), f"{settings.task} value"
    for frame in frames(run, 4):
        assert name in readout_html(frame)
        texts = [readout_html(frame), sentence(frame), *(card(frame, view) for view in VIEWS)]
        for detail in (Detail.REGION, Detail.COPIES, Detail.SCORE, Detail.ASSIGNMENT):
            tabs = {"shading": Shading.SLACK, "flow": Flow.BACKWARD, "listing": Listing.RUNS}
            opened = inspected(frame, inspector, detail=detail, **tabs)
            texts += [card(opened, view) for view in ("bounds", "candidates", "algorithm")]
            texts += [spot.tip for spot in model_scene(opened, SIZE, LIGHT).spots]
        wrong = r"ln.Z|w lower|lower gain|restart|starts only|e−100|\bnan\b|=\"marginals"
        assert not re.findall(wrong, " ".join(texts))
        assert card(frame, "algorithm").count('class="lit"') == 1
        assert VIEWS["bounds"].plot()(frame, LIGHT).y.label == f"{name}, nats"
    assert inspector.drift is None


@pytest.mark.parametrize("settings", [MAP, MMAP])
def test_the_model_and_the_exports_hold_the_decoded_assignment(settings, capsys):
    run = computed(Request(GRID, replace(settings, start="cold", ibound=8)))
    best = exact(run.model, task=settings.task, query=settings.query)
    end = Frame(run, run.last)
    assert "no assignment is better" in sentence(end)
    for frame, assignment in ((end, best.assignment), (Frame(run, 0), run.trace[0].decoded)):
        tips = {spot.variable: spot.tip for spot in model_scene(frame, SIZE, LIGHT).spots}
        shown = [re.findall(r"maximised: state (\d)", tips[v]) for v in range(16)]
        assert shown == [[] if state is None else [str(state)] for state in assignment]

    runs = runs_from_bytes(runs_to_bytes(recorded([run])), "saved")
    (opened,) = drawable(runs)
    assert opened.exact == pytest.approx(best.value)
    assert Frame(opened, opened.last).assignment == best.assignment
    name, data = assignment_download(runs, "grid")
    assert (name, data.decode()) == (
        f"grid.{settings.task}",
        format_map(best.assignment, settings.task),
    )
    rows = list(csv.DictReader(trace_csv(runs).splitlines()))
    states = named_assignment(run.model, best.assignment)
    assert {row["task"] for row in rows} == {settings.task}
    assert rows[0]["query"] == ", ".join(f"x{v}" for v in settings.query)
    last = [row["assignment"] for row in rows if row["assignment"]][-1]
    assert last == ", ".join(f"{v} = {state}" for v, state in states.items())
    exec(python_snippet(runs), {})
    assert re.fullmatch(
        f"mi: \\S+ <= {settings.task} value <= \\S+\n{states}\n", capsys.readouterr().out
    )


def test_marginals_lie_in_the_intervals_of_the_tab_and_the_grid():
    run = computed(Request(GRID, replace(LECTURE, task="MAR", query=(7,))))
    truth = exact(run.model, marginals=True).marginals
    frame = Frame(run, run.opening, UserSelection(3))
    frame = inspected(frame, Inspector(run.trace), detail=Detail.MARGINALS)
    html = card(frame, "bounds")
    columns = [tuple(map(int, each)) for each in re.findall(r"<span>x(\d+) = (\d)", html)]
    assert columns[:4] == [(3, 0), (3, 1), (7, 0), (7, 1)] and len(columns) == 18
    for (v, x), ends in zip(columns, re.findall(r">([\d.]+)–([\d.]+)<", html), strict=True):
        assert float(ends[0]) <= truth[v][x] <= float(ends[1])
    scene = model_scene(frame, SIZE, LIGHT)
    for spot, rank in zip(scene.spots, range(0, len(scene.badges), 3), strict=True):
        track, interval, mark = scene.badges[rank : rank + 3]
        low, estimate, high = marginal_of(frame, spot.variable)[1]
        assert interval.width / track.width == pytest.approx(high - low)
        assert 0.5 + (mark.x - track.x) / track.width == pytest.approx(estimate)


def test_an_interval_is_rounded_outwards_and_keeps_a_rare_states_digits():
    assert Marginal(0.3109, 0.32, 0.3291).interval == "0.310–0.330"
    assert Marginal(1.19e-4, 2e-4, 2.31e-4).interval == "0.00011–0.00024"


def test_the_marginals_of_auto_show_at_every_step_and_survive_saving():
    run = computed(
        Request(GRID, replace(LECTURE, strategy="auto", ibound=8, task="MAR", query=(7,)))
    )
    (opened,) = drawable(runs_from_bytes(runs_to_bytes(recorded([run])), "saved"))
    assert (opened.settings.task, opened.settings.query) == ("MAR", (7,))
    truth = exact(run.model, marginals=True).marginals
    notes = [label.text for label in model_scene(Frame(opened, 0), SIZE, LIGHT).labels[::2]]
    assert notes == [f"{p[1]:.2f}" for p in truth]
    tab = Frame(opened, 0, view_options=ViewOptions(detail=Detail.MARGINALS))
    assert "From what auto found" in card(tab, "bounds")


def test_a_query_is_read_by_name_from_text_and_links():
    names = ["heart rate", "a,b", "0", "c"]
    model = from_arrays([([name], [1, 2]) for name in names])
    for query in ((0,), (1, 0), (2, 3, 1)):
        typed = replace(MMAP, query=(query_text(query, model),))
        assert with_numbered_query(typed, model).query == query
    for settings in (MAP, MMAP, replace(MMAP, task="MAR")):
        link = read_link(write_link(GRID(), settings, EXAMPLES), EXAMPLES)
        assert (link.request.settings, link.problems) == (settings, ())
    link = read_link({"grid": "4x4", "task": "MMAP", "query": "x0,x5, 10"}, EXAMPLES)
    assert link.request.settings_for(GRID().model).query == MMAP.query
    assert "needs a query" in read_link({"task": "MMAP"}, EXAMPLES).problems[0]


def test_compared_runs_share_one_task():
    query, _ = write_comparison(GRID(), variants := rivals(MMAP), EXAMPLES)
    assert read_choices(query, "", EXAMPLES)[0].variants == variants
    choices, problems = read_choices(query | {"compare.B.task": "MAP"}, "", EXAMPLES)
    assert choices.variants == variants and "differ in their task" in " ".join(problems)
    assert variants[0].portable().settings == MAP
    with pytest.raises(InputError, match="same task"):
        ComparisonSetup(GRID, (Variant("sum", LECTURE), Variant("max", MAP)))


@pytest.mark.slow
def test_a_query_file_fills_the_form_and_the_tabs_follow_the_task():
    form, debugger = TaskForm(session := Visitor(), lambda: GRID), Debugger(session)
    form.fill(MMAP, None)
    Builder(session)  # It takes over each run's query, also a typed one.
    for text, said in (("2 15 3", "the 2 variables of"), ("3 1 2", "announces 3"), ("x99", "x99")):
        form._take(File("grid.query", text.encode()))
        session.settle()
        assert said in session.notice.text and "grid.query" in session.notice.text
        assert form.values() == {"task": "MMAP", "query": ("x15, x3",)}

    session.finish(Request(GRID, replace(LECTURE, task="MAR")))
    assert debugger.view_options.detail is Detail.MARGINALS
    session.finish(Request(GRID, replace(LECTURE, **form.values())))
    assert debugger.view_options.detail is Detail.BOUNDS
    wanted = exact(GRID().model, task="MMAP", query=[15, 3]).value
    assert session.cursor.run.exact == pytest.approx(wanted)
