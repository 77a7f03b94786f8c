"""A model, its edits, the settings and the step as a URL's query, and back.

A query can name only an example that is on offer, or a grid. It never names a file.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

import msgspec

from engine.errors import InputError
from engine.model.edits import Edit, Verb
from engine.model.generators import GridSpec
from engine.model.model import Model
from engine.run.settings import Settings
from engine.strategies.plugins import PLUGINS
from explorer.session.examples import Example
from explorer.session.request import LECTURE, QUERIED, Request
from explorer.session.sources import Origin, Source, Subject, edited, from_grid, grid_title
from explorer.settings_text import parse_field

# Servers and proxies commonly refuse a request line of 8,000.
MAX_QUERY = 4000
# Stands for what the query cannot hold, and the browser keeps.
KEPT = "kept"
# The keys that tell which model and which settings `KEPT` stands for.
MODEL_ID, _SETTINGS_ID = "model_id", "settings_id"
_GRID_PREFIX = "grid_"
_MOST_PROBLEMS = 5

Query = dict[str, str]
_Record = TypeVar("_Record", Settings, GridSpec)


@dataclass(frozen=True)
class Link:
    """What a query asks for, less its `problems`. With `kept`, the model is only a stand-in."""

    request: Request
    origin: Origin
    kept: bool
    step: int | None
    problems: tuple[str, ...]


def parse_query(text: str) -> Query:
    return dict(parse_qsl(text.removeprefix("?"), keep_blank_values=True))


def format_query(query: Mapping[str, str]) -> str:
    return urlencode(query, safe=",:;[]")


def write_link(subject: Subject, settings: Settings, examples: Sequence[Example]) -> Query:
    """Only what differs from the defaults. A part that is too long gives way to `KEPT`."""
    model, usual = _model_query(subject), Request(partial(from_grid, GridSpec()))
    if model is None or len(format_query(model)) > MAX_QUERY // 2:
        model = {"model": KEPT}
    elif "example" in model:
        usual = _example(model["example"], examples).request
    changed = _differences(settings, usual.settings)
    if usual.own_order is not None:
        changed["order"] = _text(settings.order)
    if len(format_query(model | changed)) > MAX_QUERY:
        changed = {name: text for name, text in changed.items() if not text.startswith("[")}
        if "query" not in changed and settings.task == "MMAP":
            changed.pop("task", None)
        changed["settings"] = KEPT
    return model | changed


def identified(query: Query, model: Model, settings: Settings) -> Query:
    """With a digest of each part that is `KEPT`, so that no tab takes its own work for it."""
    ids = {}
    if query.get("model") == KEPT:
        scopes = [factor.scope for factor in model.factors]
        outline = _text((model.domains, model.names, sorted(model.evidence.items()), scopes))
        ids[MODEL_ID] = digest(outline.encode(), *(f.table.tobytes() for f in model.factors))
    if query.get("settings") == KEPT:
        ids[_SETTINGS_ID] = digest(_text(settings).encode())
    return query | ids


def is_whole(query: Query) -> bool:
    """Whether the query needs nothing from the browser's storage."""
    return KEPT not in (query.get("model"), query.get("settings"))


def read_link(query: Query, examples: Sequence[Example]) -> Link:
    """A value that is refused keeps its default, and the others still apply."""
    left, problems = dict(query), list[str]()
    origin, usual = _read_model(left, examples, problems)
    source: Source = usual.source
    if edits := _read_edits(left.pop("edits", ""), problems):
        source = partial(edited, source, edits)
    settings = _read_record(usual.settings, left, "", problems)
    own_order = None if "order" in query else usual.own_order
    step = None
    if re.fullmatch(r"[0-9]{1,9}", text := left.pop("step", "")):
        step = int(text)
    elif text:
        problems.append(_problem("step", text, "It is no step's number."))
    kept = left.get("model") == KEPT
    problems += (
        _problem(name, text, "There is no such setting.")
        for name, text in left.items()
        if text != KEPT and name not in (MODEL_ID, _SETTINGS_ID)
    )
    request = Request(source, settings, own_order)
    return Link(request, origin, kept, step, tuple(problems[:_MOST_PROBLEMS]))


def digest(*parts: bytes) -> str:
    hashed = hashlib.blake2b(digest_size=6)
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()


def example_query(title: str) -> Query:
    return {"example": _slug(title)}


def _model_query(subject: Subject) -> Query | None:
    if subject.origin is None:
        return None
    if isinstance(spec := subject.origin, str):
        query = example_query(spec)
    else:
        query = {"grid": f"{spec.rows}x{spec.columns}"}
        for name, text in _differences(
            spec, GridSpec(rows=spec.rows, columns=spec.columns)
        ).items():
            query[_GRID_PREFIX + name] = text
    if subject.edits:
        query["edits"] = ";".join(map(_edit_text, subject.edits))
    return query


def _edit_text(edit: Edit) -> str:
    parts = (
        ",".join(str(n).removesuffix(".0") for n in part) for part in (edit.scope, edit.values)
    )
    names = ",".join(quote(name, safe=" ") for name in edit.names)
    return ":".join([edit.verb, *parts, names]).rstrip(":")


def _read_model(
    left: Query, examples: Sequence[Example], problems: list[str]
) -> tuple[Origin, Request]:
    example, name = examples[0], "grid" if "grid" in left else "example"
    if left.get("model") == KEPT:
        return example.title, Request(example.request.source, LECTURE)
    if (text := left.pop(name, None)) is not None:
        try:
            if name == "grid":
                spec = _read_record(_grid(text), left, _GRID_PREFIX, problems)
                return spec, Request(partial(from_grid, spec))
            example = _example(text, examples)
        except InputError as error:
            problems.append(_problem(name, text, str(error)))
            # They describe a model that is not there.
            for key in [key for key in left if key.startswith((_GRID_PREFIX, "edits", "moves"))]:
                del left[key]
    return example.title, example.request


def _grid(text: str) -> GridSpec:
    if not (size := re.fullmatch(r"([0-9]{1,30})x([0-9]{1,30})", text)):
        raise InputError("A grid's size looks like 10x10.")
    spec = GridSpec(rows=int(size[1]), columns=int(size[2]))
    grid_title(spec)
    return spec


def _example(slug: str, examples: Sequence[Example]) -> Example:
    for example in examples:
        if _slug(example.title) == slug:
            return example
    raise InputError("There is no such example.")


def _slug(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower().replace("×", "x")))


def _read_edits(text: str, problems: list[str]) -> tuple[Edit, ...]:
    if len(text) > MAX_QUERY:
        problems.append(_problem("edits", text, "There are too many."))
        return ()
    edits = []
    for part in filter(None, text.split(";")):
        try:
            verb, *lists = [*part.split(":"), "", "", ""][:4]
            scope, values, names = (list(filter(None, t.split(","))) for t in lists)
            numbers = tuple(map(int, scope)), tuple(map(float, values))
            edits.append(Edit(Verb(verb), *numbers, tuple(map(unquote, names))))
        except ValueError:
            problems.append(_problem("edits", part, "An edit looks like coupling:3,4:1.5."))
    return tuple(edits)


def _differences(record: _Record, usual: _Record) -> Query:
    return {
        field.name: _text(value)
        for field in fields(record)
        if (value := getattr(record, field.name)) != getattr(usual, field.name)
    }


def _text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=int).decode()


def _read_record(record: _Record, left: Query, prefix: str, problems: list[str]) -> _Record:
    for name in vars(record):
        if name in ("rows", "columns") or (text := left.pop(prefix + name, None)) is None:
            continue
        try:
            value = parse_field(type(record), name, text)
            if name in PLUGINS and isinstance(value, str):
                PLUGINS[name].arguments(value)
            changes = {name: value}
            if name == "task":
                changes["query"] = _read_query(record, str(value), left)
            record = replace(record, **changes)
        except InputError as error:
            problems.append(_problem(prefix + name, text, str(error)))
    return record


def _read_query(usual: Any, task: str, left: Query) -> Any:
    """Marginal MAP is refused without its query, so the two are read together."""
    if task.upper() not in QUERIED:
        return ()
    return parse_field(Settings, "query", left.pop("query")) if "query" in left else usual.query


def _problem(name: str, text: str, why: str) -> str:
    given = f"{name}={text}"
    return f"The link's {given[:40]}{'…' * (len(given) > 40)} was left out. {why[:300]}"
