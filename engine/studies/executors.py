"""Where tasks run: in this process, or in a pool of spawned ones."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Protocol

from engine.errors import InputError
from engine.machine import cores
from engine.studies.work import Found, Work
from engine.worker import Ended, Worker

Outcomes = Generator[Found, None, None]

WORKER_LOST = "Its process ended, perhaps for lack of memory."


class Executor(Protocol):
    def run(self, tasks: Sequence[Work[Found]]) -> Outcomes[Found]:
        """One outcome for each task, in any order. Closing the generator cancels the rest."""


class InProcess:
    """Runs the tasks of a study or a table in turn in this process, where a debugger can follow.

    Examples
    --------
    >>> from engine import InProcess, named_study, run_study
    >>> run_study(named_study("mi-vs-random", models=1), InProcess()).models
    1
    """

    def run(self, tasks: Sequence[Work[Found]]) -> Outcomes[Found]:
        for task in tasks:
            yield task.run()


@dataclass(frozen=True)
class Processes:
    """Runs a study or a table in worker processes. If one dies, only its current task fails.

    The workers import the main script, so start the study under `if __name__ == "__main__":`.

    Parameters
    ----------
    jobs
        The number of processes, by default one for each core that may be used.

    Examples
    --------
    >>> from engine import Processes
    >>> Processes(2).jobs
    2
    """

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"The number of jobs must be at least 1, not {self.jobs}.")

    def run(self, tasks: Sequence[Work[Found]]) -> Outcomes[Found]:
        waiting = deque(tasks)
        workers = [Worker() for _ in range(min(self.jobs or cores(), len(tasks)))]
        # By the pipe of each busy worker. A task counts as lost until its outcome arrives.
        busy: dict[Any, tuple[Worker, Found]] = {}

        def give_task(worker: Worker) -> None:
            if waiting:
                task = waiting.popleft()
                worker.start()
                with suppress(OSError):  # `_receive` reports the loss.
                    worker.begin(task.stream)
                busy[worker.pipe] = worker, task.failed(WORKER_LOST)
            else:
                worker.kill()

        try:
            for worker in workers:
                give_task(worker)
            while busy:
                for pipe in wait(list(busy)):
                    worker, outcome = busy[pipe]
                    if isinstance(item := _receive(worker), Ended):
                        del busy[pipe]
                        give_task(worker)
                        yield outcome
                    elif item is not None:
                        busy[pipe] = worker, item
        finally:
            for worker in workers:
                worker.kill()


def _receive(worker: Worker) -> Any:
    """An outcome, `Ended`, or None if nothing has come."""
    try:
        received = worker.receive(0)
    except (EOFError, OSError):
        if not worker.ready:
            raise InputError(
                "A worker process could not start. A script must run its study or table under "
                "`if __name__ == '__main__':`."
            ) from None
        worker.kill()
        return Ended(WORKER_LOST)
    return received[0] if received else None
