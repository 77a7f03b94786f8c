"""The JSON part of a run file: everything but the tables.

Settings and steps are written field by field, under the fields' names. So a new field with a
default needs no change here, and older files go on opening. Its default must mean what runs did
before the field existed. Renaming a field or changing its meaning takes a new format version:
add a function to `_MIGRATIONS`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from engine.errors import InputError
from engine.model.grid import Grid
from engine.model.model import Scope
from engine.run.settings import Settings
from engine.run.steps import Candidate, Kind, Step
from engine.runfile.contents import AutoFindings, Runs


@dataclass(frozen=True)
class ModelRecord:
    domains: tuple[int, ...]
    scopes: tuple[Scope, ...]
    names: tuple[str, ...]
    state_names: tuple[tuple[str, ...], ...]
    evidence: tuple[tuple[int, int], ...]
    grid: Grid | None
    positions: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class RunRecord:
    name: str
    settings: Settings
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Record:
    title: str
    exact: float | None
    model: ModelRecord
    runs: tuple[RunRecord, ...]
    interval: tuple[float, float] | None = None
    auto: AutoFindings | None = None


class _RunKeys(msgspec.Struct):
    settings: dict[str, msgspec.Raw]


class _Keys(msgspec.Struct):
    runs: list[_RunKeys]


def encode(runs: Runs) -> bytes:
    """One line of strict JSON, with infinities as the strings "inf" and "-inf"."""
    model = runs.model
    outline = ModelRecord(
        model.domains,
        tuple(factor.scope for factor in model.factors),
        model.names,
        model.state_names,
        tuple(model.evidence.items()),
        model.known_grid,
        model.positions,
    )
    recorded = tuple(RunRecord(name, t.settings, tuple(t.steps)) for name, t in runs.traces.items())
    record = Record(runs.title, runs.exact, outline, recorded, runs.interval, runs.auto)
    try:
        return msgspec.json.encode(_plain(record))
    except (TypeError, ValueError) as error:
        raise InputError(f"These runs cannot be saved: {error}.") from None


def decode(line: bytes) -> Record:
    """The record, with every type checked. What its numbers mean is not checked."""
    known = {field.name for field in fields(Settings)}
    try:
        # An unknown field of a step only tells more. An unknown setting may change the replay.
        for run in msgspec.json.decode(line, type=_Keys).runs:
            if unknown := run.settings.keys() - known:
                raise InputError(
                    f"It has the setting {min(unknown)[:60]!r}, which needs a newer Bucketscope."
                )
        return msgspec.json.decode(line, type=Record, strict=False)
    except InputError:
        raise
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"It is damaged, or needs a newer Bucketscope: {error!s:.300}") from None


def _plain(value: Any) -> Any:
    """`value` as JSON's types.

    A step leaves out fields at their defaults. Settings keep all, since their defaults may change.
    """
    if isinstance(value, int | str | None):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, Candidate) and not value.numbers:
        value = (value.move, value.score, value.obstacle)
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if is_dataclass(value):
        return {
            field.name: _plain(held)
            for field in fields(value)
            if (held := getattr(value, field.name)) != field.default or not isinstance(value, Step)
        }
    return value


def _record_compaction(run: RunRecord) -> RunRecord:
    """Version 1 showed compaction only as a round at which the memory falls."""
    later = (
        replace(step, compacted=True)
        if step.kind is Kind.ROUND and step.memory < before.memory
        else step
        for before, step in pairwise(run.steps)
    )
    return replace(run, steps=(*run.steps[:1], *later))


# The entry at k takes a run from version k + 1 to the next.
_MIGRATIONS: tuple[Callable[[RunRecord], RunRecord], ...] = (_record_compaction,)
VERSION = len(_MIGRATIONS) + 1


def migrated(record: Record, version: int) -> Record:
    """`record`, which a file of format `version` held, as the present version would hold it."""
    for migration in _MIGRATIONS[version - 1 :]:
        record = replace(record, runs=tuple(map(migration, record.runs)))
    return record
