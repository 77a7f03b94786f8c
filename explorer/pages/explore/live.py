"""The card that stands in for the views while `auto` is at work."""

from explorer.pages.cards import card, share
from explorer.render.bokeh_parts import PlotPane
from explorer.render.html import heading, legend
from explorer.render.palette import Palette
from explorer.render.plot_bokeh import BokehPlot
from explorer.session.compute import AutoSoFar
from explorer.views.auto import TITLE, auto_legend, auto_plot
from explorer.widgets.markup import Markup


class LiveAuto:
    def __init__(self) -> None:
        self._plot, self._legend = BokehPlot("live", lambda _: None), Markup()
        top = Markup(html=heading(TITLE, "Cancel ends it, and opens the best runs so far."))
        self.layout = share(1, card(top, PlotPane(self._plot.figure), self._legend))

    def show(self, live: AutoSoFar, palette: Palette) -> None:
        self._plot.show(auto_plot(live.found, palette, live.seconds, live.task), palette)
        self._legend.html = legend(*auto_legend(live.found))
