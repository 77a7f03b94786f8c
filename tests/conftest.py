import json

import pytest

from explorer.cli.main import main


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
