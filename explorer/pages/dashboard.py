"""The linked views of one run, in cards, under the sentence that says what the step did."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import panel as pn

from explorer.pages.cards import enlarge_button, share
from explorer.pages.shell import Shell
from explorer.render.bokeh_parts import PlotPane
from explorer.render.canvas import Canvas
from explorer.render.html import Html, card_html, join, tag
from explorer.render.plot_bokeh import BokehPlot
from explorer.session.frame import Frame, UserSelection
from explorer.session.session import Session
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS, areas_html, row_html, shown_in
from explorer.views.sentence import sentence_html
from explorer.widgets.markup import Action, CardGrid, Markup
from explorer.widgets.playback import Playback

_PLAIN = """
.playback { container-type: inline-size; }
.stops { display: none; }
.bar { flex-wrap: wrap; }
@container (max-width: 48em) { select { display: none; } }
"""


class Dashboard:
    """Explore, Present, each lesson and each side of Compare show their views in one of these.

    It draws the frame that it is given, and reports clicks: `on_select` those on a variable or a
    region, `on_seek` those on a plot, and `on_action` those on the debugger's tabs and buttons.
    `name` starts the names of its Bokeh figures. The stylesheets of `layout` reach its cards too.
    """

    def __init__(
        self,
        name: str,
        shell: Shell,
        on_select: Callable[[UserSelection], None],
        on_seek: Callable[[int], None],
        on_action: Action | None = None,
    ) -> None:
        self._name, self._shell = name, shell
        self._on_select, self._on_seek, self._on_action = on_select, on_seek, on_action
        self._rows: Sequence[Sequence[str]] | None = ()
        self._frame: Frame | None = None
        style = f"dashboard-{name or 'explore'}"
        self.layout = share(1, pn.Column(sizing_mode="stretch_both", css_classes=[style]))

    def arrange(self, rows: Sequence[Sequence[str]] | None = None) -> None:
        """Show rows of the named views under the run's numbers, or by default Explore's layout."""
        if rows == self._rows:
            return
        self._rows = rows
        self._drawn: object = None
        self._parts: list[tuple[str, str]] = []
        self._canvases: dict[str, Canvas] = {}
        self._plots: dict[str, BokehPlot] = {}
        self._describers = {name: view.plot() for name, view in VIEWS.items() if view.plot}
        self._panes: list[PlotPane] = []
        if rows is None:
            layout = [self._part("", "sentence"), areas_html(self._card)]
        else:
            top = tag("div", self._part("", "readout"), self._part("", "sentence"), class_="top")
            layout = [top, tag("div", *(row_html(row, self._card) for row in rows), class_="rows")]
        self._cards = Markup(self._on_action, self._on_select, html=join(layout))
        grid = CardGrid(self._cards, self._panes)
        for part in (grid, self._cards) if self.layout.stylesheets else ():
            part.stylesheets = [*part.stylesheets, *self.layout.stylesheets]
        self.layout.objects = [grid]

    def show(self, frame: Frame) -> None:
        self._frame, palette, zoom = frame, self._shell.palette, self._shell.zoom
        shown = {name: shown_in(name, frame) for name in dict(self._parts) if name}
        texts = {name: card_html(VIEWS[view].text(frame)) for name, view in shown.items()}
        readout = readout_html(frame) if self._rows else Html()
        texts[""] = {"sentence": sentence_html(frame), "readout": readout}
        self._cards.parts = [texts[name][part] for name, part in self._parts]
        for name, plot in self._plots.items():
            plot.show(self._describers[shown[name]](frame, palette), palette)
        # Measured gains arrive several times a second, and change no scene.
        seen = replace(frame, reviewing=False, reading=None)
        sizes = [canvas.size for canvas in self._canvases.values()]
        question = frame.reading and frame.reading.question
        if (drawn := (seen, question, frame.run.last, sizes, palette, zoom)) != self._drawn:
            self._drawn = drawn
            for name, canvas in self._canvases.items():
                if draw := VIEWS[name].scene:
                    size = canvas.size._replace(zoom=canvas.size.zoom * zoom)
                    canvas.show(draw(frame, size, palette))

    def _resized(self) -> None:
        if self._frame is not None and not self._shell.loading:
            with pn.io.hold(self._shell.document):
                self.show(self._frame)

    def _card(self, name: str) -> Html:
        view, figure_name = VIEWS[name], f"{self._name} {name}".strip()
        if view.plot is not None:
            self._plots[name] = plot = BokehPlot(figure_name, self._on_seek)
            self._panes.append(PlotPane(plot.figure))
        elif view.scene is not None:
            self._canvases[name] = canvas = Canvas(figure_name, self._on_select, self._resized)
            self._panes.append(PlotPane(canvas.figure))
        else:
            return tag("section", self._part(name, "text"), enlarge_button())
        text, cover, legend = (self._part(name, part) for part in ("text", "cover", "legend"))
        return tag("section", text, tag("div", cover, class_="plot"), legend, enlarge_button())

    def _part(self, name: str, part: str) -> Html:
        """An element that `show` fills with that part of the named view's card."""
        self._parts.append((name, part))
        return tag("div", class_="markup", data_part=len(self._parts) - 1)


def plain_playback(session: Session) -> Playback:
    """The playback controls without "run to", for a page that has no debugger."""
    playback = Playback(session)
    playback.stylesheets = [*playback.stylesheets, _PLAIN]
    return playback
