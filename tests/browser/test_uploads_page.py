"""Uploads good and bad, and the settings that belong to one model, in a browser."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine import GridSpec, exact, generate_grid, read_model, write_model
from engine.model.edits import Edit, Verb, edit_model

FIRST = generate_grid(GridSpec(rows=2, columns=3, seed=1))
SECOND = generate_grid(GridSpec(rows=3, columns=3, seed=2))
SEEN = {0: 1, 4: 0}


@pytest.fixture
def files(tmp_path):
    write_model(FIRST.observe(SEEN), tmp_path / "first.uai")
    write_model(SECOND, tmp_path / "second.uai")
    (tmp_path / "cut.uai").write_text("MARKOV\n2\n2 2\n1\n2 0 1\n4\n1 2")
    (tmp_path / "bad.evid").write_text("1 99 0")
    return tmp_path


def shows(tab, title, model):
    expect(tab.find(".readout:visible .about b")).to_have_text(title)
    tab.shows(".readout:visible .figure:has-text('exact') b", [exact(model).ln_z])
    lines = [f"evidence on {len(model.evidence)} variables"] if model.evidence else []
    expect(tab.find(".readout:visible .evidence")).to_have_text(lines)


def turn_to(tab, page):
    tab.page.get_by_role("tab", name=page).click()
    expect(tab.page.get_by_role("tab", name=page)).to_have_attribute("aria-selected", "true")
    tab.button("Settings").click()


def test_a_refused_file_changes_nothing_and_evidence_and_an_order_stay_with_their_model(
    open_tab, server, files
):
    tab = open_tab(replace(server, url=f"{server.url}?grid=2x2"))
    tab.finished("2×2")
    tab.button("Settings").click()
    tab.upload(files / "cut.uai")
    expect(tab.find(".notice.error")).to_contain_text("cut.uai")
    tab.fill({"i-bound": 3})
    tab.button("Run").click()
    tab.finished("2×2 Ising grid · i-bound 3")

    tab.upload(files / "first.uai")
    shows(tab, "first.uai", FIRST)
    tab.choose("Order", "my own")
    tab.fill({"Own order": "5 4 3 2 1 0"})
    tab.upload(files / "first.uai.evid", "evidence")
    shows(tab, "first.uai", FIRST.observe(SEEN))
    tab.upload(files / "bad.evid", "evidence")
    expect(tab.find(".notice.error")).to_contain_text("bad.evid")
    expect(tab.find(".evidence-file .held")).to_have_text("first.uai.evid")
    expect(tab.field("Own order")).to_have_value("5 4 3 2 1 0")

    turn_to(tab, "Compare")
    shows(tab, "first.uai", FIRST.observe(SEEN))
    tab.button("Change the model").click()
    tab.upload(files / "second.uai")
    shows(tab, "second.uai", SECOND)

    turn_to(tab, "Build")
    tab.upload(files / "second.uai")
    shows(tab, "second.uai", SECOND)
    expect(tab.find(".readout:visible .about")).to_contain_text("cheapest order")
    expect(tab.find(".evidence-file .held")).to_have_text("")
    tab.field("Find").fill("x8")
    tab.field("Find").press("Enter")
    tab.field("Field h").fill("2")
    tab.button("Set field").click()
    edited = edit_model(SECOND, [Edit(Verb.FIELD, (8,), (2.0,))])
    shows(tab, "second.uai, edited", edited)
    tab.upload(files / "cut.uai")
    expect(tab.find(".refusal:visible")).to_contain_text("cut.uai")
    expect(tab.button("Undo")).to_be_enabled()
    tab.upload(files / "first.uai.evid", "evidence")
    shows(tab, "second.uai, edited", edited.observe(SEEN))
    tab.button("Undo").click()
    shows(tab, "second.uai", SECOND.observe(SEEN))
    tab.button("Upload").click()
    tab.find(".evidence-file .remove").click()
    shows(tab, "second.uai", SECOND)


def test_the_schedule_of_manual_does_not_pass_to_the_next_strategy(open_tab, server):
    link = "?grid=2x2&strategy=manual&schedule=best-first"
    tab = open_tab(replace(server, url=server.url + link))
    tab.finished("manual")
    tab.button("Settings").click()
    tab.choose("Strategy", "mi")
    tab.button("Run").click()
    tab.finished("· mi ·")
    expect(tab.page).to_have_url(re.compile(r"\?grid=2x2&step=\d+$"))


def test_other_formats_are_read_or_named(open_tab, server, tmp_path):
    (formula := tmp_path / "three.cnf").write_text("p cnf 3 2\n1 -2 0\n2 3 0\n")
    (other := tmp_path / "other.wcsp").write_text("other 2 2 1 5")
    tab = open_tab(replace(server, url=f"{server.url}?grid=2x2"))
    tab.finished("2×2")
    tab.button("Settings").click()
    tab.upload(other)
    expect(tab.find(".notice.error")).to_contain_text("looks like a toulbar2 weighted CSP")
    for path in (formula, Path(__file__).parents[1] / "engine/formats/lawn/lawn.xdsl"):
        tab.upload(path)
        shows(tab, path.name, read_model(path))
