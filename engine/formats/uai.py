"""The UAI model format. The last variable of a scope, as written, changes fastest."""

import math
from collections.abc import Iterator

from engine.errors import InputError
from engine.formats.tables import TableReader, ignored
from engine.formats.tokens import Tokens
from engine.model.model import Model

# Beyond this, exp(log entry) is no longer a normal float.
_MAX_PLAIN_LOG = 708.0
_ENTRIES_PER_LINE = 1024


def parse_uai(text: str, source: str = "The model", logs: bool = False) -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. With `logs`, entries are natural logs."""
    tokens = Tokens(text, source)
    header = tokens.word("MARKOV or BAYES")
    if header.upper() not in ("MARKOV", "BAYES"):
        tokens.refuse(
            f"a UAI model starts with MARKOV or BAYES, not {header[:30]!r}. "
            "The names of BIF and Ergo files must end in .bif and .erg"
        )
    reader = TableReader(tokens)
    factors = tokens.whole("the number of factors")
    tokens.limit(factors, "factors", "the header")
    for _ in range(factors):
        reader.read_scope()
    model = Model(reader.domains, reader.read_factors(logs))
    return model, ignored(source, sum(1 for _ in tokens))


def format_uai(model: Model, logs: bool = False) -> str:
    """The text of `model`, without names or evidence. With `logs`, entries are natural logs."""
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
            if not logs:
                entries = [_exponential(log, index) for log in entries]
            yield " ".join(map(repr, entries)) + "\n"


def _exponential(log: float, factor: int) -> float:
    if abs(log) < _MAX_PLAIN_LOG or log == -math.inf:
        return math.exp(log)
    raise InputError(
        f"factor {factor} holds exp({log:g}), which no float can. "
        "Give the file the extension .LG to write logs."
    )
