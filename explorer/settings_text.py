"""Settings as text: the one parser of what users type, and the words that describe each choice.

The command line, the forms, links and lesson files all read their values with `parse_field`.
"""

import inspect
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, get_args, get_type_hints

import msgspec

from engine.errors import InputError
from engine.registry import Registry
from engine.run.settings import SETTINGS, Settings
from engine.sizes import parse_size
from engine.solving.auto.stages import DEFAULT_TIME
from engine.solving.solve import AUTO
from engine.strategies.plugins import PLUGINS
from engine.strategies.registry import STRATEGIES
from engine.structure.orders import ORDERS

_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "a name"}
_QUERY = tuple[int | str, ...]
_ABOUT_AUTO = (
    f"Tries several runs for {DEFAULT_TIME:g} s, or the time given, and keeps the best for each "
    "bound. It is exact when that fits."
)


def parse_field(owner: type, name: str, value: Any, label: str = "") -> Any:
    """Convert `value` to the type of the field `name` of `owner`, `Settings` or `GridSpec`.

    Text holds a name, a number, `none` or `null`, a size for `memory`, or a list in JSON. A query
    may also be names. A value from a TOML file is taken as it is. A refusal calls the field
    `label`, by default its name. Ranges and names are checked later, when `owner` is made.
    """
    kind = _field_types(owner)[name]
    kinds = get_args(kind) or (kind,)
    if isinstance(value, list | tuple):
        return value
    try:
        if not isinstance(value, str):
            return msgspec.convert(value, kind, strict=False)
        if (text := value.strip()).lower() in ("none", "null") and type(None) in kinds:
            return None
        if name == "query":
            # Text stays whole until the model can tell a name with spaces from several names.
            listed = text.startswith("[")
            return msgspec.json.decode(text, type=_QUERY) if listed else (text,) * bool(text)
        if text.startswith("["):
            return msgspec.json.decode(text, type=kind)
        if name == "memory" and text[-1:].isalpha():
            return parse_size(text)
        if kinds[0] in (int, float):
            number = int(text) if re.fullmatch(r"[-+]?\d+", text) else float(text)
            return msgspec.convert(number, kind, strict=False)
        return msgspec.convert(text, kind, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError):
        wanted = "a size like 500MB" if name == "memory" else _WANTED.get(kinds[0], "a list")
        raise InputError(f"{label or name} needs {wanted}, not {value!r:.60}.") from None


def assignments(texts: Iterable[str], bare: str) -> list[tuple[str, str]]:
    """The names and values in `NAME=VALUE,...` texts. A word without `=` is a value for `bare`.

    A parameter stays with the strategy, tightener or order that it follows, so
    `mine,alpha=2,ibound=3` gives two pairs. A name that is both is taken as the parameter.
    """
    pairs: list[tuple[str, str]] = []
    owner = None
    for item in filter(str.strip, ",".join(texts).split(",")):
        name, text = map(str.strip, item.split("=", 1) if "=" in item else (bare, item))
        name = name.replace("-", "_")
        if owner is not None and "=" in item and _is_parameter(name, *pairs[owner]):
            pairs[owner] = (pairs[owner][0], f"{pairs[owner][1]},{name}={text}")
        else:
            owner = len(pairs) if name in PLUGINS else owner
            pairs.append((name, text))
    return pairs


def _is_parameter(name: str, setting: str, text: str) -> bool:
    registry = PLUGINS[setting]
    if registry.is_built_in(text):
        return False
    return name not in SETTINGS or bool(registry.get(text) and name in registry.parameters(text))


def choice_texts(name: str) -> dict[str, str]:
    """Each name that the setting takes, and a sentence on it, which may be empty.

    The sentence is the registry's entry itself, its `summary`, or the first line of its docstring.
    """
    registries: dict[str, Any] = {"strategy": {**STRATEGIES, AUTO: _ABOUT_AUTO}, "order": ORDERS}
    texts = {}
    for choice, entry in (SETTINGS[name].choices or registries.get(name, {})).items():
        text = inspect.getdoc(entry) if inspect.isfunction(entry) else entry
        text = getattr(entry, "summary", text)
        texts[choice] = text.split("\n")[0] if isinstance(text, str) and text != choice else ""
    return texts


def default_text(name: str) -> str:
    """The setting's default, or what it means to leave the setting out."""
    default = getattr(Settings, name)
    return SETTINGS[name].unset if default is None else "none" if default == () else str(default)


@cache
def _field_types(owner: type) -> Registry[Any]:
    return Registry("setting", get_type_hints(owner))
