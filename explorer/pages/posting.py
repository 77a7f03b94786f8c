"""Calling into a visitor's page from another thread."""

from collections.abc import Callable
from functools import partial

from bokeh.document import Document
from tornado.ioloop import IOLoop

from explorer.session.jobs import Post


def post_to(document: Document) -> Post:
    """A function that has the server make a call for that page, unless the page is gone.

    Only the server's own thread hands the call to the document. From another thread it could be
    lost among the events that the page is holding back, and the page would wait for ever.
    """
    add = partial(_add, document)
    served = document.session_context is not None
    return partial(IOLoop.current().add_callback, add) if served else add


def _add(document: Document, call: Callable[[], None]) -> None:
    """Bokeh destroys a document before it tells the page, so a job may still deliver after that.
    The error's traceback would keep the whole page in memory.
    """
    try:
        document.add_next_tick_callback(call)
    except AttributeError:
        if document.session_context is not None:
            raise
