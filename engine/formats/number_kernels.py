"""Compiled loops over the ASCII text of a large UAI file. `bulk` calls them.

Each `read_` kernel returns the position after its last word, or `FAILED` if the text is not plainly
what it expects. A decimal number is held as the sum of two floats, which is good for 31 digits.
"""

import math
from typing import Any

import numpy as np
from numba import float64
from numba.extending import intrinsic
from numpy.typing import NDArray

from engine.formats.entries import LONG, NEAR_ONE_FROM, NEAR_ONE_TO
from engine.jit import helper, kernel
from engine.model.model import MAX_LOG_ENTRY, Floats

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

FAILED = -1
# Within these powers of ten, neither float of a sum overflows or loses digits.
MAX_POWER = 250
_ZERO, _POINT, _PLUS, _MINUS, _HASH, _SPACE, _TAB, _FEED, _RETURN, _E, _CAPITAL_E = (
    b"0.+-# \t\n\reE"
)
# A float holds every whole number of this many digits.
_DIGITS = 15
# More than the relative error of a sum of two floats after the few operations below.
_ERROR = 1e-30


@intrinsic
def _fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, rounded once."""
    return float64(float64, float64, float64), lambda _, builder, __, terms: builder.fma(*terms)


@helper
def _is_space(byte: int) -> bool:
    return byte == _SPACE or _TAB <= byte <= _RETURN


@helper
def _is_digit(text: Bytes, at: int) -> bool:
    return at < text.size and _ZERO <= text[at] <= _ZERO + 9


@helper
def _ends_word(text: Bytes, at: int) -> bool:
    return at == text.size or _is_space(text[at]) or text[at] == _HASH


@helper
def _next_word(text: Bytes, at: int) -> int:
    in_comment = False
    while at < text.size and (in_comment or _ends_word(text, at)):
        in_comment = (in_comment or text[at] == _HASH) and text[at] not in (_FEED, _RETURN)
        at += 1
    return at


@helper
def _whole(text: Bytes, at: int) -> tuple[int, int]:
    """The next whole number, or `FAILED`, and the position after it."""
    start = at = _next_word(text, at)
    value = 0
    while _is_digit(text, at) and at - start < _DIGITS:
        value, at = 10 * value + (int(text[at]) - _ZERO), at + 1
    return (value if at > start and _ends_word(text, at) else FAILED), at


@helper
def _times(high: float, low: float, powers: Floats, power: int) -> tuple[float, float]:
    """(high + low) · 10^power. No plain product feeds a sum, so the compiler cannot fuse any."""
    first, second = powers[power + MAX_POWER, 0], powers[power + MAX_POWER, 1]
    product = _fma(high, first, 0.0)
    rest = _fma(high, second, _fma(low, first, _fma(high, first, -product)))
    total = product + rest
    return total, rest - (total - product)


@helper
def _entry(text: Bytes, start: int, end: int, powers: Floats, logs: bool) -> float:
    """The log that `entries` gives for this word, to the last bit, or NaN if that is not sure."""
    negative = text[start] == _MINUS
    at = start + (negative or text[start] == _PLUS)
    leading = trailing = significant = digits = power = 0
    has_point = False
    while at < end and (_is_digit(text, at) or (text[at] == _POINT and not has_point)):
        if text[at] == _POINT:
            has_point = True
        else:
            digit = int(text[at]) - _ZERO
            digits, power = digits + 1, power - has_point
            significant += significant > 0 or digit > 0
            if significant <= _DIGITS:
                leading = 10 * leading + digit
            elif significant <= 2 * _DIGITS:
                trailing = 10 * trailing + digit
        at += 1
    has_exponent = at < end and text[at] in (_E, _CAPITAL_E)
    if has_exponent and at + 1 < end:
        sign = -1 if text[at + 1] == _MINUS else 1
        first = at = at + 1 + (text[at + 1] in (_MINUS, _PLUS))
        exponent = 0
        while _is_digit(text, at) and at - first < _DIGITS:
            exponent, at = 10 * exponent + (int(text[at]) - _ZERO), at + 1
        power, digits = power + sign * exponent, digits * (at > first)
    if at < end or not digits or significant > 2 * _DIGITS or abs(power) > MAX_POWER:
        return math.nan
    if not significant:
        return (-0.0 if negative else 0.0) if logs else -math.inf
    high, low = _times(float(leading), 0.0, powers, max(significant - _DIGITS, 0))
    total = high + trailing
    high, low = _times(total, low + (trailing - (total - high)), powers, power)
    if high + (low + _ERROR * high) != high + (low - _ERROR * high):
        return math.nan
    if logs:
        return (-high if negative else high) if high <= MAX_LOG_ENTRY else math.nan
    if negative:
        return math.nan
    log = math.log(high)
    if end - start < LONG or has_exponent or not NEAR_ONE_FROM < high < NEAR_ONE_TO:
        return log
    excess = low / high
    return log + excess if log + (excess + _ERROR) == log + (excess - _ERROR) else math.nan


@kernel
def read_wholes(text: Bytes, at: int, values: Integers) -> int:
    for k in range(values.size):
        values[k], at = _whole(text, at)
        if values[k] == FAILED:
            return FAILED
    return at


@kernel
def read_scopes(
    text: Bytes,
    at: int,
    domains: Integers,
    ends: Integers,
    variables: Integers,
    children: Integers,
    sizes: Floats,
    last_seen_in: Integers,
) -> int:
    """Factor f gets `variables[ends[f - 1]:ends[f]]`, which leaves out those with one state."""
    count = 0
    for factor in range(ends.size):
        length, at = _whole(text, at)
        if length == FAILED:
            return FAILED
        children[factor], sizes[factor] = FAILED, 1.0
        for _ in range(length):
            v, at = _whole(text, at)
            if not 0 <= v < domains.size or last_seen_in[v] == factor or count == variables.size:
                return FAILED
            last_seen_in[v], children[factor], variables[count] = factor, v, v
            sizes[factor] *= domains[v]
            count += domains[v] > 1
        ends[factor] = count
    return at


@kernel
def find_new_shapes(states: Integers, ends: Integers, is_new: NDArray[np.bool_]) -> None:
    """Whether each factor's shape, `states[ends[f - 1]:ends[f]]`, differs from the one before."""
    before = start = 0
    for factor in range(ends.size):
        length = ends[factor] - start
        is_new[factor] = factor == 0 or length != start - before
        for k in range(0 if is_new[factor] else length):
            is_new[factor] |= states[start + k] != states[before + k]
        before, start = start, ends[factor]


@kernel
def read_tables(
    text: Bytes,
    at: int,
    sizes: Floats,
    powers: Floats,
    logs: bool,
    entries: Floats,
    unsure: NDArray[np.bool_],
) -> int:
    """Where `unsure` gets set, `entries` gets the position of the word and not its log."""
    k = 0
    for size in sizes:
        declared, at = _whole(text, at)
        if declared != size:
            return FAILED
        for _ in range(declared):
            start = at = _next_word(text, at)
            while not _ends_word(text, at):
                at += 1
            if at == start:
                return FAILED
            log = _entry(text, start, at, powers, logs)
            unsure[k] = math.isnan(log)
            entries[k] = start if unsure[k] else log
            k += 1
    return at
