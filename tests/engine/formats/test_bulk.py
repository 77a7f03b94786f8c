"""A large UAI file is read in bulk, to the same bits and with the same refusals as word by word."""

import math
import pickle
import random
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from engine import GridSpec, InputError, generate_grid
from engine.formats import bulk
from engine.formats.disk import File
from engine.formats.uai import format_uai, parse_uai

HERE = Path(__file__).parent
PUBLIC = Path(__file__).parents[4] / "shared" / "models"


def outcome(text, logs):
    try:
        model, notes = parse_uai(text, logs=logs)
    except InputError as error:
        return type(error), str(error)
    assert not any(factor.table.flags.writeable for factor in model.factors)
    tables = [(f.scope, f.table.shape, f.table.tobytes()) for f in model.factors]
    return model.domains, model.known_grid, model.log_range, model.has_zeros, tables, notes


@pytest.fixture
def in_bulk(monkeypatch):
    """Checks that both readers agree on a text, and says whether the bulk reader took it."""

    def compare(text, logs=False):
        monkeypatch.setattr(bulk, "LEAST_CHARACTERS", math.inf)
        expected = outcome(text, logs)
        monkeypatch.setattr(bulk, "LEAST_CHARACTERS", 0)
        assert outcome(text, logs) == expected, text[:200]
        return bulk.read_in_bulk(text, len("MARKOV"), logs) is not None

    return compare


def one_table(words):
    return f"MARKOV 1 {len(words)} 1 1 0 {len(words)} {' '.join(words)}"


@pytest.mark.parametrize("logs", [False, True])
def test_numbers_of_every_form_give_the_same_bits(in_bulk, logs):
    rng = random.Random(0)
    words = ["0", "-0", "0.0e5", "+.5", "5.", "1E+3", "1e-400", "4.9e-324", "1e23", "8", "0.125"]
    words += [
        "9007199254740993",
        "0." + "0" * 40 + "1",
        "1." + "0" * 25,
        "-inf" if logs else "1e400",
    ]
    for _ in range(2000):
        value, digits = math.exp(rng.gauss(0, rng.choice([1e-9, 1e-3, 1, 30]))), rng.randrange(36)
        halfway = (Decimal(value) + Decimal(math.nextafter(value, 0))) / 2
        sign = "-" * (logs and rng.random() < 0.5)
        words += [sign + repr(value), f"{value:.{digits}e}", f"{sign}{halfway:.{digits}f}"]
    assert in_bulk(one_table(words), logs)


@pytest.mark.parametrize(
    "word", ["-1", "1,5", "1e", "e5", ".", "+", "1e+", "1.2.3", "1_0", "nan", "inf", "½", "1/*"]
)
def test_a_bad_entry_is_left_to_the_reader_that_names_its_line(in_bulk, word):
    assert not in_bulk(one_table(["1", word]))


def test_a_written_model_comes_back_to_the_last_bit(in_bulk):
    model = generate_grid(GridSpec("potts", rows=12, columns=9, states=3, zeros=0.1))
    text = format_uai(model).replace("\n", " # é\r\n", 5)
    assert in_bulk(text)
    read = parse_uai(text)[0]
    for copy in (read, pickle.loads(pickle.dumps(read.observe({0: 1})))):
        for new, old in zip(copy.factors, model.factors, strict=True):
            assert np.array_equal(new.table, old.table)
    with pytest.raises(InputError, match="its scope needs"):
        replace(read, domains=(2,) * len(read.domains))


def test_every_cut_and_every_changed_word_of_a_file(in_bulk):
    words = "MARKOV 3 2 1 3 3 0 2 2 1 3 0 1 2 1 7 3 1 2 3 6 1 2 3 4 5 6".split(" ")  # noqa: SIM905
    assert in_bulk(" ".join(words))
    for k in range(1, len(words)):
        assert not in_bulk(" ".join(words[:k]))
        for other in ("0", "2", "3", "2.0", "#", "/* */ 1", "9" * 14, "9" * 30, "1\u00a02"):
            in_bulk(" ".join([*words[:k], other, *words[k + 1 :]]))


def test_awkward_and_public_files(in_bulk):
    paths = [*HERE.glob("*/*.uai"), *HERE.glob("*/*.LG"), *PUBLIC.glob("*.uai")]
    small = [path for path in paths if path.stat().st_size < 100_000]
    assert sum(in_bulk(File.read(path).text, path.suffix == ".LG") for path in small) > 10
