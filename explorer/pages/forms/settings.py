"""The form that says how to run. Its fields, menus and hints come from the engine's `SETTINGS`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from panel.viewable import Viewable

from engine import STRATEGIES, Settings
from engine.model.model import Model
from engine.run.settings import SETTINGS
from engine.sizes import format_size, parse_size
from engine.solving.auto.stages import DEFAULT_TIME
from engine.solving.solve import AUTO
from engine.strategies.plugins import PLUGINS
from explorer.pages.forms import fields
from explorer.pages.forms.parameters import ParameterControls
from explorer.pages.forms.task import TaskForm
from explorer.session.compute import AUTO_SETTINGS
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Source
from explorer.settings_text import choice_texts, parse_field

_OWN = "my own"
# The choices that a menu offers in words, by setting.
_WORDS = {"start": {"thesis": "as in the thesis"}}
# The settings that share a row. Any other gets a row of its own, after these. All but the main
# rows are folded away.
_MAIN_ROWS = (("strategy", "ibound"),)
_ROWS = (
    *_MAIN_ROWS,
    ("order", "tightener"),
    ("initial_rounds", "move_rounds", "final_rounds"),
    ("side", "beliefs"),
    ("start", "zeros"),
    ("schedule", "batch"),
    ("shifts", "reach"),
    ("memory", "time"),
    ("most_entries", "seed"),
)


class SettingsForm:
    """A control for each setting that has an option on the command line.

    `with_auto` offers the strategy `auto`, whose request gives several runs. `between` stands
    under the main settings, above the fold that holds the rest. Without a form for the `task`,
    that is ln Z.
    """

    def __init__(
        self,
        with_auto: bool = False,
        between: Sequence[Viewable] = (),
        task: TaskForm | None = None,
    ) -> None:
        shown = (n for n in SETTINGS if SETTINGS[n].metavar and n not in ("task", "query"))
        self._controls = {name: _control(name, with_auto) for name in shown}
        self._task = task
        self._order = self._controls["order"]
        self._parameters = {n: ParameterControls(PLUGINS[n], self._controls[n]) for n in PLUGINS}
        self._own = fields.line("Own order", "Names or numbers, first eliminated first")
        others = ((name,) for name in self._controls if not any(name in row for row in _ROWS))
        self._hints = {row: fields.hint("") for row in (*_ROWS, *others)}
        main, rest = fields.stack(), fields.stack()
        for row, hint in self._hints.items():
            controls = fields.beside(*(self._controls[name] for name in row))
            parameters = (self._parameters[name].layout for name in row if name in PLUGINS)
            part = main if row in _MAIN_ROWS else rest
            part.extend([controls, *parameters, *[self._own] * ("order" in row), hint])
        main.extend([task.layout] if task else [])
        self.more = fields.Fold("settings", rest)
        self.layout = fields.stack(main, *between, self.more.layout)
        for name in filter(choice_texts, self._controls):
            self._controls[name].param.watch(self._explain, "value")
        self._explain()

    @property
    def own_order(self) -> str | None:
        return self._own.value if self._order.value == _OWN else None

    def clear_own_order(self) -> None:
        if self._order.value == _OWN:
            self._order.value = LECTURE.order
        self._own.value = ""

    def fill(self, request: Request, model: Model | None = None) -> None:
        """With the request's `model`, its query is shown by name."""
        settings = request.settings
        if self._task is not None:
            self._task.fill(settings, model)
        for name in PLUGINS:
            # A recorded run may name a plug-in that is not loaded.
            text = getattr(settings, name)
            known = text in self._controls[name].options or PLUGINS[name].get(text)
            if isinstance(text, str) and not known:
                settings = replace(settings, **{name: getattr(LECTURE, name)})
        if settings.strategy == "manual":
            # Its schedule is nobody's choice, and must not pass to the next strategy.
            settings = replace(settings, schedule=self._controls["schedule"].value)
        own = request.own_order
        if own is None and not isinstance(settings.order, str):
            own = " ".join(map(str, settings.order))
        values = vars(settings) | ({} if own is None else {"order": _OWN})
        for name, control in self._controls.items():
            if name in PLUGINS:
                self._parameters[name].fill(values[name])
            else:
                control.value = _text(name, values[name])
        self._own.value = own or ""

    def request(self, source: Source) -> Request:
        given = {name: _value(name, control.value) for name, control in self._controls.items()}
        given |= {name: controls.text for name, controls in self._parameters.items()}
        given |= self._task.values() if self._task else {}
        if self.own_order is not None:
            del given["order"]
        if given["strategy"] == "manual":
            # The user goes from bucket to bucket as they please.
            given["schedule"] = "best-first"
        return Request(source, replace(LECTURE, **given), self.own_order)

    def _explain(self, *_: object) -> None:
        """Say under each row what its values mean, and disable the controls that have no effect."""
        strategy = STRATEGIES.get(chosen := self._controls["strategy"].value)
        for row, hint in self._hints.items():
            hints = (_hint(name, self._controls[name].value, chosen == AUTO) for name in row)
            hint.object = "  \n".join(hints)
        for name, control in self._controls.items():
            control.disabled = strategy is None and name not in ("strategy", *AUTO_SETTINGS)
        if strategy is not None:
            self._controls["beliefs"].disabled = not strategy.uses_beliefs or bool(strategy.side)
            self._controls["schedule"].disabled = chosen == "manual"
        self._own.visible = self._order.value == _OWN


def _control(name: str, with_auto: bool) -> Any:
    setting = SETTINGS[name]
    hidden = AUTO if name == "strategy" and not with_auto else None
    if choices := [choice for choice in choice_texts(name) if choice != hidden]:
        choices += [_OWN] * (name == "order")
        if words := _WORDS.get(name):
            return fields.menu(setting.label, {words.get(each, each): each for each in choices})
        return fields.menu(setting.label, choices)
    return fields.line(setting.label, placeholder=_text(name, None) * bool(setting.unset))


def _hint(name: str, value: str, auto: bool) -> str:
    setting = SETTINGS[name]
    if auto and name not in ("strategy", *AUTO_SETTINGS):
        return f"**{setting.label}:** `auto` sets this itself, whatever the field says."
    blank = f"{DEFAULT_TIME:g} s" if auto and name == "time" else setting.unset
    unset = f" With {_text(name, None)}: {blank}." * bool(blank)
    return f"**{setting.label}:** {choice_texts(name).get(value) or setting.help + unset}"


def _text(name: str, value: Any) -> str:
    """What a control shows for `value`. `_value` reads it back exactly."""
    if value is None:
        return (
            "auto" if name.endswith("_rounds") else "none" if SETTINGS[name].limits else "default"
        )
    if name == "memory" and parse_size(size := format_size(min(value, 10**15))) == value:
        return size
    return str(value).removesuffix(".0")


def _value(name: str, text: str) -> Any:
    if SETTINGS[name].unset and text.strip().lower() in ("", _text(name, None)):
        return None
    return parse_field(Settings, name, text, SETTINGS[name].label)
