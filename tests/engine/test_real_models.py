"""Both bounds on every public UAI model, which are read from beside the checkout."""

import csv
import math
from pathlib import Path

import pytest

from engine import read_model, solve

MODELS = Path(__file__).parents[3] / "shared" / "models"
TABLE = MODELS / "exact.tsv"
ROWS = csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t") if TABLE.exists() else ()
EXACT = {row["model"]: float(row["ln_z"]) for row in ROWS if row["model"].endswith(".uai")}


@pytest.mark.parametrize("name", EXACT)
def test_the_bounds_hold(name):
    model, exact = read_model(MODELS / name), EXACT[name]
    # The table has fifteen digits.
    margin = 1e-14 * abs(exact) if math.isfinite(exact) else 0.0
    rounds = {"initial_rounds": 5, "move_rounds": 1, "final_rounds": 10}
    for strategy in ("mi", "random", "scope"):
        for ibound in (2, 4, 8):
            result = solve(
                model,
                strategy,
                ibound=ibound,
                order="min-fill",
                schedule="batches",
                batch=1.0,
                **rounds,
            )
            assert result.lower - margin <= exact <= result.upper + margin
            assert math.isfinite(result.lower) == math.isfinite(exact)
