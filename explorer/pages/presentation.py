"""Explore as a page of the shell, with fewer and larger views while presenting."""

from functools import cached_property

import panel as pn

from explorer.pages.explore import Explore
from explorer.pages.presentation_stage import Stage, page_column
from explorer.pages.shell import Shell
from explorer.views.transport import Transport

_VIEWS = (("model", "join graph", "candidates"), ("bounds",))


class Presentable:
    """A run that leaving cut short starts again on return."""

    def __init__(self, shell: Shell, explore: Explore) -> None:
        self._shell, self.explore = shell, explore
        self.settings = explore.settings
        self._unfinished = True
        explore.visit.listeners.append(self._show_large)

    @property
    def header(self) -> list[pn.viewable.Viewable]:
        return [] if self._shell.presenting else list(self.explore.header)

    @property
    def main(self) -> pn.viewable.Viewable:
        return self._large[2] if self._shell.presenting else self.explore.main

    def enter(self) -> None:
        if self._unfinished:
            pn.state.onload(self.explore.run)
        else:
            self.explore.visit.changed()  # The debugger takes up its measuring.

    def leave(self) -> None:
        visit, run = self.explore.visit, self.explore.visit.run
        solving = run is not None and run.exact is None and run.no_exact is None
        self._unfinished = visit.stage is not None or visit.computing or solving
        visit.close()

    def show(self) -> None:
        self.explore.show()
        self._show_large()

    @cached_property
    def _large(self) -> tuple[Transport, Stage, pn.Column]:
        visit = self.explore.visit
        transport = Transport(visit)
        stage = Stage("large", self._shell, visit.select, visit.seek)
        stage.arrange(_VIEWS)
        return transport, stage, page_column(transport, stage.layout)

    def _show_large(self) -> None:
        if self._shell.presenting:
            transport, stage, _ = self._large
            with pn.io.hold(self._shell.document):
                transport.refresh()
                if (frame := self.explore.visit.frame) is not None:
                    stage.show(frame)
