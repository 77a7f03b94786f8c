"""Explore's drawer: the model, the settings, and the button that runs them."""

from collections.abc import Callable, Sequence
from functools import partial

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from explorer.pages import fields
from explorer.pages.model_form import ModelForm
from explorer.pages.settings_form import SettingsForm
from explorer.state.examples import Example
from explorer.state.request import Request
from explorer.state.run import Run
from explorer.state.sources import Origin, Subject, given
from explorer.state.visit import Notice, Visit


class RunForm:
    """It says what `visit` runs. Its controls are made when `layout` is first shown."""

    def __init__(self, visit: Visit, examples: Sequence[Example]) -> None:
        self._visit, self._examples = visit, examples
        self._forms: tuple[ModelForm, SettingsForm] | None = None
        # What the controls are to show once they are made.
        self._unshown: tuple[Origin | Subject, Request] = None, examples[0].request
        self._typed: Request | None = None
        self._root: Run | None = None
        self.layout = pn.param.ParamFunction(
            lambda: self._build(), lazy=True, sizing_mode="stretch_width", margin=0
        )
        visit.listeners.append(self._follow)

    def fill(self, model: Origin | Subject, request: Request) -> None:
        if self._forms is None:
            self._unshown = model, request
        else:
            self._forms[0].fill(model)
            self._forms[1].fill(request)

    def run_example(self, example: Example) -> None:
        if example.recording is None:
            self.fill(example.title, example.request)
            self._start(lambda: example.request)
        else:
            self._visit.open_file(example.recording)

    def _build(self) -> pn.Column:
        def run(*_: object) -> None:
            self._start(lambda: settings.request(model.source()))

        model, settings = ModelForm(self._examples, self.run_example, run), SettingsForm(True)
        self._forms = model, settings
        self.fill(*self._unshown)
        button = pmui.Button(label="Run", sizing_mode="stretch_width", margin=(7, 5), on_click=run)
        return fields.stack(model.layout, button, settings.layout)

    def _start(self, read: Callable[[], Request]) -> None:
        try:
            self._typed = read()
        except InputError as error:
            self._visit.tell(Notice(str(error), is_error=True))
        else:
            self._visit.start(self._typed)

    def _follow(self) -> None:
        """Show what runs, if that came from elsewhere."""
        visit = self._visit
        if not visit.runs or (root := visit.runs[0]) is self._root:
            return
        self._root, request, subject = root, visit.request, root.subject
        if request is None or request is not self._typed:
            named = subject.origin is not None and not subject.edits
            request = request or Request(partial(given, subject), root.settings)
            self.fill(subject.origin if named else subject, request)
