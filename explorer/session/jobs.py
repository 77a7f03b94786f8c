"""One visitor's jobs in the worker pools, whose items are handled on the server's event loop."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from weakref import WeakKeyDictionary

from explorer.session.compute import WORKERS
from explorer.workers.pool import Ended, Job, Pool, Work
from explorer.workers.result_cache import run_once

# Queues a call on the server's event loop, from any thread.
Post = Callable[[Callable[[], None]], object]
# As `Session.changing`.
Changing = Callable[[], AbstractContextManager[None]]


class SessionJobs:
    """Each batch of a job's items is handled inside `changing`, so it is drawn only once."""

    def __init__(self, post: Post, changing: Changing) -> None:
        self._post, self._changing = post, changing
        self._survives_pause: WeakKeyDictionary[Job, bool] = WeakKeyDictionary()

    def submit(
        self,
        pool: Pool,
        work: Work,
        take: Callable[[Job, Any], None],
        survives_pause: bool = False,
        **options: Any,
    ) -> Job:
        """Run `work` in `pool`, and call `take` with the job and each item, until it is cancelled.

        `survives_pause` is for short work, such as a download, that should finish even if the
        visitor turns to another page. The `options` are those of `Job`.
        """
        # Posted calls may run out of order, so the items wait in a queue of their own.
        waiting: deque[Any] = deque()

        def receive() -> None:
            if waiting and not job.cancelled.is_set():
                with self._changing():
                    while waiting and not job.cancelled.is_set():
                        take(job, waiting.popleft())

        def deliver(items: list[Any]) -> None:
            waiting.extend(items)
            self._post(receive)

        job = Job(work, deliver, id(self), **options)
        self._survives_pause[job] = survives_pause
        run_once(pool, job)
        return job

    def cancel(self, *, everything: bool) -> None:
        """Cancel the jobs that do not survive a pause, or with `everything` all of them."""
        for job, survives in self._survives_pause.items():
            if everything or not survives:
                job.cancel()


class JobSlot:
    """For work of which only the latest matters: a new job cancels the one before.

    `on_end` is called when a job ends by itself, with its error or None.
    """

    def __init__(
        self, jobs: SessionJobs, on_end: Callable[[str | None], None], pool: Pool = WORKERS
    ) -> None:
        self._jobs, self._on_end, self._pool = jobs, on_end, pool
        self._job: Job | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and not self.interrupted

    @property
    def interrupted(self) -> bool:
        """Whether the session cancelled the job, by pausing or closing."""
        return self._job is not None and self._job.cancelled.is_set()

    def submit(self, work: Work, on_item: Callable[[Any], None], **options: Any) -> None:
        """The `options` are those of `SessionJobs.submit`."""

        def take(job: Job, item: Any) -> None:
            if isinstance(item, Ended):
                self._job = None
                self._on_end(item.error)
            else:
                on_item(item)

        self.cancel()
        self._job = self._jobs.submit(self._pool, work, take, **options)

    def request_stop(self) -> None:
        """Ask the job to end early. Unlike `cancel`, this never ends its worker."""
        if self._job is not None:
            self._job.stop_requested = True

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()
        self._job = None
