"""The Lessons page, the glossary and presentation mode in Chromium."""

import re
from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from engine import exact, run_steps
from engine.bounds.interval import gap_text
from explorer.pages.lessons.file import load_lessons
from explorer.widgets.glossary import TERMS
from tests.browser.tabs import Tab
from tests.explorer.pages.test_exercises import FOLDER
from tests.explorer.servers import Server

PRINTED = 5.1e-4


def on_page(tab: Tab, number: int) -> None:
    expect(tab.find(".page-number")).to_contain_text(f"page {number} of")


def font_size(tab: Tab, selector: str) -> float:
    return tab.find(selector).first.evaluate("el => parseFloat(getComputedStyle(el).fontSize)")


def test_a_lesson_drives_the_views_and_reveals_only_after_a_prediction(
    open_tab: Callable[[Server], Tab], server: Server
) -> None:
    tab = open_tab(server)
    lesson = load_lessons()[2]
    model = lesson.runs["weighted"].source().model
    weighted, long = (list(run_steps(model, lesson.runs[n].settings)) for n in ("weighted", "long"))
    tab.page.get_by_role("tab", name="Lessons").click()
    expect(tab.find(".option")).to_have_count(len(load_lessons(FOLDER)))
    tab.find(".option").nth(2).click()
    on_page(tab, 1)
    # Page Down passes a question too.
    for number in range(2, 6):
        tab.page.keyboard.press("PageDown")
        on_page(tab, number)
    tab.at(20)
    step = weighted[20]
    expect(tab.find(".lesson .value")).to_have_text(["20", gap_text(step.lower, step.upper)])
    assert tab.numbers(".readout .exact b") == pytest.approx([exact(model).ln_z], abs=PRINTED)
    tab.page.keyboard.press("ArrowLeft")
    tab.at(19)
    tab.shows_interval(weighted[19].lower, weighted[19].upper)

    tab.button("Next").click()
    on_page(tab, 6)
    expect(tab.find(".position")).to_have_count(0)
    choices = lesson.slides[5].question.choices
    tab.button(choices[0]).click()
    expect(tab.find(".option.wrong")).to_contain_text(choices[0])
    expect(tab.find(".option.right")).to_contain_text(choices[1])
    expect(tab.find(".lesson .value")).to_have_text([gap_text(long[-1].lower, long[-1].upper)])

    tab.button("regions").click()
    expect(tab.find("dialog .asked dd")).to_have_text(TERMS["region"])
    expect(tab.find("dialog .asked")).to_be_in_viewport()
    tab.page.keyboard.press("Escape")
    usual = font_size(tab, ".lesson .body")
    tab.button("Present").click()
    expect(tab.button("Present")).to_have_attribute("aria-pressed", "true")
    expect(tab.find(".lesson .body")).not_to_have_css("font-size", f"{usual}px")
    assert font_size(tab, ".lesson .body") > 1.3 * usual

    # A reload, as after a lost connection, goes on presenting, and keeps the reply.
    expect(tab.page).to_have_url(re.compile("lesson.page=7"))
    tab.page.reload()
    on_page(tab, 7)
    expect(tab.find(".option.wrong")).to_contain_text(choices[0])
    expect(tab.button("Present")).to_have_attribute("aria-pressed", "true")


def test_explore_presents_the_same_step_and_help_holds_back_the_keys(tab: Tab) -> None:
    (index, _), bounds, usual = (
        tab.position(),
        tab.numbers(".interval b"),
        font_size(tab, "h2:visible"),
    )
    tab.button("Help").click()
    wanted = {"ibound": "i-bound", "holder": "Hölder's inequality", "Ising": "Ising model"}
    for word in (*wanted, "relaxed", "absorbed", "advantage", "min-fill", "lookahead"):
        tab.field("Find a term").fill(word)
        expect(tab.find(f'dialog [data-entry="{wanted.get(word, word)}"]')).to_be_in_viewport()
    tab.field("Find a term").fill("reverse")
    expect(tab.find("dialog dt:visible")).to_have_text(["lower bound"])
    tab.page.keyboard.press("Home")
    tab.button("Close").click()
    tab.page.keyboard.press("p")
    expect(tab.find(".dashboard-large .interval")).to_be_visible()
    assert tab.numbers(".dashboard-large .interval b") == bounds
    assert font_size(tab, ".dashboard-large h2") > 1.3 * usual
    tab.page.keyboard.press("ArrowRight")
    tab.at(index + 1)
    tab.page.keyboard.press("p")
    expect(tab.find(".dashboard-large")).to_have_count(0)
    tab.page.keyboard.press("ArrowRight")
    tab.at(index + 2)
