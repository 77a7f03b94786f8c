"""The Build page: draw or change the model that Explore runs, and set its order."""

import panel as pn

from engine.formats.labels import has_names
from engine.model.conditionals import is_bayesian
from engine.model.edits import Verb
from engine.model.model import Scope
from explorer.export.outputs import MODEL_FILE, NETWORK_FILE
from explorer.pages.build.editor import editor_html, order_html
from explorer.pages.build.numbers import entry_text, typed_edit, typed_labels
from explorer.pages.build.picture import build_scene, build_window, dragged
from explorer.pages.build.state import Builder
from explorer.pages.build.tools import HINTS, Tool, Tools
from explorer.pages.cards import PlotCards, bar_readout, page_column
from explorer.pages.explore.page import Explore
from explorer.pages.shell import Shell
from explorer.render.bokeh_parts import PlotPane
from explorer.render.canvas import Canvas
from explorer.render.card import Key
from explorer.render.html import Html, heading, legend, tag
from explorer.render.scene import Point, Scene, Size
from explorer.session.frame import Frame, UserSelection
from explorer.session.run import Run
from explorer.views.model.picture import model_keys
from explorer.views.readout import readout_html
from explorer.widgets.markup import Markup, button, notice_html
from explorer.widgets.playback import progress

_KEYS = Key("split at the start", "split"), Key("observed", "observed")
_FORMS = (Verb.FIELD, Verb.COUPLING, Verb.TABLE, Verb.CONDITIONAL)
_DELETIONS = (Verb.REMOVE, Verb.UNLINK)


class Build:
    """Shares Explore's session, settings and File menu. The app bar shows the run's last step."""

    def __init__(self, shell: Shell, explore: Explore) -> None:
        self._shell, self._explore, self._session = shell, explore, explore.session
        self._builder = Builder(explore.session)
        self._tools, self._ordering = Tools(self._builder), False
        # The variable that is being dragged.
        self._dragging: int | None = None
        self._scene, self._network = Scene(), False
        # What is selected in the picture on show.
        self._scope: Scope = ()
        self._drawn: tuple[object, ...] = ()
        self._canvas = Canvas("build", self._click, self.show, self._drag)
        self._readout, self._heading = bar_readout(), Markup(self._act)
        self._legend = Markup()
        self._bar, self._notice = Markup(self._act, margin=3), Markup(self._act)
        self._panel = Markup(self._act, sizing_mode="stretch_both")
        picture = self._heading, PlotPane(self._canvas.figure), self._legend
        self._cards = PlotCards([[picture, (self._panel, self._notice)]], widths=(66, 34))
        self.main = page_column(self._bar, self._cards.layout)
        self.header, self.settings = [self._readout, explore.files.menu], explore.settings
        self._builder.watch(self.show)

    def enter(self) -> None:
        self._explore.enter()

    def leave(self) -> None:
        if self._shell.opened != "Explore":
            self._session.pause()

    def show(self) -> None:
        if self._shell.opened != "Build":
            return
        session, builder, palette = self._session, self._builder, self._shell.palette
        with pn.io.hold(self._shell.document):
            if (notice := notice_html(session.notice)) != self._notice.html and session.notice:
                self._cards.reveal(1)
            self._notice.html = notice
            work = tag("span", progress(session)["work"], class_="computing")
            if (run := session.cursor.run) is None:
                self._bar.html, self._legend.html = self._bar_html(), legend(work)
                return
            self._readout.html = readout_html(Frame(run, run.last))
            scope = builder.scope if all(v < len(run.model.names) for v in builder.scope) else ()
            picked = builder.picked if self._ordering else None
            ends = tuple(v for v in self._tools.ends if v < len(run.model.names))
            if (drawn := (run, scope, picked, ends, self._size, palette)) != self._drawn:
                if self._drawn[:1] != (run,):
                    self._network = is_bayesian(run.model)
                    self._tools.follow(run)
                self._drawn, self._scope, self._scene = drawn, scope, build_scene(*drawn)
                panel = editor_html(run, scope) if picked is None else order_html(run, picked)
                self._panel.html, self._dragging = panel, None
            if self._dragging is None:
                self._canvas.show(self._scene)
            self._bar.html, self._heading.html = self._bar_html(), self._heading_html(run)
            self._legend.html = legend(*self._answer(run), *model_keys(run), *_KEYS, work)

    @property
    def _size(self) -> Size:
        return self._canvas.size._replace(zoom=self._canvas.size.zoom * self._shell.zoom)

    def _answer(self, run: Run) -> list[Html]:
        """In a Bayesian network, Z is the probability of the evidence."""
        if not (self._network and run.model.evidence) or run.settings.maximises:
            return []
        value = "…" if run.exact is None else entry_text(run.exact)
        style = "color: var(--ink); font-size: 1.25em"
        return [tag("b", f"P(evidence) = {value}", class_="answer", style=style)] * (
            not run.no_exact
        )

    def _heading_html(self, run: Run) -> Html:
        if self._ordering:
            return heading("Model")
        tools = (button(t.label, "tool", t, pressed=t is self._tools.tool) for t in Tool)
        hint = tag("span", HINTS[self._tools.tool], class_="muted")
        return tag("div", *tools, hint, class_="controls wrapping", style="padding: 0.3em")

    def _bar_html(self) -> Html:
        find = tag("input", name="entry", placeholder="Find a variable", aria_label="Find")
        return tag(
            "div",
            button("Change the model", "mode", "model", pressed=not self._ordering),
            button("Set the order", "mode", "order", pressed=self._ordering, class_="last"),
            button("Undo", "undo", enabled=self._builder.can_undo, key="z", title="Undo (Z)"),
            button("New model", "new", title="Start from nothing. Undo brings this one back."),
            button(f"Download as {self._extension[1:].upper()}", "download"),
            button("Step through it", "explore", class_="last"),
            tag("form", find, data_submit="find"),
            class_="controls wrapping",
        )

    @property
    def _extension(self) -> str:
        """Other programs read a network's names from BIF."""
        run = self._session.cursor.run
        return NETWORK_FILE if run and self._network and has_names(run.model) else MODEL_FILE

    def _click(self, selection: UserSelection) -> None:
        if (run := self._session.cursor.run) is None:
            return
        with self._session.acting():
            if not self._ordering:
                window = build_window(run, self._scope, self._size)
                self._tools.click(run, selection, window, self._canvas.clicked)
            elif selection.variable is not None:
                self._builder.scope = (selection.variable,)
                self._builder.pick(selection.variable)

    def _drag(self, v: int, to: Point, dropped: bool) -> None:
        run, self._dragging = self._session.cursor.run, None if dropped else v
        if run is None or self._ordering or v >= len(run.model.names):
            self._dragging = None
            return
        window, scene = build_window(run, self._scope, self._size), self._scene
        if dropped:
            with self._session.acting():
                self._tools.drop(run, v, scene.selection_at(*to).variable, window, to)
        else:
            joining = self._tools.joins
            self._canvas.show(dragged(scene, window, v, to, joining, self._shell.palette))

    def _act(self, action: str, value: str) -> None:
        with self._session.acting():
            self._obey(action, value)

    def _obey(self, action: str, value: str) -> None:
        builder, run = self._builder, self._session.cursor.run
        match action:
            case "mode":
                self._ordering = value == "order"
                builder.scope, self._tools.ends = builder.scope[:1], ()
            case "tool" if value in list(Tool):
                self._tools.tool, self._tools.ends = Tool(value), ()
            case "new":
                self._ordering = False
                builder.clear()
            case "undo":
                self._tools.ends = ()
                builder.undo()
            case "download":
                self._explore.files.download(self._extension)
            case "explore":
                self._shell.open("Explore")
            case "dismiss":
                self._session.tell(None)
            case "order":
                builder.use_order(value)
            case "select":
                builder.scope = tuple(map(int, value.split(",")))
            case "find" if run:
                builder.scope = (run.model.variable(value.strip()),)
            case "labels" if run and self._scope:
                name, _, states = value.partition("\n")
                if edits := typed_labels(run.model, self._scope[0], name, states):
                    builder.edit(*edits)
            case _ if run and self._scope and action in list(Verb):
                texts = value.split("\n") if value or action in _FORMS else []
                edit = typed_edit(run.model, Verb(action), self._scope, texts)
                if edit.verb in _DELETIONS:
                    self._tools.redraw(run, edit)
                    builder.scope = self._scope = ()
                else:
                    builder.edit(edit)
