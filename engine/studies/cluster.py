"""Running tasks on a Dask cluster."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass

from engine.errors import InputError
from engine.studies.executors import WORKER_LOST, Outcomes
from engine.studies.task import Task
from engine.studies.version import ENGINE_VERSION


@dataclass(frozen=True)
class Cluster:
    """The scheduler at `address`, which has `timeout` seconds to answer.

    Its workers need the same version of Bucketscope, and any model files and plug-ins at the same
    paths as here.
    """

    address: str
    timeout: float = 10.0

    def run(self, tasks: Sequence[Task]) -> Outcomes:
        try:
            from distributed import Client, KilledWorker, as_completed
        except ImportError:
            raise InputError("A cluster needs Dask: pip install 'bucketscope[dask]'.") from None
        if not self.address.strip():
            raise InputError("The scheduler's address is empty.")
        try:
            client = Client(self.address, timeout=self.timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self.address}: {error}") from None
        with client:
            futures = {client.submit(task.run, pure=False): task for task in tasks}
            for future in as_completed(futures, loop=client.loop):
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = futures[future].failed(WORKER_LOST)
                except (CancelledError, OSError) as error:
                    raise InputError(f"Lost the scheduler at {self.address}: {error}") from None
                except Exception as error:
                    raise InputError(f"The cluster cannot run a task: {error!r}") from None
                if outcome.version != ENGINE_VERSION:
                    raise InputError("A worker has another version of Bucketscope, NumPy or numba.")
                yield outcome
