"""Making a study: a named one, adjusted, or the user's own pairing."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.model.generators import GridSpec
from engine.run.settings import Settings
from engine.studies.catalogue import FACTOR_KINDS, STUDIES
from engine.studies.folders import model_files
from engine.studies.study import Study

PAIR = "pair"
PAIR_MODELS = 100


def named_study(
    name: str,
    source: GridSpec | PathLike | None = None,
    *,
    models: int | None = None,
    seed: int = 0,
    factors: str | None = None,
    plugins: Iterable[PathLike] = (),
    **settings: Any,
) -> Study:
    """One of `STUDIES`, on its own grids or on a `source`: a kind of grid, or a folder.

    `factors` keeps one of the study's kinds of grid. Other keywords are fields of `Settings`, which
    then hold for both runs in place of the study's own value or choices.
    """
    study = STUDIES[name]
    study = replace(
        study,
        first=replace(study.first, **settings),
        second=replace(study.second, **settings),
        choices={key: values for key, values in study.choices.items() if key not in settings},
    )
    if factors is not None:
        if source is not None:
            raise InputError("Choose a kind of factors or a source of models, not both.")
        FACTOR_KINDS[factors]
        study = replace(study, grids={factors: study.grids[factors]})
    return _on(study, source, models, seed, plugins)


def paired_study(
    first: Settings,
    second: Settings,
    source: GridSpec | PathLike | None = None,
    *,
    models: int | None = None,
    seed: int = 0,
    plugins: Iterable[PathLike] = (),
) -> Study:
    """`first` against `second`, on 100 grids like `source` or on all the models in that folder."""
    question = "Does the first setting give tighter bounds than the second?"
    study = Study(PAIR, question, first, second, PAIR_MODELS, {GridSpec.kind: GridSpec()})
    return _on(study, source, models, seed, plugins)


def _on(
    study: Study,
    source: GridSpec | PathLike | None,
    models: int | None,
    seed: int,
    plugins: Iterable[PathLike],
) -> Study:
    if isinstance(source, GridSpec):
        study = replace(study, grids={source.kind: source})
    elif source is not None:
        files = model_files(source)
        study = replace(study, grids={}, files=files, models=len(files))
    return replace(
        study,
        models=study.models if models is None else models,
        seed=seed,
        plugins=tuple(Path(path).resolve() for path in plugins),
    )
