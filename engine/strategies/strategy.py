"""What every strategy is: it offers moves and scores them. The driver applies the best one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.clock import Clock
from engine.model.model import Model, Scope
from engine.parameters import Parameterized
from engine.structure import moves
from engine.structure.joingraph import JoinGraph, Region
from engine.structure.moves import Move

# The most named numbers on a candidate, and the longest name.
MAX_NUMBERS, MAX_NUMBER_NAME = 8, 40
# A bucket's best move that fits, and its score.
Best = tuple[Move, float]


class Gain(NamedTuple):
    """By how many nats a move tightens each bound. None where a bound is absent or infinite."""

    lower: float | None
    upper: float | None

    @property
    def total(self) -> float:
        return (self.lower or 0.0) + (self.upper or 0.0)


class Score(float):
    """A score with named numbers of your own, which the candidates show as columns.

    Parameters
    ----------
    value
        The score.
    **numbers
        Up to 8. A NaN is left out.

    Examples
    --------
    >>> from engine import Score
    >>> score = Score(0.75 - 0.25, benefit=0.75, cost=0.25)
    >>> score, score.numbers
    (0.5, (('benefit', 0.75), ('cost', 0.25)))
    """

    numbers: tuple[tuple[str, float], ...]

    def __new__(cls, value: float, /, **numbers: float) -> Self:
        if len(numbers) > MAX_NUMBERS or any(len(name) > MAX_NUMBER_NAME for name in numbers):
            raise ValueError(
                f"a score has at most {MAX_NUMBERS} named numbers, "
                f"with names of at most {MAX_NUMBER_NAME} characters"
            )
        score = super().__new__(cls, value)
        score.numbers = tuple((k, float(v)) for k, v in numbers.items() if not math.isnan(v))
        return score


@dataclass(frozen=True)
class Context:
    """What a strategy may look at. It must change none of it.

    `bound` is the side that the strategy or else the user chose, or the other if that one is
    absent or infinite. Under a task that maximises it is a smoothed copy of the upper bound, in
    which a maximised variable has a small weight, and so beliefs. With no i-bound set, `ibound` is
    the number of variables. `memory` bytes of the limit are left, in which no table of more than
    `largest` entries can be scored, as `can_score` checks. `measure` tries a move on a copy of the
    run. Long work should call `clock.check()` now and then, which ends the run once its time is up.
    `at_weight_one` says that the user chose untempered beliefs.
    """

    model: Model
    graph: JoinGraph
    bound: Bound
    ibound: int
    largest: int
    memory: int
    seed: int
    clock: Clock
    at_weight_one: bool
    measure: Callable[[Move], Gain]
    note_memory_limit: Callable[[], None]

    def can_score(self, scope: Scope) -> bool:
        """Whether a table over `scope` fits. If not, the run notes that memory ruled a move out."""
        if not (fits := self.graph.size(scope) <= self.largest):
            self.note_memory_limit()
        return fits

    def additions(self, bucket: int) -> Iterator[Move]:
        """The thesis's moves: each adds a `variable` to all the bucket's regions that lack it."""
        return moves.additions(self.graph, bucket, self.ibound)

    def merges(self, bucket: int) -> Iterator[Move]:
        """Each pair of the bucket's `regions` whose union fits."""
        found = moves.merges(self.graph, bucket, self.ibound)
        return (move for move in found if self.can_score(move.scopes[0]))

    def regions(self, move: Move) -> list[Region]:
        """The regions that `move` merges."""
        return [self.graph.regions[r] for r in move.regions]


class Strategy(Parameterized, ABC):
    """The highest score wins. Among those within `resolution` of it, the move offered first does.

    A subclass gives `moves`, and either `score` or, to work on many moves at once, `scores`. A
    class attribute with a type and a value, such as `alpha: float = 1.0`, is a parameter.
    """

    summary: ClassVar[str] = ""
    # What a score is, for an axis or a sentence.
    score_name: ClassVar[str] = "score"
    score_unit: ClassVar[str] = ""
    # Scores that differ by no more than this tie. `tie_rule` says which move is offered first.
    resolution: ClassVar[float] = 0.0
    tie_rule: ClassVar[str] = "the move that is offered first"
    uses_beliefs: ClassVar[bool] = False
    # The side that the scores are about. None leaves that to the setting `beliefs`.
    side: ClassVar[Side | None] = None
    # Whether no move loosens a bound on a model without zeros, beyond its opening weights' cost.
    monotone: ClassVar[bool] = True
    # Whether the moves go on to a junction tree when the i-bound reaches the width.
    exact_at_full_width: ClassVar[bool] = True
    # Whether it serves MAP and marginal MAP. Those have an upper bound's tables and no others.
    maximises: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        """A user's own score does not go by the name of the built-in one that it replaces."""
        naming = next(owner for owner in cls.__mro__ if "score_name" in vars(owner))
        is_ours, named_by_us = (c.__module__.startswith("engine.") for c in (cls, naming))
        if not is_ours and named_by_us and vars(cls).keys() & {"score", "scores"}:
            cls.score_name, cls.score_unit = Strategy.score_name, vars(cls).get("score_unit", "")

    def prepare(self, context: Context) -> None:
        """Called once before the first step. The place to refuse a model."""

    def go_on(self) -> bool:
        """Called when no move is left. True sends the schedule round the buckets once more."""
        return False

    @abstractmethod
    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        """The candidates in a bucket. Those that pass the i-bound are shown, never chosen."""

    def score(self, context: Context, move: Move) -> float:
        raise NotImplementedError(f"{type(self).__name__} needs a method `score` or `scores`.")

    def scores(self, context: Context, moves: Sequence[Move]) -> Iterable[float]:
        return (self.score(context, move) for move in moves)

    def shortlist(self, context: Context, buckets: Sequence[int]) -> dict[int, Best | None]:
        """A quicker way to the winner, or to None, in those of `buckets` where there is one.

        Only built-in strategies are asked, since a subclass may have changed the moves or scores.
        """
        return {}


class Adding(Strategy):
    """A strategy that chooses among `Context.additions`."""

    tie_rule = "the variable that is eliminated first"

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        return context.additions(bucket)


class Merging(Strategy):
    """A strategy that chooses among `Context.merges`."""

    tie_rule = "the pair that is listed first"

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        return context.merges(bucket)
