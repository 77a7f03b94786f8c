"""One bucket's elimination written out: its tables, their product, and the message."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.model.model import Factor, Floats, Scope
from engine.run.trace import Trace
from engine.structure.joingraph import Region

# Past these, nobody checks a bucket by hand.
MOST_ENTRIES, MOST_MINI_BUCKETS, MOST_OPERANDS = 81, 6, 12
_ROUNDING = 1e-7


class Operand(NamedTuple):
    """A table of logs that goes into a product. `scope` is sorted by the elimination order.

    `source` is a factor's index in the model, or the bucket that sent a message. A shift is all
    that the run has multiplied the region's factors by. A `table` stands for factors and shift
    together, where a move has taken a factor's zeros elsewhere.
    """

    kind: Literal["factor", "message", "shift", "table"]
    scope: Scope
    logs: Floats
    source: int = 0


@dataclass(frozen=True)
class MiniBucket:
    """`product` is that of the `operands`, and `message` its power sum over the first axis.

    Both are logs. The sum leaves out the `dropped` entries.
    """

    scope: Scope
    weight: float
    operands: tuple[Operand, ...]
    product: Floats
    dropped: NDArray[np.bool_]
    message: Floats


@dataclass(frozen=True)
class BucketTables:
    """The step's bucket in each bound. With no `sides`, it is too large to write out.

    `roots` pairs each bucket whose message is a number with its log, in the first bound. With
    `constant` they add up to that bound. `agrees` is whether replay gave the recorded bounds.
    """

    sides: dict[Side, tuple[MiniBucket, ...]]
    roots: tuple[tuple[int, float], ...] = ()
    constant: float = 0.0
    agrees: bool = True


def bucket_tables(trace: Trace, index: int) -> BucketTables:
    """The tables of the bucket of step `index`, by replay."""
    step, graph = trace[index], trace.graph_at(index)
    regions = [] if step.bucket is None else graph.bucket(step.bucket)
    sizes = [graph.size(region.scope) for region in regions]
    if not 0 < len(sizes) <= MOST_MINI_BUCKETS or max(sizes) > MOST_ENTRIES:
        return BucketTables({})
    state, factors = trace.state_at(index), _factors_by_region(trace, index)
    bounds = [state.bounds[s] for s in reversed(trace.settings.sides) if s in state.bounds]
    sides = {
        bound.side: tuple(_mini_bucket(bound, r, factors.get(r.id, {})) for r in regions)
        for bound in bounds
    }
    if not sides or any(len(m.operands) > MOST_OPERANDS for each in sides.values() for m in each):
        return BucketTables({})
    roots = [r for v in graph.order for r in graph.bucket(v) if r.parent is None]
    # A step that does not report a bound yet has an infinite one.
    recorded = [(b.value, v) for b in bounds if math.isfinite(v := getattr(step, b.side))]
    return BucketTables(
        sides,
        tuple((r.bucket, float(bounds[0].message(r))) for r in roots),
        bounds[0].constant,
        all(math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING) for a, b in recorded),
    )


def _factors_by_region(trace: Trace, index: int) -> dict[int, dict[int, Factor]]:
    """Each factor, by its index, under the region that it began in or that absorbed that one."""
    graph, held = trace.graph_at(0), dict[int, dict[int, Factor]]()
    conditioned = trace.settings.working_model(trace.model).conditioned
    factors = {number: factor for number, factor in enumerate(conditioned) if factor.scope}
    homes = graph.homes(graph.sort(factor.scope) for factor in factors.values())
    for (number, factor), home in zip(factors.items(), homes, strict=True):
        assert home is not None
        held.setdefault(home, {})[number] = factor
    for step in trace.steps[1 : index + 1]:
        if (change := step.change) is not None:
            for region, absorber in zip(change.removed, change.absorbers, strict=True):
                held.setdefault(absorber, {}).update(held.pop(region.id, {}))
    return held


def _mini_bucket(bound: Bound, region: Region, factors: dict[int, Factor]) -> MiniBucket:
    graph, table = bound.layout.graph, bound.shifted_table(region)
    operands, plain = [], np.zeros(table.shape)
    for number, factor in sorted(factors.items()):
        scope = graph.sort(factor.scope)
        logs = factor.table.transpose([factor.scope.index(v) for v in scope])
        operands.append(Operand("factor", scope, logs, number))
        plain += bound.spread(logs, scope, region.scope)
    product = table.copy()
    with np.errstate(invalid="ignore"):
        if np.any(np.isinf(plain) & np.isfinite(table)):
            operands = [Operand("table", region.scope, table)]
        else:
            operands += _shift(region.scope, np.where(np.isinf(plain), 0.0, table - plain))
        for child in graph.children(region.id):
            message = bound.message(child).copy()
            operands.append(Operand("message", child.scope[1:], message, child.bucket))
            product += bound.spread(message, child.scope[1:], region.scope)
    # A zero prevails over a row that was dropped whole.
    product[np.isnan(product)] = -np.inf
    dropped = bound.dropped(region) | (product == np.inf)
    message = bound.message(region).copy()
    return MiniBucket(
        region.scope, bound.weight(region), tuple(operands), product, dropped, message
    )


def _shift(scope: Scope, logs: Floats) -> list[Operand]:
    """The shift over only the variables that it depends on, or nothing if it is 1 throughout."""
    if np.allclose(logs, 0, atol=_ROUNDING):
        return []
    for axis in reversed(range(1, len(scope))):
        if np.allclose(logs, logs.take([0], axis), rtol=0, atol=_ROUNDING):
            scope, logs = scope[:axis] + scope[axis + 1 :], logs.take([0], axis).squeeze(axis)
    return [Operand("shift", scope, logs)]
