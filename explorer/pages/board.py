"""The linked views of one run, in cards."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
from bokeh.plotting import figure

from explorer.state.frame import Frame, Selection
from explorer.views.bounds import BoundsPlot
from explorer.views.candidates import candidates_html
from explorer.views.canvas import Canvas
from explorer.views.details import details_heading, details_html
from explorer.views.join_graph import join_graph_heading, join_graph_hint, join_graph_scene
from explorer.views.listings import listing_html
from explorer.views.markup import Markup
from explorer.views.model import model_heading, model_legend, model_scene
from explorer.views.palette import Palette
from explorer.views.scopes import scopes_html
from explorer.views.sentence import sentence
from explorer.views.tags import Html, tag

_CARD = {
    "background": "var(--paper)",
    "border": "1px solid var(--faint)",
    "border-radius": "6px",
    "overflow": "hidden",
}
_COVER = {"position": "absolute", "inset": "0", "z-index": "1", "pointer-events": "none"}
# The algorithm's lines fit, however short the window.
_BOTTOM_HEIGHT = "calc(var(--text) * 16.3 + 6px)"


class Board:
    """It knows no visitor: it shows the frame that it is given, and reports clicks.

    `on_resize` asks for `show` to be called again. A frame with a lens has the debugger's tabs and
    buttons, whose clicks go to `on_act`.
    """

    def __init__(
        self,
        on_select: Callable[[Selection], None],
        on_seek: Callable[[int], None],
        on_resize: Callable[[], None],
        on_act: Callable[[str, str], None] | None = None,
    ) -> None:
        self._on_act = on_act
        self._texts: dict[Markup, Callable[[Frame], Html]] = {}
        self._model = Canvas("model", on_select, on_resize)
        self._join_graph = Canvas("join graph", on_select, on_resize)
        self._bounds = BoundsPlot("bounds", on_seek)
        text = partial(self._text, on_select)
        filling = partial(text, sizing_mode="stretch_both")
        pictures = _split(
            pn.Row,
            (43, _card(text(model_heading), _plot(self._model.figure), text(model_legend))),
            (
                57,
                _card(
                    text(join_graph_heading), _plot(self._join_graph.figure), text(join_graph_hint)
                ),
            ),
        )
        tables = _split(
            pn.Column,
            (50, _card(filling(scopes_html))),
            (50, _card(filling(candidates_html))),
        )
        # The other tabs lie over the plot, since hiding it would lay the page out again.
        covered = pn.Column(
            _plot(self._bounds.figure),
            filling(details_html, styles=_COVER),
            sizing_mode="stretch_both",
            styles={"position": "relative", "min-height": "0"},
        )
        bottom = _split(
            pn.Row,
            (70, _card(text(details_heading), covered)),
            (30, _card(filling(listing_html))),
        )
        self.sentence = text(_sentence_html)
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
        self, on_select: Callable[[Selection], None], write: Callable[[Frame], Html], **params: Any
    ) -> Markup:
        markup = Markup(on_select, **params)
        markup.on_act(self._on_act)
        self._texts[markup] = write
        return markup


def _sentence_html(frame: Frame) -> Html:
    warning = ""
    if (step := frame.run.drift) is not None:
        text = f"Recomputed tables disagree with the recorded bounds at step {step:,}, which stand."
        warning = tag("span", f"{text} ", class_="drift")
    return tag("p", tag("span", warning, sentence(frame)), class_="sentence")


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
