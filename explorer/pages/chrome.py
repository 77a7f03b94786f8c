"""The window's parts around a page: the app bar and the drawer, in light or dark."""

from collections.abc import Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.viewable import Viewable
from panel_material_ui.base import MaterialComponent

from explorer.pages.cards import share
from explorer.render.bokeh_parts import FONT
from explorer.render.palette import DARK, LIGHT, Palette

# 12 px at 1280×720, and 17 px at 1920×1080.
_TEXT = "clamp(12px, min(0.89vw, 1.58vh), 26px)"
_BAR = {
    "flex": "none",
    "padding": "0 8px 0 12px",
    "border-bottom": "1px solid var(--faint)",
    "background": "var(--paper)",
}
# In a narrow window, the page's own part of the app bar gets a line of its own.
_BAR_LINES = """
:host { height: calc(var(--text) * 3.6); }
@media (max-width: 1239px) {
  :host { flex-wrap: wrap; height: auto; }
  .before-header { flex: 1 1 auto !important; }
  .page-header { flex: 1 0 100% !important; order: 1; margin-bottom: 2px !important; }
}
"""
_DRAWER = {
    "flex": "none",
    "width": "clamp(280px, 27vw, 340px)",
    "padding": "5px",
    "overflow": "hidden auto",
    "border-right": "1px solid var(--faint)",
    "background": "var(--paper)",
}


class Chrome:
    """`before` and `after` lie on either side of the page's own part of the app bar.

    Material UI's script takes longer to load than a whole page, so it loads only once a widget
    needs it.
    """

    def __init__(self, before: Sequence[Viewable], after: Sequence[Viewable]) -> None:
        self._palette = LIGHT
        self._header = pn.Row(
            sizing_mode="stretch_width", align="center", css_classes=["page-header"]
        )
        self._main = share(
            1, pn.Column(sizing_mode="stretch_both", styles={"--text": "var(--page-text)"})
        )
        self._settings = pn.Column(sizing_mode="stretch_width")
        # Every Material widget follows the theme of this one, wherever it lies.
        self._material: pmui.Column | None = None
        self.drawer = pn.Column(
            visible=False,
            sizing_mode="stretch_both",
            css_classes=["drawer"],
            styles=_DRAWER,
        )
        bar = pn.Row(
            pn.Row(*before, align="center", css_classes=["before-header"]),
            self._header,
            *after,
            sizing_mode="stretch_width",
            styles=_BAR,
            stylesheets=[_BAR_LINES],
        )
        body = pn.Row(self.drawer, self._main, sizing_mode="stretch_both")
        self.layout = pn.Column(bar, share(1, body), sizing_mode="stretch_both")

    def mount(self, header: Sequence[Viewable], main: Viewable) -> None:
        if widgets := main.select(MaterialComponent):
            self._load_material()
        for widget in widgets:
            widget.param.update(**self._theme())
        self._header.objects, self._main.objects = list(header), [main]

    def fill_drawer(self, settings: Sequence[Viewable]) -> None:
        if settings:
            self._load_material()
        if list(settings) != self._settings.objects:
            self._settings.objects = list(settings)

    def paint(self, palette: Palette, zoom: float) -> None:
        """`zoom` enlarges the type of the page, but not of the app bar."""
        self._palette = palette
        self.layout.styles = {
            **palette.css_variables(),
            "--text": _TEXT,
            "--usual-text": _TEXT,
            "--page-text": f"calc({_TEXT} * {zoom})",
            "--bokeh-base-font": FONT,
            "color-scheme": "dark" if palette is DARK else "light",
            "color": "var(--ink)",
            "letter-spacing": "0.15px",
            "background": "var(--page)",
            "overflow": "hidden",
        }
        if self._material is not None:
            self._material.dark_theme = palette is DARK

    def _load_material(self) -> None:
        if self._material is None:
            self._material = pmui.Column(
                self._settings, sizing_mode="stretch_width", **self._theme()
            )
            self.drawer.objects = [self._material]

    def _theme(self) -> dict[str, Any]:
        themes = {"light": _material_theme(LIGHT), "dark": _material_theme(DARK)}
        return {"dark_theme": self._palette is DARK, "theme_config": themes}


def _material_theme(palette: Palette) -> dict[str, Any]:
    return {
        "palette": {
            "primary": {"main": palette.current},
            "background": {"default": palette.page, "paper": palette.paper},
        }
    }
