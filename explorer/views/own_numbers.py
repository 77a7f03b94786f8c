"""The named numbers that a strategy attached to its candidates, as columns or as a line."""

from collections.abc import Sequence

from engine.run.steps import Candidate
from engine.strategies.strategy import MAX_NUMBERS
from explorer.render.card import Cell, TableRow
from explorer.render.formatting import amount


def number_heads(candidates: Sequence[Candidate]) -> list[Cell]:
    return [Cell(name, "own", {"title": name}) for name in _names(candidates)]


def number_cells(candidates: Sequence[Candidate], candidate: Candidate) -> list[Cell]:
    own = dict(candidate.numbers)
    return [Cell(amount(own[name]) if name in own else "–", "own") for name in _names(candidates)]


def number_line(candidate: Candidate, row: TableRow) -> list[TableRow]:
    """What a narrow card shows under the candidate's `row`, in place of the columns."""
    text = " · ".join(f"{name}\xa0{amount(value)}" for name, value in candidate.numbers)
    columns = sum(int(str(c.attributes.get("colspan", 1))) for c in row.cells if c.style != "own")
    line = TableRow([Cell(text, "", {"colspan": columns})], "own-line")
    return [line] if text else []


def _names(candidates: Sequence[Candidate]) -> list[str]:
    names = dict.fromkeys(name for candidate in candidates for name, _ in candidate.numbers)
    return list(names)[:MAX_NUMBERS]
