"""Running tasks on a Dask cluster."""

import logging
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from engine.errors import InputError
from engine.studies.executors import WORKER_LOST, Outcomes, Processes
from engine.studies.version import ENGINE_VERSION
from engine.studies.work import Found, Work

_POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Cluster:
    """Runs a study or a table on a Dask cluster. It needs the extra `dask`.

    The workers need the same versions of Bucketscope, NumPy and numba, and any model files and
    plug-ins at the same paths as here.

    Parameters
    ----------
    address
        The scheduler's address. Nothing connects to it until a study runs.
    timeout
        The seconds that the scheduler has to answer.
    worker_timeout
        The seconds to wait, with a warning, whenever the scheduler has no workers.

    Examples
    --------
    >>> from engine import Cluster
    >>> Cluster("tcp://127.0.0.1:8786").worker_timeout
    60.0
    """

    address: str
    timeout: float = 10.0
    worker_timeout: float = 60.0

    def run(self, tasks: Sequence[Work[Found]]) -> Outcomes[Found]:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise InputError("A cluster needs Dask: pip install 'bucketscope[dask]'.") from None
        if not self.address.strip():
            raise InputError("The scheduler's address is empty.")
        try:
            client = Client(self.address, timeout=self.timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self.address}: {error}") from None
        with client:
            futures = {client.submit(_run, task, pure=False): task for task in tasks}
            done: SimpleQueue[Any] = SimpleQueue()
            for future in futures:
                future.add_done_callback(done.put)
            for _ in futures:
                try:
                    outcome = (future := self._next(client, done)).result()
                except KilledWorker:
                    outcome = futures[future].failed(WORKER_LOST)
                except (CancelledError, OSError) as error:
                    raise InputError(f"Lost the scheduler at {self.address}: {error}") from None
                except InputError:
                    raise
                except Exception as error:
                    raise InputError(f"The cluster cannot run a task: {error!r}") from None
                if outcome.version != ENGINE_VERSION:
                    raise InputError("A worker has another version of Bucketscope, NumPy or numba.")
                yield outcome

    def _next(self, client: Any, done: SimpleQueue[Any]) -> Any:
        """Wait for the next finished future. Give up after `worker_timeout` with no workers."""
        without_workers = 0.0
        while without_workers < self.worker_timeout:
            try:
                return done.get(timeout=_POLL_SECONDS)
            except Empty:
                without_workers = 0.0 if client.nthreads() else without_workers + _POLL_SECONDS
            if without_workers == _POLL_SECONDS:
                logging.getLogger(__name__).warning(
                    "The Dask scheduler has no workers. Waiting %g s for one.", self.worker_timeout
                )
        raise InputError(
            f"The Dask scheduler at {self.address} has had no workers for "
            f"{self.worker_timeout:g} s. Start some with 'dask worker', and run the study again."
        )


def _run(task: Work[Found]) -> Found:
    """A task that may end its process gets one of its own, since Dask's serves other tasks too."""
    if not task.may_end_process:
        return task.run()
    # Dask's workers are daemons, which may not start a process. Ours ends with its parent anyway.
    multiprocessing.current_process().daemon = False
    (outcome,) = Processes(1).run([task])
    return outcome
