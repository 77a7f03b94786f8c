"""The form that says how to run. Its menus come from the engine's registries."""

from dataclasses import replace

from engine import ORDERS, STRATEGIES, TIGHTENERS, Side
from explorer.pages import fields
from explorer.state.request import LECTURE, Request
from explorer.state.sources import Source

_OWN = "my own"
_ROUNDS = ("initial_rounds", "move_rounds", "final_rounds")


class SettingsForm:
    def __init__(self) -> None:
        self._controls = controls = {
            "ibound": fields.whole("i-bound"),
            "seed": fields.whole("Seed"),
            "strategy": fields.menu("Strategy", list(STRATEGIES)),
            "beliefs": fields.menu("Beliefs of", {f"{side} bound": side.value for side in Side}),
            "tightener": fields.menu("Tightener", list(TIGHTENERS)),
            **dict(zip(_ROUNDS, map(fields.whole_or_auto, "TUV"), strict=True)),
        }
        self._order = fields.menu("Order", [*ORDERS, _OWN])
        self._own = fields.line("Own order", "Names or numbers, first eliminated first")
        self._strategy, self._tightener = fields.hint(""), fields.hint("")
        for chooser in (controls["strategy"], controls["tightener"], self._order):
            chooser.param.watch(self._explain, "value")
        self._explain()
        self.layout = fields.stack(
            fields.beside(controls["ibound"], controls["seed"]),
            fields.beside(controls["strategy"], controls["beliefs"]),
            self._strategy,
            fields.beside(self._order, controls["tightener"]),
            self._own,
            self._tightener,
            fields.beside(*(controls[name] for name in _ROUNDS)),
            fields.hint(
                "Rounds before the moves (T), after each (U) and at the end (V). "
                "With auto, they run until convergence."
            ),
        )

    def fill(self, request: Request) -> None:
        fields.fill(self._controls, request.settings)
        self._order.value = request.settings.order if request.own_order is None else _OWN
        self._own.value = request.own_order or ""

    def request(self, source: Source) -> Request:
        settings = replace(LECTURE, **fields.values(self._controls))
        if self._order.value == _OWN:
            return Request(source, settings, self._own.value)
        return Request(source, replace(settings, order=self._order.value))

    def _explain(self, *_: object) -> None:
        strategy = STRATEGIES[self._controls["strategy"].value]
        self._strategy.object = strategy.summary
        self._tightener.object = TIGHTENERS[self._controls["tightener"].value].summary
        self._controls["beliefs"].disabled = not strategy.uses_beliefs
        self._own.visible = self._order.value == _OWN
