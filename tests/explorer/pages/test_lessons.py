"""What the lessons claim, held against the engine, and what a bad lesson file is told."""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from engine import InputError, Kind, Step
from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from explorer.pages.lessons.exercises import check_lesson, exercise_of
from explorer.pages.lessons.file import load_lessons
from explorer.pages.lessons.lesson import Broken, Lesson
from explorer.pages.lessons.places import find_place
from explorer.pages.lessons.runs import LessonRuns
from explorer.pages.lessons.text import paragraphs, values_of
from explorer.session.run import Run
from tests.explorer.servers import ROOT

LESSONS = load_lessons()
# The manual's example, so that it is known to work.
MANUAL = (ROOT / "docs/reference/lessons.md").read_text("utf-8")
SAMPLE = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[0]


def checked(lesson: Lesson | Broken) -> dict[str, Run]:
    if isinstance(lesson, Broken):
        raise InputError(lesson.error)
    check_lesson(lesson, runs := LessonRuns.computed(lesson))
    return runs.of(lesson.first_variant)


@cache
def runs_of(number: int) -> dict[str, Run]:
    return checked(LESSONS[number - 1])


def at(run: Run, place: str = "end") -> Step:
    return run.trace[find_place(run, place)]


def gap(run: Run, place: str = "end") -> float:
    return at(run, place).upper - at(run, place).lower


def chosen(run: Run) -> str:
    return run.model.names[at(run, "choice 1").chosen.move.variable]


def answer(number: int) -> str:
    """That of the lesson's last question with choices."""
    slides = [s for s in LESSONS[number - 1].slides if s.question and s.question.choices]
    return exercise_of(slides[-1], runs_of(number)).answer


def test_there_are_nine_and_all_their_places_values_and_terms_exist() -> None:
    assert [bool(runs_of(n)) for n in range(1, len(LESSONS) + 1)] == [True] * 9


def test_a_max_and_a_sum_choose_differently_and_only_the_max_closes_its_gap() -> None:
    runs = runs_of(9)
    table = np.exp(runs["max"].model.factors[0].table)
    values = [runs[name].exact for name in ("sum", "max", "over-a")]
    assert np.exp(values) == pytest.approx([table.sum(), table.max(), table.sum(1).max()])
    assert [runs[n].trace.assignment_at(-1) for n in ("max", "over-a")] == [(0, 0), (1, None)]
    grid = runs["grid-max"]
    assert len(grid.trace.graph_at(-1).regions) > 16 and answer(9) == "Yes"
    assert at(grid, "start").lower < at(grid).lower == pytest.approx(grid.exact)
    assert runs["corners"].trace.order.width > grid.trace.order.width


def test_a_wider_beam_and_a_tighter_heuristic_narrow_the_gap() -> None:
    ends = {name: at(run) for name, run in runs_of(8).items()}
    gaps = [ends[n].best_upper - ends[n].best_lower for n in ("loose", "plain", "narrow", "main")]
    assert gaps == sorted(gaps, reverse=True) and gaps[-1] > 1
    wide = runs_of(8)["wide"]
    assert (wide.search.lower, wide.search.upper) == pytest.approx([wide.exact] * 2)
    assert wide.search.width == 2**wide.trace.order.width and answer(8) == "Nothing"


def test_the_order_changes_the_cost_and_not_the_value() -> None:
    corner, middle, *_ = runs_of(1).values()
    for run in (corner, middle):
        assert [at(run).lower, at(run).upper] == pytest.approx([corner.exact] * 2)
        assert len(run.trace.graph_at(run.last).regions) == len(run.model.domains)
    assert [r.scope for r in corner.trace.graph_at(corner.last).bucket(0)] == [(0, 3, 1)]
    assert corner.trace.order.width < middle.trace.order.width
    assert at(corner).entries < at(middle).entries and "tables grow" in answer(1)


def test_a_split_takes_the_maximum_and_the_minimum_of_f() -> None:
    runs = runs_of(2)
    g, f = (np.exp(factor.table) for factor in runs["split"].model.factors)
    bounds = np.exp([at(runs["split"]).lower, at(runs["split"]).upper])
    assert bounds == pytest.approx([f.min(0).sum() * g.sum(), f.max(0).sum() * g.sum()])
    assert gap(runs["flat"]) == pytest.approx(0, abs=1e-9) and answer(2) == "It closes"


def test_weights_and_rounds_narrow_the_gap_but_do_not_close_it() -> None:
    classic, weighted, long, _ = runs_of(3).values()
    assert gap(classic) > gap(weighted, "start") > gap(weighted) > gap(long) > 0.1
    assert gap(long, "round 200") == pytest.approx(gap(long), abs=1e-3) and "stuck" in answer(3)
    assert at(long).entries == at(classic).entries


def test_zeros_ruin_a_split_lower_bound_until_a_state_is_dropped() -> None:
    plain, drop, whole = runs_of(4).values()
    assert {step.lower for step in plain.trace} == {-math.inf}
    one_state = [sum(f.table[state, state] for f in drop.model.factors) for state in (0, 1)]
    assert np.logaddexp(*one_state) == pytest.approx(drop.exact)
    assert min(abs(at(drop).lower - term) for term in one_state) < 1e-6
    assert at(whole, "move 1").lower == pytest.approx(whole.exact) and "exactly" in answer(4)


def test_adding_the_correlated_variable_closes_the_gap() -> None:
    strong, weak, mi, other = runs_of(5).values()
    assert gap(strong) > 10 * gap(weak)
    assert chosen(mi) == "x2" != chosen(other)
    assert len(at(mi, "bucket x1").weights) == len(at(other, "bucket x1").weights) == 2
    assert gap(mi) < 1e-3 and gap(other) > 0.3 and answer(5) == "Almost at zero"


def test_the_full_algorithm_is_exact_at_the_width() -> None:
    main, wider, _ = runs_of(6).values()
    moved = [main.trace[index].bucket for index in main.indices[Kind.MOVE]]
    assert set(moved[:4]) == {0, 3, 12, 15} and moved[4] not in moved[:4]
    assert all(step.lower <= main.exact <= step.upper for step in main.trace)
    assert gap(main) > 0.1 and wider.settings.ibound == main.trace.order.width
    assert gap(wider) == pytest.approx(0, abs=1e-9) and answer(6) == "Nothing"


def test_the_estimate_of_mi_misses_the_best_move_and_the_true_mi_finds_it() -> None:
    mi, tried, true, patient, default = runs_of(7).values()
    assert chosen(mi) != chosen(tried) == chosen(true) == chosen(patient) == chosen(default)
    assert "the estimate fails" in answer(7)
    assert at(mi, "choice 1").chosen.score < 0.01 < 0.3 < at(true, "choice 1").chosen.score
    assert at(mi, "choice 1").weights == at(tried, "choice 1").weights
    assert gap(mi) > 2 * max(gap(tried), gap(true))
    assert at(default, "choice 1").chosen.score > 0.1


def test_the_picked_moves_are_those_of_the_strongest_edges_as_the_texts_say() -> None:
    for number in (5, 6, 7):
        (slide,) = (
            s for s in LESSONS[number - 1].slides if s.question and s.question.kind == "move"
        )
        exercise = exercise_of(slide, runs_of(number))
        edges = exercise.asked.run.graph_layout.couplings[exercise.asked.step.bucket]
        strongest = max(edges.keys() & exercise.by_variable, key=lambda v: edges[v].strength)
        assert exercise.right == [exercise.by_variable[strongest]]


def test_a_teachers_lesson_follows_ours_and_its_text_stays_text(tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text(SAMPLE, encoding="utf-8")
    *ours, lesson = load_lessons(tmp_path)
    runs = checked(lesson)
    html = paragraphs("<i>{upper at end}</i> {a, b}", lesson.slides[0], values_of(runs))
    assert len(ours) == len(LESSONS) and "<i>" not in html and "{a, b}" in html
    assert f">{bound_text(at(runs['narrow']).upper, Side.UPPER)}<" in html
    assert "cannot be read" in load_lessons(tmp_path / "missing")[-1].error


def test_a_lessons_run_may_clamp(tmp_path: Path) -> None:
    clamped = SAMPLE.replace("ibound = 1", 'side = "lower", clamp = [[5, 1]]')
    (tmp_path / "own.toml").write_text(clamped, "utf-8")
    assert checked(load_lessons(tmp_path)[-1])["narrow"].settings.clamp == ((5, 1),)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("[model]", "[model", "not valid TOML.*line"),
        ("title =", "titel =", "no key 'titel'. Did you mean 'title'"),
        ("rows = 4", 'rows = "four"', r"In \[model\]: rows needs a whole number, not 'four'"),
        ("grid = {", 'files = ["no.uai"] #', "no.uai cannot be read"),
        ("grid = {", 'factors = [{scope = ["a"], table = [[1]]}] #', "one axis per variable"),
        ("ibound = 1", "ibound = 0", r"In \[runs.narrow\]: The i-bound must be"),
        ("ibound = 1", 'strategy = "best"', "no strategy 'best'"),
        ("ibound = 1", 'strategy = ["mi"]', "strategy is given by its name"),
        ("rows = 4", 'torus = "no", rows = 4', "torus needs true or false, not 'no'"),
        ("grid = {", r'files = ["\u0000"] #', "no file's name"),
        ("ibound = 1", 'time = "long"', "time needs a number, not 'long'"),
        ('run = "wide"', 'run = "broad"', "In the reveal of page 2 .*: There is no run 'broad'"),
        ('at = "end"', 'at = "finish"', "In page 1 .“At i-bound.*: 'finish' is no place"),
        ('at = "end"', 'at = "move 99"', "In page 1 .*: The run has no move 99"),
        ('"bounds"', '"plot"', "no view 'plot'"),
        (
            "{gap of wide} > {gap}",
            "{gap of wide} > 0",
            "choices 1 and 2 does. Here {gap of wide} is",
        ),
        ("{gap of wide} > {gap}", "{gap} is large", "is no condition"),
        ('ask = "number"', 'ask = "numbr"', "Did you mean 'number'"),
        ('"{width}"', "4", "The answer comes from a run"),
        ('"{width}"', '"{strategy}"', "no finite number"),
        ('ask = "number"', 'ask = "move"', "must be {chosen}"),
        ('ask = "number"', 'ask = "order"', "2 to 10 variables, and this model has 16"),
        ('ask = "number"', 'tolerance = "much"\nask = "number"', "'tolerance' must be a number"),
        ("[2, 3]", "[0, 3]", r"In \[runs.wide\]: The i-bound must be"),
        ("[2, 3]", "[3]", "two or more different values"),
        ("{gap}", "{message for x0=0}", "has no such entry. Write {message for x"),
        ("{gap}", r"$\sum_a f$", "single quotes"),
        ("{gap}", "{gapp}", "no value 'gapp'"),
        ("{gap}", "{chosen}", "Only a choice or a move"),
        ("[gap]", "[chasm]", "no term 'chasm'"),
    ],
)
def test_a_mistake_is_named(tmp_path: Path, right: str, wrong: str, message: str) -> None:
    assert right in SAMPLE
    (tmp_path / "mine.toml").write_text(SAMPLE.replace(right, wrong, 1), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        checked(load_lessons(tmp_path)[-1])
