"""The browser is sent the same page with the shortcuts through Bokeh as without them."""

import math
import re
from types import SimpleNamespace

import panel as pn
import pytest
from bokeh.core.json_encoder import serialize_json
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.models import ColumnDataSource
from bokeh.themes import built_in_themes

from explorer.pages.bokeh_shortcuts import REPLACED
from explorer.pages.dashboard import Dashboard
from explorer.pages.forms import fields
from explorer.render.palette import LIGHT


def both_ways(monkeypatch, make):
    """What `make` gives with Bokeh's own functions, and then twice with the shortcuts."""
    found = []
    for fast in (False, True, True):
        for owner, name, own, shortcut in REPLACED:
            monkeypatch.setattr(owner, name, shortcut if fast else own)
        found.append(make())
    return found


@pytest.mark.parametrize("theme", [None, "dark_minimal"])
def test_a_page_is_the_same(theme, session, monkeypatch):
    def page():
        document = Document(theme=built_in_themes[theme]) if theme else Document()
        shell = SimpleNamespace(palette=LIGHT, zoom=1.0, document=document)
        dashboard = Dashboard("", shell, print, print)
        dashboard.arrange()
        layout = pn.Column(dashboard.layout, fields.press("Run", print))
        document.add_root(layout.get_root(document))
        dashboard.show(session.cursor.frame)
        text, ids = serialize_json(document.to_json(deferred=False)), {}
        # Ids and Panel's names count up from page to page.
        counted = r"\bp\d{4,}|[0-9a-f-]{32,36}|(?<=[a-z])\d{5}\b"
        text = re.sub(counted, lambda id: str(ids.setdefault(id[0], len(ids))), text)
        return len(document.models), text.split(",")

    page()  # A component's first model also carries its definition.
    own, *fast = both_ways(monkeypatch, page)
    assert own[0] > 200
    assert fast == [own, own]


def test_numbers_that_json_lacks_and_changes_in_place_are_sent(monkeypatch):
    def encoded():
        source, other = (
            ColumnDataSource({"x": [1, 0.5, math.nan, -math.inf, True]}),
            ColumnDataSource(),
        )
        source.tags.append(other)
        assert ColumnDataSource().tags == []
        attributes = Serializer().encode(source)["attributes"]
        return attributes["data"], len(attributes["tags"]), len(source.references())

    own, *fast = both_ways(monkeypatch, encoded)
    assert {"type": "number", "value": "nan"} in own[0]["entries"][0][1]
    assert fast == [own, own]
