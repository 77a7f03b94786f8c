"""The Explore page in Chromium, against the engine's own numbers."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine import (
    ORDERS,
    STRATEGIES,
    TIGHTENERS,
    GridSpec,
    Kind,
    Step,
    Trace,
    exact,
    generate_grid,
    read_model,
    run_steps,
    write_model,
)
from explorer.render.palette import DARK
from explorer.session.examples import EXAMPLES
from explorer.session.run import Run
from tests.browser.tabs import Tab
from tests.explorer.runs import computed
from tests.explorer.servers import Server, serving

OPENING = EXAMPLES[0]
# Half of the last decimal that the page prints.
PRINTED = 5.1e-4
# How much of each element neither the window nor a scrolling card cuts off.
VISIBLE_SHARES = """elements => new Promise(resolve => {
    const observer = new IntersectionObserver(seen => resolve(seen.map(e => e.intersectionRatio)))
    elements.forEach(element => observer.observe(element))
})"""


@pytest.fixture(scope="module")
def opening() -> Run:
    return computed(OPENING.request)


def assert_shows(tab: Tab, step: Step) -> None:
    bounds = [step.lower, step.upper]
    tab.shows_interval(*bounds)
    cursor = [tab.plotted("bounds cursor", side)[0] for side in ("lower", "upper")]
    assert cursor == pytest.approx(bounds)
    if step.candidates:
        scores = [candidate.score for candidate in step.candidates]
        assert tab.numbers(".candidates .score") == pytest.approx(scores, abs=PRINTED)
    weights = sorted(w for row in step.weights for w in (row.lower, row.upper))
    shown = tab.numbers(".scopes tbody:last-child .weight")
    assert sorted(shown) == pytest.approx(weights, abs=PRINTED)


def test_an_uploaded_grid_steps_to_the_end_and_back(tab: Tab, tmp_path: Path) -> None:
    path = tmp_path / "<b>grid.uai"
    write_model(generate_grid(GridSpec(rows=3, columns=3, seed=7)).observe({8: 1}), path)
    model = read_model(path)
    settings = replace(
        OPENING.request.settings, ibound=2, initial_rounds=2, move_rounds=0, final_rounds=1
    )
    trace = Trace(model, settings, run_steps(model, settings))

    tab.button("Settings").click()
    tab.fill({"i-bound": 2, "T": 2, "U": 0, "V": 1})
    tab.upload(path)
    tab.finished(path.name)
    tab.upload(Path(f"{path}.evid"), "evidence")
    expect(tab.find(".notice")).to_contain_text("observes 1 of the variables")
    tab.finished(path.name)
    assert tab.numbers(".exact b") == pytest.approx([exact(model).ln_z], abs=PRINTED)
    assert len(set(tab.plotted("model spots", "x"))) == 3

    tab.button("First step").click()
    tab.at(0)
    assert tab.position() == (0, len(trace) - 1)
    for index in range(1, len(trace)):
        tab.page.keyboard.press("ArrowRight")
        tab.at(index)
        assert_shows(tab, trace[index])
    expect(tab.find("li.lit")).to_contain_text("return")
    for _ in trace.steps[1:]:
        tab.page.keyboard.press("ArrowLeft")
    tab.at(0)
    assert_shows(tab, trace[0])


def test_buttons_keys_timeline_and_play(tab: Tab, opening: Run) -> None:
    tab.at(opening.opening)
    tab.page.keyboard.press("Home")
    tab.at(0)
    for unit, kind, line in (("move", Kind.MOVE, "add"), ("bucket", Kind.SETTLE, "leave")):
        tab.seek(0)
        tab.button(unit).click()
        for button, rank in (("Step forward", 0), ("Step forward", 1), ("Step back", 0)):
            tab.button(button).click()
            tab.at(opening.indices[kind][rank])
        expect(tab.find("li.lit")).to_contain_text(line)

    # Dragging the thumb past the right end scrubs to the last step.
    tab.find(".timeline input").hover()
    tab.page.mouse.down()
    tab.page.mouse.move(1279, 70, steps=4)
    tab.page.mouse.up()
    tab.at(opening.last)
    assert_shows(tab, opening.trace[-1])

    tab.button("round").click()
    tab.seek(1)
    tab.page.keyboard.press("Space")
    expect(tab.find(".position")).not_to_contain_text(re.compile("step [12] of"))
    tab.page.keyboard.press("Space")
    expect(tab.button("Play")).to_be_visible()

    tab.seek(opening.last - 4)
    tab.page.get_by_label("Speed").select_option("20")
    tab.button("Play").click()
    tab.at(opening.last)
    expect(tab.button("Play")).to_be_visible()


def test_a_selection_shows_in_every_view(tab: Tab, opening: Run) -> None:
    step = opening.trace[opening.opening]
    variable = step.chosen.move.variable
    name = opening.model.names[variable]
    halo = tab.page.evaluate(
        "el => getComputedStyle(el).getPropertyValue('--selected')",
        tab.find(".sentence").element_handle(),
    )

    def halos() -> tuple[int, ...]:
        layers = ("model marks", "join graph boxes")
        return tuple(tab.plotted(layer, "fill").count(halo) for layer in layers)

    tab.click_on("model", "variable", variable)
    expect(tab.find(".scopes th.selected")).to_have_text(name)
    expect(tab.find(".candidates .selected .name")).to_have_text(name)
    assert halos()[0] == 1 and halos()[1] >= 1
    tab.page.keyboard.press("Escape")
    expect(tab.find(".selected")).to_have_count(0)
    assert halos() == (0, 0)

    first, second = (opening.regions[row.region] for row in step.weights[:2])
    tab.click_on("join graph", "region", first.id)
    expect(tab.find(".scopes tr.selected")).to_have_attribute("data-region", str(first.id))
    tab.find(f".scopes tr[data-region='{second.id}']").click()
    expect(tab.find(".scopes tr.selected")).to_have_attribute("data-region", str(second.id))
    assert halos() == (len(second.scope), 1)


def test_bad_input_leaves_the_run_as_it_was(tab: Tab, opening: Run, tmp_path: Path) -> None:
    path = tmp_path / "cut.uai"
    path.write_text("MARKOV\n2\n2 2\n1\n2 0 1\n4\n1 2")
    tab.seek(40)
    tab.button("Settings").click()
    tab.upload(path)
    expect(tab.find(".notice.error")).to_contain_text("cut.uai")
    tab.fill({"T": "many"})
    tab.button("Run").click()
    expect(tab.find(".notice.error")).to_contain_text("T needs a whole number")

    tab.field("T").press("ArrowRight")  # It moves the caret, not the run.
    tab.button("Dismiss").click()
    expect(tab.find(".notice")).to_be_hidden()
    tab.finished(OPENING.title)
    assert tab.position() == (40, opening.last)
    assert_shows(tab, opening.trace[40])


def test_a_long_run_shows_at_once_and_can_be_cancelled(tab: Tab) -> None:
    tab.button("Settings").click()
    tab.button("More settings").click()
    for menu, registry in (("Strategy", STRATEGIES), ("Tightener", TIGHTENERS), ("Order", ORDERS)):
        tab.page.get_by_role("combobox", name=menu).click()
        options = tab.find("li[role=menuitem]")
        expect(options).to_contain_text(list(registry))
        tab.page.keyboard.press("Escape")
        expect(options).to_have_count(0)
    tab.button("Grid").click()
    tab.fill({"Rows": 30, "Columns": 30, "U": 1_000_000})
    tab.button("Run").click()
    expect(tab.find(".readout .about")).to_contain_text("30×30")
    expect(tab.find(".work")).to_contain_text("of 900 buckets")
    tab.button("Cancel").click()
    expect(tab.find(".position")).to_contain_text("stopped early")
    tab.button("Last step").click()
    tab.at(tab.position()[1])
    lower, upper = tab.numbers(".interval b")
    assert lower < upper


def test_panel_serve_shows_the_whole_page_in_both_themes(
    open_tab: Callable[[Server], Tab], opening: Run, tmp_path: Path
) -> None:
    with serving(["panel", "serve", "explorer"], tmp_path / "log", "explorer") as server:
        tab = open_tab(server)
        tab.finished(OPENING.title)
        assert_shows(tab, opening.trace[opening.opening])
        parts = tab.find(".readout, .bar:has(.timeline), .sentence, .bk-Figure, table, h2, ol li")
        parts = parts.filter(visible=True)
        assert parts.count() > 20
        assert min(parts.evaluate_all(VISIBLE_SHARES)) > 0.99
        tab.page.get_by_role("button", name=re.compile("theme", re.I)).click()
        expect(tab.find(".sentence")).to_have_css("--ink", DARK.ink)
        assert DARK.paper in tab.plotted("model marks", "fill")
        expect(tab.page).to_have_url(re.compile("theme=dark"))
        tab.page.reload()
        tab.finished(OPENING.title)
        expect(tab.find(".sentence")).to_have_css("--ink", DARK.ink)
        expect(tab.find(".notice")).to_be_hidden()
        tab.page.close()
