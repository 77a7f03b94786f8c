"""The small immutable records that the driver yields. They hold no tables."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from engine.bounds.mean_field import MeanField
from engine.bounds.side import Side
from engine.model.tasks import Assignment
from engine.search.beam import BeamBounds
from engine.structure.joingraph import Change
from engine.structure.moves import Move
from engine.structure.orders import Order


class Kind(StrEnum):
    """A run is START, T × ROUND, the buckets, V × ROUND, END.

    Each bucket is any number of (SELECT, MOVE, U × ROUND), then one SETTLE. The other schedules
    go from bucket to bucket as they please, and have no SETTLE.
    """

    START = "start"  # The fully relaxed join graph is built.
    ROUND = "round"  # One round of tightening, on each side.
    SELECT = "select"  # Algorithm 1: the candidates are scored, and the best one chosen.
    MOVE = "move"  # Algorithms 3 and 4: regions are added, and those inside them absorbed.
    SETTLE = "settle"  # The bucket is whole, or no candidate fits.
    JOIN = "join"  # Under the start `upper`: the lower bound starts, before the last rounds.
    RESTART = "restart"  # Under the start `restart`: the lower bound is tried from new starts.
    MEAN_FIELD = "mean-field"  # With `block_entries`: mean field may raise the best lower bound.
    SEARCH = "search"  # With a `beam_width`: a beam search tightens the best bounds.
    END = "end"


class Phase(StrEnum):
    """The three loops of Algorithm 2, whose rounds T, U and V count."""

    INITIAL = "initial"
    MOVES = "moves"
    FINAL = "final"


class Obstacle(StrEnum):
    """Why a candidate cannot be chosen."""

    IBOUND = "i-bound"
    MEMORY = "memory"  # Or the budget of table entries.
    NO_GAIN = "no gain"  # It changes nothing.
    NOT_OFFERED = "not offered"  # The user's own move. It has no score.


class Candidate(NamedTuple):
    """`numbers` are those that the strategy attached to its `Score`, each with its name."""

    move: Move
    score: float
    obstacle: Obstacle | None = None
    numbers: tuple[tuple[str, float], ...] = ()


class Weights(NamedTuple):
    """A region's weight in each bound; None for a side that the run leaves out."""

    region: int
    lower: float | None
    upper: float | None


@dataclass(frozen=True, slots=True)
class Step:
    """One step of a run, and the numbers after it.

    `bucket` is the variable being worked on. Before the moves it is the first split bucket and
    after them the last one moved in; it is None only if the model has no free variable.
    `weights` are those of that bucket's regions. `rounds` counts the run's rounds so far, and
    `round` numbers a ROUND within its loop, from 1.

    `lower` and `upper` are the current bounds, and `best_lower` and `best_upper` the tightest so
    far. A side that the run leaves out is infinite. `entries` counts the regions' table entries,
    and `memory` estimates the run's arrays in bytes.

    Under a task that maximises, the bounds lie around that task's value and not ln Z. `lower` is
    then the value of the best assignment found, and a maximised variable's weights are 0.

    `seconds` is the time since the run began, on the clock that its time limit reads. In a run of
    `auto` it counts from the start of `auto`. It plays no part in comparing steps, and is None for
    a step from a run file that recorded no times.
    """

    kind: Kind
    phase: Phase
    bucket: int | None
    weights: tuple[Weights, ...]
    rounds: int
    lower: float
    upper: float
    best_lower: float
    best_upper: float
    entries: int
    memory: int
    round: int = 0
    # START only.
    order: Order | None = field(default=None, repr=False)
    # START and RESTART: the assignment that the lower bound starts from or keeps, if any.
    assignment: tuple[int, ...] | None = field(default=None, repr=False)
    # START and MOVE.
    change: Change | None = field(default=None, repr=False)
    # SELECT, MOVE and SETTLE: best score first, and the side whose beliefs the strategy saw.
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    beliefs: Side | None = None
    # SELECT and MOVE: the choice, the rest of its batch, and whether it overrules the strategy.
    chosen: Candidate | None = None
    others: tuple[Candidate, ...] = field(default=(), repr=False)
    by_user: bool = False
    # END only: whether the time limit or the user cut the run short, and why Z = 0 if it is proved.
    timed_out: bool = False
    why_zero: str | None = None
    interrupted: bool = False
    # ROUND only: whether the flat arrays were compacted first, which changes the order of sums.
    compacted: bool = False
    # SELECT and MOVE: how many other candidates that fit tie with the chosen one's score.
    ties: int = 0
    # SEARCH only: what the beam found. Its bounds count towards `best_lower` and `best_upper`.
    search: BeamBounds | None = None
    seconds: float | None = field(default=None, compare=False)
    # MAP and marginal MAP: the assignment behind `best_lower`, at the steps that find a better one.
    decoded: Assignment | None = field(default=None, repr=False)
    # MEAN_FIELD only: what it found. Its bound counts towards `best_lower`.
    mean_field: MeanField | None = None
    # SETTLE and END: whether the memory limit ruled out a move that the i-bound allows, at this
    # step or in the whole run. A move that is too large to score is not among the candidates.
    memory_limited: bool = False

    @property
    def is_whole_end(self) -> bool:
        """Whether this ends a run that did all that its settings ask for."""
        return self.kind is Kind.END and not (self.timed_out or self.interrupted)

    def cut_short(self, interrupted: bool = False) -> "Step":
        """The END step of a run that is given up after this one."""
        return self.followed_by(Kind.END, timed_out=not interrupted, interrupted=interrupted)

    def with_mean_field(self, found: MeanField, seconds: float | None) -> "Step":
        """The MEAN_FIELD step after this one."""
        best = max(self.best_lower, found.lower)
        return self.followed_by(Kind.MEAN_FIELD, mean_field=found, seconds=seconds, best_lower=best)

    def searched(self, found: BeamBounds, seconds: float | None) -> "Step":
        """The SEARCH step after this one. It has both bounds, whichever side the rounds had."""
        lower, upper = max(self.best_lower, found.lower), min(self.best_upper, found.upper)
        decoded = found.assignment if found.lower > self.best_lower else None
        best = {"best_lower": lower, "best_upper": upper, "decoded": decoded}
        return self.followed_by(Kind.SEARCH, search=found, seconds=seconds, **best)

    def followed_by(self, kind: Kind, **details: Any) -> "Step":
        """A step of another kind, in the same place and with the same numbers."""
        numbers = (self.lower, self.upper, self.best_lower, self.best_upper)
        place = (self.phase, self.bucket, self.weights, self.rounds)
        step = Step(kind, *place, *numbers, self.entries, self.memory, seconds=self.seconds)
        return replace(step, **details)
