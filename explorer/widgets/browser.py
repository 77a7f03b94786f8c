"""The visitor's browser tab, as the server sees it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import param
from panel.custom import JSComponent
from panel.io import state

from explorer.session.link import Query, format_query, parse_query
from explorer.widgets.styles import script, stylesheets


class Browser(JSComponent):
    """The tab's address, storage, size of type and connection.

    `loaded` turns true when the page has loaded. `arrived` then holds the query that it came with,
    and `kept` the texts in the tab's storage, by slot. `on_close` is called when the tab closes.
    `on_return` gets the query that Back or Forward leads to. If that is another page's, it reloads.

    If the socket closes, the page says so and reloads as soon as the server answers. A network can
    also fail without closing the socket, so the browser keeps pinging the server.
    """

    query = param.String()
    entries = param.Integer(default=0, doc="How many entries of the history `write` has asked for.")
    loaded = param.Boolean(default=False)
    colours = param.Dict(default={}, doc="CSS variables for what lies outside the app's layout.")
    text_size = param.Integer(default=12, doc="In pixels. It follows the size of the window.")

    _esm = script("connection", "browser")
    _stylesheets = stylesheets("connection")

    def __init__(self, on_close: Callable[[], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self.arrived: Query | None = None
        self.on_return: Callable[[Query], None] = lambda query: None
        self.kept: dict[str, str] = {}
        self._on_close = on_close
        self._parts: dict[str, Query] = {}
        self._on_full: dict[str, Callable[[], None]] = {}

    def write(self, part: str, query: Query, new_entry: bool = False) -> None:
        """Replace the named `part` of the address's query. With `new_entry`, Back undoes that."""
        self.entries += new_entry and query != self._parts.get(part, {})
        self._parts[part] = query
        if self.arrived is not None:
            merged = {name: text for own in self._parts.values() for name, text in own.items()}
            self.query = f"?{format_query(merged)}"

    def keep(self, slot: str, text: str, on_full: Callable[[], None] = lambda: None) -> None:
        """Store `text` in a slot of the tab's storage. An empty text frees the slot.

        If the text does not fit, the slot is freed and `on_full` is called.
        """
        self._on_full[slot] = on_full
        self._send_msg({"slot": slot, "text": text})

    def _handle_msg(self, data: dict[str, Any]) -> None:
        if "full" in data:
            self._on_full[data["full"]]()
        elif "ping" in data:
            self._send_msg({})
        elif "returned" in data:
            self.on_return(parse_query(data["returned"]))
        elif "closed" in data:
            self._on_close()
        else:
            # What Panel sends before the page has loaded is lost.
            state.onload(partial(self._arrive, data["query"], dict(data["kept"])))

    def _arrive(self, query: str, kept: dict[str, str]) -> None:
        if self.arrived is None:
            self.arrived, self.kept = parse_query(query), kept
            self.loaded = True
