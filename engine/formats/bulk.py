"""Reading the numbers of a large UAI file all at once.

It gives exactly what `tables.TableReader` gives word by word, or else nothing. So that reader alone
decides what is refused and words the refusal.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numba
import numpy as np

from engine.errors import InputError
from engine.formats.entries import log_entry
from engine.formats.number_kernels import (
    FAILED,
    MAX_POWER,
    Bytes,
    Integers,
    find_new_shapes,
    read_scopes,
    read_tables,
    read_wholes,
)
from engine.formats.tables import Contents
from engine.model.limits import MAX_ENTRIES, MAX_FACTORS, MAX_STATES, MAX_VARIABLES
from engine.model.model import Floats, PackedFactors

# A shorter text is read word by word in less time than the kernels take to load.
LEAST_CHARACTERS = 1_000_000
_WORD = re.compile(r"[^\t-\r #]+")


class _NotPlainError(Exception):
    """The text has a fault, or a form that only the reader of words knows."""


def read_in_bulk(text: str, start: int, logs: bool) -> Contents | None:
    """The domains, scopes and tables that follow the header, which ends at `start`."""
    if len(text) < LEAST_CHARACTERS or numba.config.DISABLE_JIT:
        return None
    try:
        return _read(text, start, logs)
    except (_NotPlainError, InputError):
        return None


def _read(text: str, start: int, logs: bool) -> Contents:
    # One byte stands for each character, so that positions are the same in both.
    data = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    count, at = _count(data, start, MAX_VARIABLES)
    at = _checked(read_wholes(data, at, domains := np.empty(count, np.int64)))
    _require(domains.all() and domains.sum(dtype=np.float64) <= MAX_STATES)
    count, scopes_start = _count(data, at, MAX_FACTORS)
    # A table has more entries than variables, and each of either takes two characters or more.
    variables = np.empty(min(data.size // 4, MAX_ENTRIES), np.int64)
    ends, children, sizes = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    seen = np.full(domains.size, FAILED)
    at = _checked(read_scopes(data, scopes_start, domains, ends, variables, children, sizes, seen))
    _require(sizes.max(initial=0) <= MAX_ENTRIES and sizes.sum() <= min(MAX_ENTRIES, data.size))
    variables = variables[: ends.max(initial=0)].copy()
    entries, unsure = np.empty(int(sizes.sum())), np.empty(int(sizes.sum()), np.bool_)
    end = _checked(read_tables(data, at, sizes, _powers_of_ten(), logs, entries, unsure))
    for k in np.flatnonzero(unsure):
        word = _WORD.match(text, int(entries[k]))
        assert word is not None
        entries[k] = log_entry(word[0], logs)
    states = tuple(domains.tolist())
    scopes, shapes = _scopes(variables, ends, domains.size), _shapes(domains[variables], ends)
    return Contents(
        states,
        PackedFactors.of(states, scopes, shapes, entries),
        [None if child == FAILED else child for child in children.tolist()],
        slice(scopes_start, at),
        end,
    )


def _scopes(variables: Integers, ends: Integers, count: int) -> list[tuple[int, ...]]:
    """All scopes share one `int` object for each variable, which halves their memory."""
    flat, stops = tuple(np.arange(count).astype(object)[variables].tolist()), ends.tolist()
    return [flat[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def _shapes(states: Integers, ends: Integers) -> Iterator[tuple[tuple[int, ...], int]]:
    """The tables' shapes, each with the number of consecutive tables that have it."""
    find_new_shapes(states, ends, is_new := np.empty(ends.size, np.bool_))
    firsts, flat = np.flatnonzero(is_new), tuple(states.tolist())
    columns = (np.append(0, ends)[firsts], ends[firsts], np.diff(firsts, append=ends.size))
    runs = zip(*(column.tolist() for column in columns), strict=True)
    return ((flat[start:stop], count) for start, stop, count in runs)


def _count(data: Bytes, at: int, most: int) -> tuple[int, int]:
    at = _checked(read_wholes(data, at, count := np.empty(1, np.int64)))
    _require(count[0] <= most)
    return int(count[0]), at


def _checked(position: int) -> int:
    _require(position != FAILED)
    return position


def _require(condition: object) -> None:
    if not condition:
        raise _NotPlainError


@cache
def _powers_of_ten() -> Floats:
    """Each power as its nearest float, and the rest."""
    exact = (Fraction(10) ** power for power in range(-MAX_POWER, MAX_POWER + 1))
    return np.array([(float(each), float(each - Fraction(float(each)))) for each in exact])
