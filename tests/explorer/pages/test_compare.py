"""A comparison's results and the pairing of two runs, against the engine."""

import math
import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise
from queue import SimpleQueue
from typing import Any

import msgspec
import pytest
from bokeh.document import Document

from engine import GridSpec, InputError, Kind, exact, run_steps
from engine.formats.files import File
from explorer.pages.compare.charts import Charts
from explorer.pages.compare.compute import Busy
from explorer.pages.compare.page import Compare
from explorer.pages.compare.pair import Alignment, PairCursor
from explorer.pages.compare.plots import bounds_plot, bounds_title, gaps_plot, gaps_title
from explorer.pages.compare.state import (
    ComparisonSetup,
    ComparisonState,
    Variant,
    VariantResult,
    rivals,
)
from explorer.pages.shell import Shell
from explorer.render.bokeh_parts import PlotPane
from explorer.render.palette import LIGHT
from explorer.render.plot import Look
from explorer.render.plot_holoviews import HoloViewsPlot, log_ticks
from explorer.session.examples import EXAMPLES
from explorer.session.link import parse_query
from explorer.session.request import LECTURE, Request
from explorer.session.run import Unit
from explorer.session.session import Session
from explorer.session.sources import from_files, from_grid
from tests.explorer.runs import computed
from tests.explorer.servers import PATIENCE_SECONDS, ROOT
from tests.explorer.visitors import Visitor

SOURCE = partial(from_grid, GridSpec(rows=4, columns=4, seed=3, coupling=1.5))
BASE = replace(LECTURE, ibound=3, order="min-fill")
MI, SCOPE = Variant("mi", BASE), Variant("scope", replace(BASE, strategy="scope"))


class Bench:
    """A state whose visitor's thread is the test's."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Any] = SimpleQueue()
        self.session = Session(self._calls.put)
        self.state = ComparisonState(self.session)

    def compute(self, source: Any, *variants: Variant) -> ComparisonState:
        self.state.start(ComparisonSetup(source, variants))
        while self.state.busy:
            self._calls.get(timeout=PATIENCE_SECONDS)()
        return self.state


def test_the_results_are_the_engines_and_outlast_a_change_of_the_others() -> None:
    bench, model = Bench(), SOURCE().model
    refused = Variant("typo", BASE, own_order="x0 nothing")
    first, failed, last = bench.compute(SOURCE, MI, refused, SCOPE).outcomes
    assert "'nothing'" in failed.error and failed.run is None
    for outcome in (first, last):
        settings = outcome.variant.settings
        assert outcome.run.trace.steps == list(run_steps(model, settings))
        assert outcome.run.exact == pytest.approx(exact(model).ln_z)
        assert len(outcome.seconds) == len(outcome.run.trace)
        assert all(0 < a < b for a, b in pairwise(outcome.seconds))
        assert sorted(outcome.gaps) == [1, 2, 3, 4]
        for ibound, gap in outcome.gaps.items():
            *_, end = run_steps(model, replace(settings, ibound=ibound))
            assert gap == pytest.approx(end.best_upper - end.best_lower, abs=1e-8)

    assert bench.compute(SOURCE, SCOPE, MI).outcomes == [last, first]
    too_large = partial(from_grid, GridSpec(rows=101, columns=100))
    assert bench.compute(too_large, MI, SCOPE).outcomes == [last, first]
    assert "at most 10,000" in bench.session.notice.text


@pytest.mark.slow
def test_infinite_bounds_are_named_and_left_off_the_plots() -> None:
    source = partial(from_grid, GridSpec("random", rows=4, columns=4, zeros=0.3))
    plain = Variant("plain", replace(LECTURE, ibound=1, zeros="plain"))
    one_sided = Variant("upper", replace(LECTURE, side="upper"))
    outcomes = Bench().compute(source, plain, one_sided).outcomes
    assert outcomes[0].gaps[1] == math.inf
    assert "is −∞ in A, B" in bounds_title("rounds", outcomes)
    assert "A has infinite gaps" in gaps_title(outcomes)
    look = Look(LIGHT, 12)
    for plot in (bounds_plot("memory", outcomes, look), gaps_plot(outcomes, look)):
        assert all(map(math.isfinite, plot.y.span))
        assert all(math.isfinite(y) for layer in plot.series[:2] for y in layer.columns[layer.y])


def test_the_schedule_of_manual_does_not_pass_to_its_rivals() -> None:
    for strategy, passed_on in (("manual", "buckets"), ("mi", "best-first")):
        variants = rivals(replace(BASE, strategy=strategy, schedule="best-first"))
        assert [each.settings.schedule for each in variants] == ["best-first", *[passed_on] * 2]


def test_a_run_with_no_move_leaves_the_axis_tight_and_six_runs_letters_apart() -> None:
    # A cold start lies far below the rest, so the axis has something to leave out.
    cold = replace(BASE, start="thesis")
    others = (replace(cold, ibound=i, strategy=s) for i, s in ((1, "mi"), (2, "mi"), (2, "scope")))
    variants = [MI, SCOPE, MI, *(Variant("other", settings) for settings in others)]
    outcomes, look = Bench().compute(SOURCE, *variants).outcomes, Look(LIGHT, 12)
    unmoved = outcomes[3].run
    low, high = bounds_plot("rounds", outcomes, look).y.span
    assert not unmoved.indices[Kind.MOVE]
    assert unmoved.trace[0].lower < low < unmoved.trace[-1].lower < unmoved.trace[-1].upper < high
    gaps = gaps_plot(outcomes, look)
    letters = gaps.series[-1].columns
    width, height = (scale.span[1] - scale.span[0] for scale in (gaps.x, gaps.y))
    assert letters["letter"] == list("ABCDEF")
    for (x, y), (u, v) in combinations(zip(letters["x"], letters["y"], strict=True), 2):
        assert abs(x - u) > 0.04 * width or abs(y - v) > 0.12 * height


def test_the_plots_keep_their_figures_and_never_a_replaced_runs_curve(monkeypatch: Any) -> None:
    monkeypatch.setattr("explorer.pages.compare.charts._PAUSE_SECONDS", PATIENCE_SECONDS)
    charts = Charts(Shell(Document()), state := Bench().compute(SOURCE, MI, SCOPE))
    charts.show()
    plot = (pane := charts._plots["rounds"].pane).object

    def ends() -> list[list[float]]:
        return [list(line.data_source.data["upper"][-1:]) for line in plot.renderers[:4:2]]

    assert ends() == [[o.run.trace[-1].best_upper] for o in state.outcomes]
    state.outcomes = [state.outcomes[1], VariantResult(MI)]
    state.busy = Busy("", 0.0)
    charts.show()
    assert pane.object is plot
    assert ends() == [[state.outcomes[0].run.trace[-1].best_upper], []]


@pytest.mark.parametrize(
    "change",
    [
        {"strategy": "scope"},
        {"ibound": 1},
        {"ibound": 2, "initial_rounds": 0, "move_rounds": 5},
        {"schedule": "best-first"},
        {"order": "centre-first", "start": "upper", "final_rounds": 0},
    ],
    ids=str,
)
def test_pairing_visits_every_step_and_finds_the_first_different_choice(change: Any) -> None:
    runs = [computed(Request(SOURCE, settings)) for settings in (BASE, replace(BASE, **change))]
    alignment = Alignment(*runs)
    for run, column in zip(runs, zip(*alignment.rows, strict=True), strict=True):
        assert list(column) == sorted(column)
        assert set(column) == set(range(run.last + 1))

    def scopes(run: Any, index: int) -> set[frozenset[int]]:
        return {frozenset(region.scope) for region in run.trace.graph_at(index).regions.values()}

    forked = list(zip(runs, alignment.rows[alignment.fork], strict=True))
    assert Kind.SELECT in {run.trace[index].kind for run, index in forked}
    for run, index in forked:
        assert sum(move < index for move in run.indices[Kind.MOVE]) == alignment.agreed
    if "order" not in change:
        assert scopes(*forked[0]) == scopes(*forked[1])
    after = [scopes(run, min(index + 1, run.last)) for run, index in forked]
    assert after[0] != after[1]

    pair = PairCursor()
    pair.pair(*runs)
    for unit in Unit:
        pair.set_unit(unit)
        for presses, wanted in ((10**4, [run.last for run in runs]), (-(10**4), [0, 0])):
            pair.advance(presses)
            assert [frame.index for frame in pair.frames] == wanted


def test_equal_runs_never_differ() -> None:
    run = computed(Request(SOURCE, BASE))
    alignment = Alignment(run, run)
    assert alignment.fork is None and alignment.agreed == len(run.indices[Kind.MOVE])
    assert alignment.rows == [(index, index) for index in range(run.last + 1)]


def test_another_page_opens_a_comparison_and_leaving_stops_it(monkeypatch: Any) -> None:
    calls: SimpleQueue[Any] = SimpleQueue()
    monkeypatch.setattr(Document, "add_next_tick_callback", lambda self, call: calls.put(call))
    shell = Shell(Document())
    shell.add("Compare", lambda: Compare(shell, Session(calls.put), EXAMPLES))
    endless = replace(BASE, initial_rounds=10**5)
    with pytest.raises(InputError, match="from 2 to 6"):
        shell.get("Compare").open(SOURCE, [("alone", BASE)])
    (page := shell.get("Compare")).open(SOURCE, [("long", endless), ("short", BASE)])
    while page.comparison is None:
        calls.get(timeout=PATIENCE_SECONDS)()
    wanted = (Variant("long", endless), Variant("short", BASE))
    assert page.comparison == ComparisonSetup(SOURCE, wanted)
    job = page._state.job._job
    shell.close()
    assert job.cancelled.is_set()


@pytest.mark.slow
def test_the_first_page_does_without_holoviews() -> None:
    script = "import sys, explorer.pages.app; sys.exit('holoviews' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_gaps_stand_at_their_ibounds_and_tips_round_outwards() -> None:
    gaps = [{1: 2.0001, 2: 1.0}, {1: 2.0001, 2: 1.1}]
    look = Look(LIGHT, 12)
    *lines, points, _, _ = gaps_plot([VariantResult(MI, gaps=each) for each in gaps], look).series
    assert [list(line.columns["x"]) for line in lines] == [[1, 2], [1, 2]]
    assert points.columns["letter"] == ["A, B", "A", "A, B", "B"]
    assert points.columns["gap"][0] == "2.001"
    run = computed(Request(SOURCE, BASE))
    upper, lower, *_ = bounds_plot(
        "rounds", [VariantResult(MI, run, [0] * len(run.trace))], look
    ).series
    for line, sign in ((upper, 1), (lower, -1)):
        for text, y in zip(line.columns["bound"], line.columns[line.y], strict=True):
            assert 0 <= sign * (float(text.replace("−", "-")) - y) < 1e-3


class Visited:
    """Compare in a tab that arrives with `address` and `storage`, once Explore shows `request`."""

    def __init__(self, request: Request, address: str = "", storage: Any = ()) -> None:
        self.explored, self.shell, self.storage = Visitor(), Shell(Document()), dict(storage)
        self.explored.finish(request)
        self.shell.document.add_next_tick_callback = self.explored.calls.put
        browser = self.shell.browser
        browser.arrived, browser.kept = parse_query(address), dict(storage)
        browser.keep = lambda slot, text, on_full: self.storage.update({slot: text})
        self.shell.add("Explore", None)
        self.shell.add("Compare", lambda: Compare(self.shell, self.explored, EXAMPLES))
        self.page = self.shell.get("Compare")
        self.page._charts.show = lambda: None
        self.shell.open("Compare")
        self.act("none")

    def act(self, action: str, value: str = "") -> tuple[Variant, ...]:
        if action != "none":
            self.page._act(action, value)
        self.explored.wait_until(lambda: not self.page._state.busy)
        return self.page.comparison.variants

    def explore(self, request: Request) -> tuple[Variant, ...]:
        self.page.leave()
        self.explored.finish(request)
        self.page.enter()
        return self.act("none")

    @property
    def address(self) -> str:
        return self.shell.browser.query

    @property
    def notice(self) -> str:
        return self.page._notice.html


TINY = partial(from_grid, GridSpec(rows=3, columns=3))
PLAIN = Request(TINY, replace(LECTURE, order="centre-first"))
ORDER = "x8 x7 x6 x5 x4 x3 x2 x1 x0"


def with_own_move() -> Request:
    choice = next(s for s in run_steps(TINY().model, PLAIN.settings) if s.kind is Kind.SELECT)
    other = next(c for c in choice.candidates if c != choice.chosen and c.obstacle is None)
    return Request(TINY, replace(PLAIN.settings, moves=((0, other.move),), most_moves=3))


def test_a_run_keeps_its_own_moves_and_order_or_else_loses_its_name() -> None:
    tab = Visited(request := with_own_move())
    form = tab.page._form
    tab.act("edit", "0")
    form._settings._controls["final_rounds"].value = "5"
    assert tab.act("save")[0] == Variant(
        "mi with your moves", replace(request.settings, final_rounds=5)
    )
    tab.act("edit", "1")
    form._settings.fill(replace(PLAIN, own_order=ORDER))
    form._name.value, form._keep.value = "backwards", False
    before = tab.act("save")
    assert before[1] == Variant("backwards", LECTURE, ORDER)

    assert tab.explore(Request(TINY, replace(LECTURE, ibound=3))) == before and not tab.notice
    after = tab.explore(Request(partial(from_grid, GridSpec(rows=2, columns=3))))
    assert [(c.name, c.settings.moves, c.own_order) for c in after[:2]] == [("mi", (), None)] * 2
    assert "of A, B belong to another model" in tab.notice


def test_a_link_opens_the_same_comparison_in_another_tab() -> None:
    first = Visited(PLAIN)
    ordered = replace(LECTURE, order=tuple(range(8, -1, -1)), time=30.0)
    first.page.open(TINY, [("a&b=<c>", with_own_move().settings), ("mi", ordered), ("x", BASE)])
    first.act("edit", "2")
    first.page._form._settings.fill(replace(PLAIN, own_order=ORDER))
    variants = first.act("save")
    first.act("view", "sides")
    first.page._sides._choose("right", "2")
    first.page._pair.advance(3)
    other = Visited(Request(SOURCE), first.address)
    assert other.page.comparison.variants == variants and other.page._session.notice is None
    assert other.page._state.subject.origin == GridSpec(rows=3, columns=3)
    assert other.page._sides.place == first.page._sides.place == ((0, 2), first.page._pair.row)
    assert other.address == first.address


def test_what_a_link_cannot_hold_survives_a_reload_and_is_missed_aloud_elsewhere() -> None:
    def upload(entry: int) -> Any:
        return partial(from_files, File("own.uai", b"MARKOV 1 2 1 1 0 2 1 %d" % entry), None)

    def holding(entry: int) -> Visited:
        (tab := Visited(PLAIN)).page.open(upload(entry), [(str(entry) * 4000, BASE), ("b", BASE)])
        tab.explored.wait_until(lambda: "compare model" in tab.storage)
        tab.act("none")
        return tab

    first = holding(2)
    reloaded = Visited(PLAIN, first.address, first.storage)
    assert reloaded.page._state.solved.exact == pytest.approx(math.log(3))
    assert reloaded.page.comparison.variants == first.page.comparison.variants
    assert not reloaded.notice
    elsewhere = Visited(PLAIN, first.address, holding(5).storage)
    assert "not hold the model" in elsewhere.notice and "not hold the runs" in elsewhere.notice
    assert elsewhere.page._state.subject.origin == GridSpec(rows=3, columns=3)

    following = Visited(Request(upload(2)))
    assert not Visited(Request(upload(2)), following.address).notice
    assert "not hold the model" in Visited(PLAIN, following.address).notice

    # As version 0.2.0 wrote them.
    choices = {"side_by_side": False, "variants": [MI, SCOPE], "model": {"model": "kept"}}
    stored = {"compare model": first.storage["compare model"].split("\n")[1]}
    old = Visited(PLAIN, "?compare=kept", stored | {"compare": msgspec.json.encode(choices)})
    assert old.page.comparison.variants == (MI, SCOPE)
    assert old.page._state.solved.exact == pytest.approx(math.log(3))
    assert "not hold the runs" in Visited(PLAIN, "?compare=kept").notice


def test_a_log_axis_holds_every_open_gap_and_the_heading_names_the_closed() -> None:
    outcomes = [VariantResult(MI, gaps={1: 7.0, 2: 0.004, 3: 0.0})]
    plot = gaps_plot(outcomes, Look(LIGHT, 12), log=True)
    assert list(plot.series[0].columns["y"]) == [7.0, 0.004]
    assert plot.y.log and 0 < plot.y.span[0] < 0.004 and plot.y.span[1] > 7
    assert "A closes at 3" in gaps_title(outcomes, log=True)
    assert log_ticks(plot.y.span) == [0.01, 0.1, 1, 10]
    assert log_ticks((0.15, 12)) == [0.2, 0.5, 1, 2, 5, 10]
    assert log_ticks((3.1, 3.5)) == pytest.approx([3.2, 3.3, 3.4])


def test_points_take_their_runs_colour_also_in_a_figure_that_began_without_them() -> None:
    plot, look = HoloViewsPlot(PlotPane()), Look(LIGHT, 12)
    runs = [computed(Request(SOURCE, replace(BASE, side=side))) for side in ("lower", "both")]
    first, second = (VariantResult(MI, run, [0] * len(run.trace)) for run in runs)
    for outcomes in ([first, VariantResult(MI)], [first, second]):
        plot.show(bounds_plot("rounds", outcomes, look))
    colours = [
        list(each.data_source.data[fill.field]) if hasattr(fill, "field") else [fill]
        for each in plot.pane.object.renderers
        if hasattr(each.glyph, "marker")
        for fill in [each.glyph.fill_color]
    ]
    a, b = LIGHT.runs[:2]
    assert colours == [[b], [a, b], [b, a, b]]


def test_a_kept_figure_takes_new_points_tips_and_ranges() -> None:
    plot, look = HoloViewsPlot(PlotPane()), Look(LIGHT, 12)
    plot.show(gaps_plot([VariantResult(MI)], look))
    figure = plot.pane.object
    plot.show(described := gaps_plot([VariantResult(MI, gaps={1: 7.0, 2: 3.0})], look))
    assert plot.pane.object is figure
    (hover,) = figure.tools
    assert hover.renderers[0].data_source.data["gap"][1] == "3.000"
    for held, scale in ((figure.x_range, described.x), (figure.y_range, described.y)):
        assert (held.start, held.end) == scale.span
