"""The two sides of ln Z."""

from enum import StrEnum
from functools import cached_property


class Side(StrEnum):
    """`LOWER` or `UPPER`. Each equals its name in lower case, so `"upper"` works as a key too."""

    LOWER = "lower"
    UPPER = "upper"

    @cached_property
    def sign(self) -> float:
        """+1 or −1, so that `sign * bound` is smaller when the bound is tighter."""
        return 1.0 if self is Side.UPPER else -1.0
