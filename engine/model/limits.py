"""The largest model that is read from a file or generated. Sizes are checked before allocating."""

from engine.errors import LimitError
from engine.sizes import format_size

MAX_VARIABLES = 1_000_000
MAX_FACTORS = 1_000_000
MAX_STATES = 5_000_000
MAX_ENTRIES = 50_000_000

# For each thing that is counted: the limit, and about how many bytes one of them takes.
_LIMITS = {
    "variables": (MAX_VARIABLES, 100),
    "factors": (MAX_FACTORS, 400),
    "states": (MAX_STATES, 64),
    "table entries": (MAX_ENTRIES, 8),
}


def check_count(count: float, noun: str, subject: str) -> None:
    """Refuse more `noun` than a model may have, with the memory they need and what would fit."""
    most, each = _LIMITS[noun]
    if count > most:
        count = int(min(count, 1e300))
        amount = f"{count:,}" if count < 10**15 else f"some 10^{len(str(count)) - 1}"
        raise LimitError(
            f"{subject} brings the model to {amount} {noun}, which would need "
            f"{format_size(count * each)}. At most {most:,} ({format_size(most * each)}) fit."
        )
