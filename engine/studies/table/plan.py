"""From the arguments of `run_table` to its lines, its columns and the task of each cell."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any

from engine.arguments import whole_number
from engine.errors import InputError, LimitError
from engine.formats.disk import PathLike
from engine.formats.files import model_files, model_stem
from engine.formats.libraries import converter
from engine.formats.sources import as_model
from engine.model.generators import GridSpec
from engine.model.tasks import value_name
from engine.run.settings import SETTINGS, Settings
from engine.solving.solve import AUTO, checked_settings
from engine.strategies.plugins import Key, plugins_in
from engine.strategies.registry import STRATEGIES
from engine.strategies.shipping import PickledPlugin
from engine.studies.own_code import in_no_file
from engine.studies.rows import describe_model
from engine.studies.table.task import CellTask, ModelSource

MAX_RUNS = 100_000

# A model's name, an i-bound or None if the table has none, and a method's label.
Place = tuple[str, int | None, str]


@dataclass(frozen=True)
class Plan:
    """`cells` has each place's task. A method with an i-bound of its own has one for all lines."""

    models: tuple[str, ...]
    ibounds: tuple[int | None, ...]
    methods: tuple[str, ...]
    cells: Mapping[Place, CellTask]

    @property
    def tasks(self) -> list[CellTask]:
        return list(dict.fromkeys(self.cells.values()))

    def task(self, model: str | None, method: str, ibound: int | None) -> CellTask:
        """One cell's task. The model and the i-bound may be None where there is no choice."""
        model = self.model_named(model)
        if method not in self.methods:
            raise InputError(
                f"There is no method {method!r}. Choose from: {_listed(self.methods)}."
            )
        tasks = {each: self.cells[model, each, method] for each in self.ibounds}
        first = tasks[self.ibounds[0]]
        if len(set(tasks.values())) == 1 and ibound in (None, first.given["ibound"]):
            return first
        if ibound not in tasks:
            known = ", ".join(map(str, self.ibounds))
            raise InputError(f"Give one of the table's i-bounds for {method!r}: {known}.")
        return tasks[ibound]

    def model_named(self, model: str | None) -> str:
        """The table's name of a model that is given by that name or by its file."""
        if model is None and len(self.models) == 1:
            return self.models[0]
        for name in () if model is None else (str(model), *_names(_resolved(model), 0)):
            if name in self.models:
                return name
        wrong = "Name a model" if model is None else f"There is no model {str(model)!r}"
        raise InputError(f"{wrong}. Choose from: {_listed(self.models)}.")


def make_plan(
    methods: Any,
    models: Any,
    ibounds: Iterable[int] | int | None,
    evidence: bool,
    plugins: Iterable[PathLike],
    shared: Mapping[str, Any],
) -> Plan:
    """Everything that can be refused without reading a model is refused here."""
    if chosen := shared.keys() & {"strategy", "ibound"}:
        raise InputError(f"Give {min(chosen)!r} with each method, or give `ibounds`.")
    files = tuple(Path(path).resolve() for path in _several(plugins))
    defined = {key for path in files for key in plugins_in(path)}
    listed = [] if ibounds is None else _several(ibounds)
    lines = tuple(dict.fromkeys(whole_number("An i-bound", each, 1) for each in listed))
    named, sources = _methods(methods, bool(lines)), _models(models)
    if len(named) * len(sources) * max(len(lines), 1) > MAX_RUNS:
        raise LimitError(f"A table has at most {MAX_RUNS:,} runs.")
    columns = {}
    for label, own in named.items():
        for ibound in lines or (None,):
            given = {**shared, **({"ibound": ibound} if lines else {}), **own}
            columns[ibound, label] = _checked(label, given, defined)
    if len({(value_name(g.get("task", "PR")), g.get("query")) for g, _ in columns.values()}) > 1:
        raise InputError("The methods must share their task and query, or they do not compare.")
    tasks: dict[Place, CellTask] = {}
    cells = {}
    for name, source in sources.items():
        for ibound in lines or (None,):
            for label in named:
                given, code = columns[ibound, label]
                if (run := (name, given["ibound"], label)) not in tasks:
                    about = (len(tasks), name, label, source, given, evidence, files, code)
                    tasks[run] = CellTask(*about)
                cells[name, ibound, label] = tasks[run]
    return Plan(tuple(sources), lines or (None,), tuple(named), cells)


def _checked(
    label: str, given: dict[str, Any], defined: set[Key]
) -> tuple[dict[str, Any], tuple[PickledPlugin, ...]]:
    """The arguments as `Settings` holds them, and the code of the plug-ins that are in no file."""
    given = {"strategy": Settings.strategy} | given
    is_auto = given["strategy"] == AUTO
    given.setdefault("ibound", None if is_auto else Settings.ibound)
    # Each model's own query is read later.
    later = str(given.get("task")).upper() == "MMAP" and "query" not in given
    try:
        settings = checked_settings(given | ({"query": (0,)} if later else {}))
        if is_auto and (own := [name for name in given if SETTINGS[name].chosen_by_auto]):
            raise InputError(f"`auto` chooses {own[0]!r} itself. Give it only to other methods.")
    except InputError as error:
        raise type(error)(f"In the method {label!r}: {error}") from None
    code = tuple(map(PickledPlugin.of, in_no_file([settings], defined)))
    return {name: getattr(settings, name) for name in given}, code


def _methods(methods: Any, has_ibounds: bool) -> dict[str, dict[str, Any]]:
    """By label, the settings that each method has of its own."""
    is_labelled = isinstance(methods, Mapping)
    listed = methods.values() if is_labelled else _several(methods)
    own = [_own_settings(method, has_ibounds) for method in listed]
    labels = list(map(str, methods)) if is_labelled else list(map(_label, own))
    if not own:
        raise InputError("A table needs at least one method.")
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f"The method {repeated[0]!r} is given twice.")
    return dict(zip(labels, own, strict=True))


def _own_settings(method: Any, has_ibounds: bool) -> dict[str, Any]:
    if isinstance(method, Settings):
        values = {field.name: getattr(method, field.name) for field in fields(Settings)}
        changed = {k: value for k, value in values.items() if value != getattr(Settings, k)}
        if has_ibounds:
            changed.pop("ibound", None)
        return {"strategy": method.strategy} | changed
    return dict(method) if isinstance(method, Mapping) else {"strategy": method}


def _label(own: Mapping[str, Any]) -> str:
    """As the command line writes the method, such as `mi,tightener=gdd`."""
    parts = [STRATEGIES.text_of(own.get("strategy", Settings.strategy))]
    for name, value in own.items():
        if name in ("tightener", "order") and not isinstance(value, str | Iterable):
            value = getattr(Settings(**{name: value}), name)
        if name != "strategy":
            parts.append(f"{name}={'none' if value is None else value!s:.40}")
    return ",".join(parts)


def _models(models: Any) -> dict[str, ModelSource]:
    if isinstance(models, Mapping):
        named = {str(name): _source(model) for name, model in models.items()}
    else:
        found = [each for model in _several(models) for each in _in_folder(model)]
        named = _named(list(dict.fromkeys(found)))
    if not named:
        raise InputError("A table needs at least one model.")
    return named


def _in_folder(model: Any) -> Iterable[ModelSource]:
    is_folder = isinstance(model, str | os.PathLike) and Path(model).is_dir()
    return model_files(model) if is_folder else [_source(model)]


def _source(model: Any) -> ModelSource:
    if not isinstance(model, str | os.PathLike):
        return model if isinstance(model, GridSpec) else as_model(model)
    if not Path(model).is_file():
        raise InputError(f"There is no model file {os.fspath(model)}.")
    return _resolved(model)


def _resolved(path: PathLike) -> Path:
    """A link to the file is not followed, since the evidence lies beside the link."""
    return Path(path).parent.resolve() / Path(path).name


def _named(sources: list[ModelSource]) -> dict[str, ModelSource]:
    """Each gets the shortest of its names that no other has."""
    choices = [_names(source, rank) for rank, source in enumerate(sources, 1)]
    counts = Counter(name for names in choices for name in set(names))
    chosen = (next((name for name in names if counts[name] == 1), names[-1]) for names in choices)
    return dict(zip(chosen, sources, strict=True))


def _names(source: ModelSource, rank: int) -> list[str]:
    if isinstance(source, Path):
        return [model_stem(source), source.name, f"{source.parent.name}/{source.name}", str(source)]
    if isinstance(source, GridSpec):
        return [describe_model(source), f"{describe_model(source)} ({rank})"]
    return [f"model {rank}"]


def _several(given: Any) -> list[Any]:
    """A list of one, unless `given` is a collection. Another library's model may look like one."""
    is_one = isinstance(given, str) or converter(given) or not isinstance(given, Iterable)
    return [given] if is_one else list(islice(given, MAX_RUNS + 1))


def _listed(names: tuple[str, ...], most: int = 20) -> str:
    return ", ".join(map(repr, names[:most])) + ", …" * (len(names) > most)
