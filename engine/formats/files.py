"""Models from and to files, on disk or uploaded."""

import os
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError, LimitError
from engine.formats.evidence import format_evidence, parse_evidence
from engine.formats.tokens import decode
from engine.formats.uai import format_uai, parse_uai
from engine.model.model import Model
from engine.sizes import format_size

MAX_FILE_BYTES = 100 * 10**6

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class File:
    """A file's name and content."""

    name: str
    data: bytes

    def __post_init__(self) -> None:
        if len(self.data) > MAX_FILE_BYTES:
            raise LimitError(f"{self.name} is past the limit of {format_size(MAX_FILE_BYTES)}.")

    @classmethod
    def read(cls, path: PathLike) -> "File":
        try:
            with Path(path).open("rb") as stream:
                return cls(str(path), stream.read(MAX_FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def text(self) -> str:
        return decode(self.data)


@dataclass(frozen=True)
class Loaded:
    """A model, the name of the evidence file applied to it, and what else to tell the user."""

    model: Model
    evidence_file: str | None
    notes: tuple[str, ...]


def parse_files(model_file: File, evidence_file: File | None = None) -> Loaded:
    """Read a model and its evidence. Only the extension `.LG` says that entries are logs."""
    model, notes = parse_uai(model_file.text, model_file.name, _holds_logs(model_file.name))
    if evidence_file is None:
        return Loaded(model, None, tuple(notes))
    evidence = parse_evidence(evidence_file.text, evidence_file.name)
    try:
        model = model.observe(evidence)
    except InputError as error:
        raise InputError(f"{evidence_file.name}: {error}") from None
    return Loaded(model, evidence_file.name, tuple(notes))


def load_files(path: PathLike, evidence: PathLike | bool = True) -> Loaded:
    """Read a model from disk. `evidence` is a file, True for `path.evid` if it exists, or False."""
    model_file = File.read(path)
    if isinstance(evidence, bool):
        if not (evidence and _beside(path).exists()):
            return parse_files(model_file)
        evidence = _beside(path)
    return parse_files(model_file, File.read(evidence))


def read_model(path: PathLike, evidence: PathLike | bool = True) -> Model:
    """The model of `load_files`, with its evidence applied."""
    return load_files(path, evidence).model


def write_model(model: Model, path: PathLike) -> None:
    """Write `model` to `path`, and its evidence, if it has any, to `path.evid`."""
    _replace(Path(path), format_uai(model, _holds_logs(str(path))))
    if model.evidence:
        _replace(_beside(path), format_evidence(model.evidence))


def _holds_logs(name: str) -> bool:
    return name.lower().endswith(".lg")


def _beside(path: PathLike) -> Path:
    return Path(f"{path}.evid")


def _replace(path: Path, text: str) -> None:
    """Write beside `path` and rename, so that a failure leaves the old file whole."""
    partial = path.parent / f".{path.name}.{os.getpid()}.partial"
    try:
        try:
            partial.write_text(text, encoding="utf-8", newline="\n")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
