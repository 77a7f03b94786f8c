"""Choosing a task in Chromium, against the engine's own numbers."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine import exact, format_map
from explorer.session.examples import EXAMPLES
from tests.browser.tabs import Tab
from tests.explorer.runs import computed


def test_marginal_map_from_a_query_file_to_compare(tab: Tab, tmp_path: Path) -> None:
    opening, query = EXAMPLES[0].request, (0, 12, 24)
    run = computed(replace(opening, settings=replace(opening.settings, task="MMAP", query=query)))
    value, best = exact(run.model, task="MMAP", query=query).value, run.trace.assignment_at(-1)
    tab.button("Settings").click()
    tab.choose("Task", "marginal MAP")
    tab.button("Run").click()
    expect(tab.find(".notice.error")).to_contain_text("needs a query")
    (path := tmp_path / "grid.query").write_text("3 0 12 24\n")
    tab.find(".query-file input[type=file]").set_input_files(path)
    expect(tab.field("Query")).to_have_value("x0, x12, x24")
    tab.button("Run").click()
    tab.finished("max over 3 variables")
    tab.button("Last step").click()
    tab.page.wait_for_url(re.compile(f"task=MMAP.*step={run.last}"))

    tab.page.reload()
    tab.at(run.last)
    tab.shows_interval(run.trace[-1].lower, run.trace[-1].upper)
    tab.shows(".readout .exact b", [value])
    tab.act("detail", "assignment")
    expect(tab.find(".assignment .states").first.locator("td")).to_have_text(
        [str(best[v]) for v in query]
    )
    expect(tab.page.get_by_text("ln Z").locator("visible=true")).to_have_count(0)
    tab.button("File").click()
    with tab.page.expect_download() as saved:
        tab.find("[data-extension='.map']").click()
    assert Path(saved.value.path()).read_text() == format_map(best, "MMAP")

    tab.page.get_by_role("tab", name="Compare").click()
    tab.shows(".readout .figure b", [value])
    tab.button("Edit").nth(1).click()
    expect(tab.field("Query")).to_have_value("x0, x12, x24")
    tab.choose("Task", "MAP")
    tab.button("Change B").click()
    tab.shows(".readout .figure b", [highest := exact(run.model, task="MAP").value])
    expect(tab.find(".variants td.settings")).to_contain_text(["task MAP"] * 3)
    expect(tab.find(".variants td.gap")).to_have_count(3)
    expect(tab.find(".computing")).to_have_count(0)
    assert tab.numbers(".variants td.lower") == pytest.approx([highest] * 3, abs=1e-3)
