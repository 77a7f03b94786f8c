"""The one list of views. Every page, lesson and export takes its views from here."""

from collections.abc import Callable, Sequence
from itertools import groupby

from engine.registry import Registry
from explorer.render.html import Html, tag
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.auto import AUTO_VIEW
from explorer.views.blackboard import BLACKBOARD
from explorer.views.bounds import BOUNDS
from explorer.views.candidates import CANDIDATES
from explorer.views.join_graph.picture import JOIN_GRAPH
from explorer.views.model.picture import MODEL
from explorer.views.pseudocode import ALGORITHM
from explorer.views.scopes import SCOPES
from explorer.views.search import SEARCH
from explorer.views.view import View

# Lessons use these names. Views that share an area or a row stand in this order.
VIEWS: Registry[View] = Registry(
    "view",
    {
        "model": MODEL,
        "join graph": JOIN_GRAPH,
        "scopes": SCOPES,
        "candidates": CANDIDATES,
        "bounds": BOUNDS,
        "algorithm": ALGORITHM,
        "auto": AUTO_VIEW,
        "search": SEARCH,
        "blackboard": BLACKBOARD,
    },
)


def slug(name: str) -> str:
    """A view's name as the command line, file names and HTML ids have it."""
    return name.replace(" ", "-")


def shown_in(card: str, frame: Frame) -> str:
    """The view that the named card shows. A tab of the bounds opens the view of its name."""
    tab = frame.view_options.detail if frame.view_options and card == "bounds" else card
    return str(tab) if tab in VIEWS else card


def extra_views(runs: Sequence[Run]) -> list[str]:
    """The names of the views that have no area, but something to show for one of `runs`."""
    return [name for name, view in VIEWS.items() if any(map(view.applies, runs))]


def present_rows() -> list[list[str]]:
    """The names of the views that are shown while presenting, row by row."""
    rows = {name: row for name, view in VIEWS.items() if (row := view.present_row) is not None}
    return [list(row) for _, row in groupby(sorted(rows, key=rows.__getitem__), rows.get)]


def row_share(names: Sequence[str]) -> int:
    """A row's share of the height. Pictures and the blackboard need more than a plot or a list."""
    return 6 if "blackboard" in names else 5 if any(VIEWS[name].scene for name in names) else 3


def row_html(names: Sequence[str], card: Callable[[str], Html]) -> Html:
    """The named views side by side, as a lesson shows them."""
    widths = " ".join(f"minmax(0, {VIEWS[name].width}fr)" for name in names)
    style = f"flex: {row_share(names)}; grid-template-columns: {widths}"
    return tag("div", *map(card, names), class_="row", style=style)


def areas_html(card: Callable[[str], Html]) -> Html:
    """The layout of Explore and the exported page. `card` writes a view's card, given its name."""
    areas: dict[str, list[Html]] = {}
    for name, view in VIEWS.items():
        if view.area is not None:
            areas.setdefault(view.area, []).append(card(name))
    stacks = (tag("div", *cards, style=f"grid-area: {area}") for area, cards in areas.items())
    return tag("main", *stacks)
