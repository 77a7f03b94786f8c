"""The Compare page in Chromium, against the engine's own numbers."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from engine import Kind, exact, run_steps
from engine.bounds.interval import bound_text, gap_text
from engine.bounds.side import Side
from explorer.pages.compare.state import rivals
from explorer.render.palette import LIGHT
from explorer.session.examples import EXAMPLES
from tests.browser.tabs import LATEST, Tab

OPENING = EXAMPLES[0].request
# Half of the last decimal that the page prints, for a number that is no bound.
PRINTED = 5.1e-4
LINES = (
    f"name => ({LATEST.format('name')}?.renderers ?? [])"
    """
    .filter(renderer => renderer.glyph?.type === "Line")
    .map(({ glyph, data_source: { data } }) =>
        ({ colour: glyph.line_color.value, x: [...data.x], y: [...data[glyph.y.field]] }))"""
)


def lines(tab: Tab, plot: str, count: int) -> list[dict]:
    tab.page.wait_for_function(f"name => ({LINES})(name).length === {count}", arg=f"compare {plot}")
    return tab.page.evaluate(LINES, f"compare {plot}")


def open_compare(tab: Tab) -> None:
    tab.page.get_by_role("tab", name="Compare").click()
    expect(tab.find(".variants td.gap")).to_have_count(3)
    expect(tab.find(".computing")).to_have_count(0)


def test_it_opens_on_explores_model_and_steps_two_runs_together(tab: Tab) -> None:
    model, explored = OPENING.source().model, tab.position()
    settings = [variant.settings for variant in rivals(OPENING.settings)]
    runs = [list(run_steps(model, one)) for one in settings]
    open_compare(tab)
    assert tab.numbers(".readout .figure b") == pytest.approx([exact(model).ln_z], abs=PRINTED)
    for side in ("lower", "upper"):
        ends = [getattr(steps[-1], f"best_{side}") for steps in runs]
        texts = [bound_text(end, Side(side)) for end in ends]
        expect(tab.find(f".variants td.{side}")).to_have_text(texts)

    seconds = tab.numbers(".variants td.seconds")
    # While runs come in, a plot may show only a part of the last.
    for cost in ("rounds", "memory", "seconds"):
        whole = f"({LINES})('compare {cost}')[5]?.y.length === {len(runs[-1])}"
        tab.page.wait_for_function(f"() => {whole}")
    drawn = {cost: lines(tab, cost, 6) for cost in ("rounds", "memory", "seconds")}
    for rank, steps in enumerate(runs):
        for index, side in enumerate(("upper", "lower"), 2 * rank):
            for curves in drawn.values():
                assert curves[index]["colour"] == LIGHT.runs[rank]
                assert curves[index]["y"] == pytest.approx(
                    [getattr(s, f"best_{side}") for s in steps]
                )
            assert drawn["rounds"][index]["x"] == [step.rounds for step in steps]
            assert drawn["memory"][index]["x"] == pytest.approx([s.memory / 1000 for s in steps])
            assert drawn["seconds"][index]["x"][-1] == pytest.approx(seconds[rank], abs=PRINTED)
    ends = [list(run_steps(model, replace(settings[1], ibound=i)))[-1] for i in range(1, 6)]
    gaps = [end.best_upper - end.best_lower for end in ends]
    tab.page.wait_for_function(f"() => ({LINES})('compare gaps')[1]?.y.length === 5")
    assert lines(tab, "gaps", 3)[1]["y"] == pytest.approx(gaps, abs=1e-8)

    tab.button("Gap, log scale").click()
    for curve, steps in zip(lines(tab, "rounds", 3), runs, strict=True):
        assert curve["y"] == pytest.approx([s.best_upper - s.best_lower for s in steps])
    tab.page.wait_for_url(re.compile("compare=gap"))
    tab.button("Enlarge").last.click()
    expect(tab.find("h2:visible")).to_have_text(["Gap against i-bound"])
    tab.page.keyboard.press("Escape")
    expect(tab.find("h2:visible")).to_have_count(4)

    tab.button("Side by side").click()
    # Until the moves differ, so do no bounds.
    moved = next(
        i for i, (a, b) in enumerate(zip(*runs[:2], strict=False)) if a.entries != b.entries
    )
    assert runs[0][moved].kind is Kind.MOVE
    tab.at(moved - 1)
    tab.page.keyboard.press("End")
    tab.at(len(runs[0]) - 1)
    tab.button("First different choice").click()
    tab.at(moved - 1)
    tab.page.keyboard.press("ArrowRight")
    tab.at(moved)
    for name, steps in zip(("left", "right"), runs, strict=False):
        wanted = [
            bound_text(getattr(steps[moved], side), side) for side in (Side.LOWER, Side.UPPER)
        ]
        expect(tab.find(f".dashboard-{name} .interval b")).to_have_text(wanted)

    tab.button("Plots").click()
    assert lines(tab, "rounds", 6) == drawn["rounds"]
    tab.page.keyboard.press("Home")
    tab.page.get_by_role("tab", name="Explore").click()
    tab.at(explored[0])
    tab.page.keyboard.press("ArrowLeft")
    tab.at(explored[0] - 1)


def test_runs_are_added_refused_cancelled_removed_and_linked(tab: Tab, open_tab, server) -> None:
    open_compare(tab)
    tab.button("Add a run").click()
    tab.fill({"Name": "<b>narrow", "i-bound": 0})
    tab.button("Add as new").click()
    expect(tab.find(".refusal")).to_contain_text("The i-bound must be")
    tab.fill({"i-bound": 1})
    tab.button("Add as new").click()
    expect(tab.find(".variants td.name").last).to_have_text("D<b>narrow")
    expect(tab.find(".computing")).to_have_count(0)
    narrow = replace(rivals(OPENING.settings)[-1].settings, ibound=1)
    *_, end = run_steps(OPENING.source().model, narrow)
    expect(tab.find(".variants td.gap").last).to_have_text(gap_text(end.best_lower, end.best_upper))

    tab.fill({"T": 1_000_000})
    tab.button("Change C").click()
    expect(tab.find(".computing")).to_contain_text("Computing C at step")
    tab.button("Cancel").click()
    expect(tab.button("Resume")).to_be_visible()
    tab.button("Remove").nth(2).click()
    expect(tab.find(".variants td.name")).to_have_text(["Ami", "Bscope", "C<b>narrow"])
    expect(tab.button("Resume")).to_have_count(0)

    tab.page.wait_for_url(re.compile(r"compare\.C=%3Cb%3Enarrow"))
    expect(tab.find(".computing")).to_have_count(0)
    other = open_tab(replace(server, url=tab.page.url))
    for cells in (".variants td.name", ".variants td.settings", ".variants td.gap"):
        expect(other.find(cells)).to_have_text(tab.find(cells).all_text_contents())
