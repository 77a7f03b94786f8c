"""Numbers and sizes as Python callers give them: `3`, `np.int64(3)`, `1e9` or `"1GB"`."""

import math
from numbers import Real
from typing import Any

from engine.errors import InputError
from engine.sizes import parse_size


def whole_number(what: str, value: Any, least: int, most: float = math.inf) -> int:
    """`value` as an `int`. A refusal starts with `what`."""
    if not (_is_number(value) and least <= value <= most and value % 1 == 0):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{what} must be a whole number {span}, not {value!r}.")
    return int(value)


def positive_number(what: str, value: Any, most: int) -> float:
    """`value` as a `float`. A refusal starts with `what`."""
    if not (_is_number(value) and 0 < value <= most):
        raise InputError(f"{what} must be above 0 and at most {most:,}, not {value!r}.")
    return float(value)


def memory_size(value: Any) -> int:
    """A memory limit in bytes, from a number of bytes or from text such as `"1GB"`."""
    if isinstance(value, str):
        value = parse_size(value)
    elif _is_number(value) and 1 <= value < math.inf:
        value = int(value)
    return whole_number("The memory limit, in bytes,", value, 1)


def _is_number(value: Any) -> bool:
    # Asking for the usual types first is ten times quicker.
    return isinstance(value, (int, float, Real)) and not isinstance(value, bool)
