"""The text of a view's card as plain data: its heading, its table and its legend.

`html` writes it for the app and the exported page, and `card_scene` lays it out for a figure.
A `style` lists classes of `markup.css`. Text may be `Html` only where no figure will show it, as
in the debugger.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Key(NamedTuple):
    """An entry of a legend: `text` after a sample of what it names.

    The sample is a `swatch`, such as "line exact" or "box new", or a `sign`, such as "▼".
    `colour` names the field of the palette that colours the sign and the text.
    """

    text: str
    swatch: str = ""
    sign: str = ""
    colour: str = ""


class Cell(NamedTuple):
    """One cell of a table. `bar` draws a bar from `zero` to there, in shares of its width."""

    text: str = ""
    style: str = ""
    attributes: Mapping[str, object] = {}
    header: bool = False
    bar: float | None = None
    zero: float = 0.0


class TableRow(NamedTuple):
    """`attributes` are those of its HTML element, and say what a click on it does."""

    cells: Sequence[Cell]
    style: str = ""
    attributes: Mapping[str, object] = {}


class Table(NamedTuple):
    """Column titles, which may be none, above one or more groups of rows."""

    head: Sequence[Cell]
    groups: Sequence[Sequence[TableRow]]
    style: str


class CardText(NamedTuple):
    """Everything in a card but its picture, from the top down. Empty parts are left out.

    `keys` and `tabs` stand beside the title. `body` scrolls; a string in it is a paragraph.
    `cover` lies over the picture, and `legend` under it. Figures show no tabs and no cover.
    """

    title: str
    keys: Sequence[Key | str] = ()
    tabs: str = ""
    body: Sequence[Table | str] = ()
    footnote: str = ""
    cover: str = ""
    legend: Sequence[Key | str] = ()
    legend_style: str = ""
