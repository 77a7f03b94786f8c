"""Files as people save them, and what each format allows."""

import gzip
import math
import re

import numpy as np
import pytest

from engine import InputError, LimitError, exact
from engine.formats import disk
from engine.formats.files import File, parse_files

UAI = "MARKOV\n2\n2 2\n2\n1 0  # été\n2 0 1\n2\n0.25 0.75\n4\n0.5 0.5\n0.125 0.875\n"
ERGO = "2\n2 2\n0\n1 0\n2\n0.25 0.75\n4\n0.5 0.5\n0.125 0.875\nété âge\noui non\n<5 >=5\n"
BIF = """network n {
}
variable été {
  type discrete [ 2 ] { oui, non };  // a comment
}
variable âge {
  type discrete [ 2 ] { <5, >=5 };
}
probability ( été ) {
  table 0.25, 0.75;
}
probability ( âge | été ) {
  (oui) 0.5, 0.5;
  (non) 0.125, 0.875;
}
"""
LN_Z = math.log(0.25 * 0.5 + 0.75 * 0.875)
MODELS = {"m.uai": UAI, "m.erg": ERGO, "m.bif": BIF}

SAVED = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "lower case": lambda text: text.lower().encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def read(name, text, evidence=None):
    return parse_files(File(name, text.encode()), evidence and File("e", evidence.encode()))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("name", "evidence"),
    [("m.uai", "# seen\n1\n1 1\n"), ("m.erg", "âge=>=5\n"), ("m.bif", "# a=b\nâge = >=5 # why\n")],
)
def test_any_way_of_saving_gives_the_clean_result(name, evidence, save):
    loaded = parse_files(File(name, save(MODELS[name])), File("e", save(evidence)))
    assert exact(loaded.model).ln_z == pytest.approx(LN_Z, rel=1e-14)
    assert loaded.notes == ()
    assert loaded.model.names == (("x0", "x1") if name == "m.uai" else ("été", "âge"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "line"), [("m.uai", 8), ("m.erg", 6), ("m.bif", 10)])
def test_decimal_commas_are_named_with_their_line(name, line, end):
    with pytest.raises(InputError, match=rf"{name}, line {line}: .*decimal comma"):
        read(name, MODELS[name].replace(".", ",").replace("\n", end))


def test_entries_beyond_floats_keep_their_logs():
    model = read("m.uai", "MARKOV 1 6 1 1 0 6 1e-400 25.5E400 0.01e-320 0e5 -0.0 00").model
    tens = np.array([-400, 400 + math.log10(25.5), -322, -np.inf, -np.inf, -np.inf])
    np.testing.assert_allclose(model.factors[0].table, tens * math.log(10), rtol=1e-14)


def test_one_state_variables_do_not_use_up_axes():
    scope = " ".join(map(str, range(100)))
    model = read("m.uai", f"BAYES 100 {'1 ' * 99} 2 1 100 {scope} 2 1 3").model
    assert exact(model).ln_z == pytest.approx(math.log(4))


def test_words_after_the_last_table_are_reported():
    assert read("m.uai", UAI + "1 0 1").notes == (
        "m.uai: ignored 3 token(s) after the last table.",
    )
    loaded = read("m.erg", ERGO.replace("été", "two words"))
    assert loaded.model.names == ("x0", "x1")
    assert "Names take 2, or 6" in loaded.notes[0]


def test_bif_in_the_style_of_other_programs():
    text = """/* header */ network "A net" { property "url = http://a; {b}" ; }
    variable "is on" { type discrete[2] { "yes" "no" }; property position = (1, 2) ; }
    variable level { type discrete[3] {very low, a/b, very high}; }
    variable c[1] { type discrete [2] {0, 1}; }
    probability ( "is on" "level" ) { table 0.1 0.2 0.3 0.9 0.8 0.7 ; }
    probability (level) { default 0.5 0.25 0.25; }
    probability (c[1] | level) { default 0.5, 0.5; (very high) 1, 0; }"""
    model = read("m.BIF", text).model
    assert model.names == ("is on", "level", "c[1]")
    assert model.states(1) == ("very low", "a/b", "very high")
    np.testing.assert_allclose(np.exp(model.factors[0].table), [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7]])
    np.testing.assert_allclose(np.exp(model.factors[2].table), [[0.5, 0.5], [0.5, 0.5], [1, 0]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(non)", "(oui)", "line 14: the table of âge has a second row for (oui)"),
        ("(non)", "(si)", "line 14: in the table of âge, parent été has no state 'si'"),
        ("(non)", "(non, oui)", "line 14: a row of the table of âge names 2 state(s) for 1"),
        ("| été", "| x", "line 12: no variable 'x' is declared"),
        ("| été", "| âge", "line 12: the probability block names âge twice"),
        ("oui, non", "oui, oui", "line 4: variable été has two states of the same name"),
        ("oui, non", "oui", "line 4: variable été declares 2 states and names 1"),
        ("variable âge", "variable été", "line 6: variable été is declared twice"),
        ("0.25, 0.75", "0.25", "line 10: the table of été has 1 entries and needs 2"),
        ("probability ( été ) {\n  table 0.25, 0.75;\n}", "", "line 3: variable été has no prob"),
        ("âge | été", "été", "line 12: variable été has a second probability block"),
        ("network", "<BIF>", "XMLBIF"),
    ],
)
def test_bif_refusals(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read("m.bif", BIF.replace(old, new))


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (
            "été=oui\nage=<5",
            "e, line 2: The model has no variable 'age'. Its variables are été, âge",
        ),
        ("été=yes", "e, line 1: Variable été has no state 'yes'. Its states are oui, non"),
        ("été=oui\n\nété=non", "e, line 3: Variable été is observed as both oui and non"),
        ("été=oui\nâge", "e, line 2: Write an observation as NAME=STATE"),
        ("été oui", "NAME=STATE"),
        ("2\n0 0\n0 1", "e, line 3: Variable été is observed as both oui and non"),
        ("2 0 1", "announces 2 observation(s), which take 4 numbers, but 2 follow"),
        ("1\n0,1", "commas"),
        ("/* Evidence\n1 0 1", "e, line 1: expected NAME=STATE, or a count"),
    ],
)
def test_evidence_refusals(evidence, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read("m.bif", BIF, evidence)


def wide_bif():
    states = ", ".join("abcdefghij")
    blocks = [f"variable v{v} {{ type discrete [10] {{ {states} }}; }}" for v in range(12)]
    parents = ", ".join(f"v{v}" for v in range(1, 12))
    return "\n".join([*blocks, f"probability (v0 | {parents}) {{ default {'0.1 ' * 10}; }}"])


HUGE = r"1,000,000,000,000 table entries, which would need 8 TB. At most 50,000,000 \(400 MB\)"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.uai", "MARKOV 2 1000000 1000000 1 2 0 1 1000000000000", f"factor 0 .* {HUGE}"),
        ("m.erg", "3 10000 10000 10000 2 1 2", f"factor 0 .* {HUGE}"),
        ("m.bif", wide_bif(), f"line 13: the table of v0 .* {HUGE}"),
        ("m.uai", "MARKOV 1000000000000", "1,000,000,000,000 variables"),
        ("m.uai", "MARKOV 1 2 1000000000000", "1,000,000,000,000 factors"),
        ("m.uai", "MARKOV 1 1000000000000 0", "1,000,000,000,000 states"),
        ("m.uai", "MARKOV 2 6000 6000 2 2 0 1 2 1 0", "factor 1 .* 72,000,000 table entries"),
        ("m.uai", f"MARKOV 2000 {'2 ' * 2000} 1 2000 {' '.join(map(str, range(2000)))}", r"10\^"),
    ],
    ids=range(8),
)
def test_a_huge_header_is_refused_before_its_tables(name, text, message):
    with pytest.raises(LimitError, match=f"{name}.*{message}"):
        read(name, text)


def test_the_size_of_a_file_is_limited_packed_and_unpacked(monkeypatch, tmp_path):
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 1000)
    (path := tmp_path / "m.uai").write_bytes(b" " * 1001)
    with pytest.raises(LimitError, match=r"m\.uai is past the limit of 1 KB"):
        File.read(path)
    with pytest.raises(LimitError, match=r"m\.gz, unpacked, is past the limit of 1 KB"):
        parse_files(File("m.gz", gzip.compress(b" " * 1001)))
    assert parse_files(File("m.gz", gzip.compress(UAI.encode().ljust(1000)))).model.free == (0, 1)
