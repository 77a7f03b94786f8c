"""`auto` without search, against the best peer: `python -m benchmarks.tightness [PART]`.

`public` takes the peers' bounds from peers.tsv. `generated` runs pyGMs itself, on models that were
fixed here before any of them was solved, and that nothing is tuned on. `dense` does the same
on complete and bipartite graphs.
"""

import math
from collections.abc import Iterator
from itertools import combinations, product
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks import peer
from benchmarks.common import chosen, heading, public_model, public_table, row, timed
from engine import Factor, GridSpec, Model, Side, exact, generate_grid, make_order, solve

SECONDS = 10.0
GENERATED = {
    "Ising 16×16, mixed, J ≤ 1": GridSpec("ising", 16, 16, seed=101),
    "Ising 16×16, mixed, J ≤ 4": GridSpec("ising", 16, 16, seed=102, coupling=4.0),
    "Ising 14×18, attractive, J ≤ 2": GridSpec("ising", 14, 18, 103, 2.0, attractive=True),
    "Ising torus 9×12, J ≤ 2": GridSpec("ising", 9, 12, seed=104, coupling=2.0, torus=True),
    "Potts 11×11, 3 states, J ≤ 3": GridSpec("potts", 11, 11, seed=105, coupling=3.0, states=3),
    "Random 16×16": GridSpec("random", 16, 16, seed=106),
    "Random 14×14, 10% zeros": GridSpec("random", 14, 14, seed=107, zeros=0.1),
    "Potts 11×11, 20% zeros": GridSpec("potts", 11, 11, seed=108, states=3, zeros=0.2),
}
# A seed, the pairs that have a factor, the states, and the largest magnitude of a log entry.
DENSE = {
    "Complete, 12 variables of 4 states, weak": (111, list(combinations(range(12), 2)), 4, 0.5),
    "Complete, 12 variables of 4 states, strong": (112, list(combinations(range(12), 2)), 4, 2.0),
    "Bipartite, 11 + 11 of 4 states": (113, list(product(range(11), range(11, 22))), 4, 1.0),
    "Complete, 22 variables of 2 states": (114, list(combinations(range(22), 2)), 2, 1.0),
}


class Case(NamedTuple):
    """The best peer's gaps, and the seconds of pyGMs' 20 rounds of both bounds in this run."""

    name: str
    model: Model
    ibound: int
    ln_z: float
    peer_lower: float
    peer_upper: float
    peer_seconds: float


class Gaps(NamedTuple):
    lower: float
    upper: float
    entries: int
    seconds: float


def run_peer(model: Model, ibound: int, step: float) -> tuple[float, float, float]:
    """Its lower and upper bound, and the seconds of the rounds alone."""
    order, values = make_order(model, "min-fill").variables, []
    built = [(peer.mini_bucket(model, order, ibound, side), side) for side in Side]
    seconds = timed(lambda: values.extend(peer.best_of_rounds(model, *b, step) for b in built))
    return values[0], values[1], seconds


def public() -> Iterator[Case]:
    known = {entry["model"]: float(entry["ln_z"]) for entry in public_table("exact.tsv")}
    for entry in public_table("peers.tsv"):
        name, ibound = entry["model"], int(entry["ibound"])
        model, ln_z = public_model(name), known[name]
        lower = max(float(value) for key, value in entry.items() if key.endswith("_lower"))
        upper = min(float(value) for key, value in entry.items() if key.endswith("_upper"))
        seconds = math.nan if model.has_zeros else run_peer(model, ibound, 0.5)[2]
        yield Case(name.split(".")[0], model, ibound, ln_z, ln_z - lower, upper - ln_z, seconds)


def generated() -> Iterator[Case]:
    return _beside_pygms({name: generate_grid(spec) for name, spec in GENERATED.items()})


def dense() -> Iterator[Case]:
    return _beside_pygms({name: _dense_model(*spec) for name, spec in DENSE.items()})


def _dense_model(seed: int, pairs: list[tuple[int, int]], states: int, strength: float) -> Model:
    tables = np.random.default_rng(seed).uniform(-strength, strength, (len(pairs), states, states))
    return Model((states,) * (1 + max(map(max, pairs))), tuple(map(Factor, pairs, tables)))


def _beside_pygms(models: dict[str, Model]) -> Iterator[Case]:
    for name, model in models.items():
        ln_z = exact(model).ln_z
        for ibound in (4, 8):
            # With zeros its matching gives NaN, so it also gets a run without.
            steps = (0.5, 1.0, 0.0) if model.has_zeros else (0.5, 1.0)
            lowers, uppers, seconds = zip(*(run_peer(model, ibound, s) for s in steps), strict=True)
            yield Case(
                name, model, ibound, ln_z, ln_z - max(lowers), min(uppers) - ln_z, seconds[0]
            )


def ours(case: Case, seconds: float) -> Gaps:
    result = solve(case.model, ibound=case.ibound, time=seconds, beam_width=0)
    if not result.lower - 1e-9 <= case.ln_z <= result.upper + 1e-9:
        raise AssertionError(f"{case.name}: {result} does not hold {case.ln_z}.")
    lower, upper = case.ln_z - result.lower, result.upper - case.ln_z
    return Gaps(lower, upper, result.table_entries, result.seconds)


def report(title: str, cases: Iterator[Case]) -> None:
    columns = ("Model", "i", "Lower gap", "Peer's", "Upper gap", "Peer's", "Times narrower")
    heading(title, *columns, "Entries", "In a tenth of pyGMs' time")
    narrower, lowers, early, with_zeros = [], [], [], []
    for case in cases:
        full, width = ours(case, SECONDS), case.peer_lower + case.peer_upper
        ratio, hurried = width / max(full.lower + full.upper, 1e-12), "–"
        if case.model.has_zeros:
            with_zeros.append((full.lower, full.upper / case.peer_upper))
        else:
            quick = ours(case, case.peer_seconds / 10)
            narrower.append(ratio)
            lowers.append(full.lower / case.peer_lower)
            early.append(width / max(quick.lower + quick.upper, 1e-12))
            hurried = f"{early[-1]:.1f}× in {quick.seconds:.2f} of {case.peer_seconds / 10:.2f} s"
        gaps = (f"{gap:.3g}" for gap in (full.lower, case.peer_lower, full.upper, case.peer_upper))
        row(case.name, case.ibound, *gaps, f"{ratio:,.1f}", f"{full.entries:,}", hurried)
    heading(f"{title}: summary", "Measure", "Reached", "Target")
    row("No zeros: times narrower, median", f"{median(narrower):.1f}", "20")
    row("No zeros: times narrower, worst row", f"{min(narrower):.1f}", "2")
    row("No zeros: lower gap over the peer's, median", f"{median(lowers):.2f}", "0.5")
    row(
        "No zeros: rows with a larger lower gap",
        f"{sum(r > 1 for r in lowers)} of {len(lowers)}",
        "a tenth",
    )
    row("No zeros: times narrower in a tenth of the time, median", f"{median(early):.1f}", "1")
    finite = sum(math.isfinite(lower) for lower, _ in with_zeros)
    if not with_zeros:
        return
    row("Zeros: finite lower bounds", f"{finite} of {len(with_zeros)}", "all")
    row(
        "Zeros: upper gap over the peer's, median", f"{median(r for _, r in with_zeros):.2f}", "0.5"
    )


if __name__ == "__main__":
    parts = {"public": public, "generated": generated, "dense": dense}
    for part in chosen(parts):
        report(f"{part.capitalize()} models", parts[part]())
