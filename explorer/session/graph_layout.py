"""What a picture of a model needs and no step changes: its edges, and a place for each variable."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.model.conditionals import conditional_tables, is_bayesian
from engine.model.grid import Edge, Grid
from engine.model.model import Factor, Floats, Model
from explorer.session.placement import Nodes, at_positions, laid_out, on_grid
from explorer.session.routing import Router

# Past these sizes, a model that is no grid is drawn with the edges of a few variables only.
_MOST_ROUTED_EDGES, _MOST_ROUTED_VARIABLES = 800, 500


class CouplingKind(StrEnum):
    ATTRACTIVE = "attractive"
    REPULSIVE = "repulsive"
    UNSIGNED = "unsigned"
    ZEROS = "zeros"


class Coupling(NamedTuple):
    """`strength` is half the range of the interaction's log table: |J| in an Ising model."""

    strength: float
    tie: CouplingKind


@dataclass(frozen=True)
class GraphLayout:
    """`couplings[v][u]` is there if v and u share a factor, and `router` has the variables' places.

    `arrows` lead from parent to child. `co_parents` share only a child's table, and have their
    smaller variable first. `grid` is the one on which the variables lie, if any. With
    `all_routed`, the paths of all the model's edges are known, so drawing them takes no time.
    """

    nodes: Nodes
    router: Router
    couplings: tuple[dict[int, Coupling], ...]
    arrows: frozenset[Edge]
    co_parents: frozenset[Edge]
    grid: Grid | None
    all_routed: bool
    strongest: float
    ties: frozenset[CouplingKind]

    def grid_step(self, v: int, u: int) -> tuple[int, int] | None:
        """The step across and down from v to u, if they are neighbours on the grid or torus."""
        if (grid := self.grid) is None:
            return None
        (row, column), (far_row, far_column) = grid.cells[v], grid.cells[u]
        across, down = far_column - column, far_row - row
        if abs(across) + abs(down) == 1:
            return across, down
        wraps = (abs(across), abs(down)) in ((grid.columns - 1, 0), (0, grid.rows - 1))
        return (-int(np.sign(across)), -int(np.sign(down))) if grid.torus and wraps else None


def graph_layout(model: Model, like: Model | None = None) -> GraphLayout:
    """Variables without positions lie where they do in `like`, so that an edit moves none."""
    conditional = set(families := _families(model))
    arrows, plain = _arrows(families), _couplings(f for f in model.factors if f not in conditional)
    joined = {pair for factor in families for pair in combinations(sorted(factor.scope), 2)}
    edges = dict.fromkeys(sorted(joined), Coupling(0.0, CouplingKind.UNSIGNED)) | plain
    co_parents = frozenset(joined - plain.keys() - {(min(a), max(a)) for a in arrows})
    couplings: tuple[dict[int, Coupling], ...] = tuple({} for _ in model.domains)
    for (u, v), coupling in edges.items():
        couplings[u][v] = couplings[v][u] = coupling
    nodes = Nodes.named(model.names)
    if like is None or model.positions or len(like.domains) != len(model.domains):
        like = model
    router, grid = _placed(like, arrows if like is model else _arrows(_families(like)), nodes)
    drawn = [edge for edge in edges if edge not in co_parents]
    small = len(drawn) <= _MOST_ROUTED_EDGES and len(couplings) <= _MOST_ROUTED_VARIABLES
    if small and not grid:
        router.paths(drawn)
    strongest = max((coupling.strength for coupling in plain.values()), default=0.0) or 1.0
    ties = frozenset(coupling.tie for coupling in plain.values())
    routed = small or grid is not None
    return GraphLayout(
        nodes, router, couplings, frozenset(arrows), co_parents, grid, routed, strongest, ties
    )


def _families(model: Model) -> list[Factor]:
    """The factors that are drawn as arrows. Only a model that was drawn may have others too."""
    if not (model.positions or is_bayesian(model)):
        return []
    return [model.factors[index] for index in conditional_tables(model.factors).values()]


def _arrows(families: Iterable[Factor]) -> list[Edge]:
    return [(parent, factor.scope[-1]) for factor in families for parent in factor.scope[:-1]]


def _placed(model: Model, arrows: list[Edge], nodes: Nodes) -> tuple[Router, Grid | None]:
    if 0 < len(model.positions) <= _MOST_ROUTED_VARIABLES:
        return at_positions(np.array(model.positions), nodes), None
    if arrows:
        return laid_out(arrows, True, nodes), None
    if model.grid:
        return on_grid(model.grid, nodes), model.grid
    pairs = {pair for factor in model.factors for pair in combinations(sorted(factor.scope), 2)}
    return laid_out(sorted(pairs), False, nodes), None


def _couplings(factors: Iterable[Factor]) -> dict[Edge, Coupling]:
    """Factors on one pair add up. A wider factor joins all its variables, with no sign."""
    pairs: dict[Edge, list[Floats]] = defaultdict(list)
    edges = {}
    for factor in factors:
        scope = sorted(factor.scope)
        if len(scope) == 2:
            pairs[scope[0], scope[1]].append(factor.table.transpose(np.argsort(factor.scope)))
        elif len(scope) > 2:
            edges.update(dict.fromkeys(combinations(scope, 2), _coupling(factor.table)))
    return edges | {pair: _coupling(np.sum(tables, axis=0)) for pair, tables in pairs.items()}


def _coupling(table: Floats) -> Coupling:
    if table.min() == -np.inf:
        return Coupling(0.0, CouplingKind.ZEROS)
    tie = CouplingKind.UNSIGNED
    if table.ndim == 2:
        table = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
        # A sign means something only where the table just rewards or punishes agreement.
        if table.shape[0] == table.shape[1] and np.allclose(table.diagonal(), table[0, 0]):
            tie = {1: CouplingKind.ATTRACTIVE, -1: CouplingKind.REPULSIVE}.get(
                int(np.sign(table[0, 0])), tie
            )
    return Coupling(float(np.ptp(table)) / 2, tie)
