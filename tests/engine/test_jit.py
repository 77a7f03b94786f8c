"""Steady kernels trust their arguments' types, so these runs look at each call's."""

import os
import subprocess
import sys
from collections import defaultdict
from itertools import product

import numba
import pytest

from engine import TIGHTENERS, GridSpec, generate_grid, record
from engine.bounds.kernels.passes import forward

pytestmark = pytest.mark.slow


def test_each_steady_kernel_gets_the_same_types_in_varied_runs(monkeypatch):
    seen = defaultdict(set)

    def watch(frame, event, _):
        if event == "call" and frame.f_code is forward.__code__:
            kernel, arguments = frame.f_locals["dispatcher"], frame.f_locals["arguments"]
            seen[kernel.__name__].add(tuple(map(numba.typeof, arguments)))

    monkeypatch.setattr("engine.run.state.LARGE_MODEL", 0)
    monkeypatch.setattr(
        "engine.bounds.storage.layout.worth_splitting", lambda graph: graph.next_id % 2
    )
    rounds = {"initial_rounds": 1, "move_rounds": 1, "final_rounds": 2, "order": "centre-first"}
    ways = [{"reach": "near"}, {"start": "upper"}, {"side": "lower", "clamp": ((0, 1),)}]
    sys.setprofile(watch)
    try:
        for tightener, way, zeros in product(TIGHTENERS, ways, (0.0, 0.1)):
            model = generate_grid(GridSpec("random", 3, 3, zeros=zeros))
            trace = record(model, ibound=2, tightener=tightener, **rounds, **way)
            trace.state_at(-1).copy().round()
    finally:
        sys.setprofile(None)
    steady = ("forward", "backward", "find_direction", "advance", "remember", "matching_pass")
    steady += ("largest_outside", "marginals", "belief_at_weight_one", "return_beliefs")
    assert {name: len(types) for name, types in seen.items()} == dict.fromkeys(steady, 1)


def test_kernels_give_the_same_bounds_as_plain_python():
    code = """
from engine import TIGHTENERS, GridSpec, exact, generate_grid, record
model = generate_grid(GridSpec("potts", 3, 3, states=3, zeros=0.05))
few = dict(ibound=2, initial_rounds=2, move_rounds=1, final_rounds=2, order="min-fill")
few["assignment"] = [int(p.argmax()) for p in exact(model, marginals=True).marginals]
ends = [record(model, tightener=name, **few)[-1] for name in TIGHTENERS]
del few["assignment"]
ends += [record(model, strategy="recombine", start="assignment", **few)[-1]]
values = [exact(model).ln_z, *(end.upper for end in ends), *(end.lower for end in ends[:-1])]
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", code + "print(*values)"]
    plain = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert plain.stderr == ""
    exec(code, compiled := {})
    assert list(map(float, plain.stdout.split())) == pytest.approx(compiled["values"], abs=1e-6)
