"""Computes a lesson's runs, for every setting of its switches."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.bounds.exact import exact
from engine.insight.buckets import BucketTables, bucket_tables
from engine.run.preparation import checked_order
from engine.run.steps import Step
from engine.run.trace import Trace
from explorer.pages.lessons.checks import located
from explorer.pages.lessons.lesson import Lesson, RunKey, Variant
from explorer.session.compute import (
    EXACT_MEMORY,
    Begun,
    ExactValue,
    compute_run,
    play,
    solve_exactly,
)
from explorer.session.elimination import elimination_steps, plain_settings
from explorer.session.request import Request
from explorer.session.run import Run


class Tables(NamedTuple):
    """The blackboard's tables at each step of a run."""

    steps: dict[int, BucketTables]


Item = Begun | Step | ExactValue | Tables


class LessonRuns:
    """Gathers what `compute_lesson` sends. Variants share the runs on which they agree."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._runs: dict[RunKey, Run] = {}

    @classmethod
    def computed(cls, lesson: Lesson) -> "LessonRuns":
        """All of them, in this process."""
        runs = cls(lesson)
        for keyed in compute_lesson(lesson):
            runs.take(keyed)
        return runs

    def take(self, keyed: tuple[RunKey, Item]) -> None:
        key, item = keyed
        if isinstance(item, Begun):
            self._runs[key] = Run(item)
            self._runs[key].eliminates = key[0] in self._lesson.plain
        elif isinstance(item, Step):
            self._runs[key].extend([item])
        elif isinstance(item, Tables):
            self._runs[key].tables.update(item.steps)
        else:
            self._runs[key].set_exact(item)

    def of(self, variant: Variant) -> dict[str, Run]:
        return {name: self._runs[self._lesson.key(name, variant)] for name in self._lesson.runs}


def compute_lesson(lesson: Lesson) -> Iterator[tuple[RunKey, Item]]:
    variants = {lesson.key(run, each): each for each in lesson.variants() for run in lesson.runs}
    for key, variant in variants.items():
        name, steps = key[0], []
        compute = _eliminate if name in lesson.plain else compute_run
        with located(f"[runs.{name}]{lesson.variant_text(variant) * bool(key[1])}"):
            for item in compute(lesson.request(name, variant)):
                if isinstance(item, Begun):
                    model, settings = item.subject.model, item.settings
                if isinstance(item, Begun | Step):
                    steps.append(item.step if isinstance(item, Begun) else item)
                    yield key, item
            yield key, solve_exactly(model, settings)
            if name in lesson.tabulated:
                trace = Trace(model, settings, steps)
                yield key, Tables({i: bucket_tables(trace, i) for i in range(len(trace))})


def _eliminate(request: Request) -> Iterator[Begun | Step]:
    subject = request.source()
    settings = plain_settings(request.settings_for(subject.model)).numbered(subject.model)
    model = settings.working_model(subject.model)
    order = checked_order(model, settings)
    steps = elimination_steps(model, order, exact(model, order, EXACT_MEMORY).ln_z)
    yield from play(subject, [("", settings, steps)])
