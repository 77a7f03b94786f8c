"""Table entries, from the words of a file to natural logs and back.

Near 1, floats are too sparse for their logs to reach every float: exp and then log would change the
last bits of a log, and rounds amplify that. So such an entry is written with more digits than a
float holds, and the reader uses them. To other programs it is an ordinary number.
"""

import math
import sys
from collections.abc import Iterable
from decimal import Context, Decimal

import numpy as np

from engine.errors import InputError
from engine.formats.tokens import Tokens
from engine.model.model import MAX_LOG_ENTRY, Floats

COMMA_HINT = "; write a decimal point, not a decimal comma"

_SMALLEST, _LARGEST = sys.float_info.min, sys.float_info.max
# Beyond this, exp(log entry) is no longer a normal float.
_MAX_PLAIN_LOG = 708.0
# Outside of this range every log is that of some float.
NEAR_ONE_FROM, NEAR_ONE_TO = 0.125, 8.0
# Near 1, no float's shortest form is this long, and no entry that we write is longer than that.
LONG, _LONGEST = 21, 400
_CORRECTIONS = 20
_DIGITS = Context(prec=_LONGEST)


def read_entries(
    tokens: Tokens | None, words: Iterable[str], what: str, logs: bool = False
) -> Floats:
    """The logs of `words`, which come from `tokens` one at a time. With `logs`, they are logs.

    Without `tokens`, a refusal names no file and line.
    """
    try:
        return np.fromiter(map(_log_as_written if logs else _log_of, words), np.float64)
    except _BadEntryError as error:
        word, cause = error.args
        refusal = f"{what} holds {word[:30]!r}, {cause}"
        if tokens is None:
            raise InputError(f"{refusal}.") from None
        tokens.refuse(refusal)


def log_entry(word: str, logs: bool) -> float:
    """The log of one entry. Its refusal names no file."""
    return _log_as_written(word) if logs else _log_of(word)


def format_entry(log: float) -> str | None:
    """The text of the entry exp(`log`), or None if that is beyond the range of floats.

    It reads back as exactly `log`. But the library's `log` rounds imperfectly, so that no text
    gives about one log in two million. That one reads back as a neighbouring float.
    """
    if log == -math.inf:
        return "0.0"
    if abs(log) >= _MAX_PLAIN_LOG:
        return None
    if (found := math.log(value := math.exp(log))) == log:
        return repr(value)
    decimals = LONG - 2 + max(0, -math.floor(math.log10(abs(log))))
    entry = Decimal(value)
    for attempt in range(_CORRECTIONS):
        # Whole corrections could jump to and fro over `log`, so later ones are smaller.
        entry = _DIGITS.fma(entry, _DIGITS.divide(Decimal(log - found), attempt + 1), entry)
        if (found := _log_of(word := f"{entry:.{decimals}f}")) == log:
            break
    return word


class _BadEntryError(InputError):
    """A word, and why it is no entry."""


def _number(word: str) -> float:
    try:
        # Python alone reads 1_000.
        return float(word.replace("_", "?"))
    except ValueError:
        hint = f"{COMMA_HINT}, and spaces between entries" * ("," in word)
        raise _BadEntryError(word, f"which is not a number{hint}") from None


def _log_as_written(word: str) -> float:
    value = _number(word)
    if abs(value) <= MAX_LOG_ENTRY or value == -math.inf:
        return value
    raise _BadEntryError(word, f"but a log is -inf or lies within ±{MAX_LOG_ENTRY:g}")


def _log_of(word: str) -> float:
    if _SMALLEST <= (value := _number(word)) <= _LARGEST:
        if len(word) < LONG or not NEAR_ONE_FROM < value < NEAR_ONE_TO:
            return math.log(value)
        return math.log(value) + _excess(word, value)
    return _extreme_log(word) if word.strip("0.") else -math.inf


def _excess(word: str, value: float) -> float:
    """The relative error between the decimal number `word` and `value`, its nearest float."""
    whole, _, fraction = word.partition(".")
    if len(word) > _LONGEST or not fraction.isdecimal():
        return 0.0
    numerator, denominator = value.as_integer_ratio()
    scaled: int = numerator * 10 ** len(fraction)
    return (int(whole + fraction) * denominator - scaled) / scaled


def _extreme_log(word: str) -> float:
    """The log of an entry that is no normal positive float, so that 1e-400 is not read as zero."""
    mantissa, _, exponent = word.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("+-").partition(".")
    if not (whole + fraction).isdecimal() or len(exponent) > 20:
        raise _BadEntryError(word, "which is not a finite number")
    digits = (whole + fraction).lstrip("0")
    if not digits or not (leading := float(f"0.{digits}")):
        return -math.inf
    if word.startswith("-"):
        raise _BadEntryError(
            word, "a negative entry; a UAI file of natural logs needs the extension .LG"
        )
    return math.log(leading) + (int(exponent or 0) + len(digits) - len(fraction)) * math.log(10)
