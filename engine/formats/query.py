"""Query files: UAI's count and then the variables' numbers, or the variables' names."""

import re

from engine.errors import InputError
from engine.formats.disk import File, PathLike
from engine.formats.tokens import Tokens
from engine.model.model import Model
from engine.model.tasks import query_numbers

# A name ends at a comma or with its line. It may hold a `#`, so a comment's must follow a space.
_NAMES = re.compile(r'#[^\r\n]*|("[^"\r\n]*"|[^\s,](?:[^\s,]|[ \t]+[^\s,#])*)')
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?,?")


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
    """A file of nothing but numbers is in UAI's form."""
    numbered = all(map(_NUMBER.fullmatch, Tokens(text, source)))
    return _numbers(Tokens(text, source), model) if numbered else parse_names(text, model, source)


def parse_names(text: str, model: Model, source: str = "The query") -> tuple[int, ...]:
    """Variables by name or by number, with no count before them."""
    tokens, found = Tokens(text, source, _NAMES), []
    for name in tokens:
        try:
            found += _variables(name.strip('"'), model)
        except InputError as error:
            hint = " A query names variables, and no states." * ("=" in name)
            tokens.refuse(f"{error}{hint}")
    return tuple(dict.fromkeys(found))


def _variables(name: str, model: Model) -> list[int]:
    """Spaces separate names too, unless a variable's name has them."""
    try:
        return [model.variable(name)]
    except InputError:
        if len(words := name.split()) < 2 or "=" in name:
            raise
    return [model.variable(word) for word in words]


def _numbers(tokens: Tokens, model: Model) -> tuple[int, ...]:
    count, found = tokens.whole("the number of query variables"), []
    for word in tokens:
        try:
            found += query_numbers(model, [tokens.as_whole(word, "a variable")])
        except InputError as error:
            tokens.refuse(str(error).removeprefix(f"{tokens.place()}: "))
    if len(found) != count:
        hint = ". Is it an evidence file?" * (len(found) == 2 * count)
        tokens.refuse(f"the file announces {count} variable(s), but {len(found)} follow{hint}")
    if not found:
        tokens.refuse("the query has no variable")
    return tuple(dict.fromkeys(found))
