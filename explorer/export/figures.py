"""A view at one step, or the bounds of several runs, as SVG, PNG or PDF. None needs a browser."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import font_roboto
import resvg_py

from engine.errors import LimitError
from engine.registry import Registry
from explorer.export.runs_figure import runs_card, runs_plot
from explorer.render import svg
from explorer.render.card import CardText, Table
from explorer.render.card_scene import MARGIN, Sheet
from explorer.render.palette import LIGHT, Palette
from explorer.render.plot import Plot
from explorer.render.plot_scene import ScenePlot
from explorer.render.scene import Scene, Size
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.registry import VIEWS, slug
from explorer.views.view import View

PNG_SCALE = 3
_MOST_PIXELS = 150_000_000
_RUNS_SIZE = Size(640, 340)
_FONTS = [font_roboto.font_files[face] for face in ("Roboto", "RobotoBold", "RobotoItalic")]


class Figure(NamedTuple):
    """A view, and the size of its picture at a step."""

    view: View
    size: Callable[[Frame], Size]


def _figures(name: str, view: View, size: Size) -> dict[str, Figure]:
    """A view that has only a window on a large model is a figure both whole and as that window."""
    usual = Figure(view, lambda frame: size)
    if view.whole_size is None:
        return {name: usual}
    return {name: Figure(view, view.whole_size), f"{name}-window": usual}


FIGURES: Registry[Figure] = Registry(
    "figure",
    {
        key: figure
        for name, view in VIEWS.items()
        if view.figure_size
        for key, figure in _figures(slug(name), view, view.figure_size).items()
    },
)


def figure_svg(frame: Frame, name: str, palette: Palette = LIGHT) -> str:
    """Draw one view at one step, with its heading and legend but without the debugger.

    Parameters
    ----------
    frame
        The run and the step.
    name
        The view, such as `model`, `join-graph`, `scopes`, `candidates` or `bounds`. The first two
        are whole; `model-window` and `join-graph-window` follow the step, as the app does.
    palette
        `LIGHT` or `DARK`, from `explorer.render.palette`.

    Returns
    -------
    str
        The figure as SVG.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.figures import figure_svg
    >>> from explorer.export.subjects import drawable
    >>> from explorer.session.frame import Frame
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> "<svg" in figure_svg(Frame(drawable(Runs.of(trace))[0], 0), "model")
    True
    """
    (view, size_at), frame = FIGURES[name], Frame(frame.run, frame.index, frame.selection)
    size = size_at(frame)
    scenes = [view.scene(frame, size, palette)] if view.scene else []
    if view.plot:
        scenes += _plotted(view.plot()(frame, palette), size, palette)
    title = f"{frame.run.subject.title}: {name}, step {frame.index}"
    return sheet_svg(title, view.text(frame), scenes, size, palette)


def runs_svg(
    runs: Sequence[Run],
    against: str | None = None,
    palette: Palette = LIGHT,
    cpu_time: bool = False,
) -> str:
    """Draw the best bounds so far of several runs, each in a colour that the legend names.

    Parameters
    ----------
    runs
        Up to 12 runs of one model, such as those from `drawable`.
    against
        `rounds`, `steps`, `seconds` or `memory`. By default rounds, or steps if there are few.
    palette
        As for `figure_svg`.
    cpu_time
        Whether the steps' `seconds` have been replaced by CPU time, so that the axis says so.

    Returns
    -------
    str
        The figure as SVG.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.figures import runs_svg
    >>> from explorer.export.subjects import drawable
    >>> model = generate_grid(GridSpec(rows=3, columns=3))
    >>> runs = Runs({"narrow": record(model, ibound=1), "wide": record(model, ibound=2)})
    >>> ">wide<" in runs_svg(drawable(runs))
    True
    """
    scenes = _plotted(runs_plot(runs, against, palette, cpu_time), _RUNS_SIZE, palette)
    return sheet_svg(
        f"{runs[0].subject.title}: bounds", runs_card(runs), scenes, _RUNS_SIZE, palette
    )


def _plotted(plot: Plot, size: Size, palette: Palette) -> list[Scene]:
    axes = ScenePlot(plot, size, palette)
    return [axes.draw(plot.series, axes.axes()), axes.draw(plot.marks, Scene())]


def sheet_svg(title: str, card: CardText, scenes: list[Scene], size: Size, palette: Palette) -> str:
    """The card's text, then the scenes on top of each other, then its legend."""
    sheet = Sheet(palette, size.width)
    sheet.heading(card.title, card.keys)
    for part in (*card.body, card.footnote):
        sheet.table(part) if isinstance(part, Table) else sheet.paragraph(part)
    drawn = "\n".join(element for scene in scenes for element in svg.elements(scene))
    picture = f'<g transform="translate(0 {sheet.height:g})">\n{drawn}\n</g>'
    sheet.height += size.height
    sheet.heading("", card.legend)
    width, height = round(sheet.width), round(sheet.height + MARGIN / 2)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{svg.FONTS}" stroke-linejoin="round">',
            f"<title>{svg.text(title)}</title>",
            f'<rect width="{width}" height="{height}" fill="{palette.paper}"/>',
            picture,
            *svg.elements(sheet.scene),
            "</svg>\n",
        ]
    )


def figure_png(frame: Frame, name: str, palette: Palette = LIGHT) -> bytes:
    """Draw the figure of `figure_svg` as a PNG, with three pixels to each of its units.

    The text is in Roboto. The system's fonts supply any sign that it lacks.

    Parameters
    ----------
    frame, name, palette
        As for `figure_svg`.

    Returns
    -------
    bytes
        The content of the PNG file.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.figures import figure_png
    >>> from explorer.export.subjects import drawable
    >>> from explorer.session.frame import Frame
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> figure_png(Frame(drawable(Runs.of(trace))[0], 0), "model")[1:4]
    b'PNG'
    """
    return as_png(figure_svg(frame, name, palette))


def as_png(figure: str) -> bytes:
    """Turn a figure into a PNG, as `figure_png` does.

    Parameters
    ----------
    figure
        The SVG from `figure_svg` or `runs_svg`.

    Returns
    -------
    bytes
        The content of the PNG file.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.figures import as_png, runs_svg
    >>> from explorer.export.subjects import drawable
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> as_png(runs_svg(drawable(Runs.of(trace))))[1:4]
    b'PNG'
    """
    size = re.search(r'width="([0-9]+)" height="([0-9]+)"', figure)
    if size and int(size[1]) * int(size[2]) * PNG_SCALE**2 > _MOST_PIXELS:
        raise LimitError("The figure is too large for a PNG. Write it as SVG or PDF.")
    return bytes(resvg_py.svg_to_bytes(svg_string=figure, zoom=PNG_SCALE, font_files=_FONTS))


def as_pdf(figure: str) -> bytes:
    """Turn a figure into a PDF of one page, with its lines as vectors and its fonts embedded.

    Parameters
    ----------
    figure
        The SVG from `figure_svg` or `runs_svg`.

    Returns
    -------
    bytes
        The content of the PDF file.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.figures import as_pdf, runs_svg
    >>> from explorer.export.subjects import drawable
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> as_pdf(runs_svg(drawable(Runs.of(trace))))[:4]
    b'%PDF'
    """
    # It is large, and only a worker or the command line needs it.
    import vl_convert

    vl_convert.register_font_directory(str(Path(_FONTS[0]).parent))
    return vl_convert.svg_to_pdf(figure)
