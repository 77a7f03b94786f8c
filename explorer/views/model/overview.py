"""The whole model in coarse cells: above a window, or in place of more nodes than can be drawn."""

from collections.abc import Mapping

import numpy as np

from engine.model.model import Floats
from explorer.render.palette import Palette
from explorer.render.scene import Box, Label, Mark, Scene, Size, pixels
from explorer.session.frame import Frame
from explorer.views.model.answers import Answers
from explorer.views.model.window import OVERVIEW_HEIGHT, ModelWindow

# The most cells a side above a window, and in place of the nodes.
_SMALL, _LARGE = 20, 36


def slack_colour(palette: Palette, share: float) -> str:
    return palette.tint(palette.upper, round(0.6 * share, 2))


class Overview:
    """Cells are shaded by their `slack` if there is any, or else by whether most of their variables
    are `gone`. `dots` are the colours of the variables that stand out.
    """

    def __init__(
        self,
        scene: Scene,
        frame: Frame,
        palette: Palette,
        gone: set[int],
        slack: Mapping[int, float],
        dots: Mapping[int, str],
    ) -> None:
        self.scene, self.layout, self.palette = scene, frame.run.graph_layout, palette
        self.gone, self.slack, self.dots = gone, slack, dots
        self._answers: Answers | None = None

    def shade(self, answers: Answers) -> None:
        """Colour each cell by the mean of its variables' answers."""
        self._answers = answers

    def above(self, window: ModelWindow, size: Size) -> None:
        """With the window's outline, and its caption."""
        palette, router = self.palette, self.layout.router
        height = (OVERVIEW_HEIGHT - 8) * size.zoom
        extent = np.array([height * np.clip(router.extent[0] / router.extent[1], 0.5, 2.5), height])
        corner = np.array([size.width - extent[0] - 6, 3])
        at = corner + router.places / router.extent * extent
        self._cells(at, np.arange(len(at)), _SMALL, 6)
        if not window.members:
            seen = (np.array(window.area) - window.origin) / window.stretch / router.extent
            low, high = corner + np.clip(seen, 0, 1) * extent
            (x, y), (across, down) = (low + high) / 2, high - low
            self.scene.boxes.append(Box(x, y, across, down, "#00000000", palette.ink, 1.3))
        font = pixels(11 * size.zoom)
        self.scene.labels.append(
            Label(9, height / 2 + 2, window.caption, palette.muted, font, align="left")
        )

    def instead(self, window: ModelWindow) -> None:
        at = window.origin + window.router.places * window.stretch
        inside = ((at >= window.area[0]) & (at <= window.area[1])).all(1)
        self._cells(at, np.flatnonzero(inside), _LARGE, 9)

    def _cells(self, at: Floats, variables: np.ndarray, most: int, dot: float) -> None:
        if not len(variables):
            return
        palette, grid = self.palette, self.layout.grid
        low, span = at[variables].min(0), np.maximum(np.ptp(at[variables], axis=0), 1)
        counts = np.minimum((grid.columns, grid.rows) if grid else most, (most, most))
        cells = np.minimum((at[variables] - low) / span * counts, counts - 1).astype(int)
        found, cell_of = np.unique(cells @ (counts[1], 1), return_inverse=True)
        gone = np.isin(variables, list(self.gone))
        mostly_gone = np.bincount(cell_of, gone) > np.bincount(cell_of) / 2
        cell = span / counts
        centres = low + (np.column_stack(np.divmod(found, counts[1])) + 0.5) * cell
        shades = (palette.tint(palette.muted, 0.6), palette.tint(palette.faint, 0.7))
        colours = [shades[is_gone] for is_gone in mostly_gone.tolist()]
        if (answers := self._answers) is not None:
            own = [answers.shade(v) or 0.0 for v in variables.tolist()]
            colours = list(map(answers.colour, np.bincount(cell_of, own) / np.bincount(cell_of)))
        if self.slack:
            slack = np.bincount(cell_of, [self.slack.get(v, 0.0) for v in variables.tolist()])
            shares = slack / (slack.max() or 1)
            colours = [slack_colour(palette, 0.1 + 1.5 * share) for share in shares]
        self.scene.overview += (
            Box(x, y, cell[0], cell[1], colour, colour, 0)
            for (x, y), colour in zip(centres.tolist(), colours, strict=True)
        )
        self.scene.marks += (
            Mark(at[v, 0], at[v, 1], dot, colour, palette.paper, 0.6)
            for v, colour in self.dots.items()
            if v in variables
        )
