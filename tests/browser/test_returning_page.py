"""A picture answers clicks and follows its size, however often it has left the page."""

from playwright.sync_api import expect

from explorer.render.canvas_controls import WIDTH as BUTTONS_WIDTH

_WIDTH = "name => Bokeh.documents[0].get_model_by_name(name).x_range.end"


def visit_page(tab, name, mark):
    tab.page.get_by_role("tab", name=name).click()
    expect(tab.find(mark).first).to_be_visible()


def edits(tab, variable):
    tab.drawn("build")
    tab.click_on("build", "variable", variable)
    expect(tab.page.get_by_role("heading", name=f"x{variable}").first).to_be_visible()


def seeks_on(tab, plot):
    """A click near the right end of the bounds moves on from the first step."""
    tab.seek(0)
    box = tab.drawn(plot)
    tab.page.mouse.click(box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 3)
    expect(tab.find(".position")).not_to_contain_text("step 0 of")


def test_pictures_answer_after_other_pages_presenting_and_a_change_of_theme(tab):
    tab.drawn("model")
    tab.seek(0)  # Later steps have fill-in edges too.
    edges = len(tab.plotted("model lines", "x0"))
    visit_page(tab, "Build", "[data-do=undo]")
    edits(tab, 12)
    visit_page(tab, "Lessons", ".dashboard-lesson .sentence")
    tab.find(".option").nth(5).click()
    expect(tab.find(".page-number")).to_be_visible()
    tab.drawn("lesson bounds")
    visit_page(tab, "Build", "[data-do=undo]")
    visit_page(tab, "Lessons", ".dashboard-lesson .sentence")
    seeks_on(tab, "lesson bounds")
    visit_page(tab, "Build", "[data-do=undo]")
    edits(tab, 13)

    # The drawer closes as the page is left, which widens the picture at its last moment.
    tab.button("Settings").click()
    tab.page.wait_for_function(f"name => ({_WIDTH})(name) < 700", arg="build")
    visit_page(tab, "Explore", ".dashboard-explore")
    visit_page(tab, "Build", "[data-do=undo]")
    tab.page.wait_for_function(f"name => ({_WIDTH})(name) > 800", arg="build")

    # What is drawn while a picture is away is there when it comes back.
    tab.button("Delete the variable and its factors").click()
    tab.finished("edited")
    visit_page(tab, "Explore", ".dashboard-explore")
    seeks_on(tab, "bounds")
    tab.seek(0)
    assert len(tab.plotted("model lines", "x0")) == edges - 4
    for width in (1700, 1100):
        tab.page.set_viewport_size({"width": width, "height": 720})
        fits = f"name => Math.abs(({_WIDTH})(name) - {0.3 * width - BUTTONS_WIDTH}) < 25"
        tab.page.wait_for_function(fits, arg="model")

    tab.page.get_by_label("Speed").select_option("5")
    for plot in ("large bounds", "bounds") * 2:
        tab.page.keyboard.press("p")
        expect(tab.find(".dashboard-large")).to_have_count(int(plot != "bounds"))
        tab.button("Light or dark theme").click()
        seeks_on(tab, plot)
    expect(tab.page.get_by_label("Speed")).to_have_value("5")
