"""The pages of one visitor: which of them is open, and the switches that they share."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import panel as pn
from bokeh.document import Document

from explorer.pages.chrome import Chrome
from explorer.render.html import THEME_ICON, tag
from explorer.render.palette import DARK, LIGHT, Palette
from explorer.widgets.browser import Browser
from explorer.widgets.glossary import Glossary
from explorer.widgets.markup import Markup, button

_PRESENTING_ZOOM = 1.4
_SLOT = "presenting"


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
    """Holds the pages. Each is built when first opened, and only the open one is in the browser.

    So key presses reach no other page. A page's settings are sent when the drawer first opens,
    since they take longer to build than all the rest. `opened` names the open page.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.presenting, self.dark = False, pn.config.theme == "dark"
        self.browser = Browser(self.close)
        self.browser.param.watch(lambda _: self._present(_SLOT in self.browser.kept), "loaded")
        self.browser.param.watch(self._redraw, "text_size")
        self._builders: dict[str, Callable[[], Page]] = {}
        self._pages: dict[str, Page] = {}
        self.opened, self.closed = "", False
        self._tabs = Markup(self._act, sizing_mode=None, align="center")
        self._switches = Markup(self._act, sizing_mode=None, align="center")
        after = [Glossary(), self._switches, self.browser]
        self._chrome = Chrome([self._tabs], after)
        self.layout = self._chrome.layout
        self._paint()

    @property
    def palette(self) -> Palette:
        return DARK if self.dark else LIGHT

    @property
    def zoom(self) -> float:
        """How much larger than usual the type is. HTML follows by itself, and plots should."""
        return _PRESENTING_ZOOM if self.presenting else 1.0

    @property
    def text_size(self) -> float:
        """In pixels, for a plot that cannot read the stylesheet."""
        return self.browser.text_size * self.zoom

    @property
    def names(self) -> list[str]:
        return list(self._builders)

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
        if name == self.opened:
            return
        page = self.get(name)
        left = self._pages.get(self.opened)
        self.opened, self._chrome.drawer.visible = name, False
        self._chrome.fill_drawer([])
        if left is not None:
            left.leave()
        self.browser.write("page", {} if name == self.names[0] else {"page": name.lower()})
        page.enter()
        self._mount()

    def close(self) -> None:
        """Stop the open page's work. The others have none."""
        self.closed = True
        if self.opened:
            self._pages[self.opened].leave()

    def open_settings(self, wanted: bool = True) -> None:
        self._chrome.fill_drawer(self._pages[self.opened].settings)
        self._chrome.drawer.visible = wanted

    def _act(self, action: str, value: str) -> None:
        match action:
            case "open" if value in self._builders:
                self.open(value)
            case "settings":
                self.open_settings(not self._chrome.drawer.visible)
            case "present":
                self._present(not self.presenting)
            case "theme":
                self.dark = not self.dark
                self._paint()
                self._redraw()

    def _redraw(self, *_: object) -> None:
        self._pages[self.opened].show()

    def _present(self, wanted: bool) -> None:
        if wanted != self.presenting:
            self.presenting = wanted
            self.browser.keep(_SLOT, "on" * wanted)
            self._paint()
            self._mount()

    def _mount(self) -> None:
        page = self._pages[self.opened]
        page.show()
        self._chrome.mount(page.header, page.main)
        tabs = (
            button(
                name,
                "open",
                name,
                class_="tab",
                role="tab",
                aria_selected=str(name == self.opened).lower(),
            )
            for name in self._builders
        )
        self._tabs.html = tag(
            "nav",
            tag("b", "Bucketscope"),
            tag("div", *tabs, role="tablist"),
            button("Settings", "settings") if page.settings else "",
            class_="controls",
        )
        present = button(
            "Present", "present", pressed=self.presenting, key="p", title="Large type (P)"
        )
        theme = button(THEME_ICON, "theme", class_="theme", aria_label="Light or dark theme")
        self._switches.html = tag("div", present, theme, class_="controls")

    def _paint(self) -> None:
        self._chrome.paint(self.palette, self.zoom)
        self.browser.colours = self.palette.css_variables()
        self.browser.write("theme", {"theme": "dark"} if self.dark else {})
