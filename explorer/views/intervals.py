"""The marginals that a frame has: each state's estimate, inside its guaranteed interval."""

import math
from typing import NamedTuple

from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from explorer.render.formatting import number
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.session.view_options import Detail


class Marginal(NamedTuple):
    """The probability of one state. It is certain to lie between `low` and `high`."""

    low: float
    estimate: float
    high: float

    @property
    def interval(self) -> str:
        decimals = _decimals(self.high)
        low = bound_text(self.low, Side.LOWER, decimals)
        return f"{low}–{bound_text(self.high, Side.UPPER, decimals)}"


def probability_text(probability: float) -> str:
    return number(probability, _decimals(probability))


def _decimals(probability: float) -> int:
    """A rare state keeps two digits, down to one in a million."""
    return min(max(1 - math.floor(math.log10(probability)), 3), 7) if probability > 0 else 3


def from_auto(run: Run) -> bool:
    """Whether `auto` found the marginals. They are then the same at every step."""
    return run.auto is not None and bool(run.auto.marginals)


def shows_marginals(frame: Frame) -> bool:
    """In the debugger, while their tab is open. Elsewhere, if `auto` found them."""
    if frame.view_options is None:
        return from_auto(frame.run) and not frame.run.concealed
    return frame.view_options.detail is Detail.MARGINALS


def marginal_of(frame: Frame, variable: int) -> list[Marginal]:
    """A `Marginal` for each state. There is none for an observed variable, or with no search."""
    run, reading = frame.run, frame.reading
    if run.auto is not None and from_auto(run) and variable not in run.model.evidence:
        return [Marginal(*state) for state in run.auto.marginals[variable]]
    if reading is None or variable not in reading.marginal_bounds:
        return []
    low, high = reading.marginal_bounds[variable].T.tolist()
    return list(map(Marginal, low, reading.search_marginals[variable].tolist(), high))


def shown_state(estimates: list[float]) -> int:
    """The state that stands for a variable: the second of two, and otherwise the likeliest."""
    return 1 if len(estimates) == 2 else estimates.index(max(estimates))
