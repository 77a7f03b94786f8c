"""A card's text laid out as a scene, for figures. It does for them what `markup.css` does."""

from collections.abc import Sequence

from explorer.render.card import Cell, Key, Table, TableRow
from explorer.render.formatting import shorten
from explorer.render.palette import Palette
from explorer.render.scene import Box, Label, Mark, Scene, pixels
from explorer.text_width import text_width

MARGIN = 10.0
_MAX_CHARACTERS = 100
_FONT, _ROW, _GAP, _BAR = 12.0, 19.0, 12.0, 150.0
# Room to spare, for a viewer that has only a wider font.
_SLACK = 1.05
# Roboto lacks these signs, so they are drawn as shapes.
_SHAPES = {"■": "square", "●": "circle", "▼": "inverted_triangle", "▲": "triangle"}
# The field of the palette that a style gives a cell. The first that applies counts.
_COLOURS = {
    **{name: name for name in ("upper", "lower", "current", "chosen")},
    **{"gained": "chosen", "blocked": "muted", "verdict": "muted", "absent": "muted"},
}


class Sheet:
    """Each call adds to `scene` below the last. `width` grows to what the contents need."""

    def __init__(self, palette: Palette, width: float) -> None:
        self.scene, self.width, self.height = Scene(), width, MARGIN / 2
        self._palette = palette

    def heading(self, title: str, keys: Sequence[Key | str]) -> None:
        """A title and a legend's keys, on as many lines as they need. Either may be empty."""
        x, palette = MARGIN, self._palette
        for entry in filter(None, (title, *keys)):
            key, bold = Key(entry) if isinstance(entry, str) else entry, entry is title
            colour = getattr(palette, key.colour or ("ink" if bold else "muted"))
            words = _one_line(key.text)
            if x > MARGIN and x + 24 + _width(words) > self.width:
                x, self.height = MARGIN, self.height + _ROW
            y = self.height + _ROW / 2
            if key.swatch:
                x += self._swatch(x, y, key.swatch.split(), key.colour)
            elif key.sign:
                self._sign(x + 5, y, key.sign, colour)
                x += 14
            self._text(x, y, words, colour, bold)
            x += _width(words, bold) + _GAP
            self.width = max(self.width, x - _GAP)
        self.height += (_ROW + 2) * (x > MARGIN)

    def paragraph(self, text: str) -> None:
        lines: list[str] = []
        for word in text.split():
            fits = lines and _width(f"{lines[-1]} {word}") <= self.width - 2 * MARGIN
            lines.append(f"{lines.pop()} {word}" if fits else word)
        for line in lines:
            self._text(MARGIN, self.height + _ROW / 2, line, self._palette.muted)
            self.height += _ROW

    def table(self, table: Table) -> None:
        head = [TableRow([cell._replace(header=True) for cell in table.head])] * bool(table.head)
        widths: dict[int, float] = {}
        for row in (row for rows in (head, *table.groups) for row in rows):
            for column, cell in enumerate(row.cells):
                room = _width(_words(cell), _bold(row, cell)) if cell.bar is None else _BAR
                widths[column] = max(widths.get(column, 0), room * (not _spans(cell)))
        right = MARGIN + sum(widths.values()) + _GAP * (len(widths) - 1)
        self.width = max(self.width, right + MARGIN)
        for rows in (head, *table.groups):
            if rows is not head:
                rule = [(MARGIN, self.height), (right, self.height)]
                self.scene.path(rule, self._palette.faint, 1)
            for row in rows:
                x = MARGIN
                for column, cell in enumerate(row.cells):
                    self._cell(table, row, cell, x, widths[column])
                    x += widths[column] + _GAP
                self.height += _ROW

    def _cell(self, table: Table, row: TableRow, cell: Cell, x: float, width: float) -> None:
        y, palette = self.height + _ROW / 2, self._palette
        words, bold = _words(cell), _bold(row, cell)
        styles = {*table.style.split(), *row.style.split(), *cell.style.split()}
        fields = (field for style, field in _COLOURS.items() if style in styles)
        colour = getattr(palette, next(fields, "muted" if cell.header else "ink"))
        if cell.bar is not None:
            length, blocked = (
                max(width * round(abs(cell.bar - cell.zero), 3), 2),
                "blocked" in styles,
            )
            x += width * min(cell.bar, cell.zero)
            hue = palette.regret if cell.bar < cell.zero else palette.chosen
            fill = palette.tint(hue, 0 if blocked else 1 if bold else 0.4)
            stroke, dash = (palette.muted, "3 2") if blocked else (fill, "solid")
            self.scene.boxes.append(Box(x + length / 2, y, length, 10, fill, stroke, 1, dash))
        elif words in ("●", "✚"):
            self._sign(x + width / 2, y, words, colour)
        elif styles & {"weight", "score"}:
            self._text(x + width, y, words, colour, bold, "right")
        elif styles & {"candidates", "stage"} or _spans(cell):
            self._text(x, y, words, colour, bold)
        else:
            self._text(x + width / 2, y, words, colour, bold, "center")

    def _text(
        self, x: float, y: float, words: str, colour: str, bold: bool = False, align: str = "left"
    ) -> None:
        if words:
            style = "bold" if bold else "normal"
            self.scene.labels.append(Label(x, y, words, colour, pixels(_FONT), style, align))

    def _sign(self, x: float, y: float, sign: str, colour: str) -> None:
        scene = self.scene
        if sign == "✚":
            scene.path([(x - 4.5, y), (x + 4.5, y)], colour, 2.6)
            scene.path([(x, y - 4.5), (x, y + 4.5)], colour, 2.6)
        elif sign == "╵":
            scene.path([(x, y - 4), (x, y + 4)], self._palette.chosen, 1)
        elif sign == "→":
            scene.path([(x - 5, y), (x + 5, y)], colour, 1)
            scene.path([(x + 2, y - 3), (x + 5, y), (x + 2, y + 3)], colour, 1)
        else:
            size = 6 if sign == "●" else 9
            scene.marks.append(Mark(x, y, size, colour, colour, 0, shape=_SHAPES[sign]))

    def _swatch(self, x: float, y: float, styles: list[str], colour: str) -> float:
        """Draw a legend's sample, and return the room that it takes."""
        p = self._palette
        looks = {
            "current": (p.current, p.current, "solid"),
            "candidate": (p.tint(p.chosen, 0.3), p.chosen, "solid"),
            "choice": (p.paper, p.chosen, "solid"),
            "new": (p.tint(p.chosen, 0.14), p.chosen, "solid"),
            "split": (p.paper, p.muted, "3 2"),
            "absorbed": (p.paper, p.muted, "3 2"),
            "eliminated": (p.faint, p.faint, "solid"),
            "observed": (p.faint, p.muted, "solid"),
            "clamped": (p.paper, p.lower, "solid"),
            "maximised": (p.tint(p.lower, 0.25), p.lower, "solid"),
            "attractive": (p.paper, p.attractive, "solid"),
            "repulsive": (p.paper, p.repulsive, "5 2"),
            "zeros": (p.paper, p.ink, "2 3"),
            "removed": (p.paper, p.tint(p.muted, 0.6), "solid"),
            "probable": (p.tint(p.chosen, 0.25), p.tint(p.chosen, 0.25), "solid"),
            "estimate": (p.paper, p.chosen, "4 2"),
            "lost": (p.regret, p.regret, "solid"),
            "other": (p.paper, p.muted, "2 3"),
            "exact": (p.paper, p.exact, "5 4"),
        }
        found = (look for name, look in looks.items() if name in styles)
        plain = (p.paper, getattr(p, colour or "muted"), "5 2" if "dashed" in styles else "solid")
        fill, stroke, dash = next(found, plain)
        if "line" in styles:
            self.scene.path([(x, y), (x + 16, y)], stroke, 2, dash)
        elif "box" in styles:
            self.scene.boxes.append(Box(x + 8, y, 16, 11, fill, stroke, 1.5, dash))
        else:
            shape = "square" if {"observed", "clamped"} & {*styles} else "circle"
            shape = "hex" if "removed" in styles else shape
            for size in (11, 6) if "choice" in styles else (11,):
                self.scene.marks.append(Mark(x + 6, y, size, fill, stroke, 1.3, dash, shape))
            return 16
        return 21


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), _MAX_CHARACTERS)


def _words(cell: Cell) -> str:
    """Roboto lacks the tick and the cross that start a verdict, so they are left out."""
    return _one_line(cell.text.lstrip("✓✕") if cell.style == "verdict" else cell.text)


def _bold(row: TableRow, cell: Cell) -> bool:
    return not {"current", "chosen"}.isdisjoint(f"{row.style} {cell.style}".split())


def _spans(cell: Cell) -> bool:
    return "colspan" in cell.attributes


def _width(words: str, bold: bool = False) -> float:
    return text_width(words, bold) * _FONT * _SLACK
