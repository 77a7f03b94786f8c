"""The flat arrays that kernels read: fixed wiring, and the numbers of one bound.

Every field is an offset or a count. A pair `x`, `x_end` is a range of rows in the array `x`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]
Floats = NDArray[np.float64]
# One row of a record array.
Record = Any


def record_type(fields: str) -> np.dtype[Any]:
    # With `np.record`, fields are attributes in plain Python too, as they are in compiled code.
    return np.dtype((np.record, [(name, np.uint64) for name in fields.split()]))


# A bucket's weights lie side by side in `parameters`, in the order of its regions. Its
# shifts follow them.
BUCKET = record_type("regions regions_end overlaps overlaps_end weights parameters_end")
# A table has `states` rows of `width` entries, so that eliminating runs along whole rows. Its
# links are its children's messages from `children`, then its shifts from `shifts` to `links_end`.
# `onward` is the position of its parent's bucket, or for a root its own.
REGION = record_type("table states width message root onward weight children shifts links_end")
# A smaller table of `count` entries at `source`. Entry `(o * inners + i) * run + t` of the region's
# table meets its entry `maps[outer + o] + maps[inner + i] + t * stride`: two short maps in place of
# a long one, then a run that vectorises, with a stride of 0 or 1.
LINK = record_type("source count outer outers inner inners run stride")
# One shift of `count` entries per member, side by side from `shifts`. They sum to zero.
OVERLAP = record_type("shifts count members members_end")
MEMBER = record_type("region link weight")
# The columns of `places`, a table of integers with a row for each region id. A region's message has
# `WIDTH` entries, and `ROW` is its row in `regions`. `PARENT` is its first parent, or −1, and
# `SUCCESSOR` the region that absorbed it, or 0.
TABLE, MESSAGE, WIDTH, ROW, PARENT, SUCCESSOR = range(6)


class Wiring(NamedTuple):
    """What connects to what. `buckets` is in elimination order."""

    buckets: Rows
    regions: Rows
    links: Rows
    overlaps: Rows
    members: Rows
    maps: Rows


class Numbers(NamedTuple):
    """One bound's numbers. Arrays that are listed together share their offsets.

    - `tables`: θ. `beliefs`: c after a forward pass, and b after a backward pass. `masks`: the
      entries that a lower bound drops; empty if it drops none.
    - `messages`: m. `entropies`: −Σ_x c log c. `returns`: the parent's belief on m's scope.
    - `parameters`: shifts and weights. `gradient`: the bound's derivative by each.
    """

    tables: Floats
    beliefs: Floats
    masks: Rows
    messages: Floats
    entropies: Floats
    returns: Floats
    parameters: Floats
    gradient: Floats
    scratch: Floats
