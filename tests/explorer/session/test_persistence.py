"""Links, kept work, downloads and the builder, without a browser."""

import math
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, InputError, LimitError, Move, exact, generate_grid
from engine.formats.files import File, parse_files
from engine.model.edits import Edit, Verb, edit_model
from explorer.export.outputs import model_download
from explorer.export.subjects import recorded
from explorer.pages.build.editor import editor_html
from explorer.pages.build.numbers import entry_text, typed_edit
from explorer.pages.build.state import Builder
from explorer.pages.explore.files import Files
from explorer.session import tab_storage
from explorer.session.commands import Place
from explorer.session.examples import EXAMPLES
from explorer.session.link import MAX_QUERY, Link, format_query, parse_query, read_link, write_link
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Subject, edited, from_grid
from tests.explorer.runs import computed
from tests.explorer.visitors import Visitor

SPEC = GridSpec(rows=3, columns=3, seed=2)
SMALL = Request(partial(from_grid, SPEC))
MODEL = generate_grid(SPEC)


def read(text: str) -> Link:
    return read_link(parse_query(text), EXAMPLES)


def test_a_link_gives_back_the_model_its_edits_and_every_setting() -> None:
    spec = GridSpec("potts", 2, 4, 7, 0.1 + 0.2, 1e-7, True, 3, 0.1, True)
    edits = (Edit(Verb.TABLE, (1,), (-math.inf, 1e20, 1 / 3)), Edit(Verb.DELETE, (0, 1)))
    moves = ((2, Move(0, ((0, 1), (0, 4)), 4)),)
    settings = replace(LECTURE, ibound=None, order=(3, 1), time=0.5, move_rounds=None, moves=moves)
    query = write_link(edited(partial(from_grid, spec), edits), settings, EXAMPLES)
    link = read(format_query(query | {"step": "12"}))
    subject = link.request.source()
    assert (subject.origin, subject.edits, link.request.settings) == (spec, edits, settings)
    assert (link.step, link.problems) == (12, ())


def test_a_link_to_an_example_can_overrule_its_settings() -> None:
    for example in EXAMPLES:
        request = read(
            format_query(write_link(example.request.source(), LECTURE, EXAMPLES))
        ).request
        assert request == Request(example.request.source, LECTURE)


@pytest.mark.parametrize(
    "bad",
    [
        *("ibound=0", "ibound=two", "strategy=none", "time=nan", "moves=[[1", "order=[1.5]"),
        *("step=-1", "grid_zeros=2", "grid_kind=", "colour=red", "edits=melt:1"),
        "moves=" + "[" * 3000,
    ],
    ids=lambda bad: bad[:14],
)
def test_one_bad_value_leaves_the_others(bad: str) -> None:
    link = read(f"?grid=3x3&{bad}&grid_seed=2&seed=9")
    assert (link.origin, link.request.settings) == (SPEC, replace(LECTURE, seed=9))
    assert len(link.problems) == 1 and bad.split("=")[0] in link.problems[0]


@pytest.mark.parametrize(
    "model", ["grid=200x200", "grid=99999999999x99999999999", "example=star.uai", "model=star.uai"]
)
def test_a_huge_grid_or_a_file_is_refused_before_any_work(model: str) -> None:
    link = read(f"{model}&seed=9")
    assert link.request.source is EXAMPLES[0].request.source and link.request.settings.seed == 9
    assert model[:12] in link.problems[0]


def test_what_is_too_long_for_a_link_is_left_to_the_browser() -> None:
    subject = edited(SMALL.source, (Edit(Verb.FIELD, (0,), (1 / 3,)),) * 300)
    query = write_link(subject, replace(LECTURE, order=tuple(range(2000))), EXAMPLES)
    assert query == {"model": "kept", "settings": "kept"} and len(format_query(query)) < MAX_QUERY


def test_kept_runs_come_back_with_or_without_their_steps(
    visitor: Visitor, monkeypatch: pytest.MonkeyPatch
) -> None:
    runs = [computed(SMALL), computed(replace(SMALL, settings=replace(LECTURE, strategy="scope")))]
    ((full, whole),) = tab_storage.compute_kept(recorded(runs))
    monkeypatch.setattr(tab_storage, "MAX_KEPT_BYTES", len(full) // 2)
    ((short, also_whole),) = tab_storage.compute_kept(recorded(runs))
    assert whole and not also_whole
    for text in (full, short):
        visitor.runs.restore(text, None, Place(1, 17))
        visitor.settle()
        assert [run.trace.steps for run in visitor.runs.all] == [run.trace.steps for run in runs]
        assert (visitor.cursor.run, visitor.cursor.index) == (visitor.runs.all[1], 17)
    visitor.runs.restore(full[:200], None, Place())
    visitor.settle()
    assert "damaged" in visitor.notice.text and len(visitor.runs.all) == 2
    monkeypatch.setattr(tab_storage, "MAX_KEPT_BYTES", 10)
    with pytest.raises(LimitError):
        list(tab_storage.compute_kept(recorded(runs)))


def test_a_paused_request_is_taken_up_at_its_step(visitor: Visitor) -> None:
    visitor.runs.start(SMALL, Place(0, 9))
    visitor.pause()
    assert visitor.runs.paused and visitor.runs.status is None
    visitor.runs.resume()
    visitor.settle()
    assert visitor.cursor.run.finished and visitor.cursor.index == 9


def test_quick_changes_add_up_and_are_undone_in_turn(visitor: Visitor) -> None:
    builder = Builder(visitor)
    visitor.finish(SMALL)
    edits = (Edit(Verb.OBSERVE, (0,), (1,)), Edit(Verb.RELEASE, (0,)))
    builder.edit(edits[0])
    visitor.settle()
    builder.pick(4)
    builder.pick(2)
    builder.edit(edits[1])
    visitor.settle()
    assert visitor.cursor.run.subject.edits == edits and visitor.cursor.run.trace.order.variables[
        :2
    ] == (4, 2)
    for _ in range(2):
        builder.undo()
    visitor.settle()
    assert visitor.cursor.run.model.evidence == {0: 1} and builder.picked == (4,)
    with pytest.raises(InputError):
        builder.pick(0)
    builder.undo()
    builder.undo()
    visitor.settle()
    assert visitor.cursor.run.trace.steps == computed(SMALL).trace.steps and not builder.can_undo


def test_a_removal_keeps_the_order_and_a_drawn_model_keeps_its_names_in_a_link(
    visitor: Visitor,
) -> None:
    builder = Builder(visitor)
    visitor.finish(SMALL)
    builder.pick(4)
    builder.pick(2)
    builder.edit(Edit(Verb.REMOVE, (3,)))
    visitor.settle()
    run = visitor.cursor.run
    assert [run.model.names[v] for v in run.trace.order.variables[:2]] == ["x4", "x2"]
    assert builder.picked == (3, 2)
    builder.clear()
    builder.edit(Edit(Verb.ADD, (), (0, 0), (name := "a:b;c,d %20&é",)))
    builder.edit(Edit(Verb.PLACE, (0,), (1, 1)), Edit(Verb.PLACE, (0,), (0.25, 1)))
    visitor.settle()
    run = visitor.cursor.run
    subject = read(format_query(write_link(run.subject, run.settings, EXAMPLES))).request.source()
    assert (subject.model.names, subject.model.positions) == ((name,), ((0.25, 1),))
    assert [edit.verb for edit in subject.edits] == [Verb.CLEAR, Verb.ADD, Verb.PLACE]
    for _ in range(3):
        builder.undo()
    visitor.settle()
    assert len(visitor.cursor.run.model.names) == 8


def test_typed_entries_keep_their_digits_and_names_stay_text() -> None:
    first, _ = MODEL.factors[0].table
    edit = typed_edit(MODEL, Verb.TABLE, (0,), [entry_text(first), "e^900"])
    assert edit.values == (first, 900) and entry_text(900) == "e^900"
    for text in ("-1", "", "nan"):
        with pytest.raises(InputError):
            typed_edit(MODEL, Verb.TABLE, (0,), [text, "1"])
    model = replace(MODEL, names=("<img>", *MODEL.names[1:]))
    named = computed(Request(partial(Subject, "", model)))
    assert "<img" not in editor_html(named, (0,)) + editor_html(named, (0, 1))


def test_a_model_whose_entries_overflow_downloads_as_logs() -> None:
    model = edit_model(MODEL, [Edit(Verb.TABLE, (0,), (900, -math.inf))])
    download = model_download(model, "big")
    assert download.name == "big.LG"
    assert exact(parse_files(File(*download)).model).ln_z == exact(model).ln_z


def test_a_download_is_given_up_with_the_change_that_it_waited_for(session: Visitor) -> None:
    files = Files(None, session)
    session.runs.start(replace(SMALL, own_order="x99"))
    files.download(".uai")
    assert files.menu.busy
    session.settle()
    assert "'x99'" in session.notice.text and "Nothing was downloaded" in session.notice.text
    assert not files.menu.busy
