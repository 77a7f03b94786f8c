"""Users' own strategies, tighteners and orders, from a program or from a Python file."""

import inspect
import os
import runpy
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, TypeVar

from engine.bounds.tighteners.registry import TIGHTENERS
from engine.errors import InputError
from engine.parameters import Parameterized, join, split, unbound
from engine.registry import PLUGIN_MODULE, PluginRegistry, describe, name_of
from engine.strategies.registry import STRATEGIES
from engine.structure.orders import ORDERS

# By the setting that names an entry.
PLUGINS: dict[str, PluginRegistry[Any]] = {
    "strategy": STRATEGIES,
    "tightener": TIGHTENERS,
    "order": ORDERS,
}
_Plugin = TypeVar("_Plugin", bound=Callable[..., Any])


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
    for key, each in values.items():
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise InputError(f"A sweep takes a list of values for {key!r}, not {each!r:.60}.")
    name, given = split(plugin)
    combinations = product(*values.values())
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


def plugins_in(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """As `load_plugin`, but it gives the setting and the name of all that the file defines."""
    try:
        names = runpy.run_path(os.fspath(path), run_name=PLUGIN_MODULE)
    except Exception as error:
        raise InputError(f"The plug-in {path} failed to load: {describe(error)}") from error
    found = [register(value) for value in names.values() if _is_plugin(value)]
    if not found:
        raise InputError(
            f"The plug-in {path} defines no subclass of Strategy that has `moves`, "
            "no tightener and no registered order."
        )
    return [(registry_of(plugin).noun, name_of(plugin)) for plugin in found]


def _is_plugin(value: Any) -> bool:
    if getattr(value, "__module__", None) != PLUGIN_MODULE or inspect.isabstract(value):
        return False
    is_order = any(value is order for order in ORDERS.values())
    return is_order or STRATEGIES.takes(value) or TIGHTENERS.takes(value)
