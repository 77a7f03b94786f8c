"""In which order the buckets get their moves.

A schedule yields selections. Before it is resumed, the driver makes the selected move, or the
user's in its place.
"""

import heapq
import math
from collections.abc import Callable, Iterator

from engine.bounds.storage.offsets import reshaped_buckets
from engine.run.selection import Selection, Selector, best_of, recorded


def by_bucket(selector: Selector) -> Iterator[Selection]:
    """Each bucket's moves, then one selection without a move, which settles it."""
    for bucket in selector.state.graph.order:
        while True:
            yield (found := selector.choose(bucket, selector.rank([bucket])[bucket]))
            if found.change is None:
                break


def best_first(selector: Selector) -> Iterator[Selection]:
    """The best move of all buckets.

    Every round changes all scores a little. To spare scoring them all again, a bucket waits with
    its last score, and is scored afresh when a move reshapes it or when it comes first.
    """
    state, position = selector.state, selector.state.graph.position
    waiting: dict[int, float] = {}
    heap: list[tuple[float, int, int]] = []
    stale, fresh = list(state.graph.order), {}
    while stale or heap:
        for bucket, candidates in selector.rank(stale).items():
            fresh[bucket] = candidates
            waiting.pop(bucket, None)
            if (best := best_of(candidates)) is not None:
                waiting[bucket] = best.score
                heapq.heappush(heap, (-best.score, position[bucket], bucket))
        stale = []
        while heap and not stale:
            score, _, bucket = heapq.heappop(heap)
            if waiting.get(bucket) != -score:
                continue
            if bucket not in fresh:
                stale = [bucket]
            elif (found := selector.choose(bucket, fresh[bucket])).change is not None:
                yield found
                stale, fresh = [bucket, *reshaped_buckets(state.last_change)], {}


def in_batches(selector: Selector) -> Iterator[Selection]:
    """Score all buckets, and make the best moves of the best `batch` share of them as one."""
    state = selector.state
    open_buckets = list(state.graph.order)
    while True:
        ranked = selector.leaders(open_buckets)
        offers = [(best, b) for b, found in ranked.items() if (best := best_of(found)) is not None]
        offers.sort(key=lambda offer: -offer[0].score)
        # The last few buckets all move, or they would take as many batches as the rest.
        size = max(math.ceil(selector.settings.batch * len(offers)), len(state.graph.order) // 50)
        found = None
        while found is None and min(size, len(offers)) > 1:
            (first, bucket), others = offers[0], tuple(best for best, _ in offers[1:size])
            change = selector.afford([candidate.move for candidate in (first, *others)])
            if change is not None and change.added:
                shown = recorded(selector.all_of(bucket, ranked), first)
                found = Selection(bucket, shown, first, change, others)
            size //= 2
        while found is None or found.change is None:
            if not offers:
                return
            bucket = offers[0][1]
            if (found := selector.choose(bucket, selector.all_of(bucket, ranked))).change is None:
                del offers[0]
        yield found
        open_buckets = [*(b for _, b in offers), *reshaped_buckets(state.last_change)]


_SCHEDULERS: dict[str, Callable[[Selector], Iterator[Selection]]] = {
    "buckets": by_bucket,
    "best-first": best_first,
    "batches": in_batches,
}


def selections(selector: Selector) -> Iterator[Selection]:
    """Those of the run's schedule, for as many sweeps as the strategy asks for."""
    while True:
        yield from _SCHEDULERS[selector.settings.schedule](selector)
        if not selector.go_on():
            return
