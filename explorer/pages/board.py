"""The linked views of one run, in cards."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

from explorer.pages.cards import card, plot_pane, split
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
        pictures = split(
            pn.Row,
            (43, card(text(model_heading), plot_pane(self._model.figure), text(model_legend))),
            (
                57,
                card(
                    text(join_graph_heading),
                    plot_pane(self._join_graph.figure),
                    text(join_graph_hint),
                ),
            ),
        )
        tables = split(
            pn.Column,
            (50, card(filling(scopes_html))),
            (50, card(filling(candidates_html))),
        )
        # The other tabs lie over the plot, since hiding it would lay the page out again.
        covered = pn.Column(
            plot_pane(self._bounds.figure),
            filling(details_html, styles=_COVER),
            sizing_mode="stretch_both",
            styles={"position": "relative", "min-height": "0"},
        )
        bottom = split(
            pn.Row,
            (70, card(text(details_heading), covered)),
            (30, card(filling(listing_html))),
        )
        self.sentence = text(_sentence_html)
        top = split(pn.Row, (70, pictures), (30, tables))
        self.cards = split(pn.Column, (70, top), (30, bottom))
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
