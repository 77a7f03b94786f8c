"""Rerun an experiment of the thesis, or compare two settings on many models."""

import argparse
import json
import sys
from collections.abc import Iterable
from contextlib import closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from engine.errors import InputError
from engine.formats.disk import write_atomic
from engine.formats.files import load_files, model_files, with_evidence_names
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Model
from engine.run.settings import Settings
from engine.studies.build import PAIR, PAIR_MODELS, named_study, paired_study
from engine.studies.catalogue import FACTOR_KINDS, STUDIES
from engine.studies.cluster import Cluster
from engine.studies.executors import Executor, Processes
from engine.studies.running import stream_study
from engine.studies.study import Study
from engine.studies.summary import Summary
from explorer.cli import options, output
from explorer.cli.output import check_targets, write_each
from explorer.cli.study_text import summary_lines
from explorer.settings_text import assignments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help=f"{', '.join(STUDIES)}, or {PAIR} for your own")
    add(
        "--models",
        type=int,
        metavar="N",
        help=f"how many models (default: the study's own number, {PAIR_MODELS} for {PAIR}, or all "
        "in the folder)",
    )
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other grids")
    for flag, described in {
        "--set": "settings for both runs, such as ibound=3,tightener=gdd",
        "--first": f"for {PAIR}: the first run's strategy and settings, such as mi,beliefs=upper",
        "--second": f"for {PAIR}: the same for the second run",
    }.items():
        add(flag, action="append", default=[], metavar="NAME=VALUE,...", help=described)
    options.add_sweep(
        parser, f"for {PAIR}: values of a parameter of the first run; may be repeated"
    )
    options.add_plugins(parser)
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--factors", metavar="KIND", help=f"use only one kind of grid: {', '.join(FACTOR_KINDS)}"
    )
    source(
        "--grid", metavar="NAME=VALUE,...", help="use grids like potts,rows=6,columns=6,states=3"
    )
    source("--folder", type=Path, metavar="DIR", help="use the model files in a folder")
    add_running(parser, "one for each core")
    add("--cases", action="store_true", help="also print each combination of choices")
    add("--csv", type=Path, metavar="FILE", help="write each model's results as CSV")
    add("--json", action="store_true", help="print one JSON object")


def add_running(parser: argparse.ArgumentParser, jobs: str) -> None:
    """Where tasks run, and where they are kept. `jobs` words the default number of processes."""
    place = parser.add_mutually_exclusive_group().add_argument
    place("--jobs", type=int, metavar="N", help=f"worker processes (default: {jobs})")
    place("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    cache = parser.add_mutually_exclusive_group().add_argument
    cache(
        "--cache",
        type=Path,
        default=user_cache_path("bucketscope") / "studies",
        metavar="DIR",
        help="keep finished work here, to resume from (default: in your cache folder)",
    )
    cache("--no-cache", dest="cache", action="store_const", const=None, help="keep no results")
    parser.add_argument("--fresh", action="store_true", help="compute everything again")


def chosen_executor(arguments: argparse.Namespace, jobs: int | None = None) -> Executor:
    if arguments.scheduler is not None:
        return Cluster(arguments.scheduler)
    return Processes(jobs if arguments.jobs is None else arguments.jobs)


def order_files(texts: Iterable[str]) -> list[Path]:
    """The order files that `NAME=VALUE,...` texts name."""
    given = (pair for text in texts for pair in assignments([text], ""))
    return list(filter(None, (options.order_file(text) for name, text in given if name == "order")))


def run(arguments: argparse.Namespace) -> None:
    options.load_plugins(arguments)
    study = _study(arguments)
    if arguments.csv is not None:
        models = (path for file in study.files for path in with_evidence_names(file))
        orders = order_files([*arguments.set, *arguments.first, *arguments.second])
        check_targets([arguments.csv], [*study.plugins, *models, *orders])
    outcomes = []
    arriving = stream_study(study, chosen_executor(arguments), arguments.cache, arguments.fresh)
    # A plug-in may print while it loads.
    with output.ProgressLine() as line, closing(arriving), redirect_stdout(sys.stderr):
        line.show("Starting. The very first start compiles for up to a minute.")
        for outcome in arriving:
            outcomes.append(outcome)
            line.show(f"{len(outcomes):,} of {study.models:,} models")
    summary = Summary(study, outcomes)
    if not summary.models:
        raise InputError(f"Every model failed. The first: {summary.failures[0].error}")
    write_each(lambda: _write_rows(arguments, summary), lambda: _print(arguments, summary))


def _write_rows(arguments: argparse.Namespace, summary: Summary) -> None:
    if arguments.csv is not None:
        write_atomic(arguments.csv, summary.as_csv())


def _print(arguments: argparse.Namespace, summary: Summary) -> None:
    if arguments.json:
        output.print_lines(json.dumps(summary.as_dict(), allow_nan=False))
    else:
        output.print_lines(*summary_lines(summary, arguments.cases))


def _study(arguments: argparse.Namespace) -> Study:
    source = arguments.folder
    if arguments.grid is not None:
        grid = parse_fields(GridSpec, [arguments.grid], "kind")
        if "seed" in grid:
            raise InputError("Each grid of a study has a seed of its own. Use --seed.")
        source = GridSpec(**grid)
    model = partial(_first_model, arguments.name, source)
    shared = parse_fields(Settings, arguments.set, "strategy", model)
    if "seed" in shared:
        raise InputError("Give the seed of both runs with --seed.")
    given = {"models": arguments.models, "seed": arguments.seed, "plugins": arguments.plugin}
    if arguments.name != PAIR:
        if arguments.first or arguments.second:
            raise InputError(f"--first and --second belong to the study {PAIR!r}. Use --set.")
        if arguments.sweep:
            raise InputError(f"--sweep belongs to the study {PAIR!r}.")
        return named_study(arguments.name, source, factors=arguments.factors, **given, **shared)
    if not (arguments.first and arguments.second):
        raise InputError("A pair needs both runs, such as: --first mi --second scope.")
    if arguments.factors is not None:
        source = FACTOR_KINDS[arguments.factors]
    first, second = (
        Settings(**shared | parse_fields(Settings, own, "strategy", model))
        for own in (arguments.first, arguments.second)
    )
    return paired_study(first, second, source, sweep=options.given_sweep(arguments), **given)


def _first_model(name: str, source: GridSpec | Path | None) -> Model:
    if isinstance(source, Path):
        return load_files(model_files(source)[0]).model
    usual = GridSpec() if name == PAIR else next(iter(STUDIES[name].grids.values()))
    return generate_grid(source or usual)


def parse_fields(
    owner: type, texts: Iterable[str], bare: str, model: options.ModelGetter | None = None
) -> dict[str, Any]:
    """The fields of `owner` in `NAME=VALUE,...` texts. A word without `=` sets the field `bare`."""
    given = assignments(texts, bare)
    return {name: options.read_field(owner, name, text, model) for name, text in given}
