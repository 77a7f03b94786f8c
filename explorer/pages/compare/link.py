"""A comparison as part of a URL's query, and back.

`compare` names the view, and every other key starts with `compare.`:

- The model has the keys of `explorer.session.link`, as in `compare.grid=4x4`.
- `compare.A` is the first run's name, or blank for the usual one. `compare.A.ibound` is a setting.
- `compare.follows` says what changes with Explore. `compare.pair` and `compare.row` say which runs
  are side by side, and where.

A model or runs that do not fit are `kept`, with a digest, so that no tab takes its own for them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import msgspec

from engine.errors import InputError
from engine.run.settings import Settings
from explorer.pages.compare.state import LETTERS, Variant, usual_name, with_task_of
from explorer.session.compute import question_of
from explorer.session.examples import Example
from explorer.session.link import (
    KEPT,
    Query,
    digest,
    format_query,
    identified,
    is_whole,
    read_link,
    write_link,
)
from explorer.session.request import LECTURE
from explorer.session.sources import Subject

KEY = "compare"
FOLLOWS_MODEL, FOLLOWS_ALL = "model", "all"
# With Explore's part, the address stays under the 8,000 that servers commonly allow.
_MAX_QUERY = 3500
_SETTINGS = {"settings", *(field.name for field in fields(Settings))}
_RUNS_ELSEWHERE = (
    "This link could not hold the runs of its comparison: they stayed in the tab that made it. "
    "These are other runs."
)


@dataclass(frozen=True)
class Choices:
    """What the Compare page shows. `model` is from `model_query`, and None stands for Explore's.

    With `log`, the plots show the gap on a logarithmic axis.
    """

    side_by_side: bool = False
    variants: tuple[Variant, ...] = ()
    model: Query | None = None
    follows: str = ""
    pair: tuple[int, int] = (0, 1)
    row: int | None = None
    log: bool = False


def model_query(subject: Subject, examples: Sequence[Example]) -> Query:
    query = identified(write_link(subject, LECTURE, examples), subject.model, LECTURE)
    return {name: text for name, text in query.items() if name not in _SETTINGS}


def write_comparison(
    subject: Subject, variants: tuple[Variant, ...], examples: Sequence[Example]
) -> tuple[Query, str]:
    """The keys of the model and the runs, and the text that the tab must keep besides."""
    model, runs, whole = model_query(subject, examples), Query(), True
    for letter, variant in zip(LETTERS, variants, strict=False):
        link = write_link(subject, variant.settings, examples)
        settings = {name: text for name, text in link.items() if name in _SETTINGS}
        whole &= is_whole(settings)
        if variant.own_order is not None:
            settings["own_order"] = variant.own_order
        runs[letter] = "" if variant.name == usual_name(variant.settings) else variant.name
        runs |= _under(letter, settings)
    if whole and len(format_query(query := _under(KEY, model | runs))) <= _MAX_QUERY:
        return query, ""
    kept = msgspec.json.encode(Choices(variants=variants), enc_hook=int)
    return _under(KEY, model | {"runs": KEPT, "runs_id": digest(kept)}), kept.decode()


def write_view(choices: Choices) -> Query:
    """The keys of all but the model and the runs."""
    view = {"follows": choices.follows} if choices.follows else {}
    if choices.side_by_side:
        view["pair"] = "".join(LETTERS[rank] for rank in choices.pair)
        view |= {} if choices.row is None else {"row": str(choices.row)}
    name = "sides" if choices.side_by_side else "gap" if choices.log else "plots"
    return {KEY: name} | _under(KEY, view)


def read_choices(query: Query, kept: str, examples: Sequence[Example]) -> tuple[Choices, list[str]]:
    """What `query` asks for, given the text that the tab `kept`, and what had to be left out."""
    if query.get(KEY) == KEPT:
        # In links of version 0.2.0, the tab holds all the choices.
        choices, problems = _read_kept(kept)
        return replace(choices, follows="" if choices.model else FOLLOWS_MODEL), problems
    left = _take(KEY, dict(query))
    follows, pair, row = (left.pop(name, "") for name in ("follows", "pair", "row"))
    runs_kept, runs_id = left.pop("runs", "") == KEPT, left.pop("runs_id", "")
    runs = [(left.pop(letter), _take(letter, left)) for letter in LETTERS if letter in left]
    variants, problems = [], list(read_link(left, examples).problems)
    for name, settings in runs:
        own_order = settings.pop("own_order", None)
        link = read_link(left | settings, examples)
        problems += link.problems
        name = name if name and not link.problems else usual_name(link.request.settings)
        variants.append(Variant(name, link.request.settings, own_order))
    if runs_kept:
        stored, missing = _read_kept(kept if runs_id == digest(kept.encode()) else "")
        variants, problems = list(stored.variants), problems + missing
    if len(variants) == 1:
        variants, problems = [], [*problems, "The link's comparison has only one run."]
    if len({question_of(variant.settings) for variant in variants}) > 1:
        variants = list(with_task_of(variants[0].settings, variants))
        problems.append("The link's runs differ in their task or query, so all have those of A.")
    first, second = map(LETTERS.index, pair) if re.fullmatch(f"[{LETTERS}]{{2}}", pair) else (0, 1)
    place = int(row) if re.fullmatch("[0-9]{1,9}", row) else None
    sides, log = (query.get(KEY) == name for name in ("sides", "gap"))
    choices = Choices(sides, tuple(variants), left or None, follows, (first, second), place, log)
    return choices, list(dict.fromkeys(problems))


def _read_kept(text: str) -> tuple[Choices, list[str]]:
    try:
        return msgspec.json.decode(text, type=Choices), []
    except (msgspec.DecodeError, InputError):
        return Choices(), [_RUNS_ELSEWHERE]


def _under(prefix: str, query: Query) -> Query:
    return {f"{prefix}.{name}": text for name, text in query.items()}


def _take(prefix: str, query: Query) -> Query:
    """Remove the keys under `prefix` from `query`, and return them without it."""
    names = [name for name in query if name.startswith(f"{prefix}.")]
    return {name.removeprefix(f"{prefix}."): query.pop(name) for name in names}
