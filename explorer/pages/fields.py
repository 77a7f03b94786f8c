"""The controls that forms are made of, in one compact style."""

from collections.abc import Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError

_STYLE: dict[str, Any] = {"size": "small", "sizing_mode": "stretch_width", "margin": (7, 5)}
# Their own colour is lost on a dark page.
_STEPPERS = {"& .MuiIconButton-root, & svg": {"color": "var(--muted)"}}
_AUTO = "auto"


def menu(label: str, options: list[str] | Mapping[str, Any]) -> pmui.Select:
    return pmui.Select(label=label, options=options, **_STYLE)


def whole(label: str) -> pmui.IntInput:
    return pmui.IntInput(label=label, sx=_STEPPERS, **_STYLE)


def whole_or_auto(label: str) -> pmui.TextInput:
    """Text, because a number field shows a blank as 0. `values` gives a number or None."""
    return pmui.TextInput(label=label, placeholder=_AUTO, tags=[_AUTO], **_STYLE)


def real(label: str, step: float) -> pmui.FloatInput:
    return pmui.FloatInput(label=label, step=step, sx=_STEPPERS, **_STYLE)


def line(label: str, helper_text: str) -> pmui.TextInput:
    return pmui.TextInput(label=label, helper_text=helper_text, **_STYLE)


def tick(label: str) -> pmui.Checkbox:
    return pmui.Checkbox(label=label, **{**_STYLE, "margin": (0, 5)})


def hint(text: str) -> pmui.Typography:
    """Our own words only: it renders Markdown."""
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
        value = getattr(record, name)
        if _AUTO in control.tags:
            value = _AUTO if value is None else str(value)
        control.value = value


def _read(control: Any) -> Any:
    if _AUTO in control.tags:
        if (text := control.value.strip().lower()) in ("", _AUTO):
            return None
        try:
            return int(text)
        except ValueError:
            raise InputError(f"{control.label} needs a whole number, or {_AUTO}.") from None
    if control.value is None:
        raise InputError(f"{control.label} needs a number.")
    return control.value
