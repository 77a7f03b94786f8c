"""The sizes of exact elimination's messages, in time that is nearly linear however wide they are.

Variables go by their place in the order. Each message goes to its first variable, its *parent*,
which makes a tree. Variable v is in the messages on the paths from its earlier neighbours up to v.
So 1 is added at each neighbour and taken off where two paths meet and at v, and then the sum over a
subtree counts the variables in its root's message. This is after Gilbert, Ng and Peyton (1994).
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from engine.jit import kernel
from engine.model.model import Model
from engine.structure.flat_scopes import Integers, integers


def message_counts(model: Model, variables: Sequence[int]) -> tuple[list[int], Integers]:
    """The different numbers of states, and for each bucket how many of each its message holds."""
    count, order = len(variables), integers(variables)
    places = np.zeros(len(model.domains), np.int64)
    places[order] = np.arange(count)
    scopes = [factor.scope for factor in model.conditioned if len(factor.scope) > 1]
    later, lengths = places[integers(chain.from_iterable(scopes))], integers(map(len, scopes))
    earlier = np.minimum.reduceat(later, lengths.cumsum() - lengths).repeat(lengths)
    edges = np.stack([earlier, later], axis=1)[earlier < later]
    parents, finish, work, last = np.full((4, count), -1)
    _build_tree(edges[edges[:, 1].argsort()], parents, finish, work)
    states, kinds = np.unique(integers(model.domains)[order], return_inverse=True)
    counts, edges = np.zeros((count, len(states)), np.int64), edges[finish[edges[:, 0]].argsort()]
    _count(edges, parents, finish.argsort(), kinds, work, last, counts)
    return states.tolist(), counts


@kernel
def _build_tree(edges: Integers, parents: Integers, finish: Integers, work: Integers) -> None:
    """Each variable's parent or −1, and its place in a postorder. `edges` go by their later end."""
    for k in range(len(edges)):
        at, v = edges[k, 0], edges[k, 1]
        while at >= 0 and at != v:
            above, work[at] = work[at], v
            if above == -1:
                parents[at] = v
            at = above
    for v in range(len(parents)):
        work[v] = 1
    for v in range(len(parents)):
        if parents[v] >= 0:
            work[parents[v]] += work[v]
    # A subtree's size gives way to where the next of its children's subtrees starts.
    roots = 0
    for v in range(len(parents) - 1, -1, -1):
        size = work[v]
        if parents[v] >= 0:
            work[v] = work[parents[v]]
            work[parents[v]] += size
        else:
            work[v], roots = roots, roots + size
        finish[v] = work[v] + size - 1


@kernel
def _count(
    edges: Integers,
    parents: Integers,
    postorder: Integers,
    kinds: Integers,
    above: Integers,
    last: Integers,
    counts: Integers,
) -> None:
    """`edges` go by their earlier end, in `postorder`. `last` starts at −1."""
    for v in range(len(parents)):
        above[v] = v
    k = 0
    for u in postorder:
        while k < len(edges) and edges[k, 0] == u:
            v, k = edges[k, 1], k + 1
            meeting = v if last[v] < 0 else last[v]
            while above[meeting] != meeting:
                above[meeting] = above[above[meeting]]
                meeting = above[meeting]
            counts[u, kinds[v]] += 1
            counts[meeting, kinds[v]] -= 1
            last[v] = u
        if parents[u] >= 0:
            above[u] = parents[u]
            for kind in range(counts.shape[1]):
                counts[parents[u], kind] += counts[u, kind]
