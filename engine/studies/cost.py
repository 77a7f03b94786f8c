"""What each strategy's bounds cost in time and memory."""

from collections.abc import Iterator
from dataclasses import replace

from engine.bounds.interval import gap
from engine.run.settings import Settings
from engine.strategies.plugins import is_built_in
from engine.strategies.registry import STRATEGIES
from engine.studies.bench import Bench
from engine.studies.rows import Comparison


def every_strategy(bench: Bench, first: Settings, second: Settings) -> Iterator[Comparison]:
    """Each strategy against the second run. `seconds` is process CPU time, without compiling."""
    others = [name for name in STRATEGIES if is_built_in(name) and name != "manual"]
    for name in dict.fromkeys([first.strategy, *others, *bench.own_strategies]):
        settings = replace(first, strategy=name)
        run = bench.run(settings)
        extras = {"seconds": run.seconds, "memory": run.end.memory} | bench.gaps(settings)
        if len(settings.sides) == 2:
            extras["gap"] = gap(run.end.best_lower, run.end.best_upper)
        yield bench.compare(settings, second, extras, name)
