"""Whitespace-separated numbers with `#` comments: what model, evidence and order files share."""

import re
from typing import NoReturn

import numpy as np

from engine.errors import InputError
from engine.model.model import Floats

_COMMENT = re.compile(r"#[^\r\n]*|/\*[^*]*\*/")
_WHOLE = re.compile(r"\+?([0-9]{1,18})(\.0*)?")


def decode(data: bytes) -> str:
    """The text of a file. A stray byte matters only where a number is expected."""
    return data.decode("utf-8-sig", errors="replace")


class Tokens:
    """A cursor over a file's tokens. Its refusals name the file and the line."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        if "\0" in text:
            raise InputError(f"{source} is not plain text. Unpack it, or save it as UTF-8.")
        self._text = _COMMENT.sub(lambda found: re.sub(r"\S+", " ", found[0]), text)
        self.words = self._text.split()
        self.position = 0

    @property
    def remaining(self) -> int:
        return len(self.words) - self.position

    def word(self, what: str) -> str:
        """The next token; `what` says what it should be."""
        if not self.remaining:
            raise InputError(f"{self.source} ends early: expected {what}.")
        self.position += 1
        return self.words[self.position - 1]

    def whole(self, what: str) -> int:
        """The next token, which must be 0, 1, 2, …"""
        word = self.word(what)
        if not (found := _WHOLE.fullmatch(word)):
            self.refuse(f"expected {what}, a whole number, but found {word[:30]!r}")
        return int(found[1])

    def numbers(self, count: int, what: str) -> Floats:
        """The next `count` tokens as floats."""
        if count > self.remaining:
            raise InputError(
                f"{self.source} ends early: {what} needs {count:,} entries, "
                f"and {self.remaining:,} are left."
            )
        values = np.empty(count)
        for index in range(count):
            word = self.words[self.position + index]
            try:
                values[index] = float(word)
            except ValueError:
                hint = "; use a decimal point, not a comma, and spaces between entries"
                self.refuse(
                    f"{what} holds {word[:30]!r}, which is not a number{hint * (',' in word)}",
                    self.position + index,
                )
        self.position += count
        return values

    def refuse(self, cause: str, position: int | None = None) -> NoReturn:
        """Raise an `InputError` about the token at `position`, by default the last one read."""
        left = self.position - 1 if position is None else position
        number = 1
        for number, line in enumerate(self._text.splitlines(), 1):  # noqa: B007
            left -= len(line.split())
            if left < 0:
                break
        raise InputError(f"{self.source}, line {number}: {cause}.")
