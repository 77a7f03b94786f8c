"""The edits that draw a model, and the files that keep its names and positions."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine import (
    GridSpec,
    exact,
    generate_grid,
    read_model,
    record,
    runs_from_bytes,
    runs_to_bytes,
    write_model,
)
from engine.errors import InputError
from engine.formats.uai import format_uai, parse_uai
from engine.model.conditionals import is_bayesian
from engine.model.edits import Draft, Edit, Verb, edit_model, table_of

NAMES = ("Rain", "it's #1, (wet)", "傘; 50%")
VARIABLES = [Edit(Verb.CLEAR, ())] + [
    Edit(Verb.ADD, (), (0.25 * v, 1 - 0.5 * v), (name,)) for v, name in enumerate(NAMES)
]
PLAIN = edit_model(generate_grid(GridSpec(rows=1, columns=2)), VARIABLES)
CHAIN = edit_model(
    PLAIN,
    [
        Edit(Verb.STATES, (0,), names=("no", "a lot")),
        Edit(Verb.ARROW, (0, 1)),
        Edit(Verb.ARROW, (1, 2)),
        Edit(Verb.CONDITIONAL, (0,), (0.8, 0.2)),
        Edit(Verb.CONDITIONAL, (1,), (1, 0, 0.3, 0.7)),
        Edit(Verb.CONDITIONAL, (2,), (0.9, 0.1, 0.4, 0.6)),
        Edit(Verb.OBSERVE, (2,), (1,)),
    ],
)


def z(model, *edits):
    return math.exp(exact(edit_model(model, edits)).ln_z)


def test_a_network_sums_to_the_probability_of_its_evidence_however_it_is_drawn():
    assert z(PLAIN, Edit(Verb.ARROW, (2, 0))) == pytest.approx(1)
    wanted = 0.86 * 0.1 + 0.14 * 0.6
    assert z(CHAIN) == pytest.approx(wanted)
    assert z(CHAIN, Edit(Verb.ADD, (), (1, 1)), Edit(Verb.ARROW, (3, 1))) == pytest.approx(wanted)
    assert z(CHAIN, Edit(Verb.UNLINK, (1, 2))) == pytest.approx(0.35)


def test_edges_and_factors_of_three_count_as_their_tables_say():
    joined = [Edit(Verb.JOIN, (0, 1)), Edit(Verb.JOIN, (0, 1, 2))]
    assert z(PLAIN, *joined) == pytest.approx(8)
    table = Edit(Verb.TABLE, (2, 0, 1), tuple(np.log(np.arange(1, 9))))
    assert z(PLAIN, *joined, table, Edit(Verb.OBSERVE, (2,), (1,))) == pytest.approx(5 + 6 + 7 + 8)
    assert z(PLAIN, *joined, table, Edit(Verb.DELETE, (0, 1, 2))) == pytest.approx(8)


def test_a_removed_variable_leaves_its_children_their_tables():
    (draft := Draft(CHAIN)).apply(Edit(Verb.REMOVE, (0,)))
    model = draft.model()
    assert (model.names, model.positions) == (NAMES[1:], CHAIN.positions[1:])
    assert model.evidence == {1: 1} and draft.identities == [1, 2] and is_bayesian(model)
    assert z(model) == pytest.approx(0.65 * 0.1 + 0.35 * 0.6)


@pytest.mark.parametrize(
    ("states", "prior", "seen"),
    [
        (("a lot", "no"), (0.2, 0.8), {0: 0}),
        (("dry", "wet"), (0.8, 0.2), {0: 1}),
        (("no", "some", "a lot"), (0.8 / 1.5, 0.5 / 1.5, 0.2 / 1.5), {0: 2}),
        (("hail", "no"), (0.5 / 1.3, 0.8 / 1.3), {}),
    ],
)
def test_states_keep_their_entries_and_their_evidence(states, prior, seen):
    edits = [Edit(Verb.OBSERVE, (0,), (1,)), Edit(Verb.STATES, (0,), names=states)]
    model = edit_model(CHAIN, edits)
    assert np.exp(table_of(model, (0,))) == pytest.approx(prior)
    assert model.states(0) == states and model.evidence == seen | {2: 1} and is_bayesian(model)


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (Edit(Verb.ARROW, (2, 0)), "cycle"),
        (Edit(Verb.ARROW, (0, 1)), "already"),
        (Edit(Verb.JOIN, (1, 0)), "already"),
        (Edit(Verb.UNLINK, (0, 2)), "no parent"),
        (Edit(Verb.CONDITIONAL, (1,), (1, 0, 0.3, 0.6)), r"Rain = a lot\) sums to 0.9"),
        (Edit(Verb.CONDITIONAL, (0,), (math.nan, 1)), "between 0 and 1"),
        (Edit(Verb.RENAME, (1,), names=("Rain",)), "Another variable"),
        (Edit(Verb.RENAME, (1,), names=(" ",)), "from 1 to 40"),
        (Edit(Verb.RENAME, (1,)), "1 name"),
        (Edit(Verb.STATES, (1,), names=("a", "a")), "of its own"),
        (Edit(Verb.STATES, (1,), names=tuple(map(str, range(60_000)))), "at most"),
        (Edit(Verb.ADD, (), (2, 0)), "from 0 to 1"),
        (Edit(Verb.ADD, ()), "2 number"),
        (Edit(Verb.PLACE, (), (0, 0)), "6 number"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(edit, why):
    with pytest.raises(InputError, match=why):
        (draft := Draft(CHAIN)).apply(edit)
    assert format_uai(draft.model()) == format_uai(CHAIN)


@pytest.mark.parametrize("name", ["m.uai", "m.LG", "m.bif", "m.bif.gz", "run"])
def test_files_keep_names_states_positions_and_arrows(name, tmp_path):
    if name == "run":
        model = runs_from_bytes(runs_to_bytes(record(CHAIN))).model
    else:
        write_model(CHAIN, tmp_path / name)
        model = read_model(tmp_path / name)
    assert (model.names, model.positions, model.evidence) == (NAMES, CHAIN.positions, {2: 1})
    assert model.states(0) == ("no", "a lot") and is_bayesian(model)
    assert z(model) == pytest.approx(z(CHAIN), rel=1e-13)


@pytest.mark.parametrize("model", [PLAIN, replace(CHAIN, names=("a", "b", '"c"'))])
def test_bif_refuses_what_it_cannot_hold(model, tmp_path):
    with pytest.raises(InputError, match=r"as \.uai"):
        write_model(model, tmp_path / "m.bif")
    assert not list(tmp_path.iterdir())


def test_a_comment_that_no_longer_fits_is_left_out_with_a_note():
    model, (note,) = parse_uai(format_uai(CHAIN).replace('"Rain", ', ""))
    assert model.names == ("x0", "x1", "x2") and "2 names for 3 variables" in note
