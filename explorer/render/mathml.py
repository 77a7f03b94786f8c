"""Formulas as MathML, which browsers typeset themselves, with no script, font or network."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from engine.errors import InputError
from explorer.render.html import Html, tag

MOST_CHARACTERS = 2000
# All else is left out, so that a formula cannot link, load or restyle anything.
_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "depth", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("rspace", "scriptlevel", "separator", "stretchy", "width"),
}
# What TOML makes of \b, \t, \f and \r between double quotes.
_SWALLOWED = {"\b": "b", "\t": "t", "\f": "f", "\r": "r"}


@lru_cache(maxsize=1024)
def formula(latex: str, block: bool = False) -> Html:
    """Typeset `latex`, in a line of text or as a `block` of its own."""
    quoted = f"The formula ${' '.join(latex.split()):.60}$"
    if found := re.search(r"([\b\f\r]|(?<=\S)\t|\t(?=ext|imes|heta|au|ilde|o\b))([a-z]*)", latex):
        raise InputError(
            f"\\{_SWALLOWED[found[1]]}{found[2]} has lost its backslash in a formula. Put a text "
            "that holds LaTeX between single quotes: '…' or '''…'''."
        )
    if len(latex) > MOST_CHARACTERS:
        raise InputError(f"{quoted} is longer than {MOST_CHARACTERS:,} characters.")
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise InputError(f"{quoted} has {bare.count('{')} of {{ and {bare.count('}')} of }}.")
    try:
        root = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # The library's errors share no base class, and have no message.
        raise InputError(f"{quoted} is incomplete, or is not LaTeX.") from None
    for element in root.iter():
        if element.tag != "mtext" and re.match(r"\\[A-Za-z]", element.text or ""):
            raise InputError(f"{quoted} has the unknown command {element.text}.")
    return math_element(*map(_written, root), block=block)


def math_element(*children: Html, block: bool = False) -> Html:
    return tag("math", *children, display="block" if block else None)


def _written(element: Element) -> Html:
    """The library leaves text and character references unescaped, so its tree is written anew."""
    kept = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    return tag(element.tag, unescape(element.text or ""), *map(_written, element), **kept)
