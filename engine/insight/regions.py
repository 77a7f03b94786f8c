"""One region's numbers, and the messages and dropped entries of all."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bounds.bound import Bound
from engine.model.model import Floats
from engine.structure.joingraph import Region

MOST_COLUMNS = 64
MOST_MESSAGE_ENTRIES = 16


@dataclass(frozen=True)
class RegionNumbers:
    """Tables have a row per state of the bucket's variable, and a column per state of the rest.

    Only the first `MOST_COLUMNS` columns are kept. `inputs` is `table + shifts + incoming`, but
    for dropped entries. `forward` goes to the parent, and `backward` is the belief that returns.
    """

    region: Region
    weight: float
    table: Floats
    shifts: Floats
    incoming: Floats
    inputs: Floats
    belief: Floats
    dropped: NDArray[np.bool_]
    forward: Floats
    backward: Floats


class Messages(NamedTuple):
    """The first entries of what a region sends, in logs, and of the belief that comes back."""

    forward: Floats
    backward: Floats


def region_numbers(bound: Bound, region: Region) -> RegionNumbers:
    table, belief = bound.table(region), bound.belief(region)
    shifts, incoming = np.zeros(table.shape), np.zeros(table.shape)
    for shift in bound.layout.parameters[region.bucket].shifts:
        if shift.region == region.id:
            shifts += bound.spread(bound.numbers.parameters[shift.span], shift.scope, region.scope)
    with np.errstate(invalid="ignore"):
        for child in bound.layout.graph.children(region.id):
            incoming += bound.spread(bound.message(child), child.scope[1:], region.scope)
    # A zero prevails over a row that was dropped whole.
    incoming[np.isnan(incoming)] = -np.inf

    def cut(values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(len(table), -1)[:, :MOST_COLUMNS].copy()

    return RegionNumbers(
        region,
        bound.weight(region),
        cut(table),
        cut(shifts),
        cut(incoming),
        cut(bound.inputs(region)),
        cut(belief),
        cut(bound.dropped(region)),
        *_messages(bound, region, MOST_COLUMNS),
    )


def all_messages(bound: Bound) -> dict[int, Messages]:
    regions = bound.layout.graph.regions
    return {r: _messages(bound, region, MOST_MESSAGE_ENTRIES) for r, region in regions.items()}


def dropped_counts(bound: Bound) -> dict[int, int]:
    """How many entries each region leaves out, for the regions that leave out any."""
    regions = bound.layout.graph.regions.values() if bound.masked else ()
    return {r.id: count for r in regions if (count := int(bound.dropped(r).sum()))}


def _messages(bound: Bound, region: Region, most: int) -> Messages:
    both = (bound.message(region), bound.belief(region).sum(0))
    return Messages(*(np.ravel(message)[:most].copy() for message in both))
