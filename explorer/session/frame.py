"""Everything that a view may draw at one step, without replaying the run's tables."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.bounds.tighteners.registry import TIGHTENERS
from engine.bounds.tighteners.tightener import Tightener
from engine.insight.inspector import Reading
from engine.insight.reviews import Review
from engine.model.tasks import Assignment
from engine.run.steps import Candidate, Kind, Phase, Step
from engine.structure.joingraph import JoinGraph, Region
from explorer.session.run import Run
from explorer.session.view_options import ViewOptions


@dataclass(frozen=True)
class UserSelection:
    """A variable, a region's id, an edge's two variables, or none of them."""

    variable: int | None = None
    region: int | None = None
    edge: tuple[int, int] | None = None


class Offer(NamedTuple):
    """The candidates on show, the step that scored them, and their measured gains once known."""

    step: int
    candidates: tuple[Candidate, ...] = ()
    chosen: Candidate | None = None
    review: Review | None = None


@dataclass(frozen=True)
class Frame:
    """One step of one run, and all else that the views need to draw it.

    Parameters
    ----------
    run
        The run, such as one from `drawable`.
    index
        The step's number, from 0.
    selection
        The variable or region that is highlighted.
    view_options
        The debugger's tabs and choices. With None, the views leave out the debugger, and the
        fields below are not used.
    runs
        All of the session's runs.
    reading, stale
        Numbers from the run's tables, and whether they are for an earlier step or tab.
    reviewing
        Whether gains are being measured.
    """

    run: Run
    index: int
    selection: UserSelection = UserSelection()
    view_options: ViewOptions | None = None
    runs: tuple[Run, ...] = ()
    reading: Reading | None = None
    stale: bool = False
    reviewing: bool = False

    @cached_property
    def step(self) -> Step:
        return self.run.trace[self.index]

    @property
    def previous(self) -> Step:
        return self.run.trace[max(self.index - 1, 0)]

    @property
    def bounds(self) -> tuple[float, float]:
        """The step's lower and upper bound. From mean field or a search on, the run's best."""
        step = self.step
        searched = any(index <= self.index for index in self.run.after_rounds)
        return (step.best_lower, step.best_upper) if searched else (step.lower, step.upper)

    @property
    def assignment(self) -> Assignment | None:
        """The best that a task that maximises has found so far. Its value is the lower bound."""
        return None if self.run.concealed else self.run.trace.assignment_at(self.index)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.run.model.names

    @property
    def tightens(self) -> bool:
        """Whether the run's tightener has rounds at all."""
        return bool(TIGHTENERS.get(self.run.settings.tightener, Tightener).iterates)

    @cached_property
    def graph(self) -> JoinGraph:
        return self.run.trace.graph_at(self.index)

    @cached_property
    def current(self) -> int | None:
        """The bucket being worked on. The first and last rounds work on all of them alike."""
        return self.step.bucket if self.step.phase is Phase.MOVES else None

    @cached_property
    def settled(self) -> int:
        """How many buckets, in order, the moves have left behind in their present sweep."""
        count = bisect_left(self.run.indices[Kind.SETTLE], self.index) * self.run.in_order
        buckets = len(self.run.trace.order.variables)
        return min(count, buckets) if self.current is None else count % buckets

    @property
    def sweep(self) -> int:
        """How many times the moves have already been through all the buckets."""
        count = bisect_left(self.run.indices[Kind.SETTLE], self.index)
        return count // max(len(self.run.trace.order.variables), 1)

    @cached_property
    def variables(self) -> tuple[int, ...]:
        """The variables of the step's bucket, its own first."""
        regions = (self.run.regions[weights.region] for weights in self.step.weights)
        return self.graph.sort({v for region in regions for v in region.scope})

    @cached_property
    def moves(self) -> list[int]:
        """The indices of the moves made in the current bucket so far."""
        if self.current is None:
            return []
        moves, ends = self.run.indices[Kind.MOVE], self.run.bucket_ends
        start = ends[rank - 1] if (rank := bisect_left(ends, self.index)) else 0
        recent = moves[bisect_right(moves, start) : bisect_right(moves, self.index)]
        return [index for index in recent if self.run.trace[index].bucket == self.current]

    @cached_property
    def shown_moves(self) -> list[int]:
        """The moves whose effect stands out: the last one, or all of a bucket that settles."""
        if self.step.kind is Kind.SELECT:
            return []
        return self.moves if self.step.kind is Kind.SETTLE else self.moves[-1:]

    @cached_property
    def added(self) -> set[int]:
        changes = (self.run.trace[index].change for index in self.shown_moves)
        return {region.id for change in changes if change for region in change.added}

    @property
    def scored(self) -> Step:
        """The step whose candidates are shown: this one, or else the bucket's last move."""
        if self.step.candidates or not self.moves:
            return self.step
        return self.run.trace[self.moves[-1]]

    @property
    def advised(self) -> bool:
        """Whether the next move is the user's, so that suggestions stand in for candidates."""
        return (
            self.view_options is not None and self.run.manual and self.step.kind is not Kind.SELECT
        )

    @cached_property
    def offer(self) -> Offer:
        if self.advised:
            turn, reading = self.run.turn(self.index), self.reading
            if reading and reading.advice and reading.question.advice == (turn, self.picked_bucket):
                return Offer(turn, reading.advice.candidates, None, reading.advice)
            return Offer(turn)
        step = self.scored
        index = (self.index if step is self.step else self.moves[-1]) - (step.kind is Kind.MOVE)
        return Offer(index, step.candidates, step.chosen, self.run.reviews.get(index))

    @property
    def opened(self) -> Candidate | None:
        """The candidate whose score is explained: the one clicked, the chosen one or the first."""
        move, offer = self.view_options and self.view_options.opened, self.offer
        clicked = (candidate for candidate in offer.candidates if candidate.move == move)
        return next(clicked, offer.chosen or next(iter(offer.candidates), None))

    @property
    def picked_bucket(self) -> int | None:
        """The bucket of the selected variable or region."""
        return next((v for v in self.selected_variables[:1] if v in self.graph.position), None)

    @property
    def focus_bucket(self) -> int | None:
        return self.step.bucket if self.picked_bucket is None else self.picked_bucket

    @property
    def focus_region(self) -> int | None:
        """The selected region while it exists, or else the newest in its bucket or the step's."""
        if self.selection.region in self.graph.regions:
            return self.selection.region
        return None if self.focus_bucket is None else self.graph.bucket(self.focus_bucket)[-1].id

    def involved(self, candidate: Candidate) -> set[int]:
        """The variables that a candidate would bring together with the bucket's own."""
        move = candidate.move
        if move.variable is not None:
            return {move.variable}
        return {v for scope in move.scopes for v in scope} - {move.bucket}

    @cached_property
    def selected_variables(self) -> tuple[int, ...]:
        if self.selection.region is not None:
            return self.run.regions[self.selection.region].scope
        return () if self.selection.variable is None else (self.selection.variable,)

    def is_selected(self, region: Region) -> bool:
        return region.id == self.selection.region or self.selection.variable in region.scope
