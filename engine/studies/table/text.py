"""A comparison table as plain text, CSV, Markdown, LaTeX and HTML. Names stay text in each."""

import re
import unicodedata
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from engine.studies.spreadsheet import table_csv
from engine.studies.table.layout import SIGNS, Cell, Layout

_WINS = "best in"
# pdfLaTeX stops at a Greek letter in text.
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return f"$\\{name.lower() if letter.islower() else name.title()}$"


_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # After the end of a line, a bracket or a star would be read as an option.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        **{letter: _greek_command(letter) for letter in _GREEK},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "§": r"\S{}",
    }
)


class _Style(NamedTuple):
    """How a name is quoted, and the patterns for a number, a best one and a sign."""

    quote: Callable[[str], str]
    best: str
    number: str = "{}"
    sign: str = "{}"
    infinity: str = "∞"


def as_text(layout: Layout) -> str:
    lines = _lines(layout, _Style(str, "*{}", infinity="inf"))
    # Signs hang to the right of the digits.
    keys = len(layout.keys)
    for line in lines:
        line[keys:] = [cell if cell[-1:] in SIGNS else f"{cell} " for cell in line[keys:]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = (
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in lines
    )
    return (
        "\n".join([layout.title, "", *padded, "", _legend(layout, "*: best of its line.")]) + "\n"
    )


def as_csv(layout: Layout) -> str:
    """Cells hold numbers only, so the marks have columns of their own."""

    def marked(cells: list[Cell], has_mark: Callable[[Cell], bool]) -> str:
        return " | ".join(m for m, c in zip(layout.methods, cells, strict=True) if has_mark(c))

    lines: list[list[object]] = [[*layout.keys, *layout.methods, "best", "stopped by a limit"]]
    for keys, cells in layout.lines:
        values = [cell.word if cell.value is None else float(cell.value) + 0.0 for cell in cells]
        marks = marked(cells, lambda cell: cell.best), marked(cells, lambda cell: bool(cell.sign))
        lines.append([*keys, *values, *marks])
    return table_csv(lines)


def as_markdown(layout: Layout) -> str:
    def quote(name: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", name)

    head, *body = _lines(layout, _Style(quote, "**{}**"))
    lines = [head, [":--", *["--:"] * (len(head) - 1)], *body]
    caption = f"{layout.title} {_legend(layout, 'Bold: best of its line.')}"
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{caption}\n"


def as_latex(layout: Layout) -> str:
    """A `tabular` alone, so that the paper chooses its float and caption. It needs booktabs."""
    style = _Style(
        lambda name: name.translate(_LATEX),
        r"\mathbf{{{}}}",
        "${}$",
        r"\rlap{{\textsuperscript{{{}}}}}",
        r"\infty",
    )
    head, *body, wins = (" & ".join(line) + r" \\" for line in _lines(layout, style))
    caption = f"{layout.title} {_legend(layout, 'Bold: best of its line.')}".translate(_LATEX)
    columns = "l" + "r" * (len(layout.keys) - 1 + len(layout.methods))
    lines = [rf"% Needs \usepackage{{booktabs}}. {caption}", rf"\begin{{tabular}}{{{columns}}}"]
    lines += [r"\toprule", head, r"\midrule", *body, r"\midrule", wins, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def as_html(layout: Layout) -> str:
    def row(tag: str, cells: list[str]) -> str:
        sides = ["left", *["right"] * (len(cells) - 1)]
        pairs = zip(sides, cells, strict=True)
        inner = "".join(f'<{tag} style="text-align: {side}">{cell}</{tag}>' for side, cell in pairs)
        return f"<tr>{inner}</tr>"

    head, *body = _lines(layout, _Style(escape, "<b>{}</b>", sign="<sup>{}</sup>"))
    caption = escape(f"{layout.title} {_legend(layout, 'Bold: best of its line.')}")
    rows = "\n".join([row("th", head), *(row("td", line) for line in body)])
    html = f"<table>\n{rows}\n</table>\n<p>{caption}</p>\n"
    return html.encode("ascii", "xmlcharrefreplace").decode()


def _lines(layout: Layout, style: _Style) -> list[list[str]]:
    """The heading, the body and the count of wins."""

    def quoted(*names: str) -> list[str]:
        printable = ("".join(c if c.isprintable() else " " for c in name) for name in names)
        return list(map(style.quote, printable))

    def written(cell: Cell) -> str:
        if cell.value is None:
            return cell.word
        number = f"{cell.value:zf}".replace("Infinity", style.infinity)
        number = style.number.format(style.best.format(number) if cell.best else number)
        return number + (style.sign.format(style.quote(cell.sign)) if cell.sign else "")

    body = ([*quoted(*keys), *map(written, cells)] for keys, cells in layout.lines)
    wins = [_WINS, *[""] * (len(layout.keys) - 1), *map(str, layout.wins)]
    return [quoted(*layout.keys, *layout.methods), *body, wins]


def _legend(layout: Layout, best: str) -> str:
    return " ".join([best, *(f"{mark}: {meaning}." for mark, meaning in layout.legend.items())])
