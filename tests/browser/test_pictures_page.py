"""Panning and zooming a picture, and a figure of several runs, in a browser."""

from dataclasses import replace

from playwright.sync_api import expect


def test_a_picture_is_zoomed_panned_and_shown_whole(open_tab, server):
    tab = open_tab(replace(server, url=f"{server.url}?grid=10x10&ibound=1&move_rounds=0"))
    tab.finished("10×10")
    box, mouse = tab.drawn("model"), tab.page.mouse

    def shows(condition: str) -> None:
        source = "Bokeh.documents[0].get_model_by_name('model spots')"
        tab.page.wait_for_function(f"(shown => {condition})([...{source}.data.variable])")

    shows("shown.length == 100")
    mouse.move(box["x"] + 0.14 * box["width"], box["y"] + 0.45 * box["height"])
    for _ in range(3):
        mouse.wheel(0, -200)
    shows("shown.length < 40 && shown.includes(41)")
    mouse.move(box["x"] + 300, box["y"] + 200)
    mouse.down()
    mouse.move(box["x"] + 40, box["y"] + 200, steps=4)
    mouse.up()
    shows("!shown.includes(41) && shown.includes(45)")
    tab.button("Show all of it").first.click()
    shows("shown.length == 100")


def test_compare_gives_a_figure_of_its_runs(open_tab, server):
    tab = open_tab(replace(server, url=f"{server.url}?grid=2x2&page=compare"))
    expect(tab.find(".variants td.gap")).to_have_count(3)
    expect(tab.find(".computing")).to_have_count(0)
    tab.button("Figure").click()
    with tab.page.expect_download() as waiting:
        tab.find("[data-figure=memory][data-extension='.svg']").click()
    figure = waiting.value.path().read_text("utf-8")
    assert all(f">{text}<" in figure for text in ("A: mi", "B: scope", "memory, KB"))
