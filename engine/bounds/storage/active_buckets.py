"""The buckets that a pass must cover when only a few have changed.

A change in a bucket reaches only the buckets that its messages flow through, and its beliefs come
back from the same ones. So passes over these alone give the whole bound and their own gradient.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.bounds.kernels.passes import mark_onward
from engine.bounds.kernels.records import BUCKET, Rows
from engine.bounds.storage.layout import Layout

# What a parameter and a region add to the time of a round, in table entries.
_PER_PARAMETER, _PER_REGION = 2, 30


class ActiveBuckets(NamedTuple):
    """Valid until the next move.

    `inside` flags the buckets by their position in the order. `buckets` are their rows in the
    wiring, and `spans` the ranges of their parameters. `key` is equal for equal sets.
    """

    key: tuple[int, ...]
    inside: Rows
    buckets: Rows
    spans: Rows


def active_buckets(layout: Layout, buckets: Iterable[int]) -> ActiveBuckets:
    """`buckets`, and all that their messages reach."""
    positions = [layout.graph.position[v] for v in buckets]
    inside = np.zeros(len(layout.graph.order), np.bool_)
    inside[positions] = True
    mark_onward(layout.wiring, inside)
    # numpy selects rows of plain numbers many times faster than records.
    fields = (
        layout.wiring.buckets.view(np.uint64).reshape(-1, BUCKET.itemsize // 8).compress(inside, 0)
    )
    rows, spans = fields.ravel().view(BUCKET), fields[:, -2:].copy()
    return ActiveBuckets((layout.graph.next_id, *positions), inside, rows, spans)


def round_work(layout: Layout, active: ActiveBuckets | None) -> int:
    """About what a round over the `active` buckets, or over all, costs in table entries."""
    every = regions = len(layout.graph.regions)
    parameters = layout.arenas["parameters"].end
    if active is not None:
        regions = int((active.buckets["regions_end"] - active.buckets["regions"]).sum())
        parameters = int((active.spans[:, 1] - active.spans[:, 0]).sum())
    entries = layout.graph.entries * regions // max(every, 1)
    return entries + _PER_PARAMETER * parameters + _PER_REGION * regions
