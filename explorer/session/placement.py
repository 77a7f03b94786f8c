"""Where a model's variables lie in its picture, and how much room their names take.

Lengths are pixels at a type size of `FONT`. A view may stretch a placement by more than it enlarges
the nodes, which keeps the nodes apart and the edges clear of them.
"""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from engine.model.grid import Edge, Grid
from engine.model.model import Floats
from explorer.session.routing import LEAST_GAP, Router
from explorer.text_width import text_width

# A grid needs none of the libraries for layouts, so they are imported where they are used.
if TYPE_CHECKING:
    import pygraphviz

FONT = 12.0
# The model's card on a 1280×720 screen. Layouts are chosen to suit its shape.
CARD = np.array([345.0, 330.0])
# Graphviz lays out models up to these sizes within about a second.
_MOST_LAYERED, _MOST_ARROWS, _MOST_STRESSED = 400, 700, 150
LEAST_RADIUS, _LARGEST_RADIUS = 13.0, 19.5
_LINE, _LINES = 18, 3
_POINTS_PER_INCH = 72
_PIVOTS = 30


@dataclass(frozen=True, eq=False)
class Nodes:
    """Each variable's name on a few lines, and half the width and height of its node.

    If all names are short, the nodes are `circles` of one size.
    """

    labels: tuple[str, ...]
    halves: Floats
    circles: bool

    @classmethod
    def named(cls, names: Sequence[str]) -> "Nodes":
        labels = tuple(name if len(name) <= _LINE else _wrapped(name) for name in names)
        widths = np.array([FONT * text_width(label, bold=True) for label in labels])
        if (radius := max(widths.max(initial=0) / 2 + 2.5, LEAST_RADIUS)) <= _LARGEST_RADIUS:
            return cls(labels, np.full((len(labels), 2), radius), True)
        heights = np.array([FONT * (label.count("\n") + 1) + 7 for label in labels])
        return cls(labels, np.column_stack([widths + 0.45 * heights, heights]) / 2, False)


def _wrapped(name: str) -> str:
    return "\n".join(textwrap.wrap(name, _LINE, max_lines=_LINES, placeholder="…"))


def on_grid(grid: Grid, nodes: Nodes) -> Router:
    """A small grid is spaced more widely, which leaves room for fill-in edges."""
    roomy = min(CARD[1] / 1.25 / max(grid.rows, grid.columns), 70)
    pitch = np.maximum(2 * nodes.halves.max(0) + LEAST_GAP, roomy)
    places = np.array(grid.cells, dtype=float)[:, ::-1] * pitch
    return framed(places, nodes.halves, 0.36 * pitch.min() if grid.torus else LEAST_GAP / 2)


def at_positions(positions: Floats, nodes: Nodes) -> Router:
    """The smallest picture of the card's shape that parts the nodes.

    A node at 0 or at 1 touches its side, whatever the node's size.
    """
    reach = nodes.halves + LEAST_GAP / 2
    extent = CARD * max(0.9, *(4 * reach.max(0, initial=0) / CARD))
    for _ in range(10):
        router = Router(reach + positions * (extent - 2 * reach), nodes.halves, extent)
        if (needed := spread_needed(router.places, nodes.halves)) <= 1:
            break
        # Nodes in one place never part.
        extent = extent * np.clip(needed, 1.01, 1.5)
    return router


def position_of(router: Router, place: Floats, half: Floats) -> tuple[float, float]:
    """The position, to three decimals, that `at_positions` would turn into a node's `place`."""
    reach = half + LEAST_GAP / 2
    x, y = np.clip((place - reach) / np.maximum(router.extent - 2 * reach, 1), 0, 1).tolist()
    return round(x, 3), round(y, 3)


def laid_out(edges: Sequence[Edge], directed: bool, nodes: Nodes) -> Router:
    """In layers if it is `directed`, and otherwise with neighbours near each other."""
    count = len(nodes.labels)
    if count < 2:
        return at_positions(np.full((count, 2), 0.5), nodes)
    if directed and count <= _MOST_LAYERED and len(edges) <= _MOST_ARROWS:
        return min(_layered(edges, nodes), key=_shrinking)
    if count <= _MOST_STRESSED:
        ends = np.array(edges, dtype=np.intp).reshape(-1, 2)
        return min(_stressed(edges, nodes), key=lambda router: _faults(router, ends))
    return framed(_on_lattice(edges, nodes), nodes.halves)


def framed(places: Floats, halves: Floats, margin: float = LEAST_GAP) -> Router:
    """The nodes with a margin around them. A single row or column gets room for arcs beside it."""
    low, high = (places - halves).min(0) - margin, (places + halves).max(0) + margin
    extent = np.maximum(high - low, 100)
    return Router(places - (low + high - extent) / 2, halves, extent)


@lru_cache(maxsize=32)
def tightened(router: Router, across: float, down: float, margin: float) -> Router:
    """The placement with its distances cut to these shares, as far as its nodes allow."""
    shares = np.array([across, down])
    while shares.min() < 1 and spread_needed(router.places * shares, 1.1 * router.halves) > 1:
        shares = np.minimum(1.05 * shares, 1)
    return router if shares.min() == 1 else framed(router.places * shares, router.halves, margin)


def spread_needed(places: Floats, halves: Floats) -> float:
    """By what factor the distances must grow for all nodes to be `LEAST_GAP` apart."""
    most = 0.0
    for v in range(1, len(places)):
        needed = halves[:v] + halves[v] + LEAST_GAP
        most = max(most, (needed / np.maximum(abs(places[:v] - places[v]), 1)).min(1).max())
    return most


def _shrinking(router: Router) -> float:
    """By how much a picture must shrink to fit the card. Small ones are all as good."""
    return max(*router.extent / CARD, 0.85)


def _faults(router: Router, edges: np.ndarray) -> float:
    """Grows with the edges that must bend, and as the names get smaller."""
    bent = router.blocked(router.places[edges], edges).mean() if len(edges) else 0.0
    return float(bent + _shrinking(router))


def _layered(arrows: Sequence[Edge], nodes: Nodes) -> Iterator[Router]:
    """Graphviz's `dot`, as it is and then with its widest layer split, again and again."""
    count = len(nodes.labels)
    gap = 40 if count <= 12 else 24 if nodes.circles else 15
    lengths = dict.fromkeys(arrows, 1)
    for _ in range(12 if count <= 60 else 1):
        graph = _graph(nodes, directed=True)
        graph.graph_attr.update(
            ranksep=gap / _POINTS_PER_INCH,
            nodesep=(gap if count <= 12 else LEAST_GAP + 1) / _POINTS_PER_INCH,
            nslimit=20,
        )
        for arrow, length in lengths.items():
            graph.add_edge(*arrow, minlen=length)
        places = _placed(graph, "dot", count)
        _, layers = np.unique(places[:, 1].round(), return_inverse=True)
        places[:, 0] = _narrowed(places, layers, nodes.halves[:, 0] + LEAST_GAP / 2 + 0.5)
        yield (router := framed(places, nodes.halves, LEAST_GAP / 2))
        if router.extent[0] / CARD[0] <= max(router.extent[1] / CARD[1], 0.85):
            return
        widest = np.flatnonzero(layers == np.bincount(layers, nodes.halves[:, 0] + 5).argmax())
        # Every third node moves a layer away from its parents, or if it has none its children.
        for v in widest[places[widest, 0].argsort()][1::3].tolist():
            held = [a for a in arrows if a[1] == v] or [a for a in arrows if a[0] == v]
            for u, w in held:
                lengths[u, w] += int(layers[w] - layers[u] == lengths[u, w])


def _narrowed(places: Floats, layers: np.ndarray, reach: Floats) -> Floats:
    """Each node's x, in a picture no wider than its widest layer or the card's shape needs."""
    from scipy.optimize import isotonic_regression

    x = places[:, 0] - (places[:, 0] - reach).min()
    suited = max((np.ptp(places[:, 1]) + 30) * CARD[0] / CARD[1], 0.85 * CARD[0])
    width = max(2 * np.bincount(layers, reach).max(), suited)
    x *= min(width / (x + reach).max(), 1)
    for layer in range(layers.max() + 1):
        row = (members := np.flatnonzero(layers == layer))[x[members].argsort()]
        packed = 2 * reach[row].cumsum() - reach[row]
        # Nodes keep their order and do not overlap if their shifts from `packed` never fall.
        shifts = isotonic_regression(x[row] - packed).x
        x[row] = packed + np.clip(shifts, 0, max(width - 2 * reach[row].sum(), 0))
    return x


def _stressed(edges: Sequence[Edge], nodes: Nodes) -> Iterator[Router]:
    """Graphviz's `neato` from a few starts, with overlaps removed."""
    count = len(nodes.labels)
    for seed in range(8 if count <= 20 else 2 if count <= 60 else 1):
        graph = _graph(nodes, directed=False)
        graph.graph_attr.update(start=seed + 1, overlap="vpsc", sep=f"+{LEAST_GAP}", pack="true")
        graph.edge_attr["len"] = (2.2 * nodes.halves[:, 0].mean() + 28) / _POINTS_PER_INCH
        graph.add_edges_from(edges)
        places = _placed(graph, "neato", count)
        # Stretched to the card's shape, a small model leaves its edges more room.
        places *= np.clip(0.72 * CARD / np.maximum(np.ptp(places, axis=0), 1), 1, 2)
        yield framed(places * max(spread_needed(places, nodes.halves), 1), nodes.halves)


def _graph(nodes: Nodes, directed: bool) -> "pygraphviz.AGraph":
    """Graphviz is given numbers and sizes only, never a name."""
    import pygraphviz

    graph = pygraphviz.AGraph(directed=directed, splines="none")
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    for v, (width, height) in enumerate((2 * nodes.halves / _POINTS_PER_INCH).tolist()):
        graph.add_node(v, width=width, height=height)
    return graph


def _placed(graph: "pygraphviz.AGraph", program: str, count: int) -> Floats:
    graph.layout(program)
    found = [graph.get_node(v).attr["pos"].split(",") for v in range(count)]
    return np.array(found, dtype=float) * (1, -1)


def _on_lattice(edges: Sequence[Edge], nodes: Nodes) -> Floats:
    """Classical scaling of the distances to a few pivots, which takes linear time. The variables
    are then sorted into the columns and rows of a lattice, so that none overlap.
    """
    import networkx as nx
    from scipy.sparse.csgraph import shortest_path

    graph = nx.empty_graph(count := len(nodes.labels))
    graph.add_edges_from(edges)
    pivots = np.linspace(0, count - 1, _PIVOTS).astype(int)
    hops = shortest_path(nx.to_scipy_sparse_array(graph), unweighted=True, indices=pivots)
    # Separate components lie one hop further than any other pair.
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1).T ** 2
    squares -= squares.mean(0)
    squares -= squares.mean(1, keepdims=True)
    x, y = np.linalg.svd(squares, full_matrices=False)[0][:, :2].T
    pitch = 2 * nodes.halves.max(0) + 2.5 * LEAST_GAP
    rows = math.ceil(math.sqrt(count * pitch[0] / pitch[1]))
    columns = x.argsort().argsort() // rows
    ranks = np.lexsort((y, columns)).argsort() % rows
    return np.column_stack([columns, ranks + columns % 2 / 2]) * pitch
