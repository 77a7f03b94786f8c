"""What a run's beam search did: where it had to prune, and how much mass it lost there."""

from functools import lru_cache

from engine.bounds.interval import interval_text
from engine.search.beam import BeamBounds, Layers
from explorer.render.card import CardText, Key
from explorer.render.formatting import counted, shorten
from explorer.render.html import Html, tag
from explorer.render.palette import Palette
from explorer.render.plot import Plot, Scale, Series
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.views.controls import tabs
from explorer.views.view import View

_FIRST_WIDTH = 1000
_MOST_BARS = 2000
# A smaller share of the mass is rounding error.
_LEAST_LOSS = 1e-12


def search_card(frame: Frame) -> CardText:
    found, shown = frame.run.search, tabs(frame, "detail")
    form = _form(found) if frame.view_options else ""
    if found is None:
        about = "This run has no search. One would use its upper bound to tighten both bounds."
        return CardText("Search", [form], shown, legend=[about])
    legend: list[Key | str] = [
        Key(f"Width {found.width:,} {losses_text(frame, found)}.", "box lost"),
        f"It found {interval_text(found.lower, found.upper, frame.run.settings.task)}.",
    ]
    return CardText("Search", [form], shown, legend=legend)


def losing(layers: Layers) -> list[int]:
    """The places in the search's order at which pruning lost mass."""
    return [rank for rank, lost in enumerate(layers.lost) if lost > _LEAST_LOSS]


def losses_text(frame: Frame, found: BeamBounds) -> str:
    """Such as `lost mass at 3 of 9 searched variables, most at x4 (12%)`."""
    layers, searched = found.layers, counted(len(found.layers.variables), "searched variable")
    if not len(layers.variables):
        return "had no split bucket to search"
    if not (ranks := losing(layers)):
        return f"lost no mass at its {searched}"
    worst = max(ranks, key=layers.lost.__getitem__)
    most = (
        f"{shorten(frame.names[layers.variables[worst]], 16)} ({_share_text(layers.lost[worst])})"
    )
    return f"lost mass at {len(ranks):,} of {searched}, most at {most}"


def _share_text(share: float) -> str:
    return f"{100 * share:.3g}%"


def _form(found: BeamBounds | None) -> Html:
    width = _FIRST_WIDTH if found is None else 4 * found.width
    entry = tag("input", type="text", name="entry", value=width, aria_label="Width of the search")
    tip = "A new run beside this one: the same steps, then a search that keeps so many states"
    press = tag("button", "Refine by search", class_="action", title=tip)
    return tag("form", "width ", entry, press, class_="refine", data_submit="refine")


@lru_cache(maxsize=4)
def _plot(found: BeamBounds | None, names: tuple[str, ...], palette: Palette) -> Plot:
    layers = found.layers if found else Layers((), (), ())
    count = len(layers.variables)
    # Where there are too many variables, a bar shows the worst of several.
    each = count // _MOST_BARS + 1
    groups = [range(first, min(first + each, count)) for first in range(0, count, each)]
    groups = [group for group in groups if any(layers.lost[k] > _LEAST_LOSS for k in group)]
    worst = [max(group, key=layers.lost.__getitem__) for group in groups]
    top = [100 * layers.lost[k] for k in worst]
    bars = {
        "left": [group.start + 0.6 for group in groups],
        "bottom": [0.0] * len(groups),
        "right": [group.stop + 0.4 for group in groups],
        "top": top,
        "variable": [names[layers.variables[k]] for k in worst],
        "kept": [f"{layers.kept[k]:,}" for k in worst],
        "lost": [_share_text(layers.lost[k]) for k in worst],
    }
    tips = [("variable", "@variable"), ("states kept", "@kept"), ("mass lost", "@lost")]
    return Plot(
        "search",
        [Series("bars", bars, palette.regret, tips=tips, name="losses")],
        Scale("searched variables, in the order of the search", (0, count + 1), True),
        Scale("mass lost, %", (0, 1.08 * max(top, default=0) or 100)),
    )


SEARCH = View(
    search_card,
    plot=lambda: lambda frame, palette: _plot(frame.run.search, frame.names, palette),
    width=6,
    page_size=Size(620, 150),
    figure_size=Size(640, 300),
    changes_at=lambda run, index: False,
    applies=lambda run: run.search is not None,
)
