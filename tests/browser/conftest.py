"""One server and one Chromium for all browser tests, and a tab for each."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, BrowserContext, sync_playwright

from tests.browser.chromium import launch_profile
from tests.browser.tabs import Tab
from tests.explorer.servers import PATIENCE_SECONDS, Server, serving


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    log = tmp_path_factory.mktemp("server") / "log"
    plugin = str(Path(__file__).with_name("fragile.py"))
    lessons = str(Path(__file__).parents[1] / "explorer" / "own-lessons")
    arguments = ["explorer.cli", "serve", "--no-browser", "--plugin", plugin, "--lessons", lessons]
    with serving(arguments, log) as started:
        yield started


@pytest.fixture(scope="session")
def profile(tmp_path_factory: pytest.TempPathFactory) -> Iterator[BrowserContext]:
    """Its tabs share only a cache, since the app keeps its state in each tab's own storage."""
    with sync_playwright() as playwright:
        yield launch_profile(playwright, tmp_path_factory.mktemp("profile"))


@pytest.fixture(scope="session")
def browser(profile: BrowserContext) -> Browser:
    """For a page with a device of its own, and an empty cache."""
    return profile.browser


@pytest.fixture
def open_tab(profile: BrowserContext) -> Iterator[Callable[[Server], Tab]]:
    """Opens 1280×720 tabs. An error in the browser or the server fails the test."""
    opened: list[tuple[Tab, Server, int]] = []

    def open_on(server: Server) -> Tab:
        logged = len(server.log.read_text())
        page = profile.new_page()
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        opened.append((tab := Tab(page, server.url), server, logged))
        return tab

    yield open_on
    for tab, _, _ in opened:
        tab.page.close()
    for tab, server, logged in opened:
        assert tab.problems == []
        assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def tab(open_tab: Callable[[Server], Tab], server: Server) -> Tab:
    """A new visitor, once the opening example is computed."""
    tab = open_tab(server)
    tab.finished("i-bound")
    return tab
