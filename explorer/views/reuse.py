"""The parts of a picture that one step has drawn and later steps need again."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from explorer.render.scene import Scene
from explorer.session.run import Run

# A run may be on show in a few pictures at once.
_MOST_PICTURES, _MOST_PARTS = 6, 5000
_Part = list[tuple[str, list[Any]]]
_parts: WeakKeyDictionary[Run, dict[Hashable, dict[Hashable, _Part]]] = WeakKeyDictionary()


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
        layers = self._layers
        if (part := self._known.get(key)) is None:
            before = list(map(len, layers.values()))
            draw(*arguments)
            drawn = zip(layers.items(), before, strict=True)
            self._known[key] = [(name, rows[n:]) for (name, rows), n in drawn if len(rows) > n]
        else:
            for name, rows in part:
                layers[name] += rows
