"""Once a visitor has left, nothing of their page stays in the server."""

import asyncio
import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakSet

import panel as pn
import pytest
from bokeh.document import Document
from bokeh.models import Plot
from panel.custom import JSComponent

from benchmarks.classroom_visitor import Visitor
from explorer.pages.app import create_app
from explorer.pages.posting import post_to
from explorer.pages.shell import Shell
from explorer.session.run import Run
from explorer.session.session import Session
from tests.explorer.servers import PATIENCE_SECONDS

pytestmark = pytest.mark.slow

KINDS = (Shell, Session, Run, Plot, JSComponent)


def instances() -> WeakSet[Any]:
    return WeakSet(thing for thing in gc.get_objects() if issubclass(type(thing), KINDS))


def tour(page: WeakSet[Any], done: asyncio.Event) -> None:
    (shell,) = (thing for thing in page if isinstance(thing, Shell))

    def open_all() -> None:
        for name in shell.names:
            shell.open(name)
            shell.open_settings()
        done.set()

    shell.document.add_next_tick_callback(open_all)


async def visit_and_leave(left: list[WeakSet[Any]]) -> None:
    server = pn.serve(
        lambda: create_app(),
        address="127.0.0.1",
        show=False,
        verbose=False,
        start=False,
        check_unused_sessions_milliseconds=100,
        unused_session_lifetime_milliseconds=1000 * PATIENCE_SECONDS,
    )
    server.start()
    try:
        before = instances()
        await (visitor := Visitor()).open(f"http://localhost:{server.port}/")
        await visitor.command(advance=1)
        tour(instances() - before, toured := asyncio.Event())
        await toured.wait()
        left.append(page := instances() - before)
        assert all(any(isinstance(thing, kind) for thing in page) for kind in KINDS)
        await visitor.leave()
        # A short lifetime would also end the session before its socket opens, on a busy machine.
        server.get_sessions()[0].request_expiration()
        # A cancelled job's thread lets go a moment after the session does.
        while page:
            await asyncio.sleep(0.3)
            if not server.get_sessions():
                gc.collect()
    finally:
        server.stop()


def test_a_destroyed_session_frees_every_page_and_run(caplog: pytest.LogCaptureFixture) -> None:
    # A captured record of an event would hold the page.
    caplog.set_level("WARNING", "panel")
    left: list[WeakSet[Any]] = []
    # Playwright may have an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        ending = thread.submit(
            asyncio.run, asyncio.wait_for(visit_and_leave(left), PATIENCE_SECONDS)
        )
    assert [list(page) for page in left] == [[]]
    ending.result()


def test_a_job_may_deliver_after_its_page_is_destroyed() -> None:
    post = post_to(document := Document())
    post(print)
    assert len(document.session_callbacks) == 1
    document.on_change(listener := lambda event: None)
    document.destroy(listener)
    with pytest.raises(AttributeError):
        document.add_next_tick_callback(print)
    post(print)


def test_a_jobs_thread_leaves_the_document_to_the_server() -> None:
    async def post_from_thread() -> tuple[int, int]:
        document = Document()
        document._session_context = lambda: object()  # type: ignore[assignment]
        thread = threading.Thread(target=post_to(document), args=[print])
        thread.start()
        thread.join()
        at_once = len(document.session_callbacks)
        await asyncio.sleep(0)
        return at_once, len(document.session_callbacks)

    assert asyncio.run(post_from_thread()) == (0, 1)
