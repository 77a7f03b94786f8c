"""What a model, a result, a trace and a join graph show of themselves."""

from dataclasses import replace

from bs4 import BeautifulSoup
from IPython.lib.pretty import pretty

from engine import GridSpec, Settings, Trace, exact, from_arrays, generate_grid, record, solve

FEW = {"ibound": 1, "initial_rounds": 1, "move_rounds": 0, "final_rounds": 1}
NAMES = ["<b>a</b>", "$b$", "c"]
TRIANGLE = from_arrays([([NAMES[k], NAMES[k - 1]], [[2, 1], [1, 2]]) for k in range(3)])


def test_large_things_are_brief():
    model = generate_grid(GridSpec(rows=10, columns=10)).observe(dict.fromkeys(range(20), 0))
    trace = record(model, **FEW)
    assert repr(model) == "<Model: 100 variables, 280 factors, 20 observed>"
    assert "x5=0 and 14 more" in str(model)
    for thing in (model, trace, trace.graph_at(0), solve(model, "mi", **FEW)):
        assert len(repr(thing)) < 100 and len(str(thing)) < 700 and pretty(thing) == str(thing)
        assert pretty([thing]) == f"[{thing!r}]"
    assert len(repr(trace[0])) < 700 and len(repr(exact(model, marginals=True))) < 200
    assert repr(Trace(model, Settings())) == "<Trace: mi, i-bound 4, 0 steps>"
    assert "3 steps so far" in repr(Trace(model, trace.settings, trace.steps[:3]))


def test_a_join_graph_names_its_split_buckets_and_names_stay_text():
    graph = record(TRIANGLE, order=NAMES, **FEW).graph_at(0)
    assert repr(graph) == "<JoinGraph: 4 regions in 3 buckets, 1 of them split>"
    page = BeautifulSoup(graph._repr_html_(), "html.parser")
    rows = {row.th.text: row.td.text for row in page.find_all("tr")}
    assert rows["bucket <b>a</b>"] == "(<b>a</b> c) (<b>a</b> $b$)"
    assert rows["table entries"] == "14"


def test_a_result_rounds_outwards_and_says_what_is_not_guaranteed():
    result = replace(solve(TRIANGLE, "mi", **FEW), lower=1.0009, upper=4.0001)
    assert repr(result) == "<Result: 1.000 ≤ ln Z ≤ 4.001>" and "estimate" not in str(result)
    sampled = {"estimate": 2.5, "estimate_is": "sampled", "confidence": 0.95}
    text = " ".join(str(replace(result, probable_lower=2, probable_upper=3, **sampled)).split())
    assert "95% probable 2.000 ≤ ln Z ≤ 3.000, not guaranteed" in text
    assert "estimate 2.500, not guaranteed" in text
    assert "≤ MAP value ≤" in repr(replace(result, task="MAP"))
