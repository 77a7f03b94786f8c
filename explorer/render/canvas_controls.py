"""The browser's side of panning and zooming a canvas: its buttons, and the reports of gestures."""

from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from bokeh.events import MouseWheel, Pan, PanEnd, PanStart, Pinch, PinchStart
from bokeh.models import Column, CustomJS, InlineStyleSheet
from bokeh.models.widgets.buttons import Button
from bokeh.plotting import figure

WIDTH = 24
# Each button's label, and its icon as a path in a square of 16.
_BUTTONS = {
    "in": ("Zoom in", "M3 8h10M8 3v10"),
    "out": ("Zoom out", "M3 8h10"),
    "whole": ("Show all of it", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4"),
    "follow": ("Follow the step", "M8 4a4 4 0 1 0 .01 0M8 1v4M8 11v4M1 8h4M11 8h4"),
}
_BUTTON = """
.bk-btn, .bk-btn:hover, .bk-btn:active, .bk-btn:focus {
  height: 24px; padding: 0; border: 0; box-shadow: none; background: none; font-size: 0;
}
.bk-btn:hover { background: var(--faint); }
.bk-btn::before {
  content: ""; display: block; width: 14px; height: 14px; margin: auto;
  background: var(--muted); mask: var(--icon) center / contain no-repeat;
}
"""
# A report holds the whole gesture so far, so that most can be skipped while the server draws.
_GESTURE = """
const state = (outbox._gesture ??= { serial: 0 })
const event = cb_obj, name = event.event_name, now = performance.now()
const kind = name.startsWith("pan") ? "drag" : "zoom"
const pause = name == "wheel" && (state.kind != kind || now - state.time > 400)
if (name.endsWith("start") || pause)
  Object.assign(state, { serial: state.serial + 1, kind, x: event.x, y: event.y, factor: 1 })
if (name == "wheel") state.factor *= Math.exp(Math.max(-200, Math.min(event.delta, 200)) / 600)
if (name == "pinch") state.factor = event.scale
state.time = now
const ended = name == "panend", { serial, x, y, factor } = state
state.report = [serial, ended ? "drop" : kind, x, y, event.x, event.y, factor]
const send = () => { state.timer = null; outbox.tags = state.report }
if (ended) { clearTimeout(state.timer); send() } else state.timer ??= setTimeout(send, 70)
"""


def add_buttons(plot: figure, on_press: Callable[[str], None]) -> None:
    """In the figure's right border. `on_press` is given "in", "out", "whole" or "follow"."""
    sheet, buttons = InlineStyleSheet(css=_BUTTON), []
    for action, (label, path) in _BUTTONS.items():
        icon = (
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'>"
            f"<path d='{path}' fill='none' stroke='black' stroke-width='1.7'/></svg>"
        )
        button = Button(label=label, width=WIDTH - 2, height=WIDTH, margin=0, stylesheets=[sheet])
        button.styles = {"--icon": f'url("data:image/svg+xml,{quote(icon)}")'}
        button.html_attributes = {"title": label}
        button.on_click(partial(on_press, action))
        buttons.append(button)
    corner: dict[str, str | None] = {"position": "absolute", "right": "1px", "bottom": "1px"}
    plot.update(min_border_right=WIDTH, elements=[Column(children=[*buttons], styles=corner)])


def report_gestures(plot: figure, on_gesture: Callable[..., None]) -> None:
    """`on_gesture` is given the gesture's number; "drag", "drop" or "zoom"; the x and y at which it
    began; the present x and y; and by what factor it has zoomed.
    """
    script = CustomJS(args={"outbox": plot.x_range}, code=_GESTURE)
    for event in (PanStart, Pan, PanEnd, MouseWheel, PinchStart, Pinch):
        plot.js_on_event(event, script)
    plot.x_range.on_change("tags", lambda name, old, new: on_gesture(*new))
