"""The fixed-point tightener, after Liu and Ihler (2011)."""

import numpy as np

from engine.bounds.kernels.fixed_point import matching_pass
from engine.bounds.tighteners.tightener import Tightener

_SHIFT_STEP = 0.5
_WEIGHT_STEP = 0.5


class FixedPoint(Tightener):
    """Matches each bucket's beliefs during the forward pass."""

    summary = "Matches beliefs bucket by bucket. Quick at first, but a round may loosen a bound."
    monotone = False
    maximises = True

    def round(self) -> None:
        widest = int(self.bound.layout.wiring.regions["width"].max(initial=0))
        work = np.empty(len(self.bound.evaluate().parameters) + widest)
        self.bound.forward_by(matching_pass, work, (_SHIFT_STEP, _WEIGHT_STEP))
