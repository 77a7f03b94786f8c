"""A visit without a page."""

from collections.abc import Callable
from queue import SimpleQueue

from explorer.state.request import Request
from explorer.state.visit import Visit
from tests.explorer.servers import PATIENCE_SECONDS


class Visitor(Visit):
    """The test's thread stands in for the server's loop."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        super().__init__(self.calls.put)

    def wait_until(self, done: Callable[[], object]) -> None:
        while not done():
            self.calls.get(timeout=PATIENCE_SECONDS)()

    def finish(self, request: Request) -> None:
        self.start(request)
        self.wait_until(lambda: self.stage is None and not self.computing)
        self.wait_until(lambda: self.run.exact is not None)
