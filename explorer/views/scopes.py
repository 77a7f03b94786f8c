"""The current bucket's mini-buckets against its variables, before and after a move."""

from collections.abc import Iterator
from functools import lru_cache

from engine.bounds.side import Side
from engine.model.model import Scope
from engine.run.steps import Step, Weights
from explorer.render.card import CardText, Cell, Table, TableRow
from explorer.render.formatting import number, shorten
from explorer.render.html import classes, selects
from explorer.render.scene import Size
from explorer.session.frame import Frame, UserSelection
from explorer.session.run import Run
from explorer.views.view import View, changes_structure

_MAX_ROWS = 30
_MAX_COLUMNS = 30
# A table with more rows, or longer column titles, than these gets a compact style.
_ROOMY_ROWS = 8
_ROOMY_CHARACTERS = 30
# The same for a narrow card.
_NARROW_CHARACTERS = 18
_TITLE = "Mini-bucket scopes"


def scopes_card(frame: Frame) -> CardText:
    step = frame.step
    if step.bucket is None:
        return CardText(_TITLE, body=["No variable is free."])
    if frame.shown_moves:
        stages = {"before": frame.run.trace[frame.shown_moves[0] - 1], "after": step}
    else:
        stages = {"now": step}
    groups = [list(_rows(frame, name, stage)) for name, stage in stages.items()]
    characters = sum(len(_column(frame.names[v])) + 1 for v in frame.variables)
    style = classes(
        scopes=True,
        wide=characters > _ROOMY_CHARACTERS,
        broad=characters > _NARROW_CHARACTERS,
        tall=sum(len(stage.weights) for stage in stages.values()) > _ROOMY_ROWS,
    )
    hidden = len(frame.variables) - _MAX_COLUMNS
    more = [f"and {hidden:,} more variables"] * (hidden > 0)
    about = "w: weight, 0 for a max" if frame.run.settings.maximises else "w: weight in each bound"
    keys = [f"bucket {frame.names[step.bucket]}", about]
    return CardText(_TITLE, keys, body=[Table(list(_head(frame)), groups, style), *more])


def _column(name: str) -> str:
    return shorten(name, 8)


@lru_cache(maxsize=256)
def _title(v: int, name: str, current: bool, chosen: bool, selected: bool) -> Cell:
    style = classes(current=current, chosen=chosen, selected=selected)
    return Cell(_column(name), style, {"title": name, **selects(UserSelection(v))})


def _head(frame: Frame) -> Iterator[Cell]:
    chosen = frame.scored.chosen
    added = chosen.move.variable if chosen else None
    yield Cell()
    for v in frame.variables[:_MAX_COLUMNS]:
        marks = (v == frame.step.bucket, v == added, v == frame.selection.variable)
        yield _title(v, frame.names[v], *marks)
    yield from (Cell(f"w {side}", f"weight {side}") for side in _sides(frame))


def _sides(frame: Frame) -> list[Side]:
    """Those that have tables. A lower bound that starts from the upper one needs the upper's."""
    first = frame.run.trace[0].weights[0]
    return [s for s in Side if s in frame.run.table_sides or getattr(first, s) is not None]


def _rows(frame: Frame, name: str, step: Step) -> Iterator[TableRow]:
    rows = sorted(step.weights, key=lambda weights: frame.run.slots[weights.region])
    gained = _gained(frame) if name == "after" else {}
    for rank, weights in enumerate(rows[:_MAX_ROWS]):
        stage, region = Cell("" if rank else name, "stage", header=True), weights.region
        cells = [stage, *_cells(frame, weights, frozenset(gained.get(region, ())))]
        style = classes(selected=region == frame.selection.region)
        yield TableRow(cells, style, selects(UserSelection(region=region)))
    if len(rows) > _MAX_ROWS:
        yield TableRow([Cell(f"and {len(rows) - _MAX_ROWS:,} more", "", {"colspan": _MAX_COLUMNS})])


def _cells(frame: Frame, weights: Weights, gained: frozenset[int]) -> list[Cell]:
    scope, columns = frame.run.regions[weights.region].scope, frame.variables[:_MAX_COLUMNS]
    cells = [*_signs(columns, scope, gained, frame.selection.variable)]
    for side in _sides(frame):
        weight = getattr(weights, side)
        cells.append(Cell("–" if weight is None else number(weight), "weight"))
    return cells


@lru_cache(maxsize=256)
def _signs(
    columns: Scope, scope: Scope, gained: frozenset[int], selected: int | None
) -> tuple[Cell, ...]:
    def cell(v: int) -> Cell:
        sign = "✚" if v in gained else "●" if v in scope else "·"
        style = "gained" if v in gained else "" if v in scope else "absent"
        return Cell(sign, style + " selected" * (v == selected))

    return tuple(map(cell, columns))


def _gained(frame: Frame) -> dict[int, set[int]]:
    """For each new region, its variables that the region whose row it takes did not have."""
    run = frame.run
    before = run.trace[frame.shown_moves[0] - 1].weights
    held = {run.slots[weights.region]: run.regions[weights.region].scope for weights in before}
    return {
        r: set(run.regions[r].scope).difference(held.get(run.slots[r], ())) for r in frame.added
    }


def _changes_at(run: Run, index: int) -> bool:
    """Most later rounds move the weights by less than is printed."""

    def printed(step: Step) -> list[str]:
        return [number(w) for weights in step.weights for w in weights[1:] if w is not None]

    trace = run.trace
    return changes_structure(run, index) or printed(trace[index]) != printed(trace[index - 1])


SCOPES = View(scopes_card, area="right", figure_size=Size(400, 0), changes_at=_changes_at)
