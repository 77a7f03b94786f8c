"""Scoring candidates and choosing among them: the thesis's Algorithm 1, for any strategy."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from engine.bounds.bound import Bound
from engine.bounds.side import Side
from engine.clock import Clock, OutOfTime
from engine.collector import collector_paused
from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.run.gains import Trials
from engine.run.settings import Settings
from engine.run.state import State
from engine.run.steps import Candidate, Obstacle
from engine.strategies.plugins import is_built_in
from engine.strategies.registry import STRATEGIES
from engine.strategies.strategy import Context, Score, Strategy
from engine.structure.joingraph import Change
from engine.structure.moves import Move, checked, plan

# A bucket of k regions has k²/2 merges. A step records this many, and always the chosen one.
MAX_RECORDED_CANDIDATES = 64
# Scoring a merge takes work arrays of about this size per entry of the merged table.
_BYTES_TO_SCORE = 128
# A bucket of k regions has up to k additions of k scopes each. So moves are scored a few at a time,
# and only the best are kept: this many scopes, about 5 MB, and a few more for each region.
_SCOPES, _SCOPES_PER_REGION = 50_000, 16
# The clock is read after each shortlist of this many buckets.
_BUCKETS_AT_ONCE = 256


class Selection(NamedTuple):
    """A bucket's candidates, best first. `chosen` and its `change` are None if none of them fits.

    In a batch, `change` also makes the moves of `others`, in other buckets.
    """

    bucket: int
    candidates: tuple[Candidate, ...] = ()
    chosen: Candidate | None = None
    change: Change | None = None
    others: tuple[Candidate, ...] = ()
    by_user: bool = False


class Selector:
    """Asks the strategy about the current state. It changes nothing.

    `memory_refusals` grows whenever the memory limit rules out a move that the i-bound allows.
    """

    def __init__(
        self, model: Model, settings: Settings, state: State, clock: Clock | None = None
    ) -> None:
        self._clock = clock or Clock()
        self.settings, self.state, self._model = settings, state, model
        self._built_in = is_built_in(settings.strategy)
        self._guarded = partial(STRATEGIES.guarded, settings.strategy)
        self._side = settings.belief_side
        self._prepared, self.memory_refusals = False, 0
        # A strategy that cannot be prepared in time leaves the run its first bounds and rounds.
        with suppress(OutOfTime), self._guarded("before the first step"):
            self._strategy: Strategy = STRATEGIES.call(settings.strategy)
            self._strategy.prepare(self._context())
            self._prepared = True

    @property
    def beliefs(self) -> Side | None:
        """The side whose beliefs the strategy sees now, if it looks at any."""
        return self._believed().side if self._strategy.uses_beliefs else None

    def go_on(self) -> bool:
        with self._guarded("after the last bucket"):
            return self._strategy.go_on()

    @collector_paused()
    def rank(self, buckets: Iterable[int]) -> dict[int, list[Candidate]]:
        """The candidates of each of `buckets`, best first."""
        ranked = self._begin_ranking(buckets)
        trials = Trials(self.state, self._clock)
        context, strategy = self._context(trials), self._strategy
        where = f"in bucket {self._model.names[min(ranked)]}" if len(ranked) == 1 else "scoring"
        with self._guarded(where):
            for offered in self._offers(context, ranked):
                scores = strategy.scores(context, [move for _, move in offered])
                for (bucket, move), given in zip(offered, scores, strict=True):
                    self._clock.check()
                    if not math.isfinite(score := float(given)):
                        raise ValueError(f"a score must be a finite number, not {score}")
                    obstacle = None if move.fits(context.ibound) else Obstacle.IBOUND
                    if obstacle is None and trials.too_large and move in trials.too_large:
                        obstacle = Obstacle.MEMORY
                        self._note_memory_limit()
                    numbers = given.numbers if isinstance(given, Score) else ()
                    ranked[bucket].append(Candidate(move, score, obstacle, numbers))
                for bucket in {bucket for bucket, _ in offered}:
                    room = _SCOPES_PER_REGION * context.graph.pieces(bucket)
                    ranked[bucket] = _best_within(
                        ranked[bucket], room + _SCOPES // len(ranked), strategy.resolution
                    )
        return {b: _best_first(found, strategy.resolution) for b, found in ranked.items()}

    @collector_paused()
    def leaders(self, buckets: Iterable[int]) -> dict[int, list[Candidate]]:
        """Like `rank`, but a bucket may have only its best candidate."""
        ranked = self._begin_ranking(buckets)
        context, listed, rest = self._context(), list(ranked), dict(ranked)
        for start in range(0, len(listed) * self._built_in, _BUCKETS_AT_ONCE):
            self._clock.check()
            some = listed[start : start + _BUCKETS_AT_ONCE]
            for bucket, best in self._strategy.shortlist(context, some).items():
                rest.pop(bucket).extend([Candidate(*best)] if best else ())
        return ranked | (self.rank(rest) if rest else {})

    def all_of(self, bucket: int, leaders: dict[int, list[Candidate]]) -> list[Candidate]:
        """All the candidates of one of the buckets that `leaders` gave."""
        shortened = self._built_in and len(leaders[bucket]) == 1
        return self.rank([bucket])[bucket] if shortened else leaders[bucket]

    def ties(self, found: Selection) -> int:
        """How many other candidates that fit have the chosen one's score, within rounding."""
        if found.chosen is None or found.by_user:
            return 0
        score, resolution = found.chosen.score, self._strategy.resolution
        return (
            sum(c.obstacle is None and abs(c.score - score) <= resolution for c in found.candidates)
            - 1
        )

    def choose(self, bucket: int, candidates: list[Candidate]) -> Selection:
        """The first of `candidates` that fits. Those passed over are marked in the list."""
        for rank, candidate in enumerate(candidates):
            if candidate.obstacle is None:
                self._clock.check()
                if (change := self.afford([candidate.move])) is None:
                    candidates[rank] = candidate._replace(obstacle=Obstacle.MEMORY)
                elif change.added:
                    return Selection(bucket, recorded(candidates, candidate), candidate, change)
                else:
                    candidates[rank] = candidate._replace(obstacle=Obstacle.NO_GAIN)
        return Selection(bucket, recorded(candidates, None))

    def impose(self, move: Move) -> Selection:
        """The user's `move`, beside the strategy's own candidates in its bucket."""
        graph, ibound = self.state.graph, self.settings.ibound
        move = checked(graph, move)
        if ibound is not None and not move.fits(ibound):
            widest = max(map(len, move.scopes))
            raise InputError(
                f"That move joins {widest} variables, so it needs i-bound {widest - 1}."
            )
        if (change := self.afford([move])) is None:
            raise LimitError("That move does not fit the memory or the table entries allowed.")
        if not change.added:
            raise InputError("That move changes nothing: a region already holds its variables.")
        candidates = self.rank([move.bucket])[move.bucket]
        same = (c for c in candidates if set(c.move.scopes) == set(move.scopes))
        unscored = Candidate(move, 0.0, Obstacle.NOT_OFFERED)
        chosen = max(same, key=lambda candidate: candidate.move == move, default=unscored)
        return Selection(move.bucket, recorded(candidates, chosen), chosen, change, by_user=True)

    @collector_paused()
    def afford(self, moves: Sequence[Move]) -> Change | None:
        """What `moves` do together, or None if that passes a budget."""
        graph, most = self.state.graph, self.settings.most_entries
        change = plan(graph, [scope for move in moves for scope in move.scopes])
        if (
            most is not None
            and (growth := graph.growth(change)) > 0
            and graph.entries + growth > most
        ):
            return None
        if self.state.affords(change):
            return change
        if len(moves) == 1:  # A batch is tried again in parts.
            self._note_memory_limit()
        return None

    def _note_memory_limit(self) -> None:
        self.memory_refusals += 1

    def _begin_ranking(self, buckets: Iterable[int]) -> dict[int, list[Candidate]]:
        """An empty list for each of `buckets`, whose beliefs are made cheap to get."""
        if not self._prepared:
            raise OutOfTime
        ranked: dict[int, list[Candidate]] = {bucket: [] for bucket in buckets}
        self.state.restrict_beliefs(ranked)
        return ranked

    def _offers(self, context: Context, buckets: Iterable[int]) -> Iterator[list[tuple[int, Move]]]:
        """The strategy's moves with their buckets, in lists of not much more than `_SCOPES`."""
        offered, scopes = [], 0
        for bucket in buckets:
            for move in self._strategy.moves(context, bucket):
                self._clock.check()
                offered.append((bucket, move if self._built_in else checked(context.graph, move)))
                if (scopes := scopes + len(move.scopes)) >= _SCOPES:
                    yield offered
                    offered, scopes = [], 0
        if offered:
            yield offered

    def _believed(self) -> Bound:
        bounds = self.state.believed.values()
        return max(bounds, key=lambda bound: (math.isfinite(bound.value), bound.side == self._side))

    def _context(self, trials: Trials | None = None) -> Context:
        state, settings, free = self.state, self.settings, self.state.room - self.state.memory
        return Context(
            model=self._model,
            graph=state.graph,
            bound=self._believed(),
            ibound=settings.ibound or len(self._model.domains),
            largest=free // _BYTES_TO_SCORE,
            memory=free,
            seed=settings.seed,
            clock=self._clock,
            at_weight_one=settings.belief_kind == "weight-one",
            measure=(trials or Trials(self.state, self._clock)).gain,
            note_memory_limit=self._note_memory_limit,
        )


def _best_first(offered: list[Candidate], resolution: float) -> list[Candidate]:
    """By falling score, but those that tie with the best that fits stay in the order offered."""
    top = max((c.score for c in offered if c.obstacle is None), default=0.0)
    return sorted(offered, key=lambda c: -top if abs(c.score - top) <= resolution else -c.score)


def _best_within(candidates: list[Candidate], scopes: int, resolution: float) -> list[Candidate]:
    """The best that hold so many `scopes` together, those that fit first, in their old order."""
    if sum(len(candidate.move.scopes) for candidate in candidates) <= scopes:
        return candidates
    best = sorted(_best_first(candidates, resolution), key=lambda c: c.obstacle is not None)
    held = list(accumulate(len(candidate.move.scopes) for candidate in best))
    kept = set(map(id, best[: max(bisect_right(held, scopes), 1)]))
    return [candidate for candidate in candidates if id(candidate) in kept]


def recorded(candidates: list[Candidate], chosen: Candidate | None) -> tuple[Candidate, ...]:
    kept = candidates[:MAX_RECORDED_CANDIDATES]
    return tuple(kept if chosen is None or chosen in kept else [*kept, chosen])


def best_of(candidates: list[Candidate]) -> Candidate | None:
    """The first candidate that nothing is yet known to stand against."""
    return next((candidate for candidate in candidates if candidate.obstacle is None), None)
