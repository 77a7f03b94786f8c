"""The Explore page: one run, step by step."""

from collections.abc import Sequence

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from explorer.pages.board import Board
from explorer.pages.model_form import ModelForm
from explorer.pages.settings_form import SettingsForm
from explorer.pages.shell import Shell
from explorer.state.debugger import Debugger
from explorer.state.examples import Example
from explorer.state.visit import Notice, Visit
from explorer.views.markup import Markup
from explorer.views.readout import readout_html
from explorer.views.transport import Transport


class Explore:
    """One visitor's page. It opens on the first of `examples`."""

    def __init__(self, shell: Shell, examples: Sequence[Example]) -> None:
        self._shell, self._document = shell, shell.document
        self.visit = visit = Visit(shell.document.add_next_tick_callback)
        self.debugger = debugger = Debugger(visit)
        self._board = Board(debugger.select, visit.seek, self.show, debugger.act)
        self._transport, self._readout = Transport(visit), Markup(align="center")
        self._model_form = ModelForm(examples, self._run_example, self.run)
        self._settings_form = SettingsForm(with_auto=True)
        self._settings_form.fill(examples[0].request)
        run_button = pmui.Button(
            label="Run", sizing_mode="stretch_width", margin=(7, 5), on_click=self.run
        )
        self.header = [self._readout]
        self.settings = [self._model_form.layout, run_button, self._settings_form.layout]
        self.main = pn.Column(
            self._transport,
            self._board.sentence,
            self._board.cards,
            sizing_mode="stretch_both",
            styles={"padding": "2px 5px 5px", "min-height": "0"},
        )
        visit.listeners.append(self.show)
        self._transport.refresh()

    def run(self, *_: object) -> None:
        """Run what the forms say."""
        try:
            self.visit.start(self._settings_form.request(self._model_form.source()))
        except InputError as error:
            self.visit.tell(Notice(str(error), is_error=True))

    def _run_example(self, example: Example) -> None:
        self._settings_form.fill(example.request)
        self.run()

    def show(self) -> None:
        with pn.io.hold(self._document):
            if (frame := self.debugger.frame) is not None:
                self._board.show(frame, self._shell.palette)
                self._readout.html = readout_html(frame)
            self._transport.refresh()
