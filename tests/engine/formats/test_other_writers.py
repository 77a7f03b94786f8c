"""Files from other programs give the right value, or a refusal that says what to do."""

import csv
import math
import warnings
from pathlib import Path

import numpy as np
import pytest

from engine import InputError, Model, ModelFileWarning, exact, read_model
from engine.formats.competition import parse_order
from engine.formats.files import File, load_files, parse_files

FOLDER = Path(__file__).parent / "other-writers"
with (FOLDER / "expected.tsv").open(encoding="utf-8") as stream:
    ROWS = {row["model"]: row for row in csv.DictReader(stream, delimiter="\t")}
WRITERS = {"agrum_written.uai": "pyAgrum", "pgmpy_written.uai": "pgmpy"}
NOTES = {
    "bad_row.bif": "a row of the table of b sums to 1.8",
    "cycle.bif": "a cycle, a → b → a",
    "stem_evidence.uai": "stem_evidence.evid lies beside it and was not applied",
    "short_header.uai": "ignored 3 token(s)",
    "observed_property.bif": "mark grass=wet as observed",
}


def known(name):
    return pytest.approx(float(ROWS[name]["ln_z"]), abs=1e-10)


def read(name, text, **options):
    return parse_files(File(name, text.encode()), **options)


@pytest.mark.parametrize("name", [name for name in ROWS if name not in WRITERS])
def test_values_and_notes(name, command):
    found = command("exact", FOLDER / name)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = read_model(FOLDER / name)
    assert found["ln_z"] == exact(model).ln_z == known(name)
    assert [NOTES[name] in note for note in found["notes"]] == [True] * (name in NOTES)
    assert [(w.category, str(w.message), w.filename) for w in caught] == [
        (ModelFileWarning, note, __file__) for note in found["notes"]
    ]


@pytest.mark.parametrize(("name", "writer"), WRITERS.items())
def test_each_way_out_of_a_refusal_works(name, writer, command):
    path, dialect = FOLDER / name, writer.lower()
    message = command("exact", path)
    for advice in (writer, f"--dialect {dialect}", f'dialect="{dialect}"', f"# dialect: {dialect}"):
        assert advice in message
    assert command("exact", path, "--dialect", dialect)["ln_z"] == known(name)
    assert exact(read_model(path, dialect=writer)).ln_z == known(name)
    stated = File(name, f"# dialect: {dialect}\n".encode() + path.read_bytes())
    evidence = File.read(f"{path}.evid")
    assert exact(parse_files(stated, evidence).model).ln_z == known(name)
    assert exact(parse_files(stated, evidence, dialect="standard").model).ln_z != known(name)
    assert "Choose from" in command("exact", path, "--dialect", "other")
    with pytest.raises(InputError, match="one of standard"):
        read(name, "# dialect: other\n" + path.read_text())


def network(table, order, comment="", gap="\n"):
    """Three parents, listed as 2, 0, 1, and their child 3. `order` gives the slowest axis first."""
    domains = " ".join(map(str, (*np.array(table.shape)[[1, 2, 0]], table.shape[3])))
    entries = " ".join(map(str, table.transpose(order).ravel()))
    return f"BAYES\n4\n{domains}\n1\n4 2 0 1 3{comment}\n{gap}{table.size}\n{entries}"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("shape", [(4, 2, 3, 2), (3, 1, 2, 3)])
@pytest.mark.parametrize(
    ("dialect", "order", "comment"),
    [("pyagrum", (2, 1, 0, 3), "   # d"), ("pgmpy", (3, 2, 1, 0), "")],
)
def test_three_parents_of_unequal_sizes(dialect, order, comment, shape, end):
    table = np.random.default_rng(0).dirichlet(np.ones(shape[3]), shape[:3]).round(3)
    text = network(table, order, comment).replace("\n", end)
    with pytest.raises(InputError, match=f"--dialect {dialect}"):
        read("m.uai", text)
    for loaded in read("m.uai", text, dialect=dialect), read("m.uai", network(table, range(4))):
        np.testing.assert_allclose(np.exp(loaded.model.factors[0].table), table.squeeze())


def test_a_table_that_sums_to_1_both_ways_goes_by_the_layout():
    table = np.array([[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.2, 0.1, 0.7]]).reshape(3, 1, 1, 3)
    with pytest.raises(InputError, match="pgmpy"):
        read("m.uai", network(table, (3, 2, 1, 0)))
    assert read("m.uai", network(table, range(4), gap="")).notes == ()


def test_pyagrums_markov_tables_follow_their_comments():
    table = np.arange(1, 25).reshape(2, 3, 4)
    entries = " ".join(map(str, table.transpose(1, 0, 2).ravel()))
    text = f"MARKOV\n3 # nbr Nodes\n2 3 4\n1 # nbr Factors\n3 0 1 2\n24 # {{2, 0, 1}}\n{entries}"
    loaded = read("m.uai", text)
    np.testing.assert_allclose(np.exp(loaded.model.factors[0].table), table)
    assert "pyAgrum" in loaded.notes[0]
    with pytest.raises(InputError, match="dialect: standard"):
        read("m.uai", text.replace("{2, 0, 1}", ""))


@pytest.mark.parametrize(
    "states", [("(0, 5]", "(5, inf]"), ("[0, 5)", "[5, 9]"), ("clay (wet)", "f(a, b)"), ("0", "1")]
)
def test_unquoted_names_keep_their_spelling(states):
    text = """variable depth (cm) {{ type discrete [2] {{ {0}, {1} }}; property at http://a.b; }}
    variable soil type {{ type discrete [1] {{ 1 }}; }}
    variable crop {{ type discrete [2] {{ lo, hi/* seen */}}; }}
    probability (depth (cm)) {{ table 0.3, 0.7; }}
    probability (soil type) {{ table 1; }}
    probability (crop | depth (cm), soil type) {{ ({0}, 1) 0.9, 0.1; ( {1}, 1 ) 0.2, 0.8; }}"""
    seen = File("e", f"crop=hi/* sure */\ndepth (cm)={states[1]}".encode())
    model = read("m.bif", text.format(*states), evidence_file=seen).model
    assert model.states(0) == states
    assert exact(model).ln_z == pytest.approx(math.log(0.7 * 0.8))
    with pytest.raises(InputError, match="double quotes"):
        read("m.bif", text.format("a|b", "c"))


@pytest.mark.parametrize(
    ("name", "start"), [("m.uai", "BAYES 2 2 2 2 2 1 0 2 0 1"), ("m.erg", "2 2 2 1 1 1 0")]
)
def test_every_format_of_networks_has_the_notes(name, start):
    row, cycle = read(name, f"{start} 4 .9 .1 .2 .8 4 .9 .1 .3 .2").notes
    assert "x1 sums to 0.5" in row and "cycle" in cycle


def test_evidence_that_was_chosen_earns_no_note():
    for evidence in (FOLDER / "stem_evidence.evid", False):
        assert load_files(FOLDER / "stem_evidence.uai", evidence).notes == ()


def test_an_order_of_all_variables_needs_no_count():
    assert parse_order("1 3 0 2") == parse_order("4 1 3 0 2") == (1, 3, 0, 2)
    with pytest.raises(InputError, match="count 4, but 3"):
        parse_order("4 1 3 0")


def test_the_model_tells_a_first_variable_from_a_count():
    three, four = (Model((2,) * count, ()) for count in (3, 4))
    assert parse_order("3 2 1 0", model=three) == (2, 1, 0)
    assert (
        parse_order("3 2 1 0", model=four) == parse_order("4 3 2 1 0", model=four) == (3, 2, 1, 0)
    )
    assert parse_order("2 3 0", model=four.observe({1: 0})) == (2, 3, 0)
    assert parse_order("3 2 3 0", model=four.observe({1: 0})) == (2, 3, 0)
