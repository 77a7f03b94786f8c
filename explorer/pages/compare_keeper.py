"""Keeps what the visitor chose on the Compare page across a reload, in the tab's storage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from engine.errors import InputError
from explorer.export.subjects import recorded
from explorer.state.compare import Contender, Contest
from explorer.state.examples import Example
from explorer.state.jobs import WORKERS
from explorer.state.keeping import compute_kept, from_kept, outline
from explorer.state.link import KEPT, is_whole, read_link, write_link
from explorer.state.request import LECTURE
from explorer.state.sources import Source, Subject
from explorer.state.visit import Notice, Visit
from explorer.state.workers import Ended, Job
from explorer.views.browser import Browser

_SLOT, _MODEL_SLOT = "compare", "compare model"
_TOO_LARGE = "This comparison is too large for the browser to keep across a reload."


@dataclass(frozen=True)
class Choices:
    """`contenders` and `model`, a link's query, are empty while they follow Explore."""

    side_by_side: bool = False
    contenders: tuple[Contender, ...] = ()
    model: dict[str, str] | None = None


class CompareKeeper:
    def __init__(self, browser: Browser, visit: Visit, examples: Sequence[Example]) -> None:
        self._browser, self._visit, self._examples = browser, visit, examples
        self._choices = Choices()
        self._packed: Subject | None = None
        self._packing: Job | None = None

    def restore(self) -> tuple[Choices, Source | None]:
        """The choices before the reload, and their model unless it was Explore's."""
        kept, model = (self._browser.kept.pop(slot, "") for slot in (_SLOT, _MODEL_SLOT))
        if not kept or _SLOT not in (self._browser.arrived or {}):
            return Choices(), None
        try:
            self._choices = choices = msgspec.json.decode(kept, type=Choices)
        except (msgspec.DecodeError, InputError):
            self._visit.notice = Notice("The comparison that the browser kept cannot be read.")
            return Choices(), None
        if choices.model is None:
            return choices, None
        if is_whole(choices.model):
            return choices, read_link(choices.model, self._examples).request.source
        return (choices, partial(from_kept, model)) if model else (Choices(), None)

    def follow(self, contest: Contest, choices: Choices, own_model: bool) -> None:
        if own_model and (subject := contest.subject) is not None:
            choices = replace(choices, model=write_link(subject, LECTURE, self._examples))
            if not is_whole(choices.model or {}) and subject is not self._packed:
                self._pack(contest)
        if choices != self._choices:
            self._choices, usual = choices, choices == Choices()
            text = "" if usual else msgspec.json.encode(choices, enc_hook=int).decode()
            self._browser.keep(_SLOT, text, self._refuse)
            self._browser.write(_SLOT, {} if usual else {_SLOT: KEPT})

    def _pack(self, contest: Contest) -> None:
        if runs := [outcome.run for outcome in contest.outcomes if outcome.run]:
            if self._packing is not None:
                self._packing.cancel()
            self._packed, work = contest.subject, partial(compute_kept, outline(recorded(runs[:1])))
            self._packing = self._visit.submit(WORKERS, work, self._take, lasting=True)

    def _take(self, job: Job, item: tuple[str, bool] | Ended) -> None:
        if not isinstance(item, Ended):
            self._browser.keep(_MODEL_SLOT, item[0], self._refuse)
        elif item.error is not None:
            self._browser.keep(_MODEL_SLOT, "", self._refuse)
            self._refuse()

    def _refuse(self) -> None:
        self._visit.tell(Notice(_TOO_LARGE))
