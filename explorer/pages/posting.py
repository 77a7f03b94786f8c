"""Calling into a visitor's page from another thread."""

from collections.abc import Callable

from bokeh.document import Document

from explorer.session.jobs import Post


def post_to(document: Document) -> Post:
    """A function that has the server make a call for that page, unless the page is gone.

    Bokeh destroys a document before it tells the page, so a job may still deliver after that. The
    error would kill the job's worker, and its traceback would keep the whole page in memory.
    """

    def post(call: Callable[[], None]) -> None:
        try:
            document.add_next_tick_callback(call)
        except AttributeError:
            # Asking first would not do, since the server's thread may destroy it meanwhile.
            if document.session_context is not None:
                raise

    return post
