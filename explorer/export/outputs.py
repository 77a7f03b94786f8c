"""Each kind of export, by a file name's extension."""

from collections.abc import Callable
from typing import NamedTuple

from engine.errors import InputError
from engine.registry import Registry
from engine.runfile.contents import Runs
from explorer.export.figures import FIGURES, figure_png, figure_svg
from explorer.export.page import replay_html
from explorer.export.snippet import python_snippet
from explorer.export.subjects import drawable
from explorer.export.table import trace_csv
from explorer.state.frame import Frame
from explorer.views.palette import DARK, LIGHT, Palette

_WHOLE: dict[str, Callable[[Runs], str]] = {
    ".html": lambda runs: replay_html(drawable(runs)),
    ".csv": trace_csv,
    ".py": python_snippet,
}
_PICTURES: dict[str, Callable[[Frame, str, Palette], str | bytes]] = {
    ".svg": figure_svg,
    ".png": figure_png,
}
_EXTENSIONS: Registry[object] = Registry("export to", {**_WHOLE, **_PICTURES})


class Shot(NamedTuple):
    """What a figure shows. Negative steps count from the end."""

    figure: str | None = None
    step: int | None = None
    dark: bool = False


def exporter(extension: str, shot: Shot) -> Callable[[Runs], str | bytes]:
    """A figure is of the first run: by default its bounds at the end, or a view at its opening."""
    _EXTENSIONS[extension]
    if extension in _WHOLE:
        if shot != Shot():
            raise InputError(f"--figure, --step and --dark are for {' and '.join(_PICTURES)} only.")
        return _WHOLE[extension]
    FIGURES[name := shot.figure or "bounds"]

    def draw(runs: Runs) -> str | bytes:
        (run,) = drawable(runs.only(next(iter(runs.traces))))
        index = shot.step
        if index is None:
            index = run.last if name == "bounds" else run.opening
        if not -run.last - 1 <= index <= run.last:
            raise InputError(f"There is no step {index}. The run's steps are 0 to {run.last}.")
        frame = Frame(run, index % (run.last + 1))
        return _PICTURES[extension](frame, name, DARK if shot.dark else LIGHT)

    return draw
