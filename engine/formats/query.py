"""Query files: UAI's count and then the variables' numbers, or the variables' names."""

import re

from engine.errors import InputError
from engine.formats.disk import File, PathLike
from engine.formats.tokens import Tokens
from engine.model.model import Model
from engine.model.tasks import query_numbers

# A name ends at a comma, at a tab or with its line. It may hold a `#`, so a comment's must follow a
# space.
_NAMES = re.compile(r'#[^\r\n]*|("[^"\r\n]*"|[^\s,](?:[^\s,]| +[^\s,#])*)')
# With commas too, so that those are refused: the first number might be a count or a variable.
_NUMBERS = re.compile(r"[-+]?[0-9][0-9.,]*")


def read_query(path: PathLike, model: Model) -> tuple[int, ...]:
    """Read the variables that marginal MAP maximises from a `.query` file.

    Parameters
    ----------
    path
        A file with a count and then that many variable numbers, or with variable names, each on a
        line of its own or separated by commas.
    model
        The model whose variables they are.

    Returns
    -------
    tuple
        The variables' numbers, for the setting `query`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from engine import GridSpec, generate_grid, read_query
    >>> _ = Path("grid.query").write_text("2 4 0")
    >>> read_query("grid.query", generate_grid(GridSpec(rows=3, columns=3)))
    (4, 0)
    """
    file = File.read(path)
    return parse_query(file.text, model, file.name)


def parse_query(text: str, model: Model, source: str = "The query") -> tuple[int, ...]:
    """A file that starts with a number is in UAI's form, and that number is its count."""
    first = next(iter(Tokens(text, source)), "0")
    if not _NUMBERS.fullmatch(first):
        return parse_names(text, model, source)
    numbered = all(map(_NUMBERS.fullmatch, Tokens(text, source)))
    tokens = Tokens(text, source) if numbered else Tokens(text, source, _NAMES)
    count = tokens.whole("the number of query variables")
    found = _numbered(tokens, model) if numbered else _named(tokens, model)
    if len(found) != count:
        hint = ". Is it an evidence file?" * (len(found) == 2 * count)
        tokens.refuse(f"the file announces {count} variable(s), but {len(found)} follow{hint}")
    if not found:
        tokens.refuse("the query has no variable")
    return tuple(dict.fromkeys(found))


def parse_names(text: str, model: Model, source: str = "The query") -> tuple[int, ...]:
    """Variables by name or by number, with no count before them."""
    return tuple(dict.fromkeys(_named(Tokens(text, source, _NAMES), model)))


def _numbered(tokens: Tokens, model: Model) -> list[int]:
    found: list[int] = []
    for word in tokens:
        number = tokens.as_whole(word, "a variable")
        try:
            found += query_numbers(model, [number])
        except InputError as error:
            tokens.refuse(str(error))
    return found


def _named(tokens: Tokens, model: Model) -> list[int]:
    found: list[int] = []
    for name in tokens:
        try:
            found += _variables(name.strip('"'), model)
        except InputError as error:
            tokens.refuse(f"{error}{' A query has variables and no states.' * ('=' in name)}")
    return found


def _variables(name: str, model: Model) -> list[int]:
    """Spaces separate names too, unless a variable's name has them."""
    try:
        return [model.variable(name)]
    except InputError:
        if len(words := name.split()) < 2 or "=" in name:
            raise
    return [model.variable(word) for word in words]
