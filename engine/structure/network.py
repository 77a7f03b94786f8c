"""The join graph as a networkx graph."""

from typing import TYPE_CHECKING

from engine.model.model import Model
from engine.structure.joingraph import JoinGraph

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(graph: JoinGraph, model: Model | None = None) -> "nx.DiGraph":
    """A node per region id, with its `scope`, `bucket` and `entries`, and an edge per message.

    An edge runs from a region to its parent, and its `scope` is the message's. Variables are
    numbers, or names if `model` is given.
    """
    import networkx as nx  # Slow to import, and nothing else in the engine needs it.

    network = nx.DiGraph()
    for region in graph.regions.values():
        scope = region.scope if model is None else tuple(model.names[v] for v in region.scope)
        network.add_node(region.id, scope=scope, bucket=scope[0], entries=graph.size(region.scope))
        if region.parent is not None:
            network.add_edge(region.id, region.parent, scope=scope[1:])
    return network
