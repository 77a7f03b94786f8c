"""The argument `model` of public functions: also a file's path, or another library's model."""

import os

from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.files import read_model
from engine.formats.libraries import converter
from engine.model.model import Model


def as_model(model: Model | PathLike) -> Model:
    """`model` itself, what `read_model` gives for a path, or else the object converted."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return read_model(model)
    if (convert := converter(model)) is None:
        raise InputError(
            "Give a Model or the path of a model file, or a model of pgmpy, pyAgrum or pyGMs, "
            f"not a {type(model).__name__}."
        )
    return convert(model)
