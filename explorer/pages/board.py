"""The linked views of one run, in cards."""

from collections.abc import Callable
from functools import partial

import panel as pn
from bokeh.plotting import figure

from explorer.state.frame import Frame, Selection
from explorer.views.bounds import BoundsPlot, bounds_heading
from explorer.views.candidates import candidates_html
from explorer.views.canvas import Canvas
from explorer.views.join_graph import join_graph_heading, join_graph_scene
from explorer.views.markup import Markup
from explorer.views.model import model_heading, model_legend, model_scene
from explorer.views.palette import Palette
from explorer.views.pseudocode import pseudocode_html
from explorer.views.scopes import scopes_html
from explorer.views.sentence import sentence
from explorer.views.tags import Html, tag

_CARD = {
    "background": "var(--paper)",
    "border": "1px solid var(--faint)",
    "border-radius": "6px",
    "overflow": "hidden",
}
# The algorithm's lines fit, however short the window.
_BOTTOM_HEIGHT = "calc(var(--text) * 16.3 + 6px)"


class Board:
    """It knows no visitor: it shows the frame that it is given, and reports clicks.

    `on_resize` asks for `show` to be called again.
    """

    def __init__(
        self,
        on_select: Callable[[Selection], None],
        on_seek: Callable[[int], None],
        on_resize: Callable[[], None],
    ) -> None:
        self._texts: dict[Markup, Callable[[Frame], Html]] = {}
        self._model = Canvas("model", on_select, on_resize)
        self._join_graph = Canvas("join graph", on_select, on_resize)
        self._bounds = BoundsPlot("bounds", on_seek)
        text = partial(self._text, on_select)
        filling = partial(text, sizing_mode="stretch_both")
        pictures = _split(
            pn.Row,
            (43, _card(text(model_heading), _plot(self._model.figure), text(model_legend))),
            (57, _card(text(join_graph_heading), _plot(self._join_graph.figure))),
        )
        tables = _split(
            pn.Column,
            (59, _card(filling(scopes_html))),
            (41, _card(filling(candidates_html))),
        )
        bottom = _split(
            pn.Row,
            (70, _card(text(bounds_heading), _plot(self._bounds.figure))),
            (30, _card(filling(pseudocode_html))),
        )
        self.sentence = text(lambda frame: tag("p", sentence(frame), class_="sentence"))
        top = _split(pn.Row, (70, pictures), (30, tables))
        self.cards = _split(pn.Column, (70, top), (30, bottom))
        bottom.styles = {**bottom.styles, "min-height": _BOTTOM_HEIGHT}

    def show(self, frame: Frame, palette: Palette) -> None:
        for markup, write in self._texts.items():
            markup.html = write(frame)
        self._model.show(model_scene(frame, self._model.size, palette))
        self._join_graph.show(join_graph_scene(frame, self._join_graph.size, palette))
        self._bounds.show(frame, palette)

    def _text(
        self, on_select: Callable[[Selection], None], write: Callable[[Frame], Html], **params: str
    ) -> Markup:
        markup = Markup(on_select, **params)
        self._texts[markup] = write
        return markup


def _plot(plot: figure) -> pn.pane.Bokeh:
    return pn.pane.Bokeh(plot, sizing_mode="stretch_both", margin=0)


def _card(*parts: pn.viewable.Viewable) -> pn.Column:
    card = pn.Column(*parts, sizing_mode="stretch_both", margin=3, styles=_CARD)
    # Margins would count towards a share of the room, unless they lie inside it.
    return pn.Column(card, sizing_mode="stretch_both")


def _split(
    direction: type[pn.Row] | type[pn.Column], *parts: tuple[int, pn.Row | pn.Column]
) -> pn.Row | pn.Column:
    """Share the room in the given proportions, whatever the parts hold."""
    for share, part in parts:
        part.styles = {**part.styles, "flex": f"{share} 1 0", "min-width": "0", "min-height": "0"}
    return direction(*(part for _, part in parts), sizing_mode="stretch_both")
