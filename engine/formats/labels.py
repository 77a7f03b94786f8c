"""The comment with which a UAI file keeps its variables' names, states' names and positions.

It comes last in the file, where other programs have stopped reading.
"""

import json
import re
from dataclasses import replace

import msgspec

from engine.errors import InputError
from engine.model.model import Model

_START = "# bucketscope variables "
_COMMENT = re.compile(f"^{_START}([^\r\n]*)", re.MULTILINE)


class _Labels(msgspec.Struct):
    names: tuple[str, ...] = ()
    state_names: tuple[tuple[str, ...], ...] = ()
    positions: tuple[tuple[float, float], ...] = ()


def has_names(model: Model) -> bool:
    """Whether a variable or a state has a name other than the one that its number gives it."""
    return any(model.state_names) or any(name != f"x{v}" for v, name in enumerate(model.names))


def labels_comment(model: Model) -> str:
    if not (has_names(model) or model.positions):
        return ""
    labels = {name: value for name in _Labels.__struct_fields__ if (value := getattr(model, name))}
    # Escaped, no name can end the line or start another comment.
    text = json.dumps(labels).replace("#", "\\u0023")
    return f"\n{_START}{text}\n"


def with_labels(model: Model, text: str, source: str) -> tuple[Model, list[str]]:
    """The model with what the comment in `text` says, or else with a note on why that is unfit."""
    if not (found := _COMMENT.search(text)):
        return model, []
    try:
        labels = msgspec.json.decode(found[1], type=_Labels)
        return replace(model, **msgspec.structs.asdict(labels)), []
    except (msgspec.DecodeError, InputError) as error:
        return model, [f"{source}: its comment with the variables' names is left out. {error}"]
