"""Explore's drawer: the model, the settings, and the button that runs them."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

import panel as pn

from engine.errors import InputError
from explorer.pages.forms import fields
from explorer.pages.forms.model import ModelForm, variables_of
from explorer.pages.forms.settings import SettingsForm
from explorer.pages.forms.task import TaskForm
from explorer.session.examples import Example
from explorer.session.request import Request
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.sources import Origin, Subject, given

# The button stays at the drawer's edge while the settings scroll.
_IN_SIGHT = {
    "position": "sticky",
    "top": "-5px",
    "bottom": "-5px",
    "z-index": "2",
    "background": "var(--paper)",
}


class RunForm:
    """Starts the session's runs, and shows their settings. It is built when first shown."""

    def __init__(self, session: Session, examples: Sequence[Example]) -> None:
        self._session, self._examples = session, examples
        self._forms: tuple[ModelForm, SettingsForm] | None = None
        # What the controls are to show once they are made.
        self._unshown: tuple[Origin | Subject, Request] = None, examples[0].request
        self._typed: Request | None = None
        # The model that was last run, and the own order that was given for it.
        self._ordered: tuple[Hashable, str | None] = None, None
        self._root: Run | None = None
        self.layout = pn.param.ParamFunction(
            lambda: self._build(), lazy=True, sizing_mode="stretch_width", margin=0
        )
        session.runs.watch(self._follow, "all")

    def fill(self, model: Origin | Subject, request: Request) -> None:
        if self._forms is None:
            self._unshown = model, request
        else:
            self._forms[0].fill(model)
            self._forms[1].fill(request, model.model if isinstance(model, Subject) else None)
            self._ordered = variables_of(model), self._forms[1].own_order

    def run_example(self, example: Example) -> None:
        if example.recording is None:
            self.fill(example.title, example.request)
            self._start(lambda: example.request)
        else:
            self._session.runs.open_file(example.recording)

    def _build(self) -> pn.Column:
        def read() -> Request:
            source, (variables, order) = model.source(), self._ordered
            if order is not None and order == settings.own_order and variables != model.variables():
                settings.clear_own_order()
            return settings.request(source)

        run = partial(self._start, read)
        model = ModelForm(self._session, self._examples, self.run_example, run)
        button = fields.stack(fields.press("Run", run))
        button.styles = _IN_SIGHT
        self._forms = (
            model,
            (settings := SettingsForm(True, [button], TaskForm(self._session, model.source))),
        )
        self.fill(*self._unshown)
        return fields.stack(model.layout, settings.layout)

    def _start(self, read: Callable[[], Request]) -> None:
        try:
            self._typed = read()
        except InputError as error:
            self._session.refuse(str(error))
        else:
            self._session.runs.start(self._typed)

    def _follow(self) -> None:
        """Fill the controls from the present runs, unless this form started them."""
        session = self._session
        if not session.runs.all or (root := session.runs.all[0]) is self._root:
            return
        self._root, request, subject = root, session.runs.request, root.subject
        if request is None or request is not self._typed or self._forms is None:
            self.fill(subject, request or Request(partial(given, subject), root.settings))
        else:
            self._forms[0].follow(subject)
            self._ordered = variables_of(subject), request.own_order
