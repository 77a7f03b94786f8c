"""Writing HTML: elements, and the parts of a card.

Every string is escaped unless it is `Html`, so names from users' files stay text.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from html import escape

from explorer.render.card import CardText, Cell, Key, Table
from explorer.session.frame import UserSelection

# Successive steps write nearly the same things. Types are told apart, since `Html` equals its text.
_cached = lru_cache(maxsize=4096, typed=True)
_escape = _cached(escape)


class Html(str):
    """A string that is markup already."""


def tag(name: str, /, *children: str, **attributes: object) -> Html:
    """An element. The keyword `class_` gives `class`, `data_x` gives `data-x`, and None nothing."""
    written = name
    for key, value in attributes.items():
        if value is not None:
            written += _attribute(key, str(value))
    inside = "".join([child if isinstance(child, Html) else _escape(child) for child in children])
    return Html(f"<{written}>{inside}</{name}>")


def join(children: Iterable[str]) -> Html:
    return Html("".join([c if isinstance(c, Html) else _escape(c) for c in children]))


@_cached
def _attribute(key: str, value: str) -> str:
    return f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'


def classes(**present: object) -> str:
    """The names whose values are true, as a list of CSS classes."""
    return " ".join(name for name, wanted in present.items() if wanted)


def selects(selection: UserSelection) -> dict[str, object]:
    """The attributes that make an element select on a click, or on Enter."""
    variable, region = selection.variable, selection.region
    tabindex = None if variable is None and region is None else 0
    return {"data_variable": variable, "data_region": region, "tabindex": tabindex}


def aside(text: str) -> Html:
    """A paragraph in muted type, such as one that says why a view is empty."""
    return tag("p", text, class_="aside")


@_cached
def heading(title: str, *keys: Key | str, tabs: str = "") -> Html:
    """A card's top line. The keys that do not fit beside the title and `tabs` go below them."""
    spans = join(map(_key, filter(None, keys)))
    return tag(
        "header", tag("h2", title), tabs, tag("div", spans, class_="keys") if tabs else spans
    )


@_cached
def legend(*keys: Key | str, style: str = "") -> Html:
    """The line under a picture."""
    return tag("header", *map(_key, keys), class_=f"legend {style}") if keys else Html()


_row = _cached(partial(tag, "tr"))


def table_html(table: Table) -> Html:
    titles = (_cell(Cell(*cell[:3], header=True)) for cell in table.head)
    groups = (
        (_row(Html("".join(map(_cell, r.cells))), class_=r.style, **r.attributes) for r in rows)
        for rows in table.groups
    )
    head = tag("thead", tag("tr", *titles)) if table.head else ""
    return tag("table", head, *(tag("tbody", *rows) for rows in groups), class_=table.style)


def card_html(card: CardText) -> dict[str, Html]:
    """What goes above a card's picture ("text"), over it ("cover") and under it ("legend")."""
    body = (
        table_html(part) if isinstance(part, Table) else part if type(part) is Html else aside(part)
        for part in card.body
    )
    text = (
        heading(card.title, *card.keys, tabs=card.tabs),
        tag("div", *body, class_="body") if card.body else "",
        tag("p", card.footnote, class_="footnote") if card.footnote else "",
    )
    below = legend(*card.legend, style=card.legend_style)
    return {"text": join(text), "cover": join([card.cover]), "legend": below}


def _key(key: Key | str) -> Html:
    if isinstance(key, str):
        return tag("span", key)
    sample = tag("i", class_=f"swatch {key.swatch}") if key.swatch else f"{key.sign} "
    text = join([sample, key.text])
    return tag("span", tag("span", text, class_=key.colour) if key.colour else text)


def _cell(cell: Cell) -> Html:
    text, style, attributes, header, bar, zero = cell
    return _written_cell(text, style, header, bar, zero, **attributes)


@_cached
def _written_cell(
    text: str, style: str, header: bool, bar: float | None, zero: float, /, **attributes: object
) -> Html:
    # The stylesheet turns a narrow column's title on its side by the span.
    text = tag("span", text) if header else text
    if bar is not None:
        left, right = sorted((zero, bar))
        extent = f"width: {right - left:.1%}" + f"; margin-left: {left:.1%}" * bool(left)
        text = tag("div", class_=classes(bar=True, negative=bar < zero), style=extent)
    return tag("th" if header else "td", text, class_=style or None, **attributes)


_HALF_DISC = "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20v2a8 8 0 0 1 0 16z"
THEME_ICON = tag("svg", tag("path", d=_HALF_DISC), viewBox="0 0 24 24")
