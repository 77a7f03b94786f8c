"""The File menu, which opens run files and hands out downloads."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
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
    """`on_download` gets an extension and a figure's name or "", and answers with `send`.

    `figures` are names under their headings. With no `on_open`, the menu offers those alone.
    """

    html = param.String()
    maximises = param.Boolean(default=False, doc="Whether an assignment is on offer.")
    label = param.String()
    busy = param.Boolean(default=False)

    _esm = script("uploader", "file_menu")
    _stylesheets = stylesheets("controls", "file_menu")

    def __init__(
        self,
        figures: Mapping[str, Iterable[str]],
        on_download: Callable[[str, str], None],
        on_refuse: Callable[[str], None],
        on_open: Callable[[File], None] | None = None,
    ) -> None:
        parts = [*(_files_html() if on_open else ()), *_figures_html(figures)]
        super().__init__(
            on_open or (lambda file: on_refuse("This menu opens no files.")),
            on_refuse,
            html=tag("div", *parts, id="menu", popover=""),
            label="File" if on_open else "Figure",
            margin=(0, 4, 0, 0),
            align="center",
        )
        self._on_download = on_download

    def send(self, name: str, data: bytes) -> None:
        self._send_msg({"name": name, "content": b64encode(data).decode()})

    def _obey(self, data: dict[str, Any]) -> None:
        self._on_download(data["extension"], data["figure"])


def _files_html() -> list[Html]:
    save, *exports = (
        tag("button", label, tag("small", about), class_="item", data_extension=extension)
        for extension, (label, about) in _DOWNLOADS.items()
    )
    opener = tag("button", "Open a run file…", class_="item", data_open="")
    return [opener, save, tag("h3", "Export"), *exports]


def _figures_html(figures: Mapping[str, Iterable[str]]) -> Iterator[Html]:
    for title, names in figures.items():
        yield tag("h3", title)
        for name in names:
            buttons = (
                tag("button", kind.upper(), data_extension=f".{kind}", data_figure=name)
                for kind in ("svg", "pdf", "png")
            )
            label = tag("span", name.replace("-", " ").capitalize())
            yield tag("div", label, *buttons, class_="picture")
