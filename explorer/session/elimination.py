"""Plain variable elimination as a run that the views can step through, a bucket at a time."""

import math
from collections.abc import Iterator
from dataclasses import replace

from engine.model.model import Model
from engine.run.settings import Settings
from engine.run.steps import Kind, Phase, Step, Weights
from engine.structure.joingraph import Change, JoinGraph
from engine.structure.moves import plan, relaxation
from engine.structure.orders import Order

_BYTES_PER_ENTRY = 8


def plain_settings(settings: Settings) -> Settings:
    """`settings` with no limit on a region, and nothing to tighten."""
    nothing = {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 0}
    return replace(settings, ibound=None, tightener="classic", zeros="plain", **nothing)  # type: ignore[arg-type]


def elimination_steps(model: Model, order: Order, ln_z: float) -> Iterator[Step]:
    """START with the order's junction tree, a SETTLE for each bucket, and END.

    Elimination knows nothing of `ln_z` until its last bucket, so the earlier bounds are infinite.
    """
    graph = JoinGraph(model.domains, order.variables)
    graph.apply(tree := _junction_tree(model, order))
    size = (graph.entries, _BYTES_PER_ENTRY * graph.entries)

    def step(kind: Kind, phase: Phase, buckets: tuple[int, ...], done: bool) -> Step:
        weights = tuple(Weights(r.id, 1.0, 1.0) for v in buckets for r in graph.bucket(v))
        bounds = (ln_z, ln_z) if done else (-math.inf, math.inf)
        return Step(kind, phase, next(iter(buckets), None), weights, 0, *bounds, *bounds, *size)

    variables = order.variables
    yield replace(step(Kind.START, Phase.INITIAL, variables[:1], False), order=order, change=tree)
    yield from (step(Kind.SETTLE, Phase.MOVES, (v,), v == variables[-1]) for v in variables)
    yield step(Kind.END, Phase.FINAL, variables[-1:], True)


def _junction_tree(model: Model, order: Order) -> Change:
    """The change that gives an empty graph one region in each bucket."""
    graph = JoinGraph(model.domains, order.variables)
    graph.apply(relaxation(model, graph))
    for v in order.variables:
        graph.apply(plan(graph, [list({u for region in graph.bucket(v) for u in region.scope})]))
    scopes = [region.scope for region in graph.regions.values()]
    return plan(JoinGraph(model.domains, order.variables), scopes)
