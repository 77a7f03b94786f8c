"""The pictures of the model and the join graph show what is there, and nothing else."""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from engine import GridSpec, Kind, Model, from_arrays, generate_grid, read_model
from explorer.export.figures import figure_svg
from explorer.render.camera import Camera
from explorer.render.palette import LIGHT
from explorer.render.scene import Size
from explorer.session.examples import EXAMPLES
from explorer.session.frame import Frame
from explorer.session.graph_layout import graph_layout
from explorer.session.request import LECTURE, Request
from explorer.session.routing import Router
from explorer.session.sources import Subject
from explorer.views.join_graph.picture import join_graph_scene
from explorer.views.join_graph.window import whole_size
from explorer.views.model.picture import model_scene
from explorer.views.model.window import model_window
from tests.explorer.runs import computed

MODELS = Path(__file__).parents[4] / "shared" / "models"
# The model's picture at 1280×720, a wide one, and the low one of Present.
CARD, WIDE, LOW = Size(343, 328), Size(900, 420, 1.5), Size(350, 215, 1.4)
QUICK = {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 0, "strategy": "scope"}


def run_of(model, **settings):
    settings = replace(LECTURE, **QUICK, **settings)
    return computed(Request(partial(Subject, "model", model), settings))


@cache
def named_run(name):
    for example in EXAMPLES:
        if example.title == name:
            request = example.request
            return computed(replace(request, settings=replace(request.settings, **QUICK)))
    if not (MODELS / name).exists():
        pytest.skip("needs ../shared/models")
    return run_of(read_model(MODELS / name))


def drawn_edges(scene):
    """Each edge as its points. Lines that join outside a node's centre are one edge."""
    centres, edges = {(spot.x, spot.y) for spot in scene.spots}, []
    for line in scene.lines:
        if edges and edges[-1][-1] == line[:2] and line[:2] not in centres:
            edges[-1].append(line[2:4])
        else:
            edges.append([line[:2], line[2:4]])
    return edges


def touched(scene, points, margin=0.0):
    """The variables whose nodes' rectangles the line through these points meets."""
    points = np.array(points)
    along = np.linspace(points[:-1], points[1:], 120).reshape(-1, 1, 2)
    nodes = np.array([spot[:4] for spot in scene.spots])
    inside = (abs(along - nodes[:, :2]) < nodes[:, 2:] / 2 + margin).all(2).any(0)
    return {scene.spots[row].variable for row in np.flatnonzero(inside)}


def ends_of(scene, points):
    """An arrow's line stops at its head, a little before the node."""

    def nearest(x, y):
        gaps = {
            s.variable: max(abs(x - s.x) - s.width / 2, abs(y - s.y) - s.height / 2)
            for s in scene.spots
        }
        return min(gaps, key=gaps.get)

    return {nearest(*points[0]), nearest(*points[-1])}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*(e.title for e in EXAMPLES), "alarm.bif", "child.bif"])
def test_no_edge_passes_under_a_node_that_it_does_not_join(name):
    run = named_run(name)
    moves = run.indices[Kind.MOVE]
    for index, size in ((0, WIDE), (moves[len(moves) // 2], CARD), (run.last, LOW)):
        scene = model_scene(Frame(run, index), size, LIGHT)
        edges = drawn_edges(scene)
        assert edges
        for points in edges:
            assert touched(scene, points) <= ends_of(scene, points)
        for a, b in combinations(scene.spots, 2):
            apart = abs(a.x - b.x) > (a.width + b.width) / 2
            assert apart or abs(a.y - b.y) > (a.height + b.height) / 2


@pytest.mark.parametrize("name", ["alarm.bif", "child.bif", "Noisy parity checks"])
def test_a_bayesian_network_is_whole_with_its_names_and_its_arrows_point_down(name):
    run = named_run(name)
    scene, model = model_scene(Frame(run, 0), CARD, LIGHT), run.model
    assert [label.text for label in scene.labels] == list(model.names)
    assert min(float(label.font_size.removesuffix("px")) for label in scene.labels) >= 9
    arrows = {(p, f.scope[-1]) for f in model.factors for p in f.scope[:-1]}
    assert all(scene.spots[parent].y < scene.spots[child].y for parent, child in arrows)
    drawn = [(*ends_of(scene, p[:1]), *ends_of(scene, p[-1:])) for p in drawn_edges(scene)]
    assert sorted(drawn) == sorted(arrows)
    assert sum(mark.shape == "triangle" for mark in scene.marks) == len(arrows)
    labels = join_graph_scene(Frame(run, run.opening), Size(470, 328), LIGHT).labels
    assert not any("…" in label.text for label in labels)


def test_only_a_bayesian_network_has_arrows():
    rows = [[0.9, 0.1], [0.3, 0.7]]
    network = [(["a"], [0.5, 0.5]), (["a", "b"], rows)]
    assert graph_layout(from_arrays(network)).arrows == {(0, 1)}
    assert not graph_layout(from_arrays([(["a"], [1, 2]), network[1]])).arrows
    assert not graph_layout(from_arrays([(["b", "a"], rows), network[1]])).arrows


def test_fill_in_edges_appear_as_elimination_makes_them():
    run = run_of(generate_grid(GridSpec(rows=2, columns=3)), order=(1, 0, 3, 4, 2, 5), ibound=5)

    def fill_in(index):
        scene = model_scene(Frame(run, index), CARD, LIGHT)
        pairs = {tuple(sorted(ends_of(scene, points))) for points in drawn_edges(scene)}
        return pairs - set(run.model.grid.edges())

    assert fill_in(0) == set()
    assert fill_in(run.bucket_ends[0]) == {(0, 2), (0, 4), (2, 4)}
    assert fill_in(run.last) == {(0, 2), (0, 4), (2, 4), (2, 3)}


def test_an_edge_finds_its_way_through_a_crowd():
    places = np.array([(x, y) for x in range(1, 8) for y in range(1, 8)]) * 35.0
    router = Router(places, np.full((49, 2), 13.0), np.array([280.0, 280.0]))
    paths = router.paths(edges := list(combinations(range(0, 49, 4), 2)))
    assert list(paths) == edges
    for edge, path in paths.items():
        along = np.linspace(path[:-1], path[1:], 100).reshape(-1, 1, 2)
        assert set(np.flatnonzero((abs(along - places) < 13).all(2).any(0))) == set(edge)


@pytest.mark.parametrize(("side", "shown"), [(2, 4), (10, 100)])
def test_a_grid_that_fits_is_whole_and_fills_the_card(side, shown):
    run = run_of(generate_grid(GridSpec(rows=side, columns=side)), ibound=1)
    scene = model_scene(Frame(run, 0), CARD, LIGHT)
    assert len(scene.spots) == shown and float(scene.labels[0].font_size[:-2]) >= 11
    assert scene.spots[-1].y - scene.spots[0].y + scene.spots[0].height > 0.8 * CARD.height


@pytest.mark.parametrize("name", ["5×5 Ising grid", "3×3 grid, centre first", "Petersen graph"])
def test_a_small_model_has_large_names_in_a_low_card(name):
    scene = model_scene(Frame(run := named_run(name), 0), LOW, LIGHT)
    assert len(scene.spots) == len(run.model.names)
    assert float(scene.labels[0].font_size[:-2]) >= 12.5


def test_a_large_grid_has_a_readable_window_and_can_be_seen_whole():
    frame = Frame(run := named_run("20×20 Ising grid"), run.opening)
    window = model_scene(frame, CARD, LIGHT)
    assert frame.current in {spot.variable for spot in window.spots}
    assert min(float(label.font_size[:-2]) for label in window.labels) >= 11
    whole = CARD._replace(camera=Camera(run.subject.title))
    assert len(model_scene(frame, whole, LIGHT).spots) == 400
    elsewhere = CARD._replace(camera=Camera("another model"))
    assert model_scene(frame, elsewhere, LIGHT) == window


@pytest.mark.parametrize("name", ["alarm.bif", "20×20 Ising grid"])
def test_a_window_always_holds_the_current_variable(name):
    run = named_run(name)
    for index in run.bucket_ends[:: len(run.bucket_ends) // 25]:
        frame = Frame(run, index)
        assert frame.current in model_window(frame, LOW).places


def test_a_zoom_keeps_the_point_under_the_pointer_and_a_pan_follows_it():
    frame = Frame(named_run("20×20 Ising grid"), 0)

    def look(camera):
        scene = model_scene(frame, CARD._replace(camera=camera), LIGHT)
        return scene.shown, next(spot[:2] for spot in scene.spots if spot.variable == 210)

    shown, (x, y) = look(Camera(frame.run.subject.title, 2.0))
    assert math.dist(look(shown.panned(20, -30))[1], (x + 20, y - 30)) < 1e-6
    closer = shown.zoomed(1.2, x - CARD.width / 2, y - CARD.height / 2)
    assert closer.zoom == 2.4 and math.dist(look(closer)[1], (x, y)) < 1e-6


@pytest.mark.parametrize("name", ["5×5 Ising torus", "alarm.bif"])
def test_the_whole_join_graph_has_every_region_and_no_message_under_a_box(name):
    frame = Frame(run := named_run(name), run.opening)
    on_screen = Size(470, 328, camera=Camera(run.subject.title))
    for size in (on_screen, whole_size(frame)):
        scene = join_graph_scene(frame, size, LIGHT)
        scene.spots = [spot for spot in scene.spots if spot.region >= 0]
        assert {spot.region for spot in scene.spots} == set(frame.graph.regions)
        assert not any(touched(scene, [line[:2], line[2:4]], -0.1) for line in scene.lines)
    written = {" ".join(label.text.split()) for label in scene.labels}
    for region in frame.graph.regions.values():
        assert " ".join(frame.names[v] for v in region.scope) in written


ODD = {
    "empty": Model((), ()),
    "one variable": Model((2,), (), positions=((1, 0),)),
    "all in one place": replace(generate_grid(GridSpec(rows=2, columns=2)), positions=[(0, 0)] * 4),
    "long names": from_arrays([(["w" * 900, "傘 " * 30], np.ones((2, 2)))]),
    "hub": from_arrays([([0, v], np.eye(2) + 1) for v in range(1, 1200)]),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_models_draw_at_any_size_and_zoom(name):
    frame = Frame(run := run_of(ODD[name], ibound=1), run.last)
    cameras = (None, Camera("model"), Camera("model", 3, 1, 0))
    for size in (base._replace(camera=c) for base in (Size(120, 120), WIDE) for c in cameras):
        for draw in (model_scene, join_graph_scene):
            spots = draw(frame, size, LIGHT).spots
            assert all(0 <= s.x <= size.width and 0 <= s.y <= size.height for s in spots)
            assert all(s.width > 0 and s.height > 0 for s in spots)
    assert all("nan" not in figure_svg(frame, figure) for figure in ("model", "join-graph"))
