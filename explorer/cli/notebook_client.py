"""A notebook's end of its live explorer, whose server is a process of its own.

So a busy cell freezes no page, and the app's settings of Panel never touch the notebook's.
"""

import atexit
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

from engine.errors import InputError
from engine.run.settings import Settings
from engine.strategies.shipping import PluginCode
from explorer.session.sources import Subject

_START = "from explorer.cli.notebook_server import main; main({})"
_ENDING_SECONDS = 5


class Call(NamedTuple):
    subject: Subject
    settings: Settings
    code: PluginCode


class NotebookServer:
    """It is started when first needed, and again if it has ended or another port is asked for."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._url = ""
        atexit.register(self.close)

    def open(self, call: Call, port: int | None) -> str:
        """The address of a page with that run."""
        ended = self._process is None or self._process.poll() is not None
        try:
            if ended or (port and not self._url.endswith(f":{port}/")):
                self._start(port or 0)
            assert self._process is not None and self._process.stdin is not None
            self._process.stdin.write(pickle.dumps(call))
            self._process.stdin.flush()
            return f"{self._url}?{self._receive()}"
        except (EOFError, OSError):
            self.close()
            raise InputError("The explorer's server has ended. Call `explore` again.") from None
        except KeyboardInterrupt:
            # Its answer would otherwise be taken for that of the next call.
            self.close()
            raise

    def close(self) -> None:
        if (process := self._process) is not None:
            self._process = None
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_ENDING_SECONDS)
            process.kill()
            process.wait()

    def _start(self, port: int) -> None:
        self.close()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START.format(port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Interrupting the kernel signals its whole group of processes.
            start_new_session=True,
        )
        try:
            self._url = self._receive()
        except InputError:
            self.close()
            raise

    def _receive(self) -> str:
        assert self._process is not None and self._process.stdout is not None
        if isinstance(answer := pickle.load(self._process.stdout), Exception):
            raise answer
        return str(answer)
