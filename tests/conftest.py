import gc
import json
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

from engine.strategies.plugins import PLUGINS
from explorer.cli.main import main

BROWSER_TESTS = Path(__file__).with_name("browser")


def pytest_itemcollected(item):
    if item.path.is_relative_to(BROWSER_TESTS):
        item.add_marker("browser")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Have two of xdist's processes start with half of the browser's tests each.

    Under `worksteal` a process starts with an equal share of the list, and one that runs out takes
    from the end of another's. So the long tests come first, and the others need no server.
    """
    if processes := getattr(config, "workerinput", {}).get("workercount"):
        browser = [item for item in items if item.get_closest_marker("browser")]
        others = [item for item in items if not item.get_closest_marker("browser")]
        half = len(browser) // 2
        filling = max(len(items) // processes - half, 0)
        items[:] = browser[:half] + others[:filling] + browser[half:] + others[filling:]


def pytest_collection_finish():
    # All that is imported stays, and each full collection would otherwise go through it.
    gc.freeze()


@pytest.fixture
def own_plugins():
    """What a test registers is gone after it."""
    with ExitStack() as stack:
        for registry in PLUGINS.values():
            stack.enter_context(patch.dict(registry))
        yield


@pytest.fixture
def command(capsys):
    """Runs `bucketscope … --json`. Gives the JSON object, or the message of a refusal."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        if status == 0:
            assert not err
            return json.loads(out)
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return run
