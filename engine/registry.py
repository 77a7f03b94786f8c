"""Named choices, from which menus and command-line flags are built."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from engine.clock import OutOfTime
from engine.errors import InputError, StrategyError
from engine.parameters import (
    REQUIRED,
    Parameter,
    Parameterized,
    check_known,
    construct,
    given_parameters,
    join,
    parameters_of,
    split,
    unbound,
)

T = TypeVar("T")
Maker = TypeVar("Maker", bound=Callable[..., Any])
# The module that a plug-in file runs as.
PLUGIN_MODULE = "bucketscope_plugin"


class Registry(dict[str, T]):
    """A dictionary that lists the valid names on a miss."""

    def __init__(self, noun: str, entries: dict[str, T]) -> None:
        super().__init__(entries)
        self.noun = noun

    def __missing__(self, name: str) -> T:
        raise InputError(f"There is no {self.noun} {name!r}. Choose from: {', '.join(self)}.")


class PluginRegistry(Registry[Maker]):
    """Classes or functions, to which users add their own. A key may be `mine,alpha=2`.

    The entries are subclasses of `base`, or functions if that is None. Their first `skipped`
    arguments are no parameters. Users' own cannot take the `reserved` names either.
    `unlisted` loads the entries that are in no menu.
    """

    def __init__(
        self,
        noun: str,
        entries: dict[str, Maker],
        base: type | None = None,
        skipped: int = 0,
        reserved: tuple[str, ...] = (),
    ) -> None:
        super().__init__(noun, entries)
        self._base, self._skipped = base, skipped
        self._built_in = frozenset({*entries, *reserved})
        self.unlisted: dict[str, Callable[[], Maker]] = {}

    def __missing__(self, text: str) -> Maker:
        if (name := name_in(text)) != text:
            return self[name]
        return self.unlisted[name]() if name in self.unlisted else super().__missing__(name)

    def get(self, text: str, default: Any = None) -> Any:
        try:
            return self[text]
        except InputError:
            return default

    def is_built_in(self, text: str) -> bool:
        return name_in(text) in self._built_in

    def takes(self, entry: object) -> bool:
        """Whether this class or function is of the registry's kind."""
        if self._base is None:
            return callable(entry) and hasattr(entry, "__name__") and not isinstance(entry, type)
        return isinstance(entry, type) and issubclass(entry, self._base)

    def add(self, entry: Maker) -> str:
        """Register a user's own, in place of any earlier one of its name, and give that name."""
        if not entry.__name__.isidentifier():
            raise InputError(f"Your own {self.noun} needs a name. Write it with `def`.")
        if (name := name_of(entry)) in self._built_in:
            what = "function" if self._base is None else "class"
            raise InputError(
                f"{name!r} is a built-in {self.noun}. Rename the {what} {entry.__name__}."
            )
        self[name] = entry
        return name

    def text_of(self, choice: Any) -> str:
        """The text for a name, a class, an instance or a function. A new one is registered."""
        if isinstance(choice, str):
            return join(*split(choice))
        entry: Any
        is_instance = isinstance(choice, Parameterized)
        entry, given = (type(choice), given_parameters(choice)) if is_instance else unbound(choice)
        if not self.takes(entry):
            how = "a function" if self._base is None else f"a subclass of {self._base.__name__}"
            raise InputError(
                f"The {self.noun} is given by its name or as {how}, not as {choice!r:.60}."
            )
        known = next((name for name, each in self.items() if each is entry), None)
        self.arguments(text := join(known or self.add(entry), given), complete=False)
        return text

    def parameters(self, text: str) -> dict[str, Parameter]:
        """Those of the entry that `text` names. The built-in ones have settings instead."""
        return {} if self.is_built_in(text) else parameters_of(self[text], self._skipped)

    def arguments(self, text: str, complete: bool = True) -> dict[str, Any]:
        """The values that `text` gives. With `complete`, it must give all that have no default."""
        (name, given), known = split(text), self.parameters(text)
        owner = f"The {self.noun} {name!r}"
        check_known(owner, given, known, None if self.is_built_in(name) else self[name])
        for each in known.values():
            if complete and each.default is REQUIRED and each.name not in given:
                raise InputError(f"{owner} needs a value for its parameter {each.name!r}.")
        return {key: known[key].read(value) for key, value in given.items()}

    def call(self, text: str, *first: Any) -> Any:
        """An instance of the class that `text` names, or the result of its function."""
        entry: Any = self[text]
        values = self.arguments(text)
        return entry(*first, **values) if self._base is None else construct(entry, values, *first)

    @contextmanager
    def guarded(self, text: str, where: str) -> Iterator[None]:
        """An exception in a user's own code becomes a `StrategyError` that gives its line."""
        try:
            yield
        except Exception as error:
            if self.is_built_in(text) or isinstance(error, OutOfTime):
                raise
            failure = f"{self.noun.capitalize()} {text!r} failed {where}"
            raise StrategyError(f"{failure}. {describe(error)}") from error


def name_in(text: str) -> str:
    """`mine` for `mine,alpha=2`."""
    return str(text).partition(",")[0].strip()


def name_of(entry: Callable[..., Any]) -> str:
    """`widest-first` for the class `WidestFirst` and for the function `widest_first`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", entry.__name__).strip("-").lower()


def describe(error: BaseException) -> str:
    """An exception in one line, with the innermost place in the user's own code."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        # Code that was pickled has lost the name of its file, but not its module's.
        module, file = frame.f_globals.get("__name__"), Path(frame.f_globals.get("__file__") or "")
        if module == "__main__" and not file.name:
            place = f" (line {line} of its cell)"
        elif module == PLUGIN_MODULE or is_users_file(str(file)):
            place = f" ({file.name}, line {line})"
    return f"{type(error).__name__}: {error}{place}"


def is_users_file(file: str) -> bool:
    """Whether this is Python source, and no part of Bucketscope or of an installed package."""
    path, root = Path(file), Path(__file__).parents[1]
    installed = (root / "engine", root / "explorer", Path(traceback.__file__).parent)
    return (
        path.suffix == ".py"
        and not {"site-packages", "dist-packages"} & set(path.parts)
        and not any(map(path.is_relative_to, installed))
    )
