"""Lesson files, in the TOML format of docs/reference/lessons.md."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import count
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.files import File, parse_files
from engine.model.build import from_arrays
from engine.model.generators import GridSpec
from engine.strategies.registry import STRATEGIES
from explorer.pages.lessons.checks import Mistakes, check_name, check_table, located, read_record
from explorer.pages.lessons.exercises import KINDS, parse_condition
from explorer.pages.lessons.lesson import OWN_ORDER, Broken, Lesson, Question, Slide, Switch
from explorer.pages.lessons.places import parse_place
from explorer.pages.lessons.text import mentioned
from explorer.pages.lessons.values import ENTRIES, references
from explorer.render.formatting import shorten
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Source, Subject, from_grid, given
from explorer.views.registry import VIEWS

MOST_VARIANTS = 24

_BUNDLED = files("bucketscope_assets") / "lessons"
_TOP: dict[str, type] = {"about": str, "runs": dict, "question": dict, "reveal": dict}
_RUN: dict[str, type] = {"settings": dict, OWN_ORDER: str, "model": dict, "method": str}
_SLIDE: dict[str, type] = {"run": str, "at": str, "views": list}
_ASKING: dict[str, type] = {"ask": str, "choices": list, "answer": object, "tolerance": object}
_METHODS = ("mini-buckets", "elimination")
# The value that each kind of question takes as its answer, where it takes only one.
_ANSWERS = {"move": "chosen", "order": "width"}


def load_lessons(folder: Path | None = None) -> list[Lesson | Broken]:
    """The bundled lessons and then those of `folder`, each in the order of their file names."""
    found: list[Lesson | Broken] = []
    for place in (_BUNDLED, *filter(None, [folder])):
        try:
            names = sorted(filter(_is_lesson, (file.name for file in place.iterdir())))
        except OSError as error:
            found.append(Broken(place.name, f"The folder cannot be read: {error.strerror}."))
            continue
        for name in names:
            try:
                found.append(replace(read_lesson(place, name), bundled=place is _BUNDLED))
            except InputError as error:
                found.append(Broken(name, str(error)))
    named = zip(found, addresses(lesson.file for lesson in found), strict=True)
    return [replace(lesson, address=address) for lesson, address in named]


def addresses(file_names: Iterable[str]) -> Iterator[str]:
    """A different name for each file, which suits a link and any file system."""
    taken: set[str] = set()
    for name in file_names:
        stem = re.sub(r"\W+", "-", Path(name).stem.lower()).strip("-")[:60] or "untitled"
        tries = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        taken.add(address := next(each for each in tries if each not in taken))
        yield address


def read_lesson(folder: Traversable, name: str) -> Lesson:
    top = _read_toml(folder, name)
    if isinstance(top.get("page"), dict):
        raise InputError("Each page starts with [[page]], in double brackets.")
    check_table(top, {"title": str, "model": dict, "page": list}, _TOP)
    with located("[model]"):
        source = _source(folder, top["model"])
    entries, runs = top.get("runs") or {"main": {}}, {}
    switches: dict[str, Switch] = {}
    for run, entry in entries.items():
        with located(f"[runs.{run}]"):
            runs[run] = _request(folder, source, entry)
            for setting, values in entry.get("switch", {}).items():
                switches[setting] = _switch(run, runs[run], setting, values, switches.get(setting))
    if (variants := math.prod(len(each.values) for each in switches.values())) > MOST_VARIANTS:
        raise InputError(
            f"The switches can be set in {variants:,} ways. All are computed beforehand, so "
            f"{MOST_VARIANTS} is the most."
        )
    slides = _slides(top, runs)
    plain = (run for run, entry in entries.items() if entry.get("method") == "elimination")
    tabulated = {slide.run for slide in slides if any("blackboard" in row for row in slide.views)}
    values = (value for slide in slides for value in (*mentioned(slide), *references(slide)))
    tabulated |= {value.run for value in values if value.name in ENTRIES}
    about = top.get("about", "")
    return Lesson(
        name, top["title"], about, runs, slides, frozenset(plain), frozenset(tabulated), switches
    )


def _is_lesson(name: str) -> bool:
    """Editors and macOS leave hidden files beside the real ones."""
    return name.lower().endswith(".toml") and not name.startswith(".")


def _read_toml(folder: Traversable, name: str) -> dict[str, Any]:
    text = _read(folder, name).text
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
        advice = f" That line reads: {shorten(line, 80)}" * bool(line)
        if "\\" in line and re.search("escape|hex|Unicode", str(error)):
            advice = " Put a text that holds LaTeX between single quotes: '…' or '''…'''."
        elif re.search("[“”‘’]", line):
            advice += ' Use straight quotes (") around a text.'
        raise InputError(f"It is not valid TOML: {error}.{advice}") from None


def _slides(top: dict[str, Any], runs: dict[str, Request]) -> tuple[Slide, ...]:
    """A [question] and its [reveal] are one more page, after the others."""
    pages = [(_page_name(number, entry), entry) for number, entry in enumerate(top["page"], 1)]
    if "question" in top:
        pages.append(("[question]", {"ask": "choice", **top["question"]}))
        pages[-1][1].update({"reveal": top["reveal"]} if "reveal" in top else {})
    elif "reveal" in top:
        raise InputError("[reveal] needs a [question]. A page's own is written [page.reveal].")
    if not pages:
        raise InputError("A lesson needs at least one [[page]].")
    slides, mistakes = [Slide("", next(iter(runs)))], Mistakes()
    for where, entry in pages:
        with mistakes.within(where):
            check_table(entry, {"text": str}, _SLIDE | _ASKING | {"reveal": dict})
            slides.append(_slide(entry, slides[-1], runs, where, _question(entry)))
            _check_slide(slides[-1], runs)
        if slides[-1].question is not None:
            where = "[reveal]" if where == "[question]" else f"the reveal of {where}"
            slides.append(replace(slides[-1], text="", question=None, where=where))
            with mistakes.within(where):
                check_table(reveal := entry.get("reveal", {}), {}, {"text": str, **_SLIDE})
                slides[-1] = _slide(reveal, slides[-1], runs, where)
                _check_slide(slides[-1], runs)
    mistakes.refuse()
    return tuple(slides[1:])


def _page_name(number: int, entry: Any) -> str:
    text = entry.get("text") if isinstance(entry, dict) else None
    start = shorten(" ".join(text.split()), 30) if isinstance(text, str) else ""
    return f"page {number}" + f" (“{start}”)" * bool(start)


def _slide(
    entry: dict[str, Any],
    last: Slide,
    runs: dict[str, Request],
    where: str,
    question: Question | None = None,
) -> Slide:
    """What it leaves out stays as on the slide before."""
    check_name("run", run := entry.get("run", last.run), runs)
    parse_place(at := entry.get("at", last.at))
    rows = entry.get("views", last.views)
    if not rows or not all(isinstance(row, list | tuple) and row for row in rows):
        raise InputError('\'views\' must list rows, as in [["model", "scopes"], ["bounds"]].')
    names = [view for row in rows for view in row]
    for view in names:
        check_name("view", view, VIEWS)
        if names.count(view) > 1:
            raise InputError(f"The view {view!r} is listed twice.")
    return Slide(entry.get("text", ""), run, at, tuple(map(tuple, rows)), question, where)


def _check_slide(slide: Slide, runs: dict[str, Request]) -> None:
    answers = references(slide)
    for reference in (*mentioned(slide), *answers):
        check_name("run", reference.run, runs)
    wanted = _ANSWERS.get(slide.question.kind) if slide.question else None
    if wanted is not None and answers[0].name != wanted:
        raise InputError(f"'answer' must be {{{wanted}}} or {{{wanted} of RUN}} here.")


def _question(entry: dict[str, Any]) -> Question | None:
    if (kind := entry.get("ask", "choice" if "choices" in entry else None)) is None:
        if stray := sorted(entry.keys() & {*_ASKING, "reveal"}):
            raise InputError(
                f"{stray[0]!r} belongs to a question. Add 'choices', or say what to 'ask'."
            )
        return None
    check_name("kind of question", kind, KINDS)
    for key, owner in (("choices", "choice"), ("tolerance", "number")):
        if key in entry and kind != owner:
            raise InputError(f'{key!r} goes only with ask = "{owner}".')
    if kind == "choice":
        return _choice(entry.get("choices", []), entry.get("answer"))
    answer = entry.get("answer", f"{{{_ANSWERS[kind]}}}" if kind in _ANSWERS else None)
    if not isinstance(answer, str) or not re.fullmatch(r"\{[^{},]+\}", answer.strip()):
        example = _ANSWERS.get(kind, "gap")
        raise InputError(f'The answer comes from a run. Write it as in answer = "{{{example}}}".')
    return Question(kind, answer.strip(), (), (), *_tolerance(entry.get("tolerance")))


def _choice(listed: list[Any], answer: Any) -> Question:
    choices = [{"text": choice} if isinstance(choice, str) else choice for choice in listed]
    if len(choices) < 2 or not all(isinstance(choice, dict) for choice in choices):
        raise InputError("'choices' must list two or more texts.")
    for choice in choices:
        check_table(choice, {"text": str}, {"when": str})
    texts = tuple(choice["text"] for choice in choices)
    conditions = tuple(" ".join(choice.get("when", "").split()) for choice in choices)
    if any(conditions) == (answer is not None):
        raise InputError("Give either the right choice's number as 'answer', or choices a 'when'.")
    for condition in filter(None, conditions):
        parse_condition(condition)
    if answer is not None and (type(answer) is not int or not 1 <= answer <= len(texts)):
        raise InputError(f"'answer' must be from 1 to {len(texts)}, not {answer!r}.")
    return Question("choice", answer or 0, texts, conditions if answer is None else ())


def _tolerance(written: Any) -> tuple[float | None, bool]:
    if written is None:
        return None, False
    if found := re.fullmatch(r"(\d+\.?\d*(?:e-?\d+)?) *(%?)", str(written)):
        return float(found[1]) / (100 if found[2] else 1), bool(found[2])
    raise InputError(f"'tolerance' must be a number such as 0.05, or \"2%\", not {written!r}.")


def _request(folder: Traversable, source: Source, entry: Any) -> Request:
    check_table(entry, {}, _RUN | {"switch": dict})
    check_name("method", entry.get("method", _METHODS[0]), _METHODS)
    settings = read_record(LECTURE, entry.get("settings", {}))
    STRATEGIES[settings.strategy]
    settings.check_names()
    if entry.get("method") == "elimination" and settings.task != LECTURE.task:
        raise InputError(
            "Plain elimination computes ln Z. For another task, give an i-bound of 'none'."
        )
    if "model" in entry:
        source = _source(folder, entry["model"])
    return Request(source, settings, entry.get(OWN_ORDER))


def _switch(run: str, request: Request, name: str, listed: Any, other: Switch | None) -> Switch:
    """It starts at the run's own value, if that is listed. `other` is an earlier run's."""
    if not isinstance(listed, list) or len(set(map(str, listed))) < max(len(listed), 2):
        raise InputError(f"The switch {name!r} must list two or more different values.")
    own: object = request.own_order
    values = labels = tuple(map(str, listed))
    if name == "order" and own is not None:
        raise InputError("'own_order' overrules the switch 'order'. Switch 'own_order' instead.")
    if name != OWN_ORDER:
        changed = [read_record(request.settings, {name: value}) for value in listed]
        for settings in changed:
            STRATEGIES[settings.strategy]
            settings.check_names()
        values, own = tuple(getattr(s, name) for s in changed), getattr(request.settings, name)
    if other is None:
        return Switch((run,), values, labels, values.index(own) if own in values else 0)
    if other.values != values:
        raise InputError(
            f"The switch {name!r} must list the values that [runs.{other.runs[0]}] does."
        )
    return other._replace(runs=(*other.runs, run))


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
