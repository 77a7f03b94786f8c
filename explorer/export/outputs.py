"""Each kind of file that the command line and the File menu write, by its extension.

The views take half a second to import, so only the exports that draw import them.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from engine.errors import InputError
from engine.formats.bif_writer import bif_lines
from engine.formats.competition import format_map
from engine.formats.evidence import format_evidence
from engine.formats.uai import format_uai
from engine.model.model import Model
from engine.registry import Registry
from engine.runfile.contents import Runs
from engine.runfile.files import runs_to_bytes
from explorer.export.snippet import python_snippet
from explorer.export.table import trace_csv

RUN_FILE, MODEL_FILE, NETWORK_FILE = ".run", ".uai", ".bif"
MODEL_FILES = (MODEL_FILE, NETWORK_FILE)
ASSIGNMENT_FILE = ".map"
FIGURE_FILES = (".svg", ".pdf", ".png")
RUNS_FIGURE = "runs"

Export = Callable[[Runs], str | bytes]


class FigureOptions(NamedTuple):
    """Which figure to draw, at which step, in which theme. Negative steps count from the end.

    The figure `RUNS_FIGURE` has no step, and says what it plots `against`. With `cpu_time`, its
    steps hold CPU seconds in place of those on the clock.
    """

    figure: str | None = None
    step: int | None = None
    dark: bool = False
    against: str | None = None
    cpu_time: bool = False


def _page(runs: Runs, processes: int = 1) -> str:
    from explorer.export.frames import page_cards
    from explorer.export.page import runs_page
    from explorer.export.subjects import drawable

    drawn = drawable(runs)
    return runs_page(drawn, page_cards(drawn), processes=processes)


# None stands for a figure, whose writer depends on the options.
_EXPORTS: Registry[Export | None] = Registry(
    "export to",
    {".html": _page, ".csv": trace_csv, ".py": python_snippet, **dict.fromkeys(FIGURE_FILES)},
)


def exporter(extension: str, options: FigureOptions, processes: int = 1) -> Export:
    """The function that turns runs into a file of that extension. A page may fork `processes`."""
    if (export := _EXPORTS[extension]) is None:
        return _figure(extension, options)
    if options != FigureOptions():
        raise InputError("--figure, --step, --against and --dark are for .svg, .pdf and .png only.")
    return partial(_page, processes=processes) if export is _page else export


def _figure(extension: str, options: FigureOptions) -> Export:
    """A view is of the first run. By default it is the bounds at the last step, and any other view
    at the opening step.
    """
    from explorer.export.figures import FIGURES, as_pdf, as_png, figure_svg, runs_svg
    from explorer.export.runs_figure import MEASURES
    from explorer.export.subjects import drawable
    from explorer.render.palette import DARK, LIGHT
    from explorer.session.frame import Frame

    name = options.figure or (RUNS_FIGURE if options.against else "bounds")
    Registry("figure", dict.fromkeys((*FIGURES, RUNS_FIGURE)))[name]
    if options.against is not None and name != RUNS_FIGURE:
        raise InputError(f"--against is for the figure {RUNS_FIGURE} only.")
    if options.step is not None and name == RUNS_FIGURE:
        raise InputError(f"The figure {RUNS_FIGURE} shows whole runs, so it takes no --step.")
    MEASURES[options.against or "rounds"]
    palette = DARK if options.dark else LIGHT

    def draw(runs: Runs) -> str:
        if name == RUNS_FIGURE:
            return runs_svg(drawable(runs), options.against, palette, options.cpu_time)
        (run,) = drawable(runs.only(next(iter(runs.traces))), with_exact=name == "bounds")
        index = options.step
        if index is None:
            index = run.last if name == "bounds" else run.opening
        if not -run.last - 1 <= index <= run.last:
            raise InputError(f"There is no step {index}. The run's steps are 0 to {run.last}.")
        return figure_svg(Frame(run, index % (run.last + 1)), name, palette)

    convert = {".png": as_png, ".pdf": as_pdf}.get(extension)
    return draw if convert is None else lambda runs: convert(draw(runs))


class Download(NamedTuple):
    name: str
    data: bytes


def compute_download(runs: Runs, extension: str, options: FigureOptions) -> Iterator[Download]:
    """The File menu's job for a worker process. The file is named after the model."""
    title = re.sub(r"\.(uai|lg|bif|ergo?|gz)\b", "", runs.title.lower().replace("×", "x"))
    stem = "-".join(re.findall(r"\w+", title))[:60] or "model"
    if extension in MODEL_FILES:
        yield model_download(runs.model, stem, extension)
    elif extension == ASSIGNMENT_FILE:
        yield assignment_download(runs, stem)
    elif extension == RUN_FILE:
        yield Download(stem + extension, runs_to_bytes(runs))
    else:
        content = exporter(extension, options)(runs)
        step = None if options.step is None else f"step-{options.step}"
        stem = "-".join(filter(None, (stem, options.figure, options.against, step)))
        yield Download(stem + extension, content.encode() if isinstance(content, str) else content)


def assignment_download(runs: Runs, stem: str) -> Download:
    """The best assignment of any of the runs, as the UAI competitions' result file."""
    trace = max(runs.traces.values(), key=lambda each: each[-1].best_lower)
    beaten = runs.interval is not None and trace[-1].best_lower > runs.interval[0]
    best = (runs.auto and not beaten and runs.auto.assignment) or trace.assignment_at(-1)
    if best is None:
        raise InputError("No assignment has been found.")
    return Download(f"{stem}.{trace.settings.task}", format_map(best, trace.settings.task).encode())


def model_download(model: Model, stem: str, extension: str = MODEL_FILE) -> Download:
    """The model as BIF or UAI, or as LG if an entry is beyond a float. Evidence is zipped in."""
    if extension == NETWORK_FILE:
        name, text = stem + extension, "".join(bif_lines(model))
    else:
        try:
            name, text = stem + extension, format_uai(model)
        except InputError:
            name, text = f"{stem}.LG", format_uai(model, logs=True)
    if not model.evidence:
        return Download(name, text.encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
        archive.writestr(f"{name}.evid", format_evidence(model.evidence))
    return Download(f"{stem}.zip", packed.getvalue())
