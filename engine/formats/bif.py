"""BIF, the interchange format for Bayesian networks. Numbers are used as written."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.formats.entries import COMMA_HINT, read_entries
from engine.formats.networks import network_notes
from engine.formats.tokens import Tokens
from engine.model.model import Factor, Floats, Model

# An interval that has a square bracket is one word. The // of a URL starts no comment.
_WORDS = re.compile(
    r"""//[^\r\n]* | /\*.*?\*/ | (
        /\*.* | "[^"\r\n]*"
        | \( [-+.\w]++ ,[ ]? [-+.\w]++ \] | \[ [-+.\w]++ ,[ ]? [-+.\w]++ [])]
        | (?: [^\s,;|(){}"/]++ | (?<=:)// | /(?![/*]) )++ | \S
    )""",
    re.DOTALL | re.VERBOSE,
)
_MARKS = frozenset(';|){}"')
_LONGEST_NAME = 1000
_OBSERVED = re.compile(r"observed\s+(.+)", re.IGNORECASE)
_POSITION = re.compile(r"bucketscope_position = (0\.[0-9]+|1\.0+) (0\.[0-9]+|1\.0+)")
_TYPE = re.compile(r"discrete\[([0-9]+)\]", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[0-9],[0-9]")


def parse_bif(text: str, source: str = "The model") -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. Factor v is p(x_v | parents), x_v last."""
    reader = _Reader(text, source)
    model = reader.read()
    notes = network_notes(model, range(len(model.domains)), source)
    if reader.observed:
        more = f" and {len(reader.observed) - 1:,} more" * (len(reader.observed) > 1)
        notes.append(
            f"{source}: its properties mark {reader.observed[0]}{more} as observed. "
            "Properties are not applied, so give that as evidence if you mean it."
        )
    return model, notes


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
        self.observed: list[str] = []
        self._positions: dict[str, tuple[float, float]] = {}

    def read(self) -> Model:
        tokens = self._tokens
        blocks = {"network": self._network, "variable": self._variable, "probability": self._table}
        for word in tokens:
            if word.lower() not in blocks:
                tokens.refuse(f"expected network, variable or probability, not {word[:30]!r}")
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
        positions = tuple(self._positions.values()) * (len(self._positions) == len(names))
        domains = tuple(map(len, states))
        return Model(domains, tuple(factors), names, state_names=states, positions=positions)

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
        for word in self._statements(what, name):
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
        what = "the variables of a probability block"
        for words in self._parts(")", what, bar=True):
            if words == ["|"]:
                if len(family) > 1:
                    tokens.refuse("a probability block has one variable before the '|'")
                continue
            for name in [whole] if (whole := " ".join(words)) in self._variables else words:
                if name not in self._variables:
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
        """Read names up to `end`. Split at commas if that gives `count`, else at spaces too."""
        parts = self._parts(end, what)
        if len(parts) == count:
            return [" ".join(words) for words in parts]
        return [word for words in parts for word in words]

    def _parts(self, end: str, what: str, bar: bool = False) -> list[list[str]]:
        """Read words up to `end`, and group them by the commas. With `bar`, '|' is its own group.

        Text in round brackets joins the words that touch it, as in `clay (wet)`.
        """
        tokens, closing = self._tokens, f"{end!r} after {what}"
        parts: list[list[str]] = [[]]
        depth, count, last, last_end = 0, 0, "", -1
        while True:
            word = tokens.word(closing)
            if not depth and word == end:
                return [words for words in parts if words]
            if not depth and word == ",":
                parts.append([])
            elif not depth and word == "|" and bar:
                parts += [[word], []]
            elif word in _MARKS and not (depth and word == ")"):
                tokens.refuse(
                    f"expected {')' if depth else end!r} after {what}, not {word!r}. "
                    "Put a name that holds such a mark in double quotes"
                )
            else:
                touches = tokens.offset == last_end
                if depth or (touches and parts[-1] and (word == "(" or last == ")")):
                    parts[-1][-1] += word if touches else f" {word}"
                else:
                    parts[-1].append(word.strip('"'))
                    tokens.limit(count := count + 1, "states", what)
                depth += (word == "(") - (word == ")")
                if depth and len(parts[-1][-1]) > _LONGEST_NAME:
                    tokens.refuse(f"a '(' in {what} is not closed")
            last, last_end = word, tokens.end

    def _statements(self, what: str, variable: str | None = None) -> Iterator[str]:
        """The first word of each statement in a block, except for its properties."""
        for word in self._until("}", what):
            if word.lower() == "property":
                text = " ".join(part.strip('"') for part in self._until(";", "a property"))
                if variable is not None and (found := _OBSERVED.fullmatch(text.strip())):
                    self.observed.append(f"{variable}={found[1][:60]}")
                elif variable is not None and (found := _POSITION.fullmatch(text)):
                    self._positions[variable] = float(found[1]), float(found[2])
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
