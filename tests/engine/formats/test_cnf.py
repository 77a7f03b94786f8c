"""Z of a DIMACS formula is its number of models, which brute force counts too."""

import itertools
import math
import random
import re

import pytest

from engine import InputError, LimitError, exact
from engine.formats.disk import File
from engine.formats.files import parse_files


def read(text):
    return parse_files(File("f.cnf", text.encode()))


def z(text):
    return math.exp(exact(read(text).model).ln_z)


@pytest.mark.parametrize("seed", range(4))
def test_z_counts_the_models_with_clauses_of_any_length(seed):
    rng = random.Random(seed)
    clauses = [
        [v * rng.choice((1, -1)) for v in rng.sample(range(1, 13), length)]
        for length in (1, 2, 3, 3, 8, 9, 12)
    ]
    # The long clauses decide something only if the short ones do not already satisfy them.
    for chosen in (clauses, clauses[4:]):
        models = sum(
            all(any(bits[abs(literal) - 1] == (literal > 0) for literal in c) for c in chosen)
            for bits in itertools.product((False, True), repeat=12)
        )
        text = f"p cnf 13 {len(chosen)}\n" + "".join(f"{' '.join(map(str, c))} 0\n" for c in chosen)
        assert z(text) == pytest.approx(2 * models, rel=1e-12)
    assert "2 added variable(s)" in read(text).notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p cnf 3 2\n1 -2 0\n2 3 0\n", 4),
        ("c a\r\n  p  cnf 3\t2 \r\n 1\r\nc b\r\n-2 0 2 3 0", 4),
        ("p cnf 3 2\r1 -2 0\r2 3 0\r%\r0\r", 4),
        ("p cnf 2 2\n1 1 0\n2 -2 0", 2),
        ("p cnf 2 0", 4),
        ("p cnf 2 2\n1 0\n0", 0),
        ("p cnf 2 1\n1 2 0\nc p weight 1 0.3 0\nc p weight -1 7/10 0", 0.3 * 2 + 0.7),
        (f"p cnf 40 1\n{' '.join(map(str, range(1, 41)))} 0", 2**40 - 1),
    ],
)
def test_layouts_and_odd_clauses(text, expected):
    assert z(text) == pytest.approx(expected, rel=1e-13)


def test_names_and_notes():
    loaded = read("c ind 1 0\np cnf 2 1\n-1 0\n1 2 0")
    assert exact(loaded.model.observe({"v1": "false", "v2": "true"})).ln_z == 0
    assert ["All 2 are used" in loaded.notes[0], "projection" in loaded.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 0", "lacks the line 'p cnf"),
        ("p cnf 2 2\n1 2 0", "it has 1 of 2 clauses"),
        ("p cnf 2 1\n1 2", "lacks the closing 0"),
        ("p cnf 2 1\n1 3 0", "uses variable 3, but its header has 2"),
        ("c\np cnf 2 1\n1,2 0", "line 3: expected a literal or 0, but found '1,2'"),
        ("p cnf 2 1\nw 1 0.3\n1 0", "Cachet's weights"),
        ("p cnf 2 1\nx1 2 0", "XOR clauses"),
        ("p cnf 1 0\nc p weight 1 0.3 0", "none for -1"),
        ("p cnf 1 0\nc p weight 2 0.3 0", "line 2: '2' is no literal"),
        ("p cnf 1 0\nc p weight 1 0,3 0", "line 2: the weight holds '0,3'"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_a_huge_header_is_refused_at_once():
    with pytest.raises(LimitError, match="variables"):
        read("p cnf 99999999999 0")
