"""The parameters of a strategy, a tightener or an order, and their text: `mine,alpha=2`.

Settings hold only that text, so links, run files and tables carry parameters with no more code.
"""

import inspect
import math
import re
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Union, get_args, get_origin

import numpy as np

from engine.errors import InputError

MAX_TEXT = 500
REQUIRED: Any = inspect.Parameter.empty
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}
_UNTYPED: dict[type, tuple[type, ...]] = {
    bool: (bool,),
    int: (int, float),
    float: (float,),
    str: (str,),
}
_WORD = re.compile(r"[\w.+/:-]+( [\w.+/:-]+)*|")


class Parameter(NamedTuple):
    """`kinds` are the types that it takes, in the order in which a text is tried as each.

    It is a class attribute, or with `is_argument` an argument of the function or of `__init__`.
    """

    name: str
    default: Any
    kinds: tuple[type, ...]
    choices: tuple[Any, ...] = ()
    is_argument: bool = False

    @property
    def wanted(self) -> str:
        """What it takes, in words."""
        if self.choices:
            return f"one of {', '.join(map(value_text, self.choices))}"
        kinds = [kind for kind in self.kinds if kind is not int or float not in self.kinds]
        return " or ".join(_WANTED.get(kind, "none") for kind in kinds)

    def read(self, text: str) -> Any:
        for choice in self.choices:
            if value_text(choice) == text:
                return choice
        for kind in self.kinds:
            with suppress(ValueError, KeyError):
                return _read(kind, text)
        raise InputError(f"The parameter {self.name!r} needs {self.wanted}, not {text!r:.60}.")


def parameters_of(maker: Callable[..., Any], skipped: int = 0) -> dict[str, Parameter]:
    """Annotated class attributes that have a value, and the arguments after the first `skipped`.

    Only numbers, booleans and words count, since a parameter must survive as text.
    """
    declared: dict[str, tuple[Any, Any, bool]] = {}
    function, constants = maker, set()
    if isinstance(maker, type):
        for owner in reversed(maker.__mro__):
            for name, annotation in inspect.get_annotations(owner).items():
                if get_origin(kind := _evaluated(annotation)) is ClassVar:
                    constants.add(name)
                elif hasattr(maker, name) and name not in constants:
                    declared[name] = (kind, getattr(maker, name), False)
        function, skipped = inspect.getattr_static(maker, "__init__"), skipped + 1
    for argument in list(inspect.signature(function).parameters.values())[skipped:]:
        if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            declared[argument.name] = (_evaluated(argument.annotation), argument.default, True)
    found = (_parameter(name, *about) for name, about in declared.items() if name[0] != "_")
    return {each.name: each for each in found if each is not None}


class Parameterized:
    """An object that is made with its parameters as keywords, and can tell which it was given."""

    # The arguments that it was made with. The first `_SKIPPED` are no parameters.
    _made_with: tuple[tuple[Any, ...], dict[str, Any]]
    _SKIPPED = 0

    def __new__(cls, *positional: Any, **keywords: Any) -> Any:
        made = super().__new__(cls)
        object.__setattr__(made, "_made_with", (positional[cls._SKIPPED :], keywords))
        return made

    def __init__(self, **parameters: Any) -> None:
        if parameters:
            check_known(
                type(self).__name__, parameters, parameters_of(type(self), self._SKIPPED), self
            )
            vars(self).update(parameters)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._arguments().items())
        return f"{type(self).__name__}({', '.join(given)})"

    def _arguments(self) -> dict[str, Any]:
        positional, keywords = self._made_with
        names = list(inspect.signature(type(self).__init__).parameters)[1 + self._SKIPPED :]
        return dict(zip(names, positional, strict=False)) | keywords


def given_parameters(made: Parameterized) -> dict[str, Any]:
    """Those that `made` was made with, and those that were assigned to it since."""
    positional, keywords = made._made_with
    fresh, given = type(made)(*[None] * made._SKIPPED, *positional, **keywords), made._arguments()
    for name in parameters_of(type(made), made._SKIPPED):
        if _is_plain(now := getattr(made, name, REQUIRED)) and now != getattr(fresh, name, None):
            given[name] = now
    return given


def construct(kind: type[Parameterized], values: Mapping[str, Any], *first: Any) -> Any:
    """An instance. Its class attributes have their `values` before its `__init__` runs."""
    known = parameters_of(kind, len(first)) if values else {}
    made = kind.__new__(kind, *first, **values)
    vars(made).update({name: v for name, v in values.items() if not known[name].is_argument})
    made.__init__(*first, **{name: v for name, v in values.items() if known[name].is_argument})
    return made


def check_known(
    owner: str, given: Mapping[str, Any], known: Mapping[str, Parameter], holder: object
) -> None:
    if unknown := given.keys() - known.keys():
        name = min(unknown)
        help = f"Its parameters: {', '.join(known)}." if known else "It has none."
        if _is_plain(value := getattr(holder, name, None)) and value is not None:
            help += f" To be one, it needs a type: `{name}: {type(value).__name__} = {value!r}`."
        raise InputError(f"{owner} has no parameter {name!r:.60}. {help}")


def split(text: str) -> tuple[str, dict[str, str]]:
    """The name in `mine,alpha=2`, and each parameter's text."""
    if len(text) > MAX_TEXT:
        raise InputError(f"A name and its parameters take at most {MAX_TEXT} characters.")
    name, *items = (item.strip() for item in text.split(","))
    given = {}
    for item in filter(None, items):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (equals and (key := key.replace("-", "_")).isidentifier()):
            raise InputError(f"A parameter looks like alpha=2, not {item!r:.60}.")
        if key in given:
            raise InputError(f"The parameter {key!r:.60} is given twice.")
        given[key] = value_text(value, key)
    return name, given


def join(name: str, given: Mapping[str, Any]) -> str:
    """The text for `name` with these parameters, in the order of the alphabet."""
    return ",".join([name, *(f"{key}={value_text(given[key], key)}" for key in sorted(given))])


def value_text(value: Any, name: str = "") -> str:
    if value is None or isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, str) and _WORD.fullmatch(value):
        return str(value)
    raise InputError(
        f"The parameter {name!r:.60} cannot be {value!r:.60}. A parameter is a number, True, "
        "False, None, or words of letters, digits and . + / : - _"
    )


def swept_texts(name: str, values: Any) -> tuple[str, ...]:
    """The distinct values that a sweep gives a parameter."""
    is_list = isinstance(values, Iterable) and not isinstance(values, str)
    if not (texts := is_list and tuple(dict.fromkeys(value_text(v, name) for v in values))):
        raise InputError(f"A sweep takes a list of values for {name!r}, not {values!r:.60}.")
    return texts


def unbound(function: Callable[..., Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """A function and the keywords that `functools.partial` gave it, if any."""
    if isinstance(function, partial) and not function.args:
        return function.func, function.keywords
    return function, {}


def _parameter(name: str, annotation: Any, default: Any, is_argument: bool) -> Parameter | None:
    if not (_is_plain(default) or default is REQUIRED):
        return None
    if get_origin(annotation) is Literal:
        return Parameter(name, default, (), get_args(annotation), is_argument)
    kinds = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    if annotation is REQUIRED:
        # With no type, `alpha=1` may be given 0.5 too.
        kinds = _UNTYPED.get(type(default), (bool, int, float, str))
    if not all(kind in (*_WANTED, NoneType) for kind in kinds):
        return None
    kinds += (NoneType,) * (default is None)
    tried = tuple(kind for kind in (NoneType, *_WANTED) if kind in kinds)
    return Parameter(name, default, tried, (), is_argument)


def _evaluated(annotation: Any) -> Any:
    """Under `from __future__ import annotations` a type is text. Any but ours gives None."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, {**vars(typing), "typing": typing})
    except Exception:
        return None


def _is_plain(value: Any) -> bool:
    return value is None or isinstance(value, Real | str | np.bool_)


def _read(kind: type, text: str) -> Any:
    if kind is NoneType:
        return {"none": None}[text.lower()]
    if kind is bool:
        return {"true": True, "false": False}[text.lower()]
    if kind is int and not re.fullmatch(r"[-+]?\d+", text) and float(text).is_integer():
        return int(float(text))
    if isinstance(value := kind(text), float) and math.isnan(value):
        raise ValueError(text)
    return value
