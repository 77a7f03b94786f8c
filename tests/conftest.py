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
