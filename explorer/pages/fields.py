"""The controls that forms are made of, in one compact style."""

from collections.abc import Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError

_STYLE: dict[str, Any] = {"size": "small", "sizing_mode": "stretch_width", "margin": (7, 5)}


def menu(label: str, options: list[str] | Mapping[str, Any]) -> pmui.Select:
    return pmui.Select(label=label, options=options, **_STYLE)


def whole(label: str) -> pmui.IntInput:
    return pmui.IntInput(label=label, **_STYLE)


def real(label: str, step: float) -> pmui.FloatInput:
    return pmui.FloatInput(label=label, step=step, **_STYLE)


def line(label: str, helper_text: str) -> pmui.TextInput:
    return pmui.TextInput(label=label, helper_text=helper_text, **_STYLE)


def tick(label: str) -> pmui.Checkbox:
    return pmui.Checkbox(label=label, **{**_STYLE, "margin": (0, 5)})


def hint(text: str) -> pmui.Typography:
    """Our own words only: it renders Markdown."""
    return pmui.Typography(text, variant="caption", sizing_mode="stretch_width", margin=(0, 8, 4, 8))


def beside(*controls: pn.viewable.Viewable) -> pn.Row:
    return pn.Row(*controls, sizing_mode="stretch_width")


def stack(*controls: pn.viewable.Viewable) -> pn.Column:
    return pn.Column(*controls, sizing_mode="stretch_width")


def values(controls: Mapping[str, Any], may_be_blank: tuple[str, ...] = ()) -> dict[str, Any]:
    for name, control in controls.items():
        if control.value is None and name not in may_be_blank:
            raise InputError(f"{control.label} needs a number.")
    return {name: control.value for name, control in controls.items()}


def fill(controls: Mapping[str, Any], record: object) -> None:
    """Show in each control the field of `record` that has its name."""
    for name, control in controls.items():
        control.value = getattr(record, name)
