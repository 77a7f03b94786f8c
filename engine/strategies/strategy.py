"""What every strategy is: it offers moves and scores them. The driver applies the best that fits."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from engine.bounds.bound import Bound
from engine.model.model import Model
from engine.structure.joingraph import JoinGraph
from engine.structure.moves import Move


@dataclass(frozen=True)
class Context:
    """What a strategy may look at. It must change none of it.

    `bound` is the side whose beliefs the user chose, or the other if that one is absent or −∞.
    """

    model: Model
    graph: JoinGraph
    bound: Bound
    ibound: int
    seed: int


class Strategy(ABC):
    """The highest score wins, and between equal scores the move offered first."""

    summary: ClassVar[str] = ""
    # What a score is, for an axis or a sentence.
    score_name: ClassVar[str] = "score"
    score_unit: ClassVar[str] = ""
    uses_beliefs: ClassVar[bool] = False

    @abstractmethod
    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        """The candidates in a split bucket. Those that pass the i-bound are shown, never chosen."""

    @abstractmethod
    def score(self, context: Context, move: Move) -> float: ...
