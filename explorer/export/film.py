"""A run drawn ahead of time by the app's own views, as data for `player.js`."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields
from typing import Any, Generic, TypeVar

from engine.errors import LimitError
from engine.run.steps import Kind
from engine.sizes import format_size
from explorer.export import svg
from explorer.export.chart import Chart
from explorer.export.thinning import kept_steps, redrawn
from explorer.state.frame import Frame
from explorer.state.run import Run, Unit
from explorer.views.bounds import bounds_heading
from explorer.views.candidates import candidates_html
from explorer.views.join_graph import join_graph_heading, join_graph_scene
from explorer.views.model import model_heading, model_legend, model_scene
from explorer.views.palette import Palette
from explorer.views.pseudocode import pseudocode_html
from explorer.views.readout import readout_html
from explorer.views.scene import Scene, Size
from explorer.views.scopes import scopes_html
from explorer.views.sentence import sentence
from explorer.views.tags import tag

MAX_MARKUP = 150 * 10**6
_MAX_TICKS = 150
# Each picture's room on a 1280×720 screen. It is scaled to any other.
SIZES = {"model": Size(372, 350), "join-graph": Size(497, 372), "bounds": Size(878, 166)}
_PICTURES = {"model": model_scene, "join-graph": join_graph_scene}
# What changes with every round, and what only with the join graph and the line of the algorithm.
_NUMBERS: dict[str, Callable[[Frame], str]] = {
    "readout": readout_html,
    "sentence": lambda frame: tag("p", sentence(frame), class_="sentence"),
    "scopes": scopes_html,
    "bounds-heading": bounds_heading,
}
_TEXTS: dict[str, Callable[[Frame], str]] = {
    "model-heading": model_heading,
    "model-legend": model_legend,
    "join-graph-heading": join_graph_heading,
    "candidates": candidates_html,
    "pseudocode": pseudocode_html,
}
T = TypeVar("T", bound=Hashable)


class _StyledPalette(Palette):
    """Its colours are the page's CSS variables, so one drawing serves light and dark."""

    def tint(self, colour: str, share: float) -> str:
        return f"color-mix(in srgb,{colour} {share:.0%},{self.paper})"


_PALETTE = _StyledPalette(*(f"var(--{field.name})" for field in fields(Palette)))


class _Numbering(dict[T, int], Generic[T]):
    def __missing__(self, item: T) -> int:
        self[item] = len(self)
        return self[item]


class Film:
    """Each piece of markup is stored once, and so is each view: a list of pieces by number.

    A frame gives each part of the page the number of its view.
    """

    def __init__(self, runs: list[Run]) -> None:
        self._pieces: _Numbering[str] = _Numbering()
        self._views: _Numbering[tuple[int, ...]] = _Numbering()
        self._size = 0
        recorded = [self._record(run, 1 / len(runs)) for run in runs]
        pieces = [str(piece) for piece in self._pieces]
        self.data = {"pieces": pieces, "views": list(self._views), "runs": recorded}

    def _record(self, run: Run, share: float) -> dict[str, Any]:
        kept = kept_steps(run, share)
        # The first rounds are far looser than the rest, so the axis makes room only while on them.
        charts = [Chart(run, first, SIZES["bounds"], _PALETTE) for first in (0, run.first_choice)]
        backdrops = [self._view(svg.elements(chart.backdrop())) for chart in charts]
        frames: list[dict[str, int]] = []
        lasting: dict[str, int] = {}
        for before, index in zip([0, *kept], kept, strict=False):
            frame, late = Frame(run, index), index >= run.first_choice
            if not lasting or any(redrawn(run, i) for i in range(before + 1, index + 1)):
                lasting = {part: self._view([write(frame)]) for part, write in _TEXTS.items()}
                for part, draw in _PICTURES.items():
                    lasting[part] = self._scene(draw(frame, SIZES[part], _PALETTE))
            numbers = {part: self._view([write(frame)]) for part, write in _NUMBERS.items()}
            cursor = self._view(_cursor(charts[late], frame))
            frames.append({**lasting, **numbers, "curves": backdrops[late], "cursor": cursor})
        ends, moves = set(run.bucket_ends), set(run.indices[Kind.MOVE])
        return {
            "name": run.name,
            "steps": kept,
            "frames": frames,
            "places": [round(charts[1].x(run.trace[index].rounds), 1) for index in kept],
            "opening": run.opening,
            "stops": {
                Unit.ROUND: kept,
                Unit.MOVE: [index for index in kept if index in moves],
                Unit.BUCKET: [index for index in kept if index in ends],
            },
            "ticks": sorted(ends)[:: len(ends) // _MAX_TICKS + 1],
            "scopes": {region.id: region.scope for region in run.regions.values()},
            "stopped": not run.finished,
        }

    def _scene(self, scene: Scene) -> int:
        return self._view([*svg.elements(scene), *map(svg.spot_element, scene.spots)])

    def _view(self, markup: Iterable[str]) -> int:
        numbers = []
        for piece in markup:
            self._size += len(piece) * (piece not in self._pieces)
            numbers.append(self._pieces[piece])
        if self._size > MAX_MARKUP:
            raise LimitError(
                f"The page would hold more than {format_size(MAX_MARKUP)} of pictures and text. "
                "Export fewer runs, or share the run file."
            )
        return self._views[tuple(numbers)]


def _cursor(chart: Chart, frame: Frame) -> list[str]:
    """A veil over what lies ahead, and on it the exact value and the step's own marks."""
    x = chart.x(frame.step.rounds)
    veil = (
        f'<rect class="veil" x="{x:.1f}" y="{chart.top - 2:.1f}" width="{chart.right + 2 - x:.1f}" '
        f'height="{chart.bottom - chart.top + 4:.1f}"/>'
    )
    return [veil, *svg.elements(chart.exact()), *svg.elements(chart.cursor(frame.step))]
