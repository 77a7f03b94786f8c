"""Which of the debugger's views are open."""

from dataclasses import dataclass
from enum import StrEnum

from engine.bounds.side import Side
from engine.structure.moves import Move


class Shading(StrEnum):
    """What colours the model's variables."""

    MOVES = "moves"
    SLACK = "slack"


class Flow(StrEnum):
    """What the join graph's boxes hold."""

    SCOPES = "scopes"
    FORWARD = "forward"
    BACKWARD = "backward"


class Detail(StrEnum):
    """What the wide card shows."""

    BOUNDS = "bounds"
    AUTO = "auto"
    SEARCH = "search"
    REGION = "region"
    SCORE = "score"
    COPIES = "copies"
    MARGINALS = "marginals"
    ASSIGNMENT = "assignment"


class Listing(StrEnum):
    """What the card beside it shows."""

    ALGORITHM = "algorithm"
    REGRETS = "regrets"
    RUNS = "runs"


@dataclass(frozen=True)
class ViewOptions:
    """The open tab of each card.

    `side` is the bound whose numbers are shown, and `opened` the move whose score is explained.
    `joining` is the first of two regions to join, while the visitor has yet to click the second.
    """

    shading: Shading = Shading.MOVES
    flow: Flow = Flow.SCOPES
    detail: Detail = Detail.BOUNDS
    listing: Listing = Listing.ALGORITHM
    side: Side = Side.UPPER
    opened: Move | None = None
    joining: int | None = None


# The fields that a tab sets, and the tabs of each.
TABS: dict[str, type[StrEnum]] = {
    "shading": Shading,
    "flow": Flow,
    "detail": Detail,
    "listing": Listing,
    "side": Side,
}
