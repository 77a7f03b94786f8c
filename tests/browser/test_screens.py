"""The app in a small window, enlarged cards, and tooltips in the dark theme."""

from playwright.sync_api import expect

from explorer.render.palette import DARK
from tests.browser.tabs import Tab

# The text of each element that reaches past the side of a box that clips it.
CUT_OFF = """elements => elements.filter(element => {
    const own = element.getBoundingClientRect()
    for (let box = element; box; box = box.parentElement ?? box.getRootNode().host) {
        const { left, right } = box.getBoundingClientRect()
        const clips = getComputedStyle(box).overflowX !== "visible"
        if (clips && own.width && (own.left < left - 1 || own.right > right + 1)) return true
    }
    return element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0
}).map(element => element.textContent)"""


def cut_off(tab: Tab) -> list[str]:
    parts = "th, td, button, li, header span, .figure, .interval"
    return tab.find(f":is({parts}):visible").evaluate_all(CUT_OFF)


def test_nothing_is_cut_off_at_1024_pixels_with_the_drawer_open(tab: Tab) -> None:
    tab.page.set_viewport_size({"width": 1024, "height": 720})
    tab.button("Settings").click()
    expect(tab.field("i-bound")).to_be_visible()
    expect(tab.field("T")).to_have_count(0)
    expect(tab.find(".measured .final").last).not_to_have_text("…")
    tab.drawn("model")
    assert cut_off(tab) == []
    readout, drawer = (tab.find(each).bounding_box() for each in (".readout", ".drawer"))
    assert readout["y"] >= 0 and readout["y"] + readout["height"] <= drawer["y"]

    tab.page.get_by_role("tab", name="Lab").click()
    tab.fill({"Models": 4})
    tab.button("Run").click()
    expect(tab.find(".computing")).to_contain_text("Finished")
    tab.button("Settings").click()
    expect(tab.field("i-bound").first).to_be_visible()
    assert cut_off(tab) == []
    tab.button("Settings").click()
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    tab.button("Present").click()
    expect(tab.button("Present")).to_have_attribute("aria-pressed", "true")
    assert cut_off(tab) == []
    assert tab.find(".bk-Figure").last.bounding_box()["height"] > 180


def test_an_enlarged_card_goes_on_stepping_and_its_tips_follow_the_theme(tab: Tab) -> None:
    small, (index, _) = tab.drawn("bounds"), tab.position()
    tab.button("Light or dark theme").click()
    tab.find("section:has(h2:text-is('Bounds'))").get_by_label("Enlarge").click()
    expect(tab.find("h2:visible")).to_have_text(["Bounds"])
    assert tab.drawn("bounds")["height"] > 2 * small["height"]
    tab.page.keyboard.press("ArrowRight")
    tab.at(index + 1)
    tab.page.keyboard.press("Escape")
    expect(tab.find("h2:visible")).to_have_count(6)

    box, tip = tab.drawn("model"), tab.find(".bk-Tooltip:visible").first
    middle = (box[a] + box[b] / 2 for a, b in (("x", "width"), ("y", "height")))
    tab.page.mouse.move(*middle, steps=5)
    for name, colour in (("background-color", DARK.paper), ("color", DARK.ink)):
        expect(tip).to_have_css(name, f"rgb{tuple(bytes.fromhex(colour[1:]))}")
