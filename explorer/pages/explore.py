"""The Explore page: one run, step by step."""

from collections.abc import Sequence
from functools import partial

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from explorer.pages.board import Board
from explorer.pages.cards import bar_readout, page_column
from explorer.pages.files import Files
from explorer.pages.keeper import Keeper
from explorer.pages.model_form import ModelForm
from explorer.pages.settings_form import SettingsForm
from explorer.pages.shell import Shell
from explorer.state.debugger import Debugger
from explorer.state.examples import Example
from explorer.state.link import Link
from explorer.state.request import Request
from explorer.state.run import Run
from explorer.state.sources import given
from explorer.state.visit import Notice, Visit
from explorer.views.readout import readout_html
from explorer.views.transport import Transport


class Explore:
    """One visitor's page. It opens on what the address asks for, or the first of `examples`."""

    def __init__(self, shell: Shell, examples: Sequence[Example]) -> None:
        self._shell, self._document = shell, shell.document
        self.visit = visit = Visit(shell.document.add_next_tick_callback)
        self.debugger = debugger = Debugger(visit)
        self._board = Board(debugger.select, visit.seek, self.show, debugger.act)
        self._transport, self._readout = Transport(visit), bar_readout()
        self._model_form = ModelForm(examples, self._run_example, self.run)
        self._settings_form = SettingsForm(with_auto=True)
        self._settings_form.fill(examples[0].request)
        run_button = pmui.Button(
            label="Run", sizing_mode="stretch_width", margin=(7, 5), on_click=self.run
        )
        self.files = Files(shell, visit)
        self._typed: Request | None = None
        self._root: Run | None = None
        self.header = [self._readout, self.files.menu]
        self.settings = [self._model_form.layout, run_button, self._settings_form.layout]
        self.main = page_column(self._transport, self._board.sentence, self._board.cards)
        visit.listeners += self._fill_forms, self.show
        Keeper(shell, visit, examples, self._fill_link, partial(self._run_example, examples[0]))
        shell.browser.listeners.append(self.show)
        self._transport.refresh()

    def enter(self) -> None:
        """A run that leaving cut short starts again."""
        self.visit.resume()

    def leave(self) -> None:
        self.visit.pause()

    def run(self, *_: object) -> None:
        """Run what the forms say."""
        try:
            self._typed = self._settings_form.request(self._model_form.source())
        except InputError as error:
            self.visit.tell(Notice(str(error), is_error=True))
        else:
            self.visit.start(self._typed)

    def _run_example(self, example: Example) -> None:
        if example.recording is None:
            self._settings_form.fill(example.request)
            self.run()
        else:
            self.visit.open_file(example.recording)

    def _fill_link(self, link: Link) -> None:
        """At once, so that a link that is refused can be put right in the drawer."""
        self._model_form.fill(link.origin)
        self._settings_form.fill(link.request)

    def _fill_forms(self) -> None:
        """Make the forms say what runs, if that came from elsewhere."""
        visit = self.visit
        if not visit.runs or (root := visit.runs[0]) is self._root:
            return
        self._root, request, subject = root, visit.request, root.subject
        if request is None or request is not self._typed:
            named = subject.origin is not None and not subject.edits
            self._model_form.fill(subject.origin if named else subject)
            self._settings_form.fill(request or Request(partial(given, subject), root.settings))

    def show(self) -> None:
        if self._shell.loading:
            return
        with pn.io.hold(self._document):
            if (frame := self.debugger.frame) is not None:
                self._board.show(frame, self._shell.palette)
                self._readout.html = readout_html(frame)
            self._transport.refresh()
