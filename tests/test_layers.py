"""Each folder imports only the folders before it, and the engine knows nothing of the app."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = (
    *("engine.model", "engine.formats", "engine.structure", "engine.bounds", "engine.assignments"),
    *(
        "engine.search",
        "engine.strategies",
        "engine.run",
        "engine.solving",
        "engine.insight",
        "engine.runfile",
    ),
    "engine.studies",
    *("explorer.workers", "explorer.session", "explorer.render", "explorer.widgets"),
    *("explorer.views", "explorer.export", "explorer.pages", "explorer.website", "explorer.cli"),
)
DRAWING = ("panel", "panel_material_ui", "bokeh", "holoviews")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_folders_import_only_those_before_them():
    folders = {
        ".".join(p.parent.parts[-2:])
        for top in ("engine", "explorer")
        for p in (ROOT / top).glob("*/__init__.py")
    }
    assert folders <= set(LAYERS)
    for rank, layer in enumerate(LAYERS):
        banned = LAYERS[rank + 1 :] + DRAWING * layer.startswith("engine")
        for path in ROOT.joinpath(*layer.split(".")).rglob("*.py"):
            assert [
                name
                for name in imports(path)
                if f"{name}.".startswith(tuple(f"{b}." for b in banned))
            ] == [], path


@pytest.mark.slow
def test_the_command_line_starts_without_the_drawing_libraries():
    code = "import sys, explorer.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert set(DRAWING).isdisjoint(loaded.stdout.split())
