"""Lesson files, in the TOML format of docs/reference/lessons.md."""

import tomllib
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.files import File, parse_files
from engine.model.build import from_arrays
from engine.model.generators import GridSpec
from engine.strategies.registry import STRATEGIES
from explorer.pages.lessons.checks import check_table, located, read_record
from explorer.pages.lessons.places import parse_place
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Source, Subject, from_grid, given
from explorer.views.registry import VIEWS

_BUNDLED = files("bucketscope_assets") / "lessons"
_SLIDE: dict[str, type] = {"run": str, "at": str, "views": list}


@dataclass(frozen=True)
class Slide:
    """A text, beside rows of `views` of the named `run` at a place in it."""

    text: str
    run: str
    at: str = "start"
    views: tuple[tuple[str, ...], ...] = (("model", "join graph"), ("bounds",))


@dataclass(frozen=True)
class Lesson:
    """The last two `slides` ask the question and reveal its `answer`, an index into `choices`."""

    file: str
    title: str
    about: str
    runs: dict[str, Request]
    slides: tuple[Slide, ...]
    choices: tuple[str, ...]
    answer: int

    @property
    def question(self) -> int:
        return len(self.slides) - 2


@dataclass(frozen=True)
class Broken:
    """A file that is no lesson, and why."""

    file: str
    error: str


def load_lessons(folder: Path | None = None) -> list[Lesson | Broken]:
    """The bundled lessons and then those of `folder`, each in the order of their file names."""
    found: list[Lesson | Broken] = []
    for place in (_BUNDLED, *filter(None, [folder])):
        try:
            names = sorted(file.name for file in place.iterdir() if file.name.endswith(".toml"))
        except OSError as error:
            found.append(Broken(place.name, f"The folder cannot be read: {error.strerror}."))
            continue
        for name in names:
            try:
                found.append(read_lesson(place, name))
            except InputError as error:
                found.append(Broken(name, str(error)))
    return found


def read_lesson(folder: Traversable, name: str) -> Lesson:
    try:
        top = tomllib.loads(_read(folder, name).data.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"It is not valid TOML in UTF-8: {error}.") from None
    needed: dict[str, Any] = {
        "title": str,
        "model": dict,
        "page": list,
        "question": dict,
        "reveal": dict,
    }
    check_table(top, needed, {"about": str, "runs": dict})
    with located("[model]"):
        source = _source(folder, top["model"])
    runs = {}
    for run, entry in (top.get("runs") or {"main": {}}).items():
        with located(f"[runs.{run}]"):
            runs[run] = _request(folder, source, entry)
    slides = [Slide("", next(iter(runs)))]
    entries = [*top["page"], top["question"], top["reveal"]]
    for index, entry in enumerate(entries):
        with located(slide_name(index, len(entries))):
            asks = {"choices": list, "answer": int} if entry is top["question"] else {}
            check_table(entry, {"text": str, **asks}, _SLIDE)
            slides.append(_slide(entry, slides[-1], runs))
    choices, answer = top["question"]["choices"], top["question"]["answer"]
    with located("[question]"):
        if len(choices) < 2 or not all(isinstance(choice, str) for choice in choices):
            raise InputError("'choices' must list two or more texts.")
        if not 1 <= answer <= len(choices):
            raise InputError(f"'answer' must be from 1 to {len(choices)}, not {answer}.")
    about = top.get("about", "")
    return Lesson(name, top["title"], about, runs, tuple(slides[1:]), tuple(choices), answer - 1)


def slide_name(index: int, count: int) -> str:
    """Where in its file the slide is."""
    return {count - 2: "[question]", count - 1: "[reveal]"}.get(index, f"page {index + 1}")


def check_run(name: str, runs: dict[str, Any]) -> None:
    if name not in runs:
        raise InputError(f"There is no run {name!r}. Choose from: {', '.join(runs)}.")


def _slide(entry: dict[str, Any], last: Slide, runs: dict[str, Request]) -> Slide:
    """What it leaves out stays as on the slide before."""
    check_run(run := entry.get("run", last.run), runs)
    parse_place(at := entry.get("at", last.at))
    rows = entry.get("views", last.views)
    if not rows or not all(isinstance(row, list | tuple) and row for row in rows):
        raise InputError('\'views\' must list rows, as in [["model", "scopes"], ["bounds"]].')
    names = [view for row in rows for view in row]
    for view in names:
        VIEWS[view]
        if names.count(view) > 1:
            raise InputError(f"The view {view!r} is listed twice.")
    return Slide(entry["text"], run, at, tuple(map(tuple, rows)))


def _request(folder: Traversable, source: Source, entry: Any) -> Request:
    check_table(entry, {}, {"settings": dict, "own_order": str, "model": dict})
    settings = read_record(LECTURE, entry.get("settings", {}))
    STRATEGIES[settings.strategy]
    settings.check_names()
    if "model" in entry:
        source = _source(folder, entry["model"])
    return Request(source, settings, entry.get("own_order"))


def _source(folder: Traversable, entry: dict[str, Any]) -> Source:
    kinds: dict[str, type] = {"grid": dict, "factors": list, "files": list}
    check_table(entry, {}, {"title": str, **kinds})
    if len(kinds.keys() & entry.keys()) != 1:
        raise InputError("A model needs exactly one of 'grid', 'factors' and 'files'.")
    if "grid" in entry:
        subject = from_grid(read_record(GridSpec(), entry["grid"]))
    elif "factors" in entry:
        for factor in entry["factors"]:
            check_table(factor, {"scope": list, "table": list}, {})
        tables = [(list(map(str, f["scope"])), f["table"]) for f in entry["factors"]]
        subject = Subject("The lesson's model", from_arrays(tables))
    elif len(entry["files"]) in (1, 2):
        model, *evidence = (_read(folder, str(name)) for name in entry["files"])
        subject = Subject(model.name, parse_files(model, next(iter(evidence), None)).model)
    else:
        raise InputError("'files' must list a model file, and may then list its evidence.")
    return partial(given, replace(subject, title=entry.get("title", subject.title)))


def _read(folder: Traversable, name: str) -> File:
    try:
        return File(name, (folder / name).read_bytes())
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{name!r} is no file's name.") from None
