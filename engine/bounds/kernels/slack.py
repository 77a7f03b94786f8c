"""What splitting a bucket costs, estimated from the regions' beliefs.

A job names regions by where their beliefs start and by their scopes. Scopes lie in one array,
each after its length.
"""

import math
from typing import NamedTuple

from engine.bounds.kernels.elementary import exp, log
from engine.bounds.kernels.jit import helper, index, kernel
from engine.bounds.kernels.records import Floats, Rows

# Added to beliefs, so that zeros give large scores and not infinite ones.
_FLOOR = 1e-60
_IN_A, _IN_B, _IN_UNION = 1, 2, 4


class Work(NamedTuple):
    """`marks` has a cleared cell per variable. The others' rows hold the largest table."""

    marks: Rows
    maps: Rows
    tables: Floats


@helper
def _map(
    scopes: Rows, at: int, domains: Rows, marks: Rows, keep: int, out: Rows
) -> tuple[int, int]:
    """Map a table's columns to those over its variables marked `keep`. Returns both counts."""
    out[0], columns, kept = 0, index(1), index(1)
    for k in range(at + scopes[at], at + 1, -1):
        states = index(domains[scopes[k]])
        stride = kept if marks[scopes[k]] & keep == keep else index(0)
        for x in range(index(1), states):
            for j in range(columns):
                out[x * columns + j] = out[j] + x * stride
        columns, kept = columns * states, kept * states if stride else kept
    return columns, kept


@helper
def _mark(scopes: Rows, at: int, marks: Rows, bit: int) -> None:
    for k in range(at + 1, at + 1 + scopes[at]):
        marks[scopes[k]] ^= bit


@helper
def _project(
    beliefs: Floats,
    at: int,
    states: int,
    counts: tuple[int, int],
    to: Rows,
    logs: Floats,
    p: Floats,
) -> None:
    """Sum a belief down along `to`, and split it into ln b(x | column) and the columns' `p`."""
    columns, kept = counts
    for i in range(states * kept):
        logs[i] = _FLOOR
    for j in range(kept):
        p[j] = 0.0
    for x in range(states):
        for j in range(columns):
            logs[x * kept + to[j]] += beliefs[index(at) + x * columns + j]
        for j in range(kept):
            p[j] += logs[x * kept + j]
    for x in range(states):
        for j in range(kept):
            logs[x * kept + j] = log(logs[x * kept + j] / p[j])


@kernel
def pair_slacks(
    beliefs: Floats,
    jobs: Rows,
    weights: Floats,
    scopes: Rows,
    domains: Rows,
    work: Work,
    out: Floats,
) -> None:
    """The mean of m_a + m_b − m_ab, with both regions summed down to what a third scope holds.

    A job is the two tables, then the three scopes. The columns of the third are weighted by
    b_a · b_b / b_shared.
    """
    marks, to_a, to_b, to_shared = work.marks, work.maps[0], work.maps[1], work.maps[2]
    log_a, log_b, p_a, p_b = work.tables[0], work.tables[1], work.tables[2], work.tables[3]
    shared, peaks, sums = work.tables[4], work.tables[5], work.tables[6]
    for n in range(len(jobs)):
        job = jobs[n]
        for k in range(3):
            _mark(scopes, job[2 + k], marks, 1 << k)
        states = index(domains[scopes[job[2] + 1]])
        for k in range(2):
            counts = _map(scopes, job[2 + k], domains, marks, _IN_UNION, to_a)
            _project(beliefs, job[k], states, counts, to_a, work.tables[k], work.tables[2 + k])
        columns, count_a = _map(scopes, job[4], domains, marks, _IN_A, to_a)
        _, count_b = _map(scopes, job[4], domains, marks, _IN_B, to_b)
        _, count_shared = _map(scopes, job[4], domains, marks, _IN_A | _IN_B, to_shared)
        for k in range(3):
            _mark(scopes, job[2 + k], marks, 1 << k)
        weight = weights[n, 0] + weights[n, 1]
        share_a, share_b = weights[n, 0] / weight, weights[n, 1] / weight
        for j in range(count_shared):
            shared[j] = 0.0
        for j in range(columns):
            shared[to_shared[j]] += p_a[to_a[j]]
            peaks[j], sums[j] = -math.inf, 0.0
        for adding in range(2):
            for x in range(states):
                for j in range(columns):
                    term = share_a * log_a[x * count_a + to_a[j]]
                    term += share_b * log_b[x * count_b + to_b[j]]
                    if adding:
                        sums[j] += exp(max(term - peaks[j], -100.0))
                    else:
                        peaks[j] = max(peaks[j], term)
        total = mass = 0.0
        for j in range(columns):
            p = p_a[to_a[j]] / shared[to_shared[j]] * p_b[to_b[j]]
            total, mass = total + p * (peaks[j] + log(sums[j])), mass + p
        out[n] = -weight * total / mass


@kernel
def influences(
    beliefs: Floats, jobs: Rows, scopes: Rows, domains: Rows, work: Work, out: Floats
) -> None:
    """How much each variable v of a region tells about its bucket's: I(x; v | rest) + I(x; v) / 2.

    A job is a table and its scope. `out` runs parallel to `scopes`.
    """
    marks = work.marks
    for n in range(len(jobs)):
        table, at = jobs[n, 0], jobs[n, 1]
        alone = _entropy(beliefs, table, scopes, at, domains, work)
        _mark(scopes, at, marks, 1)
        given_all = _entropy(beliefs, table, scopes, at, domains, work)
        for k in range(at + 2, at + 1 + scopes[at]):
            marks[scopes[k]] = 0
            out[k] = _entropy(beliefs, table, scopes, at, domains, work) - given_all
            marks[scopes[k]] = 1
        _mark(scopes, at, marks, 1)
        for k in range(at + 2, at + 1 + scopes[at]):
            marks[scopes[k]] = 1
            out[k] += 0.5 * (alone - _entropy(beliefs, table, scopes, at, domains, work))
            marks[scopes[k]] = 0


@kernel
def _entropy(
    beliefs: Floats, table: int, scopes: Rows, at: int, domains: Rows, work: Work
) -> float:
    """H(x | the marked variables)."""
    to, logs, p = work.maps[0], work.tables[0], work.tables[1]
    states, counts = index(domains[scopes[at + 1]]), _map(scopes, at, domains, work.marks, 1, to)
    _project(beliefs, table, states, counts, to, logs, p)
    entropy = 0.0
    for x in range(states):
        for j in range(counts[1]):
            entropy -= p[j] * exp(logs[x * counts[1] + j]) * logs[x * counts[1] + j]
    return entropy
