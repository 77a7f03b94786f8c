"""Passes from the root down over the layers that a beam kept: its best path, draws and marginals.

A state's edges are followed in proportion to their shares. Nodes are in depth-first order, so each
comes after its parent.
"""

import numpy as np

from engine.bounds.kernels.records import Floats, Rows
from engine.bounds.kernels.vector_math import exp
from engine.jit import helper, index, kernel
from engine.search.kernels import Diagram, Tree, uniform

_LEAST_LOG = -690.0


@helper
def _peak_and_total(shares: Floats, edge: int, states: int) -> tuple[float, float]:
    """A state's largest log share, and the sum of its shares in units of that one."""
    peak, total = -np.inf, 0.0
    for e in range(edge, edge + states):
        peak = max(peak, shares[e])
    for e in range(edge, edge + states):
        total += _relative(shares[e], peak)
    return peak, total


@helper
def _relative(share: float, peak: float) -> float:
    return exp(share - peak) if share - peak > _LEAST_LOG else 0.0


@kernel
def follow(tree: Tree, diagram: Diagram, random: Rows, edges: Rows, paths: Rows) -> None:
    """Fill each column of `paths` with a value for each node: drawn, or the best without `random`.

    The root's lower share must be finite. `edges` is work space, a cell for each node.
    """
    for path in range(paths.shape[1]):
        edges[0] = 0
        for v in range(1, len(tree.nodes)):
            states, link = tree.nodes[v].states, diagram.first_link[v] + edges[tree.nodes[v].parent]
            first = index(diagram.links[link]) * states
            edge = diagram.first_edge[v] + first
            peak, total = _peak_and_total(diagram.lower, edge, states)
            left, chosen = uniform(random) * total if len(random) else 0.0, index(0)
            for x in range(states):
                chance = _relative(diagram.lower[edge + x], peak)
                if (chance > 0 and left > 0) if len(random) else diagram.lower[edge + x] == peak:
                    chosen, left = x, left - chance
            edges[v], paths[v, path] = first + chosen, chosen


@kernel
def spread_mass(
    tree: Tree, diagram: Diagram, shares: Floats, work: Floats, offsets: Rows, out: Floats
) -> None:
    """Replace each edge's log share by the part of the root's mass that passes through it.

    A node's parts are added up by value in `out`, from its offset on. They sum to less than 1 where
    some of the mass was pruned above the node, as it is under the upper shares.
    """
    shares[0] = 1.0
    for v in range(1, len(tree.nodes)):
        states, parent = tree.nodes[v].states, tree.nodes[v].parent
        for j in range(diagram.sizes[v]):
            work[j] = 0.0
        above, links = diagram.first_edge[parent], diagram.first_link[v]
        for e in range(diagram.sizes[parent] * tree.nodes[parent].states):
            if diagram.links[links + e] >= 0:
                work[index(diagram.links[links + e])] += shares[above + e]
        for j in range(diagram.sizes[v]):
            edge = diagram.first_edge[v] + j * states
            peak, total = _peak_and_total(shares, edge, states)
            for x in range(states):
                shares[edge + x] = work[j] * _relative(shares[edge + x], peak) / max(total, 1.0)
                out[index(offsets[v]) + x] += shares[edge + x]
