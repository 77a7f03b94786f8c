"""The static site's size and speed, and against 0.2.0 the export and a class opening the app.

python -m benchmarks.course [site] [export] [opening]
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.common import RELEASE, ROOT, chosen, command, duration, heading, row, timed
from engine.sizes import format_size
from tests.browser.chromium import launch_chromium

_REPEATS = 3
_SAVE = (
    "import sys\nfrom engine import *\n"
    "trace = record(generate_grid(GridSpec(rows=10, columns=10, seed=310)))\n"
    "save_runs(Runs({'mi': trace}), sys.argv[1])"
)
# Each version brings its own server and visitor. The server's start and first page are not timed.
_OPEN = """
import asyncio, time
from benchmarks.classroom import Visitor, _processor_seconds, _warm, own_server

async def measure(server):
    await _warm(server)
    used, started = _processor_seconds(server), time.perf_counter()
    await asyncio.gather(*(Visitor().open(server.url) for _ in range(30)))
    print(time.perf_counter() - started, _processor_seconds(server) - used)

with own_server() as server:
    asyncio.run(measure(server))
"""


def site(folder: Path) -> None:
    seconds = command("site", "-o", folder)
    size = format_size(sum(path.stat().st_size for path in folder.iterdir()))
    heading(f"The site: {size}, written in {duration(seconds)}", "Page", "Size", "Opens from disk")
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()

        def show(path: Path) -> None:
            page.goto(path.as_uri())
            page.locator(".position").wait_for()

        for path in sorted(folder.glob("lesson-*.html")):
            seconds = median(timed(lambda path=path: show(path)) for _ in range(_REPEATS))
            row(path.name, format_size(path.stat().st_size), duration(seconds))


def released_tree(folder: Path) -> Path:
    """All of version 0.2.0, from this checkout's history, in a new folder inside `folder`."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(tree := folder / "released", filter="data")
    return tree


def python_in(tree: Path, *arguments: object, **environment: str) -> str:
    """What Python prints when it is run on the source in `tree`."""
    line, path = [sys.executable, *map(str, arguments)], {"PYTHONPATH": str(tree)}
    return subprocess.check_output(line, cwd=tree, env=os.environ | path | environment, text=True)


def export(folder: Path) -> None:
    """Both versions export one file, which 0.2.0 saved. The first call of each loads caches."""
    old = released_tree(folder)

    def seconds(tree: Path, environment: dict[str, str]) -> float:
        arguments = ("-m", "explorer.cli", "export", run, "-o", folder / "grid.html")
        return timed(lambda: python_in(tree, *arguments, **environment))

    python_in(old, "-c", _SAVE, run := folder / "grid.run")
    # An installed program has bytecode. A checkout lacks it under PYTHONDONTWRITEBYTECODE.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    heading("Export `.html`, whole process", "Input", "0.2.0", "Now", "Times faster")
    for what, environment in (("10×10", {}), ("10×10, with bytecode as installed", compiled)):
        pairs = [[seconds(tree, environment) for tree in (old, ROOT)] for _ in range(1 + _REPEATS)]
        then, now = map(median, zip(*pairs[1:], strict=True))
        row(what, duration(then), duration(now), f"{then / now:.2f}")


def opening(folder: Path) -> None:
    """Until the last of 30 visitors who come at once has a page that shows the run."""
    trees = released_tree(folder), ROOT
    pairs = [[python_in(tree, "-c", _OPEN).split() for tree in trees] for _ in range(_REPEATS)]
    heading("30 visitors open the page at once", "What", "0.2.0", "Now", "Times faster")
    for rank, what in enumerate(("Until all see the run", "The server's processor time")):
        then, now = (median(float(pair[version][rank]) for pair in pairs) for version in (0, 1))
        row(what, duration(then), duration(now), f"{then / now:.2f}")


if __name__ == "__main__":
    parts = {"site": site, "export": export, "opening": opening}
    for name in chosen(parts):
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(temporary))
