"""Running a study: as a stream of outcomes, or to its end in one call."""

from contextlib import ExitStack, closing

from engine.formats.disk import PathLike
from engine.studies.build import named_study
from engine.studies.cache import Cache
from engine.studies.executors import Executor, Outcomes, Processes
from engine.studies.study import Study
from engine.studies.summary import Summary


def stream_study(
    study: Study,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    fresh: bool = False,
) -> Outcomes:
    """Each model's outcome as it arrives, by default from all cores. Closing it stops the work.

    Outcomes are kept in the folder `cache`. Those already there come first, unless `fresh`.
    """
    waiting = {task.index: task for task in study.tasks()}
    with ExitStack() as stack:
        kept = None if cache is None else stack.enter_context(closing(Cache(cache)))
        for task in list(waiting.values()):
            if kept is not None and (outcome := kept.get(task)) is not None and not fresh:
                del waiting[task.index]
                yield outcome
        if waiting:
            arriving = (executor or Processes()).run(list(waiting.values()))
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
    """Run a study, or the one of that name, to its end. The arguments are `stream_study`'s."""
    study = named_study(study) if isinstance(study, str) else study
    return Summary(study, stream_study(study, executor, cache, fresh))
