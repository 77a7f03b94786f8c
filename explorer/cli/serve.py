"""`bucketscope serve`: the app on a server of its own."""

import socket
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import panel as pn

from engine.errors import InputError
from engine.formats.files import load_files
from engine.run.settings import Settings
from explorer.pages.app import create_app, warm_workers
from explorer.state.examples import EXAMPLES, Example
from explorer.state.request import LECTURE, Request
from explorer.state.sources import from_loaded

DEFAULT_PORT = 5006
_EVERY_INTERFACE = "0.0.0.0"


def serve(
    model: Path | None, evidence: Path | bool, port: int | None, address: str, open_browser: bool
) -> None:
    """Serve until Ctrl-C. With no `port`, take the default one, or a free one if it is taken."""
    examples = EXAMPLES if model is None else (_example(model, evidence), *EXAMPLES)
    port = _default_port(address) if port is None else _free_port(address, port)
    hosts = ["*"] if address == _EVERY_INTERFACE else ["localhost", "127.0.0.1", address]
    server = pn.serve(
        lambda: create_app(examples),
        address=address,
        port=port,
        websocket_origin=[f"{host}:{port}" for host in hosts],
        title="Bucketscope",
        show=open_browser,
        start=False,
        verbose=False,
        check_unused_sessions_milliseconds=2000,
    )
    warm_workers()
    host = "localhost" if address == _EVERY_INTERFACE else address
    print(f"Bucketscope is at http://{host}:{port}/ until you press Ctrl-C.", flush=True)
    server.start()
    server.io_loop.start()


def _example(path: Path, evidence: Path | bool) -> Example:
    source = partial(from_loaded, path.name, load_files(path, evidence))
    source()  # A model too large to draw is refused here, and not in the page.
    about = "The model that the server was started with."
    return Example(path.name, about, Request(source, replace(LECTURE, ibound=Settings.ibound)))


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
