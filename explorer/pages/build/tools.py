"""The Build page's tools, which turn clicks and drags on the picture into edits."""

from enum import StrEnum

from engine.errors import InputError, LimitError
from engine.model.edits import Edit, Verb
from engine.model.model import Scope
from explorer.pages.build.state import Builder
from explorer.render.scene import Point
from explorer.session.frame import UserSelection
from explorer.session.placement import position_of
from explorer.session.run import Run
from explorer.views.model.window import MOST_DRAWN, ModelWindow

# Two variables are at least this far apart, as a share of the picture.
_NEAREST = 0.03


class Tool(StrEnum):
    SELECT = "select"
    VARIABLE = "variable"
    ARROW = "arrow"
    EDGE = "edge"
    FACTOR = "factor"

    @property
    def label(self) -> str:
        return "Select" if self is Tool.SELECT else f"Add {self}"


HINTS = {
    Tool.SELECT: "Click to change, and drag to move.",
    Tool.VARIABLE: "Click an empty place.",
    Tool.ARROW: "Click the parent, then the child.",
    Tool.EDGE: "Click its two variables.",
    Tool.FACTOR: "Click its three variables.",
}
# How many variables a tool joins.
_ENDS = {Tool.ARROW: 2, Tool.EDGE: 2, Tool.FACTOR: 3}


class Tools:
    """`ends` are the variables that have been clicked so far for an arrow, an edge or a factor."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self.tool = Tool.SELECT
        self.ends: Scope = ()

    @property
    def joins(self) -> bool:
        return self.tool in _ENDS

    def follow(self, run: Run) -> None:
        """All that can be done with an empty model is to add a variable."""
        if not run.model.domains:
            self.tool, self.ends = Tool.VARIABLE, ()

    def click(self, run: Run, hit: UserSelection, window: ModelWindow, point: Point) -> None:
        builder, v = self._builder, hit.variable
        if v is not None and self.joins:
            self._join(run, v)
        elif v is not None:
            builder.scope = (v,)
        elif self.tool is Tool.VARIABLE:
            _check_drawable(run, more=1)
            new = len(builder.draft().identities)
            self._put(run, Edit(Verb.ADD, (), window.position(point)))
            builder.scope = (new,)
        else:
            self.ends, builder.scope = (), _selected(run, hit.edge) if hit.edge else ()

    def drop(self, run: Run, v: int, on: int | None, window: ModelWindow, point: Point) -> None:
        """Variable v has been dragged to `point`, and perhaps `on` a variable."""
        if on == v:
            self.click(run, UserSelection(v), window, point)
        elif not self.joins:
            _check_drawable(run)
            if on is not None:
                raise InputError("Another variable is in that place.")
            self._put(run, Edit(Verb.PLACE, (v,), window.position(point, v)))
        elif on is not None:
            self.ends = ()
            self._join(run, v)
            self._join(run, on)

    def redraw(self, run: Run, edit: Edit) -> None:
        """Make an edit that would change the layout, with each variable held where it is."""
        self._builder.edit(*self._pinning(run), edit)

    def _pinning(self, run: Run) -> list[Edit]:
        router = run.graph_layout.router
        if self._builder.draft().positions or not 0 < len(router.places) <= MOST_DRAWN:
            return []
        nodes = zip(router.places, router.halves, strict=True)
        return [
            Edit(Verb.PLACE, (), tuple(n for node in nodes for n in position_of(router, *node)))
        ]

    def _put(self, run: Run, edit: Edit) -> None:
        x, y = edit.values
        for v, (other_x, other_y) in enumerate(self._builder.draft().positions):
            if (v,) != edit.scope and max(abs(x - other_x), abs(y - other_y)) < _NEAREST:
                raise InputError("Another variable is in that place.")
        self.redraw(run, edit)

    def _join(self, run: Run, v: int) -> None:
        """A second click on a variable takes it out again."""
        ends = tuple(u for u in self.ends if u != v) if v in self.ends else (*self.ends, v)
        self.ends = ends if len(ends) < _ENDS[self.tool] else ()
        if len(ends) < _ENDS[self.tool]:
            return
        if self.tool is Tool.ARROW:
            self.redraw(run, Edit(Verb.ARROW, ends))
            self._builder.scope = ends[1:]
            return
        edit = Edit(Verb.JOIN, scope := tuple(sorted(ends)))
        # A grid keeps its places by itself.
        self._builder.edit(edit) if run.graph_layout.grid else self.redraw(run, edit)
        self._builder.scope = scope


def _check_drawable(run: Run, more: int = 0) -> None:
    if len(run.model.domains) + more > MOST_DRAWN:
        raise LimitError(f"Variables can be added and moved in a model of up to {MOST_DRAWN}.")


def _selected(run: Run, edge: Scope) -> Scope:
    """What a click on an edge means: an arrow from its parent, or the one factor that makes it."""
    if edge[::-1] in run.graph_layout.arrows:
        return edge[::-1]
    if edge in run.graph_layout.arrows:
        return edge
    scopes = {tuple(sorted(f.scope)) for f in run.model.factors if set(edge) <= set(f.scope)}
    return scopes.pop() if list(map(len, scopes)) == [3] else edge
