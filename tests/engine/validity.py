"""The defining properties of a join graph, checked from scratch."""

from collections.abc import Iterator
from itertools import permutations

from engine.model.model import Model
from engine.structure.joingraph import JoinGraph


def violations(model: Model, graph: JoinGraph, ibound: int) -> Iterator[str]:
    """A sentence for each way in which `graph` is no valid join graph of `model` at `ibound`."""
    if sorted(graph.order) != list(model.free):
        yield "The order is not the model's free variables."
        return
    inputs = [graph.sort(factor.scope) for factor in model.conditioned if factor.scope]
    # A wide factor forces its own scope and, message by message, each tail of it.
    exempt = {scope[start:] for scope in inputs for start in range(len(scope))}
    for scope in inputs:
        if not any(set(scope) <= set(region.scope) for region in graph.bucket(scope[0])):
            yield f"No region holds the factor over {scope}."
    for v in graph.order:
        if not graph.bucket(v):
            yield f"Bucket {v} is empty."
        for a, b in permutations(graph.bucket(v), 2):
            if set(a.scope) <= set(b.scope):
                yield f"Region {a.id} lies inside region {b.id}."
    for region in graph.regions.values():
        if region.scope != graph.sort(set(region.scope)):
            yield f"The scope of region {region.id} is not in elimination order."
        if region not in graph.bucket(region.bucket):
            yield f"Region {region.id} is missing from its bucket."
        if len(region.scope) > ibound + 1 and region.scope not in exempt:
            yield f"Region {region.id} passes the i-bound."
        message = region.scope[1:]
        if region.parent is None:
            if message:
                yield f"The message of region {region.id} goes nowhere."
        elif (
            (parent := graph.regions.get(region.parent)) is None
            or message[:1] != (parent.bucket,)
            or not set(message) <= set(parent.scope)
            or region not in graph.children(parent.id)
        ):
            yield f"The parent of region {region.id} cannot take its message."
