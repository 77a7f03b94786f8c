"""XMLBIF, Hugin and GeNIe files. `lawn/` has one network in each, laid out as those programs do."""

import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from engine import InputError, exact, from_pgmpy, from_pyagrum, read_model
from engine.formats.disk import File
from engine.formats.files import parse_files

LAWN = {path.suffix: path.read_text() for path in Path(__file__).with_name("lawn").iterdir()}
RAIN = 0.2123456789012
# p(wet = yes | rain, hose).
WET = [[0.7, 0.8, 0.9], [0, 0.4, 0.55]]


def read(extension, old="", new="", encoding="utf-8"):
    assert old in LAWN[extension]
    return parse_files(File(f"m{extension}", LAWN[extension].replace(old, new).encode(encoding)))


@pytest.mark.parametrize("extension", LAWN)
@pytest.mark.parametrize(
    "change", [(), ("\n", "\r\n", "utf-16"), ("0.7 0.3 ", "\n\t7e-1\n\t.3\n", "utf-8-sig")]
)
def test_the_tables_come_with_all_their_digits_and_in_the_right_order(extension, change):
    loaded = read(extension, *change)
    model = loaded.model
    assert (model.names, model.states(0)) == (("rain", "hose", "wet"), ("yes", "no"))
    assert np.exp(model.factors[2].table[..., 0]) == pytest.approx(np.array(WET), abs=1e-15)
    expected = [RAIN, 1 - RAIN] @ np.array(WET) @ [0.5, 0.3, 0.2]
    assert exact(model.observe({"wet": "yes"})).ln_z == pytest.approx(math.log(expected), abs=1e-14)
    assert loaded.notes == ()


@pytest.mark.parametrize("extension", LAWN)
@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("0.55", "the table of wet has 11 entries"),
        ("0.55 0.45 1 0", "the table of wet has 14 entries, but needs 12"),
        ("0,55 0,45", "decimal comma"),
        ("-0.55 0.45", "a negative entry"),
        ("nan 0.45", "not a finite number"),
    ],
)
def test_a_bad_table_is_named(extension, new, message):
    with pytest.raises(InputError, match=rf"m\{extension}.*{message}"):
        read(extension, "0.55 0.45", new)


@pytest.mark.parametrize("extension", LAWN)
def test_a_file_that_is_cut_short_is_refused_and_rows_are_used_as_written(extension):
    text = LAWN[extension].rstrip()
    for end in range(0, len(text), 7):
        with pytest.raises(InputError, match=rf"m\{extension}"):
            parse_files(File(f"m{extension}", text[:end].encode()))
    (note,) = read(extension, "0.55 0.45", "0.55 0.85").notes
    assert "the table of wet sums to 1.4" in note


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        (".xml", "<GIVEN>hose", "<GIVEN>tap", "names 'tap', which is not declared"),
        (".xml", "<GIVEN>hose", "<GIVEN>rain", "names a variable twice"),
        (".xml", "<FOR>hose", "<FOR>rain", "rain has a table more than once"),
        (".xml", "<NAME>hose", "<NAME>rain", "rain is declared more than once"),
        (".xml", '"nature"><NAME>hose', '"decision"><NAME>hose', "hose is a decision node"),
        (".xml", "BIF", "svg", "XML with the root <svg>"),
        (".xdsl", "</nodes>", '<noisymax id="leak"/></nodes>', "leak is a node of the type noisy"),
        (".xdsl", "</nodes>", '<utility id="cost"/></nodes>', "influence diagram"),
        (".xdsl", '<cpt id="wet"', '<cpt dynamic="plate" id="wet"', "dynamic network"),
        (".xdsl", "GeNIe 4.0", "aGrUM 3.3.1", "first parent change fastest"),
        (".net", "discrete node", "continuous node", "line 16: this is a continuous node"),
        (".net", "data = ( 0.5 0.3 2.0E-1 );", "model_data = (Uniform(0, 1));", "has no data"),
        (".net", "( hose | )", "(rain)", "rain has two potentials"),
        (".net", "( hose | )", "(hose rain)", "a potential is for one node"),
        (".net", "node wet", 'node dry { states = ("a"); } node wet', "dry has no table"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(extension, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(extension, old, new)


def test_forms_that_only_some_files_have():
    assert read(".net").model.states(1) == read(".xml").model.states(1) == ("off", "a bit", "> 5 l")
    assert read(".xml", "<BIF ", '<BIF xmlns="urn:example" ').model.domains == (2, 3, 2)
    assert read(".net", '"off" "a bit" "> 5 l"', '"" "" ""').model.states(1) == ("0", "1", "2")
    assert read(".net", "a bit", r"50% \"(x)\";").model.states(1)[1] == '50% "(x)";'
    nodes = LAWN[".net"].partition("node rain")
    in_class = f"class Lawn {{ inputs = (); {nodes[1]}{nodes[2]} }}"
    assert parse_files(File("m.net", in_class.encode())).model.domains == (2, 3, 2)
    dry = (
        '<deterministic id="dry"><state id="t"/><state id="f"/><parents>rain</parents>'
        "<resultingstates>f t</resultingstates></deterministic></nodes>"
    )
    model = read(".xdsl", "</nodes>", dry).model
    assert exact(model.observe({"dry": "f"})).ln_z == pytest.approx(math.log(RAIN))


def test_without_the_extra_the_refusal_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pgmpy", None)
    with pytest.raises(InputError, match=re.escape("GeNIe files need pgmpy: pip install")):
        read(".xdsl")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_files_that_pyagrum_and_pgmpy_write(tmp_path):
    import pyagrum
    from pgmpy import readwrite

    def check(path, expected):
        for evidence in ({"c": "q", "a": "y"}, {"c": "p", "b": "w"}):
            found = exact(read_model(path, evidence)).ln_z
            assert found == pytest.approx(exact(expected.observe(evidence)).ln_z, abs=1e-3)

    pyagrum.initRandom(1)
    network = pyagrum.fastBN("a{y|n}->c{p|q|r}<-b{u|v|w|z}")
    for name in ("m.net", "m.bifxml"):
        pyagrum.saveBN(network, str(tmp_path / name))
        check(tmp_path / name, from_pyagrum(network))
    network = readwrite.XMLBIFReader(str(tmp_path / "m.bifxml")).get_model()
    for name, writer in {"p.xml": "XMLBIF", "p.net": "NET", "p.xdsl": "XDSL"}.items():
        getattr(readwrite, f"{writer}Writer")(network).write(str(tmp_path / name))
        check(tmp_path / name, from_pgmpy(network))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.wcsp", "m 2 2 1 5", "a toulbar2 weighted CSP. That format is not read."),
        ("m.fg.gz", "# libDAI\n1\n", "a libDAI factor graph"),
        ("m.uai", '{"problem": {}}', "a toulbar2 cost function network"),
        ("m.cnf", "p wcnf 1 1\n3 1 0", "a weighted MaxSAT formula"),
        ("m.txt", "// ~->[DNET-1]->~", "a Netica network"),
        ("m.xml", "<ProbModelXML/>", "an OpenMarkov network"),
        ("m.uai", "PK\x03\x04\0", "an archive. Unpack it."),
        ("m.uai.evid", "1 0 1", "an evidence file"),
        ("m.bif", LAWN[".xml"], "an XMLBIF network. To be read as one, its name must end in .xml."),
        ("m", LAWN[".net"], "a Hugin network. To be read as one, its name must end in .net."),
        ("m.net", "MARKOV 1 2 0", "a UAI model. To be read as one, its name must end in .uai."),
    ],
    ids=lambda value: value[:12],
)
def test_another_format_is_named(name, content, message):
    with pytest.raises(InputError, match=re.escape(f"{name} looks like {message}")):
        parse_files(File(name, content.encode()))
