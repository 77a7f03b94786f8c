"""The join graph: regions in buckets, and where each region's message goes. Scopes only.

A *region* (a mini-bucket) is a scope, sorted by the elimination order. It lies in the *bucket*
of its first variable, eliminates that variable, and sends a message over the others to its
*parent*: a region in the bucket of its second variable that holds them all. No region lies
inside another of its bucket. With one region per bucket, the graph is a junction tree.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, repeat
from typing import NamedTuple, cast

from engine.display import Brief, Displayed, counted, listed
from engine.model.model import Scope

# A bucket of up to this many regions is searched faster than it is indexed.
_FEW_REGIONS = 16
_SHOWN_BUCKETS = 5


class Region(NamedTuple):
    """A mini-bucket. Its id and scope never change; its parent may. A root has no parent."""

    id: int
    scope: Scope
    parent: int | None

    @property
    def bucket(self) -> int:
        return self.scope[0]


@dataclass(frozen=True, slots=True)
class Change:
    """What a move does to a join graph, with enough detail to undo it.

    `removed[k]` is absorbed by the region with id `absorbers[k]`. `reparented` pairs the old and
    new forms of each surviving region whose parent was absorbed.
    """

    added: tuple[Region, ...]
    removed: tuple[Region, ...] = ()
    absorbers: tuple[int, ...] = ()
    reparented: tuple[tuple[Region, Region], ...] = ()


class JoinGraph(Displayed):
    """Regions by id, and their ids by bucket. It starts empty and grows by `apply`."""

    # The variables' names, for display. Without them it shows their numbers.
    names: Sequence[str] = ()

    def __init__(self, domains: Sequence[int], order: Sequence[int]) -> None:
        self.domains = domains
        self.order = tuple(order)
        self.position = {v: index for index, v in enumerate(order)}
        self.regions: dict[int, Region] = {}
        self.entries = 0
        self.next_id = 0
        self._buckets: dict[int, tuple[int, ...]] = dict.fromkeys(order, ())
        self._children: dict[int, tuple[int, ...]] = {}

    def bucket(self, variable: int) -> list[Region]:
        """The regions that eliminate `variable`, oldest first."""
        return [self.regions[r] for r in self._buckets[variable]]

    def pieces(self, variable: int) -> int:
        """The number of regions that eliminate `variable`."""
        return len(self._buckets[variable])

    def children(self, region: int) -> list[Region]:
        """The regions whose messages go to the region with this id, oldest first."""
        return [self.regions[r] for r in self._children.get(region, ())]

    def ids(self, variable: int) -> tuple[int, ...]:
        """The ids of the regions that eliminate `variable`, oldest first."""
        return self._buckets[variable]

    def child_ids(self, regions: Iterable[int]) -> list[tuple[int, ...]]:
        """For each of these ids, those of the region's children, oldest first."""
        return list(map(self._children.get, regions, repeat(())))

    def homes(self, scopes: Iterable[Scope]) -> list[int]:
        """For each scope, which is sorted, the oldest region of its first bucket that holds it."""
        # No other region holds the whole scope of one.
        own = {region.scope: r for r, region in self.regions.items()}
        holders = cache(lambda bucket: Holders(region[:2] for region in self.bucket(bucket)))
        found = [
            self._buckets[s[0]][0] if len(s) == 1 else own[s] if s in own else holders(s[0]).find(s)
            for s in scopes
        ]
        return cast(list[int], found)

    def holds(self, scope: Scope) -> bool:
        """Whether `scope`, which is sorted, lies inside a region of its first bucket."""
        return any(map(set(scope).issubset, (r.scope for r in self.bucket(scope[0]))))

    def sort(self, variables: Iterable[int]) -> Scope:
        """`variables` as a scope: first eliminated first."""
        return tuple(sorted(variables, key=self.position.__getitem__))

    def size(self, scope: Iterable[int]) -> int:
        """The number of entries in a table over `scope`."""
        return math.prod(map(self.domains.__getitem__, scope))

    def _brief(self) -> Brief:
        def name(variable: int) -> str:
            return self.names[variable][:40] if self.names else str(variable)

        split = [v for v in self.order if self.pieces(v) > 1]
        widest = max((len(region.scope) for region in self.regions.values()), default=0)
        rows = [
            ("order", listed(map(name, self.order), len(self.order))),
            ("largest region", counted(widest, "variable")),
            ("table entries", f"{self.entries:,}"),
        ]
        for v in split[:_SHOWN_BUCKETS]:
            scopes = (f"({' '.join(map(name, region.scope))})" for region in self.bucket(v))
            rows.append((f"bucket {name(v)}", listed(scopes, self.pieces(v), " ")))
        if (more := len(split) - _SHOWN_BUCKETS) > 0:
            rows.append(("…", counted(more, "more split bucket")))
        size = f"{counted(len(self.regions), 'region')} in {counted(len(self.order), 'bucket')}"
        return Brief(f"{size}, {f'{len(split):,}' if split else 'none'} of them split", rows)

    def growth(self, change: Change) -> int:
        """How many table entries `change` adds, in later buckets too."""
        added = sum(self.size(region.scope) for region in change.added)
        return added - sum(self.size(region.scope) for region in change.removed)

    def apply(self, change: Change) -> None:
        old = [*change.removed, *(before for before, _ in change.reparented)]
        self._swap(old, [*change.added, *(after for _, after in change.reparented)])
        self.next_id += len(change.added)

    def revert(self, change: Change) -> None:
        """Undo `change`, which must be the last one applied."""
        new = [*change.added, *(after for _, after in change.reparented)]
        self._swap(new, [*change.removed, *(before for before, _ in change.reparented)])
        self.next_id -= len(change.added)

    def copy(self) -> "JoinGraph":
        twin = copy.copy(self)
        twin.regions = dict(self.regions)
        twin._buckets, twin._children = dict(self._buckets), dict(self._children)
        return twin

    def _swap(self, old: list[Region], new: list[Region]) -> None:
        regions, size = self.regions, self.size
        # Regions that only get a new parent are in both lists, and keep their place in a bucket.
        gone, come = {region.id for region in old}, {region.id for region in new}
        buckets: dict[int, list[int]] = {}
        children: dict[int, list[int]] = {}
        for r, scope, parent in old:
            del regions[r]
            if parent is not None:
                children[parent] = []
            if r not in come:
                self.entries -= size(scope)
                buckets[scope[0]] = []
        for region in new:
            r, scope, parent = region
            regions[r] = region
            if parent is not None:
                children.setdefault(parent, []).append(r)
            if r not in gone:
                self.entries += size(scope)
                buckets.setdefault(scope[0], []).append(r)
        for index, leaving, joining in (
            (self._buckets, gone - come, buckets),
            (self._children, gone, children),
        ):
            for key, ids in joining.items():
                ids += filterfalse(leaving.__contains__, index.get(key, ()))
                ids.sort()
                index[key] = tuple(ids)


class Holders(list[tuple[int, Scope]]):
    """Regions of one bucket, as ids with scopes, to search for the first that holds a scope.

    Once there are many they are indexed by variable, so that thousands are no quadratic search.
    """

    _holding: dict[int, list[tuple[int, Scope]]] | None = None
    _indexed = 0

    def find(self, scope: Scope) -> int | None:
        last = scope[-1]
        for region, held in self if len(self) <= _FEW_REGIONS else self._rarest(scope):
            if last in held and (held == scope or set(scope).issubset(held)):
                return region
        return None

    def _rarest(self, scope: Scope) -> list[tuple[int, Scope]]:
        holding = self._holding = self._holding or defaultdict(list)
        for entry in self[self._indexed :]:
            for v in entry[1]:
                holding[v].append(entry)
        self._indexed = len(self)
        return min(map(holding.__getitem__, scope), key=len)
