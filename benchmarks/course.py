"""The static site's size and how soon its lessons open, and the exported page against 0.2.0.

python -m benchmarks.course [site] [export]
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


def export(folder: Path) -> None:
    """Both versions export one file, which 0.2.0 saved. The first call of each loads caches."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(old := folder / "released", filter="data")

    def python(tree: Path, *arguments: object) -> float:
        line, path = [sys.executable, *map(str, arguments)], {"PYTHONPATH": str(tree)}
        return timed(lambda: subprocess.check_output(line, cwd=tree, env=os.environ | path))

    python(old, "-c", _SAVE, run := folder / "grid.run")
    arguments = ("-m", "explorer.cli", "export", run, "-o", folder / "grid.html")
    pairs = [[python(tree, *arguments) for tree in (old, ROOT)] for _ in range(1 + _REPEATS)]
    then, now = map(median, zip(*pairs[1:], strict=True))
    heading("Export `.html`, whole process", "Input", "0.2.0", "Now", "Times faster")
    row("10×10", duration(then), duration(now), f"{then / now:.2f}")


if __name__ == "__main__":
    parts = {"site": site, "export": export}
    for name in chosen(parts):
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(temporary))
