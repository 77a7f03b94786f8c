"""BIF, the interchange format for Bayesian networks. Numbers are used as written."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.formats.entries import COMMA_HINT, read_entries
from engine.formats.tokens import Tokens
from engine.model.model import Factor, Floats, Model

_WORDS = re.compile(
    r"""//[^\r\n]* | /\*.*?\*/ | ( /\*.* | "[^"\r\n]*" | [^\s,;|(){}"]+ | \S )""",
    re.DOTALL | re.VERBOSE,
)
_MARKS = frozenset(';|(){}"')
_TYPE = re.compile(r"discrete\[([0-9]+)\]", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[0-9],[0-9]")


def parse_bif(text: str, source: str = "The model") -> tuple[Model, list[str]]:
    """The model in `text`, and no notes. Factor v is p(x_v | parents), x_v last."""
    return _Reader(text, source).read(), []


@dataclass(slots=True)
class _Variable:
    number: int
    name: str
    offset: int
    states: dict[str, int]
    factor: Factor | None = None


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._tokens = text, Tokens(text, source, _WORDS)
        self._variables: dict[str, _Variable] = {}
        self._states = self._entries = 0

    def read(self) -> Model:
        tokens = self._tokens
        blocks = {"network": self._network, "variable": self._variable, "probability": self._table}
        for word in tokens:
            if word.lower() not in blocks:
                hint = "; XMLBIF is not read, so export the network as BIF" * word.startswith("<")
                tokens.refuse(f"expected network, variable or probability, not {word[:30]!r}{hint}")
            blocks[word.lower()]()
        if not self._variables:
            tokens.refuse("the file declares no variable")
        factors = []
        for variable in self._variables.values():
            if variable.factor is None:
                tokens.refuse(f"variable {variable.name} has no probability block", variable.offset)
            factors.append(variable.factor)
        states = tuple(tuple(variable.states) for variable in self._variables.values())
        names = tuple(self._variables)
        return Model(tuple(map(len, states)), tuple(factors), names, state_names=states)

    def _network(self) -> None:
        self._names("{", "the network's name")
        for word in self._statements("the network block"):
            self._tokens.refuse(f"expected property or '}}', not {word[:30]!r}")

    def _variable(self) -> None:
        tokens, offset = self._tokens, self._tokens.offset
        names = self._names("{", "a variable's name", count=1)
        if len(names) != 1:
            tokens.refuse("expected one name after 'variable'")
        if (name := names[0]) in self._variables:
            tokens.refuse(f"variable {name} is declared twice")
        what, states = f"variable {name}", None
        tokens.limit(len(self._variables) + 1, "variables", what)
        for word in self._statements(what):
            if word.lower() != "type" or states is not None:
                tokens.refuse(f"{what} takes one type and any properties, not {word[:30]!r}")
            states = self._type(what)
        if states is None:
            tokens.refuse(f"{what} has no type")
        self._variables[name] = _Variable(len(self._variables), name, offset, states)

    def _type(self, what: str) -> dict[str, int]:
        tokens = self._tokens
        if not (found := _TYPE.fullmatch("".join(self._names("{", f"the type of {what}")))):
            tokens.refuse(f"the type of {what} must be like discrete [ 2 ] {{ yes, no }}")
        count = tokens.as_whole(found[1], f"the number of states of {what}")
        self._states += count
        tokens.limit(self._states, "states", what)
        names = self._names("}", f"the states of {what}", count)
        if len(names) != count or not count:
            tokens.refuse(f"{what} declares {count} states and names {len(names)}")
        if len(states := {name: state for state, name in enumerate(names)}) < count:
            tokens.refuse(f"{what} has two states of the same name")
        return states

    def _table(self) -> None:
        tokens = self._tokens
        child, *parents = self._family()
        what, states = f"the table of {child.name}", len(child.states)
        if child.factor is not None:
            tokens.refuse(f"variable {child.name} has a second probability block")
        size = math.prod(float(len(v.states)) for v in (child, *parents))
        tokens.limit(self._entries + size, "table entries", what)
        self._entries += int(size)
        # NaN marks a row that is still missing.
        rows, default, filled = np.full((int(size) // states, states), np.nan), None, 0
        for word in self._statements(what):
            if word == "(":
                if not math.isnan(rows[row := self._row(parents, what), 0]):
                    tokens.refuse(f"{what} has a second row for {_label(parents, row)}")
                rows[row] = self._numbers(states, f"a row of {what}")
                filled += 1
            elif word.lower() == "table" and not filled:
                # Unlike in the other formats, the child changes slowest.
                rows, filled = self._numbers(rows.size, what).reshape(states, -1).T, len(rows)
            elif word.lower() == "default" and default is None:
                default = self._numbers(states, f"the default row of {what}")
            else:
                tokens.refuse(
                    f"{what} takes one 'table', or rows and one 'default', not {word[:30]!r} here"
                )
        if filled < len(rows):
            missing = np.isnan(rows[:, :1])
            if default is None:
                tokens.refuse(f"{what} has no row for {_label(parents, int(missing.argmax()))}")
            np.copyto(rows, default, where=missing)
        kept = [v for v in (*parents, child) if len(v.states) > 1]
        table = rows.reshape([len(v.states) for v in kept])
        child.factor = Factor(tuple(v.number for v in kept), table)

    def _family(self) -> list[_Variable]:
        """`( child | parent, parent ) {`, in which the bar and the commas are optional."""
        tokens = self._tokens
        self._expect("(")
        family: dict[str, _Variable] = {}
        for word in self._until(")", "the variables of a probability block"):
            if word == "|" and len(family) > 1:
                tokens.refuse("a probability block has one variable before the '|'")
            if word not in ("|", ","):
                if (name := word.strip('"')) not in self._variables:
                    tokens.refuse(f"no variable {name[:30]!r} is declared above")
                if name in family:
                    tokens.refuse(f"the probability block names {name} twice")
                family[name] = self._variables[name]
        if not family:
            tokens.refuse("the probability block names no variable")
        self._expect("{")
        return list(family.values())

    def _row(self, parents: list[_Variable], what: str) -> int:
        labels = self._names(")", f"the parents' states in {what}", len(parents))
        if len(labels) != len(parents):
            self._tokens.refuse(
                f"a row of {what} names {len(labels)} state(s) for {len(parents)} parent(s)"
            )
        row = 0
        for parent, label in zip(parents, labels, strict=True):
            if label not in parent.states:
                self._tokens.refuse(f"in {what}, parent {parent.name} has no state {label[:30]!r}")
            row = row * len(parent.states) + parent.states[label]
        return row

    def _numbers(self, count: int, what: str) -> Floats:
        tokens, start = self._tokens, self._tokens.offset
        entries = read_entries(tokens, filter(",".__ne__, self._until(";", what)), what)
        if entries.size != count:
            commas = entries.size > count and _DECIMAL_COMMA.search(
                self._text, start, tokens.offset
            )
            hint = COMMA_HINT if commas else ""
            tokens.refuse(f"{what} has {entries.size:,} entries and needs {count:,}{hint}", start)
        return entries

    def _names(self, end: str, what: str, count: int | None = None) -> list[str]:
        """The names up to `end`. Spaces part them, unless the commas alone give `count` names."""
        words: list[str] = []
        starts = [0]
        for word in self._until(end, what):
            if word in _MARKS:
                self._tokens.refuse(f"expected {end!r} after {what}, not {word!r}")
            if word != ",":
                words.append(word.strip('"'))
                self._tokens.limit(len(words), "states", what)
            elif len(words) > starts[-1]:
                starts.append(len(words))
        if len(starts) != count or not starts[-1] < len(words) != count:
            return words
        return [" ".join(words[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]

    def _statements(self, what: str) -> Iterator[str]:
        """The first word of each statement in a block, except for its properties."""
        for word in self._until("}", what):
            if word.lower() == "property":
                for _ in self._until(";", "a property"):
                    pass
            elif word != ";":
                yield word

    def _until(self, end: str, what: str) -> Iterator[str]:
        for word in self._tokens:
            if word == end:
                return
            yield word
        self._tokens.refuse(f"the file ends early: expected {end!r} after {what}")

    def _expect(self, mark: str) -> None:
        if (word := self._tokens.word(repr(mark))) != mark:
            self._tokens.refuse(f"expected {mark!r}, not {word[:30]!r}")


def _label(parents: list[_Variable], row: int) -> str:
    labels = []
    for parent in reversed(parents):
        row, state = divmod(row, len(parent.states))
        labels.append(list(parent.states)[state])
    return f"({', '.join(reversed(labels))})"
