"""Beam search over the heuristic's tree, with equal contexts merged and subtrees solved apart.

Each variable keeps at most `width` states of its context. With none pruned, that is exact
elimination over the contexts that can occur. Otherwise:

- keeping the heaviest gives guaranteed bounds. A pruned state counts for nothing in the lower
  one, and for its heuristic in the upper one.
- priority sampling (Duffield, Lund and Thorup) gives an unbiased estimate of Z.

The states that agree with a known assignment are always kept, so that assignment's mass is found.
At a maximised variable, merged states keep the heaviest mass and not the sum.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.bounds.exact import state_type
from engine.bounds.kernels.records import Floats, Rows
from engine.bounds.side import Side
from engine.clock import Clock
from engine.errors import LimitError
from engine.model.tasks import Assignment
from engine.search import kernels
from engine.search.diagram import follow, spread_mass
from engine.search.heuristic import Heuristic
from engine.sizes import format_size

# Edges between two looks at the clock.
_EDGES_PER_CALL = 1_000_000
# Bytes of work space for each edge of the widest layer, and for each that is left to be merged.
_PER_EDGE, _PER_KEY = 24, 28


@dataclass(frozen=True)
class Layers:
    """For each searched variable, how many states were `kept`, and the share of mass `lost` there.

    The share is of the heuristic's mass among the states that reached the variable.
    """

    variables: tuple[int, ...]
    kept: tuple[int, ...]
    lost: tuple[float, ...]


@dataclass(frozen=True)
class BeamBounds:
    """Guaranteed bounds, from the heaviest `width` states at each variable.

    Under a task that maximises, `lower` is that of `assignment`.
    """

    lower: float
    upper: float
    width: int
    layers: Layers
    assignment: Assignment | None = None


def beam_bounds(
    heuristic: Heuristic, width: int, known: Sequence[int] | None, clock: Clock
) -> BeamBounds:
    """Raises OutOfTime if `clock` runs out."""
    return Beam(heuristic, width).bounds(known, clock)


def beam_estimate(
    heuristic: Heuristic, width: int, known: Sequence[int] | None, seed: int, clock: Clock
) -> float:
    """The log of an unbiased estimate of Z. It raises OutOfTime as `beam_bounds` does."""
    return Beam(heuristic, sampling_width(width, known)).estimate(known, seed, clock)


def sampling_width(width: int, known: Sequence[int] | None) -> int:
    """The known assignment's state is kept beside those that are drawn."""
    return max(width, 1 + (known is not None))


class Beam:
    """The arrays for passes of one width. With a `diagram`, the last pass can be looked into."""

    def __init__(self, heuristic: Heuristic, width: int, diagram: bool = False) -> None:
        self._heuristic, self._width, nodes = heuristic, width, len(heuristic.tree.nodes)
        states, edges = (width * count for count in _longest_path(heuristic))
        widest, keys = width * heuristic.most_states, width * _keys(heuristic) + 1
        arrays = (
            *np.zeros((3, nodes), np.uint64),
            *np.full((2, nodes), -1),
            np.zeros(nodes),
            np.empty((heuristic.words, states), np.uint64),
            *np.empty((2, states)),
            *np.empty((2, edges)),
            np.empty(edges, np.int32),
            *np.empty((3, widest + 1)),
            np.empty((keys, heuristic.words), np.uint64),
            np.empty(keys),
            np.empty(keys, np.int32),
            np.empty(max(8, 1 << (2 * keys).bit_length()), np.int32),
            np.empty(kernels.BLOCK, np.uint64),
            np.empty(1, np.uint64),
        )
        self._beam, self._at_once = kernels.Beam._make(arrays), 1 + _EDGES_PER_CALL // widest
        rows, links = _diagram_rows(heuristic, width) if diagram else np.zeros((2, 0), np.uint64)
        self._diagram = kernels.Diagram(
            np.ones_like(rows),
            np.cumsum(rows) - rows,
            np.cumsum(links) - links,
            np.empty(rows.sum()),
            np.empty(0 if heuristic.maximises else rows.sum()),
            np.empty(links.sum(), np.int32),
        )

    def bounds(self, known: Sequence[int] | None, clock: Clock) -> BeamBounds:
        """A pass that keeps the heaviest states."""
        heuristic, beam = self._heuristic, self._pass(known, 0, False, clock)
        counts = tuple(beam.sizes[1:].tolist()), tuple(beam.lost[1:].tolist())
        lower, upper = heuristic.ln_z(beam.lower.item(0), -1), heuristic.ln_z(beam.upper.item(0), 1)
        layers = Layers(tuple(heuristic.variables), *counts)
        return BeamBounds(lower, min(upper, heuristic.upper), self._width, layers)

    def estimate(self, known: Sequence[int] | None, seed: int, clock: Clock) -> float:
        """A pass that samples its states. Returns the log of an unbiased estimate of Z."""
        return self._heuristic.ln_z(self._pass(known, seed, True, clock).lower.item(0))

    def lower_given(self, states: Sequence[int], clock: Clock) -> float:
        """A lower bound on the log sum with the maximised variables in these `states`."""
        heuristic = self._heuristic
        maximised = heuristic.tree.nodes["maximised"] > 0
        self._beam.forced[:] = np.where(maximised, heuristic.by_node(states), -1)
        lower = heuristic.ln_z(self._pass(states, 0, False, clock).lower.item(0), -1)
        self._beam.forced[:] = -1
        return lower

    def paths(self, count: int = 0, seed: int = 0) -> Rows:
        """Assignments in columns: `count` drawn by their mass in the diagram, or else the best.

        The last pass must have found some mass.
        """
        tree, random = self._heuristic.tree, random_state(seed)[: count > 0]
        paths = np.zeros((len(tree.nodes), max(count, 1)), state_type(self._heuristic.most_states))
        follow(tree, self._diagram, random, np.empty(len(tree.nodes), np.uint64), paths)
        return self._heuristic.by_variable(paths)

    def masses(self, side: Side = Side.LOWER) -> Floats:
        """The part of that side's total that has each state of each variable, one after another.

        It uses the diagram up, and so works once after each pass.
        """
        heuristic, diagram = self._heuristic, self._diagram
        offsets, out = np.cumsum([0, *heuristic.domains]), np.zeros(sum(heuristic.domains))
        starts = heuristic.by_node(offsets)
        spread_mass(heuristic.tree, diagram, getattr(diagram, side), self._beam.merged, starts, out)
        return out

    def _pass(
        self, known: Sequence[int] | None, seed: int, sample: bool, clock: Clock
    ) -> kernels.Beam:
        tree, beam, nodes = self._heuristic.tree, self._beam, len(self._heuristic.tree.nodes)
        beam.sizes[0], beam.known[0], beam.random[:] = 1, -(known is None), random_state(seed)
        beam.words[:, 0] = beam.weights[0] = beam.lower[0] = beam.upper[0] = 0
        by_node = np.zeros(nodes, np.int64) if known is None else self._heuristic.by_node(known)
        for first in range(1, nodes, self._at_once):
            clock.check()
            last = min(first + self._at_once, nodes)
            kernels.search(tree, beam, self._diagram, first, last, self._width, by_node, sample)
        return beam


def bytes_per_width(heuristic: Heuristic) -> int:
    """What one more state at each variable takes. Only the layers on one path are held at once."""
    states, edges = _longest_path(heuristic)
    work = _PER_EDGE * heuristic.most_states + (_PER_KEY + 8 * heuristic.words) * _keys(heuristic)
    return states * (16 + 8 * heuristic.words) + 20 * edges + work


def widest_beam(heuristic: Heuristic, memory: float) -> int:
    """The largest width that fits `memory` bytes beside the heuristic, with any diagram."""
    room, each = memory - heuristic.memory, bytes_per_width(heuristic)
    widths = range(1, int(room // each) + 1)
    if not (heuristic.whole or heuristic.maximises):
        return len(widths)
    return bisect_right(widths, room, key=lambda w: w * each + _diagram_bytes(heuristic, w))


def check_width(heuristic: Heuristic, width: int, memory: int) -> None:
    """Refuse a beam that does not fit `memory` bytes beside its heuristic."""
    if (fits := widest_beam(heuristic, memory)) < width:
        needed = width * bytes_per_width(heuristic)
        needed += _diagram_bytes(heuristic, width) * (heuristic.whole or heuristic.maximises)
        raise LimitError(
            f"A beam of width {width:,} needs {format_size(needed)}, "
            f"past what the run leaves of the memory limit. Width {fits:,} fits."
        )


def edges_per_width(heuristic: Heuristic) -> int:
    """The edges that one more state at each variable adds to a pass, at most."""
    return int(heuristic.tree.nodes["states"].sum())


def random_state(seed: int) -> Rows:
    """The state of the kernels' random generator, which is never 0."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64) | np.uint64(1)


def _keys(heuristic: Heuristic) -> int:
    return min(heuristic.most_states, kernels.EDGES_PER_STATE)


def _longest_path(heuristic: Heuristic) -> tuple[int, int]:
    """The most nodes on a path from the root, and the largest sum of their numbers of states."""
    depths, edges = [1], [1]
    for states, parent in heuristic.tree.nodes[["states", "parent"]][1:].tolist():
        depths.append(depths[parent] + 1)
        edges.append(edges[parent] + states)
    return max(depths), max(edges)


def _diagram_rows(heuristic: Heuristic, width: int) -> tuple[Rows, Rows]:
    """The most edges that each node can have, and the most links to it."""
    nodes, contexts = heuristic.tree.nodes, 1 << np.minimum(heuristic.context_bits, 62)
    edges = np.minimum(contexts, width).astype(np.uint64) * nodes["states"]
    return edges, edges[nodes["parent"]]


def _diagram_bytes(heuristic: Heuristic, width: int) -> int:
    edges, links = _diagram_rows(heuristic, width)
    return (8 if heuristic.maximises else 16) * int(edges.sum()) + 4 * int(links.sum())
