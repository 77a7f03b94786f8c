"""The columns of the named numbers that a strategy attached to its candidates."""

from collections.abc import Sequence

from engine.run.steps import Candidate
from engine.strategies.strategy import MAX_NUMBERS
from explorer.render.card import Cell
from explorer.render.formatting import amount


def number_heads(candidates: Sequence[Candidate]) -> list[Cell]:
    return [Cell(name, "own", {"title": name}) for name in _names(candidates)]


def number_cells(candidates: Sequence[Candidate], candidate: Candidate) -> list[Cell]:
    own = dict(candidate.numbers)
    return [Cell(amount(own[name]) if name in own else "–", "own") for name in _names(candidates)]


def _names(candidates: Sequence[Candidate]) -> list[str]:
    names = dict.fromkeys(name for candidate in candidates for name, _ in candidate.numbers)
    return list(names)[:MAX_NUMBERS]
