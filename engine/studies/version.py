"""What tells one version of the engine from another, released or not."""

import hashlib
from functools import cache
from pathlib import Path

import numba
import numpy as np


@cache
def engine_version() -> str:
    """A digest of the engine's source, and of the libraries' versions that decide its numbers."""
    digest = hashlib.sha256(f"{np.__version__} {numba.__version__}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]
