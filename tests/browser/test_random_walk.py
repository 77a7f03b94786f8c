"""Whatever a visitor does, the page shows the engine's numbers for what they last chose.

`WALK_SEED=7 pytest tests/browser/test_random_walk.py` takes another walk, and `WALK_ROUNDS=3` a
longer one. A failure prints the actions that led to it.
"""

import os
from dataclasses import replace

from tests.browser.walk import LINK, Walk


def test_a_random_walk_shows_what_was_last_chosen(open_tab, server, tmp_path):
    tab = open_tab(replace(server, url=server.url + LINK))
    seed, rounds = int(os.environ.get("WALK_SEED", "0")), int(os.environ.get("WALK_ROUNDS", "1"))
    Walk(tab, seed, tmp_path).take(rounds)
