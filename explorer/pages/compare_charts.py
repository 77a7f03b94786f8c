"""The Compare page's four plots, in cards."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import panel as pn
from bokeh.plotting import figure

from explorer.pages.cards import card, plot_pane, share
from explorer.pages.shell import Shell
from explorer.state.compare import Contest, Outcome
from explorer.views.compare_plots import (
    COSTS,
    Look,
    bounds_plot,
    bounds_title,
    gaps_plot,
    gaps_title,
)
from explorer.views.help_markup import HelpMarkup

_GAPS = "gaps"
_PAUSE_SECONDS = 5.0

_Plotter = Callable[[Sequence[Outcome], Look], figure]


class _Drawn(NamedTuple):
    outcomes: list[Outcome]
    look: Look
    results: list[Any]
    when: float


class Charts:
    """A plot is drawn anew each time, so one that still lacks results waits between redraws."""

    def __init__(self, shell: Shell, contest: Contest) -> None:
        self._shell, self._contest = shell, contest
        self._drawn: dict[str, _Drawn] = {}
        self._cards = {name: (HelpMarkup(), plot_pane()) for name in (*COSTS, _GAPS)}
        cards = [share(1, card(*parts)) for parts in self._cards.values()]
        rows = (share(1, pn.Row(*cards[i : i + 2], sizing_mode="stretch_both")) for i in (0, 2))
        self.layout = share(1, pn.Column(*rows, sizing_mode="stretch_both"))

    def show(self) -> None:
        contest, outcomes = self._contest, self._contest.outcomes
        look, idle = Look(self._shell.palette, self._shell.text_size), contest.busy is None
        ended = idle or all(o.finished or o.error for o in outcomes)
        results = [(o.run, o.run.last, o.run.exact) for o in outcomes if o.run]
        for cost in COSTS:
            self._cards[cost][0].html = bounds_title(cost, outcomes)
            self._draw(cost, partial(bounds_plot, cost), look, results, ended)
        self._cards[_GAPS][0].html = gaps_title(outcomes)
        self._draw(_GAPS, gaps_plot, look, [(o, len(o.gaps)) for o in outcomes if o.gaps], idle)

    def _draw(self, name: str, plot: _Plotter, look: Look, results: list[Any], final: bool) -> None:
        outcomes, now = self._contest.outcomes, time.monotonic()
        old, pane = self._drawn.get(name), self._cards[name][1]
        if old is None or old.outcomes != outcomes:
            # The letters may now mean other runs, so the old plot must not stay.
            pane.object, old = None, _Drawn(outcomes, look, [], now)
            self._drawn[name] = old
        due = final or now > old.when + _PAUSE_SECONDS
        if results and (look != old.look or (due and results != old.results)):
            pane.object = plot(outcomes, look)
            self._drawn[name] = _Drawn(outcomes, look, results, time.monotonic())
