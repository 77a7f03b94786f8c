"""Greedy elimination orders.

Eliminating a variable joins all its neighbours. The edges that this adds are its *fill*, in which
an edge weighs `size[a] * size[b]`. Fills are kept up to date edge by edge.
"""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.jit import helper, kernel, large_helper
from engine.model.model import Model

_Array = NDArray[Any]

# No table over this many variables will ever exist, so further fill is not worth its cubic cost.
_HOPELESS_DEGREE = 100
_EMPTY, _GONE = -1, 2**63 - 1
_FIRST_LEVEL = 3
# Up to this level, a variable that gains edges has its neighbours marked, which spares look-ups.
_MOST_MARKED_LEVEL = 9
# Added to the score of a maximised variable, so that all summed ones go before it.
_LATE = 2**61
# Added to that of a variable that must wait for a child.
_WAITING = 2**60

# A variable's neighbours are a hash table of 2^`level` slots from `start`, of which `used` are
# taken. Those that are eliminated stay there until it is rebuilt. `around` sums their sizes.
_FIELDS = (
    "start",
    "level",
    "used",
    "degree",
    "states",
    "around",
    "fill_in",
    "stale",
    "late",
    "children",
)
_VARIABLE = np.dtype((np.record, [(name, np.int64) for name in _FIELDS]))


class _Graph(NamedTuple):
    """Fresh `slots` begin at `unused[0]`, and `unused[level]` heads a list of freed tables.

    `stale` counts, then lists, the variables whose score has changed. `bracket` is a knockout
    tournament of the variables by `scores`, then `ties`, and its winner stands at index 1. Variable
    v's `parents` lie from `first_parent[v]` to `first_parent[v + 1]`. A live variable's
    mark is one of its neighbours or `_EMPTY`, and one more mark at the end serves empty slots.
    """

    variables: _Array
    slots: _Array
    unused: _Array
    stale: _Array
    scores: _Array
    ties: _Array
    bracket: _Array
    first_parent: _Array
    parents: _Array
    marks: _Array


class Greedy:
    """Greedy orders of one model, in which each variable goes before its `parents`, if given."""

    def __init__(self, model: Model, parents: Mapping[int, list[int]] | None = None) -> None:
        listed = sorted((parents or {}).items())
        children = [v for v, own in listed for _ in own]
        self._parents = np.array([u for _, own in listed for u in own], np.int64)
        self._first_parent = np.searchsorted(children, np.arange(len(model.domains) + 1))
        scopes = [f.scope for f in model.conditioned if len(f.scope) > 1]
        self._ends = np.cumsum([0, *map(len, scopes)])
        members = chain(chain.from_iterable(scopes), range(_HOPELESS_DEGREE))
        self._members, self._free = np.fromiter(members, np.int64), np.array(model.free, np.int64)
        self._domains = np.array(model.domains, np.float64)
        self._maximised = np.fromiter(model.maximised, np.int64)

    def order(self, by_fill: bool, size: ArrayLike, ties: _Array) -> tuple[list[int], float]:
        """The free variables, least fill or least degree first, and between equals by `ties`.

        Also the entries of exact elimination's tables along them, or infinity if it is hopeless.
        """
        count, members = len(self._domains), self._members
        order, room = np.empty(len(self._free), np.int64), 32 * (count + len(members))
        while True:
            variables, scores = np.zeros(count, _VARIABLE), np.full(count, _GONE)
            variables["start"] = np.arange(count) << _FIRST_LEVEL
            variables["level"], variables["states"] = _FIRST_LEVEL, size
            scores[self._free], variables["late"][self._maximised] = 0, _LATE
            slots, unused = np.empty(room, np.int32), np.full(64, _EMPTY)
            unused[0] = count << _FIRST_LEVEL
            slots[: unused[0]] = _EMPTY
            stale, bracket = np.zeros(count + 1, np.int64), np.tile(np.arange(count), 2)
            variables["children"] = np.bincount(self._parents, minlength=count)
            family = self._first_parent, self._parents
            marks = np.full(count + 1, _EMPTY, np.int32)
            graph = _Graph(variables, slots, unused, stale, scores, ties, bracket, *family, marks)
            entries = _eliminate_all(graph, self._ends, members, self._domains, by_fill, order)
            if entries >= 0:
                return list(order.tolist()), entries
            room *= 2


@helper
def _slot(graph: _Graph, v: int, u: int) -> int:
    """Where `u` is among the neighbours of `v`, or else where it would go."""
    start, level = graph.variables[v].start, graph.variables[v].level
    at = (np.int64(u) * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - level)
    while graph.slots[start + at] != u and graph.slots[start + at] != _EMPTY:
        at = (at + 1) & ((1 << level) - 1)
    return start + at


@helper
def _adjacent(graph: _Graph, v: int, u: int) -> bool:
    return graph.slots[_slot(graph, v, u)] == u


@helper
def _is_live(graph: _Graph, u: int) -> bool:
    return u != _EMPTY and graph.scores[u] != _GONE


@helper
def _free(graph: _Graph, start: int, level: int) -> None:
    graph.slots[start], graph.unused[level] = graph.unused[level], start


@helper
def _make_room(graph: _Graph, v: int) -> bool:
    """Rebuild a table that is half full. False if the slots have run out."""
    variable, level = graph.variables[v], _FIRST_LEVEL
    old, old_level = variable.start, variable.level
    if 2 * variable.used < 1 << old_level:
        return True
    while 1 << level < 3 * variable.degree:
        level += 1
    start = graph.unused[level]
    if start != _EMPTY:
        graph.unused[level] = graph.slots[start]
    else:
        start = graph.unused[0]
        graph.unused[0] += 1 << level
        if graph.unused[0] > len(graph.slots):
            return False
    for at in range(1 << level):
        graph.slots[start + at] = _EMPTY
    variable.start, variable.level, variable.used = start, level, variable.degree
    for at in range(old, old + (1 << old_level)):
        u = graph.slots[at]
        if _is_live(graph, u):
            graph.slots[_slot(graph, v, u)] = u
    _free(graph, old, old_level)
    return True


@helper
def _touch(graph: _Graph, v: int) -> None:
    if not graph.variables[v].stale:
        graph.variables[v].stale = 1
        graph.stale[0] += 1
        graph.stale[graph.stale[0]] = v


@helper
def _join(graph: _Graph, a: int, b: int, by_fill: bool, marked: bool) -> bool:
    """Add an edge. It is one less to fill for those who neighbour both ends.

    `marked` says that all the neighbours of `a` have it as their mark.
    """
    variables, shared = graph.variables, 0
    graph.marks[b], weight = a, variables[a].states * variables[b].states
    marked &= variables[b].level <= _MOST_MARKED_LEVEL
    if not marked and variables[a].level < variables[b].level:
        a, b = b, a
    for u in graph.slots[variables[b].start :][: 1 << variables[b].level if by_fill else 0]:
        if graph.marks[u] == a if marked else _is_live(graph, u) and _adjacent(graph, a, u):
            shared += variables[u].states
            variables[u].fill_in -= weight
            _touch(graph, u)
    for _ in range(2):
        if not _make_room(graph, a):
            return False
        graph.slots[_slot(graph, a, b)] = b
        end, size = variables[a], variables[b].states
        end.fill_in += size * (end.around - shared)
        end.around, end.degree, end.used = end.around + size, end.degree + 1, end.used + 1
        a, b = b, a
    return True


@large_helper
def _connect(graph: _Graph, members: _Array, first: int, last: int, by_fill: bool) -> bool:
    for i in range(first, last - 1):
        a, own = members[i], graph.variables[members[i]]
        marked = by_fill and last - first > 2 and own.level <= _MOST_MARKED_LEVEL
        for u in graph.slots[own.start :][: 1 << own.level if marked else 0]:
            graph.marks[u] = a if (u != _EMPTY) & (graph.scores[u] != _GONE) else _EMPTY
        for b in members[i + 1 : last]:
            joined = graph.marks[b] == a if marked else _adjacent(graph, a, b)
            if not (joined or _join(graph, a, b, by_fill, marked)):
                return False
    return True


@helper
def _winner(graph: _Graph, by_fill: bool) -> int:
    """Play the matches of the stale variables again, and return the best of all."""
    scores, ties, bracket = graph.scores, graph.ties, graph.bracket
    everyone = graph.stale[0] == len(scores)
    for k in range(1, graph.stale[0] + 1):
        v = graph.stale[k]
        graph.variables[v].stale = 0
        if scores[v] != _GONE:
            variable = graph.variables[v]
            scores[v] = variable.late + (variable.fill_in if by_fill else variable.degree)
            scores[v] += _WAITING if variable.children else 0
        match = (len(scores) + v) // 2
        while match:
            a, b = bracket[2 * match], bracket[2 * match + 1]
            ahead = scores[a] < scores[b] or (scores[a] == scores[b] and ties[a] < ties[b])
            winner = a if ahead else b
            if winner == bracket[match] != v and not everyone:
                break  # The later matches see no change.
            bracket[match], match = winner, match // 2
    graph.stale[0] = 0
    return bracket[1]


@kernel
def _eliminate_all(
    graph: _Graph, ends: _Array, members: _Array, domains: _Array, by_fill: bool, order: _Array
) -> float:
    """Returns the tables' entries, or −1 if the slots ran out.

    `members` holds the scopes between their `ends`, then room for one variable's neighbours.
    """
    variables, first, hopeless, entries = graph.variables, ends[-1], False, 0.0
    for f in range(len(ends) - 1):
        if not _connect(graph, members, ends[f], ends[f + 1], by_fill):
            return -1.0
    for v in range(len(variables)):
        _touch(graph, v)
    for turn in range(len(order)):
        v = _winner(graph, by_fill)
        order[turn], gone, last = v, variables[v], first
        hopeless |= gone.degree > _HOPELESS_DEGREE
        for at in range(gone.start, gone.start + (0 if hopeless else 1 << gone.level)):
            if _is_live(graph, graph.slots[at]):
                members[last], last = graph.slots[at], last + 1
        whole = by_fill and gone.fill_in == 0
        if not (whole or _connect(graph, members, first, last, by_fill)):
            return -1.0
        table = domains[v]
        for k in range(first, last):
            table *= domains[members[k]]
            other = variables[members[k]]
            other.around, other.degree = other.around - gone.states, other.degree - 1
            other.fill_in -= gone.states * (other.around - gone.around + other.states)
            _touch(graph, members[k])
        for k in range(graph.first_parent[v], graph.first_parent[v + 1]):
            variables[graph.parents[k]].children -= 1
            _touch(graph, graph.parents[k])
        entries += table
        graph.scores[v], graph.marks[v] = _GONE, _EMPTY
        _touch(graph, v)
        _free(graph, gone.start, gone.level)
    return np.inf if hopeless else entries
