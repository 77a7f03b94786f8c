"""The Lab page in Chromium, against the engine's own numbers."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from engine.studies.build import named_study
from engine.studies.executors import InProcess
from engine.studies.running import run_study
from tests.browser.tabs import LATEST, Tab

PLOT = LATEST.format("'lab scatter'")
POINTS = f"Array.from({PLOT}?.renderers[1].data_source.data.y ?? [])"
PLACE = f"""([x, y]) => {{
    const view = Bokeh.index.find_one({PLOT})
    if (!view?.has_finished()) return null
    const corner = view.el.getBoundingClientRect(), {{ x_scale, y_scale }} = view.frame
    return [corner.x + x_scale.compute(x), corner.y + y_scale.compute(y)]
}}"""


def untimed(text):
    lines = csv.DictReader(text.splitlines())
    return [{key: cell for key, cell in line.items() if "seconds" not in key} for line in lines]


def download(tab: Tab) -> str:
    with tab.page.expect_download() as arriving:
        tab.page.get_by_role("button", name="Download CSV").click()
    return Path(arriving.value.path()).read_bytes().decode()


def click_point(tab: Tab, x: float, y: float) -> None:
    """Two frames give the plot time to take its size and draw."""
    tab.page.wait_for_function(PLACE, arg=[x, y])
    tab.page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")
    tab.page.mouse.click(*tab.page.wait_for_function(PLACE, arg=[x, y]).json_value())


def test_a_study_is_run_opened_in_compare_cancelled_and_downloaded(tab: Tab) -> None:
    summary = run_study(named_study("mi-vs-random", models=8, seed=3), InProcess())
    found, status = summary.overall.difference, tab.find(".computing")
    tab.page.get_by_role("tab", name="Lab").click()
    tab.find(".studies [data-value=mi-vs-random]").click()
    expect(tab.find(".results .thesis")).to_contain_text("+0.068")
    tab.fill({"Models": 1001, "Seed": 3})
    tab.button("Run").click()
    expect(tab.find(".refusal")).to_contain_text("from 1 to 1,000 models")
    tab.fill({"Models": 8})
    tab.button("Run").click()
    expect(tab.find(".headline .count")).to_have_text("8")
    assert tab.numbers(".headline .mean") == pytest.approx([found.mean], abs=5.1e-4)
    assert tab.numbers(".headline .p") == pytest.approx([found.p_value], rel=0.05)
    assert tab.numbers(".headline :is(.wins, .losses)") == [found.wins, found.losses]
    differences = [row.values["difference"] for row in summary.rows]
    tab.page.wait_for_function(f"() => {POINTS}.length === 8")
    assert tab.page.evaluate(POINTS) == pytest.approx(differences)
    assert untimed(download(tab)) == untimed(summary.as_csv())

    row = max(summary.rows, key=lambda row: abs(row.values["difference"]))
    click_point(tab, row.index, row.values["difference"])
    expect(tab.find(".variants td.name")).to_have_text(["Ami", "Brandom"])
    lowers = [bound_text(row.values[f"{run}_lower"], Side.LOWER) for run in ("first", "second")]
    expect(tab.find(".variants td.lower")).to_have_text(lowers)

    tab.page.get_by_role("tab", name="Lab").click()
    click_point(tab, row.index, row.values["difference"])
    expect(tab.find(".variants td.lower")).to_have_text(lowers)
    tab.page.get_by_role("tab", name="Lab").click()
    expect(status).to_have_text("Finished 8 of 8 models")
    # The plug-in fails on every model, and each of them gets its turn all the same.
    tab.button("Settings").click()
    tab.choose("Strategy", "fragile")
    tab.button("Run your own pair").click()
    expect(tab.find(".failures")).to_contain_text("8 models that failed")
    expect(tab.find(".failures")).to_contain_text("<b>lost</b>")

    tab.find(".studies [data-value=mi-vs-scope]").click()
    expect(tab.find(".results .thesis")).to_contain_text("+0.339")
    tab.fill({"Models": 1000})
    tab.button("Run").click()
    expect(tab.find(".headline .count")).to_be_visible()
    tab.button("Cancel").click()
    expect(status).to_contain_text("Stopped at")
    done = int(status.inner_text().split()[2])
    expect(tab.find(".headline .count")).to_have_text(str(done))
    assert len(list(csv.DictReader(download(tab).splitlines()))) == done
    tab.button("Resume").click()
    expect(tab.find(".headline .count")).not_to_have_text(str(done))
    assert tab.numbers(".headline .count")[0] > done
