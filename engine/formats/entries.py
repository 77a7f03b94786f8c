"""Table entries, from the words of a file to natural logs."""

import math
import sys
from collections.abc import Iterable

import numpy as np

from engine.errors import InputError
from engine.formats.tokens import Tokens
from engine.model.model import MAX_LOG_ENTRY, Floats

COMMA_HINT = "; write a decimal point, not a decimal comma"

_SMALLEST, _LARGEST = sys.float_info.min, sys.float_info.max


def read_entries(tokens: Tokens, words: Iterable[str], what: str, logs: bool = False) -> Floats:
    """The logs of `words`, which come from `tokens` one at a time. With `logs`, they are logs."""
    try:
        return np.fromiter(map(_log_as_written if logs else _log_of, words), np.float64)
    except _BadEntryError as error:
        word, cause = error.args
        tokens.refuse(f"{what} holds {word[:30]!r}, {cause}")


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
        return math.log(value)
    return _extreme_log(word) if word.strip("0.") else -math.inf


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
