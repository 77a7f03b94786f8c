"""What every page sits in: the app bar, the settings drawer, and the light or dark theme."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from explorer.views.palette import DARK, LIGHT, Palette

_BAR_HEIGHT = "calc(var(--text) * 3.6)"


class Shell:
    """A page fills `page.header`, `page.main` and `settings`, and redraws in `on_theme`.

    The settings reach the browser when the drawer first opens, since they take longer to build
    there than all the rest.
    """

    def __init__(self, on_theme: Callable[[], None]) -> None:
        self._on_theme = on_theme
        self.settings: list[pn.viewable.Viewable] = []
        self._drawer = pn.Column(sizing_mode="stretch_width", margin=5)
        self.page = pmui.Page(
            title="Bucketscope",
            site_url="",
            busy_indicator=None,
            sidebar=[self._drawer],
            sidebar_open=False,
            sidebar_resizable=False,
            sidebar_variant="persistent",
            sidebar_width=340,
            theme_config={"light": _theme(LIGHT), "dark": _theme(DARK)},
        )
        # `busy` follows the whole server, and each flip walks every model of every visitor's page.
        with edit_readonly(self.page):
            self.page.busy = False
        self.page.sx = self._styles()
        self.page.param.watch(self._theme_changed, "dark_theme")

    @property
    def palette(self) -> Palette:
        return DARK if self.page.dark_theme else LIGHT

    def settings_button(self) -> pn.viewable.Viewable:
        return pmui.Button(
            label="Settings",
            size="small",
            variant="outlined",
            align="center",
            height=28,
            margin=(0, 0, 0, 14),
            sx={"color": "var(--ink)", "borderColor": "var(--muted)", "minHeight": 0},
            on_click=self._toggle,
        )

    def _toggle(self, *_: object) -> None:
        self.page.sidebar_open = not self.page.sidebar_open
        if not self._drawer.objects:
            self._drawer.objects = self.settings

    def _theme_changed(self, *_: object) -> None:
        self.page.sx = self._styles()
        self._on_theme()

    def _styles(self) -> dict[str, Any]:
        return {
            **self.palette.css_variables(),
            # 12 px at 1280×720, and 17 px at 1920×1080.
            "--text": "clamp(12px, min(0.89vw, 1.58vh), 26px)",
            "background": "var(--page)",
            "& .header": {
                "background": "var(--paper)",
                "color": "var(--ink)",
                "boxShadow": "0 1px var(--faint)",
            },
            "& .title": {"color": "var(--ink)", "fontSize": "calc(var(--text) * 1.55)"},
            "& .MuiToolbar-root": {"minHeight": _BAR_HEIGHT, "height": _BAR_HEIGHT},
            "& .header .MuiToolbar-root": {"padding": "0 8px 0 12px"},
            # The drawer's own button, for which the labelled one stands in.
            "& .header .MuiIconButton-edgeStart": {"display": "none"},
            "& .main": {"padding": 0, "minWidth": 0},
        }


def _theme(palette: Palette) -> dict[str, Any]:
    return {
        "palette": {
            "primary": {"main": palette.current},
            "background": {"default": palette.page, "paper": palette.paper},
        }
    }
