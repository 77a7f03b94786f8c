"""A plug-in's file is saved, and the page runs it again."""

import threading
import time
from dataclasses import replace

import pytest

from engine import GridSpec, InputError, Kind, exact, generate_grid, record
from engine.strategies.shipping import PluginCode, pack_plugins
from explorer.cli.plugin_files import PluginFiles
from explorer.pages.explore.reruns import Reruns
from explorer.session.request import Request
from explorer.workers.plugins import OFFERED
from tests.explorer.servers import PATIENCE_SECONDS, serving
from tests.explorer.visitors import SMALL

SOURCE = """\
from engine import Adding
class Mine(Adding):
    alpha: float = 1.0
    def score(self, context, move):
        return {}
"""
FEW = {"ibound": 2, "initial_rounds": 10, "move_rounds": 3, "final_rounds": 20}
FIRST, LAST = "-self.alpha * move.variable", "self.alpha * move.variable"


@pytest.fixture(autouse=True)
def no_plugins_left(own_plugins):
    yield
    OFFERED.__init__()
    PluginCode().install()


class Editor:
    """A file with the strategy `mine`, and a session that shows its run."""

    def __init__(self, visitor, path):
        self.visitor, self.path = visitor, path
        path.write_text(SOURCE.format(FIRST))
        self.files, self.reruns = PluginFiles([path]), Reruns(visitor, self.post)
        visitor.finish(Request(SMALL.source, replace(SMALL.settings, strategy="mine,alpha=2")))

    def post(self, call):
        self.visitor.calls.put(call)

    def save(self, score, notice):
        self.visitor.tell(None)
        self.path.write_text(SOURCE.format(score))
        self.files.check(self.post), self.files.check(self.post)
        self.visitor.wait_until(lambda: self.visitor.notice and notice in self.visitor.notice.text)


@pytest.fixture
def editor(visitor, tmp_path):
    return Editor(visitor, tmp_path / "mine.py")


@pytest.mark.slow
def test_an_edit_reruns_and_goes_to_the_first_choice_that_changed(editor, visitor):
    before = visitor.cursor.run
    editor.save(LAST, "is the first that changed")
    new, old = visitor.runs.all
    assert old is before and visitor.cursor.run is new and new.name == "mine,alpha=2"
    assert new.exact == old.exact == pytest.approx(exact(new.model).ln_z)
    assert new.trace.steps == record(new.model, strategy="mine,alpha=2", **FEW).steps
    fork = next(i for i, step in enumerate(new.trace) if step.change != old.trace[i].change) - 1
    assert visitor.cursor.index == fork and new.trace[fork].kind is Kind.SELECT
    # A branch of the old run goes on with the old code.
    assert old.name == old.settings.strategy and old.name.startswith("mine@")
    visitor.runs.show(1)
    visitor.runs.branch(fork, new.trace[fork].chosen.move)
    visitor.settle()
    scored = [c for step in visitor.runs.all[-1].trace for c in step.candidates]
    assert len(visitor.runs.all) == 3 and all(c.score == -2 * c.move.variable for c in scored)
    editor.save(f"3 * {LAST}", "No choice changed.")


@pytest.mark.slow
def test_a_broken_edit_shows_its_line_and_keeps_the_last_good_run(editor, visitor):
    good, step = visitor.cursor.run, visitor.cursor.index
    editor.save("1 +", "(mine.py, line 5)")
    assert visitor.notice.is_error and visitor.runs.all == (good,) and good.name == "mine,alpha=2"
    editor.save("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 5). The last good")
    assert (visitor.cursor.run, visitor.cursor.index) == (good, step)
    editor.save("0\nimport os; os._exit(1)", "process ended")
    editor.save(LAST, "is the first that changed")
    assert [run.failure for run in visitor.runs.all] == [None, None] and visitor.runs.all[1] is good


def test_versions_of_one_class_of_a_notebook_stay_apart():
    cell = {"__name__": "__main__", "WEIGHT": 1}
    exec(SOURCE.format("WEIGHT") + "from engine import register; register(Mine)", cell)
    first = pack_plugins()
    cell["WEIGHT"] = 2
    second = pack_plugins()
    cell["WEIGHT"] = threading.Lock()
    assert pack_plugins().sources == {}
    with pytest.raises(InputError, match="'mine' cannot be sent"):
        pack_plugins([("strategy", "mine,alpha=2")])
    for code in (first, second, second):
        OFFERED.update(code.sources.values())
    settings = replace(SMALL.settings, strategy="mine")
    names = [OFFERED.pinned(settings, code).strategy for code in (first, second)]
    traces = [record(generate_grid(GridSpec(rows=3, columns=3)), strategy=n, **FEW) for n in names]
    assert [{c.score for step in t for c in step.candidates} for t in traces] == [{1}, {2}]
    assert len(OFFERED.code.sources) == 2


@pytest.mark.slow
def test_a_page_that_was_left_runs_again_only_on_returning(editor, visitor):
    editor.reruns.leave()
    editor.path.write_text(SOURCE.format(LAST))
    code = OFFERED.code
    editor.files.check(editor.post), editor.files.check(editor.post)
    visitor.wait_until(lambda: OFFERED.code is not code and visitor.calls.empty())
    assert not visitor.runs.waiting and len(visitor.runs.all) == 1
    editor.reruns.enter()
    visitor.wait_until(lambda: visitor.notice and "first that changed" in visitor.notice.text)
    assert visitor.runs.all[1].name.startswith("mine@")


@pytest.mark.slow
def test_the_server_notices_a_file_that_an_editor_replaced(tmp_path):
    (path := tmp_path / "mine.py").write_text(SOURCE.format(FIRST))
    command = ["explorer.cli", "serve", "--no-browser", "--plugin", str(path)]
    with serving(command, tmp_path / "log") as server:
        (saved := tmp_path / "mine.py~").write_text(
            SOURCE.format(LAST), "utf-8-sig", newline="\r\n"
        )
        saved.replace(path)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "mine.py is reloaded." not in server.log.read_text():
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.05)
