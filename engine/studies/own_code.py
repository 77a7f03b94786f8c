"""Taking users' own strategies, tighteners and orders to the process that runs a task."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.registry import name_in
from engine.run.settings import Settings
from engine.strategies.plugins import PLUGINS, Key
from engine.strategies.shipping import PickledPlugin, Source

_THIS_PROCESS = uuid.uuid4().hex


def in_no_file(settings: Iterable[Settings], defined: Collection[Key]) -> list[Key]:
    """The plug-ins that `settings` use, less those that plug-in files have `defined`."""
    used = (Key(s, name_in(text)) for each in settings for s, text in each.plugins.items())
    return [key for key in dict.fromkeys(used) if key not in defined]


@dataclass(frozen=True)
class ProgramCode:
    """The classes of the program or notebook that made a study, for its other processes."""

    plugins: tuple[PickledPlugin, ...] = ()
    made_in: str = _THIS_PROCESS

    @classmethod
    def of(cls, keys: Iterable[Key]) -> "ProgramCode":
        """One that cannot be pickled is left out, since a worker may import it with the script."""
        plugins = []
        for key in keys:
            with suppress(InputError):
                plugins.append(PickledPlugin.of(key))
        return cls(tuple(plugins))

    def install(self) -> None:
        """The process that made it goes on with its own classes, and not with copies."""
        if self.made_in != _THIS_PROCESS:
            for plugin in self.plugins:
                _register(plugin.define())


@contextmanager
def registered(sources: Iterable[Source]) -> Iterator[None]:
    """Load plug-ins afresh, for the length of a `with` block.

    So no state passes from task to task, and a class that was since redefined stays the new one.
    """
    defined = {key: entry for source in sources for key, entry in source.define().items()}
    before = {key: dict.get(PLUGINS[key.setting], key.name) for key in defined}
    try:
        _register(defined)
        yield
    finally:
        for key, entry in before.items():
            if entry is None:
                PLUGINS[key.setting].pop(key.name, None)
            else:
                PLUGINS[key.setting][key.name] = entry


def _register(entries: Mapping[Key, Any]) -> None:
    for key, entry in entries.items():
        PLUGINS[key.setting][key.name] = entry
