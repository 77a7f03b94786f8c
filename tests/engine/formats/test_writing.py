"""Files on disk: the evidence beside a model, results, and writes that lose nothing."""

import gzip
import math
import os
from pathlib import Path

import pytest

from engine import (
    Factor,
    InputError,
    LimitError,
    Model,
    exact,
    from_arrays,
    read_model,
    write_atomic,
    write_model,
)
from engine.formats import disk
from explorer.cli.main import main

MODEL = from_arrays([((0, 1), [[1, 2, 0], [4, 5, 88]])])
BIF = Path(__file__).parent / "edge-cases" / "shuffled_rows.bif"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("name", ["m.uai", "m.LG", "m.uai.gz", "m.lg.GZ"])
def test_a_model_and_its_evidence_read_back(name):
    write_model(MODEL.observe({0: 1}), name)
    assert exact(read_model(name)).ln_z == pytest.approx(math.log(97))
    assert exact(read_model(name, evidence=False)).ln_z == pytest.approx(math.log(100))
    assert folder()[name].startswith(b"\x1f\x8b" if "z" in name.lower() else b"MARKOV")


@pytest.mark.parametrize("beside", ["m.uai.gz.evid", "m.uai.evid", "m.uai.evid.gz"])
def test_evidence_beside_a_gzipped_model(beside):
    write_model(MODEL, "m.uai.gz")
    write_atomic(beside, gzip.compress(b"1 1 2") if beside.endswith("gz") else "1 1 2")
    assert read_model("m.uai.gz").evidence == {1: 2}


def test_old_evidence_is_neither_applied_to_a_new_model_nor_lost():
    write_model(MODEL.observe({0: 1}), "m.uai")
    before = folder()
    with pytest.raises(InputError, match=r"old evidence in m\.uai\.evid"):
        write_model(from_arrays([((0,), [1, 1])]), "m.uai")
    assert folder() == before
    write_atomic("m.uai.evid", "0\n")
    write_model(MODEL, "m.uai")


@pytest.mark.parametrize("log", [800.0, -800.0])
def test_an_entry_that_no_float_holds_needs_logs(log):
    model = from_arrays([((0,), [log, 0])], logs=True).observe({0: 0})
    with pytest.raises(InputError, match=r"Cannot write m\.uai: factor 0 .*\.LG"):
        write_model(model, "m.uai")
    assert not folder()
    write_model(model, "m.LG")
    assert exact(read_model("m.LG")).ln_z == log


def test_what_would_not_read_back_is_not_written(monkeypatch):
    with pytest.raises(InputError, match=r"\.uai, \.LG or \.bif"):
        write_model(MODEL, "m.erg")
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 20)
    with pytest.raises(LimitError, match=r"m\.uai\.gz"):
        write_model(MODEL, "m.uai.gz")
    assert not folder()


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomic("a", "é\n")
    with pytest.raises(InputError, match="Cannot write missing"):
        disk.write_together({"a": "new", "missing/b": "new"})
    with pytest.raises(InputError, match="Cannot write"):
        write_atomic(".", "new")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="Cannot write a: No space"):
        write_atomic("a", b"new")
    assert folder() == {"a": "é\n".encode()}


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_write_keeps_links_and_modes():
    (real := Path("real")).touch(0o600)
    Path("link").symlink_to(real)
    write_atomic("link", "new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_redirected_output_is_added_to_and_not_replaced(capfd):
    os.write(1, b"earlier\n")
    write_atomic("/dev/stdout", "later\n")
    assert capfd.readouterr().out == "earlier\nlater\n"


def test_pr_holds_log10_and_mar_every_variable(command):
    write_model(MODEL, "m.uai")
    command("exact", "m.uai", "--observe", "x1=0", "--pr", "m.PR", "--mar", "m.MAR")
    for name, numbers in {"PR": [math.log10(5)], "MAR": [2, 2, 0.2, 0.8, 3, 1, 0, 0]}.items():
        header, *words = Path(f"m.{name}").read_text().split()
        assert (header, list(map(float, words))) == (name, pytest.approx(numbers))


def test_results_when_z_is_zero(capsys):
    write_model(MODEL.observe({0: 0, 1: 2}), "m.uai")
    assert main(["exact", "m.uai", "--mar", "m.MAR", "--pr", "m.PR"]) == 2
    out, err = capsys.readouterr()
    assert "ln Z = -inf" in out and "no marginals" in err and "m.MAR" not in folder()
    assert folder()["m.PR"] == b"PR\n-inf\n"


@pytest.mark.parametrize("outputs", ["--pr m.uai", "--mar ./m.uai.evid", "--pr r --mar r"])
def test_results_overwrite_no_input(outputs, command):
    write_model(MODEL.observe({0: 1}), "m.uai")
    before = folder()
    assert "already uses" in command("exact", "m.uai", *outputs.split())
    assert folder() == before


def test_observations_on_the_command_line(command):
    result = command("exact", BIF, "--observe", "A=hi", "--observe", "B=r", "--marginals")
    assert result["ln_z"] == pytest.approx(math.log(0.75 * 0.6 * 0.55))
    assert (result["observed"], result["names"], result["states"][2]) == (
        3,
        [*"ABC"],
        ["off", "on"],
    )
    assert "C=off overrules the state on" in command("exact", BIF, "--observe", "C=off")["notes"][0]
    assert "both hi and lo" in command("exact", BIF, "--observe", "A=hi", "--observe", "A=lo")
    assert "NAME=STATE" in command("exact", BIF, "--observe", "A")


def test_generate_writes_the_same_file_for_the_same_seed():
    for name, seed in {"a.gz": "1", "b.gz": "1", "c.gz": "2"}.items():
        assert main(["generate", "potts", "--size", "2x3", "--seed", seed, "-o", name]) == 0
    assert folder()["a.gz"] == folder()["b.gz"] != folder()["c.gz"]
    assert (read_model("a.gz").grid.rows, read_model("a.gz").grid.columns) == (2, 3)
    for size in ("3", "0x3", "100000x100000"):
        assert main(["generate", "ising", "--size", size, "-o", "d"]) == 2


@pytest.mark.parametrize("log", [-0.4032725340294814, -0.40441873104768766])
def test_a_log_that_no_text_gives_exactly_is_written_to_within_its_last_bit(tmp_path, log):
    write_model(Model((2,), (Factor((0,), [log, 0.0]),)), tmp_path / "a.uai")
    assert abs(read_model(tmp_path / "a.uai").factors[0].table[0] - log) <= math.ulp(log)
