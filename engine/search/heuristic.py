"""An upper bound as a heuristic, on the tree along which search assigns the variables.

Variables are assigned in reverse elimination order. Start from f = the upper bound. Assigning x
adds Σ (ψ_r − m_r) over the regions of its bucket. Then exp(f) is always at least the mass of all
completions, and at the end f is the assignment's own log weight.

A variable's *context* is the assigned variables that its subtree still mentions. Given their
contexts, a variable's subtrees are independent. A subtree without a split bucket has an exact
heuristic, and is left out, unless the states of its variables are wanted.
"""

import math
import sys
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels.records import Rows
from engine.collector import collector_paused
from engine.search import kernels
from engine.structure.joingraph import JoinGraph

_WORD = 64


class Heuristic:
    """A copy of what search needs from a finite upper `bound`, which may then go on changing.

    Node 0 of `tree` stands above all roots. Node k + 1 is `variables[k]`, in depth-first order.
    The tree holds all maximised variables, and if it is `whole` all others too.
    """

    @collector_paused()
    def __init__(self, bound: Bound, whole: bool = False) -> None:
        graph, layout = bound.layout.graph, bound.layout
        self.upper, self._allowance = bound.value, bound.allowance
        self.domains, self.whole, self.maximises = graph.domains, whole, bound.maximised > 0
        maximised = set(graph.order[len(graph.order) - bound.maximised :])
        contexts, children = _tree(graph, graph.position if whole else maximised)
        self.variables, parents = _depth_first(children)
        node = {v: k + 1 for k, v in enumerate(self.variables)}
        fields, masks = _bit_fields(graph, self.variables, parents, contexts)
        self.words = 1 + max(fields.values(), default=0).bit_length() // _WORD
        # The most states that each node can have, as a power of 2.
        self.context_bits = np.array([0, *(mask.bit_count() for mask in masks)])
        nodes = [(1, 0, 0, 0, 0, 0, 0, False)]
        regions: list[tuple[int, int, int, float]] = []
        digits: list[tuple[int, int]] = []
        rows, size = [], 0
        for v, parent in zip(self.variables, parents, strict=True):
            first = len(regions)
            for region, weight in zip(graph.bucket(v), bound.weights(v).tolist(), strict=True):
                start, stride = len(digits), graph.domains[v]
                for u in reversed(region.scope[1:]):
                    digits.append((node[u], stride))
                    stride *= graph.domains[u]
                regions.append((size, start, len(digits), weight))
                rows.append(layout.row(region))
                size += stride
            word, shift = divmod((fields[v] & -fields[v]).bit_length() - 1, _WORD)
            field = fields[v] >> (_WORD * word + shift)
            nodes.append(
                (graph.domains[v], parent, first, len(regions), word, shift, field, v in maximised)
            )
        context_bytes = (mask.to_bytes(8 * self.words, "little") for mask in (0, *masks))
        self.tree = kernels.Tree(
            np.array(nodes, kernels.NODE),
            np.array(regions, kernels.REGION),
            np.array(digits, kernels.DIGIT),
            np.frombuffer(b"".join(context_bytes), "<u8").reshape(-1, self.words),
            np.empty(size),
        )
        work = np.empty(
            int(np.diff(self.tree.regions["table"], append=np.uint64(size)).max(initial=0))
        )
        kernels.copy_tables(layout.wiring, bound.numbers, np.array(rows, int), work, self.tree)

    @property
    def most_states(self) -> int:
        return int(self.tree.nodes["states"].max())

    @property
    def memory(self) -> int:
        return sum(array.nbytes for array in self.tree)

    def by_node(self, assignment: Iterable[int]) -> Rows:
        """The state that an assignment of all variables gives each node."""
        return np.append(0, np.array(assignment, np.int64)[self.variables])

    def by_variable(self, states: Rows) -> Rows:
        """The reverse of `by_node`, on the first axis. Variables outside the tree get state 0."""
        found = np.zeros((len(self.domains), *states.shape[1:]), states.dtype)
        found[self.variables] = states[1:]
        return found

    def ln_z(self, log_share: float, sign: int = 0) -> float:
        """The log of that share of the heuristic's total, moved past any rounding by `sign`."""
        if log_share == -math.inf:
            return log_share
        states = self.tree.nodes["states"]
        operations = len(self.tree.regions) + 4 * int(states.sum())
        scale = 1 + abs(log_share) + float(np.log(states).sum())
        error = 2 * self._allowance + sys.float_info.epsilon * operations * scale
        return self.upper - self._allowance + log_share + sign * error


class _Context(NamedTuple):
    """A context is `variables`, or if `inherited`, its parent and the parent's context less those.

    Wide contexts differ little from their parents', so this keeps their total size nearly linear.
    """

    variables: set[int]
    inherited: bool = False


def _tree(
    graph: JoinGraph, wanted: Container[int]
) -> tuple[dict[int, _Context], dict[int | None, list[int]]]:
    """Each searched variable's context, and its children with the smallest subtree first."""
    contexts: dict[int, _Context] = {}
    children: dict[int | None, list[int]] = {None: []}
    sizes: dict[int, int] = {}
    for v in graph.order:
        if v in children or v in wanted or graph.pieces(v) > 1:
            below = children.setdefault(v, [])
            widest = max(below, key=lambda child: len(contexts[child].variables), default=None)
            held = set() if widest is None else contexts[widest].variables
            others = (contexts[child].variables for child in below if child != widest)
            added = set().union(*(region.scope for region in graph.bucket(v)), *others) - held
            if widest is not None:
                contexts[widest] = _Context(added, inherited=True)
            held |= added
            held.remove(v)
            contexts[v], sizes[v] = _Context(held), 1 + sum(map(sizes.__getitem__, below))
            parent = min(held, key=graph.position.__getitem__, default=None)
            children.setdefault(parent, []).append(v)
    return contexts, {v: sorted(below, key=sizes.__getitem__) for v, below in children.items()}


def _depth_first(children: dict[int | None, list[int]]) -> tuple[list[int], list[int]]:
    """The variables, and the node of each one's parent."""
    variables, parents = [], []
    waiting = [(v, 0) for v in reversed(children[None])]
    while waiting:
        v, parent = waiting.pop()
        variables.append(v)
        parents.append(parent)
        waiting += ((child, len(variables)) for child in reversed(children[v]))
    return variables, parents


def _bit_fields(
    graph: JoinGraph, variables: list[int], parents: list[int], contexts: dict[int, _Context]
) -> tuple[dict[int, int], list[int]]:
    """The bits that hold each variable's state, and those of each context, as masks.

    A variable takes the lowest bits within one word that its own context does not use.
    """
    fields: dict[int, int] = {}
    masks: list[int] = []
    for v, parent in zip(variables, parents, strict=True):
        used = sum(map(fields.__getitem__, contexts[v].variables))
        if contexts[v].inherited:
            used = masks[parent - 1] + fields[variables[parent - 1]] - used
        masks.append(used)
        bits = (graph.domains[v] - 1).bit_length()
        at = (~used & (used + 1)).bit_length() - 1
        while used >> at & (2**bits - 1) or at % _WORD + bits > _WORD:
            at += 1
        fields[v] = (2**bits - 1) << at
    return fields, masks
