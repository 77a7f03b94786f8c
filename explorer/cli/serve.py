"""`bucketscope serve`: the app on a server of its own."""

import gc
import re
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import panel as pn

from engine.errors import InputError
from engine.formats.files import File, Loaded, load_files
from engine.run.settings import Settings
from engine.runfile.files import runs_from_bytes
from explorer.cli.resting import rest_when_empty
from explorer.pages.app import create_app, prepare
from explorer.pages.tuning import tune_bokeh
from explorer.state.examples import EXAMPLES, Example
from explorer.state.request import LECTURE, Request
from explorer.state.sources import Subject, from_loaded, given

DEFAULT_PORT = 5006
_EVERY_INTERFACE = "0.0.0.0"
_YOUNG_OBJECTS = 20_000
_HOST = re.compile(r"[\w.-]+(:\d{1,5})?", re.ASCII)


def serve(
    model: Path | None,
    evidence: Path | bool,
    port: int | None,
    address: str,
    open_browser: bool,
    origins: Sequence[str] = (),
    lessons: Path | None = None,
) -> None:
    """Serve until Ctrl-C. With no `port`, take the default one, or a free one if it is taken."""
    if lessons is not None and not lessons.is_dir():
        raise InputError(f"There is no folder {lessons} to take lessons from.")
    examples = EXAMPLES if model is None else (_example(model, evidence), *EXAMPLES)
    port = _default_port(address) if port is None else _free_port(address, port)
    hosts = allowed_origins(address, port, origins)
    tune_bokeh()
    server = pn.serve(
        lambda: create_app(examples, lessons),
        address=address,
        port=port,
        websocket_origin=hosts,
        title="Bucketscope",
        show=open_browser,
        start=False,
        verbose=False,
        check_unused_sessions_milliseconds=2000,
        # When a class arrives at once, a page may wait this long for its browser's next request.
        unused_session_lifetime_milliseconds=60_000,
    )
    prepare(examples)
    # A full collection stops every page. What is imported stays, so it need not be looked at.
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    # Asked to end, it ends as on Ctrl-C, which stops the workers and runs the exit handlers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    host = socket.gethostname() if address == _EVERY_INTERFACE else address
    print(f"Bucketscope is at http://{host}:{port}/ until you press Ctrl-C.", flush=True)
    rest_when_empty(server)
    server.start()
    server.io_loop.start()


def allowed_origins(address: str, port: int, origins: Sequence[str]) -> list[str]:
    """The hosts whose pages may connect. On every interface with no `origins`, any on our port."""
    for origin in origins:
        if not _HOST.fullmatch(origin):
            raise InputError(f"An origin is a host or host:port, with no http://, not {origin!r}.")
    if address == _EVERY_INTERFACE and not origins:
        return [f"*:{port}"]
    hosts = ["localhost", "127.0.0.1", address, *(name for name in origins if ":" not in name)]
    # Bokeh takes a bare name for port 80, which is also how it reads a page on https.
    return [*(f"{host}:{port}" for host in hosts), *origins]


def _example(path: Path, evidence: Path | bool) -> Example:
    if path.suffix.lower() == ".run":
        file = File.read(path)
        runs = runs_from_bytes(file.data, file.name)
        request = Request(partial(given, Subject(runs.title, runs.model)))
        return Example(path.name, "The run file that the server was started with.", request, file)
    source = partial(from_loaded, path.name, _for_visitors(path, evidence))
    source()  # A model too large to draw is refused here, and not in the page.
    about = "The model that the server was started with."
    return Example(path.name, about, Request(source, replace(LECTURE, ibound=Settings.ibound)))


def _for_visitors(path: Path, evidence: Path | bool) -> Loaded:
    """With the files' names but not their folders, which are no visitor's business."""
    loaded = load_files(path, evidence)
    notes = tuple(note.replace(str(path), path.name) for note in loaded.notes)
    return Loaded(loaded.model, loaded.evidence_file and Path(loaded.evidence_file).name, notes)


def _default_port(address: str) -> int:
    with suppress(InputError):
        return _free_port(address, DEFAULT_PORT)
    return _free_port(address, 0)


def _free_port(address: str, port: int) -> int:
    """`port` if it can be listened on; for 0, one that the system picks."""
    try:
        with socket.create_server((address, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port} of {address}: {error}.") from None
