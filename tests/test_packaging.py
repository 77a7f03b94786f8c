"""`pyproject.toml` ships every package and file, and names what the code imports."""

import re
import sys
import tomllib
from fnmatch import fnmatch
from importlib.metadata import packages_distributions
from pathlib import Path

from tests.test_layers import ROOT, imports

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SETUP = PROJECT["tool"]["setuptools"]
FOLDERS = {"engine": "engine", "explorer": "explorer", "assets": "bucketscope_assets"}
FILES = [
    path.relative_to(ROOT)
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]
MODULES = [path for path in FILES if path.suffix == ".py"]


def package(folder: Path) -> str:
    return ".".join([FOLDERS[folder.parts[0]], *folder.parts[1:]])


def normal(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def test_every_package_is_discovered():
    assert SETUP["package-dir"] == {name: folder for folder, name in FOLDERS.items()}
    assert [path for path in MODULES if path.with_name("__init__.py") not in MODULES] == []


def test_every_other_file_is_shipped():
    data = SETUP["package-data"]

    def shipped(path):
        home = next(folder for folder in path.parents if folder / "__init__.py" in MODULES)
        patterns = [*data["*"], *data.get(package(home), ())]
        inside = path.relative_to(home)
        return any(
            fnmatch(inside.as_posix(), pattern) and pattern.count("/") == len(inside.parts) - 1
            for pattern in patterns
        )

    # The README's pictures are no part of the app.
    needed = (p for p in FILES if not (p.parts[0] == "assets" and p.suffix in (".png", ".gif")))
    assert [path for path in needed if path.suffix != ".py" and not shipped(path)] == []


def test_the_dependencies_are_what_the_code_imports():
    tops = {name.split(".")[0] for path in MODULES for name in imports(ROOT / path)}
    owners = packages_distributions()
    used = {normal(owners[top][0]) for top in tops - sys.stdlib_module_names - FOLDERS.keys()}
    declared = set(map(normal, PROJECT["project"]["dependencies"]))
    # Extras bring the first two and numba the third. The last is there only for its upper bound.
    assert used - {"distributed", "pgmpy", "llvmlite"} == declared - {"linkify-it-py"}


def test_every_dependency_has_a_lower_bound():
    assert [line for line in PROJECT["project"]["dependencies"] if ">=" not in line] == []
