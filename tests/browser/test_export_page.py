"""The exported page in Chromium, from a file."""

from functools import cache

import pytest
from playwright.sync_api import expect

from engine import GridSpec, Kind, Runs, generate_grid, record
from engine.bounds.interval import interval_text
from explorer.export import frames
from explorer.export.page import replay_html
from explorer.export.subjects import drawable
from explorer.notebook import show
from explorer.render.formatting import amount, number
from explorer.render.palette import DARK, LIGHT
from explorer.session.run import Unit
from tests.engine.runfile.samples import NAMES, ROUNDS, varied_runs


@cache
def small_run():
    model = generate_grid(GridSpec(rows=4, columns=4))
    return drawable(Runs.of(record(model, ibound=3, **ROUNDS | {"move_rounds": 8})))[0]


@pytest.fixture
def open_file(browser, tmp_path):
    """Any message on the console, dialog or request besides the file fails the test."""
    page, path, problems = browser.new_page(), tmp_path / "replay.html", []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_html(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_html
    page.close()
    assert problems == []


def expect_step(page, run, index):
    step = run.trace[index]
    sides = [
        side
        for side in ("lower", "upper")
        if any(getattr(each.weights[0], side) is not None for each in run.trace)
    ]
    expect(page.locator(".position")).to_have_text(f"step {index} of {run.last}")
    expect(page.locator(".interval")).to_have_text(interval_text(step.lower, step.upper))
    expect(page.locator("#join-graph-text")).to_contain_text(
        f"{len(run.trace.graph_at(index).regions)} regions"
    )
    assert page.locator("#scopes tbody").last.locator(".weight").all_inner_texts() == [
        "–" if weight is None else number(weight)
        for weights in sorted(step.weights, key=lambda weights: run.slots[weights.region])
        for weight in (getattr(weights, side) for side in sides)
    ]


def selected(page, part, attribute):
    marked = page.locator(f"#{part} .selected[data-{attribute}]").all()
    return {int(element.get_attribute(f"data-{attribute}")) for element in marked}


def test_a_10_by_10_run_is_whole_within_5_mb(open_file):
    model = generate_grid(GridSpec(rows=10, columns=10))
    trace = record(model, ibound=4, initial_rounds=15, move_rounds=15, final_rounds=15)
    (run,) = drawable(Runs.of(trace))
    html = replay_html([run])
    assert len(html.encode()) <= 5 * 10**6
    page = open_file(html)
    expect_step(page, run, run.opening)
    scores = [amount(candidate.score) for candidate in trace[run.opening].candidates]
    assert page.locator("#candidates .score").all_inner_texts() == scores
    assert page.locator("#model .spot").count() == 100
    expect(page.locator("#readout .exact")).to_contain_text(number(run.exact))
    for index in (0, 7, 1000, 1001, 1002, run.last):
        page.get_by_label("Timeline").fill(str(index))
        expect_step(page, run, index)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_keys_buttons_play_and_the_plot_move_through_the_run(open_file):
    run = small_run()
    page, index = open_file(replay_html([run])), run.opening
    for unit in Unit:
        page.get_by_role("button", name=unit, exact=True).click()
        for key, presses in (("ArrowRight", 1), ("ArrowRight", 1), ("ArrowLeft", -1)):
            page.keyboard.press(key)
            expect_step(page, run, index := run.stop_from(index, unit, presses))
    page.keyboard.press("Home")
    expect(page.locator("#algorithm .lit")).to_contain_text("every factor")
    page.get_by_label("Speed").select_option("20")
    page.keyboard.press(" ")
    expect_step(page, run, run.last)
    page.locator("#bounds svg:visible").click(position={"x": 10, "y": 60})
    expect_step(page, run, 0)


def test_play_stops_as_the_last_step_shows(open_file):
    run = small_run()
    page = open_file(replay_html([run]))
    page.get_by_label("Speed").select_option("0.5")
    for key in ("End", "ArrowLeft", " "):
        page.keyboard.press(key)
    assert page.locator(".play").get_attribute("aria-label") == "Play"
    expect_step(page, run, run.last)


def test_a_selection_shows_in_every_view_and_the_theme_turns(open_file):
    run = small_run()
    page, step = open_file(replay_html([run])), run.trace[run.opening]
    v = step.chosen.move.variable
    page.locator(f"#model [data-variable='{v}']").click()
    assert [selected(page, p, "variable") for p in ("model", "scopes", "candidates")] == [{v}] * 3
    holders = selected(page, "join-graph", "region")
    assert holders and all(v in run.regions[r].scope for r in holders)
    region = run.regions[step.weights[0].region]
    page.locator(f"#join-graph [data-region='{region.id}']").click()
    assert selected(page, "scopes", "region") == {region.id}
    page.keyboard.press("ArrowRight")
    assert selected(page, "model", "variable") == set(region.scope)
    page.keyboard.press("Escape")
    expect(page.locator(".selected")).to_have_count(0)
    page.locator(f"#scopes [data-variable='{v}']").press("Enter")
    assert selected(page, "model", "variable") == {v}
    for palette in (LIGHT, DARK):
        colour = f"rgb{tuple(bytes.fromhex(palette.upper[1:]))}"
        expect(page.locator("#bounds-marks polygon").first).to_have_css("fill", colour)
        page.get_by_label("Light or dark").click()


def test_each_run_of_a_file_is_there_and_names_stay_text(open_file):
    runs = drawable(varied_runs())
    page = open_file(replay_html(runs))
    assert page.title().startswith(varied_runs().title)
    for run in runs:
        page.get_by_label("Run", exact=True).select_option(label=run.name)
        expect_step(page, run, run.opening)
        expect(page.locator("#model [data-variable='1'] title")).to_contain_text(NAMES[1])
        page.keyboard.press("End")
        expect_step(page, run, run.last)
    assert page.locator("img").count() == 0


def test_a_thinned_page_says_so_and_keeps_its_numbers_right(open_file, monkeypatch):
    monkeypatch.setattr(frames, "MAX_STEPS", 1)
    run = small_run()
    page, kept = open_file(replay_html([run])), frames.kept_steps(run)
    expect(page.get_by_role("alert")).to_contain_text(f"{len(kept)} of the run's {run.last + 1}")
    page.get_by_label("Timeline").fill(str(index := run.indices[Kind.MOVE][0]))
    for later in kept[kept.index(index) + 1 :][:3]:
        page.keyboard.press("ArrowRight")
        expect_step(page, run, later)


def test_the_notebook_frame_plays_in_its_sandbox(open_file):
    run = small_run()
    page = open_file(f"<!doctype html><meta charset=utf-8>{show(run.trace)._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.get_by_label("Step forward").click()
    expect_step(frame, run, run.opening + 1)
