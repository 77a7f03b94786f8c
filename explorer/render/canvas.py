"""The Bokeh figure that shows a scene. Its sources live as long as the page does."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from bokeh.core.properties import value, without_property_validation
from bokeh.events import DoubleTap, Tap
from bokeh.models import ColumnDataSource, CustomJS, HoverTool, Range1d
from bokeh.models.glyphs import Rect, Scatter, Segment, Text

from explorer.render.bokeh_parts import FONT, bare_figure, draw
from explorer.render.camera import Camera
from explorer.render.canvas_controls import add_buttons, report_gestures
from explorer.render.scene import Box, Label, Line, Mark, Point, Scene, Size, Spot
from explorer.session.frame import UserSelection

# The height of a picture on a 1280×720 screen.
_SMALL_HEIGHT = 350
_ROUNDED = partial(Rect, border_radius=4)  # type: ignore[arg-type]
_PILL = partial(Rect, border_radius=99)  # type: ignore[arg-type]
_TEXT = partial(Text, text_font=value(FONT), text_baseline="middle", text_line_height=1.0)
# For each layer of a scene, the type of its rows and the glyph that draws them.
_LAYERS: dict[str, tuple[Any, Callable[..., Any]]] = {
    "overview": (Box, Rect),
    "lines": (Line, Segment),
    "boxes": (Box, _ROUNDED),
    "pills": (Box, _PILL),
    "marks": (Mark, Scatter),
    "badges": (Box, _ROUNDED),
    "labels": (Label, _TEXT),
    "spots": (Spot, partial(Rect, fill_color=None, line_color=None)),
}
# The rows' fields for which Bokeh has another name.
_PROPERTIES = {
    "fill": "fill_color",
    "stroke": "line_color",
    "stroke_width": "line_width",
    "dash": "line_dash",
    "shape": "marker",
    "colour": "text_color",
    "font_size": "text_font_size",
    "style": "text_font_style",
    "align": "text_align",
}
_UNDRAWN = ("tip", "variable", "region")
_ZOOM_STEP = 1.5
# A drag of no more pixels than this is a click.
_SLIP = 5


class Canvas:
    """One data unit is one pixel, so a scene can tell whether its labels fit.

    `on_resize` is called once `size` or its camera has changed, and should `show` a scene for it.
    A drag pans the picture. With `on_drag`, one that starts on a variable calls that instead, with
    the variable, the pointer's place, and whether it has been let go.
    """

    def __init__(
        self,
        name: str,
        on_select: Callable[[UserSelection], None],
        on_resize: Callable[[], None],
        on_drag: Callable[[int, Point, bool], None] | None = None,
    ) -> None:
        self.size = Size(400, _SMALL_HEIGHT)
        self._scene = Scene()
        self._on_select, self._on_resize = on_select, on_resize
        self._on_drag = on_drag
        # The number of the latest gesture, and the scene on which it began.
        self._gesture = (0, self._scene)
        self._has_buttons = False
        # Where the latest click was.
        self.clicked: Point = (0.0, 0.0)
        self._x = Range1d(start=0, end=self.size.width)
        self._y = Range1d(start=self.size.height, end=0)
        self.figure = bare_figure(
            name,
            x_range=self._x,
            y_range=self._y,
            x_axis_type=None,
            y_axis_type=None,
            # Bokeh never clears the outermost pixels of a transparent canvas.
            min_border=2,
        )
        self._sources = {}
        for layer, (row, glyph) in _LAYERS.items():
            self._sources[layer] = ColumnDataSource(_columns(row, []), name=f"{name} {layer}")
            fields = {_PROPERTIES.get(f, f): f for f in row._fields if f not in _UNDRAWN}
            top = draw(self.figure, self._sources[layer], glyph(**fields))
        tip = '<div style="max-width: 22em; white-space: pre-line">@tip</div>'
        self.figure.add_tools(HoverTool(renderers=[top], tooltips=tip))
        # Bokeh takes any second click within 300 ms for a double one, wherever it lands.
        for click in (Tap, DoubleTap):
            self.figure.on_event(click, self._tapped)
        # A side that changes as the plot leaves the page is never reported, so both always are.
        report = CustomJS(code="cb_obj.tags = [cb_obj.inner_width, cb_obj.inner_height]")
        for side in ("inner_width", "inner_height"):
            self.figure.js_on_change(side, report)
        self.figure.on_change("tags", lambda name, old, new: self._resized(*new))
        report_gestures(self.figure, self._gestured)

    @without_property_validation
    def show(self, scene: Scene) -> None:
        """Send the columns that differ from those on screen."""
        for layer, (row, _) in _LAYERS.items():
            if (rows := getattr(scene, layer)) != getattr(self._scene, layer):
                shown, columns = self._sources[layer].data, _columns(row, rows)
                shown.update({k: v for k, v in columns.items() if v != shown[k]})
        self._scene = scene
        if scene.shown and not self._has_buttons:
            self._has_buttons = True
            add_buttons(self.figure, self._pressed)

    def _pressed(self, button: str) -> None:
        if (shown := self._scene.shown) is None or button == "follow":
            self._look(None)
        elif button == "whole":
            self._look(Camera(shown.camera.subject))
        else:
            self._look(shown.zoomed(_ZOOM_STEP if button == "in" else 1 / _ZOOM_STEP))

    def _gestured(
        self, serial: int, kind: str, x0: float, y0: float, x: float, y: float, factor: float
    ) -> None:
        if not all(isinstance(n, int | float) and math.isfinite(n) for n in (x0, y0, x, y, factor)):
            return
        if serial != self._gesture[0]:
            self._gesture = (serial, self._scene)
        scene, size = self._gesture[1], self.size
        variable = scene.selection_at(x0, y0).variable
        if kind != "zoom" and self._on_drag and variable is not None:
            self._on_drag(variable, (x, y), kind == "drop")
        elif scene.shown and kind == "zoom":
            self._look(scene.shown.zoomed(factor, x0 - size.width / 2, y0 - size.height / 2))
        elif scene.shown and math.hypot(x - x0, y - y0) > _SLIP:
            self._look(scene.shown.panned(x - x0, y - y0))
        elif kind == "drop":
            self._click(x0, y0)

    def _look(self, camera: Camera | None) -> None:
        self.size = self.size._replace(camera=camera)
        self._on_resize()

    def _tapped(self, event: Any) -> None:
        self._click(event.x, event.y)

    def _click(self, x: float, y: float) -> None:
        self.clicked = (x, y)
        self._on_select(self._scene.selection_at(x, y))

    def _resized(self, width: int, height: int) -> None:
        if not (width and height):
            return
        zoom = min(max((height / _SMALL_HEIGHT) ** 0.6, 1.0), 2.0)
        self.size = Size(max(width, 120), max(height, 120), zoom, self.size.camera)
        self._x.end, self._y.start = self.size.width, self.size.height
        self._on_resize()


def _columns(row: Any, rows: Sequence[tuple[Any, ...]]) -> dict[str, Any]:
    """The rows as columns. They are lists, since Bokeh sends two more messages for each array."""
    columns = zip(*rows, strict=True) if rows else [()] * len(row._fields)
    return {
        name: np.round(column, 2).tolist() if kind is float else list(column)
        for (name, kind), column in zip(row.__annotations__.items(), columns, strict=True)
    }
