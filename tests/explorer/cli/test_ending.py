"""A server that is asked to end does so, whatever it was doing."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from tornado.ioloop import IOLoop

from explorer.cli.serve import interrupt
from tests.explorer.servers import PATIENCE_SECONDS


def test_a_signal_that_arrives_during_a_finalizer_is_not_lost():
    def serve():
        with closing(IOLoop(make_current=False)) as loop:
            with suppress(KeyboardInterrupt):
                interrupt(loop)
            loop.call_later(PATIENCE_SECONDS, loop.stop)
            loop.start()

    # Playwright may have an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        assert isinstance(thread.submit(serve).exception(), KeyboardInterrupt)
