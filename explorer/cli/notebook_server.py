"""The server behind a notebook's `explore`. `notebook_client` starts it and talks to it.

Models and code reach it only through its standard input, and it ends when that closes.
"""

import os
import pickle
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from tornado.ioloop import IOLoop

from engine.errors import InputError
from engine.runfile.contents import same_model
from engine.sizes import DEFAULT_MEMORY
from explorer.cli.notebook_client import Call
from explorer.cli.serve import app_server, run_server
from explorer.pages.app import create_app
from explorer.session.compute import WORKERS
from explorer.session.examples import EXAMPLES, Example
from explorer.session.link import example_query, format_query
from explorer.session.request import Request
from explorer.session.reruns import MOST_EARLIER, KeptRun, NotebookExample
from explorer.session.sources import given
from explorer.workers.limits import LIMITS
from explorer.workers.plugins import OFFERED

MOST_CALLS = 20


@dataclass(eq=False)
class _Entry:
    """A call, under a `title` of its own. `before` are the earlier ones with the same model."""

    title: str
    call: Call
    before: list["_Entry"]
    run: KeptRun | None = None

    def keep(self, run: KeptRun) -> None:
        self.run = run

    def example(self) -> NotebookExample:
        settings = OFFERED.pinned(self.call.settings, self.call.code)
        runs = {kept.settings: kept for entry in self.before if (kept := entry.run)}
        runs.pop(settings, None)
        request = Request(partial(given, self.call.subject), settings)
        about, earlier = "A model from the notebook.", [*runs.values()][:MOST_EARLIER]
        return NotebookExample(self.title, about, request, earlier=earlier, keep=self.keep)


class Calls:
    """The notebook's latest calls. Each is an example, so that its page's address names it."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._count = 0

    def examples(self) -> list[Example]:
        return [*(entry.example() for entry in self._entries), *EXAMPLES]

    def add(self, call: Call) -> str:
        """The query of its page."""
        if (edit := OFFERED.update(call.code.sources.values())).changed:
            OFFERED.announce(edit)
        # It is the notebook's own machine, where `solve` would get this memory too.
        LIMITS.set(max(LIMITS.tables, call.settings.memory or DEFAULT_MEMORY))
        before = [e for e in self._entries if same_model(e.call.subject.model, call.subject.model)]
        self._count += 1
        entry = _Entry(f"{call.subject.title}, call {self._count}", call, before)
        self._entries = [entry, *self._entries[: MOST_CALLS - 1]]
        for kept in self._entries:
            kept.before = [earlier for earlier in kept.before if earlier in self._entries]
        return format_query(example_query(entry.title))


def main(port: int) -> None:
    # Whatever is printed from here on must not land among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls = Calls()
    try:
        server, origins = app_server(lambda: create_app(calls.examples()), "127.0.0.1", port)
    except InputError as error:
        _answer(answers, error)
        return
    _answer(answers, origins.url)
    WORKERS.warm(1)
    listen = partial(_listen, calls, server.io_loop, answers)
    threading.Thread(target=listen, daemon=True).start()
    run_server(server)


def _listen(calls: Calls, loop: IOLoop, answers: BinaryIO) -> None:
    def add(call: Call, done: Future[str | Exception]) -> None:
        try:
            done.set_result(calls.add(call))
        except Exception as error:
            done.set_result(InputError(str(error)))

    try:
        with open(0, "rb", closefd=False) as requests:
            while requests.peek(1):
                loop.add_callback(add, pickle.load(requests), done := Future[str | Exception]())
                _answer(answers, done.result())
    finally:
        loop.add_callback(loop.stop)


def _answer(answers: BinaryIO, answer: str | Exception) -> None:
    pickle.dump(answer, answers)
    answers.flush()
