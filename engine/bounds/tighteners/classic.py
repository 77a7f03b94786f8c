"""Classic mini-bucket elimination, after Dechter and Rish: no shifts, and no rounds."""

from collections.abc import Iterable

from engine.bounds.bound import NO_WEIGHT, Bound
from engine.bounds.storage.offsets import reshaped_buckets
from engine.bounds.tighteners.tightener import Tightener
from engine.structure.joingraph import Change


class Classic(Tightener):
    summary = "Sums in one mini-bucket, and takes the maximum or the minimum in the others."
    monotone = False
    iterates = False
    maximises = True

    def __init__(self, bound: Bound) -> None:
        super().__init__(bound)
        self._weigh(bound.layout.graph.order)

    def moved(self, change: Change) -> None:
        self._weigh(reshaped_buckets(change))

    def round(self) -> None:
        pass

    def _weigh(self, buckets: Iterable[int]) -> None:
        with self.bound.writing() as numbers:
            for bucket in buckets:
                weights = numbers.parameters[self.bound.layout.parameters[bucket].weights]
                summed = weights.argmax()
                weights[:], weights[summed] = self.bound.side.sign * NO_WEIGHT, 1.0
