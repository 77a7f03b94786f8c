"""The examples that ship with the app, from `examples/index.toml` in the assets."""

import tomllib
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from typing import Any, ClassVar

from engine.formats.files import File, parse_files
from engine.model.generators import GridSpec, generate_grid
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Subject, offered

_FOLDER = files("bucketscope_assets") / "examples"


@dataclass(frozen=True)
class Example:
    """A model, the settings that show it well, and what to look for.

    With a `recording`, a run file, Explore opens that and does not run the request.
    """

    title: str
    about: str
    request: Request
    recording: File | None = None
    # Whether its run is computed once for all visitors.
    is_shared: ClassVar[bool] = True

    def __post_init__(self) -> None:
        source = partial(offered, self.title, self.request.source)
        object.__setattr__(self, "request", replace(self.request, source=source))


def _load(entry: dict[str, Any]) -> Subject:
    if "grid" in entry:
        return Subject(entry["title"], generate_grid(GridSpec(**entry["grid"])))
    first, *others = (File(name, (_FOLDER / name).read_bytes()) for name in entry["files"])
    model = parse_files(first, others[0] if others else None).model
    return Subject(entry["title"], replace(model, names=entry.get("names", ())))


def _example(entry: dict[str, Any]) -> Example:
    settings = replace(LECTURE, **entry.get("settings", {}))
    request = Request(partial(_load, entry), settings, entry.get("own_order"))
    return Example(entry["title"], entry["about"], request)


# The page opens on the first.
EXAMPLES = tuple(
    map(_example, tomllib.loads((_FOLDER / "index.toml").read_text(encoding="utf-8"))["example"])
)
