"""The app that each visitor gets."""

from collections.abc import Sequence

import panel as pn
import panel_material_ui as pmui

from explorer.pages.explore import Explore
from explorer.state.examples import EXAMPLES, Example
from explorer.state.jobs import WORKERS


def create_app(examples: Sequence[Example] = EXAMPLES) -> pmui.Page:
    warm_workers()
    pn.extension("filedropper")
    document = pn.state.curdoc
    assert document is not None
    explore = Explore(document, examples)
    pn.state.onload(explore.run)
    pn.state.on_session_destroyed(lambda context: explore.visit.close())
    return explore.page


def warm_workers() -> None:
    """One for a run, and one for its exact value."""
    WORKERS.warm(2)
