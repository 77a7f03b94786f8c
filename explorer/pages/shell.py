"""What every page sits in: the app bar with its tabs, the settings drawer, and the theme."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from panel.util import edit_readonly

from explorer.views.browser import Browser
from explorer.views.glossary import Glossary
from explorer.views.help_markup import WATCH_WINDOW, HelpMarkup, button
from explorer.views.palette import DARK, LIGHT, Palette
from explorer.views.tags import tag

_BAR_HEIGHT = "calc(var(--text) * 3.6)"
# 12 px at 1280×720, and 17 px at 1920×1080.
_TEXT = "clamp(12px, min(0.89vw, 1.58vh), 26px)"
_PRESENTING_ZOOM = 1.4


class Page(Protocol):
    """What the shell needs of a page. It asks for the parts again whenever presenting changes."""

    @property
    def header(self) -> Sequence[pn.viewable.Viewable]: ...

    @property
    def main(self) -> pn.viewable.Viewable: ...

    @property
    def settings(self) -> Sequence[pn.viewable.Viewable]:
        """What the drawer holds. With none, the page has no Settings button."""

    def enter(self) -> None:
        """Start the page's work, or take up what `leave` stopped."""

    def leave(self) -> None:
        """Stop all background work. The shell's `opened` already names the next page, if any."""

    def show(self) -> None:
        """Draw again, with the shell's `palette` and `zoom`."""


class Shell:
    """A page is built when it is first opened, and only the open one is in the browser.

    So keys reach no other. The settings get there when the drawer first opens, since they take
    longer to build than all the rest.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.presenting = False
        self.browser = Browser()
        self._builders: dict[str, Callable[[], Page]] = {}
        self._pages: dict[str, Page] = {}
        self._open = ""
        self._base_size = 12.0
        self._tabs = HelpMarkup(self._act, sizing_mode=None, align="center")
        self._present = HelpMarkup(self._act, sizing_mode=None, align="center")
        self._header = pn.Row(sizing_mode="stretch_width", align="center")
        self._main = pn.Column(sizing_mode="stretch_both", styles={"min-height": "0"})
        self._drawer = pn.Column(sizing_mode="stretch_width", margin=5)
        self.page = pmui.Page(
            title="Bucketscope",
            site_url="",
            busy_indicator=None,
            header=[self._tabs, self._header, self._present, Glossary(), self.browser],
            main=[self._main],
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
        self.page.param.watch(self._restyle, "dark_theme")

    @property
    def palette(self) -> Palette:
        return DARK if self.page.dark_theme else LIGHT

    @property
    def zoom(self) -> float:
        """How much larger than usual the type is. HTML follows by itself, and plots should."""
        return _PRESENTING_ZOOM if self.presenting else 1.0

    @property
    def text_size(self) -> float:
        """In pixels, for a plot that cannot read the stylesheet."""
        return self._base_size * self.zoom

    @property
    def names(self) -> list[str]:
        return list(self._builders)

    @property
    def opened(self) -> str:
        return self._open

    @property
    def loading(self) -> bool:
        """Whether the browser has the page but is not ready. Panel drops what is drawn then."""
        session = getattr(self.document.session_context, "session", None)
        return self.browser.arrived is None and bool(session and session.connection_count)

    def add(self, name: str, build: Callable[[], Page]) -> None:
        """Give a page a tab, after the others."""
        self._builders[name] = build

    def get(self, name: str) -> Any:
        """The page of that name, built if need be."""
        if name not in self._pages:
            self._pages[name] = self._builders[name]()
        return self._pages[name]

    def open(self, name: str) -> None:
        if name == self._open:
            return
        page = self.get(name)
        left = self._pages.get(self._open)
        self._open, self._drawer.objects, self.page.sidebar_open = name, [], False
        if left is not None:
            left.leave()
        self.browser.write("page", {} if name == self.names[0] else {"page": name.lower()})
        page.enter()
        self._mount()

    def close(self) -> None:
        """Stop the open page's work. The others have none."""
        if self._open:
            self._pages[self._open].leave()

    def open_settings(self, wanted: bool = True) -> None:
        self.page.sidebar_open = wanted
        if not self._drawer.objects:
            self._drawer.objects = list(self._pages[self._open].settings)

    def _act(self, action: str, value: str) -> None:
        match action:
            case "open" if value in self._builders:
                self.open(value)
            case "settings":
                self.open_settings(not self.page.sidebar_open)
            case "present":
                self.presenting = not self.presenting
                self.page.sx = self._styles()
                self._mount()
            case "text size":
                self._base_size = float(value)
                self._pages[self._open].show()
            case "close":
                self.close()

    def _mount(self) -> None:
        page = self._pages[self._open]
        page.show()
        self._header.objects, self._main.objects = list(page.header), [page.main]
        tabs = (
            button(
                name,
                "open",
                name,
                class_="tab",
                role="tab",
                aria_selected=str(name == self._open).lower(),
            )
            for name in self._builders
        )
        self._tabs.html = tag(
            "nav",
            tag("div", *tabs, role="tablist"),
            button("Settings", "settings") if page.settings else "",
            class_="controls",
            **WATCH_WINDOW,
        )
        present = button(
            "Present", "present", pressed=self.presenting, key="p", title="Large type (P)"
        )
        self._present.html = tag("div", present, class_="controls")

    def _restyle(self, *_: object) -> None:
        self.page.sx = self._styles()
        with pn.io.hold(self.document):
            self._pages[self._open].show()

    def _styles(self) -> dict[str, Any]:
        return {
            **self.palette.css_variables(),
            "--text": _TEXT,
            "--page-text": f"calc({_TEXT} * {self.zoom})",
            "& .main-content": {"--text": "var(--page-text)"},
            "background": "var(--page)",
            "& .header": {
                "background": "var(--paper)",
                "color": "var(--ink)",
                "boxShadow": "0 1px var(--faint)",
            },
            "& .title": {"color": "var(--ink)", "fontSize": "calc(var(--text) * 1.35)"},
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
