"""Sentences, tables and pictures, with no browser."""

import re
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pytest

from engine import STRATEGIES, Factor, GridSpec, Kind, Model, Settings, generate_grid
from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from explorer.export.frames import ExportedFrames
from explorer.render.formatting import amount
from explorer.render.palette import LIGHT
from explorer.render.scene import Size
from explorer.session.examples import EXAMPLES, Example
from explorer.session.frame import Frame, UserSelection
from explorer.session.request import LECTURE, Request
from explorer.session.run import Run
from explorer.session.sources import Subject, from_grid
from explorer.views.bounds import BoundsPlot
from explorer.views.join_graph.picture import join_graph_scene
from explorer.views.model.picture import model_scene
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS
from explorer.views.sentence import sentence
from tests.explorer.runs import card, computed, frames

SIZE = Size(380, 330)
GRID = Request(partial(from_grid, GridSpec(rows=4, columns=4, coupling=1.5)))
TABLES = (readout_html, *(partial(card, view=name) for name in VIEWS))
AWKWARD = {
    "all observed": Model((2,), (Factor((0,), np.zeros(2)),), evidence={0: 1}),
    "no factor": Model((2, 3), ()),
    "impossible": Model((2, 2), (Factor((0, 1), np.full((2, 2), -np.inf)),)),
    "one wide factor": Model((2,) * 7, (Factor(tuple(range(7)), np.zeros((2,) * 7)),)),
    "hub": Model((2,) * 50, tuple(Factor((0, v), np.eye(2)) for v in range(1, 50))),
}


def run_of(model: Model, title: str = "model", **settings: object) -> Run:
    return computed(Request(partial(Subject, title, model), replace(LECTURE, **settings)))


def assert_readable(frame: Frame) -> None:
    """Each view has something to say, and what can be clicked is inside its picture and apart."""
    assert sentence(frame).endswith(".") and "nan" not in sentence(frame).split()
    assert all(write(frame) for write in TABLES)
    assert card(Frame(frame.run, frame.index), "algorithm").count('class="lit"') == 1
    for draw in (model_scene, join_graph_scene):
        spots = draw(frame, SIZE, LIGHT).spots
        assert all(0 <= s.x <= SIZE.width and 0 <= s.y <= SIZE.height for s in spots)
    boxes = [spot for spot in spots if spot.region >= 0]
    for a, b in combinations(boxes, 2):
        assert abs(a.x - b.x) >= a.width or abs(a.y - b.y) >= a.height


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
@pytest.mark.slow
def test_every_example_draws(example: Example) -> None:
    # Rounds change no picture, and are most of a large example's time.
    settings = replace(example.request.settings, move_rounds=0)
    run = computed(replace(example.request, settings=settings))
    assert run.trace[run.opening].kind is Kind.SELECT
    for frame in frames(run, 6):
        assert_readable(frame)
        assert_readable(replace(frame, selection=UserSelection(region=min(run.regions))))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.slow
def test_every_strategy_draws(strategy: str) -> None:
    for frame in frames(computed(replace(GRID, settings=replace(LECTURE, strategy=strategy))), 20):
        assert_readable(frame)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.slow
def test_awkward_models_draw(name: str) -> None:
    model = AWKWARD[name]
    for frame in frames(run_of(model, order=model.free), 6):
        assert_readable(frame)


def test_a_merge_too_large_to_score_is_put_down_to_memory_and_not_the_ibound() -> None:
    source = partial(from_grid, GridSpec("potts", rows=4, columns=4, states=6))
    run = computed(Request(source, Settings(4, "scope", memory=400_000)))
    split = [i for i in run.indices[Kind.SETTLE] if len(run.trace[i].weights) > 1]
    assert split and not run.trace[split[0]].candidates
    assert sentence(Frame(run, split[0])).endswith("no further move fits the memory limit.")
    assert "the memory limit ruled out some moves" in sentence(Frame(run, len(run.trace) - 1))


def test_sentences_carry_the_steps_own_numbers() -> None:
    run = computed(GRID)
    for index, step in enumerate(run.trace):
        text = sentence(Frame(run, index))
        if step.kind is Kind.SELECT:
            assert f"has {len(step.weights)} mini-buckets" in text
            assert f"and x{step.chosen.move.variable} " in text
            assert amount(step.chosen.score) in text
        elif step.kind is Kind.SETTLE:
            assert ("stays split" in text) == (len(step.weights) > 1)
        elif step.kind is Kind.RESTART:
            rise = amount(step.lower - run.trace[index - 1].lower)
            assert (
                f"One wins, and the bound rises by {rise} to {bound_text(step.lower, Side.LOWER)}"
                in text
            )
        else:
            assert bound_text(step.lower, Side.LOWER) in text
            assert bound_text(step.upper, Side.UPPER) in text
            if (
                index
                and step.kind is not Kind.END
                and step.upper < run.trace[index - 1].upper - 1e-6
            ):
                assert f"falls by {amount(run.trace[index - 1].upper - step.upper)}" in text


def test_a_tie_is_named_with_the_rule_that_broke_it() -> None:
    # Each edge is stronger than the last, but only by rounding.
    edges = (Factor((0, v), np.eye(2) * (1 + v * 1e-12)) for v in (1, 2, 3))
    run = run_of(Model((2,) * 4, tuple(edges)), order=(0, 1, 2, 3))
    text = sentence(Frame(run, run.first_choice))
    assert "x1 ties with 2 others for the highest" in text
    assert "A tie goes to the variable that is eliminated first" in text


def test_a_restart_is_lit_and_marked_and_says_when_it_gains_nothing() -> None:
    run = computed(GRID)
    (index,) = run.indices[Kind.RESTART]
    frame = Frame(run, index)
    assert re.search(r'class="lit"[^>]*>restart the lower', card(frame, "algorithm"))
    (mark,) = (s for s in BoundsPlot()(frame, LIGHT).series if s.name == "restart")
    assert (mark.columns["x"], mark.columns["lower"]) == ([frame.step.rounds], [frame.step.lower])
    assert ExportedFrames([run]).data["runs"][0]["restarts"] == [index]
    run.trace.steps[index] = replace(frame.step, lower=frame.previous.lower)
    assert "Neither wins, so the bound stays at" in sentence(Frame(run, index))


@pytest.mark.parametrize(
    ("settings", "whose"),
    [
        ({}, "upper bound&#x27;s beliefs at weight 1."),
        ({"start": "thesis"}, "lower bound&#x27;s beliefs."),
        ({"beliefs": "upper"}, "upper bound&#x27;s beliefs."),
        ({"strategy": "merge-score"}, "upper bound&#x27;s beliefs."),
    ],
)
def test_the_candidates_say_whose_beliefs_scored_them(settings, whose) -> None:
    run = computed(replace(GRID, settings=replace(LECTURE, **settings)))
    assert whose in card(Frame(run, run.first_choice), "candidates")


def test_a_move_that_names_only_scopes_is_described_by_them() -> None:
    run = computed(GRID)
    index = run.indices[Kind.MOVE][0]
    step = run.trace[index]
    chosen = step.chosen._replace(move=replace(step.chosen.move, variable=None))
    run.trace.steps[index] = replace(step, chosen=chosen, candidates=(chosen,))
    frame = Frame(run, index)
    assert_readable(frame)
    assert ", ".join(f"x{v}" for v in chosen.move.scopes[0]) in sentence(frame)


def test_a_step_of_an_unknown_kind_still_gives_its_bounds() -> None:
    run = computed(GRID)
    run.trace.steps[3] = step = replace(run.trace[3], kind="repair")
    text = sentence(Frame(run, 3))
    assert "repair" in text and bound_text(step.upper, Side.UPPER) in text


def test_a_region_keeps_its_slot_to_itself() -> None:
    run = computed(GRID)
    for index in run.indices[Kind.MOVE]:
        regions = run.trace.graph_at(index).regions.values()
        assert len({(region.bucket, run.slots[region.id]) for region in regions}) == len(regions)


def test_names_from_files_stay_text() -> None:
    model = generate_grid(GridSpec(rows=2, columns=2))
    run = run_of(replace(model, names=tuple(f'"><u>{v}' for v in range(4))), title="<u>")
    html = "".join(write(frame) for frame in frames(run) for write in TABLES)
    assert "&lt;u&gt;" in html and "<u>" not in html


@pytest.mark.parametrize(
    ("value", "text"),
    [(3.0, "3"), (-0.25, "−0.250"), (0.00452, "0.00452"), (2e-7, "2.0e−07"), (-np.inf, "−∞")],
)
def test_small_amounts_keep_their_digits(value: float, text: str) -> None:
    assert amount(value) == text
