"""Running a study: as a stream of outcomes, or to its end in one call."""

from collections.abc import Iterable
from contextlib import ExitStack, closing

from engine.formats.disk import PathLike
from engine.studies.build import named_study
from engine.studies.cache import Cache
from engine.studies.executors import Executor, Outcomes, Processes
from engine.studies.rows import Outcome
from engine.studies.study import Study
from engine.studies.summary import Summary
from engine.studies.work import Found, Work


def stream_study(
    study: Study,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    fresh: bool = False,
) -> Outcomes[Outcome]:
    """Run a study, and yield each model's outcome as it arrives.

    Parameters
    ----------
    study
        The study.
    executor
        Where the models run: `InProcess()`, `Cluster(address)`, or by default `Processes()`.
    cache
        A folder in which outcomes are kept. Those that are already there are yielded first.
    fresh
        Whether to compute every model again, even if the cache has it.

    Yields
    ------
    Outcome
        A model's `index`, and its `rows` or else its `error`. Closing the generator stops the work.

    Examples
    --------
    >>> from engine import InProcess, named_study, stream_study
    >>> study = named_study("mi-vs-random", models=2)
    >>> [outcome.index for outcome in stream_study(study, InProcess())]
    [0, 1]
    """
    yield from stream_tasks(study.tasks(), executor or Processes(), cache, fresh)


def stream_tasks(
    tasks: Iterable[Work[Found]], executor: Executor, cache: PathLike | None, fresh: bool
) -> Outcomes[Found]:
    """The outcomes that the cache has, and then the rest, each kept as soon as it arrives."""
    waiting = {task.index: task for task in tasks}
    with ExitStack() as stack:
        kept = None if cache is None else stack.enter_context(closing(Cache(cache)))
        for task in list(waiting.values()):
            if kept is not None and (outcome := kept.get(task)) is not None and not fresh:
                del waiting[task.index]
                yield outcome
        if waiting:
            arriving = executor.run(list(waiting.values()))
            for outcome in stack.enter_context(closing(arriving)):
                if kept is not None:
                    kept.put(waiting[outcome.index], outcome)
                yield outcome


def run_study(
    study: Study | str,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    fresh: bool = False,
) -> Summary:
    """Run a study to its end.

    Parameters
    ----------
    study
        A study, or a name in `STUDIES`.
    executor, cache, fresh
        As for `stream_study`.

    Returns
    -------
    Summary
        The rows and their statistics.

    Examples
    --------
    >>> from engine import InProcess, named_study, run_study
    >>> summary = run_study(named_study("mi-vs-random", models=3), InProcess())
    >>> summary.models, summary.failures
    (3, [])
    """
    study = named_study(study) if isinstance(study, str) else study
    return Summary(study, stream_study(study, executor, cache, fresh))
