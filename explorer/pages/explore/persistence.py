"""Keeps Explore's work across a reload: in the address, and the rest in the tab's storage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import panel as pn

from engine.errors import InputError
from engine.solving.solve import AUTO
from explorer.export.subjects import recorded
from explorer.pages.explore.form import RunForm
from explorer.pages.shell import Shell
from explorer.session.commands import Place
from explorer.session.examples import Example
from explorer.session.jobs import JobSlot
from explorer.session.link import (
    KEPT,
    MODEL_ID,
    Query,
    format_query,
    identified,
    is_whole,
    parse_query,
    read_link,
    write_link,
)
from explorer.session.request import Request
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.tab_storage import begun, compute_kept, from_kept

_SLOT = "explore"
_ELSEWHERE = (
    "This link holds only part of the work: the rest stayed in the tab that made it. "
    "To share all of it, save a run file from that tab's File menu."
)
_TOO_LARGE = "This work is too large for the browser to keep across a reload. Save it under File."
_NO_STEPS = "The steps are too many for the browser to keep, so a reload will compute them again."


class ExplorePersistence:
    """The tab's storage holds a line with each run's query, and then a line with their run file."""

    def __init__(
        self, shell: Shell, session: Session, examples: Sequence[Example], form: RunForm
    ) -> None:
        self._shell, self._browser, self._session = shell, shell.browser, session
        self._examples, self._form = examples, form
        self._page: str | None = None
        self._links: dict[Run, Query] = {}
        self._names: dict[Run, str] = {}
        # Each run that the slot holds, and whether with all its steps.
        self._stored: list[tuple[Run, bool]] = []
        self._packing = JobSlot(session.jobs, self._packed)
        self._browser.param.watch(lambda _: self._restore(), "loaded")
        session.watch(self._follow)
        # A plain address needs nothing from the browser, so the page can arrive with its run.
        self._begun = set(pn.state.session_args) <= {"theme"}
        if self._begun:
            form.run_example(examples[0])

    def _restore(self) -> None:
        query, session = dict(self._browser.arrived or {}), self._session
        page = query.pop("page", None)
        query.pop("theme", None)  # The shell has read it.
        compare = {key: query.pop(key) for key in list(query) if key.split(".")[0] == "compare"}
        lesson = {key: query.pop(key) for key in list(query) if key.split(".")[0] == "lesson"}
        page = page or ("lessons" if lesson else None)
        view = {"step": query.pop("step")} if "step" in query else {}
        parts = {"run": query, "step": view, "compare": compare, "lesson": lesson}
        for part, own in (parts | ({"page": {"page": page}} if page else {})).items():
            self._browser.write(part, own)
        link = read_link({k: v for k, v in (query | view).items() if k != "run"}, self._examples)
        *links, text = self._browser.kept.pop(_SLOT, "").split("\n")
        problems = list(link.problems)
        if (asked := format_query(query)) in links:
            source = None if link.kept else link.request.source
            place = Place(links.index(asked), link.step)
            session.runs.restore(text, source, place, self._auto_request(links[0], text))
        elif not query and self._begun:
            self._follow()
        elif not query:
            self._form.run_example(self._examples[0])
        else:
            ours = link.kept and any(_same_kept_model(query, parse_query(old)) for old in links)
            if ours:
                link = replace(link, request=replace(link.request, source=partial(from_kept, text)))
            elif link.kept:
                link = read_link({}, self._examples)
            if not is_whole(query | {"model": ""} if ours else query):
                problems.append(_ELSEWHERE)
            # At once, so that a link that is refused can be put right in the drawer.
            self._form.fill(link.origin, link.request)
            rank = int(query.get("run") == "2")  # Of `auto`, which alone gives two.
            session.runs.start(link.request, Place(rank, link.step))
        if page is not None and (page := page.capitalize()) not in self._shell.names:
            problems.append(f"The link names the page {page[:40]!r}, and there is none.")
            self._browser.write("page", {})
        elif page == "Lessons":
            self._shell.open(page)  # It has runs of its own, and need not wait for Explore's.
        else:
            self._page = page
        if problems:
            session.refuse(" ".join(problems))

    def _follow(self) -> None:
        session = self._session
        if session.cursor.run is not None and not session.runs.opening:
            if any(run.name != name for run, name in self._names.items()):
                self._links, self._stored = {}, []  # A plug-in of theirs has been replaced.
            self._names = {run: run.name for run in session.runs.all}
            self._links = {run: self._links.get(run) or self._link(run) for run in session.runs.all}
            self._browser.write("run", self._query(session.cursor.run))
            self._browser.write("step", {"step": str(session.runs.step_meant)})
            self._store()
        # Only now, since other pages start from Explore's run.
        if self._page is not None and session.runs.status is None and not session.runs.opening:
            page, self._page = self._page, None
            self._shell.open(page)

    def _link(self, run: Run) -> Query:
        """The query that asks for `run`. For a run of `auto`, it asks for `auto` again."""
        request, settings = self._session.runs.request, run.settings
        if run.interval and request is not None:
            settings = request.settings_for(run.model)
        return identified(write_link(run.subject, settings, self._examples), run.model, settings)

    def _auto_request(self, first_link: str, text: str) -> Request | None:
        """The request that gave the stored runs, if it was for `auto`. Their own settings do not
        show that.
        """
        link = read_link(parse_query(first_link), self._examples)
        if link.request.settings.strategy != AUTO:
            return None
        return replace(link.request, source=partial(from_kept, text)) if link.kept else link.request

    def _query(self, run: Run) -> Query:
        """The run's link, with the key `run` if its steps are in the tab's storage."""
        runs = self._session.runs.all
        return self._links[run] | ({"run": str(runs.index(run) + 1)} if self._needed() else {})

    def _needed(self) -> bool:
        """Whether the tab's storage is needed, since the address cannot restore the runs."""
        session = self._session
        request, first = session.runs.request, session.runs.all[0]
        return (
            len(session.runs.all) > 1
            or not is_whole(self._links[first])
            or request is None
            or request.settings.strategy != first.settings.strategy
            or first.settings.time is not None
        )

    def _store(self) -> None:
        session = self._session
        at_rest = not (session.runs.computing or session.runs.paused)
        wanted = (
            [(run, run.finished or at_rest) for run in session.runs.all] if self._needed() else []
        )
        if wanted == self._stored and not self._packing.interrupted:
            return
        self._packing.cancel()
        self._stored = wanted
        if not wanted:
            self._browser.keep(_SLOT, "")
            return
        try:
            runs = recorded(session.runs.all)
        except InputError as error:
            self._refuse(str(error))
            return
        traces = {
            name: trace if whole else begun(trace)
            for (name, trace), (_, whole) in zip(runs.traces.items(), wanted, strict=True)
        }
        links = [format_query(self._query(run)) for run in session.runs.all]
        work = partial(compute_kept, replace(runs, traces=traces))
        self._packing.submit(work, partial(self._take, links), survives_pause=True)

    def _take(self, links: list[str], packed: tuple[str, bool]) -> None:
        text, whole = packed
        self._browser.keep(_SLOT, "\n".join([*links, text]), self._refuse)
        if not whole:
            self._session.tell(_NO_STEPS)

    def _packed(self, error: str | None) -> None:
        if error is not None:
            self._browser.keep(_SLOT, "")
            self._refuse(error)

    def _refuse(self, why: str = "") -> None:
        self._session.tell(f"{_TOO_LARGE} {why}".strip())


def _same_kept_model(query: Query, other: Query) -> bool:
    return other.get("model") == KEPT and query.get(MODEL_ID) == other.get(MODEL_ID)
