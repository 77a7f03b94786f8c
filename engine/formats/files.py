"""Models from and to files, on disk or uploaded: which format, and which evidence."""

import gzip
import io
import math
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from engine.collector import collector_paused
from engine.errors import InputError
from engine.formats.bif import parse_bif
from engine.formats.bif_writer import bif_lines
from engine.formats.cnf import parse_cnf
from engine.formats.dialects import DIALECTS
from engine.formats.disk import (
    File,
    PathLike,
    check_file_size,
    path_name,
    write_together,
)
from engine.formats.ergo import parse_ergo
from engine.formats.evidence import format_evidence, parse_evidence, parse_observations
from engine.formats.hugin import parse_hugin
from engine.formats.recognition import other_format
from engine.formats.tokens import Tokens
from engine.formats.uai import parse_uai, uai_lines
from engine.formats.xml_networks import parse_xml
from engine.model.model import Model

# By extension, the formats besides UAI. A reader returns the model, and notes for the user.
READERS = {
    ".bif": parse_bif,
    **dict.fromkeys((".erg", ".ergo"), parse_ergo),
    **dict.fromkeys((".xml", ".xmlbif", ".bifxml", ".xdsl"), parse_xml),
    ".net": parse_hugin,
    **dict.fromkeys((".cnf", ".dimacs"), parse_cnf),
}
# For help texts and forms.
FORMAT_NAMES = "UAI, BIF, Ergo, XMLBIF, Hugin, GeNIe or DIMACS CNF"


class ModelFileWarning(UserWarning):
    """A warning from `read_model`: the file was read, but may not mean what its author thinks."""


@dataclass(frozen=True)
class Loaded:
    """A model, the name of the evidence file applied to it, and what else to tell the user."""

    model: Model
    evidence_file: str | None
    notes: tuple[str, ...]


@collector_paused()
def parse_files(
    model_file: File,
    evidence_file: File | None = None,
    observations: Sequence[str] = (),
    dialect: str | None = None,
) -> Loaded:
    """Read a model and its evidence. `observations`, such as `smoke=yes`, overrule the file's.

    The extension, before any `.gz`, gives the format: one of `READERS`, `.LG`, or else UAI.
    `dialect`, one of `DIALECTS`, gives the order of a UAI file's tables.
    """
    if dialect is not None:
        DIALECTS[dialect := str(dialect).lower()]
    name, (model, notes) = model_file.name, _parse_model(model_file, dialect)
    evidence = {}
    if evidence_file is not None:
        evidence = parse_evidence(evidence_file.text, model, evidence_file.name)
    for v, state in parse_observations(observations, model).items():
        if (old := evidence.get(v, state)) != state:
            notes.append(
                f"{model.names[v]}={model.state_name(v, state)} overrules the state "
                f"{model.state_name(v, old)} in the evidence file."
            )
        evidence[v] = state
    if evidence:
        model = model.observe_indices(evidence)
    notes += zero_notes(model, name)
    return Loaded(model, evidence_file.name if evidence_file else None, tuple(notes))


def _parse_model(file: File, dialect: str | None) -> tuple[Model, list[str]]:
    text, extension = file.text, _extension(file.name)
    try:
        if extension in READERS:
            return READERS[extension](text, file.name)
        return parse_uai(text, file.name, extension == ".lg", dialect)
    except InputError:
        read_as = extension if extension in READERS else ".uai"
        if (refusal := other_format(file.name, extension, text, read_as)) is None:
            raise
        raise InputError(refusal) from None


def load_files(
    path: PathLike,
    evidence: PathLike | bool | None = True,
    observations: Sequence[str] = (),
    dialect: str | None = None,
) -> Loaded:
    """Read a model from disk. `evidence` is a file, True for the one beside it, or else none."""
    model_file = File.read(path)
    name, notes = model_file.name, []
    if evidence is True or evidence is np.True_:
        evidence = next(_evidence_beside(name), None)
        if (unused := Path(_stem_evidence(name))).is_file() and unused != Path(evidence or name):
            notes.append(
                f"{name}: {unused.name} lies beside it and was not applied. Name that file as "
                f"the evidence, or rename it to {Path(_unzipped(name)).name}.evid."
            )
    if evidence is None or isinstance(evidence, bool | np.bool_):
        evidence_file = None
    else:
        evidence_file = File.read(evidence)
    loaded = parse_files(model_file, evidence_file, observations, dialect)
    return replace(loaded, notes=(*loaded.notes, *notes))


def read_model(
    path: PathLike,
    evidence: PathLike | Mapping[Any, Any] | bool | None = True,
    dialect: str | None = None,
) -> Model:
    """Read a model file and apply its evidence.

    Anything doubtful in the file, such as a row that does not sum to 1, is a `ModelFileWarning`.

    Parameters
    ----------
    path
        A UAI, BIF, Ergo, XMLBIF, Hugin, GeNIe or DIMACS CNF file, gzipped or not. The extension
        gives the format.
    evidence
        True for the `.evid` file beside the model, if there is one. Or another file, a mapping as
        for `Model.observe` in place of any file, or False or None for no evidence.
    dialect
        The order of a UAI file's tables: `standard`, `pyagrum` or `pgmpy`. By default the file
        must state it, or look standard.

    Returns
    -------
    Model
        The model with its evidence.

    Raises
    ------
    InputError
        With the file, the line and the cause. It is a `LimitError` if the model is too large.

    Examples
    --------
    >>> from engine import read_model, write_atomic
    >>> write_atomic("coin.uai", "MARKOV 1 2 1 1 0 2 0.5 0.5")
    >>> read_model("coin.uai", evidence={"x0": 1}).evidence
    {0: 1}
    """
    loaded = load_files(path, None if isinstance(evidence, Mapping) else evidence, (), dialect)
    for note in loaded.notes:
        warnings.warn(note, ModelFileWarning, stacklevel=2)
    return loaded.model.observe(evidence) if isinstance(evidence, Mapping) else loaded.model


def model_files(folder: PathLike) -> tuple[Path, ...]:
    """The model files in `folder`, gzipped or not, sorted by name. Subfolders are left out."""
    try:
        paths = sorted(Path(folder).resolve().iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    known = (".uai", ".lg", *READERS)
    if not (files := tuple(p for p in paths if _extension(p) in known and not p.is_dir())):
        raise InputError(f"{folder} holds no model file ({', '.join(known)}).")
    return files


def model_stem(path: PathLike) -> str:
    """`m` for `folder/m.uai.gz`."""
    return Path(_unzipped(path)).stem


def with_evidence_names(path: PathLike) -> list[Path]:
    """A model's file, then every name that its evidence may have, whether or not that exists."""
    return [Path(name) for name in (path, *_applied_evidence(path), _stem_evidence(path))]


def write_model(model: Model, path: PathLike) -> None:
    """Write a model as UAI, or a Bayesian network as BIF. Both keep names and positions.

    UAI's tables read back to the last bit, and BIF's to 15 digits.

    Parameters
    ----------
    model
        The model. Its evidence, if it has any, goes to `path` + `.evid`.
    path
        The file. It is BIF if the extension is `.bif`, and holds logs if that is `.LG`. It is
        compressed if `.gz` follows.

    Raises
    ------
    InputError
        If the file would not read back as this model. Nothing is written then.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, read_model, write_model
    >>> write_model(generate_grid(GridSpec()).observe({3: 1}), "grid.uai.gz")
    >>> read_model("grid.uai.gz").evidence
    {3: 1}
    """
    if not isinstance(model, Model):
        raise InputError(f"write_model takes a Model first, not {type(model).__name__}.")
    path = path_name(path)
    if (extension := _extension(path)) in READERS.keys() - {".bif"}:
        raise InputError(f"Cannot write {path}: models are written as .uai, .LG or .bif only.")
    contents: dict[PathLike, str | bytes] = {}
    if model.evidence:
        contents[f"{path}.evid"] = format_evidence(model.evidence)
    elif (stale := next(_evidence_beside(path), None)) and _observes(File.read(stale)):
        raise InputError(
            f"Cannot write {path}: the old evidence in {stale} would be applied to the new model. "
            "Remove that file, or choose another name."
        )
    text = io.BytesIO()
    try:
        lines = bif_lines(model) if extension == ".bif" else uai_lines(model, extension == ".lg")
        for line in lines:
            text.write(line.encode())
            check_file_size(text.tell(), "the model")
    except InputError as error:
        raise type(error)(f"Cannot write {path}: {error}") from None
    data = text.getvalue()
    contents[path] = gzip.compress(data, 6, mtime=0) if _unzipped(path) != path else data
    write_together(contents)


def _unzipped(path: PathLike) -> str:
    name = str(path)
    return name[:-3] if name.lower().endswith(".gz") else name


def _extension(path: PathLike) -> str:
    return Path(_unzipped(path)).suffix.lower()


def _applied_evidence(path: PathLike) -> list[str]:
    """For `m.uai.gz`: `m.uai.gz.evid`, `m.uai.evid` and `m.uai.evid.gz`."""
    stem = _unzipped(path)
    return [f"{path}.evid", f"{stem}.evid", f"{stem}.evid.gz"]


def _stem_evidence(path: PathLike) -> str:
    """Merlin's `m.evid` for `m.uai`. It could as well belong to `m.bif`, so it is not applied."""
    return _unzipped(path).removesuffix(Path(_unzipped(path)).suffix) + ".evid"


def _evidence_beside(path: PathLike) -> Iterator[str]:
    return filter(os.path.exists, _applied_evidence(path))


def _observes(file: File) -> bool:
    """Whether an evidence file observes any variable."""
    return list(islice(Tokens(file.text, file.name), 3)) not in ([], ["0"], ["1", "0"])


def zero_notes(model: Model, source: str) -> list[str]:
    """Name the first table that makes Z zero all by itself."""
    for index, factor in enumerate(model.conditioned if model.has_zeros else ()):
        if factor.table.item(0) == -math.inf and factor.table.max() == -math.inf:
            whole = model.factors[index]
            over = ", ".join(model.names[v] for v in whole.scope) or "no variable"
            where = "everywhere" if whole.table.max() == -math.inf else "given the evidence"
            return [f"{source}: the table of factor {index}, over {over}, is zero {where}."]
    return []
