"""The live explorer in a real JupyterLab."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from engine import Adding, GridSpec, Kind, generate_grid, record
from engine.bounds.interval import gap_text
from tests.explorer.servers import PATIENCE_SECONDS, ROOT

CELL = """\
from engine import Adding, GridSpec, Score, generate_grid
from explorer.notebook import explore

class Mine(Adding):
    alpha: float = 1.0

    def score(self, context, move):
        place = context.graph.position[move.variable]
        return Score({}, place=place)
{}
model = generate_grid(GridSpec(rows=4, columns=4))
explore(model, Mine(alpha=2), ibound=2, initial_rounds=3, move_rounds=1, final_rounds=3)"""


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on loopback, with folders and a kernel of its own. Gives a notebook's address."""
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": kernel}
    (tmp_path / "mine.ipynb").write_text(json.dumps(notebook | {"cells": [cell | {"source": ""}]}))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folders = {
        f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    (config := tmp_path / "CONFIG" / "labconfig").mkdir(parents=True)
    silent = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (config / "page_config.json").write_text(json.dumps(silent))
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.allow_root": True,
        "IdentityProvider.token": (token := os.urandom(16).hex()),
        # The other manager would ask other hosts.
        "LabApp.extension_manager": "readonly",
    }
    with (log := tmp_path / "log").open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", "--no-browser"]
            + [f"--{name}={value}" for name, value in options.items()],
            cwd=tmp_path,
            env=os.environ | folders | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path)},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while f":{port}/" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/doc/tree/mine.ipynb?token={token}"
    finally:
        started = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        process.wait()
    # The explorer's server and its workers end with the kernel.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while left := [each for each in started if is_alive(each)]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def listeners():
    """The listening sockets of the processes that this test started."""
    started = psutil.Process().children(recursive=True)
    return [
        c
        for each in filter(is_alive, started)
        for c in each.net_connections()
        if c.status == "LISTEN"
    ]


def expected(sign):
    class Mine(Adding):
        def score(self, context, move):
            return sign * context.graph.position[move.variable]

    model = generate_grid(GridSpec(rows=4, columns=4))
    return record(model, strategy=Mine, ibound=2, initial_rounds=3, move_rounds=1, final_rounds=3)


def test_a_redefined_class_runs_beside_the_old_one(browser, lab, own_plugins):
    old, new = expected(1), expected(-1)
    gaps = [gap_text(trace[-1].best_lower, trace[-1].best_upper) for trace in (new, old)]
    fork = next(i for i, step in enumerate(new) if step.change != old[i].change) - 1
    assert new[fork].kind is Kind.SELECT and gaps[0] != gaps[1]
    page = browser.new_page(viewport={"width": 1500, "height": 1150})
    page.set_default_timeout(1000 * PATIENCE_SECONDS)
    page.goto(lab)
    app = page.frame_locator(".jp-OutputArea iframe")

    def run_cell(score, more=""):
        expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()
        page.locator(".jp-Cell .cm-content").first.fill(CELL.format(score, more))
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()

    run_cell("self.alpha * place")
    expect(app.locator(".readout .about")).to_contain_text("mine,alpha=2")
    expect(app.locator(".candidates th.own")).to_have_text("place")
    expect(app.locator(".work")).to_be_hidden()
    expect(app.locator(".candidates .chosen .final")).to_have_text(gaps[1])

    run_cell("-self.alpha * place")
    expect(app.locator(".notice")).to_contain_text(f"final gap is {gaps[0]}, and was {gaps[1]}")
    expect(app.locator(".position")).to_contain_text(f"step {fork} of")
    expect(app.locator(".runs td:last-child")).to_have_text(gaps)
    expect(app.locator(".candidates .chosen .final")).to_have_text(gaps[0])

    run_cell("place / 0")
    expect(app.locator(".notice.error")).to_contain_text("(line 9 of its cell)")
    expect(app.locator(".runs .here td:last-child")).to_have_text(gaps[0])
    # The debugger measures an earlier run with the code that made it.
    expect(app.locator(".candidates .chosen .final")).to_have_text(gaps[0])

    run_cell("place", "    def prepare(self, context): raise KeyError")
    expect(app.locator(".notice.error")).to_contain_text("(line 10 of its cell). The last good")
    expect(app.locator(".runs td:last-child")).to_have_text(gaps)

    address = urlsplit(page.locator(".jp-OutputArea iframe").get_attribute("src"))
    listening = [c.laddr.ip for c in listeners() if c.laddr.port == address.port]
    assert listening == ["127.0.0.1"]
    socket_url = f"http://{address.netloc}/ws"
    assert page.request.get(socket_url, headers={"Origin": "http://evil.example"}).status == 403
    page.close()
