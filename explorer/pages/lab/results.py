"""A study's table and its two plots, which fill in as its models finish."""

import time
from collections.abc import Callable

import panel as pn
from bokeh.events import Tap

from engine.studies.rows import Row
from engine.studies.study import Study
from engine.studies.summary import Summary
from explorer.pages.cards import PlotCards, card
from explorer.pages.lab import plots
from explorer.pages.lab.groups import groups_of
from explorer.pages.lab.state import Experiment
from explorer.pages.lab.table import results_html
from explorer.pages.lab.text import STYLE
from explorer.pages.shell import Shell
from explorer.render.bokeh_parts import PlotPane
from explorer.render.html import heading
from explorer.render.plot import Look, Plot
from explorer.render.plot_holoviews import HoloViewsPlot
from explorer.widgets.markup import Markup

_PAUSE_SECONDS = 1.0
# The server draws for all visitors, so a growing study rests this many times as long as it drew.
_REST = 5


class Results:
    """A click on a point calls `on_row`."""

    def __init__(self, shell: Shell, experiment: Experiment, on_row: Callable[[Row], None]) -> None:
        self._shell, self._experiment, self._on_row = shell, experiment, on_row
        self._picked = ""
        self._spots: list[plots.RowPoint] = []
        self._scatter: Plot | None = None
        self._frame: tuple[Study, Look] | None = None
        self._contents: tuple[int, str] | None = None
        self._due, self._postponed = 0.0, False
        self._table = Markup(self._pick, stylesheets=[STYLE])
        table = card(self._table, sizing_mode="stretch_width")
        self._titles = [Markup(stylesheets=[STYLE]) for _ in range(2)]
        self._plots = HoloViewsPlot(PlotPane()), HoloViewsPlot(PlotPane(), self._tapped)
        pairs = zip(self._titles, self._plots, strict=True)
        self.parts = [
            table,
            PlotCards([[(title, plot.pane) for title, plot in pairs]], [table]).layout,
        ]

    def show(self, experiment: Experiment) -> None:
        if experiment is not self._experiment:
            self._experiment, self._picked = experiment, ""
        frame = experiment.study, Look(self._shell.palette, self._shell.text_size)
        if frame != self._frame:
            self._frame, self._contents, self._due = frame, None, 0.0
        if self._contents == (len(experiment.outcomes), self._picked):
            return
        if (wait := self._due - time.monotonic()) <= 0 or not experiment.running:
            started = time.monotonic()
            self._draw(*frame)
            ended = time.monotonic()
            self._due = ended + max(_PAUSE_SECONDS, _REST * (ended - started))
        elif not self._postponed:
            self._postponed = True
            self._shell.document.add_timeout_callback(self._catch_up, int(1000 * wait) + 1)

    def _catch_up(self) -> None:
        self._postponed = False
        with pn.io.hold(self._shell.document):
            self.show(self._experiment)

    def _pick(self, action: str, name: str) -> None:
        self._picked, self._due = name, 0.0
        with pn.io.hold(self._shell.document):
            self.show(self._experiment)

    def _draw(self, study: Study, look: Look) -> None:
        summary = Summary(study, self._experiment.outcomes)
        groups = groups_of(summary)
        name = self._picked if self._picked in groups else next(iter(groups), "")
        self._contents = len(summary.outcomes), self._picked
        self._table.html = results_html(summary, groups, name)
        self._spots = plots.spots_of(study, summary.rows)
        if (group := groups.get(name)) is None:
            for title, text in zip(self._titles, ("Histogram", "Each model"), strict=True):
                title.html = heading(text, "fills in as the models finish")
            for plot in self._plots:
                plot.pane.object = None
            return
        self._titles[0].html = plots.histogram_title(study, name)
        self._titles[1].html = plots.scatter_title(name, len(group.rows) < len(summary.rows))
        self._scatter = plots.scatter_plot(study, self._spots, group, look)
        histogram, scatter = self._plots
        histogram.show(plots.histogram_plot(study, group, look))
        scatter.show(self._scatter)

    def _tapped(self, event: Tap) -> None:
        if self._scatter is None or event.x is None or event.y is None:
            return
        if (spot := plots.spot_at(self._scatter, self._spots, event.x, event.y)) is not None:
            self._on_row(spot.row)
