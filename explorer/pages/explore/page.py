"""The Explore page: one run, step by step."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property

import panel as pn

from explorer.pages.cards import bar_readout, page_column
from explorer.pages.dashboard import Dashboard
from explorer.pages.explore.debugger import Debugger
from explorer.pages.explore.files import Files
from explorer.pages.explore.form import RunForm
from explorer.pages.explore.live import LiveAuto
from explorer.pages.explore.persistence import ExplorePersistence
from explorer.pages.explore.reruns import Reruns
from explorer.pages.posting import post_to
from explorer.pages.shell import Shell
from explorer.session.examples import Example
from explorer.session.session import Session
from explorer.views.readout import live_readout_html, readout_html
from explorer.views.registry import present_rows
from explorer.widgets.playback import Playback


class Explore:
    """One visitor's page. It opens on what the address asks for, or the first of `examples`."""

    def __init__(self, shell: Shell, examples: Sequence[Example]) -> None:
        self._shell = shell
        self.session = session = Session(post_to(shell.document))
        self._reruns = Reruns(
            session, post_to(shell.document), examples, lambda: shell.browser.arrived
        )
        self.debugger = debugger = Debugger(session)
        self._dashboard = Dashboard("", shell, debugger.select, session.cursor.seek, debugger.act)
        self._dashboard.arrange()
        self._playback, self._readout = Playback(session), bar_readout()
        self.files, form = Files(shell, session), RunForm(session, examples)
        self.settings = [form.layout]
        self.main = page_column(self._playback, self._dashboard.layout)
        debugger.watch(self.show)
        ExplorePersistence(shell, session, examples, form)
        shell.browser.param.watch(lambda _: self.show(), "loaded")
        self._playback.refresh()

    @property
    def header(self) -> list[pn.viewable.Viewable]:
        return [] if self._shell.presenting else [self._readout, self.files.menu]

    def enter(self) -> None:
        """A run that leaving cut short starts again."""
        self.session.runs.resume()
        self._reruns.enter()

    def leave(self) -> None:
        self._reruns.leave()
        if self._shell.opened != "Build":  # It shows the same run.
            self.session.pause()

    def show(self) -> None:
        if self._shell.loading:
            return
        presenting = self._shell.presenting
        dashboard = self._large if presenting else self._dashboard
        with pn.io.hold(self._shell.document):
            layout = dashboard.layout
            if (live := self.session.runs.live) is not None:
                self._live.show(live, self._shell.palette)
                layout, self._readout.html = self._live.layout, live_readout_html(live)
            elif frame := self.session.cursor.frame if presenting else self.debugger.frame:
                # The first frame adds glyphs, and Bokeh would index the whole page after each one.
                with nullcontext() if self._readout.html else self._shell.document.models.freeze():
                    dashboard.show(frame)
                self._readout.html = readout_html(frame)
            self._playback.refresh()
            if self.main[-1] is not layout:
                self.main[-1] = layout

    @cached_property
    def _live(self) -> LiveAuto:
        return LiveAuto()

    @cached_property
    def _large(self) -> Dashboard:
        """The fewer and larger views that are shown while presenting."""
        cursor = self.session.cursor
        dashboard = Dashboard("large", self._shell, cursor.select, cursor.seek)
        dashboard.arrange(present_rows())
        return dashboard
