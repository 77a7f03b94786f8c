"""The app in a process of its own, on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Only a hang reaches this. A first start compiles the kernels, perhaps on a loaded machine.
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Server:
    url: str
    log: Path
    pid: int


@contextmanager
def serving(
    arguments: list[str], log: Path, path: str = "", address: str = "127.0.0.1", port: int = 0
) -> Iterator[Server]:
    """Run `python -m *arguments` on `port` or a free one, until the block ends."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", *arguments, "--address", address, "--port", str(port)]
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        # Both launchers print their address once they listen.
        while f":{port}/" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield Server(f"http://localhost:{port}/{path}", log, process.pid)
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
