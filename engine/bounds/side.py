"""The two sides of ln Z."""

from enum import StrEnum


class Side(StrEnum):
    LOWER = "lower"
    UPPER = "upper"

    @property
    def sign(self) -> float:
        """+1 or −1, so that `sign * bound` is smaller when the bound is tighter."""
        return 1.0 if self is Side.UPPER else -1.0
