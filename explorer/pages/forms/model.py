"""The form that says which model to run: an example, a grid, or the visitor's files."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from engine.formats.files import FORMAT_NAMES
from engine.model.generators import GRID_KINDS, GridSpec
from explorer.pages.forms import fields
from explorer.pages.forms.uploads import Uploads
from explorer.render.formatting import counted
from explorer.session.examples import Example
from explorer.session.session import Session
from explorer.session.sources import Origin, Source, Subject, from_grid, given
from explorer.widgets.file_box import FileBox

_EXAMPLE, _GRID, _UPLOAD, _EDITED = "Example", "Grid", "Upload", "Edited"
_ALWAYS_OFFERED = [_EXAMPLE, _GRID, _UPLOAD]
_FIRST_FILE, _NEXT_FILE = "Drop a file here, or browse", "Drop another file here, or browse"


class ModelForm:
    """Picking an example calls `on_example`, and an upload that has been read `on_upload`.

    `session` reads the uploads, and is told why one is refused. The form then turns back to the
    model on show, which it learns from `fill` or `follow`.
    """

    def __init__(
        self,
        session: Session,
        examples: Sequence[Example],
        on_example: Callable[[Example], None],
        on_upload: Callable[[], None],
    ) -> None:
        self._on_example, self._on_upload = on_example, on_upload
        self._uploads = uploads = Uploads(session, self._uploaded, self._turn_back)
        self._shown: Origin | Subject = None
        self._edited: Subject | None = None
        self._filling = False
        self._examples = {example.title: example for example in examples}
        self._example = fields.menu("Example", list(self._examples))
        self._about = fields.hint(examples[0].about)
        self._grid = grid = grid_controls()
        self._model = FileBox("model", uploads.take_model, uploads.refuse)
        self._evidence = FileBox(
            "evidence", uploads.take_evidence, uploads.refuse, partial(uploads.take_evidence, None)
        )
        controls = list(grid.values())
        sections = {
            _EXAMPLE: fields.stack(self._example, self._about),
            _GRID: fields.stack(*map(fields.beside, controls[::2], controls[1::2])),
            _UPLOAD: fields.stack(
                fields.hint(f"Model: {FORMAT_NAMES}, gzipped or not"),
                self._model,
                fields.hint("Its evidence, if there is any"),
                self._evidence,
            ),
            _EDITED: fields.stack(fields.hint("The model that you last edited.")),
        }
        parts = fields.Sections(sections)
        self._origin, self.layout = parts.buttons, fields.stack(*parts.parts)
        self._origin.options = _ALWAYS_OFFERED
        self._show_files()
        self._example.param.watch(self._picked, "value")
        uploads.watch(self._show_files, "subject")

    def fill(self, model: Origin | Subject) -> None:
        """Set the controls to the model on show."""
        self.follow(model)
        if isinstance(model, Subject) and model.edits:
            self._origin.param.update(options=[*_ALWAYS_OFFERED, _EDITED], value=_EDITED)
        elif isinstance(origin := model.origin if isinstance(model, Subject) else model, GridSpec):
            fields.fill(self._grid, origin)
            self._origin.value = _GRID
        elif origin is not None:
            self._filling = True
            self._example.value, self._origin.value, self._filling = origin, _EXAMPLE, False
        elif model is not None:
            self._origin.value = _UPLOAD

    def follow(self, model: Origin | Subject) -> None:
        """Note which model is on show, without changing the controls."""
        if model is not self._shown:
            self._shown = model
            if isinstance(model, Subject):
                if model.edits:
                    self._edited = model = replace(model, notes=())
                self._uploads.follow(model)

    def source(self) -> Source:
        """The chosen model, for a run that is about to start."""
        if self._origin.value == _UPLOAD:
            return self._uploads.source()
        self._uploads.abandon()
        if self._origin.value == _EDITED and self._edited is not None:
            return partial(given, self._edited)
        if self._origin.value == _EXAMPLE:
            return self._examples[self._example.value].request.source
        return partial(from_grid, GridSpec(**fields.values(self._grid)))

    def variables(self) -> Hashable:
        """What `variables_of` gives for the chosen model."""
        if self._origin.value == _GRID:
            return variables_of(GridSpec(**fields.values(self._grid)))
        upload = None if self._uploads.reading else self._uploads.subject
        held = {_EXAMPLE: self._example.value, _UPLOAD: upload}
        return variables_of(held.get(self._origin.value, self._edited))

    def _show_files(self) -> None:
        subject, evidence = self._uploads.subject, ""
        if subject is not None:
            count = len((base := subject.unedited).model.evidence)
            evidence = base.evidence_file or f"Evidence on {counted(count, 'variable')}" * (
                count > 0
            )
        self._model.param.update(
            held=subject.title if subject else "", prompt=_NEXT_FILE if subject else _FIRST_FILE
        )
        prompt = _NEXT_FILE if evidence else _FIRST_FILE if subject else "The model comes first"
        self._evidence.param.update(held=evidence, prompt=prompt, disabled=subject is None)

    def _picked(self, *_: object) -> None:
        example = self._examples[self._example.value]
        self._about.object = example.about
        if not self._filling:
            self._uploads.abandon()
            self._on_example(example)

    def _uploaded(self) -> None:
        self._origin.value = _UPLOAD
        self._on_upload()

    def _turn_back(self) -> None:
        """After a refused upload, select the model on show again, unless it is an upload."""
        if not isinstance(self._shown, Subject) or self._shown.origin is not None:
            self.fill(self._shown)


def variables_of(model: Origin | Subject) -> Hashable:
    """A key that is equal for models with the same variables, which can share an order."""
    if isinstance(model, Subject):
        base = model.unedited
        return variables_of(base.origin) or (base.title, base.model.names)
    return (model.rows, model.columns) if isinstance(model, GridSpec) else model


def grid_controls() -> dict[str, Any]:
    """A control for each field of `GridSpec`."""
    grid: dict[str, Any] = {
        "kind": fields.menu("Kind", list(GRID_KINDS)),
        "states": fields.whole("States"),
        "rows": fields.whole("Rows"),
        "columns": fields.whole("Columns"),
        "coupling": fields.real("Coupling", 0.25),
        "field": fields.real("Field", 0.25),
        "zeros": fields.real("Share of zeros", 0.05),
        "seed": fields.whole("Grid seed"),
        "attractive": fields.tick("Attractive only"),
        "torus": fields.tick("Torus"),
    }
    fields.fill(grid, GridSpec())

    def kind_changed(*_: object) -> None:
        if grid["kind"].value == GridSpec.kind:
            grid["states"].value = GridSpec.states

    grid["kind"].param.watch(kind_changed, "value")
    return grid
