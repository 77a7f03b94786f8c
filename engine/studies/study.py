"""The description of a study: its models, its settings, and how to read its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.model.generators import GridSpec
from engine.run.settings import Settings
from engine.strategies.plugins import plugins_in
from engine.strategies.registry import STRATEGIES
from engine.studies import verdicts
from engine.studies.designs import Design, plain
from engine.studies.own_code import ProgramCode, in_no_file
from engine.studies.rows import Labels, describe_grid
from engine.studies.sweeps import Sweep, swept
from engine.studies.task import Task

# Model k of a study with seed s has the seed s · MAX_MODELS + k, so no two seeds share a model.
MAX_MODELS = 1_000_000
FACTORS = "factors"


class Axis(NamedTuple):
    """A key of `Row.values`, and its label. The values of a `rate` are 0 or 1."""

    key: str
    label: str
    log: bool = False
    rate: bool = False


DIFFERENCE = Axis("difference", "advantage of the first run (nats)")


class Plot(NamedTuple):
    """A histogram of `x`, or with `y` a scatter plot. A row that lacks a key is left out."""

    x: Axis = DIFFERENCE
    y: Axis | None = None


class Published(NamedTuple):
    """What the thesis reports. `measures` are its figures for those of the study.

    `correlated` is whether it finds a correlation, where it looks for one.
    """

    where: str
    claim: str
    mean: float | None = None
    p_value: float | None = None
    measures: tuple[tuple[str, float], ...] = ()
    correlated: bool = False


class Case(NamedTuple):
    """One combination of a study's choices, before any seed. Files have no `grid`."""

    grid: GridSpec | None
    first: Settings
    second: Settings


@dataclass(frozen=True)
class Study:
    """A comparison of two settings on many models. `named_study` and `paired_study` make one.

    Parameters
    ----------
    name, question
        What the study is called, and what it asks.
    first, second
        The settings of the two runs.
    models
        The number of models.
    grids, files
        The models are the first of `files`, or else seeded grids like those of `grids`.
    choices
        Settings that take several values in both runs. Each combination of those values with a
        grid is a case, and the models are dealt to the cases in turn.
    design
        The function that makes the runs on one model and compares them.
    seed
        Model k has the seed 1,000,000 · `seed` + k, which is also added to both runs' seeds.
    plugins
        Python files whose strategies the runs need.
    plot, correlates
        The values to plot, and whether to work out the correlation between the two.
    measures
        Further values to average.
    thesis
        The published figure, if there is one.
    verdict, runs
        The function that words the answer, and what it calls the two runs.
    closest
        The cases that are closest to the thesis's text.
    sweep
        Parameters of the first run, with their values. Each combination is an arm on every model.

    Examples
    --------
    >>> from engine import STUDIES
    >>> STUDIES["mi-vs-scope"].second.strategy
    'scope-smallest'
    """

    name: str
    question: str
    first: Settings
    second: Settings
    models: int
    grids: Mapping[str, GridSpec] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    choices: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    design: Design = plain
    seed: int = 0
    plugins: tuple[Path, ...] = ()
    plot: Plot = field(default_factory=Plot)
    correlates: bool = False
    measures: tuple[Axis, ...] = ()
    thesis: Published | None = None
    runs: tuple[str, str] = ("the first run", "the second")
    verdict: verdicts.Verdict = verdicts.plain
    closest: tuple[Case, ...] = ()
    sweep: Sweep = ()

    def __post_init__(self) -> None:
        most = len(self.files) or MAX_MODELS
        if not (isinstance(self.models, Integral) and 1 <= self.models <= most):
            raise InputError(f"The number of models must be from 1 to {most:,}, not {self.models}.")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"The seed must be a whole number of at least 0, not {self.seed}.")
        if bool(self.files) == bool(self.grids):
            raise InputError("A study takes its models from grids or from files.")
        if not set(self.first.sides) & set(self.second.sides):
            raise InputError("The two settings bound different sides, so they cannot be compared.")

    def describe_models(self) -> str:
        """A sentence on where the models come from."""
        if self.files:
            return f"The models are files in {self.files[0].parent}."
        grid, *others = self.grids.values()
        several = f"{grid.rows}×{grid.columns} grid ({', '.join(self.grids)})"
        each = several if others else describe_grid(grid)
        return f"Each model: {each}. The study's seed is {self.seed}."

    def cases(self) -> list[tuple[Labels, Case]]:
        """In the order in which models are dealt to them."""
        cases = []
        for *values, kind in product(*self.choices.values(), self.grids or [None]):
            chosen: dict[str, Any] = dict(zip(self.choices, values, strict=True))
            named = (*chosen.items(), (FACTORS, kind))
            labels = tuple((name, str(value)) for name, value in named if value is not None)
            grid = None if kind is None else self.grids[kind]
            runs = replace(self.first, **chosen), replace(self.second, **chosen)
            cases.append((labels, Case(grid, *runs)))
        return cases

    def tasks(self) -> list[Task]:
        """One for each model. A study of more models starts with the same tasks."""
        defined = {key for path in self.plugins for key in plugins_in(path)}
        for settings in (*swept(self.first, self.sweep).values(), self.second):
            STRATEGIES[settings.strategy]
            settings.check_names()
        cases, tasks = self.cases(), []
        runs = (run for _, case in cases for run in (case.first, case.second))
        code = ProgramCode.of(in_no_file(runs, defined))
        for index in range(self.models):
            labels, case = cases[index % len(cases)]
            grid, seed = case.grid, self.seed * MAX_MODELS + index
            model = self.files[index] if grid is None else replace(grid, seed=seed)
            # With one seed for all, the strategy `random` would make the same choice on every grid.
            first, second = (replace(s, seed=s.seed + seed) for s in (case.first, case.second))
            given = (self.plugins, code, self.sweep)
            tasks.append(Task(index, model, labels, self.design, first, second, *given))
        return tasks
