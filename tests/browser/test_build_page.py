"""Building a model, keeping the work across a reload, and the File menu, in a browser."""

import math
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine import (
    GridSpec,
    Model,
    Settings,
    Trace,
    exact,
    generate_grid,
    load_runs,
    make_order,
    read_model,
    run_steps,
    write_model,
)
from engine.model.edits import Edit, Verb, edit_model
from explorer.session.request import LECTURE
from tests.browser.tabs import Tab
from tests.explorer.servers import Server

Opener = Callable[[Server], Tab]
GRID = generate_grid(GridSpec(rows=3, columns=3, seed=2))
LINK = "?grid=3x3&grid_seed=2"


def shows_step(tab: Tab, model: Model, settings: Settings, index: int) -> None:
    step = Trace(model, settings, run_steps(model, settings))[index]
    tab.shows_interval(step.lower, step.upper)
    tab.shows(".readout .exact b", [exact(model).ln_z])


def download(tab: Tab, selector: str, folder: Path) -> Path:
    tab.button("File").click()
    with tab.page.expect_download() as waiting:
        tab.find(selector).click()
    waiting.value.save_as(path := folder / waiting.value.suggested_filename)
    return path


def reload_once_kept(tab: Tab, slot: str, text: str) -> None:
    """Reload once the address and the tab's storage both hold `text`."""
    expect(tab.page).to_have_url(re.compile(re.escape(text)))
    script = "([slot, text]) => sessionStorage[`bucketscope:${slot}`]?.includes(text)"
    tab.page.wait_for_function(script, arg=[slot, text])
    tab.page.reload()


def test_a_model_is_built_by_clicks_and_survives_a_reload(
    open_tab: Opener, server: Server, tmp_path: Path
) -> None:
    tab = open_tab(replace(server, url=f"{server.url}{LINK}&page=build"))
    edits: list[Edit] = []

    def made(*edit: Edit, settings: Settings = LECTURE) -> Model:
        edits.extend(edit)
        shows_step(tab, model := edit_model(GRID, edits), settings, -1)
        return model

    def click(*scope: int) -> None:
        tab.click_between("build", scope)
        expect(tab.find(".editor h2")).to_contain_text(" – ".join(f"x{v}" for v in scope))

    expect(tab.find(".editor h2")).to_have_text("Change the model")
    made()
    click(3, 4)
    tab.field("Coupling J").fill("many")
    tab.button("Set coupling").click()
    expect(tab.find(".refusal")).to_contain_text("'many' is no number")
    tab.field("Coupling J").fill("-2.5")
    tab.button("Set coupling").click()
    made(Edit(Verb.COUPLING, (3, 4), (-2.5,)))
    click(1, 4)
    tab.button("Must agree").click()
    made(Edit(Verb.AGREE, (1, 4)))
    tab.button("Delete the edge").click()
    made(Edit(Verb.DELETE, (1, 4)))
    click(8)
    tab.field("x8 = 0").fill("3")
    tab.field("x8 = 1").fill("0.5")
    tab.button("Set table").click()
    made(Edit(Verb.TABLE, (8,), (math.log(3), math.log(0.5))))
    tab.button("x8 = 1").click()
    model = made(Edit(Verb.OBSERVE, (8,), (1,)))

    tab.button("Set the order").click()
    expect(tab.find(".editor .width")).to_be_visible()
    tab.click_between("build", [4])
    expect(tab.find(".chips .picked")).to_have_count(1)
    order = tuple(dict.fromkeys((4, *make_order(model, ibound=2).variables, 8)))
    expect(tab.find(".editor .width")).to_have_text(str(make_order(model, order).width))
    made(settings=replace(LECTURE, order=order))
    tab.button("Undo").click()
    expect(tab.find(".chips .picked")).to_have_count(0)
    zipfile.ZipFile(download(tab, "[data-extension='.uai']", tmp_path)).extractall(tmp_path)
    saved = read_model(tmp_path / "3x3-ising-grid-edited.uai")
    assert saved.evidence == {8: 1} and math.isclose(exact(saved).ln_z, exact(model).ln_z)

    expect(tab.page).to_have_url(re.compile(r"observe:8:1(?!.*order)"))
    tab.page.reload()
    expect(tab.find(".editor h2")).to_have_text("Change the model")
    made()
    tab.button("Undo").click()
    edits.pop()
    made()


def test_a_bayesian_network_is_drawn_from_nothing_and_gives_the_probability_of_its_evidence(
    open_tab: Opener, server: Server, tmp_path: Path
) -> None:
    tab = open_tab(replace(server, url=f"{server.url}{LINK}&page=build"))
    title, mouse = tab.find(".editor h2"), tab.page.mouse
    expect(title).to_have_text("Change the model")
    tab.button("New model").click()
    expect(tab.button("Add variable")).to_have_attribute("aria-pressed", "true")
    places = {
        "Burglary": (0.2, 0.15),
        "Earth quake": (0.8, 0.15),
        "Alarm": (0.5, 0.5),
        "John": (0.2, 0.85),
        "Mary": (0.6, 0.85),
    }

    def at(x: float, y: float) -> tuple[float, float]:
        box = tab.drawn("build")
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    for v, (name, place) in enumerate(places.items()):
        mouse.click(*at(*place))
        expect(title).to_have_text(f"Variable x{v}")
        tab.field("Name").fill(name)
        tab.field("States").fill("yes, no")
        tab.button("Set name and states").click()
        expect(title).to_have_text(f"Variable {name}")
    tab.button("Add arrow").click()
    arrows = {
        (0, 2): "Alarm | Burglary",
        (1, 2): "Alarm | Burglary, Earth quake",
        (2, 3): "John | Alarm",
        (2, 4): "Mary | Alarm",
    }
    for ends, table in arrows.items():
        for v in ends:
            tab.click_between("build", [v])
        expect(tab.find(".editor h3").first).to_have_text(f"P({table})")
    for v in (4, 0):
        tab.click_between("build", [v])
    expect(tab.find(".refusal")).to_contain_text("from Mary to Burglary would close a cycle")

    tab.button("Select").click()
    tables = [["0.1"], ["1/5"], ["0.9", "0.8", "0.3", "0.1"], ["0.9", "0.2"], ["0.7", "0.1"]]
    for v, (name, rows) in enumerate(zip(places, tables, strict=True)):
        tab.click_between("build", [v])
        expect(title).to_have_text(f"Variable {name}")
        entries = tab.find(".editor td input")
        for row, text in enumerate(rows):
            entries.nth(2 * row).fill(text)
            entries.nth(2 * row + 1).fill("")
        tab.button("Set table").click()
        expect(entries.nth(1)).not_to_have_value("")
        if v >= 3:
            tab.button(f"{name} = yes").click()
            expect(tab.button(f"{name} = yes")).to_have_attribute("aria-pressed", "true")
    # P(Alarm) = .1 (.2 × .9 + .8 × .8) + .9 (.2 × .3 + .8 × .1) = .208, and
    # P(John, Mary) = .208 × .9 × .7 + .792 × .2 × .1 = .14688.
    expect(tab.find(".answer")).to_have_text("P(evidence) = 0.14688")

    mouse.move(*at(*places["Mary"]))
    mouse.down()
    mouse.move(*at(0.8, 0.85), steps=4)
    mouse.up()
    expect(tab.page).to_have_url(re.compile("place:4:"))
    tab.page.reload()
    expect(tab.find(".answer")).to_have_text("P(evidence) = 0.14688")
    assert tab.plotted("build labels", "text") == list(places)
    with tab.page.expect_download() as waiting:
        tab.button("Download as BIF").click()
    zipfile.ZipFile(waiting.value.path()).extractall(tmp_path)
    saved = read_model(tmp_path / "drawn-model.bif")
    assert saved.names == tuple(places) and saved.states(2) == ("yes", "no")
    assert math.exp(exact(saved).ln_z) == pytest.approx(0.14688)
    wanted = [*list(places.values())[:4], (0.8, 0.85)]
    assert max(map(math.dist, saved.positions, wanted)) < 0.1


def test_a_link_restores_a_run_and_its_branch_is_kept_saved_and_opened(
    open_tab: Opener, server: Server, tmp_path: Path
) -> None:
    settings = replace(LECTURE, order="centre-first")
    tab = open_tab(replace(server, url=f"{server.url}{LINK}&order=centre-first&seed=x&step=5"))
    tab.at(5)
    expect(tab.find(".notice")).to_contain_text("seed=x was left out")
    shows_step(tab, GRID, settings, 5)
    tab.finished("3×3")
    tab.seek(11)
    tab.find("[data-do=try]").first.click()
    tab.finished("move 1")
    tab.seek(20)
    expect(tab.page).to_have_url(re.compile("step=20"))
    reload_once_kept(tab, "explore", "run=2")
    tab.finished("move 1")
    tab.at(20)
    expect(tab.find(".runs tbody tr")).to_have_count(2)

    saved = download(tab, "[data-extension='.run']", tmp_path)
    original, branch = load_runs(saved).traces.values()
    assert original.settings == settings and len(branch.settings.moves) == 1
    shows_step(tab, GRID, branch.settings, 20)
    assert "step 20" in download(tab, "[data-figure=model]:has-text('SVG')", tmp_path).read_text()

    # Another tab has only the address, which holds the user's move but not the original run.
    other = open_tab(replace(server, url=tab.page.url))
    other.at(20)
    shows_step(other, GRID, branch.settings, 20)
    other.find(".file-menu input[type=file]").set_input_files(saved)
    expect(other.find(".runs tbody tr")).to_have_count(2)
    other.seek(30)
    shows_step(other, GRID, settings, 30)


def test_typed_values_come_before_a_click_and_uploads_and_compare_survive_a_reload(
    tab: Tab, tmp_path: Path
) -> None:
    tab.button("Settings").click()
    tab.button("Grid").click()
    tab.fill({"Rows": 2})
    # Typing and clicking in one task leaves the page no time between them.
    script = """(input, run) => {
        input.value = "3"
        input.dispatchEvent(new Event("input"))
        run.click()
    }"""
    tab.field("Columns").evaluate(script, tab.button("Run").element_handle())
    tab.finished("2×3")

    write_model(GRID, path := tmp_path / "mine.uai")
    tab.upload(path)
    tab.finished("mine.uai")
    tab.page.get_by_role("tab", name="Compare").click()
    expect(tab.find(".variants td.name")).to_have_count(3)
    expect(tab.page).to_have_url(re.compile("merge-score"))
    tab.find("[data-do=remove]").last.click()
    expect(tab.page).not_to_have_url(re.compile("merge-score"))
    reload_once_kept(tab, "explore", "model=kept")
    expect(tab.find(".variants td.name")).to_have_count(2)
    tab.page.get_by_role("tab", name="Explore").click()
    tab.finished("mine.uai")
    tab.seek(7)
    shows_step(tab, GRID, replace(LECTURE, ibound=3, order="min-fill"), 7)
