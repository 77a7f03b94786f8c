"""The Lab page: two settings on many models."""

import io
from functools import partial

import panel as pn
import panel_material_ui as pmui

from engine.errors import InputError
from engine.studies.build import PAIR
from engine.studies.rows import Row
from engine.studies.spreadsheet import format_csv
from engine.studies.study import Study
from explorer.pages.cards import card, page_column, share
from explorer.pages.forms import fields
from explorer.pages.lab.form import PairForm
from explorer.pages.lab.results import Results
from explorer.pages.lab.state import Experiment
from explorer.pages.lab.studies import opening_studies, runs_of, sized
from explorer.pages.lab.text import STYLE, controls_html, entries_html, question_html
from explorer.pages.posting import post_to
from explorer.pages.shell import Shell
from explorer.session.session import Session
from explorer.widgets.markup import Markup, notice_html

_CHANGED = (
    "The seed or the settings have changed since these results, which the heading describes. "
    "Press Run to start again with the new ones, or change them back to resume."
)


class Lab:
    """Each study keeps its results while another is on show, but only the one on show runs."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._studies = shell, opening_studies()
        self._session = Session(post_to(shell.document))
        self._session.watch(self.show)
        jobs = self._session.jobs
        self._experiments = {name: Experiment(jobs, s) for name, s in self._studies.items()}
        self.experiment = next(iter(self._experiments.values()))
        self._interrupted = False
        self._form = PairForm(self._studies[PAIR], partial(self.act, "run pair"))
        self._size = {"models": fields.whole("Models"), "seed": fields.whole("Seed")}
        for control in self._size.values():
            control.param.update(sizing_mode="fixed", width=115, align="center")
        fields.fill(self._size, self.experiment.study)
        self._entries = Markup(self.act, sizing_mode="stretch_both", stylesheets=[STYLE])
        self._question, self._notice = Markup(stylesheets=[STYLE]), Markup(self.act)
        self._controls = Markup(self.act, align="center", margin=(0, 0, 0, 5), stylesheets=[STYLE])
        self._download = pmui.FileDownload(
            callback=self._csv, label="Download CSV", align="center", margin=3
        )
        self._download.variant = "outlined"
        self._results = Results(shell, self.experiment, self._compare)
        bar = [*self._size.values(), self._controls, self._download]
        study = pn.Column(
            self._question,
            pn.Row(*bar, sizing_mode="stretch_width"),
            self._notice,
            *self._results.parts,
            sizing_mode="stretch_both",
        )
        both = pn.Row(share(1, card(self._entries)), share(5.4, study), sizing_mode="stretch_both")
        self.header, self.settings = [pn.HSpacer()], self._form.parts
        self.main = page_column(share(1, both))

    def enter(self) -> None:
        if self._interrupted:
            self.experiment.start(self.experiment.study)

    def leave(self) -> None:
        self._interrupted = self.experiment.running
        self.experiment.stop()

    def show(self) -> None:
        experiment, study = self.experiment, self.experiment.study
        with pn.io.hold(self._shell.document):
            self._entries.html = entries_html(self._studies, study.name)
            self._question.html = question_html(study)
            self._controls.html = controls_html(experiment)
            self._notice.html = notice_html(self._session.notice)
            self._download.filename = f"{study.name}-seed-{study.seed}.csv"
            self._download.disabled = not experiment.outcomes
            self._results.show(experiment)

    def act(self, action: str, value: str = "") -> None:
        with self._session.acting():
            self._session.tell(None)
            self._obey(action, value)

    def _obey(self, action: str, value: str) -> None:
        match action:
            case "choose" if value in self._experiments:
                self._choose(value)
                fields.fill(self._size, self.experiment.study)
            case "run pair":
                self._choose(PAIR)
                self.experiment.start(self._asked())
                self._shell.open_settings(False)
            case "run":
                self.experiment.start(self._asked())
            case "resume":
                if not self.experiment.continues(study := self._asked()):
                    raise InputError(_CHANGED)
                self.experiment.start(study)
            case "cancel":
                self.experiment.stop()
            case "edit":
                self._shell.open_settings()

    def _choose(self, name: str) -> None:
        if self._experiments[name] is not self.experiment:
            self.experiment.stop()
            self.experiment = self._experiments[name]

    def _asked(self) -> Study:
        """The study that the fields describe."""
        study = self.experiment.study
        study = self._form.study() if study.name == PAIR else study
        return sized(study, **fields.values(self._size))

    def _compare(self, row: Row) -> None:
        self._shell.get("Compare").open(*runs_of(row))

    def _csv(self) -> io.BytesIO:
        return io.BytesIO(format_csv(self.experiment.outcomes).encode())
