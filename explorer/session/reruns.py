"""A run beside an earlier one of the same model: their names, and where they first differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import takewhile
from typing import NamedTuple

from engine.bounds.interval import bound_text, gap_text
from engine.run.settings import SETTINGS, Settings
from engine.run.steps import Kind, Step
from engine.strategies.shipping import PluginCode
from explorer.session.compute import Begun
from explorer.session.examples import Example
from explorer.session.run import Run
from explorer.workers.plugins import OFFERED

MOST_EARLIER = 3


class KeptRun(NamedTuple):
    """A finished run that outlives its page, and the plug-ins that made it."""

    begun: Begun
    steps: Sequence[Step]
    code: PluginCode

    @classmethod
    def of(cls, run: Run, code: PluginCode) -> "KeptRun":
        begun = Begun(run.subject, run.graph_layout, run.settings, run.trace[0])
        return cls(replace(begun, interval=run.interval, auto=run.auto), run.trace.steps, code)

    @property
    def settings(self) -> Settings:
        return OFFERED.pinned(self.begun.settings, self.code)

    def run(self) -> Run:
        (run := Run(replace(self.begun, settings=self.settings))).extend(self.steps[1:])
        return run


@dataclass(frozen=True, kw_only=True)
class NotebookExample(Example):
    """A notebook's call of `explore`. Its run opens beside the `earlier` ones, latest first.

    `keep` is given its own run once that is finished.
    """

    earlier: Sequence[KeptRun]
    keep: Callable[[KeptRun], None]
    # So that leaving its page ends a run that would never end.
    is_shared = False


def is_good(run: Run) -> bool:
    """Whether a later run is worth setting beside it."""
    return run.finished and run.failure is None


def name_beside(earlier: Settings, new: Settings) -> str:
    """The strategy of `earlier`, and whatever else tells it from `new`."""
    values = ((field.name, getattr(earlier, field.name)) for field in fields(Settings))
    changed = (
        f"{name}={value}" if not isinstance(value, tuple) else f"own {SETTINGS[name].label.lower()}"
        for name, value in values
        if name != "strategy" and value != getattr(new, name)
    )
    return ", ".join([earlier.strategy, *changed])


def shared_choices(earlier: Run, run: Run) -> int:
    """How many of their first choices are the same."""
    pairs = zip(_choices(earlier), _choices(run), strict=False)
    return sum(1 for _ in takewhile(lambda pair: _made(pair[0]) == _made(pair[1]), pairs))


def first_change(earlier: Run, otherwise: int, run: Run) -> int:
    """The step of `run` at which it first chooses otherwise, or else the step `otherwise`."""
    shared, choices = shared_choices(earlier, run), run.indices[Kind.SELECT]
    if shared < len(choices):
        return choices[shared]
    if run.finished and shared < len(earlier.indices[Kind.SELECT]):
        return run.turn(run.last)
    return min(otherwise, run.last)


def change_text(earlier: Run, run: Run) -> str:
    """Where the finished `run` departs from `earlier`, and how both end."""
    shared, new, old = shared_choices(earlier, run), _choices(run), _choices(earlier)
    if shared == len(new) == len(old):
        text = "No choice changed."
    else:
        now, was = _move_text(run, new[shared:]), _move_text(earlier, old[shared:])
        text = f"Choice {shared + 1:,} is the first that changed: {now}, and before {was}."
    sides = run.settings.sides
    if sides != earlier.settings.sides:
        return text
    what = "gap" if len(sides) > 1 else f"{sides[0]} bound"
    return f"{text} The final {what} is {_end_text(run)}, and was {_end_text(earlier)}."


def _choices(run: Run) -> list[Step]:
    return [run.trace[index] for index in run.indices[Kind.SELECT]]


def _made(step: Step) -> set[tuple[int, frozenset[int]]]:
    moves = (candidate.move for candidate in (step.chosen, *step.others) if candidate)
    return {(move.bucket, frozenset(scope)) for move in moves for scope in move.scopes}


def _move_text(run: Run, choices: Sequence[Step]) -> str:
    if not choices or (chosen := choices[0].chosen) is None:
        return "no move"
    move, names = chosen.move, run.model.names
    if move.variable is not None:
        what = names[move.variable]
    else:
        held = sorted({v for scope in move.scopes for v in scope})
        what = f"a join of {' '.join(names[v] for v in held[:8])}{' …' * (len(held) > 8)}"
    batch = f" and {len(choices[0].others):,} more in its batch" * bool(choices[0].others)
    return f"{what} in bucket {names[move.bucket]}{batch}"


def _end_text(run: Run) -> str:
    last, sides = run.trace[-1], run.settings.sides
    if len(sides) > 1:
        return gap_text(last.best_lower, last.best_upper)
    return bound_text(getattr(last, f"best_{sides[0]}"), sides[0])
