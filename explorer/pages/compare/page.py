"""The Compare page: several settings on one model."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import panel as pn

from engine.run.settings import Settings
from explorer.pages.cards import card, page_column
from explorer.pages.compare.charts import Charts
from explorer.pages.compare.figures import Figures
from explorer.pages.compare.form import CompareForm
from explorer.pages.compare.link import FOLLOWS_ALL, FOLLOWS_MODEL, Choices
from explorer.pages.compare.pair import PairCursor
from explorer.pages.compare.persistence import ComparePersistence
from explorer.pages.compare.side_by_side import Sides
from explorer.pages.compare.state import (
    LETTERS,
    ComparisonSetup,
    ComparisonState,
    Variant,
    rivals,
    with_task_of,
)
from explorer.pages.compare.table import progress_html, subject_html, table_html
from explorer.pages.forms.model import variables_of
from explorer.pages.posting import post_to
from explorer.pages.shell import Shell
from explorer.render.html import Html, tag
from explorer.session.examples import Example
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.sources import Source, given
from explorer.widgets.markup import Markup, button, notice_html
from explorer.workers.plugins import OFFERED, PluginEdit


class Compare:
    """Compares strategies on Explore's run, until the visitor chooses a model or settings here."""

    def __init__(self, shell: Shell, explored: Session, examples: Sequence[Example]) -> None:
        self._shell, self._explored, self._examples = shell, explored, examples
        self._pair = PairCursor()
        self._session = Session(post_to(shell.document), self._pair)
        self._state = ComparisonState(self._session)
        self._followed: Run | None = None
        self._own_model = self._own_variants = self._side_by_side = False
        # What `enter` is to compute: a comparison that was asked for, or cut short by leaving.
        self._asked: ComparisonSetup | None = None
        self._pending: ComparisonSetup | None = None
        # What to say when the next comparison starts.
        self._remarks: list[str] = []
        self._form = CompareForm(self._session, examples, self._act)
        self._filled: Variant | None = None
        self._subject = Markup(align="center")
        self._bar, self._notice = Markup(self._act, margin=3), Markup(self._act)
        self._table = Markup(self._act)
        self._table_card = card(self._table, sizing_mode="stretch_width")
        self._charts = Charts(shell, self._state)
        self._figures = Figures(shell, self._state, self._session)
        self.header, self.settings = [self._subject, self._figures.menu], self._form.parts
        self.main = page_column(self._bar, self._notice, self._table_card, self._charts.layout)
        self._session.watch(self.show)
        self._persistence = ComparePersistence(shell.browser, self._session, examples)
        self._restore()
        self._watching = OFFERED.watch(self._edited, post_to(shell.document))

    @property
    def comparison(self) -> ComparisonSetup | None:
        return self._state.comparison

    def open(self, source: Source, runs: Sequence[tuple[str, Settings]]) -> None:
        """Turn to this page, and compare the named settings on the model of `source`."""
        self._pending = ComparisonSetup(source, tuple(Variant(*run) for run in runs))
        self._own_model, self._own_variants, self._remarks = True, True, []
        self._shell.open("Compare")
        self.enter()

    def enter(self) -> None:
        if not self._own_model and (
            self._explored.cursor.run is not self._followed or not self._asked
        ):
            self._start(self._following())
        elif self._pending is not None:
            self._start(self._pending)

    def leave(self) -> None:
        self._pending = self._asked if self._state.busy else self._pending
        self._state.stop()
        if self._follows == FOLLOWS_ALL and self._shell.opened != "Compare":
            self._persistence.forget()

    def show(self) -> None:
        state = self._state
        with pn.io.hold(self._shell.document):
            if self._side_by_side:
                self._sides.show()
            else:
                self._table.html = table_html(state)
                self._charts.show()
            self._subject.html, self._bar.html = subject_html(state), self._bar_html()
            # Side by side, the playback shows it.
            self._notice.html = notice_html(None if self._side_by_side else self._session.notice)
            self._form.follow(state.subject)
            if state.comparison is not None:
                self._fill(min(self._form.rank, len(state.outcomes) - 1), state.comparison)
            if self._shell.opened == "Compare":
                view = Choices(self._side_by_side, follows=self._follows, log=self._charts.log)
                if self._side_by_side:
                    pair, row = self._sides.place
                    view = replace(view, pair=pair, row=row)
                self._persistence.follow(state, view)

    @property
    def _follows(self) -> str:
        return "" if self._own_model else FOLLOWS_MODEL if self._own_variants else FOLLOWS_ALL

    def _edited(self, edit: PluginEdit) -> None:
        """Compare anew if a plug-in of the comparison has changed. A new source keeps no run."""
        if (asked := self._asked) and any(edit.touches(each.settings) for each in asked.variants):
            self._pending = replace(asked, source=partial(asked.source))
            if self._shell.opened == "Compare" and not self._shell.closed:
                self._start(self._pending)

    def _restore(self) -> None:
        run = self._explored.cursor.run
        choices, source, self._remarks = self._persistence.restore(run.subject if run else None)
        if choices.model or choices.variants:
            usual = self._following()
            variants = choices.variants if source else self._portable(choices.variants)
            self._asked = ComparisonSetup(source or usual.source, variants or usual.variants)
            self._pending, self._own_model = self._asked, bool(source and not choices.follows)
            self._own_variants = choices.follows != FOLLOWS_ALL
        self._charts.log = choices.log
        if choices.side_by_side:
            self._sides.open_at(choices.pair, choices.row)
            self._obey("view", "sides")

    @cached_property
    def _sides(self) -> Sides:
        return Sides(self._shell, self._state, self._session, self._pair)

    def _following(self) -> ComparisonSetup:
        self._followed = run = self._explored.cursor.run
        if run is None:
            request = self._examples[0].request
            source, variants = request.source, rivals(request.settings, request.own_order)
        else:
            source, variants = partial(given, run.subject), rivals(run.whole_settings)
        if self._own_variants and (last := self._pending or self.comparison) is not None:
            variants = self._suited(last, variables_of(run.subject) if run else None)
        return ComparisonSetup(source, variants)

    def _suited(self, last: ComparisonSetup, variables: Hashable) -> tuple[Variant, ...]:
        """The variants of `last`, made portable unless the next model has the same `variables`."""
        subject = self._state.subject
        same = subject is not None and variables == variables_of(subject)
        return last.variants if same else self._portable(last.variants)

    def _portable(self, variants: tuple[Variant, ...]) -> tuple[Variant, ...]:
        portable = tuple(variant.portable() for variant in variants)
        if changed := [LETTERS[i] for i, each in enumerate(portable) if each != variants[i]]:
            self._remarks.append(
                f"The own order, moves, clamps or query of {', '.join(changed)} belong to another "
                "model, and were left out."
                + " The task is now MAP."
                * (variants[0].settings.task == "MMAP")
            )
        return portable

    def _start(self, comparison: ComparisonSetup) -> None:
        self._asked, self._pending = comparison, None
        remarks, self._remarks = " ".join(self._remarks), []
        self._state.start(comparison, remarks)

    def _fill(self, rank: int, comparison: ComparisonSetup) -> None:
        if (rank, variant := comparison.variants[rank]) != (self._form.rank, self._filled):
            self._filled = variant
            self._form.fill(rank, variant, comparison.source)

    def _act(self, action: str, value: str) -> None:
        with self._session.acting():
            self._obey(action, value)

    def _obey(self, action: str, value: str) -> None:
        match action:
            case "view":
                self._side_by_side, self._charts.log = value == "sides", value == "gap"
                plots = [self._table_card, self._charts.layout]
                self.show()
                body = [self._sides.layout] if self._side_by_side else plots
                self.main.objects = [self._bar, self._notice, *body]
            case "fork":
                self._pair.to_fork()
            case "cancel":
                self._state.stop()
            case "dismiss":
                self._session.tell(None)
            case "model":
                self._form.turn_to(model=True)
                self._shell.open_settings()
            case "follow":
                self._own_model = False
                self._start(self._following())
            case _ if (comparison := self.comparison or self._asked) is not None:
                self._change(comparison, action, value)

    def _change(self, comparison: ComparisonSetup, action: str, value: str) -> None:
        variants = list(comparison.variants)
        match action:
            case "resume":
                self._start(comparison)
                return
            case "use model":
                source = self._form.source()
                self._start(
                    ComparisonSetup(source, self._suited(comparison, self._form.variables()))
                )
                self._own_model = True
                return
            case "edit" if int(value) < len(variants):
                self._fill(int(value), comparison)
                self._form.turn_to(model=False)
                self._shell.open_settings()
                return
            case "remove" if int(value) < len(variants):
                del variants[int(value)]
            case "save":
                variants[self._form.rank] = saved = self._form.variant(comparison.source)
                variants = self._sharing_task(saved, variants)
            case "save new":
                variants.append(saved := self._form.variant(comparison.source))
                variants = self._sharing_task(saved, variants)
        self._start(replace(comparison, variants=tuple(variants)))
        self._own_variants = True

    def _sharing_task(self, saved: Variant, variants: list[Variant]) -> list[Variant]:
        if (shared := list(with_task_of(saved.settings, variants))) != variants:
            self._remarks.append("Compared runs bound the same value, so all now have this task.")
        return shared

    def _bar_html(self) -> Html:
        count = len(self._state.outcomes)
        if self._side_by_side:
            rest = [self._sides.fork_html()]
        else:
            rest = [
                button("Change the model", "model"),
                button("Add a run", "edit", count - 1, enabled=0 < count < len(LETTERS)),
            ]
        return tag(
            "div",
            button("Plots", "view", "plots", pressed=not (self._side_by_side or self._charts.log)),
            button("Gap, log scale", "view", "gap", pressed=self._charts.log),
            button("Side by side", "view", "sides", pressed=self._side_by_side, class_="last"),
            *rest,
            tag("div", progress_html(self._state), class_="controls progress"),
            button("Cancel", "cancel") if self._state.busy else "",
            class_="controls wrapping",
        )
