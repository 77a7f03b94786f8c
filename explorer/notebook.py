"""The explorer in a Jupyter notebook: live with `explore`, or as a sealed replay with `show`."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from engine.arguments import whole_number
from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.libraries import converter
from engine.formats.sources import as_model
from engine.model.model import Model
from engine.run.settings import Settings
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.runfile.results import runs_of
from engine.solving.result import Result
from engine.solving.solve import checked_settings, solve
from engine.strategies.shipping import pack_plugins
from engine.strategies.strategy import Strategy
from engine.studies.table.table import Table, finished_cell
from explorer.cli.notebook_client import Call, NotebookServer
from explorer.export.page import replay_html
from explorer.export.subjects import drawable
from explorer.render.html import join, tag
from explorer.session.sources import Subject

_HEIGHT, _LIVE_HEIGHT = 620, 780
_SERVER = NotebookServer()


@dataclass(frozen=True)
class NotebookPlayer:
    """A notebook shows it when it is a cell's last value, or is passed to `display`."""

    runs: Runs = field(repr=False)
    html: str = field(repr=False)
    height: int = _HEIGHT

    def _repr_html_(self) -> str:
        # The sandbox keeps the page and the notebook out of each other's reach.
        return tag(
            "iframe",
            srcdoc=self.html,
            sandbox="allow-scripts",
            title=self.runs.title,
            style=f"width: 100%; height: {self.height}px; border: 0",
        )


@dataclass(frozen=True)
class LiveExplorer:
    """A notebook shows it when it is a cell's last value. `url` opens it in a tab of its own."""

    url: str
    height: int = field(default=_LIVE_HEIGHT, repr=False)

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height}px; border: 0"
        frame = tag("iframe", src=self.url, title="Bucketscope", style=style)
        link = tag("a", "Open it in a tab.", href=self.url, target="_blank", rel="noopener")
        return join([frame, tag("small", "It is live while this kernel runs. ", link)])


def explore(
    model: Model | PathLike,
    strategy: str | Strategy | type[Strategy] = Settings.strategy,
    *,
    title: str | None = None,
    height: int = _LIVE_HEIGHT,
    port: int | None = None,
    **settings: Any,
) -> LiveExplorer:
    """Open the whole explorer in a notebook, with the debugger, on your own model and classes.

    After another call with the same model, the new run opens beside the earlier ones, at the first
    choice that changed. The first call starts a server on 127.0.0.1, which ends with the kernel.

    Parameters
    ----------
    model
        A model, or the path of its file.
    strategy
        A name, or a strategy of your own, such as `Mine(alpha=2)`.
    title
        The model's title.
    height
        The height of the frame, in pixels.
    port
        The server's port, for a tunnel to a kernel on another machine. By default it is a free one.
    **settings
        The other fields of `Settings`, as for `solve`.

    Returns
    -------
    LiveExplorer
        A notebook displays it. Its `url` works in any tab.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid
    >>> from explorer.notebook import explore
    >>> live = explore(generate_grid(GridSpec(rows=4, columns=4)), "scope", ibound=2)
    """
    named = Path(model).name if isinstance(model, str | Path) else "Model"
    subject = Subject(title or named, as_model(model))
    chosen = checked_settings({**settings, "strategy": strategy}).numbered(subject.model)
    call = Call(subject, chosen, pack_plugins(chosen.plugins.items()))
    height = whole_number("The height", height, 100)
    port = None if port is None else whole_number("The port", port, 1, 2**16 - 1)
    return LiveExplorer(_SERVER.open(call, port), height)


def explore_cell(
    table: Table, model: str, method: str, ibound: int | None = None, **frame: Any
) -> LiveExplorer:
    """Open one cell of a comparison table in the live explorer, as `explore` opens a run.

    The run makes the moves and rounds that the cell's had time for, with the code that it had.

    Parameters
    ----------
    table
        From `run_table`.
    model, method, ibound
        The cell. The i-bound is needed if the method ran at several.
    **frame
        `height` and `port`, as for `explore`.

    Returns
    -------
    LiveExplorer
        A notebook displays it.

    Examples
    --------
    >>> from explorer.notebook import explore_cell
    >>> explore_cell(table, "grid", "mi", 4)  # doctest: +SKIP
    """
    task, row = finished_cell(table, model, method, ibound)
    loaded, given = task.arguments()
    with task.own_plugins():
        # Exact elimination leaves no run to repeat, so `auto` is asked again.
        for settings in [vars(settings) for _, settings in row.sources] or [given]:
            opened = explore(loaded.model, title=row.model, **frame, **settings)
    return opened


def show(
    subject: Model | PathLike | Trace | Result | Runs,
    model: Model | None = None,
    *,
    title: str | None = None,
    height: int = _HEIGHT,
    **settings: Any,
) -> NotebookPlayer:
    """Show a run in a Jupyter notebook. The saved notebook still plays it, with no kernel.

    Parameters
    ----------
    subject
        A model or the path of its file, which is run first. Or a trace, a result of `solve`, or
        the runs of a run file.
    model
        The model of a result. It is needed only if exact elimination gave that result.
    title
        The title above the views.
    height
        The height of the frame, in pixels.
    **settings
        For a model, as for `solve`, except that the strategy is `mi` by default.

    Returns
    -------
    NotebookPlayer
        A notebook displays it. It has the `runs`, and the page as `html`.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid
    >>> from explorer.notebook import show
    >>> list(show(generate_grid(GridSpec(rows=2, columns=2)), ibound=1).runs.traces)
    ['mi']
    """
    if isinstance(subject, Model | str | os.PathLike) or converter(subject):
        model = as_model(cast(Model, subject))
        subject = solve(model, **{"strategy": "mi", "keep_steps": True, **settings})
    elif settings:
        raise InputError(f"{min(settings)!r} is a setting, and this run is already made.")
    if not isinstance(subject, Trace | Result | Runs):
        raise InputError(
            f"show takes a Model, a Trace, a Result or Runs, not a {type(subject).__name__}."
        )
    runs = runs_of(subject, model) if isinstance(subject, Result) else Runs.of(subject)
    runs = replace(runs, title=title or runs.title)
    return NotebookPlayer(runs, replay_html(drawable(runs)), height)
