"""The model as the Build page draws it: its edges can be clicked, or its variables are numbered."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from engine.model.grid import Edge
from engine.model.model import Scope
from explorer.render.palette import Palette
from explorer.render.scene import Box, Label, Line, Point, Scene, Size, Stretch, clipped, pixels
from explorer.session.frame import Frame, UserSelection
from explorer.session.run import Run
from explorer.views.model.edges import edge_paths, model_edges
from explorer.views.model.picture import model_scene
from explorer.views.model.window import ModelWindow, model_window


def build_window(run: Run, scope: Scope, size: Size) -> ModelWindow:
    """In a large model, it follows the selected variable."""
    return model_window(_around(run, scope), size, editing=True)


def build_scene(
    run: Run,
    scope: Scope,
    picked: Sequence[int] | None,
    ends: Scope,
    size: Size,
    palette: Palette,
) -> Scene:
    """`scope` is what is selected, and `ends` are the variables so far of an edge that is being
    added. With `picked`, the order is being set.
    """
    window, around = build_window(run, scope, size), _around(run, scope)
    scene = model_scene(
        around if len(scope) == 1 and not ends else Frame(run, 0), size, palette, window
    )
    for v in window.places.keys() & (ends or scope * (len(scope) > 2)):
        scene.pills.insert(0, _outline(window, v, window.places[v], palette.selected, 9))
    if not run.model.domains:
        text = "Click anywhere to add a variable."
        font = pixels(15 * size.zoom)
        scene.labels.append(Label(size.width / 2, size.height / 2, text, palette.muted, font))
    if picked is not None:
        _number(scene, run, window, picked, size, palette)
        return scene
    beneath, layout = [], run.graph_layout
    for (u, v), path in edge_paths(layout, window, _edges(around, window)):
        for start, end in pairwise(path):
            if {u, v} <= set(scope):
                beneath.append(Line(*start, *end, palette.selected, 10 * window.scale))
            if v not in layout.couplings[u]:
                beneath.append(Line(*start, *end, palette.tint(palette.muted, 0.6), 1, "1 3"))
            scene.stretches.append(Stretch(start, end, max(6 * window.scale, 6), (u, v)))
    scene.lines[:0] = filter(None, (clipped(line, *window.area) for line in beneath))
    return scene


def dragged(
    scene: Scene, window: ModelWindow, v: int, to: Point, joining: bool, palette: Palette
) -> Scene:
    """The scene with a line from v to the pointer if it is `joining`, or else v's outline there."""
    if joining:
        return replace(scene, lines=[*scene.lines, Line(*window.place(v), *to, palette.chosen, 2)])
    return replace(scene, pills=[*scene.pills, _outline(window, v, to, palette.chosen, 2)])


def _outline(window: ModelWindow, v: int, at: Point, colour: str, width: float) -> Box:
    across, down = window.half(v)
    return Box(*at, 2 * across, 2 * down, "#00000000", colour, width)


def _around(run: Run, scope: Scope) -> Frame:
    return Frame(run, 0, UserSelection(scope[0] if scope else None))


def _edges(frame: Frame, window: ModelWindow) -> list[Edge]:
    """A grid's deleted edges are among them, so that they can be put back."""
    domains, grid = frame.run.model.domains, frame.run.graph_layout.grid
    edges = set(model_edges(frame, window))
    for u, v in grid.edges() if grid else ():
        if min(domains[u], domains[v]) > 1 and (u in window.places or v in window.places):
            edges.add((u, v))
    return sorted(edges)


def _number(
    scene: Scene, run: Run, window: ModelWindow, picked: Sequence[int], size: Size, palette: Palette
) -> None:
    font = min(max(8 * window.scale, 8.5), 11 * size.zoom)
    for place, v in enumerate(run.trace.order.variables, 1):
        if v in window.places:
            text, (x, y) = str(place), window.places[v]
            width = font * (0.58 * len(text) + 0.5)
            across, down = window.half(v)
            x, y = x + across - 0.25 * down, y - down - 0.15 * font
            x, y = min(x, size.width - width / 2 - 1), max(y, 0.65 * font)
            fill = palette.current if v in picked else palette.page
            ink = palette.paper if v in picked else palette.ink
            scene.badges.append(Box(x, y, width, 1.15 * font, fill, palette.muted, 0.6))
            scene.labels.append(Label(x, y + 0.5, text, ink, pixels(font), "bold"))
