"""Marginals, MAP and marginal MAP on the public models: `python -m benchmarks.tasks [PART]`.

`marginals` and `map` hold `auto` at i-bound 4 against exact elimination. `toulbar2` runs that
solver beside it on the hard models. `mmap` bounds the four queries, and runs pyGMs beside it.
"""

import math
import warnings
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks import peer, toulbar2
from benchmarks.common import MODELS, chosen, heading, public_model, public_table, row
from benchmarks.hard import SECONDS, public
from engine import Exact, LimitError, Model, exact, make_order, read_query, solve
from engine.bounds.interval import CLOSE_ENOUGH, gap
from engine.model.tasks import posed
from engine.structure.size_estimate import SizeEstimate

_IBOUND, _EXACT_MEMORY = 4, "8GB"
# pyGMs holds several copies of each table, so a partition of this many entries passes that memory.
_PEER_ENTRIES = 3 * 10**8
# toulbar2 rounds each cost, and so two values this close count as equal.
_SAME = 1e-4


def _with_exact(task: str) -> Iterator[tuple[str, Model, Exact]]:
    """The models of exact.tsv that have an answer, and on which it can be had exactly."""
    for entry in public_table("exact.tsv"):
        try:
            truth = exact(model := public_model(entry["model"]), memory=_EXACT_MEMORY, task=task)
        except LimitError:
            row(entry["model"], "exact elimination does not fit")
            continue
        if truth.value > -math.inf:
            yield entry["model"], model, truth


def marginals() -> None:
    columns = "Mean error", "Largest error", "Median width", "Largest width", "Outside", "Seconds"
    heading(f"Marginals at i-bound {_IBOUND}", "Model", *columns)
    for name, model, truth in _with_exact("MAR"):
        found = solve(model, task="MAR", ibound=_IBOUND, time=SECONDS)
        p, q, ends = (
            np.concatenate([values[v] for v in model.free])
            for values in (truth.marginals, found.marginals, found.marginal_bounds)
        )
        errors = [np.abs(truth.marginals[v] - found.marginals[v]).max() for v in model.free]
        slack, widths = 2 * truth.rounding, ends[:, 1] - ends[:, 0]
        outside = ((p < ends[:, 0] - slack) | (p > ends[:, 1] + slack)).sum()
        figures = np.mean(errors), np.abs(p - q).max(), np.median(widths), widths.max()
        row(name, *(f"{figure:.4f}" for figure in figures), outside, f"{found.seconds:.1f}")


def best_assignments() -> None:
    heading(f"MAP at i-bound {_IBOUND}", "Model", "Optimum", "Short by", "Gap", "Seconds")
    for name, model, truth in _with_exact("MAP"):
        found = solve(model, task="MAP", ibound=_IBOUND, time=SECONDS)
        if not found.lower - truth.rounding <= truth.value <= found.upper + truth.rounding:
            raise AssertionError(f"{name}: {found} misses {truth.value}.")
        short, left = gap(found.lower, truth.value), gap(found.lower, found.upper)
        row(name, f"{truth.value:.6f}", _nats(short), _nats(left), f"{found.seconds:.1f}")


def beside_toulbar2() -> None:
    columns = "Our value", "toulbar2's", "Our gap", "toulbar2's", "Our seconds"
    heading("MAP on the hard models", "Model", *columns)
    as_good, ratios = [], []
    for case in public():
        lower, upper = toulbar2.best_bounds(case.model, int(SECONDS))
        found = solve(case.model, task="MAP", time=SECONDS)
        if lower > found.upper or found.lower > upper + _SAME:
            raise AssertionError(f"{case.name}: {found} contradicts {lower} to {upper}.")
        gaps = gap(found.lower, found.upper), gap(lower, upper)
        as_good.append(found.lower > lower - _SAME)
        ratios.append(max(gaps[0], _SAME) / max(gaps[1], _SAME))
        values = f"{found.lower:.4f}", f"{lower:.4f}"
        row(case.name, *values, *(_nats(each, _SAME) for each in gaps), f"{found.seconds:.1f}")
    print(f"\nAt least as good on {sum(as_good)} rows of {len(as_good)}.", end=" ")
    print(
        f"Median of our gap over its gap, where two closed gaps count as 1: {median(ratios):.2g}."
    )


def marginal_map() -> None:
    columns = (f"{who}, i-bound {i}" for i in (4, 8) for who in ("Our upper bound", "pyGMs'"))
    heading("Marginal MAP", "Model", "Lower", "Upper", *columns)
    for path in sorted((MODELS / "hard").glob("*.query")):
        model = public_model(f"hard/{path.stem}.gz")
        asked = {"task": "MMAP", "query": read_query(path, model)}
        found, uppers = solve(model, time=SECONDS, **asked), []
        order = make_order(question := posed(model, **asked), "min-fill").variables
        for ibound in (4, 8):
            ours = solve(model, ibound=ibound, beam_width=0, time=SECONDS, memory="1GB", **asked)
            fits = SizeEstimate(question, order).entries(ibound) < _PEER_ENTRIES
            theirs = fits and f"{peer.best_upper(question, order, ibound, SECONDS):.3f}"
            uppers += f"{ours.upper:.3f}", theirs or "past 8 GB"
        row(path.stem, f"{found.lower:.3f}", f"{found.upper:.3f}", *uppers)


def _nats(value: float, closed: float = CLOSE_ENOUGH) -> str:
    return "0" if value < closed else f"{value:.3g}"


PARTS = {
    "marginals": marginals,
    "map": best_assignments,
    "toulbar2": beside_toulbar2,
    "mmap": marginal_map,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in chosen(PARTS):
        PARTS[part]()
