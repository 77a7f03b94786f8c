"""A damaged or hostile file gives our own error, or else runs that are safe to replay."""

import copy
import gzip
import pickle
import random
import tracemalloc
from functools import cache, reduce
from operator import getitem

import numpy as np
import pytest

from engine import (
    InputError,
    LimitError,
    from_arrays,
    record,
    run_steps,
    runs_from_bytes,
    runs_to_bytes,
)
from engine.runfile import packing
from tests.engine.runfile.samples import closed, opened, varied_runs
from tests.engine.validity import violations

STRANGERS = [None, -1, 0, 1, 2, 5, 10**12, 10**30, 0.5, "nan", "inf", "join", "", [], [0], {}, True]
START = ("runs", 0, "steps", 0)


@cache
def whole():
    return runs_to_bytes(varied_runs())


def edited(path, value):
    header, content, tables = opened(whole())
    reduce(getitem, path[:-1], content)[path[-1]] = value
    return closed(header, content, tables)


def paths(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths(value[key], (*path, key))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"MARKOV 1",
        gzip.compress(b"MARKOV\n1\n", mtime=0),
        gzip.compress(b"[" * 900, mtime=0),
        pickle.dumps([1]),
    ],
)
def test_other_files_are_named_as_such(data):
    with pytest.raises(InputError, match=r"Cannot open a\.run.*no run file"):
        runs_from_bytes(data, "a.run")


@pytest.mark.slow
def test_every_cut_and_flipped_bit_is_noticed():
    data, dice = whole(), random.Random(0)
    for at in [*dice.sample(range(10, len(data) - 12), 40), *range(len(data) - 8, len(data))]:
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]):
            with pytest.raises(InputError):
                runs_from_bytes(damaged)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("model", "domains", 0), 10**12, "states"),
        (("model", "scopes", 0), [0] * 30, "table entries"),
        (("model", "scopes", 0), [-1], "scope"),
        (("model", "evidence", 0), [8, 3], "no state 3"),
        (("model", "grid", "cells", 0), [9, 9], "grid"),
        (("model", "names", 0), "x" * 1001, "1,000 characters"),
        (("runs",), [], "must be a run"),
        (("runs", 1, "name"), "first", "two of one name"),
        (("runs", 0, "settings", "final_rounds"), 10**9, "rounds"),
        (("runs", 0, "steps", 1, "kind"), "join", "starts twice"),
        (("runs", 0, "steps", 1, "lower"), "nan", "not a number"),
        ((*START, "order", "variables", 0), 1, "order"),
        ((*START, "assignment", 0), 3, "assignment"),
        ((*START, "assignment"), [0], "assignment"),
        ((*START, "change", "added", 0, 0), 7, "numbered"),
        ((*START, "change", "added", 0, 1), [1, 0], "elimination order"),
        ((*START, "change", "added", 0, 2), 0, "parent"),
        ((*START, "change", "added", 0, 2), None, "nowhere"),
        ((*START, "change", "added"), [], "empty"),
    ],
)
def test_each_fault_is_named(path, value, message):
    with pytest.raises(InputError, match=message):
        runs_from_bytes(edited(path, value))


@pytest.mark.slow
def test_random_edits_are_refused_or_leave_valid_graphs_that_replay():
    dice, (header, content, tables) = random.Random(1), opened(whole())
    places, accepted = list(paths(content)), 0
    moves = [p for p in places if "change" in p and p[3] > 0]
    for _ in range(250):
        changed, path = copy.deepcopy(content), dice.choice(dice.choice((places, moves)))
        holder = reduce(getitem, path[:-1], changed)
        if dice.random() < 0.2:
            del holder[path[-1]]
        else:
            holder[path[-1]] = dice.choice(dice.choice((STRANGERS, range(25))))
        try:
            runs = runs_from_bytes(closed(header, changed, tables))
        except InputError:
            continue
        accepted += 1
        for trace in runs.traces.values():
            graph = trace.state_at(-1).graph
            assert list(violations(trace.settings.working_model(trace.model), graph, 9)) == [], path
    assert 5 < accepted < 125


def with_first_regions(variables, scopes):
    """A run of independent variables, whose first graph has `scopes` and all their tails."""
    model = from_arrays([((v,), np.ones(2)) for v in range(variables)])
    header, content, tables = opened(runs_to_bytes(record(model, order="row-by-row")))
    tails = {scope[at:]: None for scope in scopes for at in range(len(scope))}
    ids = {scope: rank for rank, scope in enumerate(tails)}
    (run,) = content["runs"]
    run["settings"]["memory"] = 10**18
    run["steps"][0]["change"]["added"] = [
        [r, scope, ids.get(scope[1:])] for scope, r in ids.items()
    ]
    return closed(header, content, tables)


def test_a_small_file_cannot_ask_for_a_huge_replay():
    with pytest.raises(LimitError, match=r"replay needs at least .* TB"):
        runs_from_bytes(with_first_regions(40, [tuple(range(40))]))


def test_the_memory_setting_is_held_to_the_readers():
    data = edited(("runs", 0, "settings", "memory"), 10**15)
    assert runs_from_bytes(data).traces["first"].settings.memory == 10**9
    assert runs_from_bytes(data, memory=10**15).traces["first"].settings.memory == 10**15
    with pytest.raises(LimitError, match="memory limit of 1 KB"):
        runs_from_bytes(data, memory=1000)


@pytest.mark.parametrize("filler", [b" ", b"[],"])
def test_a_gzip_bomb_is_not_unpacked(filler, monkeypatch):
    monkeypatch.setattr(packing, "MAX_RECORD_BYTES", 10**6)
    header = gzip.compress(b'{"format":"bucketscope-run","version":1}\n')
    bomb = header + gzip.compress(filler * 10**6) * 2000
    tracemalloc.start()
    with pytest.raises(LimitError, match="too large"):
        runs_from_bytes(bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**7


def test_nothing_may_follow_the_tables_or_nest_without_end():
    with pytest.raises(InputError, match="follows its tables"):
        runs_from_bytes(whole() + gzip.compress(b"x"))
    header, _ = gzip.decompress(whole()).split(b"\n", 1)
    with pytest.raises(InputError, match="damaged"):
        runs_from_bytes(gzip.compress(header + b'\n{"later":' + b"[" * 10**6))


def test_an_unknown_order_opens_as_a_name_and_is_never_read_as_a_file():
    """A run may name a plug-in that is not loaded. Its steps have the order itself."""
    header, content, tables = opened(whole())
    content["runs"][0]["settings"]["order"] = "/etc/passwd"
    trace, *_ = runs_from_bytes(closed(header, content, tables)).traces.values()
    with pytest.raises(InputError, match="There is no order '/etc/passwd'"):
        next(run_steps(trace.model, trace.settings))
