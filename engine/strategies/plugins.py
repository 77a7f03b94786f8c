"""Users' own strategies, tighteners and orders, from a program or from a Python file."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from engine.bounds.tighteners.registry import TIGHTENERS
from engine.errors import InputError
from engine.parameters import Parameterized, join, split, swept_texts, unbound
from engine.registry import PLUGIN_MODULE, PluginRegistry, describe
from engine.strategies.registry import STRATEGIES
from engine.structure.orders import ORDERS

# By the setting that names an entry.
PLUGINS: dict[str, PluginRegistry[Any]] = {
    "strategy": STRATEGIES,
    "tightener": TIGHTENERS,
    "order": ORDERS,
}
_Plugin = TypeVar("_Plugin", bound=Callable[..., Any])
# It stands between a name and the time of an earlier version, as in `mine@10:42:07`.
VERSION_MARK = "@"


class Key(NamedTuple):
    """A plug-in's `name` in the registry of that `setting`."""

    setting: str
    name: str

    @property
    def latest(self) -> str:
        """The name without its version."""
        return self.name.partition(VERSION_MARK)[0]


@dataclass(frozen=True)
class PluginFile:
    """A Python file as it was when it was read."""

    path: str
    source: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "PluginFile":
        try:
            return cls(os.fspath(path), Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"The plug-in {path} failed to load: {error.strerror}.") from None

    def define(self) -> dict[Key, Any]:
        """Run it, and give what it defines. The registries are left as they were."""
        before, name = _registered(), Path(self.path).name
        # So that it can import the modules beside it. They come last, and so hide no others.
        if (folder := str(Path(self.path).resolve().parent)) not in sys.path:
            sys.path.append(folder)
        # A dataclass looks up its module while it is being defined.
        sys.modules[PLUGIN_MODULE] = module = ModuleType(PLUGIN_MODULE)
        module.__file__ = self.path
        try:
            exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
            for value in filter(_is_plugin_class, vars(module).values()):
                register(value)
            found = {k: entry for k, entry in _registered().items() if entry is not before.get(k)}
        except (Exception, SystemExit) as error:
            raise InputError(f"The plug-in {name} failed to load: {describe(error)}") from error
        finally:
            sys.modules.pop(PLUGIN_MODULE, None)
            for key in _registered().keys() - before.keys():
                del PLUGINS[key.setting][key.name]
            for key, entry in before.items():
                PLUGINS[key.setting][key.name] = entry
        if not found:
            raise InputError(
                f"The plug-in {name} defines no subclass of Strategy that has `moves`, "
                "no tightener and no registered order."
            )
        return found


def register(plugin: _Plugin) -> _Plugin:
    """Offer a strategy, tightener or order of your own wherever one is named. It is a decorator.

    Parameters
    ----------
    plugin
        A subclass of `Strategy` or of `Tightener`, or for an order a function of the model. The
        class `WidestFirst` and the function `widest_first` get the name `widest-first`.

    Returns
    -------
    type or function
        The same `plugin`.

    Examples
    --------
    >>> from engine import STRATEGIES, Adding, register
    >>> @register
    ... class LastVariable(Adding):
    ...     def score(self, context, move):
    ...         return context.graph.position[move.variable]
    >>> STRATEGIES.pop("last-variable") is LastVariable
    True
    """
    registry_of(plugin).add(plugin)
    return plugin


def registry_of(plugin: object) -> PluginRegistry[Any]:
    for registry in PLUGINS.values():
        if registry.takes(plugin):
            return registry
    raise InputError(
        "A plug-in is a subclass of Strategy or of Tightener, or a function that gives an order, "
        f"not {plugin!r:.60}."
    )


def is_built_in(name: str) -> bool:
    """Whether the strategy of this name comes with Bucketscope."""
    return STRATEGIES.is_built_in(name)


def sweep(plugin: Any, **values: Iterable[Any]) -> list[str]:
    """Name a strategy, tightener or order once for each combination of its parameters' values.

    Parameters
    ----------
    plugin
        Its name, its class, an instance or its function.
    **values
        The values of each parameter.

    Returns
    -------
    list of str
        Texts for the setting `strategy`, `tightener` or `order`.

    Examples
    --------
    >>> from engine import sweep
    >>> sweep("mine,greedy=true", alpha=[0.5, 2])
    ['mine,alpha=0.5,greedy=true', 'mine,alpha=2,greedy=true']
    """
    if not isinstance(plugin, str):
        entry = type(plugin) if isinstance(plugin, Parameterized) else unbound(plugin)[0]
        plugin = registry_of(entry).text_of(plugin)
    name, given = split(plugin)
    combinations = product(*(swept_texts(key, each) for key, each in values.items()))
    return [join(name, given | dict(zip(values, each, strict=True))) for each in combinations]


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Run a Python file, and register the strategies, tighteners and orders that it defines.

    Parameters
    ----------
    path
        The file. Its classes need no decorator. The function of an order needs `register`.

    Returns
    -------
    list of str
        The names of its strategies.

    Examples
    --------
    >>> from engine import STRATEGIES, load_plugin, write_atomic
    >>> write_atomic("mine.py", "from engine import Merging\\nclass AnyPair(Merging): pass")
    >>> load_plugin("mine.py")
    ['any-pair']
    >>> del STRATEGIES["any-pair"]
    """
    return [name for setting, name in plugins_in(path) if setting == "strategy"]


def plugins_in(path: str | os.PathLike[str]) -> list[Key]:
    """As `load_plugin`, but it gives all that the file defines."""
    defined = PluginFile.read(path).define()
    for key, entry in defined.items():
        PLUGINS[key.setting][key.name] = entry
    return list(defined)


def _registered() -> dict[Key, Any]:
    return {Key(s, name): entry for s, known in PLUGINS.items() for name, entry in known.items()}


def _is_plugin_class(value: Any) -> bool:
    ours = STRATEGIES.takes(value) or TIGHTENERS.takes(value)
    return ours and value.__module__ == PLUGIN_MODULE and not inspect.isabstract(value)
