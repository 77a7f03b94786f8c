"""Branches that compare with their parent, and the runs of `auto`, without a browser."""

import threading
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, Kind, Runs, Trace, exact, generate_grid, record, runs_of, solve
from engine.formats.files import File
from engine.model.edits import Edit, Verb
from engine.runfile.files import runs_from_bytes, runs_to_bytes
from explorer.export.subjects import drawable
from explorer.pages.build.state import Builder
from explorer.pages.explore import debugger
from explorer.session.frame import Frame
from explorer.session.request import LECTURE, Request
from explorer.session.sources import from_grid
from explorer.views.readout import readout_html
from explorer.views.sentence import sentence
from explorer.workers.limits import LIMITS
from tests.explorer.runs import computed
from tests.explorer.session.test_session import ENDLESS

pytestmark = pytest.mark.slow

SPEC = GridSpec(rows=4, columns=4)
GRID = generate_grid(SPEC)
AUTO = Request(partial(from_grid, SPEC), replace(LECTURE, strategy="auto", ibound=None))


def passed_over(run):
    """The first choice that had another move to make, and that move."""
    return next(
        (index, candidate.move)
        for index in run.indices[Kind.SELECT]
        for candidate in run.trace[index].candidates
        if candidate.obstacle is None and candidate != run.trace[index].chosen
    )


def test_a_move_that_was_tried_turns_to_its_run(visitor):
    visitor.finish(replace(AUTO, settings=LECTURE))
    original = visitor.cursor.run
    index, move = passed_over(original)
    for _ in range(2):
        visitor.runs.show(0)
        visitor.runs.branch(index, move)
        visitor.settle()
        assert (
            visitor.runs.all == (original, visitor.cursor.run)
            and visitor.cursor.frame.step.chosen.move == move
        )
    visitor.runs.branch(index, original.trace[index].chosen.move)
    visitor.settle()
    assert len(visitor.runs.all) == 2 and (visitor.cursor.run, visitor.cursor.index) == (
        original,
        index + 1,
    )


def test_a_branch_of_a_timed_run_gets_its_moves_and_rounds(visitor):
    whole = record(GRID, ibound=2, initial_rounds=2, move_rounds=3, final_rounds=50)
    steps = whole.steps[: len(whole) // 3]
    timed = Trace(GRID, replace(whole.settings, time=60.0), [*steps, steps[-1].cut_short()])
    visitor.runs.open_file(File("timed.run", runs_to_bytes(timed)))
    visitor.settle()
    visitor.runs.branch(*passed_over(visitor.cursor.run))
    visitor.settle()
    parent, branch = ((len(r.indices[Kind.MOVE]), r.trace[-1].rounds) for r in visitor.runs.all)
    assert branch == parent and visitor.cursor.run.settings.time is None


def test_a_timed_run_branches_only_once_its_work_is_known(visitor):
    settings = replace(LECTURE, final_rounds=10**6, time=1000.0)
    visitor.runs.start(replace(ENDLESS, settings=settings))
    visitor.wait_until(lambda: visitor.cursor.run and visitor.cursor.run.indices[Kind.MOVE][3:])
    visitor.runs.branch(*passed_over(visitor.cursor.run))
    assert visitor.runs.status is None and "Wait for the run" in visitor.notice.text
    visitor.runs.cancel()
    visitor.runs.branch(*passed_over(visitor.cursor.run))
    visitor.settle()
    assert visitor.runs.all[1].trace[-1].rounds == visitor.runs.all[0].trace[-1].rounds


def test_only_a_run_that_ends_on_the_exact_value_is_named_for_it(monkeypatch):
    run = computed(AUTO)
    assert run.name == "exact elimination"
    assert (run.trace[-1].lower, run.trace[-1].upper) == pytest.approx([exact(GRID).ln_z] * 2)
    (stop := threading.Event()).set()
    (name,) = runs_of(solve(GRID), GRID, stop=stop).traces
    assert name.endswith("in place of exact elimination")

    # Exact elimination fits in this, and a run that keeps all its tables does not.
    monkeypatch.setattr(LIMITS, "tables", 3 * 10**6)
    run = computed(replace(AUTO, source=partial(from_grid, GridSpec(rows=10, columns=10))))
    assert run.name == "i-bound 4, in place of exact elimination"
    assert run.trace[-1].lower < run.exact == pytest.approx(exact(run.model).ln_z)
    assert run.interval == pytest.approx([run.exact] * 2)


def test_the_top_bar_shows_what_auto_found_though_a_run_has_one_bound():
    traces = {side: record(GRID, ibound=2, side=side) for side in ("upper", "lower")}
    runs = runs_from_bytes(runs_to_bytes(Runs(traces, interval=(1.0004, 30.0004))))
    for run in drawable(runs, with_exact=False):
        html = readout_html(Frame(run, 0))
        assert all(f">{text}</b>" in html for text in ("1.000", "30.001", "29.000"))


def run_out_of_memory(*_):
    raise MemoryError


def test_a_failure_in_the_background_leaves_the_answer(visitor, monkeypatch):
    monkeypatch.setattr(debugger, "compute_measures", run_out_of_memory)
    debugger.Debugger(visitor)
    visitor.runs.start(AUTO)
    visitor.wait_until(lambda: visitor.notice and "out of memory" in visitor.notice.text)
    assert "auto found" in visitor.notice.text and not visitor.notice.is_error


def test_an_edit_after_auto_keeps_the_order_that_was_asked_for(visitor):
    builder = Builder(visitor)
    visitor.finish(AUTO)
    builder.edit(Edit(Verb.FIELD, (0,), (1.0,)))
    visitor.settle()
    assert visitor.runs.request.settings == AUTO.settings and visitor.cursor.run.subject.edits


@pytest.mark.parametrize("strategy", ["auto", "mi"])
def test_a_cancelled_run_does_not_say_that_time_ran_out(strategy):
    stop = threading.Event()
    result = solve(
        GRID,
        strategy,
        ibound=2,
        time=1000,
        stop=stop,
        keep_steps=True,
        beam_width=0,  # A search that has ended counts as a whole run.
        on_progress=lambda progress: progress.rounds > 3 and stop.set(),
    )
    for run in drawable(runs_from_bytes(runs_to_bytes(runs_of(result))), with_exact=False):
        text = sentence(Frame(run, run.last))
        assert "cancelled" in text and "time" not in text
        assert run.settings.most_rounds == run.trace[-1].rounds
