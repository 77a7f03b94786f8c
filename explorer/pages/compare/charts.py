"""The Compare page's four plots, in cards."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from explorer.pages.cards import PlotCards
from explorer.pages.compare.plots import (
    COSTS,
    bounds_plot,
    bounds_title,
    gaps_plot,
    gaps_title,
    log_gap_plot,
    log_gap_title,
)
from explorer.pages.compare.state import ComparisonState, VariantResult
from explorer.pages.shell import Shell
from explorer.render.bokeh_parts import PlotPane
from explorer.render.plot import Look, Plot
from explorer.render.plot_holoviews import HoloViewsPlot
from explorer.widgets.markup import Markup

_GAPS = "gaps"
_PAUSE_SECONDS = 1.0


class _Drawn(NamedTuple):
    outcomes: list[VariantResult]
    look: Look
    log: bool
    results: list[Any]


class Charts:
    """While the runs grow, the plots are redrawn at most once every `_PAUSE_SECONDS`.

    With `log`, all four show the gap on a logarithmic axis.
    """

    def __init__(self, shell: Shell, state: ComparisonState) -> None:
        self._shell, self._state = shell, state
        self._drawn: dict[str, _Drawn] = {}
        self._due, self.log = 0.0, False
        self._titles = {name: Markup() for name in (*COSTS, _GAPS)}
        self._plots = {name: HoloViewsPlot(PlotPane()) for name in self._titles}
        cards = [(self._titles[name], plot.pane) for name, plot in self._plots.items()]
        self.layout = PlotCards([cards[:2], cards[2:]]).layout

    def show(self) -> None:
        state, outcomes = self._state, self._state.outcomes
        due = state.busy is None or time.monotonic() > self._due
        ended = all(o.finished or o.error for o in outcomes)
        results = [(o.run, o.run.last, o.run.exact) for o in outcomes if o.run]
        title, plot = (log_gap_title, log_gap_plot) if self.log else (bounds_title, bounds_plot)
        for cost in COSTS:
            self._titles[cost].html = title(cost, outcomes)
            self._draw(cost, partial(plot, cost), results, due or ended)
        self._titles[_GAPS].html = gaps_title(outcomes, self.log)
        swept = [(o, len(o.gaps)) for o in outcomes if o.gaps]
        self._draw(_GAPS, partial(gaps_plot, log=self.log), swept, due)
        if due:
            self._due = time.monotonic() + _PAUSE_SECONDS

    def _draw(
        self,
        name: str,
        describe: Callable[[list[VariantResult], Look], Plot],
        results: list[Any],
        due: bool,
    ) -> None:
        look = Look(self._shell.palette, self._shell.text_size)
        old, new = self._drawn.get(name), _Drawn(self._state.outcomes, look, self.log, results)
        if new == old or (old is None and not results):
            return
        # With other outcomes the letters mean other runs, so the old curves must go at once.
        if due or old is None or new._replace(results=old.results) != old:
            self._plots[name].show(describe(new.outcomes, look))
            self._drawn[name] = new
