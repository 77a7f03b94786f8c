"""What a session asks a worker for when it wants runs, and the rules for branching a run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from engine.insight.branches import branch_settings
from engine.run.refine import steps_before_search
from engine.run.settings import Settings
from engine.run.steps import Kind
from engine.structure.moves import Move
from explorer.session.compute import Begun, compute_branch, compute_refined
from explorer.session.cursor import Target
from explorer.session.request import Request
from explorer.session.run import Run
from explorer.session.sources import Subject
from explorer.workers.pool import Work

MAX_RUNS = 6
# What a run's name says about its bound and its search, which another search outdates.
_SEARCHED = re.compile(r"^(\w+ bound: )?(.*?width [\d,]+ (search )?after )?")


class Place(NamedTuple):
    """A run's position in the session's list, and a step of it. None means the run's `opening`
    step.
    """

    rank: int = 0
    step: int | None = None


OPENING = Place()


class Command(NamedTuple):
    """A job that gives runs, and what to do with them.

    The runs answer a `request`, branch from `parent`, or are `recorded` in a file. `status` is
    shown until the first step arrives, and the cursor then goes to `place`. With `on_read`, the job
    only reads a model and hands it to that call.
    """

    work: Work
    status: str
    request: Request | None = None
    parent: Run | None = None
    place: Place = OPENING
    recorded: bool = False
    on_read: Callable[[Subject], None] | None = None
    exact: float | None = None

    @property
    def target(self) -> Target:
        """Where the cursor belongs in a run that is still growing."""
        if (step := self.place.step) is not None:
            return lambda run: min(step, run.last)
        return _own_move if self.parent else lambda run: run.opening


def branch_of(run: Run, index: int, move: Move) -> Command:
    """A run that is `run` up to step `index`, and then makes `move`."""
    settings, names = _branch_settings(run, index, move), run.model.names
    added = "a join" if move.variable is None else names[move.variable]
    name = f"move {settings.moves[-1][0] + 1:,}: {added} in {names[move.bucket]}"
    work = partial(compute_branch, run.subject, run.graph_layout, name, settings, run.trace.order)
    return Command(work, "Branching", parent=run)


def refinement_of(run: Run, width: int) -> Command:
    """A run with the steps of `run`, and then a search of that `width`."""
    name = f"width {width:,} search after {_SEARCHED.sub('', run.name)}"
    begun = Begun(run.subject, run.graph_layout, run.settings, run.trace[0], name, run.interval)
    work = partial(compute_refined, replace(begun, auto=run.auto), run.recording, width)
    place = Place(step=len(steps_before_search(run.trace)))
    return Command(work, "Searching", parent=run, place=place)


def refined_already(runs: Sequence[Run], parent: Run, width: int) -> Run | None:
    """The run among `runs` that has the steps of `parent`, and then a search of that `width`."""
    steps = steps_before_search(parent.trace)[1:]
    same_width = (run for run in runs if run.search and run.search.width == width)
    return next((run for run in same_width if steps_before_search(run.trace)[1:] == steps), None)


def made_already(
    runs: Sequence[Run], parent: Run, index: int, move: Move
) -> tuple[Run, Target] | None:
    """The run among `runs` that already makes this move here, and the step to show in it."""
    settings = _branch_settings(parent, index, move)
    number = settings.moves[-1][0]
    for run in runs:
        if run.settings == settings:
            return run, _own_move
        # The strategy may have made that move itself, as in the run that `parent` branched from.
        for choice in run.indices[Kind.SELECT][number : number + 1] if run is not parent else ():
            chosen = run.trace[choice].chosen
            if (
                chosen is not None
                and chosen.move == move
                and run.settings.moves == settings.moves[:-1]
                and _branch_settings(run, choice, move) == settings
            ):
                return run, partial(_move_after, choice)
    return None


def superseded(runs: Sequence[Run], parent: Run, branch: Run) -> list[Run]:
    """The runs to remove when `branch` is added to `runs`.

    These are an unfinished run with the same settings, a manual `parent` that it merely continues,
    and the oldest branch if the list is full.
    """
    gone = [r for r in runs if r is not parent and r.settings == branch.settings and not r.finished]
    extends = branch.manual and branch.settings.moves[:-1] == parent.settings.moves != ()
    if extends and parent in runs:
        # It only carries on from there, and a run for each move would flood the list.
        gone.append(parent)
    if len(left := [run for run in runs if run not in gone]) >= MAX_RUNS:
        gone.append(next(run for run in left[1:] if run is not parent))
    return gone


def _branch_settings(run: Run, index: int, move: Move) -> Settings:
    settings = branch_settings(run.trace, index, move)
    if run.name != run.settings.strategy and not run.settings.moves:
        # Another program made this run, and may have ordered the variables its own way.
        settings = replace(settings, order=run.trace.order.variables)
    return settings


def _move_after(choice: int, run: Run) -> int:
    return min(choice + 1, run.last)


def _own_move(run: Run) -> int:
    """The user's last move, or in a manual run the step at which they can make the next."""
    moves, number = run.indices[Kind.MOVE], run.settings.moves[-1][0]
    if number >= len(moves):
        return run.last
    return run.turn(moves[number]) if run.manual else moves[number]
