import csv
import math

import pytest

from engine import from_arrays, load_runs, sample
from explorer.cli.main import main
from explorer.export.samples import samples_csv

NETWORK = """network n {}
variable sky { type discrete [2] { sun, rain }; }
variable grass { type discrete [2] { dry, wet }; }
probability (sky) { table 0.4, 0.6; }
probability (grass | sky) { (sun) 1.0, 0.0; (rain) 0.5, 0.5; }
"""


@pytest.fixture
def weather(tmp_path):
    (path := tmp_path / "weather.bif").write_text(NETWORK)
    return path


@pytest.mark.parametrize(("verb", "key"), [("solve", "lower"), ("exact", "value")])
def test_assignments_in_json_and_result_files(weather, command, tmp_path, verb, key):
    result = tmp_path / "result"
    found = command(verb, weather, "--task", "MAP", "--map", result)
    assert (found["assignment"], found[key]) == ([0, 0], pytest.approx(math.log(0.4)))
    assert found["named_assignment"] == {"sky": "sun", "grass": "dry"}
    assert result.read_text() == "MAP\n2 0 0\n" and "ln_z" not in found
    (beside := tmp_path / "weather.bif.query").write_text("1 0\n")
    for query in ([], ["--query", beside], ["--query", "sky"]):
        found = command(verb, weather, "--task", "mmap", *query, "--map", result)
        assert (found["assignment"], found[key]) == ([1, None], pytest.approx(math.log(0.6)))
        assert result.read_text() == "MMAP\n1 0 1\n"
        assert any("Applied the query" in note for note in found["notes"]) == ("sky" not in query)


def test_the_text_names_the_task_and_a_saved_run_keeps_it(weather, capsys, tmp_path):
    assert main(["solve", str(weather), "--task", "MAP", "--save", str(tmp_path / "a.run")]) == 0
    out = capsys.readouterr().out
    assert "<= MAP value <=" in out and "bounds meet" in out and "sky=sun\ngrass=dry" in out
    assert "ln Z" not in out and "Probable" not in out
    runs = load_runs(tmp_path / "a.run")
    assert runs.exact == pytest.approx(math.log(0.4))
    assert [trace.assignment_at(-1) for trace in runs.traces.values()] == [(0, 0)]


def test_marginals_come_with_their_bounds(weather, command, capsys):
    found = command("solve", weather, "--marginals", "--observe", "grass=dry")
    (low, high), _ = found["marginal_bounds"][0]
    assert low <= 4 / 7 <= high < low + 1e-9
    main(["solve", str(weather), "--marginals", "--query", "sky", "--observe", "grass=dry"])
    assert "P(sky=sun | evidence) lies between 0.571428 and 0.571429." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task MMAP", "needs a query"),
        ("--query sky", "A query goes with"),
        ("--task MMAP --query absent.query", "Cannot read absent.query"),
        ("--task MAP --marginals", "--marginals needs a sum"),
        ("--task MAP --pr out", "--pr needs a sum"),
        ("--map out", "needs --task MAP"),
        ("--task MAP --map weather.bif.query", "belongs to the model"),
        ("--task MAP --map out --observe sky=sun --observe grass=wet", "Cannot write out: Z = 0"),
    ],
)
@pytest.mark.parametrize("verb", ["solve", "exact"])
def test_refusals_write_nothing(weather, capsys, monkeypatch, verb, arguments, message):
    monkeypatch.chdir(weather.parent)
    assert main([verb, weather.name, *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert list(weather.parent.iterdir()) == [weather]


def test_samples_are_written_in_the_models_names(weather, command, tmp_path):
    table = tmp_path / "samples.csv"
    found = command("sample", weather, "-n", 50, "--observe", "grass=wet", "-o", table)
    assert (found["exact"], found["effective_size"]) == (True, 50)
    header, *rows = csv.reader(table.read_text().splitlines())
    assert header == ["sky", "grass", "log_weight"] and len(rows) == 50
    assert {(a, b, round(math.exp(float(w)), 9)) for a, b, w in rows} == {("rain", "wet", 0.3)}
    assert main(["sample", str(weather), "-n", str(10**9), "-o", str(table)]) == 2
    assert main(["sample", str(weather), "-n", "1", "-o", str(weather)]) == 2


def test_names_in_a_sample_file_stay_text():
    states = {"=1+1": ["-1", "x"], "a;=b": ["y", "@c,d"]}
    model = from_arrays([(list(states), [[0, 1], [0, 0]])], states=states)
    rows = list(csv.reader(samples_csv(sample(model, 1)).splitlines()))
    assert rows == [["'=1+1", "a;'=b", "log_weight"], ["-1", "'@c,d", "0.0"]]
