"""The browser that the tests and the benchmarks drive."""

import shutil
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Playwright, expect

from tests.explorer.servers import PATIENCE_SECONDS

_WHOLE = ("chromium", "chromium-browser", "google-chrome")
# Chromium without its own user interface, which opens a page with half the work.
_SHELL = "chromium-headless-shell"
# No request leaves this machine. Playwright's `route` could see to that, but turns the cache off.
_OFFLINE = (
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
)


def launch_chromium(playwright: Playwright) -> Browser:
    """For timing what visitors get: a whole Chromium where there is one."""
    return playwright.chromium.launch(**_options(*_WHOLE, _SHELL))


def launch_profile(playwright: Playwright, folder: Path) -> BrowserContext:
    """For tests: 1280×720 tabs that share a cache of the app's scripts and their compiled code."""
    return playwright.chromium.launch_persistent_context(
        folder, viewport={"width": 1280, "height": 720}, **_options(_SHELL, *_WHOLE)
    )


def _options(*programs: str) -> dict[str, Any]:
    """The first of `programs` on PATH, or else Playwright's own Chromium."""
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    installed = next(filter(None, map(shutil.which, programs)), None)
    return {"executable_path": installed, "args": _OFFLINE}
