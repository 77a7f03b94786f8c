"""Bytes from and to the disk: limited reads, gzip, text and atomic writes."""

import gzip
import io
import logging
import os
import secrets
import shutil
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError, LimitError
from engine.sizes import format_size

MAX_FILE_BYTES = 100 * 10**6

PathLike = str | os.PathLike[str]

_PIECE = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ("utf-8", "cp1252", "latin-1")

# Without a handler, the decoder prints a false warning about every empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class File:
    """A file's name and content, gzipped or not."""

    name: str
    data: bytes

    def __post_init__(self) -> None:
        check_file_size(len(self.data), self.name)

    @classmethod
    def read(cls, path: PathLike) -> "File":
        path = path_name(path)
        try:
            with Path(path).open("rb") as stream:
                check_file_size(size := os.fstat(stream.fileno()).st_size, path)
                # A pipe has no size to check.
                return cls(path, stream.read(size) + _read_to_limit(stream))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def text(self) -> str:
        from bs4 import UnicodeDammit  # Slow to import, and a generated model does not need it.

        return UnicodeDammit(self._unpacked(), user_encodings=_ENCODINGS).unicode_markup or ""

    def _unpacked(self) -> bytes:
        if not self.data.startswith(_GZIP_MAGIC):
            return self.data
        try:
            with gzip.open(io.BytesIO(self.data)) as stream:
                data = _read_to_limit(stream)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged gzip file: {error}.") from None
        check_file_size(len(data), f"{self.name}, unpacked,")
        return data


def path_name(path: object) -> str:
    """`path` as a string. Whatever is no path, such as an open file, is refused."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise InputError(f"A file is given by its path, not by {type(path).__name__} {path!r:.40}.")
    if "\0" in (name := os.fsdecode(path)) or not name:
        raise InputError(f"{name[:40]!r} is not the name of a file.")
    return name


def _read_to_limit(stream: io.BufferedIOBase) -> bytes:
    """Read up to a little past the size limit, in pieces: one large read would reserve it all."""
    pieces = iter(lambda: stream.read(_PIECE), b"")
    return b"".join(islice(pieces, MAX_FILE_BYTES // _PIECE + 1))


def check_file_size(size: int, subject: str) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"{subject} is past the limit of {format_size(MAX_FILE_BYTES)} for a file."
        )


def write_atomic(path: PathLike, content: str | bytes) -> None:
    """Write a file so that a failure leaves the old one whole.

    The content goes to a temporary file beside it, which is then renamed.

    Parameters
    ----------
    path
        The file. A pipe or a device is written to directly.
    content
        Bytes, or text, which is written as UTF-8.

    Examples
    --------
    >>> from engine import format_pr, write_atomic
    >>> write_atomic("model.PR", format_pr(0.0))
    """
    if not isinstance(content, str | bytes | bytearray | memoryview):
        raise InputError(f"A file's content is text or bytes, not {type(content).__name__}.")
    write_together({path_name(path): content})


def write_together(contents: Mapping[PathLike, str | bytes]) -> None:
    """`write_atomic` for files that belong together: none is replaced until all are on the disk."""
    staged: list[tuple[PathLike, Path, Path]] = []
    try:
        for path, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            if (stream := _stream(Path(path))) is not None:
                with stream:
                    stream.write(data)
                continue
            target = Path(os.path.realpath(path))
            partial = target.with_name(f".{secrets.token_hex(8)}.partial")
            staged.append((path, partial, target))
            _stage(partial, data, target)
        for path, partial, target in staged:  # noqa: B007 - the message below names `path`
            partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        for _, partial, _ in staged:
            with suppress(OSError):
                partial.unlink()


def _stream(path: Path) -> BinaryIO | None:
    """Open `path` if it must not be replaced: a pipe, a device, or this process's own output."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return os.fdopen(descriptor, "wb", closefd=False)
    return path.open("wb") if path.exists() and not path.is_file() else None


def _stage(partial: Path, data: bytes, target: Path) -> None:
    with partial.open("xb") as stream:
        if target.exists():
            # A rename would replace a read-only file; opening it says whether we may.
            target.open("ab").close()
            shutil.copymode(target, partial)
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
