"""The UAI model format. The last variable of a scope, as written, changes fastest."""

import math
import sys
from decimal import Decimal, InvalidOperation

import numpy as np

from engine.errors import InputError
from engine.formats.tokens import Tokens
from engine.model.model import MAX_LOG_ENTRY, Factor, Floats, Model, Scope

# Beyond this, exp(log entry) is no longer a normal float.
_MAX_PLAIN_LOG = 700.0


def parse_uai(text: str, source: str = "The model", logs: bool = False) -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. With `logs`, entries are natural logs."""
    tokens = Tokens(text, source)
    header = tokens.word("MARKOV or BAYES")
    if header.upper() not in ("MARKOV", "BAYES"):
        tokens.refuse(f"a UAI model starts with MARKOV or BAYES, not {header[:30]!r}")
    domains = [_domain(tokens, v) for v in range(tokens.whole("the number of variables"))]
    scopes = [_scope(tokens, f, len(domains)) for f in range(tokens.whole("the number of factors"))]
    factors = []
    for index, scope in enumerate(scopes):
        # One-state variables go first, or a table could pass numpy's 64 axes.
        scope = tuple(v for v in scope if domains[v] > 1)
        shape = [domains[v] for v in scope]
        factors.append(Factor(scope, _table(tokens, index, math.prod(shape), logs).reshape(shape)))
    notes = []
    if tokens.remaining:
        notes.append(f"{source}: ignored {tokens.remaining:,} token(s) after the last table.")
    return Model(tuple(domains), tuple(factors)), notes


def format_uai(model: Model, logs: bool = False) -> str:
    """The text of `model`, without its evidence. With `logs`, entries are natural logs."""
    lines = ["MARKOV", str(len(model.domains)), " ".join(map(str, model.domains))]
    lines.append(str(len(model.factors)))
    lines += [" ".join(map(str, (len(f.scope), *f.scope))) for f in model.factors]
    for factor in model.factors:
        entries = map(repr if logs else _plain_entry, factor.table.ravel().tolist())
        lines += ["", str(factor.table.size), " ".join(entries)]
    return "\n".join(lines) + "\n"


def _plain_entry(log: float) -> str:
    if abs(log) < _MAX_PLAIN_LOG or log == -math.inf:
        return repr(math.exp(log))
    raise InputError(f"An entry is exp({log:g}), which a float cannot hold. Write a .LG file.")


def _domain(tokens: Tokens, variable: int) -> int:
    states = tokens.whole(f"the number of states of variable {variable}")
    if states < 1:
        tokens.refuse(f"variable {variable} has no states")
    return states


def _scope(tokens: Tokens, factor: int, variables: int) -> Scope:
    scope: dict[int, None] = {}
    for _ in range(tokens.whole(f"the number of variables in factor {factor}")):
        v = tokens.whole(f"a variable of factor {factor}")
        if v >= variables:
            tokens.refuse(
                f"factor {factor} names variable {v}, but the variables are 0 to {variables - 1}"
            )
        if v in scope:
            tokens.refuse(f"factor {factor} names variable {v} twice")
        scope[v] = None
    return tuple(scope)


def _table(tokens: Tokens, factor: int, size: int, logs: bool) -> Floats:
    what = f"the table of factor {factor}"
    if (declared := tokens.whole(f"the size of {what}")) != size:
        needed = f"{size:,}" if size < 10**18 else "more than 10^18"
        tokens.refuse(f"{what} declares {declared:,} entries, but its scope needs {needed}")
    start = tokens.position
    values = tokens.numbers(size, what)
    if logs:
        for index in np.flatnonzero(~(np.abs(values) <= MAX_LOG_ENTRY) & (values != -np.inf)):
            tokens.refuse(f"{what} holds {tokens.words[start + index][:30]}", start + index)
        return values
    ordinary = (values >= sys.float_info.min) & (values < np.inf)
    table = np.log(values, where=ordinary, out=np.full(size, -np.inf))
    for index in np.flatnonzero(~ordinary).tolist():
        table[index] = _extreme_log(tokens, start + index, what)
    return table


def _extreme_log(tokens: Tokens, position: int, what: str) -> float:
    """The log of an entry that is no normal positive float, so that 1e-400 is not read as zero."""
    word = tokens.words[position]
    try:
        value = Decimal(word)
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite():
        tokens.refuse(f"{what} holds {word[:30]}, which is not a finite number", position)
    if value < 0:
        tokens.refuse(
            f"{what} holds the negative entry {word[:30]}; "
            "if the entries are natural logs, give the file the extension .LG",
            position,
        )
    return float(value.ln())
