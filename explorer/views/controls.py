"""The debugger's tabs and buttons inside cards. A click on one reaches `Debugger.act`."""

from collections.abc import Mapping
from typing import Any

from explorer.render.html import Html, tag
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.session.view_options import TABS, Detail

_TIPS = {
    "moves": "Colour the candidates by their scores",
    "slack": "Colour each bucket by its share of the gap",
    "scopes": "Show each region's variables",
    "forward": "Show the message that each region sends",
    "backward": "Show the belief that returns to each region",
    "bounds": "Both bounds, along the run",
    "auto": "What auto had found after each second",
    "search": "Refine this run by search, and see where that pruned",
    "region": "A region's table, messages and belief",
    "score": "The table behind a candidate's score",
    "copies": "How far the copies of a split variable agree",
    "marginals": "Each marginal's estimate, inside its guaranteed interval",
    "assignment": "The best assignment so far",
    "algorithm": "The algorithm, with this step's line lit",
    "regrets": "The choices that passed over a better move",
    "runs": "The original run and its branches",
    "lower": "The numbers of the lower bound",
    "upper": "The numbers of the upper bound",
}


def does(action: str, value: object = "") -> dict[str, object]:
    """The attributes that make an element act on a click, or on Enter."""
    return {"data_do": action, "data_value": value, "tabindex": 0}


def button(label: str, action: str, value: object = "", tip: str | None = None) -> Html:
    return tag("button", label, class_="action", title=tip, **does(action, value))


def has_tab(run: Run, tab: str) -> bool:
    """Whether a run has anything for that tab."""
    maximises = run.settings.maximises
    only: dict[str, object] = {
        Detail.AUTO: run.auto,
        Detail.MARGINALS: not maximises,
        Detail.ASSIGNMENT: maximises,
    }
    return bool(only.get(tab, True))


def tabs(frame: Frame, field: str, counts: Mapping[Any, int] | None = None) -> Html:
    """The tabs for one view option, some with a count. Empty if the frame has no options."""
    if frame.view_options is None:
        return Html()
    buttons = (
        tag(
            "button",
            choice,
            tag("small", f" {count:,}") if (count := (counts or {}).get(choice)) else "",
            title=_TIPS[choice],
            aria_pressed=str(choice is getattr(frame.view_options, field)).lower(),
            **does(field, choice),
        )
        for choice in TABS[field]
        if has_tab(frame.run, choice)
    )
    return tag("nav", *buttons, class_=f"tabs of-{field}")
