"""Which buckets the picture of the join graph shows, and where their regions lie.

It follows the current bucket, and leaves out rows that have no part in the step. With the user's
camera it shows all rows in order, or a stretch of them.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice

from engine.errors import LimitError
from engine.run.steps import Kind
from engine.structure.joingraph import Region
from explorer.render.camera import Camera, Shown, start_of
from explorer.render.formatting import shorten
from explorer.render.scene import Point, Size
from explorer.session.frame import Frame
from explorer.text_width import text_width

FONT = 12
OVERVIEW_WIDTH = 36
LONGEST_NAME = 24
_LEAST_ROW = 41
_TALLEST_ROW = 76
_LEAST_BOX, _WIDEST_BOX = 52, 148
_BOX_HEIGHT = 27
# The most of the card's width that the buckets' names take.
_LABEL_SHARE = 0.35
_GUTTER, _LANE = 22, 3.5
# More boxes than this would hold up a step, so bars stand in for the rows.
_MOST_REGIONS = 900
_MOST_IN_FIGURE = 5000


@dataclass(frozen=True)
class JoinGraphWindow:
    """`rows` gives each shown bucket's y, in order, and `places` the centre of each region's box.

    `absorbed` are regions that the step's move has just removed, and whose slots are still free.
    `hidden` counts, by bucket, the regions that its row has no room for. Boxes lie between `left`
    and `right`, each with a `gutter` for arrows on its left. `zoom` scales their height.
    `coarse` is the stretch of the order that is in sight, if it is too long to draw its rows.
    """

    rows: dict[int, float]
    places: dict[int, Point]
    absorbed: tuple[Region, ...]
    hidden: dict[int, int]
    left: float
    right: float
    column: float
    gutter: float
    row: float
    zoom: float
    shown: Shown
    coarse: range = range(0)

    @property
    def box_width(self) -> float:
        return self.column - self.gutter

    @property
    def box_height(self) -> float:
        return _BOX_HEIGHT * self.zoom


def join_window(frame: Frame, size: Size) -> JoinGraphWindow:
    if size.camera and size.camera.subject == frame.run.subject.unedited.title:
        return _through_camera(frame, size, size.camera)
    return _following(frame, size)


def whole_size(frame: Frame) -> Size:
    """The size at which every region is shown, with all its names."""
    order, camera = frame.graph.order, Camera(frame.run.subject.unedited.title)
    if (regions := len(frame.graph.regions)) > _MOST_IN_FIGURE:
        raise LimitError(
            f"A figure holds {_MOST_IN_FIGURE:,} regions, and this join graph has {regions:,}. "
            "The figure join-graph-window shows those around the step."
        )
    columns, box, gutter = _natural_columns(frame, order)
    width = max(_label_width(frame, order) + columns * (box + gutter) + 8, 340)
    return Size(
        math.ceil(width), math.ceil(_row(columns) * max(len(order), 1) + 4), 1, camera, True
    )


def lanes(regions: Iterable[Region], cells: Mapping[int, Point], row: float) -> dict[int, int]:
    """For each region that gets a message from further than the box above it, the number of the
    lane in its gutter. Messages share a stretch of a lane only if they have the same receiver.
    """
    tops: dict[int, float] = {}
    for region in regions:
        if region.parent is not None and region.parent in cells:
            (x, y), (to_x, to_y) = cells[region.id], cells[region.parent]
            if to_x != x or to_y - y > 1.5 * row:
                tops[region.parent] = min(y, tops.get(region.parent, y))
    found, ends = {}, defaultdict[float, dict[int, float]](dict)
    for receiver in sorted(tops, key=tops.__getitem__):
        x, y = cells[receiver]
        lane = next(n for n in count() if ends[x].get(n, -math.inf) <= tops[receiver])
        found[receiver], ends[x][lane] = lane, y
    return found


def _following(frame: Frame, size: Size) -> JoinGraphWindow:
    run, graph = frame.run, frame.graph
    buckets = _buckets(frame, max(int(size.height / (_LEAST_ROW * size.zoom)), 2))
    row = min((size.height - 4) / max(len(buckets), 1), 1.5 * _TALLEST_ROW * size.zoom)
    rows = {v: row * (rank + 0.42) + 3 for rank, v in enumerate(buckets)}
    right = size.width - (OVERVIEW_WIDTH * size.zoom if len(rows) < len(graph.order) else 8)
    scopes = (region.scope for v in buckets for region in graph.bucket(v))
    name = _widest(frame, set(chain.from_iterable(scopes)))
    least = max(_LEAST_BOX, name + 12) + _GUTTER
    longest = max((run.row_lengths[v] for v in buckets), default=1)
    # A small graph is enlarged to fill the card.
    roomy = min(row / _LEAST_ROW / 1.15, right / (_label_width(frame, buckets) + longest * least))
    zoom = min(max(roomy, size.zoom), 1.4 * size.zoom)
    left = min(_label_width(frame, buckets) * zoom, _LABEL_SHARE * size.width)
    columns = min(longest, max(int((right - left) / (least * zoom)), 2))
    column = min((right - left) / columns, (max(_WIDEST_BOX, 3 * name) + _GUTTER) * zoom)
    gutter = _GUTTER * zoom
    places, absorbed, hidden = _fill(frame, rows, left + gutter / 2 - 2, column, columns)
    height = row * max(len(graph.order), 1)
    middle = (graph.position[frame.variables[0]] + 0.5) * row / height if frame.variables else 0.5
    camera = Camera(run.subject.unedited.title, max(height / (size.height - 4), 1), 0, middle)
    shown = Shown(camera, size.width, height, _closest(frame, size))
    return JoinGraphWindow(
        rows, places, absorbed, hidden, left, right, column, gutter, row, zoom, shown
    )


def _through_camera(frame: Frame, size: Size, camera: Camera) -> JoinGraphWindow:
    order = frame.graph.order
    height = (size.height - 4) * camera.zoom
    row = height / max(len(order), 1)
    top = start_of(height, camera.y, size.height, 2, size.height - 2)
    first, stop = math.ceil(-top / row - 0.1), math.floor((size.height - top) / row + 0.25)
    seen = range(max(first, 0), min(stop, len(order)))
    buckets = order[seen.start : seen.stop]
    coarse = not size.complete and (
        row < 2 or sum(map(frame.graph.pieces, buckets)) > _MOST_REGIONS
    )
    rows = {} if coarse else {order[rank]: top + row * (rank + 0.42) for rank in seen}
    # Measuring all the rows keeps the columns still while the user pans.
    measured = order if len(frame.graph.regions) <= 2 * _MOST_REGIONS else tuple(rows)
    columns, box, gutter = _natural_columns(frame, measured)
    zoom = min(row / _LEAST_ROW, size.zoom * (1 if size.complete else 1.5))
    type_zoom = min(2.2 * zoom, max(zoom, 1))
    left = _label_width(frame, measured) * type_zoom
    left = left if size.complete else min(left, _LABEL_SHARE * size.width)
    right = size.width - (OVERVIEW_WIDTH * size.zoom if len(seen) < len(order) else 8)
    fitting, natural = (right - left) / columns, (box + gutter) * type_zoom
    # However far it is panned, a whole column is in sight.
    least = min(natural, (right - left) / 2) if zoom >= 1 else 0.0
    column = min(fitting * camera.zoom, max(least, min(fitting, 1.5 * natural)))
    gutter = gutter if size.complete else min(gutter * type_zoom, 0.28 * column)
    width = column * columns
    start = start_of(width, camera.x, size.width, left, right) if width > right - left else left
    cells, absorbed, _ = _fill(frame, rows, start + gutter / 2 - 2, column, columns)
    reach = (column - gutter) / 2 - 3
    places = {r: at for r, at in cells.items() if left <= at[0] - reach and at[0] + reach <= right}
    hidden = {v: n for v in rows if (n := sum(r.id not in places for r in frame.graph.bucket(v)))}
    camera = camera._replace(x=(size.width / 2 - start) / width, y=(size.height / 2 - top) / height)
    shown = Shown(camera, width, height, _closest(frame, size))
    absorbed = tuple(region for region in absorbed if region.id in places)
    stretch = seen if coarse else range(0)
    return JoinGraphWindow(
        rows, places, absorbed, hidden, left, right, column, gutter, row, zoom, shown, stretch
    )


def _closest(frame: Frame, size: Size) -> float:
    return max(_TALLEST_ROW * size.zoom * len(frame.graph.order) / size.height, 3.0)


def _row(columns: int) -> float:
    """Each box of a row sends its message along a level of its own."""
    return max(_LEAST_ROW, _BOX_HEIGHT + 6 + 2.5 * columns)


def _widest(frame: Frame, variables: Iterable[int], bold: bool = False) -> float:
    names = (shorten(frame.names[v], LONGEST_NAME) for v in variables)
    return FONT * max((text_width(name, bold) for name in names), default=0)


def _label_width(frame: Frame, buckets: Iterable[int]) -> float:
    return 13 + _widest(frame, buckets, bold=True)


def _natural_columns(frame: Frame, buckets: Sequence[int]) -> tuple[int, float, float]:
    """How many columns these buckets need, and how wide a box and a gutter."""
    run, box = frame.run, float(_LEAST_BOX)
    regions = [region for v in buckets for region in frame.graph.bucket(v)]
    for region in regions:
        names = [shorten(frame.names[v], LONGEST_NAME) for v in region.scope]
        half = (len(names) + 1) // 2
        lines = " ".join(names[:half]) + "\n" + " ".join(names[half:])
        box = max(box, FONT * text_width(lines) + 10)
    cells = {r.id: (run.slots[r.id], frame.graph.position[r.bucket]) for r in regions}
    most = max(lanes(regions, cells, 1).values(), default=0)
    columns = max((run.row_lengths[v] for v in buckets), default=1)
    return columns, box, max(_GUTTER, 14 + _LANE * most)


def _fill(
    frame: Frame, rows: Mapping[int, float], left: float, column: float, columns: int
) -> tuple[dict[int, Point], tuple[Region, ...], dict[int, int]]:
    """The `places`, `absorbed` and `hidden` of a window with so many columns."""
    run = frame.run
    change = frame.step.change if frame.step.kind is Kind.MOVE else None
    places: dict[int, Point] = {}
    absorbed, hidden = [], {}
    for v, y in rows.items():
        slots = {run.slots[region.id]: region for region in frame.graph.bucket(v)}
        if run.row_lengths[v] > columns and max(slots) >= columns:
            kept = _regions_that_fit(frame, list(slots.values()), columns)
            hidden[v], slots = len(slots) - len(kept), dict(enumerate(kept))
        elif change is not None:
            for region in change.removed:
                slot = run.slots[region.id]
                if region.bucket == v and slot < columns and slot not in slots:
                    slots[slot] = region
                    absorbed.append(region)
        places |= {region.id: (left + column * (slot + 0.5), y) for slot, region in slots.items()}
    return places, tuple(absorbed), hidden


def _buckets(frame: Frame, room: int) -> tuple[int, ...]:
    """The buckets to show: the step's, the selected one, the receivers, then those nearby."""
    graph = frame.graph
    if len(graph.order) <= room:
        return graph.order
    at = graph.position[frame.variables[0]]
    wanted = chain(
        frame.variables[:1],
        (v for v in frame.selected_variables[:2] if v in graph.position),
        frame.variables[1:],
        graph.order[max(at - 1, 0) : at + room],
        reversed(graph.order[max(at - room, 0) : at]),
    )
    return graph.sort(islice(dict.fromkeys(wanted), room))


def _regions_that_fit(frame: Frame, regions: list[Region], room: int) -> list[Region]:
    """Those that fit in a row beside a count of the rest. Selected and new ones come first."""
    if len(regions) > room:
        regions.sort(key=lambda r: (not frame.is_selected(r), r.id not in frame.added))
        regions = regions[: room - 1]
    return sorted(regions, key=lambda region: frame.run.slots[region.id])
