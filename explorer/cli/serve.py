"""`bucketscope serve`: the app on a server of its own."""

import argparse
import gc
import signal
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import panel as pn
from bokeh.server.server import Server
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.netutil import bind_sockets

from engine.errors import InputError
from engine.formats.files import File, Loaded, load_files
from engine.run.settings import Settings
from engine.runfile.files import runs_from_bytes
from engine.sizes import parse_size
from explorer.cli.idle_cleanup import clean_up_when_idle
from explorer.cli.origins import Origins
from explorer.cli.output import print_lines
from explorer.cli.plugin_files import CHECK_MILLISECONDS, PluginFiles
from explorer.pages.app import create_app, prepare
from explorer.session.examples import EXAMPLES, Example
from explorer.session.request import LECTURE, Request
from explorer.session.sources import Subject, from_loaded, given
from explorer.workers.limits import LIMITS

DEFAULT_PORT = 5006
_YOUNG_OBJECTS = 20_000


def serve(arguments: argparse.Namespace) -> None:
    """Serve until Ctrl-C, with the options that `launch` declares."""
    if arguments.memory is not None:
        LIMITS.set(parse_size(arguments.memory))
    plugins = PluginFiles(arguments.plugin)
    if (lessons := arguments.lessons) is not None and not lessons.is_dir():
        raise InputError(f"There is no folder {lessons} to take lessons from.")
    examples = EXAMPLES
    if arguments.model is not None:
        examples = (_example(arguments.model, arguments.evidence, arguments.dialect), *EXAMPLES)
    app = partial(create_app, examples, lessons)
    address = arguments.address.strip("[]")
    server, allowed = app_server(app, address, arguments.port, arguments.origin)
    prepare(examples)
    print_lines(f"Bucketscope is at {allowed.url} until you press Ctrl-C.")
    if not arguments.no_browser:
        server.io_loop.add_callback(webbrowser.open_new_tab, allowed.local_url)
    if arguments.plugin:
        check = partial(plugins.check, server.io_loop.add_callback)
        server.io_loop.add_callback(PeriodicCallback(check, CHECK_MILLISECONDS).start)
    run_server(server)


def app_server(
    app: Callable[[], pn.Column], address: str, port: int | None, origins: Sequence[str] = ()
) -> tuple[Server, Origins]:
    """A server that listens, and the pages that may connect to it. Port 0 is any free one."""
    port = _default_port(address) if port is None else _free_port(address, port)
    allowed = Origins(address, port, origins)
    allowed.enforce()
    server = pn.serve(
        lambda: app(),
        address=address,
        port=port,
        title="Bucketscope",
        show=False,
        start=False,
        verbose=False,
        check_unused_sessions_milliseconds=2000,
        # When a class arrives at once, a page may wait this long for its browser's next request.
        unused_session_lifetime_milliseconds=60_000,
    )
    assert isinstance(server, Server)
    signal.signal(signal.SIGTERM, partial(interrupt, server.io_loop))
    return server, allowed


def interrupt(loop: IOLoop, *_: object) -> None:
    """End as on Ctrl-C, which stops the workers and runs the exit handlers.

    Python drops an exception that is raised during a finalizer, so the loop raises another.
    """
    loop.add_callback(interrupt, loop)
    raise KeyboardInterrupt


def run_server(server: Server) -> None:
    # A full garbage collection stops every page. Imported objects stay, so it may skip them.
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    clean_up_when_idle(server)
    server.start()
    server.io_loop.start()


def _example(path: Path, evidence: Path | bool, dialect: str | None) -> Example:
    if path.suffix.lower() == ".run":
        file = File.read(path)
        runs = runs_from_bytes(file.data, file.name)
        request = Request(partial(given, Subject(runs.title, runs.model)))
        return Example(path.name, "The run file that the server was started with.", request, file)
    source = partial(from_loaded, path.name, _for_visitors(path, evidence, dialect))
    source()  # A model too large to draw is refused here, and not in the page.
    about = "The model that the server was started with."
    return Example(path.name, about, Request(source, replace(LECTURE, ibound=Settings.ibound)))


def _for_visitors(path: Path, evidence: Path | bool, dialect: str | None = None) -> Loaded:
    """The model, with notes that name its files but not the server's folders."""
    loaded = load_files(path, evidence, dialect=dialect)
    notes = tuple(note.replace(str(path), path.name) for note in loaded.notes)
    return Loaded(loaded.model, loaded.evidence_file and Path(loaded.evidence_file).name, notes)


def _default_port(address: str) -> int:
    with suppress(InputError):
        return _free_port(address, DEFAULT_PORT)
    return _free_port(address, 0)


def _free_port(address: str, port: int) -> int:
    """`port` if it can be listened on; for 0, one that the system picks."""
    if not 0 <= port < 2**16:
        raise InputError(f"Cannot listen on port {port}: ports go up to 65535.")
    try:
        probes = bind_sockets(port, address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on port {port} of {address}: {error}.") from None
    found = int(probes[0].getsockname()[1])
    for probe in probes:
        probe.close()
    return found
