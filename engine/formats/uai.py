"""The UAI model format. The last variable of a scope, as written, changes fastest."""

import re
from collections.abc import Iterator

from engine.errors import InputError
from engine.formats.bulk import read_in_bulk
from engine.formats.dialects import Written, meant_factors
from engine.formats.entries import format_entry
from engine.formats.labels import labels_comment, with_labels
from engine.formats.networks import network_notes
from engine.formats.tables import Contents, TableReader, ignored
from engine.formats.tokens import Tokens
from engine.model.grid import Grid, find_grid
from engine.model.model import Model

_ENTRIES_PER_LINE = 1024
_GRID = re.compile(r"# bucketscope grid ([0-9]{1,9})x([0-9]{1,9})( torus)?((?: [0-9]{1,9})*+)")


def parse_uai(
    text: str, source: str = "The model", logs: bool = False, dialect: str | None = None
) -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. With `logs`, entries are natural logs.

    `dialect` is one of `DIALECTS`, or None to go by the file.
    """
    tokens = Tokens(text, source)
    header = tokens.word("MARKOV or BAYES")
    if header.upper() not in ("MARKOV", "BAYES"):
        tokens.refuse(
            f"a UAI model starts with MARKOV or BAYES, not {header[:30]!r}. "
            "Any other format needs its own extension, such as .erg for Ergo"
        )
    bayes = header.upper() == "BAYES"
    found = read_in_bulk(text, tokens.end, logs) or _read_words(tokens, logs)
    domains, children, rest = found.domains, found.children, text[found.end :]
    written = Written(text, source, bayes, domains, found.factors, children, found.scopes)
    factors, notes = meant_factors(written, dialect)
    model = Model(domains, factors, known_grid=_stated_grid(rest, len(domains)))
    model, unfit = with_labels(model, rest, source)
    notes += unfit + ignored(source, sum(1 for _ in Tokens(rest, source)))
    return model, notes + (network_notes(model, children, source) if bayes else [])


def _read_words(tokens: Tokens, logs: bool) -> Contents:
    reader = TableReader(tokens)
    count = tokens.whole("the number of factors")
    tokens.limit(count, "factors", "the header")
    start = tokens.end
    for _ in range(count):
        reader.read_scope()
    scopes = slice(start, tokens.end)
    factors = reader.read_factors(logs)
    return Contents(reader.domains, factors, reader.children, scopes, tokens.end)


def format_uai(model: Model, logs: bool = False) -> str:
    """The text of `model`, without its evidence. With `logs`, entries are natural logs.

    It reads back with the same logs, to the last bit, and the same grid, names and positions.
    """
    return "".join(uai_lines(model, logs))


def uai_lines(model: Model, logs: bool = False) -> Iterator[str]:
    """`format_uai`, a little at a time."""
    domains = " ".join(map(str, model.domains))
    yield f"MARKOV\n{len(model.domains)}\n{domains}\n{len(model.factors)}\n"
    for factor in model.factors:
        yield " ".join(map(str, (len(factor.scope), *factor.scope))) + "\n"
    for index, factor in enumerate(model.factors):
        table = factor.table.ravel()
        yield f"\n{table.size}\n"
        for start in range(0, table.size, _ENTRIES_PER_LINE):
            entries = table[start : start + _ENTRIES_PER_LINE].tolist()
            yield " ".join(repr(log) if logs else _entry(log, index) for log in entries) + "\n"
    yield _grid_comment(model) + labels_comment(model)


def _entry(log: float, factor: int) -> str:
    if (word := format_entry(log)) is None:
        raise InputError(
            f"factor {factor} holds exp({log:g}), which no float can. "
            "Give the file the extension .LG to write logs."
        )
    return word


def _grid_comment(model: Model) -> str:
    """A comment that states the model's grid, if it could not be recognised from the scopes.

    Orders depend on the grid. The comment comes last, where other programs have stopped reading.
    """
    scopes = [[v for v in factor.scope if model.domains[v] > 1] for factor in model.factors]
    if (grid := model.grid) is None or grid == find_grid(len(model.domains), scopes):
        return ""
    places = [row * grid.columns + column for row, column in grid.cells]
    listed = "" if places == sorted(places) else "".join(f" {place}" for place in places)
    return f"\n# bucketscope grid {grid.rows}x{grid.columns}{' torus' * grid.torus}{listed}\n"


def _stated_grid(text: str, variables: int) -> Grid | None:
    """The grid of `_grid_comment`, if `text` has one that still fits the model."""
    if not (found := _GRID.search(text)):
        return None
    rows, columns = int(found[1]), int(found[2])
    places = list(map(int, found[4].split())) or list(range(variables))
    if not 0 < rows * columns == variables or sorted(places) != list(range(variables)):
        return None
    return Grid(rows, columns, bool(found[3]), tuple(divmod(place, columns) for place in places))
