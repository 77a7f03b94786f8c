"""Controls for the parameters of the strategy, tightener or order that a menu has chosen."""

from typing import Any

import panel as pn

from engine.parameters import REQUIRED, Parameter, join, split, value_text
from engine.registry import PluginRegistry
from explorer.pages.forms import fields
from explorer.pages.posting import post_to
from explorer.workers.plugins import OFFERED, PluginEdit

_IN_A_ROW = 2


class ParameterControls:
    """They follow `menu`, whose options are the names in `registry`, and perhaps others."""

    def __init__(self, registry: PluginRegistry[Any], menu: Any) -> None:
        self._registry, self._menu = registry, menu
        self._controls: dict[Parameter, Any] = {}
        self.layout = fields.stack()
        menu.param.watch(lambda _: self._build({}), "value")
        if (document := pn.state.curdoc) is not None:
            self._watching = OFFERED.watch(self._edited, post_to(document))

    @property
    def text(self) -> str:
        """The menu's choice, with the parameters that are not at their defaults."""
        given = {}
        for parameter, control in self._controls.items():
            typed = control.value.strip()
            if (
                typed not in ("", _usual(parameter))
                and (value := parameter.read(typed)) != parameter.default
            ):
                given[parameter.name] = value
        return join(self._menu.value, given)

    def fill(self, text: str) -> None:
        name, given = split(text)
        if name not in self._menu.options:  # It is an earlier version.
            self._menu.options = [*self._menu.options, name]
        self._menu.value = name
        self._build(given)

    def _edited(self, edit: PluginEdit) -> None:
        """Offer what the registry now has. What was typed stays, and a default follows the code."""
        if changed := [key.name for key in edit.changed if key.setting == self._registry.noun]:
            shown = self._controls.items()
            typed = {p.name: control.value for p, control in shown if control.value != _usual(p)}
            every = dict.fromkeys([*self._menu.options, *sorted(changed)])
            self._menu.options = [n for n in every if n not in changed or n in self._registry]
            self._build(typed)

    def _build(self, given: dict[str, str]) -> None:
        name = self._menu.value
        parameters = self._registry.parameters(name).values() if self._registry.get(name) else ()
        self._controls = {each: _control(each, given.get(each.name)) for each in parameters}
        controls = list(self._controls.values())
        starts = range(0, len(controls), _IN_A_ROW)
        self.layout[:] = [fields.beside(*controls[at : at + _IN_A_ROW]) for at in starts]


def _usual(parameter: Parameter) -> str:
    default = parameter.default
    return "" if default is REQUIRED else default if type(default) is str else value_text(default)


def _control(parameter: Parameter, given: str | None) -> Any:
    control: Any
    usual = _usual(parameter)
    choices = parameter.choices or (True, False) * (parameter.kinds == (bool,))
    if options := [value_text(choice) for choice in choices]:
        control = fields.menu(parameter.name, options)
        control.value = next(text for text in (given, usual, options[0]) if text in options)
    else:
        control = fields.line(parameter.name, placeholder=usual)
        control.value = usual if given is None else given
    return control
