"""A visitor's state, fed by real worker processes."""

import os
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, Kind, exact
from engine.formats.files import File
from explorer.pages.explore.debugger import Debugger
from explorer.session.frame import UserSelection
from explorer.session.request import LECTURE, Request
from explorer.session.run import Unit
from explorer.session.sources import from_files, from_grid
from tests.explorer.runs import computed
from tests.explorer.visitors import SMALL, Visitor

ENDLESS = Request(
    partial(from_grid, GridSpec(rows=12, columns=12)), replace(LECTURE, initial_rounds=10**6)
)


def test_workers_deliver_the_engines_own_run(session: Visitor) -> None:
    expected = computed(SMALL)
    assert [(s.kind, s.lower, s.upper) for s in session.cursor.run.trace] == [
        (s.kind, s.lower, s.upper) for s in expected.trace
    ]
    assert session.cursor.run.exact == pytest.approx(exact(expected.model).ln_z)
    assert session.cursor.frame.step.kind is Kind.SELECT


@pytest.mark.parametrize("unit", Unit)
def test_going_back_meets_the_same_stops(session: Visitor, unit: Unit) -> None:
    run = session.cursor.run
    inner = {"round": range(run.last), "move": run.indices[Kind.MOVE]}
    stops = sorted({0, *inner.get(unit, run.indices[Kind.SETTLE]), run.last})
    session.cursor.set_unit(unit)
    session.cursor.seek(-5)
    for presses, expected in ((1, [*stops[1:], run.last]), (-1, [*stops[-2::-1], 0])):
        for stop in expected:
            session.cursor.advance(presses)
            assert session.cursor.index == stop


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (Request(partial(from_files, File("empty.uai", b""), None)), "empty.uai"),
        (Request(partial(from_grid, GridSpec(rows=200, columns=200))), "40,000 variables"),
        (replace(SMALL, own_order="x0 x99"), "'x99'"),
        (Request(partial(os._exit, 1)), "process ended"),
    ],
)
def test_a_refusal_keeps_the_run(session: Visitor, refused: Request, message: str) -> None:
    session.cursor.seek(5)
    session.cursor.select(UserSelection(2))
    before = session.cursor.frame
    session.runs.start(refused)
    session.wait_until(lambda: session.notice)
    assert session.notice.is_error and message in session.notice.text
    assert session.cursor.frame == before and session.runs.status is None


def test_cancel_keeps_the_steps_so_far_and_later_runs_work(session: Visitor) -> None:
    session.runs.start(ENDLESS)
    session.wait_until(lambda: session.runs.computing and session.cursor.run.last > 3)
    session.runs.cancel()
    stopped, last = session.cursor.run, session.cursor.run.last
    assert not session.runs.computing and not stopped.finished
    session.finish(replace(SMALL, own_order="8, 7 x6 5 4 3 2 1 0"))
    assert stopped.last == last
    assert session.cursor.run.trace.order.variables == tuple(range(8, -1, -1))


def test_selecting_again_or_the_unknown_clears(session: Visitor) -> None:
    for second in (UserSelection(3), UserSelection(99), UserSelection(region=10**6)):
        session.cursor.select(UserSelection(3))
        assert session.cursor.frame.selected_variables == (3,)
        session.cursor.select(second)
        assert session.cursor.selection == UserSelection()


def test_the_fields_refuse_outside_writes(session: Visitor) -> None:
    for part, name in ((session, "notice"), (session.cursor, "index"), (session.runs, "all")):
        with pytest.raises(TypeError, match="cannot be modified"):
            setattr(part, name, object())


def test_watchers_see_one_whole_change_for_each_action(session: Visitor) -> None:
    session.runs.start(ENDLESS)
    session.tell("An old notice.")
    seen = []
    session.watch(lambda: seen.append((session.runs.waiting, session.notice)))
    session.runs.start(SMALL)
    assert seen == [(True, None)]


def test_a_watcher_that_runs_before_the_debugger_never_gets_a_mixed_frame(visitor: Visitor) -> None:
    early, drawn = [], []
    visitor.watch(lambda: early.append(debugger.frame))
    debugger = Debugger(visitor)
    debugger.watch(lambda: drawn.append(debugger.frame))
    visitor.finish(SMALL)
    debugger.act("detail", "marginals")
    visitor.wait_until(lambda: not debugger.frame.stale)
    first = visitor.cursor.run
    visitor.finish(replace(SMALL, own_order="8 7 6 5 4 3 2 1 0"))
    assert drawn[-1].run is visitor.cursor.run is not first
    old = [frame.reading for frame in drawn if frame and frame.run is first and frame.reading]
    new = [frame.reading for frame in early + drawn if frame and frame.run is not first]
    assert old and new and not any(reading is old[-1] for reading in new)
