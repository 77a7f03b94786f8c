"""A plot as plain data: its series, axes and hover tips. Three modules draw it.

| Module           | For                        | Kinds of series besides the common ones |
|------------------|----------------------------|-----------------------------------------|
| `plot_bokeh`     | a view, at every step      | ticks, bars                             |
| `plot_scene`     | figures and exported pages | ticks, bars                             |
| `plot_holoviews` | Compare and Lab            | bars, labels                            |

`marks`, `cursor` and `step_at` are for views only, and a logarithmic x axis is not for Bokeh.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from explorer.render.palette import Palette

Span = tuple[float, float]
Columns = Mapping[str, Any]


class Look(NamedTuple):
    """The page's colours, and the size of its type in pixels."""

    palette: Palette
    size: float


class Series(NamedTuple):
    """Data, and how it is drawn. `size` is a line's width, or the size of a point or a label.

    The positions are in the column "x" and the column that `y` names, and NaN leaves a gap.
    "horizontal" and "vertical" lines cross the whole plot, and "ticks" stand on the x axis, so
    each needs one of the two. "labels" have their text in a third column. The columns of "bars"
    are their left, bottom, right and top. A tip is a label and a text in which `@name` stands for
    a column. In a view, columns are lists, and series of one `name` have the same columns. In
    HoloViews, the `colour` of points may be the name of a column that has one for each.
    """

    kind: Literal["line", "points", "horizontal", "vertical", "ticks", "bars", "labels"]
    columns: Columns
    colour: str
    size: float = 1
    dash: str = "solid"
    marker: str = "circle"
    outline: str | None = None
    alpha: float = 1
    tips: Sequence[tuple[str, str]] = ()
    y: str = "y"
    name: str = ""


class Scale(NamedTuple):
    """An axis. A `whole` one has ticks at whole numbers only."""

    label: str
    span: Span
    whole: bool = False
    log: bool = False


class Plot(NamedTuple):
    """`series` are drawn in order, and `marks` on top of them.

    `cursor` is the x of the step on show: to its right the series are faded, and the marks are
    not. `step_at` gives the step that a click at an x goes to. Plots of one `name` have the same
    kinds of series and marks, though their columns may be empty.
    """

    name: str
    series: Sequence[Series]
    x: Scale
    y: Scale
    marks: Sequence[Series] = ()
    cursor: float | None = None
    step_at: Callable[[float], int] | None = None


def padded(values: Sequence[float], margin: float) -> Span:
    """The values' range, widened at each end by the share `margin` of it. It is never empty."""
    low, high = min(values, default=0.0), max(values, default=0.0)
    room = margin * (high - low) if high - low > 1e-6 else 0.5
    return low - room, high + room
