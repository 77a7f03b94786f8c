"""The form that says which model to run: an example, a grid, or the visitor's files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from engine.formats.files import MAX_FILE_BYTES, File
from engine.model.generators import GRID_KINDS, GridSpec
from explorer.pages import fields
from explorer.state.examples import Example
from explorer.state.sources import Origin, Source, Subject, from_files, from_grid, given

_HELD = "Current"
_DROPPER_STYLE = """
:host { --panel-surface-color: transparent; --panel-on-surface-color: var(--muted); }
.bk-input.filepond--root, .bk-input.filepond--root:not([disabled]):hover {
  margin: 0; padding: 0; border: 0; outline: 1px dashed var(--muted); box-shadow: none;
  background: none; font-size: 14px;
}
.filepond--root .filepond--panel-root { background: none; }
.filepond--root .filepond--list-scroller { mask: none; overflow: visible; }
.filepond--root .filepond--list { left: 0.4em; right: 1.4em; }
"""


class ModelForm:
    """Picking an example calls `on_example`, and a file that completes an upload `on_upload`."""

    def __init__(
        self,
        examples: Sequence[Example],
        on_example: Callable[[Example], None],
        on_upload: Callable[[], None],
    ) -> None:
        self._on_example, self._on_upload = on_example, on_upload
        self._held: Subject | None = None
        self._filling = False
        self._examples = {example.title: example for example in examples}
        self._example = fields.menu("Example", list(self._examples))
        self._about = fields.hint(examples[0].about)
        self._grid = grid = grid_controls()
        self._model, self._evidence = _dropper("model-file"), _dropper("evidence-file")
        controls = list(grid.values())
        self._sections = {
            "Example": fields.stack(self._example, self._about),
            "Grid": fields.stack(*map(fields.beside, controls[::2], controls[1::2])),
            "Upload": fields.stack(
                fields.hint("Model: UAI, BIF or Ergo, gzipped or not"),
                self._model,
                fields.hint("Evidence, if there is any"),
                self._evidence,
            ),
        }
        self._origin = pmui.RadioButtonGroup(
            options=list(self._sections), size="small", sizing_mode="stretch_width", margin=(7, 5)
        )
        self._sections[_HELD] = fields.stack(fields.hint("The model that you edited or opened."))
        self._show_section()
        self._origin.param.watch(self._show_section, "value")
        self._example.param.watch(self._picked, "value")
        for dropper in (self._model, self._evidence):
            dropper.param.watch(partial(self._dropped, dropper), "value")
        self.layout = fields.stack(self._origin, *self._sections.values())

    def fill(self, model: Origin | Subject) -> None:
        """Show an example or a grid, or hold a model that the form cannot describe."""
        if isinstance(model, Subject):
            self._held = replace(model, notes=())
            self._origin.param.update(options=list(self._sections), value=_HELD)
        elif isinstance(model, GridSpec):
            fields.fill(self._grid, model)
            self._origin.value = "Grid"
        elif model is not None:
            self._filling = True
            self._example.value, self._origin.value, self._filling = model, "Example", False

    def source(self) -> Source:
        if self._origin.value == _HELD and self._held is not None:
            return partial(given, self._held)
        if self._origin.value == "Example":
            return self._examples[self._example.value].request.source
        if self._origin.value == "Grid":
            return partial(from_grid, GridSpec(**fields.values(self._grid)))
        if (model := _file(self._model)) is None:
            raise InputError("Choose a model file first.")
        return partial(from_files, model, _file(self._evidence))

    def _show_section(self, *_: object) -> None:
        for name, section in self._sections.items():
            section.visible = name == self._origin.value

    def _picked(self, *_: object) -> None:
        example = self._examples[self._example.value]
        self._about.object = example.about
        if not self._filling:
            self._on_example(example)

    def _dropped(self, dropper: pn.widgets.FileDropper, *_: object) -> None:
        if dropper.value and self._model.value:
            self._on_upload()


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


def _dropper(name: str) -> pn.widgets.FileDropper:
    return pn.widgets.FileDropper(
        css_classes=[name],
        max_file_size=f"{MAX_FILE_BYTES // 10**6}MB",
        previews=[],
        height=76,
        stylesheets=[_DROPPER_STYLE],
        sizing_mode="stretch_width",
        margin=(0, 5),
    )


def _file(dropper: pn.widgets.FileDropper) -> File | None:
    if not dropper.value:
        return None
    name, content = list(dropper.value.items())[-1]
    return File(name, content.encode() if isinstance(content, str) else content)
