"""`bucketscope site`: what it writes, and what it refuses."""

import re

import pytest

from explorer.cli.main import REFUSED, main
from tests.explorer.pages.test_exercises import FOLDER

OWN = ["--lessons", str(FOLDER), "--no-bundled"]


def test_it_writes_over_its_own_pages_and_keeps_the_rest(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "lesson-old.html").write_text("old")
    for _ in range(2):
        assert main(["site", "-o", str(tmp_path), *OWN, "--title", "<Week 1>"]) == 0
    index = (tmp_path / "index.html").read_text("utf-8")
    assert 'href="lesson-four-kinds.html"' in index and "&lt;Week 1&gt;" in index
    assert "<question>" not in index and (tmp_path / "notes.txt").read_text() == "mine"
    assert "left in place: lesson-old.html" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("out/index.html", "My course", "index.html is not from Bucketscope"),
        ("own/bad.toml", "title = “Mine”", "bad.toml: It is not valid TOML.*straight quotes"),
        ("own/notes.txt", "", "holds no lesson"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, capsys, file, text, message):
    for folder in (out := tmp_path / "out", own := tmp_path / "own"):
        folder.mkdir()
    (tmp_path / file).write_text(text, "utf-8")
    before = {path: path.read_bytes() for path in out.iterdir()}
    assert main(["site", "-o", str(out), "--lessons", str(own), "--no-bundled"]) == REFUSED
    assert re.search(message, capsys.readouterr().err)
    assert {path: path.read_bytes() for path in out.iterdir()} == before
