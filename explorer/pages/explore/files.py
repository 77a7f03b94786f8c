"""What the File menu does for a session. The slow parts run in the pool."""

from functools import partial
from typing import NamedTuple

from engine.errors import InputError
from explorer.export.figures import FIGURES
from explorer.export.outputs import MODEL_FILES, RUNS_FIGURE, FigureOptions, compute_download
from explorer.export.subjects import recorded
from explorer.pages.shell import Shell
from explorer.session.jobs import JobSlot
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.tab_storage import outline
from explorer.widgets.file_menu import FileMenu

_NOT_MADE = "Nothing was downloaded, since your last change was not made."


class _PendingDownload(NamedTuple):
    """A download that waits for a requested run. `replaced` was on show when it was asked for."""

    extension: str
    figure: str
    replaced: Run | None


class Files:
    """Prepares one download at a time. If a run has been requested, the download waits for it."""

    def __init__(self, shell: Shell, session: Session) -> None:
        self._shell, self._session = shell, session
        self._job = JobSlot(session.jobs, self._ended)
        self._pending: _PendingDownload | None = None
        figures = {"Figures of this step": FIGURES, "The bounds of all runs": [RUNS_FIGURE]}
        self.menu = FileMenu(figures, self.download, session.refuse, session.runs.open_file)
        session.watch(self._follow)

    def download(self, extension: str, figure: str = "") -> None:
        session = self._session
        if self._busy:
            session.tell("The last download is still being prepared.")
        elif session.runs.status is not None:
            self._pending = _PendingDownload(extension, figure, session.cursor.run)
            session.notify()
        else:
            self._prepare(extension, figure)

    def _prepare(self, extension: str, figure: str) -> None:
        session = self._session
        if session.cursor.run is None:
            session.tell("There is no run.")
            return
        of_step = figure not in ("", RUNS_FIGURE)
        try:
            runs = recorded([session.cursor.run] if of_step else session.runs.all)
        except InputError as error:
            session.refuse(str(error))
            return
        if extension in MODEL_FILES:
            runs = outline(runs)
        elif session.runs.computing and not of_step:
            session.tell("The run is still growing, so the file holds the steps so far.")
        shown = FigureOptions(figure, session.cursor.index if of_step else None, self._shell.dark)
        work = partial(compute_download, runs, extension, shown if figure else FigureOptions())
        self._job.submit(work, lambda made: self.menu.send(*made), survives_pause=True)
        session.notify()

    @property
    def _busy(self) -> bool:
        return self._job.busy or self._pending is not None

    def _ended(self, error: str | None) -> None:
        if error is not None:
            self._session.refuse(error)

    def _follow(self) -> None:
        session, pending = self._session, self._pending
        if pending is not None and not session.runs.waiting:
            if session.cursor.run is pending.replaced:
                self._pending, why = None, session.notice.text if session.notice else ""
                session.refuse(f"{why} {_NOT_MADE}".strip())
            elif pending.extension in MODEL_FILES or not session.runs.computing:
                self._pending = None
                self._prepare(pending.extension, pending.figure)
        self.menu.busy = self._busy
        self.menu.maximises = any(run.settings.maximises for run in session.runs.all)
