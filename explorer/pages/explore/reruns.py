"""Running again after a plug-in's edit, and setting the new run beside the earlier ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

from engine.strategies.plugins import Key
from engine.strategies.shipping import PluginCode
from explorer.session.examples import Example
from explorer.session.jobs import Post
from explorer.session.link import Query, example_query
from explorer.session.request import Request
from explorer.session.reruns import (
    MOST_EARLIER,
    KeptRun,
    NotebookExample,
    change_text,
    first_change,
    is_good,
    name_beside,
)
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.sources import given
from explorer.workers.plugins import OFFERED, PluginEdit, latest

_LAST_GOOD = "The last good run is on show."
_LAST_LOADED = "The last version that loaded is still in use."


@dataclass
class _Rerun:
    """`run` answers `request` once it has begun. `step` was on show in the first of `earlier`."""

    request: Request
    earlier: list[Run]
    step: int
    cause: str = ""
    example: NotebookExample | None = None
    run: Run | None = None
    told: bool = False


class Reruns:
    """For one page. `post` queues a call in its document, and `asked` gives its first query."""

    def __init__(
        self,
        session: Session,
        post: Post,
        examples: Sequence[Example] = (),
        asked: Callable[[], Query | None] = dict,
    ) -> None:
        self._session, self._asked = session, asked
        self._examples = [each for each in examples if isinstance(each, NotebookExample)]
        # The plug-ins that each run's settings refer to.
        self._code: WeakKeyDictionary[Run, PluginCode] = WeakKeyDictionary()
        self._rerun: _Rerun | None = None
        self._root: Run | None = None
        self._following = False
        # The edits since the page was left, or None while it is open.
        self._missed: list[PluginEdit] | None = None
        session.watch(self._follow)
        self._watching = OFFERED.watch(self._take, post)

    def leave(self) -> None:
        """Run nothing again until `enter`."""
        self._missed = self._missed or []

    def enter(self) -> None:
        missed, self._missed = self._missed, None
        if missed:
            changed = frozenset[Key]().union(*(edit.changed for edit in missed))
            self._take(replace(missed[-1], changed=changed))

    def _take(self, edit: PluginEdit) -> None:
        session, runs = self._session, self._session.runs
        if self._missed is not None:
            self._missed.append(edit)
            return
        with session.changing():
            self._pin()
            if edit.file is None:
                return
            if runs.all:
                root = runs.all[0]
                request = runs.request or Request(partial(given, root.subject), root.settings)
                request = replace(request, settings=latest(request.settings))
                if edit.touches(request.settings):
                    earlier = [run for run in runs.all if is_good(run)][:MOST_EARLIER]
                    cause = f"{edit.file} is reloaded."
                    self._rerun = _Rerun(request, earlier, session.cursor.index, cause)
                    runs.start(request, exact=root.exact)
                    return
            if edit.error is None:
                session.tell(f"{edit.file} is reloaded.")
            else:
                session.refuse(_followed(edit.error, _LAST_LOADED))

    def _follow(self) -> None:
        runs = self._session.runs
        if self._following:
            return
        self._following = True
        try:
            if not (runs.all or self._fall_back()):
                return
            self._pin()
            if runs.all[0] is not self._root:
                self._root = runs.all[0]
                self._begin(self._root)
            if (rerun := self._rerun) and not rerun.told and (run := rerun.run) is self._root:
                assert run is not None
                if run not in runs.computing and (run.finished or run.failure):
                    rerun.told = True
                    self._end(rerun, run)
        finally:
            self._following = False

    def _fall_back(self) -> bool:
        """Show the earlier runs of a notebook's call that failed before its first step."""
        session, notice = self._session, self._session.notice
        if session.runs.waiting or notice is None or not notice.is_error:
            return False
        for example in self._examples:
            if example.earlier and example_query(example.title) == self._asked():
                earlier = [kept.run() for kept in example.earlier]
                with session.changing():
                    session.runs.add(earlier)
                    session.cursor.show(earlier[0], earlier[0].opening)
                    session.refuse(_followed(notice.text, _LAST_GOOD))
                return True
        return False

    def _pin(self) -> None:
        """Rename the runs whose code has been replaced."""
        for run in self._session.runs.all:
            then = self._code.get(run) or (run.job.plugins if run.job else OFFERED.code)
            self._code[run] = OFFERED.code
            if (now := OFFERED.pinned(run.settings, then)) != run.settings:
                run.rename(now, run.name.replace(run.settings.strategy, now.strategy, 1))

    def _begin(self, run: Run) -> None:
        session, request = self._session, self._session.runs.request
        if self._rerun is None or self._rerun.request is not request:
            self._rerun = None
            for example in self._examples:
                if request is not None and example.request == request:
                    earlier = [kept.run() for kept in example.earlier]
                    step = earlier[0].opening if earlier else 0
                    self._rerun = _Rerun(request, earlier, step, example=example)
        if self._rerun is not None and self._rerun.cause:
            session.tell(None)  # The model's notes were shown with its first run.
        if OFFERED.errors:
            session.refuse(_followed(*OFFERED.errors.values(), _LAST_LOADED))
        if (rerun := self._rerun) is None:
            return
        rerun.run, rerun.told = run, False
        if rerun.earlier:
            for old in rerun.earlier:
                old.name = name_beside(old.settings, run.settings)
            with session.changing():
                session.runs.add(rerun.earlier)
                session.cursor.show(run, target=partial(first_change, rerun.earlier[0], rerun.step))

    def _end(self, rerun: _Rerun, run: Run) -> None:
        session = self._session
        if rerun.example is not None and is_good(run):
            rerun.example.keep(KeptRun.of(run, self._code[run]))
        if run.failure is not None:
            if rerun.earlier:
                with session.changing():
                    session.cursor.show(rerun.earlier[0], rerun.step)
                    session.refuse(_followed(run.failure, _LAST_GOOD))
        elif rerun.earlier:
            session.mention(f"{rerun.cause} {change_text(rerun.earlier[0], run)}".strip())
        elif rerun.cause:
            session.mention(rerun.cause)


def _followed(*sentences: str) -> str:
    return " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences)
