"""The Compare page's drawer: the model that all runs share, and the settings of one run."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import panel_material_ui as pmui

from engine.errors import InputError
from explorer.pages.compare.state import LETTERS, Variant, usual_name
from explorer.pages.compare.table import setting_text
from explorer.pages.forms import fields
from explorer.pages.forms.model import ModelForm
from explorer.pages.forms.settings import SettingsForm
from explorer.pages.forms.task import TaskForm
from explorer.session.examples import Example
from explorer.session.request import LECTURE, with_numbered_query
from explorer.session.session import Session
from explorer.session.sources import Source, Subject, given
from explorer.widgets.markup import Action

_MODEL, _RUN = "Model", "One run"
_ALWAYS_SHOWN = ("strategy", "order", "schedule", "task", "query")


class CompareForm:
    """Its buttons call `act` with "use model", "follow", "save" or "save new"."""

    def __init__(self, session: Session, examples: Sequence[Example], act: Action) -> None:
        def press(label: str, action: str, variant: str = "contained") -> pmui.Button:
            return fields.press(label, partial(act, action, ""), variant)

        use_model = partial(act, "use model", "")
        self.rank = 0
        self._model = ModelForm(session, examples, lambda _: use_model(), use_model)
        self._subject: Subject | None = None
        self._task = TaskForm(session, lambda: partial(given, self._compared()))
        self._settings = SettingsForm(task=self._task)
        self._name = fields.line("Name", "Leave it blank to use the strategy's")
        # The settings of the run being edited that the form has no control for.
        self._unshown: dict[str, Any] = {}
        self._keep = fields.tick("")
        self._save = press("Change A", "save")
        sections = {
            _MODEL: fields.stack(
                self._model.layout,
                press("Compare on this model", "use model"),
                press("Use Explore's model", "follow", "outlined"),
            ),
            _RUN: fields.stack(
                fields.beside(self._save, press("Add as new", "save new")),
                self._name,
                self._keep,
                self._settings.layout,
            ),
        }
        self._sections = fields.Sections(sections)
        self.parts = self._sections.parts

    def source(self) -> Source:
        return self._model.source()

    def follow(self, subject: Subject | None) -> None:
        self._subject = subject
        self._model.follow(subject)

    def variables(self) -> Hashable:
        return self._model.variables()

    def variant(self, source: Source) -> Variant:
        request = self._settings.request(source)
        settings = replace(request.settings, **self._unshown if self._keep.value else {})
        if self._subject is not None:
            settings = with_numbered_query(settings, self._subject.model)
        name = self._name.value.strip() or usual_name(settings)
        return Variant(name, settings, request.own_order)

    def fill(self, rank: int, variant: Variant, source: Source) -> None:
        self.rank, self._save.label = rank, f"Change {LETTERS[rank]}"
        self._settings.fill(variant.request(source), self._subject.model if self._subject else None)
        settings = variant.settings
        self._name.value = "" if variant.name == usual_name(settings) else variant.name
        shown = self._settings.request(source).settings
        self._unshown = {
            name: value
            for name, value in vars(settings).items()
            if name not in _ALWAYS_SHOWN and value != getattr(shown, name) == getattr(LECTURE, name)
        }
        kept = ", ".join(setting_text(*each) for each in self._unshown.items())
        self._keep.param.update(label=f"Keep {kept}", value=True, visible=bool(kept))

    def turn_to(self, *, model: bool) -> None:
        self._sections.buttons.value = _MODEL if model else _RUN

    def _compared(self) -> Subject:
        if self._subject is None:
            raise InputError("A query needs its model, and none has been read.")
        return self._subject
