"""Exercises, addresses and phones, in the app and on the static site, and both in Firefox."""

import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from engine import GridSpec, Runs, generate_grid, load_runs, record, save_runs
from explorer.cli.main import main
from explorer.pages.lessons.file import load_lessons
from tests.browser.tabs import LATEST, Tab
from tests.explorer.pages.test_exercises import FOLDER, Z
from tests.explorer.servers import PATIENCE_SECONDS

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
# Where the app's newest picture of the model shows a variable, once it is drawn at its own size.
PLACE = f"""variable => {{
    const model = {LATEST.format('"lesson model"')}, view = model && Bokeh.index.find_one(model)
    if (!view?.el.isConnected || !view.is_idle || model.x_range.end !== model.inner_width) return
    const {{ data }} = {LATEST.format('"lesson model spots"')}
    const box = view.el.getBoundingClientRect()
    const row = data.variable.indexOf(variable)
    return model.y_range.start === model.inner_height && [box.x + data.x[row], box.y + data.y[row]]
}}"""
OWN = "lesson-four-kinds.html"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The bundled lessons, one of a teacher's and a run, in a folder below the server's root."""
    root = tmp_path_factory.mktemp("web")
    trace = record(generate_grid(GridSpec(rows=2, columns=3)), ibound=1, final_rounds=3)
    save_runs(Runs.of(trace), run := root / "My grid.run")
    folder = root / "a course" / "week 1"
    assert main(["site", "-o", str(folder), "--lessons", str(FOLDER), str(run)]) == 0
    return folder


@pytest.fixture(scope="module")
def site_url(site):
    handler = partial(QuietHandler, directory=site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a%20course/week%201/"
        server.shutdown()


@pytest.fixture
def visit(browser, profile):
    tabs = []

    def open_at(url, **device):
        page = browser.new_page(**device) if device else profile.new_page()
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        tabs.append(Tab(page, url))
        return tabs[-1]

    yield open_at
    for tab in tabs:
        tab.page.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


def on_page(tab, number):
    expect(tab.find(".page-number")).to_contain_text(f"page {number} of")


def fits_the_phone(tab):
    """Nothing sticks out at the side, no card is cut short, and the text can be read."""
    boxes = tab.find(".lesson, .lesson button, section, .playback button, nav button")
    rights = boxes.evaluate_all("all => all.map(e => e.getBoundingClientRect().right)")
    assert max(*rights, tab.page.evaluate("document.documentElement.scrollWidth")) <= 390
    cut = "all => all.filter(e => e.scrollHeight > e.clientHeight + 2 || e.clientHeight < 30)"
    assert tab.find("section, .sentence").evaluate_all(f"{cut}.map(e => e.textContent)") == []
    size = "e => parseFloat(getComputedStyle(e).fontSize)"
    assert tab.find(".lesson .body, .sentence").first.evaluate(size) >= 13


@pytest.mark.parametrize("where", ["app", "disk"])
def test_each_kind_of_question_is_answered_and_the_place_is_kept(where, visit, request):
    if where == "app":
        tab = visit(request.getfixturevalue("server").url + "?lesson=four-kinds")
    else:
        tab = visit((request.getfixturevalue("site") / OWN).as_uri())

    def click(variable):
        if where == "app":
            tab.page.mouse.click(*tab.page.wait_for_function(PLACE, arg=variable).json_value())
        else:
            tab.find(f"#model [data-variable='{variable}']:visible").click()

    def number(value):
        tab.page.get_by_label("Your answer").fill(str(value))
        tab.page.keyboard.press("Enter")

    def order(variables):
        for variable in variables:
            click(variable)
            expect(tab.button("abcd"[variable])).to_be_disabled()
        tab.button("Check").click()

    # Playing does not go on across a turn of the page.
    on_page(tab, 1)
    tab.button("Play").click()
    tab.page.keyboard.press("PageDown")
    on_page(tab, 2)
    tab.page.keyboard.press("PageDown")
    expect(tab.find(".option.right")).to_have_text("✓ The answer: No")
    expect(tab.button("Play")).to_be_visible()
    tab.at(0)
    tab.button("Back").click()

    questions = (
        (lambda text: tab.button(text).click(), "Yes", "Yes", "No"),
        (click, 3, "d", 2),
        (number, Z + 3, str(Z + 3), Z - 1.5),
        (order, [1, 0, 2, 3], "width 2", [3, 1, 0, 2]),
    )
    for page, (reply, wrong, echoed, right) in zip((2, 4, 6, 8), questions, strict=True):
        on_page(tab, page)
        expect(tab.find(".readout")).to_have_text("Star")
        expect(tab.find(".position:visible")).to_have_count(0)
        assert not re.search(f"{Z}|✓", " ".join(tab.find("section").all_inner_texts()))
        reply(wrong)
        expect(tab.find(".option.wrong")).to_contain_text(echoed)
        tab.page.go_back()
        on_page(tab, page)
        reply(right)
        expect(tab.find(".option")).to_have_text([re.compile("^✓ Right")])
        tab.button("Next" if page < 8 else "Back").click()

    expect(tab.page).to_have_url(re.compile("page=8"))
    tab.page.goto(re.sub(r"page=8", "page=1", tab.page.url))
    expect(tab.find(".lesson .value")).not_to_have_text("0")
    tab.button("3").click()
    expect(tab.find(".lesson .value")).to_have_text("0")
    tab.seek(6)
    expect(tab.page).to_have_url(re.compile(r"ibound=3.*step=6"))
    tab.page.reload()
    tab.at(6)
    expect(tab.find(".readout")).to_contain_text("i-bound 3")
    tab.page.go_back()
    expect(tab.find(".readout")).to_contain_text("i-bound 2")
    if where == "app":
        tab.page.get_by_role("tab", name="Explore").click()
        tab.finished("5×5")
        expect(tab.page).not_to_have_url(re.compile("lesson"))
        tab.page.go_back()
        on_page(tab, 1)


def test_the_site_is_walked_on_a_phone_with_no_request_elsewhere(visit, site, site_url):
    assert sum(path.stat().st_size for path in site.iterdir()) < 15 * 10**6
    tab, asked = visit(site_url, **PHONE), []
    tab.page.on("request", lambda request: asked.append(request.url))
    fits_the_phone(tab)
    tab.find("a.option").first.tap()
    for lesson in load_lessons(FOLDER):
        expect(tab.find(".lesson h1")).to_have_text(lesson.title)
        for page in range(len(lesson.slides)):
            on_page(tab, page + 1)
            fits_the_phone(tab)
            tab.page.touchscreen.tap(360, 735)  # The button at the foot that leads on.
    tab.page.get_by_role("link", name="My grid.run").tap()
    tab.button("First step").tap()
    tab.button("Step forward").tap()
    expect(tab.page).to_have_url(re.compile("#step=1$"))
    expect(tab.find("#blackboard td").first).to_be_visible()
    fits_the_phone(tab)
    assert asked and all(url.startswith(site_url) for url in asked)


def test_the_apps_lessons_work_on_a_phone(visit, server):
    tab = visit(server.url + "?lesson=four-kinds&lesson.page=3", **PHONE)
    on_page(tab, 3)
    tab.button("Step forward").tap()
    tab.at(1)
    fits_the_phone(tab)
    tab.button("Next").tap()
    on_page(tab, 4)
    # A swipe over a picture scrolls the page, and a tap on it answers.
    x, y = tab.page.wait_for_function(PLACE, arg=0).json_value()
    touch = partial(tab.page.context.new_cdp_session(tab.page).send, "Input.dispatchTouchEvent")
    for rank, kind in enumerate(["touchStart", *["touchMove"] * 12]):
        touch({"type": kind, "touchPoints": [{"x": x, "y": y - 25 * rank}]})
    touch({"type": "touchCancel", "touchPoints": []})
    scrolled = "e => e.scrollTop + e.clientHeight + 2 > e.scrollHeight"
    tab.page.wait_for_function(scrolled, arg=tab.find(".text-and-views").element_handle())
    tab.page.touchscreen.tap(*tab.page.wait_for_function(PLACE, arg=2).json_value())
    expect(tab.find(".option.right")).to_have_text("✓ Right: c")
    tab.button("Next").tap()
    expect(tab.find(".blackboard")).to_be_visible()
    fits_the_phone(tab)


class Firefox:
    """Selenium's Firefox, with a search that goes into shadow roots."""

    _FIND = """
        const within = (root) => root && (root.querySelector(arguments[0])
            ?? [...root.querySelectorAll("*")].map((e) => within(e.shadowRoot)).find(Boolean))
        return within(document)"""

    def __init__(self, driver):
        self.driver, self.wait = driver, WebDriverWait(driver, PATIENCE_SECONDS, 0.05).until

    def click(self, selector):
        self.wait(lambda driver: driver.execute_script(self._FIND, selector)).click()

    def shows(self, selector, text):
        script = f"{self._FIND}?.textContent ?? ''"
        self.wait(lambda driver: text in driver.execute_script(script, selector))

    def reload_at(self, part):
        self.wait(lambda driver: part in driver.current_url)
        self.driver.refresh()


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("Firefox or geckodriver is not installed.")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(program)
    options.add_argument("--headless")
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    for name, value in (preferences | {"network.dns.disabled": True}).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1280, 800)
        yield Firefox(driver)


def test_firefox_steps_downloads_reloads_and_reads_the_site(
    firefox, server, site, site_url, tmp_path
):
    firefox.driver.get(server.url.replace("localhost", "127.0.0.1") + "?grid=3x3&step=4")
    firefox.shows(".position", "step 4 of")
    firefox.shows(".readout .exact", ".")
    firefox.click(".forward")
    firefox.shows(".position", "step 5 of")
    firefox.reload_at("step=5")
    firefox.shows(".position", "step 5 of")
    firefox.shows(".readout .exact", ".")
    firefox.click("[popovertarget]")
    firefox.click("[data-extension='.run']")
    firefox.wait(lambda _: any(p.stat().st_size for p in tmp_path.glob("*.run")))
    firefox.wait(lambda _: not any(tmp_path.glob("*.part")))
    assert len(load_runs(next(tmp_path.glob("*.run"))).model.domains) == 9
    for index in (site_url, (site / "index.html").as_uri()):
        firefox.driver.get(index)
        firefox.click(f"a[href='{OWN}']")
        firefox.click(".forward")
        firefox.reload_at("step=1")
        firefox.shows(".position", "step 1 of")
        firefox.click("footer .main")
        firefox.click(".option[data-value='2']")
        firefox.shows(".option", "✓ Right: No")
        firefox.driver.back()
        firefox.shows(".page-number", "page 2 of")
