"""The File menu, and the passage of files between the browser and the server."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from typing import Any

import param
from panel.custom import JSComponent
from panel.io import hold

from engine.formats.files import MAX_FILE_BYTES, File
from explorer.views.styles import stylesheets
from explorer.views.tags import Html, tag

_DOWNLOADS = {
    ".run": ("Save the run file", "The model, and all its runs"),
    ".html": ("Replay page", "HTML that needs no server"),
    ".csv": ("Table of steps", "CSV"),
    ".py": ("Python program", "It repeats the runs"),
    ".uai": ("Model", "UAI, zipped with any evidence"),
}


class FileMenu(JSComponent):
    """`on_download` gets an extension and a figure's name or "", and answers with `send`.

    An upload comes a piece at a time, each once the last is in, since a long message would close
    the connection.
    """

    html = param.String()
    busy = param.Boolean(default=False)
    most_bytes = param.Integer(default=MAX_FILE_BYTES)

    _esm = "file_menu.js"
    _stylesheets = stylesheets("help_markup", "file_menu")

    def __init__(
        self,
        figures: Iterable[str],
        on_download: Callable[[str, str], None],
        on_open: Callable[[File], None],
        on_refuse: Callable[[str], None],
    ) -> None:
        super().__init__(html=_menu_html(figures), margin=(0, 4, 0, 0), align="center")
        self._on_download, self._on_open, self._on_refuse = on_download, on_open, on_refuse
        self._upload = bytearray()

    def send(self, name: str, data: bytes) -> None:
        self._send_msg({"name": name, "content": b64encode(data).decode()})

    def _handle_msg(self, data: dict[str, Any]) -> None:
        with hold():
            if "extension" in data:
                self._on_download(data["extension"], data["figure"])
            else:
                self._receive(data["name"], data["size"], data["start"], b64decode(data["piece"]))

    def _receive(self, name: str, size: int, start: int, piece: bytes) -> None:
        self._upload[start:] = piece
        if max(size, len(self._upload)) > self.most_bytes:
            self._upload.clear()
            self._on_refuse(f"{name} is too large: the most is {self.most_bytes // 10**6} MB.")
        elif len(self._upload) < size:
            self._send_msg({"next": len(self._upload)})
        else:
            file, self._upload = File(name, bytes(self._upload)), bytearray()
            self._on_open(file)


def _menu_html(figures: Iterable[str]) -> Html:
    items = (
        tag("button", label, tag("small", about), class_="item", data_extension=extension)
        for extension, (label, about) in _DOWNLOADS.items()
    )
    pictures = (
        tag(
            "div",
            tag("span", figure.replace("-", " ").capitalize()),
            *(
                tag("button", kind.upper(), data_extension=f".{kind}", data_figure=figure)
                for kind in ("svg", "png")
            ),
            class_="picture",
        )
        for figure in figures
    )
    return tag(
        "div",
        tag("button", "Open a run file…", class_="item", data_open=""),
        next(items),
        tag("h3", "Export"),
        *items,
        tag("h3", "Figures of this step"),
        *pictures,
        id="menu",
        popover="",
    )
