"""Moves on a join graph. A move is a set of new scopes; `plan` works out all that follows."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from engine.errors import InputError
from engine.model.model import Model, Scope
from engine.structure.joingraph import Change, Holders, JoinGraph, Region

MOST_PAIRS = 500


@dataclass(frozen=True, slots=True)
class Move:
    """New `scopes` for `bucket`, each sorted by the order.

    They add `variable` to its regions, or join `regions` (ids), or with neither are a cluster.
    """

    bucket: int
    scopes: tuple[Scope, ...]
    variable: int | None = None
    regions: tuple[int, ...] = ()

    def fits(self, ibound: int) -> bool:
        """Whether every new scope has at most `ibound + 1` variables."""
        return max(map(len, self.scopes), default=0) <= ibound + 1


def checked(graph: JoinGraph, move: Move) -> Move:
    """A move that a user wrote, with its scopes sorted. One that makes no sense is refused."""
    if not isinstance(move, Move) or not move.scopes or not all(move.scopes):
        raise InputError(f"A move is a Move with one or more scopes, not {move!r}.")
    variables = {move.bucket, *(v for scope in move.scopes for v in scope)}
    if move.variable is not None:
        variables.add(move.variable)
    if unknown := variables - graph.position.keys():
        raise InputError(f"A move names {unknown.pop()!r}, which is no free variable.")
    if unknown := set(move.regions) - graph.regions.keys():
        raise InputError(f"A move names {unknown.pop()!r}, which is no region now.")
    scopes = tuple(graph.sort(set(map(int, scope))) for scope in move.scopes)
    variable = None if move.variable is None else int(move.variable)
    return Move(int(move.bucket), scopes, variable, tuple(map(int, move.regions)))


def joining(graph: JoinGraph, regions: Sequence[int]) -> Move:
    """The move that merges the regions with these ids, which may lie in different buckets."""
    union = graph.sort({v for r in regions for v in graph.regions[r].scope})
    return Move(union[0], (union,), regions=tuple(regions))


def additions(graph: JoinGraph, bucket: int, ibound: int) -> Iterator[Move]:
    """The thesis's moves: add one of the bucket's variables to every region that lacks it.

    Regions that an input factor makes wider than the i-bound are left as they are.
    """
    regions = graph.bucket(bucket)
    narrow = [region for region in regions if len(region.scope) <= ibound + 1]
    # As v goes along the order, each region's scope is held as the parts before and after it.
    parts: list[tuple[Scope, Scope]] = [(r.scope[:1], r.scope[1:]) for r in narrow]
    for v in graph.sort({v for region in regions for v in region.scope[1:]}):
        new, scopes = (v,), []
        for k, (before, after) in enumerate(parts):
            if after and after[0] == v:
                parts[k] = before + new, after[1:]
            else:
                scopes.append(before + new + after)
        if scopes:
            yield Move(bucket, tuple(scopes), variable=v)


def merges(graph: JoinGraph, bucket: int, ibound: int) -> Iterator[Move]:
    """Each pair of the bucket's regions whose union fits the i-bound.

    Past `MOST_PAIRS`, a region pairs only with the next few in the order of their scopes.
    """
    roomy = [region for region in graph.bucket(bucket) if len(region.scope) <= ibound]
    pairs: Iterable[tuple[Region, Region]] = combinations(roomy, 2)
    if math.comb(len(roomy), 2) > MOST_PAIRS:
        roomy.sort(key=lambda region: region.scope)
        gaps = range(1, 2 + MOST_PAIRS // len(roomy))
        pairs = (pair for gap in gaps for pair in zip(roomy, roomy[gap:], strict=False))
    for a, b in pairs:
        if len(union := {*a.scope, *b.scope}) <= ibound + 1:
            yield Move(bucket, (graph.sort(union),), regions=(a.id, b.id))


def first_fit(scopes: Sequence[Collection[int]], ibound: int) -> list[tuple[set[int], list[int]]]:
    """Largest scope first, each into the first part that it fits: each part's union and members."""
    parts: list[tuple[set[int], list[int]]] = []
    for index in sorted(range(len(scopes)), key=lambda index: -len(scopes[index])):
        for union, members in parts:
            if len(union.union(scopes[index])) <= ibound + 1 or union.issuperset(scopes[index]):
                union.update(scopes[index])
                members.append(index)
                break
        else:
            parts.append((set(scopes[index]), [index]))
    return parts


def relaxation(model: Model, graph: JoinGraph) -> Change:
    """The change that takes an empty graph to the fully relaxed one: a region per factor scope."""
    scopes = [factor.scope for factor in model.conditioned if len(factor.scope) > 1]
    return plan(graph, scopes + [(v,) for v in graph.order])


def plan(graph: JoinGraph, scopes: Iterable[Sequence[int]]) -> Change:
    """What adding `scopes` would do to `graph`: the thesis's AddRegions, then MergeRegions.

    Each scope that no region holds becomes a region. Its message needs a parent, which may force
    a new region in a later bucket, and so on. An old region that lies inside a new one of its
    bucket is absorbed. `graph` is left as it is.
    """
    regions, position, next_id = graph.regions, graph.position, graph.next_id
    # By position, the scopes that need a region, each with the new region that sends it, if any.
    wanted: dict[int, list[tuple[Scope, int | None]]] = defaultdict(list)
    for scope in map(graph.sort, scopes):
        wanted[position[scope[0]]].append((scope, None))
    queue = sorted(wanted)
    created: list[Scope] = []
    parents: dict[int | None, int] = {}
    absorbers: dict[int, int] = {}
    while queue:
        here = wanted.pop(at := heapq.heappop(queue))
        old, new = Holders([regions[r][:2] for r in graph.ids(graph.order[at])]), Holders()
        # Widest first, so that a narrower scope finds the new region that holds it.
        for scope, sender in sorted(here, key=_narrowness) if len(here) > 1 else here:
            # Every region of the bucket holds its variable alone.
            holder = None if not new else new[0][0] if len(scope) == 1 else new.find(scope)
            if holder is None and (not old or (holder := old.find(scope)) is None):
                new.append((holder := next_id + len(created), scope))
                created.append(scope)
                if len(scope) > 1:
                    if (onward := position[scope[1]]) not in wanted:
                        heapq.heappush(queue, onward)
                    wanted[onward].append((scope[1:], holder))
            parents[sender] = holder
        for r, scope in old if new else ():
            if (holder := new.find(scope)) is not None:
                absorbers[r] = holder
    ids = range(next_id, next_id + len(created))
    return Change(
        added=tuple(map(Region, ids, created, map(parents.get, ids))),
        removed=tuple(map(regions.__getitem__, absorbers)),
        absorbers=tuple(absorbers.values()),
        reparented=tuple(
            (regions[child], Region(child, regions[child].scope, absorber))
            for children, absorber in zip(
                graph.child_ids(absorbers), absorbers.values(), strict=True
            )
            for child in children
            if child not in absorbers
        ),
    )


def _narrowness(wanted: tuple[Scope, int | None]) -> int:
    return -len(wanted[0])
