"""A picture made of reused parts is the one that would be drawn afresh."""

from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec
from explorer.render.palette import DARK, LIGHT
from explorer.render.scene import Size
from explorer.session.frame import Frame, UserSelection
from explorer.session.request import LECTURE, Request
from explorer.session.sources import from_grid
from explorer.views import reuse
from explorer.views.registry import VIEWS
from tests.explorer.runs import computed


@pytest.mark.parametrize("name", ["model", "join graph"])
def test_reused_parts_change_nothing(name, monkeypatch):
    few = replace(LECTURE, initial_rounds=1, move_rounds=0, final_rounds=0)
    run = computed(Request(partial(from_grid, GridSpec(rows=4, columns=5, torus=True)), few))
    looks = [(Size(380, 330), LIGHT), (Size(380, 330), DARK), (Size(130, 130), LIGHT)]

    def draw_all():
        frames = (Frame(run, i, UserSelection(i % 7 or None)) for i in range(0, run.last, 2))
        return [VIEWS[name].scene(frame, *look) for frame in frames for look in looks]

    reused = draw_all()
    monkeypatch.setattr(reuse, "_MOST_PARTS", 0)
    assert draw_all() == reused
