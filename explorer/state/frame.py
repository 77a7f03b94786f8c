"""Everything that a view may draw at one step. It touches no table."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

from engine.run.steps import Candidate, Kind, Phase, Step
from engine.structure.joingraph import JoinGraph, Region
from explorer.state.run import Run


@dataclass(frozen=True)
class Selection:
    """A variable, a region's id, or neither."""

    variable: int | None = None
    region: int | None = None


@dataclass(frozen=True)
class Frame:
    run: Run
    index: int
    selection: Selection = Selection()

    @property
    def step(self) -> Step:
        return self.run.trace[self.index]

    @property
    def previous(self) -> Step:
        return self.run.trace[max(self.index - 1, 0)]

    @property
    def names(self) -> tuple[str, ...]:
        return self.run.model.names

    @cached_property
    def graph(self) -> JoinGraph:
        return self.run.trace.graph_at(self.index)

    @property
    def current(self) -> int | None:
        """The bucket being worked on. The first and last rounds work on all of them alike."""
        return self.step.bucket if self.step.phase is Phase.MOVES else None

    @property
    def settled(self) -> int:
        """How many buckets, in order, the moves have left behind."""
        return bisect_left(self.run.indices[Kind.SETTLE], self.index)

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
        moves = self.run.indices[Kind.MOVE]
        start = self.run.indices[Kind.SETTLE][self.settled - 1] if self.settled else 0
        return moves[bisect_right(moves, start) : bisect_right(moves, self.index)]

    @property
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
