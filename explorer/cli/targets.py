"""Finding out that a file cannot be written before the work for it is done."""

import os
import tempfile
from pathlib import Path

from engine.errors import InputError


def check_target(path: Path, *inputs: Path) -> None:
    target = Path(os.path.realpath(path))
    if any(target == Path(os.path.realpath(used)) for used in inputs):
        raise InputError(f"Cannot write {path}: this command already uses that file.")
    try:
        if path.is_file() or path.is_dir():
            path.open("ab").close()
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
