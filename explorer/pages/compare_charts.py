"""The Compare page's four plots, in cards."""

from typing import Any

import panel as pn

from explorer.pages.presentation_stage import card, plot_pane, share
from explorer.pages.shell import Shell
from explorer.state.compare import Contest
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


class Charts:
    """A plot is drawn anew each time, so that happens only when a whole run has come in."""

    def __init__(self, shell: Shell, contest: Contest) -> None:
        self._shell, self._contest = shell, contest
        self._drawn: dict[str, Any] = {}
        self._cards = {name: (HelpMarkup(), plot_pane()) for name in (*COSTS, _GAPS)}
        cards = [share(1, card(*parts)) for parts in self._cards.values()]
        rows = (share(1, pn.Row(*cards[i : i + 2], sizing_mode="stretch_both")) for i in (0, 2))
        self.layout = share(1, pn.Column(*rows, sizing_mode="stretch_both"))

    def show(self) -> None:
        contest, outcomes = self._contest, self._contest.outcomes
        look = Look(self._shell.palette, self._shell.text_size)
        ended = [(o, o.finished or (o.run is not None and not contest.busy)) for o in outcomes]
        gaps = [(o, len(o.gaps)) for o in outcomes]
        for name, (title, pane) in self._cards.items():
            is_gaps = name == _GAPS
            title.html = gaps_title(outcomes) if is_gaps else bounds_title(name, outcomes)
            state = (look, gaps) if is_gaps else (look, ended, contest.solved)
            if state == self._drawn.get(name):
                continue
            self._drawn[name] = state
            if not any(count for _, count in (gaps if is_gaps else ended)):
                pane.object = None
            else:
                pane.object = (
                    gaps_plot(outcomes, look) if is_gaps else bounds_plot(name, outcomes, look)
                )
