"""The cards that views sit in, and how they share a page."""

from collections.abc import Sequence
from functools import partial

import panel as pn

from explorer.render.bokeh_parts import PlotPane
from explorer.render.html import Html, tag
from explorer.widgets.markup import Markup

Layout = pn.Row | pn.Column
# A heading, and what stands under it.
_Parts = tuple[Markup, *tuple[Markup | PlotPane, ...]]

_CARD = {
    "background": "var(--paper)",
    "border": "1px solid var(--faint)",
    "border-radius": "6px",
    "overflow": "hidden",
}
_OUTWARDS = "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9"
_INWARDS = "M13.5 6.5h-4v-4M9.5 6.5 14 2M2.5 9.5h4v4M6.5 9.5 2 14"
# Where the app bar is narrow, the run's name gets a line of its own.
_TWO_LINES = """
.markup { container-type: inline-size; }
@container (max-width: 74em) {
  .readout { flex-wrap: wrap; gap: 0 1.1em; font-size: 1.04em; line-height: 1.25; }
  .readout .about { flex: 1 0 100%; }
}
"""


def bar_readout() -> Markup:
    """Holds a run's name and numbers in the app bar."""
    return Markup(align="center", stylesheets=[_TWO_LINES])


def card(*parts: pn.viewable.Viewable | PlotPane, sizing_mode: str = "stretch_both") -> pn.Column:
    """A bordered box. With the `sizing_mode` "stretch_width", it is as tall as its parts."""
    inner = pn.Column(*parts, sizing_mode=sizing_mode, margin=3, styles=_CARD)
    # Margins would count towards a share of the room, unless they lie inside it.
    return pn.Column(inner, sizing_mode=sizing_mode)


def enlarge_button(pressed: bool = False, **attributes: object) -> Html:
    """The button in a card's corner, which gives the card the room of all those around it."""
    corners = tag("svg", tag("path", d=_OUTWARDS), tag("path", d=_INWARDS), viewBox="0 0 16 16")
    return tag(
        "button",
        corners,
        class_="enlarge",
        aria_label="Enlarge",
        aria_pressed=str(pressed).lower(),
        title="Enlarge this card, or put it back (Esc)",
        **attributes,
    )


class PlotCards:
    """Rows of cards, each of a heading and what stands under it. An enlarged one hides the others,
    and the cards `beside` them. `widths` are the shares of a row's cards, if they are not equal.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[_Parts]],
        beside: Sequence[Layout] = (),
        widths: Sequence[float] = (),
    ) -> None:
        self._beside = beside
        self._buttons: dict[Layout, Markup] = {}
        self._enlarged: Layout | None = None
        cards = (map(self._card, row, widths or [1] * len(row)) for row in rows)
        self._rows = [share(1, pn.Row(*row, sizing_mode="stretch_both")) for row in cards]
        self.layout = share(1, pn.Column(*self._rows, sizing_mode="stretch_both"))
        self._arrange()

    def reveal(self, rank: int) -> None:
        """Put the enlarged card back, if it hides the card of that rank."""
        if self._enlarged not in (None, list(self._buttons)[rank]):
            self._enlarged = None
            self._arrange()

    def _card(self, parts: _Parts, width: float) -> Layout:
        title, *rest = parts
        holder = share(width, pn.Column(sizing_mode="stretch_both"))
        button = Markup(partial(self._toggle, holder), sizing_mode=None)
        top = pn.Row(title, button, sizing_mode=title.sizing_mode, styles={"min-height": "0"})
        holder.objects = card(top, *rest).objects
        self._buttons[holder] = button
        return holder

    def _toggle(self, holder: Layout, action: str, value: str) -> None:
        self._enlarged = None if holder is self._enlarged else holder
        self._arrange()

    def _arrange(self) -> None:
        for holder, button in self._buttons.items():
            large = holder is self._enlarged
            holder.visible = large or self._enlarged is None
            key = "Escape" if large else None
            button.html = enlarge_button(
                large, data_do="enlarge", data_value="", aria_keyshortcuts=key
            )
        for row in self._rows:
            row.visible = any(holder.visible for holder in row)
        for other in self._beside:
            other.visible = self._enlarged is None


def share(parts: float, layout: Layout) -> Layout:
    """Give `layout` so many parts of its parent's room, whatever it holds."""
    layout.styles = {**layout.styles, "flex": f"{parts} 1 0", "min-width": "0", "min-height": "0"}
    return layout


def page_column(*parts: pn.viewable.Viewable) -> pn.Column:
    styles = {"padding": "2px 5px 5px", "min-height": "0"}
    return pn.Column(*parts, sizing_mode="stretch_both", styles=styles)
