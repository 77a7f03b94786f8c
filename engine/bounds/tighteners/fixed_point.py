"""The fixed-point tightener, after Liu and Ihler (2011)."""

import numpy as np

from engine.bounds.kernels.fixed_point import matching_pass, return_beliefs
from engine.bounds.kernels.passes import mark_onward
from engine.bounds.kernels.records import Floats, Numbers, Rows, Wiring
from engine.bounds.tighteners.tightener import Tightener
from engine.structure.joingraph import Change

_SHIFT_STEP = 0.5
_WEIGHT_STEP = 0.5


class FixedPoint(Tightener):
    """Matches each bucket's beliefs during the forward pass."""

    summary = "Matches beliefs bucket by bucket. Quick at first, but a round may loosen a bound."
    monotone = False
    maximises = True

    # The rows of the split buckets and of those that their messages reach, and a flag for each
    # link that carries a message of theirs.
    _changing: tuple[Rows, Rows] | None = None

    def moved(self, change: Change) -> None:
        self.forget()

    def forget(self) -> None:
        self._changing = None

    def round(self) -> None:
        bound = self.bound
        bound.value  # noqa: B018
        widest = int(bound.layout.wiring.regions["width"].max(initial=0))
        work, steps = np.empty(len(bound.numbers.parameters) + widest), (_SHIFT_STEP, _WEIGHT_STEP)
        if bound.has_beliefs or bound.active is not None:
            bound.evaluate()
            bound.forward_by(matching_pass, work, steps, np.zeros(0, np.bool_))
        else:
            bound.forward_by(self._where_changing, work, steps)

    def _where_changing(
        self,
        wiring: Wiring,
        numbers: Numbers,
        buckets: Rows,
        work: Floats,
        steps: tuple[float, float],
    ) -> tuple[float, float]:
        """Both passes, but not over the buckets whose numbers stay as the last forward pass's."""
        if self._changing is None:
            mark_onward(wiring, marked := buckets["overlaps"] < buckets["overlaps_end"])
            spans = buckets[marked][["regions", "regions_end"]].tolist()
            messages = wiring.regions["message"][[r for span in spans for r in range(*span)]]
            self._changing = buckets[marked], np.isin(wiring.links["source"], messages)
        buckets, links = self._changing
        return_beliefs(wiring, numbers, buckets, links)
        return matching_pass(wiring, numbers, buckets, work, steps, links)
