"""The File menu, which opens run files and hands out downloads."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from typing import Any

import param

from engine.formats.files import File
from explorer.render.html import Html, tag
from explorer.widgets.styles import script, stylesheets
from explorer.widgets.uploader import Uploader

_DOWNLOADS = {
    ".run": ("Save the run file", "The model, and all its runs"),
    ".html": ("Replay page", "HTML that needs no server"),
    ".csv": ("Table of steps", "CSV"),
    ".py": ("Python program", "It repeats the runs"),
    ".uai": ("Model", "UAI, zipped with any evidence"),
    ".bif": ("Bayesian network", "BIF, zipped with any evidence"),
    ".map": ("Best assignment", "As in the UAI competitions"),
}


class FileMenu(Uploader):
    """`on_download` gets an extension and a figure's name or "", and answers with `send`."""

    html = param.String()
    maximises = param.Boolean(default=False, doc="Whether an assignment is on offer.")
    busy = param.Boolean(default=False)

    _esm = script("uploader", "file_menu")
    _stylesheets = stylesheets("controls", "file_menu")

    def __init__(
        self,
        figures: Iterable[str],
        on_download: Callable[[str, str], None],
        on_open: Callable[[File], None],
        on_refuse: Callable[[str], None],
    ) -> None:
        html = _menu_html(figures)
        super().__init__(on_open, on_refuse, html=html, margin=(0, 4, 0, 0), align="center")
        self._on_download = on_download

    def send(self, name: str, data: bytes) -> None:
        self._send_msg({"name": name, "content": b64encode(data).decode()})

    def _obey(self, data: dict[str, Any]) -> None:
        self._on_download(data["extension"], data["figure"])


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
