"""How wide a text is in the app's font, so that layouts can leave room for it."""

import unicodedata
from functools import cache, lru_cache

import font_roboto
from PIL import ImageFont

# Characters are measured at this size.
_MEASURED = 96


@lru_cache(maxsize=16384)
def text_width(text: str, bold: bool = False) -> float:
    """The width of its longest line, in units of the font size."""
    return max(sum(_advance(character, bold) for character in line) for line in text.split("\n"))


@lru_cache(maxsize=4096)
def _advance(character: str, bold: bool) -> float:
    # Roboto lacks these, and the fonts that have them make them square.
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _face(bold).getlength(character) / _MEASURED


@cache
def _face(bold: bool) -> ImageFont.FreeTypeFont:
    path = font_roboto.font_files["RobotoBold" if bold else "Roboto"]
    # Pillow's other layout engine raises on some control characters.
    return ImageFont.truetype(path, _MEASURED, layout_engine=ImageFont.Layout.BASIC)
