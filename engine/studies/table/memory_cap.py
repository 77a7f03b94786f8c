"""Whether the memory limit, and not the i-bound, decided how large a run's regions grew."""

from engine.bounds.storage.memory import bookkeeping
from engine.run.selection import BYTES_TO_SCORE
from engine.run.steps import Obstacle
from engine.run.trace import Trace
from engine.structure.moves import merges


def was_capped(trace: Trace) -> bool:
    """A step records a move that did not fit. A merge too large to score is never offered, so the
    last join graph is searched for one of those.
    """
    settings = trace.settings
    if settings.most_entries is not None or settings.most_moves is not None:
        return False
    if any(c.obstacle is Obstacle.MEMORY for step in trace for c in step.candidates):
        return True
    used = bookkeeping(settings.working_model(trace.model)) + max(step.memory for step in trace)
    largest = (settings.memory_limit - used) // BYTES_TO_SCORE
    ibound = settings.ibound or len(trace.order.variables)
    if max(trace.model.domains, default=1) ** (min(ibound, trace.order.width) + 1) <= largest:
        return False
    graph = trace.graph_at(-1)
    left = (move for bucket in graph.order for move in merges(graph, bucket, ibound))
    return any(graph.size(move.scopes[0]) > largest for move in left)
