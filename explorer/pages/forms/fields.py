"""The controls that forms are made of, in one compact style."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from explorer.widgets.entry import Entry

_STYLE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (7, 5)}


def menu(label: str, options: list[str] | Mapping[str, Any]) -> pmui.Select:
    return pmui.Select(label=label, options=options, size="small", **_STYLE)


def whole(label: str) -> Entry:
    return Entry(label=label, value=0, step=1, whole=True, **_STYLE)


def real(label: str, step: float) -> Entry:
    return Entry(label=label, value=0.0, step=step, **_STYLE)


def line(label: str, helper_text: str = "", placeholder: str = "") -> Entry:
    return Entry(label=label, helper_text=helper_text, placeholder=placeholder, **_STYLE)


def tick(label: str) -> pmui.Checkbox:
    return pmui.Checkbox(label=label, size="small", **{**_STYLE, "margin": (0, 5)})


def hint(text: str) -> pmui.Typography:
    """A caption. It renders Markdown, so never give it a visitor's text."""
    return pmui.Typography(
        text, variant="caption", sizing_mode="stretch_width", margin=(0, 8, 4, 8)
    )


def beside(*controls: pn.viewable.Viewable) -> pn.Row:
    return pn.Row(*controls, sizing_mode="stretch_width")


def stack(*controls: pn.viewable.Viewable) -> pn.Column:
    return pn.Column(*controls, sizing_mode="stretch_width")


def values(controls: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _read(control) for name, control in controls.items()}


def fill(controls: Mapping[str, Any], record: object) -> None:
    """Show in each control the field of `record` that has its name."""
    for name, control in controls.items():
        control.value = getattr(record, name)


def _read(control: Any) -> Any:
    if control.value is None:
        raise InputError(f"{control.label} needs a {'whole ' * control.whole}number.")
    return control.value


def press(label: str, on_click: Callable[[], object], variant: str = "contained") -> pmui.Button:
    """A button as wide as the form."""
    return pmui.Button(label=label, on_click=lambda _: on_click(), variant=variant, **_STYLE)


class Sections:
    """Parts of a form, and a row of buttons whose `value` names the one on show."""

    def __init__(self, sections: Mapping[str, pn.viewable.Viewable]) -> None:
        self.buttons = pmui.RadioButtonGroup(options=list(sections), size="small", **_STYLE)

        def show(*_: object) -> None:
            for name, section in sections.items():
                section.visible = name == self.buttons.value

        show()
        self.buttons.param.watch(show, "value")
        self.parts = [self.buttons, *sections.values()]


class Fold:
    """A button that shows or hides `part`, which the browser gets only once it is shown."""

    def __init__(self, noun: str, part: pn.viewable.Viewable) -> None:
        self._noun, self._part = noun, part
        self._button = press(f"More {noun}", self.toggle, "text")
        self._button.end_icon = "expand_more"
        self._holder = stack()
        self.layout = stack(self._button, self._holder)

    def toggle(self) -> None:
        opening = self._part not in self._holder or not self._holder.visible
        self._holder.param.update(objects=[self._part], visible=opening)
        label, icon = ("Fewer", "expand_less") if opening else ("More", "expand_more")
        self._button.param.update(label=f"{label} {self._noun}", end_icon=icon)
