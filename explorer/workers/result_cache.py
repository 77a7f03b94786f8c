"""Work that is the same for every visitor, such as an example's run, is done once.

Only the items are shared, and those are immutable. Each visitor builds their own state from them.
"""

import logging
import threading
from collections.abc import Hashable
from functools import partial
from typing import Any

from explorer.workers.pool import Ended, Job, Pool

_MOST_KEPT = 32
_SECONDS_PER_PAGE = 0.1


class _SharedJob:
    """One job's items so far, and the jobs that subscribe to it."""

    def __init__(self, first: Job) -> None:
        self.job = Job(
            first.work, partial(_pass_on, self), first.owner, low_priority=first.low_priority
        )
        self.key = first.key
        self.items: list[Any] = []
        self.subscribers: list[Job] = []
        self.ended = False


# By key, the last used last.
_cache: dict[Hashable, _SharedJob] = {}
_lock = threading.RLock()
_requests: list[object] = []


def share(request: object) -> None:
    """Let all visitors share the results of this request, which must always give the same steps."""
    if request not in _requests:
        _requests.append(request)


def key_of(request: object) -> Hashable:
    """The cache key of a shared request. Any other gets None, so a visitor's own work is not
    cached.
    """
    return ("run", _requests.index(request)) if request in _requests else None


def forget_results() -> None:
    """For when a plug-in has changed. Jobs under way go on for those who wait for them."""
    with _lock:
        _cache.clear()


def run_once(pool: Pool, job: Job) -> None:
    """As `pool.run`, but a job with a key gets the items of any earlier job with that key."""
    if job.key is None:
        pool.run(job)
        return
    with _lock:
        known = _cache.pop(job.key, None)
        _cache[job.key] = shared = known or _SharedJob(job)
        for key in list(_cache)[:-_MOST_KEPT]:
            del _cache[key]
        if shared.items:
            job.deliver(list(shared.items))
        if not shared.ended:
            shared.subscribers.append(job)
            job.on_cancel = partial(_leave, shared, job)
        if known is None:
            pool.run(shared.job)


def _pass_on(shared: _SharedJob, items: list[Any]) -> None:
    with _lock:
        shared.items += items
        # Each batch has every subscriber's page drawn again.
        shared.job.batch_seconds = max(
            (
                len(shared.subscribers) * _SECONDS_PER_PAGE,
                *(j.batch_seconds for j in shared.subscribers),
            )
        )
        for job in shared.subscribers:
            try:
                job.deliver(items)
            except Exception:  # One page that has just gone must not end the others' work.
                logging.getLogger(__name__).exception("A visitor could not be given their items.")
        if isinstance(last := items[-1], Ended):
            # The work and the owner are the first visitor's, who must not be kept alive.
            shared.ended, shared.subscribers, shared.job.owner = True, [], None
            shared.job.work = tuple
            if last.error is not None:
                _forget(shared)


def _leave(shared: _SharedJob, job: Job) -> None:
    with _lock:
        if job in shared.subscribers:
            shared.subscribers.remove(job)
            if not shared.subscribers:
                shared.job.cancel()
                _forget(shared)


def _forget(shared: _SharedJob) -> None:
    if _cache.get(shared.key) is shared:
        del _cache[shared.key]
