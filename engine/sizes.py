"""Amounts of memory, as users read and type them."""

import math

import humanfriendly

from engine.errors import InputError

DEFAULT_MEMORY = 10**9


def parse_size(text: str) -> int:
    """Bytes in `500MB`, `2G` or `1.5GiB`."""
    try:
        return int(humanfriendly.parse_size(text))
    except humanfriendly.InvalidSize:
        raise InputError(f"{text!r} is not a size. Write it like 500MB or 1.5GB.") from None


def format_size(size: int) -> str:
    """`21.5 KB`, or a power of ten for the sizes that wide models ask for."""
    if size >= 10**18:
        return f"about 10^{round(math.log10(size))} bytes"
    return str(humanfriendly.format_size(size))
