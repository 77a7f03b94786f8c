"""What a visitor asks to have run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.formats.query import parse_names
from engine.model.model import Model
from engine.model.tasks import query_numbers
from engine.run.settings import Settings
from explorer.session.sources import Source
from explorer.workers.limits import LIMITS

# Few enough rounds to step through in a lecture, and enough to see the bounds settle.
LECTURE = Settings(ibound=2, strategy="mi", initial_rounds=10, move_rounds=3, final_rounds=20)
# The tasks that take a query.
QUERIED = ("MAR", "MMAP")


@dataclass(frozen=True)
class Request:
    """A model and the settings to run it with.

    `own_order` is an elimination order as the visitor typed it. It overrules the order of
    `settings`. The query of `settings` may be typed text too.
    """

    source: Source
    settings: Settings = LECTURE
    own_order: str | None = None

    def settings_for(self, model: Model) -> Settings:
        settings = with_numbered_query(LIMITS.fit(self.settings), model)
        if self.own_order is None:
            return settings
        return replace(settings, order=typed_variables(self.own_order, model, "The order"))


def with_numbered_query(settings: Settings, model: Model) -> Settings:
    """`settings` with the numbers of the query's variables. A text in it may name several."""
    given: Iterable[int | str] = settings.query
    parts = (
        parse_names(v, model) if isinstance(v, str) and v not in model.names else [v] for v in given
    )
    query = query_numbers(model, (v for part in parts for v in part))
    return settings if query == settings.query else replace(settings, query=query)


def query_text(query: Iterable[int | str], model: Model | None) -> str:
    """A query as it would be typed: by name, if the `model` is known and has those variables."""
    names = dict(enumerate(model.names if model else ()))
    words = (names.get(v, str(v)) if isinstance(v, int) else v for v in query)
    known = set(names.values())
    return ", ".join(f'"{w}"' if w in known and re.search("[,#]", w) else w for w in words)


def typed_variables(text: str, model: Model, what: str) -> tuple[int, ...]:
    """Variables by name or number, with spaces or commas between them."""
    known = {str(v): v for v in range(len(model.names))}
    known |= {name: v for v, name in enumerate(model.names)}
    words = re.findall(r"[^\s,]+", text)
    for word in words:
        if word not in known:
            raise InputError(f"{what} names {word[:30]!r}, which is no variable of this model.")
    return tuple(known[word] for word in words)
