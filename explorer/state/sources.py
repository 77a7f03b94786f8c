"""Where a model comes from. A source is a call that pickles, so that a worker can make it."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.errors import LimitError
from engine.formats.files import File, Loaded, parse_files
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model

MAX_VARIABLES = 10_000
MAX_FACTORS = 50_000


@dataclass(frozen=True)
class Subject:
    """A model that is small enough to draw, its title, and what to tell the user about it."""

    title: str
    model: Model
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _check_size(self.title, len(self.model.domains), len(self.model.factors))


Source = Callable[[], Subject]


def from_grid(spec: GridSpec) -> Subject:
    shape = "torus" if spec.torus else "grid"
    title = f"{spec.rows}×{spec.columns} {spec.kind.capitalize()} {shape}"
    _check_size(f"A {title}", spec.rows * spec.columns, 0)
    return Subject(title, generate_grid(spec))


def from_files(model: File, evidence: File | None) -> Subject:
    return from_loaded(model.name, parse_files(model, evidence))


def from_loaded(title: str, loaded: Loaded) -> Subject:
    notes = loaded.notes
    if loaded.evidence_file is not None:
        observed = len(loaded.model.evidence)
        notes += (f"{loaded.evidence_file} observes {observed:,} of the variables.",)
    return Subject(title, loaded.model, notes)


def _check_size(title: str, variables: int, factors: int) -> None:
    limits = (("variables", variables, MAX_VARIABLES), ("factors", factors, MAX_FACTORS))
    for noun, count, most in limits:
        if count > most:
            raise LimitError(
                f"{title} has {count:,} {noun}, and the explorer draws at most {most:,}. "
                "The command 'bucketscope solve' bounds larger models."
            )
