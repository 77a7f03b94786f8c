"""Hugin's NET format, for discrete Bayesian networks with full tables.

No library serves: pyAgrum 3.3.1 rounds the entries to single precision, and pgmpy 1.1.2 stops at
the comments that Hugin writes into every table.
"""

import re
from collections.abc import Iterator

from engine.formats.entries import read_entries
from engine.formats.families import Family, network_of
from engine.formats.tokens import Tokens
from engine.model.model import Floats, Model

_WORDS = re.compile(
    r'%[^\r\n]* | ( "(?:[^"\\]|\\.)*+"? | [(){}=;|] | [^\s(){}=;|%"]+ )', re.S | re.X
)
_NOT_READ = {
    "continuous": "a continuous node",
    "function": "a function node",
    "decision": "a decision node of an influence diagram",
    "utility": "a utility node of an influence diagram",
    "instance": "an instance of another class",
    "temporal": "a node of a dynamic network",
}


def parse_hugin(text: str, source: str = "The model") -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user."""
    tokens = Tokens(text, source, _WORDS)
    states: dict[str, list[str]] = {}
    families: dict[str, Family] = {}
    in_class = False
    for word in tokens:
        keyword = word.lower()
        if keyword == "net":
            for _ in _attributes(tokens, "the network"):
                _skip_value(tokens)
        elif keyword == "node":
            if (name := tokens.word("a node's name")) in states:
                tokens.refuse(f"{name} is declared twice")
            states[name] = _states(tokens, name)
        elif keyword == "potential":
            child, parents = _link(tokens)
            if child in families:
                tokens.refuse(f"{child} has two potentials")
            families[child] = Family(parents, _table(tokens, child))
        elif keyword in _NOT_READ:
            tokens.refuse(f"this is {_NOT_READ[keyword]}. Only discrete chance nodes are read")
        elif keyword == "class" and not states:
            _expect(tokens, "{", f"after the class {tokens.word('its name')[:30]}")
            in_class = True
        elif word == "}" and in_class:
            in_class = False
        elif in_class and keyword != "discrete":
            _expect(tokens, "=", f"after {word[:30]!r}")
            _skip_value(tokens)
        elif keyword != "discrete":
            tokens.refuse(f"expected net, node or potential, but found {word[:30]!r}")
    return network_of(states, families, source)


def _states(tokens: Tokens, name: str) -> list[str]:
    states: list[str] = []
    for attribute in _attributes(tokens, name):
        words = list(_value(tokens))
        if attribute == "states":
            states = [re.sub(r'^"|"$|\\(["\\])', r"\1", word) for word in words if word != ","]
    return states


def _link(tokens: Tokens) -> tuple[str, list[str]]:
    """`( child | parents )`."""
    _expect(tokens, "(", "after potential")
    words = list(iter(lambda: tokens.word("the ')' of a potential"), ")"))
    if not words or words[1:2] not in ([], ["|"]):
        tokens.refuse("a potential is for one node, as in (child | parent parent)")
    return words[0], words[2:]


def _table(tokens: Tokens, child: str) -> Floats:
    table = None
    for attribute in _attributes(tokens, f"the potential of {child}"):
        if attribute == "data":
            table = read_entries(tokens, _value(tokens), f"the table of {child}")
        else:
            _skip_value(tokens)
    if table is None:
        tokens.refuse(f"the potential of {child} has no data. Let Hugin generate its table")
    return table


def _attributes(tokens: Tokens, owner: str) -> Iterator[str]:
    """The names in `{ name = value; … }`. The caller reads each value."""
    _expect(tokens, "{", f"after {owner}")
    while (name := tokens.word(f"the '}}' of {owner}")) != "}":
        _expect(tokens, "=", f"after {name[:30]!r}")
        yield name.lower()


def _value(tokens: Tokens) -> Iterator[str]:
    """The words up to the next semicolon, without brackets."""
    while (word := tokens.word("a ';'")) != ";":
        if word not in ("(", ")"):
            yield word


def _skip_value(tokens: Tokens) -> None:
    for _ in _value(tokens):
        pass


def _expect(tokens: Tokens, sign: str, where: str) -> None:
    if (word := tokens.word(f"{sign!r} {where}")) != sign:
        tokens.refuse(f"expected {sign!r} {where}, but found {word[:30]!r}")
