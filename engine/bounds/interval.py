"""An interval around ln Z: its width, and its ends as text.

A bound is always rounded outwards, a lower one down and an upper one up, so that what is printed
is still a bound.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from engine.bounds.side import Side
from engine.model.tasks import value_name

# From this size on, a bound is written with a power of ten.
_LARGE = 1e9
# Bounds that are closer than this, in nats, have met. They are not worth more time.
CLOSE_ENOUGH = 1e-6


def gap(lower: float, upper: float) -> float:
    """The interval's width. It is 0 where the bounds meet, also at Z = 0, where both are −inf."""
    return upper - lower if upper > lower else 0.0


def round_outwards(value: float | Decimal, side: Side, digits: int) -> Decimal:
    """A finite bound with at most `digits` significant digits."""
    return Context(prec=digits, rounding=_direction(side)).plus(Decimal(value))


def bound_text(value: float | Decimal, side: Side, decimals: int = 3) -> str:
    """A bound as the app and its exports show it, such as `−12.345` or `∞`."""
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif math.fabs(value) >= _LARGE:
        text = f"{round_outwards(value, side, 4):.3e}"
    else:
        text = f"{Decimal(value).quantize(Decimal(10) ** -decimals, _direction(side)):zf}"
    return text.replace("-", "−")


def interval_text(lower: float, upper: float, task: str = "PR") -> str:
    """`35.062 ≤ ln Z ≤ 38.354`."""
    return f"{bound_text(lower, Side.LOWER)} ≤ {value_name(task)} ≤ {bound_text(upper, Side.UPPER)}"


def gap_text(lower: float, upper: float) -> str:
    """The interval's width, rounded up. A width under 1e-9 is rounding error, and shows as 0."""
    width = Decimal(f"{gap(lower, upper):.9f}")
    if width == 0:
        return "0"
    if width < 1e-4:
        return f"{round_outwards(width, Side.UPPER, 2):.1e}".replace("-", "−")
    return bound_text(width, Side.UPPER, 3 if width >= 0.01 else 5)


def _direction(side: Side) -> str:
    return ROUND_CEILING if side is Side.UPPER else ROUND_FLOOR
