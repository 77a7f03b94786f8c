"""Small tables on their way into regions' tables. One list of them serves both sides."""

from collections.abc import Iterable

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import gifts
from engine.bounds.kernels.records import LINK, Rows
from engine.bounds.layout import Layout
from engine.model.model import Floats, Scope


class Parcel:
    """The gifts lie side by side in `size` entries. Their regions need not exist yet."""

    def __init__(self, layout: Layout, gifts: Iterable[tuple[int, Scope, Scope]]) -> None:
        """A gift is its region's id, that region's scope, and its own."""
        self._layout, self._regions, self.size = layout, [], 0
        links, link = [], layout.maps.link
        for region, scope, part in gifts:
            links.append((self.size, *(fields := link(scope, part))))
            self._regions.append(region)
            self.size += fields[0]
        self.links = np.array(links, np.uint64).ravel().view(LINK)

    def deliver(self, bounds: Iterable[Bound], contents: Iterable[Floats]) -> None:
        layout = self._layout
        targets = spans(layout.places[region].table for region in self._regions)
        for bound, values in zip(bounds, contents, strict=True):
            scale, wear = gifts.unwrap(
                bound.numbers.tables, targets, self.links, layout.maps.array, values
            )
            bound.table_scale = max(bound.table_scale, scale)
            bound.table_wear += wear


def spans(slices: Iterable[slice]) -> Rows:
    return np.array([(s.start, s.stop) for s in slices], np.int64).reshape(-1, 2)
