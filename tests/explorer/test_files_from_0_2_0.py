"""Links, lessons and run files that version 0.2.0 made open whole.

Never write the files in `from-0.2.0` again: they stand for those that users have kept. Beside each
link lie the settings and the ln Z that 0.2.0 read from it.
"""

import json
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from engine import Kind, Settings, exact, record
from engine.formats.files import File
from explorer.pages.lessons.file import load_lessons
from explorer.session.examples import EXAMPLES
from explorer.session.link import parse_query, read_link
from tests.explorer.pages.test_lessons import checked

FOLDER = Path(__file__).with_name("from-0.2.0")
LINKS = json.loads((FOLDER / "links.json").read_text("utf-8"))


@pytest.mark.parametrize("old", LINKS, ids=lambda old: old["query"][:40])
def test_a_link_gives_the_same_model_settings_and_step(old):
    link = read_link(parse_query(old["query"]), EXAMPLES)
    subject = link.request.source()
    assert (link.problems, link.step, subject.notes) == ((), 7, ())
    if link.request.settings.moves:
        assert any(step.by_user for step in record(subject.model, **vars(link.request.settings)))
    # A link names no default. The start `thesis` is the cold start and lower beliefs of 0.2.0.
    as_then = read_link(parse_query(old["query"] + "&start=thesis"), EXAMPLES).request
    assert replace(as_then.settings, start=Settings.start) == link.request.settings
    then = replace(
        as_then.settings_for(subject.model), start="cold", beliefs=as_then.settings.belief_kind
    )
    # The default reach was `by-size`, which differs only on large or dense models.
    then = replace(then, reach="by-size") if then.reach == Settings.reach else then
    settings = json.loads(msgspec.json.encode(then, enc_hook=int))
    assert {name: settings[name] for name in old["settings"]} == old["settings"]
    if old["ln_z"] is not None:
        assert exact(subject.model).ln_z == pytest.approx(old["ln_z"], abs=1e-9)


def test_the_lessons_run_and_pass_their_checks():
    lessons = load_lessons(FOLDER / "lessons")[len(load_lessons()) :]
    assert [list(checked(lesson)) for lesson in lessons] == [
        ["plain", "drop", "whole"],
        ["mi", "tried", "true", "patient"],
        ["narrow", "wide"],
    ]
    assert [len(lesson.slides) for lesson in lessons] == [5, 4, 3]


def test_a_run_file_opens_with_every_step_of_its_branch(visitor):
    visitor.runs.open_file(File.read(FOLDER / "branched.run"))
    visitor.settle()
    assert visitor.notice is None
    assert [run.name for run in visitor.runs.all] == ["mi", "branch"]
    assert any(step.by_user for step in visitor.runs.all[1].trace)
    for run in visitor.runs.all:
        again = record(run.model, **vars(run.settings))
        assert [step.kind for step in run.trace] == [step.kind for step in again]
        # Rounds after a move have improved since. The file keeps the numbers that it recorded.
        for step, new in zip(run.trace.steps[: run.indices[Kind.MOVE][0] + 1], again, strict=False):
            assert (step.lower, step.upper) == pytest.approx((new.lower, new.upper))
        assert (run.trace[-1].lower, run.trace[-1].upper) == (9.21563463629002, 9.285989882832371)
