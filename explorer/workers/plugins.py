"""The plug-ins that a server offers, and their earlier versions.

When a plug-in is replaced, the old code stays under a name such as `mine@10:42:07`. Runs that it
made take that name, so that their branches and measurements are still of the code that made them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from weakref import WeakSet

from engine.registry import name_in
from engine.run.settings import Settings
from engine.strategies.plugins import VERSION_MARK, Key, PluginFile
from engine.strategies.shipping import PluginCode, Source, defined_by

# Each job carries them all.
_MOST_EARLIER, _MOST_EARLIER_BYTES = 60, 20 * 10**6


@dataclass(frozen=True)
class PluginEdit:
    """`changed` holds the plug-ins that were added, replaced or removed.

    `file` names the file that was saved, if that was the cause. With an `error`, nothing changed.
    """

    changed: frozenset[Key] = frozenset()
    file: str | None = None
    error: str | None = None

    def touches(self, settings: Settings) -> bool:
        return any(Key(s, name_in(text)) in self.changed for s, text in settings.plugins.items())


def latest(settings: Settings) -> Settings:
    """`settings`, with the latest version of each plug-in."""
    return _renamed(settings, lambda key: key.latest)


class OfferedPlugins:
    """Only the server's event loop changes it. `errors` has the files that now fail to load."""

    def __init__(self) -> None:
        self.code = PluginCode()
        self.errors: dict[str, str] = {}
        self._since: dict[Key, datetime] = {}
        self._watchers = WeakSet[Callable[[PluginEdit], object]]()

    def watch(self, take: Callable[[PluginEdit], None], post: Callable[..., object]) -> object:
        """Have `post` queue `take` after each edit, for as long as the result is kept."""

        def watcher(edit: PluginEdit) -> None:
            post(partial(take, edit))

        self._watchers.add(watcher)
        return watcher

    def update(self, sources: Iterable[Source]) -> PluginEdit:
        """Offer what `sources` define, in place of what they did. If one fails, nothing changes."""
        new = {key: source for source in sources for key in defined_by(source)}
        files = {source.path for source in new.values() if isinstance(source, PluginFile)}
        kept, earlier = {}, {}
        for key, source in self.code.sources.items():
            outdated = isinstance(source, PluginFile) and source.path in files
            if key.name == key.latest and new.get(key, None if outdated else source) != source:
                earlier[key] = f"{key.name}{VERSION_MARK}{self._since[key]:%H:%M:%S}"
            else:
                kept[key] = source
        for key, name in earlier.items():
            kept[key._replace(name=name)] = self.code.sources[key]
        for key in (added := new.keys() - kept.keys()):
            # No two versions may share a second, since it names them.
            least = self._since.get(key, datetime.min) + timedelta(seconds=1)
            self._since[key] = max(datetime.now().replace(microsecond=0), least)
        self.code = PluginCode(_without_oldest(kept | new))
        self.code.install()
        return PluginEdit(frozenset({*earlier, *added}))

    def pinned(self, settings: Settings, then: PluginCode) -> Settings:
        """`settings`, with the names that now stand for the code that they meant under `then`."""

        def name_for(key: Key) -> str:
            if (source := then.sources.get(key)) in (None, self.code.sources.get(key)):
                return key.name
            same = (k for k, held in reversed([*self.code.sources.items()]) if held == source)
            names = (k.name for k in same if (k.setting, k.latest) == (key.setting, key.latest))
            return next(names, f"{key.latest}{VERSION_MARK}earlier")

        return settings if then is self.code else _renamed(settings, name_for)

    def announce(self, edit: PluginEdit) -> None:
        if edit.file is not None:
            self.errors.pop(edit.file, None)
            self.errors |= {edit.file: edit.error} if edit.error else {}
        for watcher in list(self._watchers):
            watcher(edit)


def _without_oldest(sources: dict[Key, Source]) -> dict[Key, Source]:
    earlier, size = [key for key in reversed(sources) if key.name != key.latest], 0
    for count, key in enumerate(earlier):
        source = sources[key]
        size += len(source.source if isinstance(source, PluginFile) else source.data)
        if count >= _MOST_EARLIER or (count and size > _MOST_EARLIER_BYTES):
            del sources[key]
    return sources


def _renamed(settings: Settings, name_for: Callable[[Key], str]) -> Settings:
    changes: dict[str, Any] = {}
    for setting, text in settings.plugins.items():
        changes[setting] = name_for(Key(setting, name := name_in(text))) + text.removeprefix(name)
    return replace(settings, **changes)


OFFERED = OfferedPlugins()
