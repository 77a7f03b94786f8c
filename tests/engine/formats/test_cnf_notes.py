"""Weights that a DIMACS file holds in a form that is not read."""

import pytest

from engine.formats.cnf import parse_cnf


@pytest.mark.parametrize(
    ("comment", "count"),
    [("c weights 0.3 0.7 0.5 0.5", 1), ("c w -1 0.3", 1), ("c weights are below", 0)],
)
def test_they_are_not_dropped_in_silence(comment, count):
    _, notes = parse_cnf(f"{comment}\np cnf 2 1\n1 2 0\n")
    assert ["seems to hold weights" in note for note in notes] == [True] * count
