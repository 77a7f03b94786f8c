"""Checks on the tables of a lesson's file, whose refusals say what is wrong and where."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from engine.errors import InputError
from engine.model.generators import GridSpec
from engine.run.settings import Settings
from explorer.settings_text import parse_field

_TYPE_NAMES: dict[type, str] = {
    str: "text in quotes",
    list: "a list in square brackets",
    dict: "a table, such as { key = value }",
}
_MOST_MISTAKES = 5


@contextmanager
def located(where: str) -> Iterator[None]:
    """Make a refusal say which part of the file it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {where}: {error}") from None


class Mistakes:
    """Gathers the refusals of several parts of a file, so that its author sees them together."""

    def __init__(self) -> None:
        self._lines: dict[str, str] = {}

    @contextmanager
    def within(self, where: str, remark: str = "") -> Iterator[None]:
        """Only the first mistake `where` is kept."""
        try:
            yield
        except InputError as error:
            self._lines.setdefault(where, f"In {where}{remark}: {error}")

    def refuse(self) -> None:
        """Raise one refusal with a line for each mistake, if there are any."""
        lines = list(self._lines.values())
        if len(lines) > _MOST_MISTAKES:
            lines[_MOST_MISTAKES:] = [f"And {len(lines) - _MOST_MISTAKES} more."]
        if lines:
            raise InputError("\n".join(lines))


def check_name(noun: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        close = get_close_matches(str(name), known, 1, 0.75)
        advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
        raise InputError(f"There is no {noun} {name!r}. {advice}")


def read_record(default: Settings | GridSpec, changes: dict[str, Any]) -> Any:
    """`default`, with the fields that the table `changes` gives."""
    owner = type(default)
    return replace(default, **{name: parse_field(owner, name, v) for name, v in changes.items()})


def check_table(entry: Any, needed: dict[str, type], optional: dict[str, type]) -> None:
    if not isinstance(entry, dict):
        raise InputError(f"A table such as {{ key = value }} is needed, not {entry!r:.60}.")
    known = needed | optional
    for name, value in entry.items():
        check_name("key", name, known)
        if not isinstance(value, known[name]):
            raise InputError(f"{name!r} must be {_TYPE_NAMES[known[name]]}.")
    for name in needed:
        if name not in entry:
            raise InputError(f"{name!r} is missing.")
