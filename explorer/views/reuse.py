"""The parts of a picture that one step has drawn and later steps need again."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from explorer.render.scene import Scene
from explorer.session.run import Run

# A run may be on show in a few pictures at once, and each has a few kinds of parts.
_MOST_PICTURES, _MOST_PARTS = 16, 5000
_LATEST = object()
_Part = list[tuple[str, list[Any]]]
_parts: WeakKeyDictionary[Run, dict[Hashable, dict[Hashable, Any]]] = WeakKeyDictionary()


class Reuse:
    """Adds parts to `scene`. They depend only on the run, on `picture` and on their keys."""

    def __init__(self, scene: Scene, run: Run, picture: Hashable) -> None:
        pictures = _parts.setdefault(run, {})
        known = pictures.pop(picture, {})
        if len(pictures) == _MOST_PICTURES:
            del pictures[next(iter(pictures))]
        self._known = pictures[picture] = known if len(known) < _MOST_PARTS else {}
        self._layers = {name: rows for name, rows in vars(scene).items() if isinstance(rows, list)}

    def add(self, key: Hashable, draw: Callable[..., None], *arguments: Any) -> None:
        """Call `draw`, which appends to the scene, or append what it drew for `key` before."""
        if (part := self._known.get(key)) is None:
            self._known[key] = self._drawn(draw, arguments)
        else:
            for name, rows in part:
                self._layers[name] += rows

    def add_latest(self, key: Hashable, draw: Callable[..., None], *arguments: Any) -> None:
        """As `add`, for one large part of the picture. It is kept only for the latest `key`."""
        if self._known.get(_LATEST) != key:
            self._known.pop(self._known.get(_LATEST), None)
            self._known[_LATEST] = key
        self.add(key, draw, *arguments)

    def _drawn(self, draw: Callable[..., None], arguments: tuple[Any, ...]) -> _Part:
        before = list(map(len, self._layers.values()))
        draw(*arguments)
        drawn = zip(self._layers.items(), before, strict=True)
        return [(name, rows[n:]) for (name, rows), n in drawn if len(rows) > n]
