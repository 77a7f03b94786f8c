"""The component that shows a view made of HTML."""

from collections.abc import Callable
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from explorer.state.frame import Selection


class Markup(JSComponent):
    """Unlike Panel's HTML pane, it changes its content without laying out the page again."""

    html = param.String()

    _esm = "markup.js"
    _stylesheets: ClassVar = ["markup.css"]

    def __init__(self, on_select: Callable[[Selection], None] | None = None, **params: Any) -> None:
        super().__init__(**{"margin": 0, "sizing_mode": "stretch_width", **params})
        self._on_select = on_select
        self._on_act: Callable[[str, str], None] | None = None

    def on_act(self, callback: Callable[[str, str], None] | None) -> None:
        """Report the action and the value of each tab or button that is clicked."""
        self._on_act = callback

    def _handle_msg(self, data: dict[str, str]) -> None:
        if "do" in data:
            if self._on_act is not None:
                self._on_act(data["do"], data["value"])
        elif self._on_select is not None:
            numbers = {name: int(value) for name, value in data.items()}
            self._on_select(Selection(numbers.get("variable"), numbers.get("region")))
