"""The figures of a study, from as many outcomes as have arrived."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, TypeVar

from engine.display import Brief, Displayed, counted
from engine.studies.rows import Labels, Outcome, Row, describe_model, grid_fields, in_order
from engine.studies.spreadsheet import format_csv
from engine.studies.statistics import (
    Correlation,
    Mean,
    Paired,
    correlation,
    mean_of,
    paired,
    rate_of,
)
from engine.studies.study import Axis, Study

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Figures:
    """Of some rows. `correlation` is within the cases, and `pooled` ignores them."""

    difference: Paired
    measures: dict[str, Mean]
    correlation: Correlation | None = None
    pooled: Correlation | None = None

    def as_dict(self) -> dict[str, Any]:
        record = asdict(self)
        return record.pop("difference") | {key: value for key, value in record.items() if value}


class Summary(Displayed):
    """The statistics of a study, each worked out when it is first asked for.

    `overall.difference` holds the first run's mean advantage, with its interval and tests. `rows`
    and `failures` hold what each model gave. A study may make several comparisons on each model,
    called arms. All but `arms` and `of` then describe the first, so that no model counts twice.

    Parameters
    ----------
    study
        The study.
    outcomes
        Any of the outcomes that `stream_study` yields, in any order.

    Examples
    --------
    >>> from engine import InProcess, Summary, named_study, stream_study
    >>> study = named_study("mi-vs-random", models=3)
    >>> (summary := Summary(study, stream_study(study, InProcess())))
    <Summary: mi-vs-random, 3 models>
    >>> summary.overall.difference.count
    3
    """

    def __init__(self, study: Study, outcomes: Iterable[Outcome]) -> None:
        self.study, self.outcomes = study, in_order(outcomes)
        self.rows = [row for outcome in self.outcomes for row in outcome.rows]
        self.failures = [outcome for outcome in self.outcomes if outcome.error is not None]
        self._leading = [outcome.rows[0] for outcome in self.outcomes if outcome.rows]
        self.models = len(self._leading)
        self.resumed = sum(outcome.resumed for outcome in self.outcomes)
        self.cpu_seconds = sum(outcome.seconds for outcome in self.outcomes)

    @cached_property
    def overall(self) -> Figures:
        return self.of(self._leading)

    @cached_property
    def arms(self) -> dict[str, Figures]:
        groups = _grouped(self.rows, lambda row: row.arm)
        return {arm: self.of(rows) for arm, rows in groups.items() if arm}

    @cached_property
    def choices(self) -> dict[tuple[str, str], Figures]:
        """By (choice, value), for each choice that took several values."""
        found: dict[tuple[str, str], Figures] = {}
        for name, _ in self._leading[0].labels if self._leading else ():
            groups = _grouped(self._leading, lambda row: dict(row.labels)[name])  # noqa: B023
            if len(groups) > 1:
                found |= {(name, value): self.of(rows) for value, rows in groups.items()}
        return found

    @cached_property
    def cases(self) -> dict[Labels, Figures]:
        """By each combination of choices."""
        groups = _grouped(self._leading, lambda row: row.labels)
        return {labels: self.of(rows) for labels, rows in groups.items()}

    @cached_property
    def closest(self) -> Figures | None:
        """Of the models in the reading closest to the thesis. Other settings or grids have none."""
        wanted = [labels for labels, case in self.study.cases() if case in self.study.closest]
        rows = [row for row in self._leading if row.labels in wanted]
        return self.of(rows) if rows else None

    @cached_property
    def verdict(self) -> str:
        """The study's answer so far, as one sentence of plain text. A ± is a 95% interval."""
        if self.models:
            return self.study.verdict(self)
        return "Every model so far has failed." if self.failures else "No model has finished yet."

    def of(self, rows: Sequence[Row]) -> Figures:
        """The figures of any selection of `rows`."""
        difference = paired(row.values["difference"] for row in rows)
        measures = {axis.key: _average(axis, rows) for axis in self.study.measures}
        x, y = self.study.plot
        if not self.study.correlates or y is None:
            return Figures(difference, measures)
        cases = [
            [(row.values[x.key], row.values[y.key]) for row in case if x.key in row.values]
            for case in _grouped(rows, lambda row: row.labels).values()
        ]
        together = [point for case in cases for point in case]
        return Figures(difference, measures, correlation(cases), correlation([together]))

    def as_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON can hold it."""
        study, thesis = self.study, self.study.thesis
        return {
            "study": study.name,
            "question": study.question,
            "seed": study.seed,
            "grids": {name: grid_fields(grid) for name, grid in study.grids.items()},
            "models": self.models,
            "verdict": self.verdict,
            **self.overall.as_dict(),
            "closest": self.closest and self.closest.as_dict(),
            "thesis": thesis and thesis._asdict() | {"measures": dict(thesis.measures)},
            "arms": [{"arm": arm} | each.as_dict() for arm, each in self.arms.items()],
            "choices": [
                {"choice": name, "value": value} | each.as_dict()
                for (name, value), each in self.choices.items()
            ],
            "cases": [{"case": dict(case)} | each.as_dict() for case, each in self.cases.items()],
            "failures": [
                {"index": each.index, "model": describe_model(each.model), "error": each.error}
                for each in self.failures
            ],
            "resumed": self.resumed,
            "cpu_seconds": self.cpu_seconds,
        }

    def _brief(self) -> Brief:
        rows = [("question", self.study.question), ("verdict", self.verdict)]
        if self.failures:
            rows.append(("first failure", str(self.failures[0].error)))
        failed = f", {len(self.failures):,} more failed" * bool(self.failures)
        return Brief(f"{self.study.name}, {counted(self.models, 'model')}{failed}", rows)

    def as_csv(self) -> str:
        return format_csv(self.outcomes)


def _average(axis: Axis, rows: Iterable[Row]) -> Mean:
    values = (row.values[axis.key] for row in rows if axis.key in row.values)
    return rate_of(values) if axis.rate else mean_of(values)


def _grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
