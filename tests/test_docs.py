"""The manual is whole and current, its links lead somewhere, and all its examples run.

A page's code blocks run in order, in an empty folder. A block whose first line is a comment that
holds only a file's name is saved under that name.
"""

import doctest
import importlib
import re
import runpy
import shlex
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

import engine
from engine import ORDERS, STRATEGIES, TIGHTENERS, InProcess
from engine.formats.files import READERS
from explorer.cli import launch
from explorer.cli.main import main
from explorer.pages.compare.link import read_choices
from explorer.session.examples import EXAMPLES
from explorer.session.link import parse_query, read_link
from explorer.views.registry import VIEWS

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
WITH_EXAMPLES = [name for name, text in PAGES.items() if re.search(r"```(python|sh)\n", text)]
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for top in ("engine", "explorer")
    for path in sorted((ROOT / top).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))
# These install, start a server or reach another machine.
OTHER_PROGRAMS = ("python", "pip", "panel", "pytest", "ssh")


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    """An empty folder, no server, no worker processes, and nothing left in a registry."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("engine.solving.solve.DEFAULT_TIME", 0.5)
    monkeypatch.setattr(launch, "run", lambda arguments: None)
    monkeypatch.setattr("explorer.notebook._SERVER.open", lambda call, port: "")
    monkeypatch.setattr("explorer.cli.study.Processes", lambda jobs: InProcess())
    monkeypatch.setattr("engine.studies.running.Processes", InProcess)
    monkeypatch.setattr("engine.studies.table.running.Processes", lambda jobs: InProcess())
    with ExitStack() as stack:
        for registry in (STRATEGIES, TIGHTENERS, ORDERS, READERS, VIEWS):
            stack.enter_context(patch.dict(registry))
        yield


def anchors(text):
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def run_command(line):
    program, *words = shlex.split(line, comments=True)
    if program in OTHER_PROGRAMS:
        return
    assert program == "bucketscope"
    # The last of two options counts, so these only shorten the work.
    shorter = {"study": ["--models", "1", "--no-cache"], "solve": ["--time", "0.5"]}
    shorter["site"] = ["--no-bundled", "--lessons", str(ROOT / "tests/explorer/own-lessons")]
    shorter["table"] = ["--time", "0.05", "--no-cache"]
    assert main([*words, *shorter.get(words[0], [])]) == 0, line


def test_links_lead_to_files_and_headings():
    broken = []
    for name, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", text)):
            path, _, anchor = link.partition("#")
            target = (ROOT / name).parent / path if path else ROOT / name
            if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
                broken.append((name, link))
    assert broken == []


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if f"({name})" not in PAGES["README.md"]] == ["README.md"]


def test_the_source_files_that_the_manual_names_exist():
    named = re.findall(
        r"`((?:engine|explorer|tests|assets|docs)/[\w/.-]*)`", "".join(PAGES.values())
    )
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_generated_reference_is_current():
    stale = [name for name, text in PAGES.items() if GENERATOR["regenerated"](text) != text]
    assert stale == [], "Run: python docs/generate.py"


def test_every_public_name_is_in_the_reference():
    public = {*engine.__all__, *(n for names in GENERATOR["OTHER_NAMES"].values() for n in names)}
    assert set(re.findall(r"^### `(\w+)`", PAGES["docs/reference/api.md"], re.MULTILINE)) == public


def test_no_example_hides_in_a_block_without_a_language():
    plain = [code for text in PAGES.values() for kind, code in BLOCK.findall(text) if not kind]
    assert [code for code in plain if code.startswith(("bucketscope ", "from ", "import "))] == []


def test_the_example_links_open_whole():
    explore, edited, compare, lesson = (
        parse_query(query)
        for query in re.findall(r"localhost:5006/(\?.*)", PAGES["docs/reference/links.md"])
    )
    assert edited.pop("page") == "build"
    assert (ROOT / "assets" / "lessons" / f"{lesson['lesson']}.toml").exists()
    assert read_link(explore, EXAMPLES).problems == read_link(edited, EXAMPLES).problems == ()
    assert read_choices(compare, "", EXAMPLES)[1] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_a_page_s_examples_run(page, sandbox):
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(PAGES[page]):
        if file := re.match(r"(?:#|//) (\w+\.\w+)\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line)


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_doctests(module, sandbox):
    failed, tried = doctest.testmod(importlib.import_module(module))
    assert tried
    assert not failed
