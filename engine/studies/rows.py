"""What a study yields: rows, each of which compares two runs on one model."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.model.generators import GridSpec
from engine.run.settings import Settings
from engine.studies.version import ENGINE_VERSION

Subject = GridSpec | Path
# The open choices that one model was run under, such as (("ibound", "3"), ("order", "min-fill")).
Labels = tuple[tuple[str, str], ...]


class Comparison(NamedTuple):
    """Two runs' settings and what was measured. `arm` names it if a model has several."""

    first: Settings
    second: Settings
    values: dict[str, float]
    arm: str = ""
    seconds: tuple[float, ...] = ()


@dataclass(frozen=True)
class Row:
    """`first` and `second` repeat the two runs on `model`, the study's `index`-th.

    `values["difference"]` is by how many nats the first run is tighter. It may be infinite.
    `seconds` has the CPU time of each run, without loading the kernels.
    """

    index: int
    model: Subject
    labels: Labels
    first: Settings
    second: Settings
    values: dict[str, float]
    arm: str = ""
    seconds: tuple[float, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Outcome:
    """All that one model gave: its `rows` or else an `error`, and the CPU `seconds` it took."""

    index: int
    model: Subject
    rows: tuple[Row, ...] = ()
    error: str | None = None
    seconds: float = 0.0
    resumed: bool = False
    version: str = ENGINE_VERSION


def in_order(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """By model, so that nothing depends on which worker finished first."""
    return sorted(outcomes, key=lambda outcome: outcome.index)


def describe_model(model: Subject) -> str:
    if isinstance(model, Path):
        return model.name
    return f"{model.rows}x{model.columns} {model.kind}, seed {model.seed}"


def describe_grid(grid: GridSpec) -> str:
    """All that decides a generated grid, but for its seed."""
    shape = f"{grid.rows}×{grid.columns} {grid.kind} {'torus' if grid.torus else 'grid'}"
    return (
        f"{shape} with {grid.states} states, {'attractive ' * grid.attractive}"
        f"coupling {grid.coupling:g}, field {grid.field:g} and zeros {grid.zeros:g}"
    )


def grid_fields(model: Subject) -> dict[str, str | float]:
    """A generated grid's fields of `GridSpec`, except its seed. A model file has none."""
    fields = {} if isinstance(model, Path) else asdict(model)
    return {name: value for name, value in fields.items() if name != "seed"}
