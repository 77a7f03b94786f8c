"""Estimates from the regions' beliefs, for scoring moves.

Regions are given by id.
"""

import math
from typing import NamedTuple

from engine.bounds.kernels.passes import assemble
from engine.bounds.kernels.records import ROW, Floats, Numbers, Rows, Wiring
from engine.bounds.kernels.vector_math import exp, log
from engine.jit import helper, index, kernel, large_helper, steady_kernel
from engine.structure.flat_scopes import FlatScopes

# Added to beliefs, so that they can be divided by.
_FLOOR = 1e-60
# A zero counts as this many nats down, so that it gives a large score and not an infinite one.
_ZERO_DEPTH = 30.0
_IN_A, _IN_B, _IN_UNION = 1, 2, 4
_SCALINGS = 10


class Work(NamedTuple):
    """`marks` has a cleared cell per variable. The others' rows hold the largest table."""

    marks: Rows
    maps: Rows
    tables: Floats


@helper
def _map(scopes: FlatScopes, r: int, marks: Rows, keep: int, out: Rows) -> tuple[int, int]:
    """Map a table's columns to those over its variables marked `keep`. Returns both counts."""
    out[0], columns, kept = 0, index(1), index(1)
    for k in range(scopes.starts[r + 1] - 1, scopes.starts[r], -1):
        states = index(scopes.domains[scopes.variables[k]])
        stride = kept if marks[scopes.variables[k]] & keep == keep else index(0)
        for x in range(index(1), states):
            for j in range(columns):
                out[x * columns + j] = out[j] + x * stride
        columns, kept = columns * states, kept * states if stride else kept
    return columns, kept


@helper
def _mark(scopes: FlatScopes, r: int, marks: Rows, bit: int) -> None:
    for k in range(scopes.starts[r], scopes.starts[r + 1]):
        marks[scopes.variables[k]] ^= bit


@large_helper
def _project(
    wiring: Wiring, numbers: Numbers, row: int, kept: int, work: Work, out: Floats, p: Floats
) -> None:
    """w · ln b(x | column) and b(column), for a region summed down along the first map.

    They come from ψ − m and not from the beliefs, which underflow at small weights.
    """
    region, to, logs, sums = wiring.regions[row], work.maps[0], work.tables[4], work.tables[5]
    weight, width = numbers.parameters[region.weight], region.width
    assemble(wiring, numbers, region, logs, index(0))
    for j in range(kept):
        p[j] = 0.0
    for j in range(width):
        p[to[j]] += numbers.returns[region.message + j] + _FLOOR
    for i in range(region.states * kept):
        out[i], sums[i] = -math.inf, 0.0
    for x in range(region.states):
        for j in range(width):
            gap = (logs[x * width + j] - numbers.messages[region.message + j]) / weight
            gap = gap if gap > -math.inf else -_ZERO_DEPTH / abs(weight)
            logs[x * width + j] = min(gap, 0.0)
            out[x * kept + to[j]] = max(out[x * kept + to[j]], logs[x * width + j])
    for x in range(region.states if kept < width else index(0)):
        for j in range(width):
            term = exp(max(logs[x * width + j] - out[x * kept + to[j]], -100.0))
            sums[x * kept + to[j]] += (numbers.returns[region.message + j] + _FLOOR) * term
        for j in range(kept):
            out[x * kept + j] += log(sums[x * kept + j] / p[j])
    for i in range(region.states * kept):
        out[i] *= weight


@kernel
def pair_slacks(
    wiring: Wiring,
    numbers: Numbers,
    places: Rows,
    scopes: FlatScopes,
    pairs: Rows,
    thirds: FlatScopes,
    work: Work,
    out: Floats,
) -> None:
    """The mean of m_a + m_b − m_ab, with both regions summed down to what a third scope holds.

    The columns of the third are weighted by b_a · b_b / b_shared.
    """
    marks, to_a, to_b, to_shared = work.marks, work.maps[0], work.maps[1], work.maps[2]
    of_a, of_b, p_a, p_b = work.tables[0], work.tables[1], work.tables[2], work.tables[3]
    shared, peaks, sums = work.tables[4], work.tables[5], work.tables[6]
    for n in range(len(pairs)):
        pair, weight = pairs[n], 0.0
        _mark(thirds, n, marks, _IN_UNION)
        for k in range(2):
            _mark(scopes, pair[k], marks, 1 << k)
            row, (_, kept) = places[pair[k], ROW], _map(scopes, pair[k], marks, _IN_UNION, to_a)
            _project(wiring, numbers, row, kept, work, work.tables[k], work.tables[2 + k])
            weight += numbers.parameters[wiring.regions[row].weight]
        columns, count_a = _map(thirds, n, marks, _IN_A, to_a)
        _, count_b = _map(thirds, n, marks, _IN_B, to_b)
        _, count_shared = _map(thirds, n, marks, _IN_A | _IN_B, to_shared)
        _mark(thirds, n, marks, _IN_UNION)
        for k in range(2):
            _mark(scopes, pair[k], marks, 1 << k)
        for j in range(count_shared):
            shared[j] = 0.0
        for j in range(columns):
            shared[to_shared[j]] += p_a[to_a[j]]
            peaks[j], sums[j] = -math.inf, 0.0
        for adding in range(2):
            for x in range(wiring.regions[places[pair[0], ROW]].states):
                for j in range(columns):
                    term = (of_a[x * count_a + to_a[j]] + of_b[x * count_b + to_b[j]]) / weight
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
    wiring: Wiring,
    numbers: Numbers,
    places: Rows,
    scopes: FlatScopes,
    regions: Rows,
    work: Work,
    out: Floats,
) -> None:
    """How much each variable v of a region tells about its bucket's: I(x; v | rest) + I(x; v) / 2.

    `out` has a row for each region, and a column for each of its axes.
    """
    marks, beliefs = work.marks, numbers.beliefs
    for n in range(len(regions)):
        r = regions[n]
        table, start = wiring.regions[places[r, ROW]].table, scopes.starts[r]
        # First each variable alone is marked, then all but each.
        for share in (-0.5, 1.0):
            before = _entropy(beliefs, table, scopes, r, work)
            for k in range(start + 1, scopes.starts[r + 1]):
                marks[scopes.variables[k]] ^= 1
                out[n, k - start] += share * (_entropy(beliefs, table, scopes, r, work) - before)
                marks[scopes.variables[k]] ^= 1
            _mark(scopes, r, marks, 1)


@large_helper
def _entropy(beliefs: Floats, table: int, scopes: FlatScopes, r: int, work: Work) -> float:
    """H(x | the marked variables)."""
    to, joint, p = work.maps[0], work.tables[0], work.tables[1]
    columns, kept = _map(scopes, r, work.marks, 1, to)
    entropy = 0.0
    for j in range(kept):
        p[j] = 0.0
    for x in range(index(scopes.domains[scopes.variables[scopes.starts[r]]])):
        for j in range(kept):
            joint[j] = _FLOOR
        for j in range(columns):
            joint[to[j]] += beliefs[table + x * columns + j]
        for j in range(kept):
            p[j] += joint[j]
            entropy -= joint[j] * log(joint[j])
    for j in range(kept):
        entropy += p[j] * log(p[j])
    return entropy


@steady_kernel
def belief_at_weight_one(
    wiring: Wiring, numbers: Numbers, row: int, marginal: Floats, sums: Floats, out: Floats
) -> None:
    """exp(ψ), scaled in turn to the parent's belief by column and to `marginal` by row."""
    region = wiring.regions[row]
    states, width = region.states, region.width
    assemble(wiring, numbers, region, out, index(0))
    for j in range(width):
        peak = -math.inf
        for x in range(states):
            out[x * width + j] = out[x * width + j] if out[x * width + j] < math.inf else -math.inf
            peak = max(peak, out[x * width + j])
        for x in range(states):
            entry = out[x * width + j]
            out[x * width + j] = exp(max(entry - peak, -200.0)) if entry > -math.inf else 0.0
    for turn in range(_SCALINGS):
        for j in range(width):
            sums[j] = 1e-200
        for x in range(states):
            total = 1e-12
            for j in range(width if turn else index(0)):
                total += out[x * width + j]
            factor = (marginal[x] + 1e-12) / total if turn else 1.0
            for j in range(width):
                out[x * width + j] *= factor
                sums[j] += out[x * width + j]
        for x in range(states):
            for j in range(width):
                out[x * width + j] *= numbers.returns[region.message + j] / sums[j]
