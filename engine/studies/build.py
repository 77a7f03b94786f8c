"""Making a study: a named one, adjusted, or the user's own pairing."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.disk import PathLike
from engine.formats.files import model_files
from engine.model.generators import GridSpec
from engine.run.settings import Settings
from engine.studies.catalogue import FACTOR_KINDS, STUDIES
from engine.studies.study import Study
from engine.studies.sweeps import checked_sweep
from engine.studies.verdicts import each_value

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
    """Get one of the built-in studies, adjusted as you ask.

    Parameters
    ----------
    name
        A name in `STUDIES`.
    source
        A kind of grid, or a folder of model files, in place of the study's own grids.
    models
        The number of models. By default it is the study's own number, or the whole folder.
    seed
        Another seed gives other grids.
    factors
        The name of one of the study's kinds of grid, to use only that one.
    plugins
        Python files whose strategies the runs need.
    **settings
        Fields of `Settings` for both runs. They replace the study's own values and choices.

    Returns
    -------
    Study
        To be passed to `run_study` or `stream_study`.

    References
    ----------
    A. Nicas Miquel, "Partition Strategies for Incremental Mini-Bucket", thesis, UPC, 2016,
    chapters 8 and 9.

    Examples
    --------
    >>> from engine import named_study
    >>> study = named_study("mi-vs-scope", models=10, ibound=3)
    >>> study.models, study.first.ibound, study.second.strategy
    (10, 3, 'scope-smallest')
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
    sweep: Mapping[str, Iterable[Any]] | None = None,
) -> Study:
    """Make a study that asks whether one setting gives tighter bounds than another.

    Parameters
    ----------
    first, second
        The settings of the two runs.
    source
        A kind of grid, whose seed varies from model to model, or a folder of model files. By
        default it is `GridSpec()`.
    models
        The number of models. By default it is 100 grids, or the whole folder.
    seed
        Another seed gives other grids.
    plugins
        Python files whose strategies the runs need.
    sweep
        Values for parameters of the first run's strategy, tightener or order. Each combination
        meets the second run on every model, and is one of the summary's `arms`.

    Returns
    -------
    Study
        To be passed to `run_study` or `stream_study`.

    Examples
    --------
    >>> from engine import Settings, paired_study
    >>> len(list(paired_study(Settings(strategy="mi"), Settings(strategy="scope")).tasks()))
    100
    """
    question = "Does the first setting give tighter bounds than the second?"
    study = Study(PAIR, question, first, second, PAIR_MODELS, {GridSpec.kind: GridSpec()})
    if sweep:
        study = replace(study, sweep=checked_sweep(sweep), verdict=each_value)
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
