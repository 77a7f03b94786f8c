"""Compare's menu of figures: the bounds of all its runs, for a paper or a slide."""

from dataclasses import replace
from functools import partial

from engine.errors import InputError
from engine.run.trace import Trace
from explorer.export.outputs import RUNS_FIGURE, FigureOptions, compute_download
from explorer.export.runs_figure import MEASURES
from explorer.export.subjects import recorded
from explorer.pages.compare.state import LETTERS, ComparisonState, VariantResult
from explorer.pages.shell import Shell
from explorer.session.jobs import JobSlot
from explorer.session.session import Session
from explorer.widgets.file_menu import FileMenu


def in_cpu_time(outcome: VariantResult) -> Trace:
    """The run with the seconds that Compare's table and plots show."""
    run = outcome.run
    assert run is not None
    timed = zip(run.trace, outcome.seconds, strict=True)
    return Trace(run.model, run.settings, (replace(step, seconds=at) for step, at in timed))


class Figures:
    def __init__(self, shell: Shell, state: ComparisonState, session: Session) -> None:
        self._shell, self._state, self._session = shell, state, session
        self._job = JobSlot(session.jobs, self._ended)
        figures = {"The bounds of all runs, against": MEASURES}
        self.menu = FileMenu(figures, self._download, session.refuse)

    def _download(self, extension: str, against: str) -> None:
        with self._session.acting():
            state = self._state
            variants = state.comparison.variants if state.comparison else ()
            done = {
                f"{letter}: {variant.name}": outcome
                for letter, variant, outcome in zip(LETTERS, variants, state.outcomes, strict=False)
                if outcome.run and outcome.finished
            }
            if not done or not all(outcome.finished or outcome.error for outcome in state.outcomes):
                raise InputError("The figure can be made once the runs have ended.")
            if self._job.busy:
                raise InputError("The last figure is still being prepared.")
            runs = recorded([outcome.run for outcome in done.values() if outcome.run])
            runs = replace(runs, traces={name: in_cpu_time(each) for name, each in done.items()})
            options = FigureOptions(RUNS_FIGURE, None, self._shell.dark, against, cpu_time=True)
            work = partial(compute_download, runs, extension, options)
            self._job.submit(work, lambda made: self.menu.send(*made), survives_pause=True)
            self.menu.busy = True

    def _ended(self, error: str | None) -> None:
        self.menu.busy = False
        if error is not None:
            self._session.refuse(error)
