"""The app that each visitor gets."""

from collections.abc import Sequence

import panel as pn
import panel_material_ui as pmui

from explorer.pages.explore import Explore
from explorer.pages.presentation import Presentable
from explorer.pages.shell import Shell
from explorer.state.examples import EXAMPLES, Example
from explorer.state.jobs import WORKERS


def create_app(examples: Sequence[Example] = EXAMPLES) -> pmui.Page:
    warm_workers()
    pn.extension("filedropper")
    document = pn.state.curdoc
    assert document is not None
    shell = Shell(document)
    explore = Explore(shell, examples)
    shell.add("Explore", lambda: Presentable(shell, explore))
    shell.open("Explore")
    pn.state.on_session_destroyed(lambda context: shell.close())
    return shell.page


def warm_workers() -> None:
    """One for a run, and one for its exact value."""
    WORKERS.warm(2)
