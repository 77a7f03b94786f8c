"""Named choices, from which menus and command-line flags are built."""

from typing import TypeVar

from engine.errors import InputError

T = TypeVar("T")


class Registry(dict[str, T]):
    """A dictionary that lists the valid names on a miss."""

    def __init__(self, noun: str, entries: dict[str, T]) -> None:
        super().__init__(entries)
        self.noun = noun

    def __missing__(self, name: str) -> T:
        raise InputError(f"There is no {self.noun} {name!r}. Choose from: {', '.join(self)}.")
