"""The result files of the UAI competitions."""

import math
from collections.abc import Sequence

from engine.model.model import Floats


def format_pr(ln_z: float) -> str:
    """A `.PR` file, which holds log10 Z and not the natural log that it is given."""
    return f"PR\n{float(ln_z) / math.log(10)!r}\n"


def format_mar(marginals: Sequence[Floats]) -> str:
    """A `.MAR` file: the variable count, then each variable's domain size and probabilities."""
    variables = (" ".join(map(repr, [len(p), *map(float, p)])) for p in marginals)
    return f"MAR\n{' '.join([str(len(marginals)), *variables])}\n"
