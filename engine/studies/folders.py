"""The model files of a folder."""

from pathlib import Path

from engine.errors import InputError
from engine.formats.disk import PathLike

_EXTENSIONS = (".uai", ".lg", ".bif", ".erg", ".ergo")


def model_files(folder: PathLike) -> tuple[Path, ...]:
    """By name, gzipped or not. Subfolders are left out."""
    try:
        paths = sorted(Path(folder).resolve().iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    files = tuple(p for p in paths if _stem(p).lower().endswith(_EXTENSIONS) and not p.is_dir())
    if not files:
        raise InputError(f"{folder} holds no .uai, .LG, .bif or .erg file.")
    return files


def with_evidence(model: Path) -> list[Path]:
    """`model`, and every file beside it that could be read as its evidence."""
    names = (f"{model.name}.evid", f"{_stem(model)}.evid", f"{_stem(model)}.evid.gz")
    return [model, *filter(Path.exists, map(model.with_name, dict.fromkeys(names)))]


def _stem(path: Path) -> str:
    return path.stem if path.suffix.lower() == ".gz" else path.name
