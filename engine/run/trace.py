"""A run's recorded steps, and the state at any of them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.bounds.interval import gap_text, interval_text
from engine.display import Brief, Displayed, counted
from engine.model.model import Model
from engine.model.tasks import Assignment
from engine.run.replay import Replay
from engine.run.settings import Settings
from engine.run.state import State
from engine.run.steps import Kind, Step
from engine.sizes import format_size
from engine.structure.joingraph import Change, JoinGraph
from engine.structure.moves import Move
from engine.structure.orders import Order


class Trace(Displayed):
    """The steps of one run, in a list that may still be growing.

    `trace[i]` has step i's scores and bounds, `graph_at(i)` its structure, and `state_at(i)` its
    tables and beliefs. Any step can follow any other, forward or back.

    Examples
    --------
    >>> from engine import GridSpec, generate_grid, record
    >>> model = generate_grid(GridSpec(rows=3, columns=3))
    >>> trace = record(model, ibound=3)
    >>> len(trace.graph_at(0).regions), len(trace.graph_at(-1).regions)
    (13, 9)
    >>> trace.state_at(5).bounds["upper"].value == trace[5].upper
    True
    """

    def __init__(self, model: Model, settings: Settings, steps: Iterable[Step] = ()) -> None:
        self.model = model
        self.settings = settings = settings.numbered(model)
        self.steps: list[Step] = []
        self._changed_at: list[int] = []
        self._changes: list[Change] = []
        self._decoded_at: list[int] = []
        self._graph: JoinGraph | None = None
        self._applied = 0
        # The graph at even intervals, from which a far jump starts.
        self._kept: list[JoinGraph] = []
        self._replay = Replay(model, settings, self.steps)
        self.extend(steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Step:
        return self.steps[index]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def extend(self, steps: Iterable[Step]) -> None:
        """Record more steps, as the driver yields them."""
        for step in steps:
            if step.change is not None:
                self._changed_at.append(len(self.steps))
                self._changes.append(step.change)
            if step.decoded is not None:
                self._decoded_at.append(len(self.steps))
            self.steps.append(step)

    @property
    def order(self) -> Order:
        order = self.steps[0].order
        assert order is not None
        return order

    def assignment_at(self, index: int) -> Assignment | None:
        """Under MAP or marginal MAP, the assignment whose value is step `index`'s `best_lower`."""
        found = bisect_right(self._decoded_at, range(len(self))[index])
        return self.steps[self._decoded_at[found - 1]].decoded if found else None

    def graph_at(self, index: int) -> JoinGraph:
        """A copy of the join graph after step `index`. It touches no table, so it is quick."""
        wanted = bisect_right(self._changed_at, range(len(self))[index])
        if self._graph is None:
            self._graph = JoinGraph(self.model.domains, self.order.variables)
            self._graph.names = self.model.names
            self._kept = [self._graph.copy()]
        # A copy's size follows the variables, so the copies grow only as the changes do.
        stride = max(len(self.order.variables) // 8, 32)
        nearest = min(round(wanted / stride), len(self._kept) - 1)
        if abs(wanted - nearest * stride) < abs(wanted - self._applied):
            self._graph, self._applied = self._kept[nearest].copy(), nearest * stride
        for count, change in enumerate(self._changes[self._applied : wanted], self._applied + 1):
            self._graph.apply(change)
            if count == len(self._kept) * stride:
                self._kept.append(self._graph.copy())
        for change in reversed(self._changes[wanted : self._applied]):
            self._graph.revert(change)
        self._applied = wanted
        return self._graph.copy()

    def _brief(self) -> Brief:
        settings = self.settings
        limit = "no i-bound" if settings.ibound is None else f"i-bound {settings.ibound}"
        headline = f"{settings.strategy}, {limit}, {counted(len(self), 'step')}"
        if not self.steps:
            return Brief(headline)
        last, moves = self.steps[-1], len(self._changes) - 1
        end = "" if last.is_whole_end else ", cut short" if last.kind is Kind.END else " so far"
        bounds = last.best_lower, last.best_upper
        rows = [
            ("gap", gap_text(*bounds)),
            ("work", f"{counted(moves, 'move')}, {counted(last.rounds, 'round')}"),
            ("order", f"{self.order.name}, width {self.order.width}"),
            ("tightener", settings.tightener),
            ("table entries", f"{last.entries:,}, in {format_size(last.memory)}"),
        ]
        return Brief(f"{headline}{end}, {interval_text(*bounds, settings.task)}", rows)

    def counted_settings(self) -> Settings:
        """The settings with no time limit, so that they repeat these steps on any machine.

        If the run was cut short, its counts of moves and rounds stand in for the time.
        """
        settings, last = replace(self.settings, time=None), self.steps[-1]
        if self.settings.time is not None or not last.is_whole_end:
            # The clock may have cut the search for an assignment short.
            settings = replace(settings, assignment=self.steps[0].assignment or settings.assignment)
        if last.is_whole_end:
            return settings
        if all(step.search is None for step in self.steps[-2:]):
            settings = replace(settings, beam_width=None)
        if all(step.mean_field is None for step in self.steps[-3:]):
            settings = replace(settings, block_entries=None)
        return replace(settings, most_moves=len(self._changes) - 1, most_rounds=last.rounds)

    def branch(self, index: int, move: Move) -> Settings:
        """The settings of a run that is this one up to step `index`, and makes `move` next.

        In place of a time limit it gets the work that this run did, so that the two compare.
        """
        settings = self.settings if self.settings.time is None else self.counted_settings()
        made = max(0, bisect_right(self._changed_at, range(len(self))[index]) - 1)
        earlier = tuple(pair for pair in settings.moves if pair[0] < made)
        return replace(settings, moves=(*earlier, (made, move)))

    def state_at(self, index: int) -> State:
        """A copy of the tables, weights and beliefs after step `index`, recomputed by replay."""
        return self._replay.state_at(range(len(self))[index])
