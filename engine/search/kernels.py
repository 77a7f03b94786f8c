"""The arithmetic of beam search and of sampling.

Both work on shares of the heuristic: a log share of 0 means that the heuristic was exact.
"""

from typing import NamedTuple

import numpy as np

from engine.bounds.kernels.passes import assemble
from engine.bounds.kernels.records import Floats, Numbers, Record, Rows, Wiring, record_type
from engine.bounds.kernels.tables import total_of
from engine.bounds.kernels.vector_math import exp, log
from engine.jit import helper, index, kernel, large_helper

Int = int | np.int64

# A node's state lies in the bits `field << shift` of one `word` of a packed assignment.
NODE = record_type("states parent regions regions_end word shift field maximised")
# A region's table has its bucket's variable last. Each other variable is a digit of the index.
REGION = np.dtype((np.record, [*record_type("table digits digits_end").descr, ("weight", float)]))
DIGIT = record_type("node stride")

# Assignments that are worked on at a time.
BLOCK = 256
# A layer's edges are thinned to this many times the beam's width before equal ones are merged.
EDGES_PER_STATE = 4
_PRUNED, _LEAST_LOG = -1, -690.0
# An edge that can no longer add to the lower bound ranks this many nats lower.
_UPPER_ONLY = 300.0


class Tree(NamedTuple):
    """`contexts` has each node's mask over a packed assignment, and `tables` holds ψ − m."""

    nodes: Rows
    regions: Rows
    digits: Rows
    contexts: Rows
    tables: Floats


class Beam(NamedTuple):
    """The layers of the nodes from the root down to the one at work, one after another.

    - By node: where its `first_state` and `first_edge` lie, its number of states in `sizes`, its
      `known` state or −1, the value that its variable is `forced` to or −1, and the share of the
      mass that was `lost` in choosing those states.
    - By state: `words`, its packed context, a row per word. `weights`: its log mass from above.
      `boosts`: the log of one over its chance of being kept.
    - By edge, which is a state with one value of the node's variable: `lower` and `upper` log
      shares of the subtrees finished so far, and `links` to the states of the child at work.
    - The rest is work space, and the random generator's state.
    """

    first_state: Rows
    first_edge: Rows
    sizes: Rows
    known: Rows
    forced: Rows
    lost: Floats
    words: Rows
    weights: Floats
    boosts: Floats
    lower: Floats
    upper: Floats
    links: Rows
    masses: Floats
    priorities: Floats
    ranked: Floats
    keys: Rows
    merged: Floats
    places: Rows
    slots: Rows
    columns: Rows
    random: Rows


class Diagram(NamedTuple):
    """The finished layers of all nodes, which the beam itself forgets. Empty if none are wanted.

    By node: its number of states in `sizes`, and where its edges and the `links` from its parent's
    edges begin. By edge: the `lower` and `upper` log shares, as in `Beam`. `upper` may be empty.
    """

    sizes: Rows
    first_edge: Rows
    first_link: Rows
    lower: Floats
    upper: Floats
    links: Rows


@kernel
def copy_tables(wiring: Wiring, numbers: Numbers, rows: Rows, work: Floats, tree: Tree) -> None:
    for r in range(len(rows)):
        region, at = wiring.regions[rows[r]], tree.regions[r].table
        assemble(wiring, numbers, region, work, index(0))
        for x in range(region.states):
            for j in range(region.width):
                share = work[x * region.width + j] - numbers.messages[region.message + j]
                # A NaN is −∞ less −∞, in a column that no possible assignment reaches.
                tree.tables[at + j * region.states + x] = share if share > -np.inf else -np.inf


@helper
def uniform(random: Rows) -> float:
    """A number in (0, 1], by Marsaglia's xorshift."""
    bits = random[0]
    bits ^= bits << index(13)
    bits ^= bits >> index(7)
    bits ^= bits << index(17)
    random[0] = bits
    return (np.int64(bits >> index(11)) + 1) * 2.0**-53


@helper
def _expand(tree: Tree, beam: Beam, v: int) -> None:
    """Give each of the node's states its edges."""
    node, columns = tree.nodes[v], beam.columns
    states, done = node.states, index(0)
    while done < beam.sizes[v]:
        count = min(index(BLOCK), beam.sizes[v] - done)
        at, edge = beam.first_state[v] + done, beam.first_edge[v] + done * states
        for e in range(edge, edge + count * states):
            beam.lower[e] = 0.0
        for r in range(node.regions, node.regions_end):
            region = tree.regions[r]
            for i in range(count):
                columns[i] = region.table
            for k in range(region.digits, region.digits_end):
                other, stride = tree.nodes[tree.digits[k].node], np.uint32(tree.digits[k].stride)
                words, shift, field = beam.words[other.word], other.shift, other.field
                for i in range(count):
                    columns[i] += index(np.uint32(words[at + i] >> shift & field)) * index(stride)
            for i in range(count):
                for x in range(states):
                    beam.lower[edge + i * states + x] += tree.tables[columns[i] + x]
        for x in range(states if beam.forced[v] >= 0 else index(0)):
            for i in range(count if np.int64(x) != beam.forced[v] else index(0)):
                beam.lower[edge + i * states + x] = -np.inf
        for e in range(edge, edge + count * states):
            beam.upper[e] = beam.lower[e]
        done += count


@helper
def _ranked(values: Floats, count: int, rank: int) -> float:
    """The value with `rank` larger ones before it. It reorders the values."""
    low, high = 0, count
    while high - low > 1:
        a, b, c = values[low], values[(low + high) // 2], values[high - 1]
        pivot, split = max(min(a, b), min(max(a, b), c)), low
        for i in range(index(low), index(high)):
            value = values[i]
            values[i], values[index(split)] = values[index(split)], value
            split += value > pivot
        if rank < split:
            high = split
        elif split > low:
            low = split
        else:  # The pivot is the largest. Those equal to it go first.
            for i in range(index(low), index(high)):
                value = values[i]
                values[i], values[index(split)] = values[index(split)], value
                split += value == pivot
            if rank < split:
                return pivot
            low = split
    return values[low]


@large_helper
def _thin(beam: Beam, masses: Floats, count: Int, keep: int, known: Int, sample: bool) -> float:
    """Zero all but `keep` masses: the heaviest, or with `sample` those of the largest mass / u.

    Returns the mass that a sampled one must be raised to, for the total to stay unbiased.
    """
    live = 0
    for i in range(index(count)):
        u = uniform(beam.random)
        beam.priorities[i] = masses[i] / u if sample else masses[i] * (1.0 + 1e-9 * u)
        beam.priorities[i] = np.inf if np.int64(i) == known else beam.priorities[i]
        beam.ranked[index(live)] = beam.priorities[i]
        live += masses[i] > 0
    if live <= keep:
        return 0.0
    threshold = _ranked(beam.ranked, live, keep)
    for i in range(index(count)):
        masses[i] = masses[i] if beam.priorities[i] > threshold else 0.0
    return threshold if sample and threshold < np.inf else 0.0


@helper
def _weigh_edges(beam: Beam, v: int, states: int, sample: bool) -> float:
    """Each edge's mass, in units of the largest. Returns their sum."""
    at, edge, masses, peak = beam.first_state[v], beam.first_edge[v], beam.masses, -np.inf
    for i in range(beam.sizes[v]):
        for e in range(i * states, (i + index(1)) * states):
            share = beam.lower[edge + e]
            share = share if sample or share > -np.inf else beam.upper[edge + e] - _UPPER_ONLY
            masses[e] = beam.weights[at + i] + share
            peak = max(peak, masses[e])
    total = 0.0
    for e in range(beam.sizes[v] * states):
        live = masses[e] > -np.inf
        masses[e] = exp(max(masses[e] - peak, _LEAST_LOG) if live else 0.0) if live else 0.0
    for e in range(beam.sizes[v] * states):
        total += masses[e]
    return total


@helper
def _merge(tree: Tree, beam: Beam, v: int, child: int) -> int:
    """Link the edges that agree on the child's context to one key. Returns the number of keys."""
    node, keys, context = tree.nodes[v], beam.keys, tree.contexts[child]
    at, edge, states = beam.first_state[v], beam.first_edge[v], node.states
    size, found = index(8), index(0)
    while size < min(index(2) * beam.sizes[v] * states, index(len(beam.slots))):
        size *= index(2)
    for s in range(size):
        beam.slots[s] = _PRUNED
    for i in range(beam.sizes[v]):
        for x in range(states):
            e = i * states + x
            beam.links[edge + e] = _PRUNED
            if beam.masses[e] == 0:
                continue
            code = index(0)
            for w in range(len(context)):
                word = beam.words[w, at + i] | (x << node.shift if w == node.word else index(0))
                keys[found, w] = word & context[w]
                code ^= keys[found, w]
                for _ in range(2):
                    code = (code ^ code >> index(29)) * index(0x9E3779B97F4A7C15)
            slot = code >> index(32) & (size - index(1))
            while beam.slots[slot] != _PRUNED:
                same = True
                for w in range(len(context)):
                    same &= keys[index(beam.slots[slot]), w] == keys[found, w]
                if same:
                    break
                slot = (slot + index(1)) & (size - index(1))
            if beam.slots[slot] == _PRUNED:
                beam.slots[slot], beam.merged[found] = found, 0.0
                found += index(1)
            beam.links[edge + e] = beam.slots[slot]
            key, mass = index(beam.slots[slot]), beam.masses[e]
            beam.merged[key] = (
                max(beam.merged[key], mass) if node.maximised else beam.merged[key] + mass
            )
    return found


@large_helper
def _descend(tree: Tree, beam: Beam, child: int, width: int, states: Rows, sample: bool) -> None:
    """Choose at most `width` states for the child, from its parent's edges."""
    v = tree.nodes[child].parent
    values, edge = tree.nodes[v].states, beam.first_edge[v]
    edges = beam.sizes[v] * values
    known = beam.known[v] * np.int64(values) + states[v] if beam.known[v] >= 0 else -1
    total = _weigh_edges(beam, v, values, sample)
    known = known if known >= 0 and beam.masses[known] > 0 else -1
    if edges > EDGES_PER_STATE * width:
        least = _thin(beam, beam.masses, np.int64(edges), EDGES_PER_STATE * width, known, sample)
        for e in range(edges if least else index(0)):
            if 0 < beam.masses[e] < least and np.int64(e) != known:
                beam.lower[edge + e] += log(least) - log(beam.masses[e])
                beam.masses[e] = least
    found = _merge(tree, beam, v, child)
    known = beam.links[edge + index(known)] if known >= 0 else -1
    if tree.nodes[v].maximised:  # An edge that merges into a better one loses nothing.
        total = total_of(beam.merged, index(0), found)
    least = _thin(beam, beam.merged, np.int64(found), width, np.int64(known), sample)
    at, count, kept = beam.first_state[v] + beam.sizes[v], index(0), 0.0
    for j in range(found):
        beam.places[j] = _PRUNED
        if beam.merged[j] > 0:
            beam.places[j], kept = count, kept + beam.merged[j]
            for w in range(len(beam.words)):
                beam.words[w, at + count] = beam.keys[j, w]
            beam.boosts[at + count] = beam.merged[j]
            beam.weights[at + count] = max(beam.merged[j], least * (np.int64(j) != known))
            count += index(1)
    for j in range(at, at + count):
        beam.weights[j] = log(beam.weights[j])
        beam.boosts[j] = beam.weights[j] - log(beam.boosts[j]) if sample else 0.0
    for e in range(edge, edge + edges):
        if beam.links[e] != _PRUNED:
            beam.links[e] = beam.places[index(beam.links[e])]
    beam.first_state[child], beam.first_edge[child], beam.sizes[child] = at, edge + edges, count
    beam.known[child] = beam.places[known] if known >= 0 else -1
    beam.lost[child] = max(1.0 - kept / total, 0.0) if total else 0.0
    _expand(tree, beam, child)


@helper
def _eliminate_edges(shares: Floats, edge: int, count: int, node: Record, work: Floats) -> None:
    """Write each state's log sum or maximum over its edges to `work`. It overwrites the edges."""
    states = node.states
    for i in range(count):
        peak = -np.inf
        for e in range(edge + i * states, edge + (i + index(1)) * states):
            peak = max(peak, shares[e])
        for e in range(edge + i * states, edge + (i + index(1)) * states):
            shares[e] -= peak
        work[i] = peak
    if node.maximised:
        return
    for e in range(edge, edge + count * states):
        live = shares[e] > _LEAST_LOG  # Also false for the NaN of −∞ less −∞.
        shares[e] = exp(shares[e] if live else 0.0) if live else 0.0
    for i in range(count):
        total = 0.0
        for e in range(edge + i * states, edge + (i + index(1)) * states):
            total += shares[e]
        shares[edge + i] = max(total, 1.0)
    for i in range(count):
        work[i] += log(shares[edge + i])


@large_helper
def _keep_layer(tree: Tree, beam: Beam, diagram: Diagram, child: int) -> None:
    first, at = beam.first_edge[child], diagram.first_edge[child]
    diagram.sizes[child], edges = beam.sizes[child], beam.sizes[child] * tree.nodes[child].states
    for e in range(edges):
        diagram.lower[at + e] = beam.lower[first + e]
    for e in range(edges if len(diagram.upper) else index(0)):
        diagram.upper[at + e] = beam.upper[first + e]
    above, at = beam.first_edge[tree.nodes[child].parent], diagram.first_link[child]
    for e in range(first - above):
        diagram.links[at + e] = beam.links[above + e]


@large_helper
def _ascend(tree: Tree, beam: Beam, child: int, sample: bool) -> None:
    """Give the parent's edges the finished subtree's shares. A pruned one is from 0 to 1."""
    v, node = tree.nodes[child].parent, tree.nodes[child]
    first, at, count = beam.first_edge[child], beam.first_state[child], beam.sizes[child]
    lower, upper = beam.masses, beam.priorities
    _eliminate_edges(beam.lower, first, count, node, lower)
    if not sample:
        _eliminate_edges(beam.upper, first, count, node, upper)
    for e in range(beam.first_edge[v], first):
        if beam.links[e] == _PRUNED:
            beam.lower[e] = -np.inf
        else:
            j = index(beam.links[e])
            beam.lower[e] += lower[j] + beam.boosts[at + j]
            beam.upper[e] += 0.0 if sample else upper[j]


@kernel
def search(
    tree: Tree,
    beam: Beam,
    diagram: Diagram,
    first: int,
    last: int,
    width: int,
    states: Rows,
    sample: bool,
) -> None:
    """Visit the nodes from `first` to before `last`, and finish each subtree that ends there."""
    for child in range(first, last):
        _descend(tree, beam, child, width, states, sample)
        v = child
        onward = int(np.int64(tree.nodes[child + 1].parent)) if child + 1 < len(tree.nodes) else 0
        while v != onward:
            if len(diagram.sizes):
                _keep_layer(tree, beam, diagram, v)
            _ascend(tree, beam, v, sample)
            v = int(np.int64(tree.nodes[v].parent))


@kernel
def sample(
    tree: Tree, states: Rows, columns: Rows, work: Floats, random: Rows, weights: Floats
) -> None:
    """Draw assignments from the mixtures Σ w_r c_r, and write their log importance weights.

    A weighted mean is never below the geometric one, so no weight passes the heuristic's total.
    `states` has a row per node, and `work` three rows per state of a variable, all of `BLOCK`.
    """
    for done in range(0, len(weights), BLOCK):
        out = weights[done : done + BLOCK]
        for i in range(BLOCK):
            out[i] = 0.0
        for v in range(1, len(tree.nodes)):
            node = tree.nodes[v]
            count = node.states * index(BLOCK)
            shares, chances, entries = work[0], work[1], work[2]
            for e in range(count):
                shares[e] = chances[e] = 0.0
            for r in range(node.regions, node.regions_end):
                region = tree.regions[r]
                for i in range(BLOCK):
                    columns[i] = region.table
                for k in range(region.digits, region.digits_end):
                    values, stride = states[tree.digits[k].node], np.uint32(tree.digits[k].stride)
                    for i in range(BLOCK):
                        columns[i] += index(values[i]) * index(stride)
                for x in range(node.states):
                    for i in range(index(BLOCK)):
                        entries[x * index(BLOCK) + i] = tree.tables[columns[i] + x]
                weight, inverse = region.weight, 1.0 / region.weight
                for e in range(count):
                    shares[e] += entries[e]
                    chances[e] += weight * exp(min(max(entries[e] * inverse, -300.0), 0.0))
            for i in range(index(BLOCK)):
                total, x = 0.0, index(0)
                for e in range(i, count, index(BLOCK)):
                    total += chances[e]
                left = uniform(random) * total
                for e in range(i, count - index(BLOCK), index(BLOCK)):
                    left -= chances[e]
                    x += index(left > 0)
                states[v, i] = x
                out[i] += shares[x * index(BLOCK) + i]
                entries[i] = chances[x * index(BLOCK) + i] / total
            for i in range(BLOCK):
                out[i] -= log(entries[i])
