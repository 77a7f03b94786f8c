"""A plug-in's parameters in the drawer and in links, and its own numbers on screen."""

from dataclasses import replace
from typing import Literal

import pytest
from bs4 import BeautifulSoup

from engine import STRATEGIES, Adding, InputError, Runs, Score, record, register
from explorer.export.figures import figure_svg
from explorer.export.subjects import drawable
from explorer.pages.forms.settings import SettingsForm
from explorer.session.examples import EXAMPLES
from explorer.session.frame import Frame
from explorer.session.link import format_query, parse_query, read_link, write_link
from explorer.session.request import LECTURE, Request
from explorer.session.view_options import ViewOptions
from explorer.views.candidates import candidates_card
from explorer.widgets.entry import Entry
from tests.explorer.visitors import SMALL

pytestmark = pytest.mark.usefixtures("own_plugins")


class Mine(Adding):
    alpha: float = 1.0
    rule: Literal["min", "max"] = "min"

    def score(self, context, move):
        return Score(self.alpha, **{"<i>v": move.variable + 0.5})


def test_the_drawer_shows_and_reads_parameters():
    settings = replace(LECTURE, strategy=Mine(alpha=2, rule="max"))
    (form := SettingsForm()).fill(Request(SMALL.source, settings))
    assert form.request(SMALL.source).settings == settings
    (alpha,) = (entry for entry in form.layout.select(Entry) if entry.label == "alpha")
    alpha.value = "1.0"
    assert form.request(SMALL.source).settings.strategy == "mine,rule=max"
    alpha.value = "much"
    with pytest.raises(InputError, match="'alpha' needs a number"):
        form.request(SMALL.source)


def test_a_link_keeps_parameters():
    register(Mine)
    settings = replace(LECTURE, strategy="mine,alpha=-1e-07,rule=max")
    query = parse_query(format_query(write_link(SMALL.source(), settings, EXAMPLES)))
    assert read_link(query, EXAMPLES).request.settings == settings
    (problem,) = read_link(query | {"strategy": "mine,beta=1"}, EXAMPLES).problems
    assert "no parameter 'beta'" in problem


def test_own_numbers_are_columns_with_no_plugin_loaded():
    trace = record(SMALL.source().model, strategy=Mine, ibound=2, initial_rounds=1, move_rounds=0)
    del STRATEGIES["mine"]
    (run,) = drawable(Runs.of(trace))
    frame = Frame(run, run.first_choice)
    wanted = [f"{candidate.move.variable}.500" for candidate in frame.step.candidates]
    for each in (frame, replace(frame, view_options=ViewOptions())):
        (table,) = candidates_card(each).body
        column = [cell.text for cell in table.head].index("<i>v")
        rows = [row for row in table.groups[0] if row.style != "own-line"]
        assert [row.cells[column].text for row in rows] == wanted
    # A narrow card of the debugger has them under each row, across its other columns.
    for line, text in zip(table.groups[0][1::2], wanted, strict=True):
        assert line.cells[0].text == f"<i>v\xa0{text}"
        assert line.cells[0].attributes["colspan"] == len(table.head) - 1
    drawn = BeautifulSoup(figure_svg(frame, "candidates"), "html.parser")
    assert {"<i>v", *wanted} <= {text.text for text in drawn.find_all("text")}
