"""One run's settings at each value of its plug-ins' parameters."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from engine.errors import InputError
from engine.parameters import join, split, swept_texts
from engine.run.settings import Settings
from engine.strategies.plugins import PLUGINS

MAX_VALUES = 1000

# Each parameter's name, and its values as text.
Sweep = tuple[tuple[str, tuple[str, ...]], ...]


def checked_sweep(values: Mapping[str, Iterable[Any]]) -> Sweep:
    sweep = tuple((name, swept_texts(name, each)) for name, each in values.items())
    if (count := math.prod(len(texts) for _, texts in sweep)) > MAX_VALUES:
        raise InputError(f"A sweep has at most {MAX_VALUES:,} combinations, not {count:,}.")
    return sweep


def owner_of(settings: Settings, parameter: str) -> str | None:
    """The first of the strategy, the tightener and the order that has this parameter."""
    own = settings.plugins.items()
    return next((name for name, text in own if parameter in PLUGINS[name].parameters(text)), None)


def swept(settings: Settings, sweep: Sweep) -> dict[str, Settings]:
    """By a label such as `alpha=2`, the settings with each combination of values."""
    variants = {}
    for values in product(*([(name, text) for text in texts] for name, texts in sweep)):
        variant = settings
        for name, text in values:
            if (owner := owner_of(settings, name)) is None:
                raise InputError(
                    f"The sweep names {name!r:.60}, which is no parameter of the strategy "
                    f"{settings.strategy!r}, of its tightener or of its order."
                )
            plugin, given = split(getattr(variant, owner))
            change: dict[str, Any] = {owner: join(plugin, given | {name: text})}
            variant = replace(variant, **change)
        variant.check_names()
        variants[",".join(map("=".join, values))] = variant
    return variants


def swept_methods(methods: Mapping[str, dict[str, Any]], sweep: Sweep) -> dict[str, dict[str, Any]]:
    """A table's methods by label, each of them once for each value of the parameters it has."""
    columns, unused = {}, {name for name, _ in sweep}
    for label, given in methods.items():
        named = Settings(**{name: given[name] for name in PLUGINS if name in given})
        own = tuple((name, texts) for name, texts in sweep if owner_of(named, name))
        unused -= {name for name, _ in own}
        for arm, variant in swept(named, own).items():
            columns[f"{label},{arm}" if arm else label] = given | variant.plugins
    if unused:
        raise InputError(f"The sweep names {min(unused)!r:.60}, which is no method's parameter.")
    return columns
