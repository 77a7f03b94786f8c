"""Questions: their answers, the marking, and what is hidden while they are open."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from explorer.pages.lessons.exercises import exercise_of
from explorer.pages.lessons.file import load_lessons
from explorer.pages.lessons.lesson import Question
from explorer.pages.lessons.runs import LessonRuns
from explorer.pages.lessons.state import Course
from explorer.pages.lessons.text import paragraphs
from explorer.render.palette import LIGHT
from explorer.render.scene import Size
from explorer.session.frame import Frame, UserSelection
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS
from explorer.views.sentence import sentence
from tests.explorer.runs import card

FOLDER = Path(__file__).parents[1] / "own-lessons"
LESSON = load_lessons(FOLDER)[-1]
CHOICE, MOVE, NUMBER, ORDER = (LESSON.slides[page] for page in LESSON.questions)
# Σ_a Π Σ_leaf f(a, leaf), by hand.
Z = 4 * 91 * 3 + 3 * 91 * 4


@pytest.fixture(scope="module")
def computed():
    return LessonRuns.computed(LESSON)


@pytest.fixture
def runs(computed):
    return computed.of((0,))


def on_screen(frame, rows):
    """All words and numbers above and in the views, tips included."""
    names = [name for row in rows for name in row]
    scenes = (draw(frame, Size(400, 400), LIGHT) for n in names if (draw := VIEWS[n].scene))
    tips = [spot.tip for scene in scenes for spot in scene.spots]
    return " ".join([readout_html(frame), sentence(frame), *(card(frame, n) for n in names), *tips])


def test_a_choices_answer_follows_the_switch(computed):
    assert [exercise_of(CHOICE, computed.of((k,))).answer for k in (0, 1)] == ["No", "Yes"]
    assert computed.of((0,))["plain"] is computed.of((1,))["plain"]


def test_each_kind_marks_right_wrong_and_nonsense(runs):
    replies = {
        CHOICE: {"2": True, "1": False, "3": None},
        MOVE: {"2": True, "3": False, "": None},
        NUMBER: {f"{Z}": True, f"{Z - 1.9}": True, f"{Z + 2.1}": False, "nan": None},
        ORDER: {"3 2 0 1": True, "1 0 2 3": False, "1 2 3": None, "1 1 2 3": None},
    }
    for slide, wanted in replies.items():
        marks = {reply: exercise_of(slide, runs).mark(reply) for reply in wanted}
        assert {reply: mark and mark[0] for reply, mark in marks.items()} == wanted


def test_elimination_has_a_step_for_each_bucket_and_its_answer_at_the_last(runs):
    run = runs["plain"]
    shown = [on_screen(Frame(run, i), [["blackboard", "algorithm"]]) for i in range(run.last + 1)]
    assert [run.model.names[run.trace[i].bucket] for i in run.bucket_ends] == list("bcda")
    assert [f">{Z}<" in text for text in shown] == [False] * 4 + [True] * 2
    assert [f"{run.exact:.3f}" in text for text in shown] == [False] * 4 + [True] * 2


def test_an_open_question_shows_no_result_score_or_choice(runs):
    every = [list(VIEWS)]
    number = exercise_of(NUMBER, runs)
    assert f">{Z}<" in on_screen(number.asked, every)
    assert not re.search(f"{Z}|{runs['plain'].exact:.2f}", on_screen(number.frame(), every))
    move = exercise_of(MOVE, runs)
    telling = rf"✓|highest|{move.asked.step.chosen.score:.3f}|{runs['main'].exact:.3f}"
    assert re.search(telling, on_screen(move.asked, every))
    assert not re.search(telling, on_screen(move.frame(), every))
    assert move.frame().run.last == move.asked.index and move.options == ["b", "c", "d"]
    order = exercise_of(ORDER, runs)
    assert order.views == (("model",),) and order.frame().graph.order == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("{gap}", ["join graph"]),
        ("{regions}", ["bounds"]),
        ("{gap at end}", ["join graph", "bounds"]),
    ],
)
def test_a_view_that_shows_the_answer_is_left_out(runs, answer, left):
    slide = replace(MOVE, views=(("join graph", "bounds"),), question=Question("number", answer))
    assert exercise_of(slide, runs).views == (tuple(left),)


def test_negative_scores_have_bars_to_the_left_of_zero(runs):
    frame = exercise_of(MOVE, runs).asked
    scores = zip(frame.step.candidates, (3.0, 0.0, -1.0), strict=True)
    step = replace(frame.step, candidates=tuple(c._replace(score=s) for c, s in scores))
    run = exercise_of(MOVE, runs).frame().run
    run.trace.steps[-1] = step
    bars = re.findall(r'class="(bar[^"]*)" style="(.*?)"', card(Frame(run, run.last), "candidates"))
    assert bars[0] == ("bar", "width: 75.0%; margin-left: 25.0%")
    assert bars[2] == ("bar negative", "width: 25.0%")


def test_prices_stay_text():
    assert paragraphs(r"$5 or $6, \$x\$", CHOICE, str) == "<p>$5 or $6, $x$</p>"


def test_an_address_gives_the_same_place_and_replies_tick_the_lesson(visitor):
    course = Course(visitor, [LESSON])
    query = {"lesson": "four-kinds", "lesson.page": "1", "lesson.ibound": "3", "lesson.step": "5"}
    course.visit(query)
    assert course.query == query
    visitor.wait_until(lambda: course.position)
    assert (course.query, visitor.cursor.index, visitor.cursor.run.settings.ibound) == (query, 5, 3)
    for page, clicks, reply in zip(
        LESSON.questions, ([], [2], [], [1, 1, 2, 3, 0]), ("1", "", "7", ""), strict=True
    ):
        course.turn(page)
        for variable in clicks:
            course.select(UserSelection(variable))
        assert course.done == []
        course.reply(reply or " ".join(map(str, course.picks)))
        assert course.page == page + 1
    assert course.done == [0]
    course.visit({"lesson": "gone"})
    assert course.listing and "'gone'" in course.note


def test_the_list_gets_every_mistake_without_a_lesson_being_opened(visitor, tmp_path):
    text = (FOLDER / "four-kinds.toml").read_text("utf-8")
    (tmp_path / "a.toml").write_text(text.replace("[gap]", "[gapp]").replace("Which", "{gup}"))
    (tmp_path / "b.toml").write_text(text.replace("choice 1", "choice 9"), "utf-16")
    (tmp_path / "._b.toml").write_bytes(b"\0\5")
    course = Course(visitor, load_lessons(tmp_path)[len(load_lessons()) :])
    course.resume()
    visitor.wait_until(lambda: 1 in course.mistakes)
    first, second = course.mistakes[0].splitlines()
    assert "page 1" in first and "Did you mean 'gap'" in first and "page 3" in second
    assert "page 3 (“Which move?”): The run has no choice 9" in course.mistakes[1]
    assert len(course.lessons) == 2
