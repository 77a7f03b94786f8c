"""How a large object shows itself: in one line, as a short table of text, or as one of HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any, NamedTuple

_MOST_LISTED, _LONGEST_ITEM = 6, 60


class Brief(NamedTuple):
    """A `headline`, and `rows` of a label and a value. All of it is plain text."""

    headline: str
    rows: Sequence[tuple[str, str]] = ()


class Displayed:
    """A subclass gives `_brief`. `repr` is its headline, and `print` and notebooks add its rows."""

    def _brief(self) -> Brief:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._brief().headline}>"

    def __str__(self) -> str:
        headline, rows = self._brief()
        width = max((len(label) for label, _ in rows), default=0)
        lines = (f"  {label:<{width}}  {value}" for label, value in rows)
        return "\n".join([f"{type(self).__name__}: {headline}", *lines])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self) if len(printer.stack) > 1 else str(self))

    def _repr_html_(self) -> str:
        headline, rows = self._brief()
        left = ' style="text-align: left"'
        cells = (f"<tr><th{left}>{escape(a)}</th><td{left}>{escape(b)}</td></tr>" for a, b in rows)
        # The classes keep MathJax from reading a name with dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{type(self).__name__}</b>: '
            f'{escape(headline)}</p><table style="margin-left: 0">{"".join(cells)}</table></div>'
        )


def listed(items: Iterable[str], count: int, between: str = ", ") -> str:
    """The first few of `count` items, and how many are left out."""
    first = (i if len(i) <= _LONGEST_ITEM else f"{i[:_LONGEST_ITEM]}…" for i in items)
    more = f" and {count - _MOST_LISTED:,} more" * (count > _MOST_LISTED)
    return between.join(islice(first, _MOST_LISTED)) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def span(values: Iterable[int]) -> str:
    """`2`, or `2 to 5`."""
    distinct = set(values) or {0}
    return f"{min(distinct):,}" + f" to {max(distinct):,}" * (len(distinct) > 1)
