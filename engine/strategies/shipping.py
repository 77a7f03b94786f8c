"""Plug-ins as data, from which another process gets the very code that this one has."""

import io
import pickle
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from engine.errors import InputError
from engine.registry import describe, is_users_file, name_in
from engine.strategies.plugins import PLUGINS, VERSION_MARK, Key, PluginFile


@dataclass(frozen=True)
class PickledPlugin:
    """A class or a function of a notebook, with the variables that it reads."""

    key: Key
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, key: Key) -> "PickledPlugin":
        entry = PLUGINS[key.setting][key.name]
        try:
            return cls(key, _pickled(entry))
        except Exception as error:
            raise InputError(
                f"The {key.setting} {key.name!r} cannot be sent to another process, since it uses "
                f"something that cannot be pickled: {describe(error)}"
            ) from error

    def define(self) -> dict[Key, Any]:
        try:
            return {self.key: pickle.loads(self.data)}
        except Exception as error:
            raise InputError(
                f"The {self.key.setting} {self.key.name!r} failed to load in another process: "
                f"{describe(error)}"
            ) from error


Source = PluginFile | PickledPlugin


@dataclass(frozen=True)
class PluginCode:
    """The source of each plug-in. A name such as `mine@10:42:07` is an earlier version."""

    sources: Mapping[Key, Source] = field(default_factory=dict)

    def install(self) -> None:
        """Make these the plug-ins of this process, in place of those that were installed before.

        An earlier version is loaded only when it is asked for, and is in no menu. So is one that
        fails to load, whose error then reaches the run that needs it.
        """
        global _installed
        if self == _installed:
            return
        for key in _installed.sources:
            PLUGINS[key.setting].pop(key.name, None)
            PLUGINS[key.setting].unlisted.pop(key.name, None)
        _installed = self
        for key, source in self.sources.items():
            registry = PLUGINS[key.setting]
            registry.unlisted[key.name] = load = partial(_entry, source, key)
            if VERSION_MARK not in key.name:
                with suppress(InputError):
                    registry[key.name] = load()


_installed = PluginCode()


def pack_plugins(needed: Iterable[tuple[str, str]] = ()) -> PluginCode:
    """This process's own plug-ins. One that cannot be pickled is left out, unless it is `needed`.

    `needed` holds the items of `Settings.plugins`.
    """
    wanted, sources = {Key(setting, name_in(text)) for setting, text in needed}, {}
    for setting, registry in PLUGINS.items():
        for key in (Key(setting, name) for name in registry if not registry.is_built_in(name)):
            try:
                sources[key] = PickledPlugin.of(key)
            except InputError:
                if key in wanted:
                    raise
    return PluginCode(sources)


@lru_cache(maxsize=64)
def defined_by(source: Source) -> dict[Key, Any]:
    """What `source` defines. It is run once, and the registries stay as they are."""
    return source.define()


def _entry(source: Source, key: Key) -> Any:
    if (entry := defined_by(source).get(key._replace(name=key.latest))) is None:
        raise InputError(f"The plug-in no longer defines the {key.setting} {key.name!r}.")
    return entry


def _pickled(entry: Any) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            reduced = super().reducer_override(value)
            if not isinstance(value, type) or reduced is NotImplemented:
                return reduced
            # By a class's id, a later version would be loaded into the earlier version's class.
            anonymous = tuple(None if _is_class_id(part) else part for part in reduced[1])
            return (reduced[0], anonymous, *reduced[2:])

    with _by_value(cloudpickle, entry), io.BytesIO() as stream:
        Pickler(stream).dump(entry)
        return stream.getvalue()


def _is_class_id(part: object) -> bool:
    return isinstance(part, str) and re.fullmatch("[0-9a-f]{32}", part) is not None


@contextmanager
def _by_value(cloudpickle: ModuleType, entry: Any) -> Iterator[None]:
    """Have the user's modules pickled whole, since a process that imported one keeps it stale."""
    folder, already = str(Path.cwd()), cloudpickle.list_registry_pickle_by_value()
    modules = []
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        near = isinstance(file, str) and (name == entry.__module__ or file.startswith(folder))
        if near and is_users_file(str(file)) and name == module.__name__ and name not in already:
            modules.append(module)
            cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
