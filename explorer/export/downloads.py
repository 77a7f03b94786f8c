"""What the page's File menu gives, as work for the pool."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from engine.errors import InputError
from engine.formats.evidence import format_evidence
from engine.formats.uai import format_uai
from engine.model.model import Model
from engine.runfile.contents import Runs
from engine.runfile.files import runs_to_bytes
from explorer.export.outputs import Shot, exporter

RUN_FILE, MODEL_FILE = ".run", ".uai"


class Download(NamedTuple):
    name: str
    data: bytes


def compute_download(runs: Runs, extension: str, shot: Shot) -> Iterator[Download]:
    title = re.sub(r"\.(uai|lg|bif|ergo?|gz)\b", "", runs.title.lower().replace("×", "x"))
    stem = "-".join(re.findall(r"\w+", title))[:60] or "model"
    if extension == MODEL_FILE:
        yield model_download(runs.model, stem)
    elif extension == RUN_FILE:
        yield Download(stem + extension, runs_to_bytes(runs))
    else:
        content = exporter(extension, shot)(runs)
        stem += f"-{shot.figure}-step-{shot.step}" if shot.figure else ""
        yield Download(stem + extension, content.encode() if isinstance(content, str) else content)


def model_download(model: Model, stem: str) -> Download:
    """UAI, or its logs where a float cannot hold an entry. With evidence, a zip of both files."""
    try:
        name, text = f"{stem}.uai", format_uai(model)
    except InputError:
        name, text = f"{stem}.LG", format_uai(model, logs=True)
    if not model.evidence:
        return Download(name, text.encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
        archive.writestr(f"{name}.evid", format_evidence(model.evidence))
    return Download(f"{stem}.zip", packed.getvalue())
