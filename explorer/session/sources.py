"""Where a model comes from. A source is a call that pickles, so that a worker can make it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from engine.errors import InputError, LimitError
from engine.formats.evidence import parse_evidence
from engine.formats.files import File, Loaded, parse_files, zero_notes
from engine.model.edits import Draft, Edit, Verb
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model

MAX_VARIABLES = 10_000
MAX_FACTORS = 50_000
_EDITED, _DRAWN = ", edited", "Drawn model"

# How a link can name a model: by an example's title, by a grid's spec, or not at all.
Origin = str | GridSpec | None


@dataclass(frozen=True)
class Subject:
    """A model that is small enough to draw, its title, and what to tell the user about it.

    It is `base` after `edits`, if there are any, and `origin` is that of `base`. `evidence_file`
    names the file that gave an unedited model its evidence.
    """

    title: str
    model: Model
    notes: tuple[str, ...] = ()
    origin: Origin = None
    edits: tuple[Edit, ...] = ()
    base: "Subject | None" = None
    evidence_file: str | None = None

    def __post_init__(self) -> None:
        _check_size(self.title, len(self.model.domains), len(self.model.factors))

    @property
    def unedited(self) -> "Subject":
        return self.base or self


Source = Callable[[], Subject]


def given(subject: Subject) -> Subject:
    """With `partial`, the source of a model that is already read."""
    return subject


def offered(title: str, source: Source) -> Subject:
    """The model of `source`, marked as the example with this title so that a link can name it."""
    return replace(source(), origin=title)


def edited(source: Source, edits: tuple[Edit, ...]) -> Subject:
    """An edit that does not suit the model is left out, with a note."""
    base = source()
    draft, made, refusals = Draft(base.model), [], []
    for edit in edits:
        try:
            draft.apply(edit)
            made.append(edit)
        except InputError as error:
            refusals.append(f"An edit was left out. {error}")
    notes = tuple(dict.fromkeys(refusals))
    if not made:
        return replace(base, notes=notes)
    drawn = base.title == _DRAWN or any(edit.verb is Verb.CLEAR for edit in made)
    title = _DRAWN if drawn else base.title.removesuffix(_EDITED) + _EDITED
    return Subject(title, draft.model(), notes, base.origin, tuple(made), base)


def from_grid(spec: GridSpec) -> Subject:
    return Subject(grid_title(spec), generate_grid(spec), origin=spec)


def grid_title(spec: GridSpec) -> str:
    """The grid's title. A grid that is too large to draw is refused."""
    shape = "torus" if spec.torus else "grid"
    title = f"{spec.rows}×{spec.columns} {spec.kind.capitalize()} {shape}"
    _check_size(f"A {title}", spec.rows * spec.columns, 0)
    return title


def from_files(model: File, evidence: File | None) -> Subject:
    return from_loaded(model.name, parse_files(model, evidence))


def from_loaded(title: str, loaded: Loaded) -> Subject:
    notes = loaded.notes + _evidence_notes(loaded.evidence_file, loaded.model)
    return Subject(title, loaded.model, notes, evidence_file=loaded.evidence_file)


def with_evidence(source: Source, file: File | None) -> Subject:
    """The model with the evidence of `file` in place of what it came with. Its edits stay."""
    subject = source()
    old = subject.unedited
    model = replace(old.model, evidence={})
    if file is not None:
        model = model.observe_indices(parse_evidence(file.text, model, file.name))
    outdated = (*_evidence_notes(old.evidence_file, old.model), *zero_notes(old.model, old.title))
    notes = (*(note for note in old.notes if note not in outdated), *zero_notes(model, old.title))
    new = from_loaded(old.title, Loaded(model, file.name if file else None, notes))
    return edited(partial(given, new), subject.edits) if subject.edits else new


def _evidence_notes(file: str | None, model: Model) -> tuple[str, ...]:
    return () if file is None else (f"{file} observes {len(model.evidence):,} of the variables.",)


def _check_size(title: str, variables: int, factors: int) -> None:
    limits = (("variables", variables, MAX_VARIABLES), ("factors", factors, MAX_FACTORS))
    for noun, count, most in limits:
        if count > most:
            raise LimitError(
                f"{title} has {count:,} {noun}, and the explorer draws at most {most:,}. "
                "The command 'bucketscope solve' bounds larger models."
            )
