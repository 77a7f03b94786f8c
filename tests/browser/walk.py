"""A visitor who acts at random, beside a record of what they last chose."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

from playwright.sync_api import expect

from engine import GridSpec, Model, Settings, Trace, exact, generate_grid, record, write_model
from engine.bounds.interval import bound_text, interval_text
from engine.bounds.side import Side
from engine.model.edits import Edit, Verb, edit_model
from explorer.render.palette import LIGHT
from explorer.session.request import LECTURE
from tests.browser.tabs import Tab

SETTINGS = replace(LECTURE, initial_rounds=1, move_rounds=1, final_rounds=1)
LINK = "?grid=3x3&initial_rounds=1&move_rounds=1&final_rounds=1"
PAGES = ("Explore", "Build", "Compare", "Lab", "Lessons")
UPLOADS = {
    f"{name}.uai": generate_grid(GridSpec(rows=3, columns=columns, seed=seed))
    for name, columns, seed in (("a", 3, 11), ("b", 4, 12), ("c", 4, 13))
}
EVIDENCE = {"one.evid": {0: 1}, "two.evid": {0: 0, 2: 1}}
# No evidence is about these.
FREE = {1, *range(3, 9)}

# The server draws a picture anew for each size, with a data unit to a pixel.
_FITS = """name => {
    const plot = Bokeh.documents[0].get_model_by_name(name)
    const view = plot && Bokeh.index.find_one(plot)
    if (!view?.el.isConnected || !view.is_idle) return false
    const { width, height } = view.el.getBoundingClientRect()
    const drawn = width - (plot.min_border_right ?? 0)  // The zoom buttons are in that border.
    return Math.abs(drawn - plot.x_range.end) < 6 && Math.abs(height - plot.y_range.start) < 6
}"""
_HALO_IS_ON = """([picture, variable, colour]) => {
    const layer = (name) => Bokeh.documents[0].get_model_by_name(`${picture} ${name}`).data
    const [spots, marks] = [layer("spots"), layer("marks")]
    const [spot, halo] = [spots.variable.indexOf(variable), marks.fill.indexOf(colour)]
    return ["x", "y"].every((axis) => Math.abs(spots[axis][spot] - marks[axis][halo]) < 1)
}"""
# The address is written at intervals, and the storage once the runs are packed.
_ALL_IS_KEPT = """runs => {
    const meant = [...Bokeh.documents[0].all_models].find((model) => model.query?.[0] === "?").query
    const links = (sessionStorage["bucketscope:explore"] ?? "").split("\\n").slice(0, -1)
    const stored = links.length === runs && links.some((link) => meant.includes(link))
    return meant === location.search && (stored || !/[?&]run=/.test(meant))
}"""


@dataclass(frozen=True)
class Chosen:
    """A model as the visitor made it, and the settings of the run that they are looking at."""

    name: str
    base: Model
    uploaded: bool = False
    edits: tuple[Edit, ...] = ()
    settings: Settings = SETTINGS
    runs: int = 1

    @property
    def title(self) -> str:
        return self.name.removesuffix(", edited") + ", edited" if self.edits else self.name

    @cached_property
    def model(self) -> Model:
        return edit_model(self.base, self.edits)

    @cached_property
    def trace(self) -> Trace:
        return record(self.model, **vars(self.settings))

    def rerun(self, **changes: object) -> "Chosen":
        """A new run leaves the branches behind."""
        return replace(self, **{"settings": replace(self.settings, moves=()), "runs": 1} | changes)

    def observing(self, evidence: dict[int, int]) -> "Chosen":
        return self.rerun(base=replace(self.base, evidence=evidence))


class Walk:
    """Each of `ACTIONS` is a method. It goes to the page that it needs, and is checked there."""

    ACTIONS = (
        *("turn", "turn", "present", "reload", "run_grid", "rerun", "edit", "edit", "undo"),
        *("branch", "upload", "upload_damaged", "give_evidence", "give_damaged_evidence"),
        *("remove_evidence", "upload_to_compare"),
    )

    def __init__(self, tab: Tab, seed: int, folder: Path) -> None:
        self.tab, self.random, self.folder = tab, Random(seed), folder
        self.chosen = Chosen("3×3 Ising grid", generate_grid(GridSpec(rows=3, columns=3)))
        self.page, self.presenting = "Explore", False
        self.clicked: dict[str, int] = {}
        for name, model in UPLOADS.items():
            write_model(model, folder / name)
        for name, evidence in EVIDENCE.items():
            pairs = (f"{variable} {state}" for variable, state in evidence.items())
            (folder / name).write_text(f"{len(evidence)} {' '.join(pairs)}")
        (folder / "cut.uai").write_text((folder / "a.uai").read_text()[:200])
        (folder / "bad.evid").write_text("1 99 0")

    def take(self, rounds: int) -> None:
        """Every action, `rounds` times, in a random order."""
        self.check()
        for action in self.random.sample(self.ACTIONS * rounds, len(self.ACTIONS) * rounds):
            print(f"{action}, from {self.page} with {self.chosen.title}")
            getattr(self, action)()
            self.check()

    def turn(self) -> None:
        self._go(self.random.choice([page for page in PAGES if page != self.page]))

    def present(self) -> None:
        self.presenting = not self.presenting
        self.tab.button("Present").click()
        pressed = str(self.presenting).lower()
        expect(self.tab.button("Present")).to_have_attribute("aria-pressed", pressed)

    def reload(self) -> None:
        self.tab.page.wait_for_function(_ALL_IS_KEPT, arg=self.chosen.runs)
        self.tab.page.reload()
        self._expect_page()
        if (chosen := self.chosen).uploaded:
            # The tab keeps the model as it is, and not the edits that led to it.
            self.chosen = replace(chosen, name=chosen.title, base=chosen.model, edits=())

    def run_grid(self) -> None:
        self._open_settings()
        seed = self.random.randrange(1000)
        self.tab.button("Grid").click()
        self.tab.fill({"Rows": 3, "Columns": 3, "Grid seed": seed})
        self.tab.button("Run").click()
        grid = generate_grid(GridSpec(rows=3, columns=3, seed=seed))
        self.chosen = self.chosen.rerun(name="3×3 Ising grid", base=grid, uploaded=False, edits=())

    def rerun(self) -> None:
        self._open_settings()
        ibound = 5 - self.chosen.settings.ibound
        self.tab.fill({"i-bound": ibound})
        self.tab.button("Run").click()
        self.chosen = self.chosen.rerun(settings=replace(SETTINGS, ibound=ibound))

    def edit(self) -> None:
        self._go("Build")
        field = self.random.randrange(1, 3000) / 1000
        self.tab.field("Field h").fill(str(field))
        self.tab.button("Set field").click()
        edit = Edit(Verb.FIELD, (self.clicked["build"],), (field,))
        self.chosen = self.chosen.rerun(edits=(*self.chosen.edits, edit))

    def undo(self) -> None:
        if not self.chosen.edits:
            self.edit()
            self.check()
        self._go("Build")
        self.tab.button("Undo").click()
        self.chosen = self.chosen.rerun(edits=self.chosen.edits[:-1])

    def branch(self) -> None:
        """It replaces a move later than the last that was replaced, so the run is a new one."""
        self._go("Explore")
        if self.presenting:
            self.present()
        chosen = self.chosen
        done = [index for index, step in enumerate(chosen.trace) if step.by_user]
        tries = [
            (index, rank, candidate.move)
            for index, step in enumerate(chosen.trace)
            if step.chosen and not step.change and index > max(done, default=0)
            for rank, candidate in enumerate(step.candidates)
            if candidate.obstacle is None and candidate != step.chosen
        ]
        if tries:
            index, rank, move = self.random.choice(tries[:3])
            self.tab.seek(index)
            self.tab.act("try", f"{index} {rank}")
            settings = chosen.trace.branch(index, move)
            self.chosen = replace(chosen, settings=settings, runs=chosen.runs + 1)
            expect(self.tab.find(".runs tbody tr")).to_have_count(self.chosen.runs)

    def upload(self) -> None:
        self._open_settings()
        name = self.random.choice([name for name in UPLOADS if name not in self.chosen.name])
        self.tab.upload(self.folder / name)
        self.chosen = self.chosen.rerun(name=name, base=UPLOADS[name], uploaded=True, edits=())

    def upload_damaged(self) -> None:
        self._open_settings()
        self._refused("cut.uai", "model")

    def give_evidence(self) -> None:
        self._open_upload()
        name = self.random.choice([n for n in EVIDENCE if EVIDENCE[n] != self.chosen.base.evidence])
        self.tab.upload(self.folder / name, "evidence")
        self.chosen = self.chosen.observing(EVIDENCE[name])

    def give_damaged_evidence(self) -> None:
        self._open_upload()
        self._refused("bad.evid", "evidence")

    def remove_evidence(self) -> None:
        if not self.chosen.base.evidence:
            self.give_evidence()
            self.check()
        self._open_settings()
        self.tab.button("Upload").click()
        self.tab.find(".evidence-file .remove:visible").click()
        self.chosen = self.chosen.observing({})

    def upload_to_compare(self) -> None:
        """A model with evidence, a damaged one and one without. Then Explore's again."""
        self._go("Compare")
        self.tab.button("Change the model").click()
        first, second = self.random.sample(list(UPLOADS), 2)
        self.tab.upload(self.folder / first)
        self._check_model(Chosen(first, UPLOADS[first]))
        self.tab.upload(self.folder / "two.evid", "evidence")
        observed = Chosen(first, UPLOADS[first]).observing(EVIDENCE["two.evid"])
        self._check_model(observed)
        self._refused("cut.uai", "model")
        self._check_model(observed)
        self.tab.upload(self.folder / second)
        self._check_model(Chosen(second, UPLOADS[second]))
        self.tab.button("Use Explore's model").click()

    def check(self) -> None:
        tab, trace = self.tab, self.chosen.trace
        if self.page in ("Explore", "Build", "Compare"):
            self._check_model(self.chosen)
        if self.page == "Compare":
            expect(tab.find(".variants td.upper:visible").first).to_have_text(
                bound_text(trace[-1].best_upper, Side.UPPER)
            )
        elif self.page == "Build":
            self._check_step(trace, len(trace) - 1)
            variable = self._click("build")
            expect(tab.find(".editor h2")).to_have_text(f"Variable x{variable}")
        elif self.page == "Explore":
            position = tab.find(".position:visible")
            expect(position).to_have_text(re.compile(rf"of {len(trace) - 1}$"))
            expect(tab.find(".work:visible")).to_have_count(0)
            self._check_step(trace, int(position.inner_text().split()[1]))
            self._select("large model" if self.presenting else "model")
        elif self.page == "Lessons":
            expect(tab.find(".readout:visible")).not_to_contain_text("computing")
            self._select("lesson model")

    def _check_model(self, chosen: Chosen) -> None:
        tab, count = self.tab, len(chosen.model.evidence)
        expect(tab.find(".readout:visible .about b")).to_have_text(chosen.title)
        tab.shows(".readout:visible .figure:has-text('exact') b", [exact(chosen.model).ln_z])
        badges = [re.compile(f"evidence on {count} ")] if count else []
        expect(tab.find(".readout:visible .evidence")).to_have_text(badges)

    def _check_step(self, trace: Trace, index: int) -> None:
        about = self.tab.find(".readout:visible .about")
        expect(about).to_contain_text(f"i-bound {trace.settings.ibound} ")
        interval = interval_text(trace[index].lower, trace[index].upper)
        expect(self.tab.find(".readout:visible .interval")).to_have_text(interval)

    def _click(self, picture: str) -> int:
        """Not where it was last clicked, which would clear the selection."""
        shown = picture.removeprefix("large ")
        self.tab.page.wait_for_function(_FITS, arg=picture)
        drawn = set(self.tab.plotted(f"{picture} spots", "variable"))
        variable = self.random.choice(sorted(drawn & FREE - {self.clicked.get(shown)}))
        self.clicked[shown] = variable
        self.tab.click_on(picture, "variable", variable)
        return variable

    def _select(self, picture: str) -> None:
        halo = [picture, self._click(picture), LIGHT.selected]
        self.tab.page.wait_for_function(_HALO_IS_ON, arg=halo)

    def _go(self, *pages: str) -> None:
        if self.page not in pages:
            self.page = self.random.choice(pages)
            self.tab.page.get_by_role("tab", name=self.page, exact=True).click()
            self._expect_page()
            self.check()

    def _expect_page(self) -> None:
        opened = self.tab.page.get_by_role("tab", name=self.page, exact=True)
        expect(opened).to_have_attribute("aria-selected", "true")

    def _open_settings(self) -> None:
        self._go("Explore", "Build")
        if not self.tab.button("Run").is_visible():
            self.tab.button("Settings").click()
            expect(self.tab.button("Run")).to_be_visible()

    def _open_upload(self) -> None:
        if not self.chosen.uploaded:
            self.upload()
            self.check()
        self._open_settings()

    def _refused(self, name: str, kind: str) -> None:
        self.tab.upload(self.folder / name, kind)
        expect(self.tab.find(":is(.notice.error, .refusal):visible")).to_contain_text(name)
        self.tab.button("Dismiss").click()
        expect(self.tab.button("Dismiss")).to_have_count(0)
