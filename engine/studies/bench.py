"""Runs on one model. Each is made once, however many comparisons use it."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from engine.bounds.exact import exact
from engine.bounds.side import Side
from engine.errors import LimitError
from engine.model.model import Model
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Candidate, Kind, Step
from engine.solving.precompile import load_kernels
from engine.studies.rows import Comparison

# Gaps to the true ln Z are an extra, which is left out if it needs more bytes than this.
_EXACT_MEMORY = 64 * 2**20


class FinishedRun(NamedTuple):
    """A run's last step, the candidates that it chose, its process CPU time, its order's width."""

    settings: Settings
    end: Step
    chosen: tuple[Candidate, ...]
    seconds: float
    width: int

    def bound(self, side: Side) -> float:
        return self.end.best_lower if side is Side.LOWER else self.end.best_upper


class Bench:
    """`own_strategies` are the names that the study's plug-ins define."""

    def __init__(self, model: Model, own_strategies: Sequence[str] = ()) -> None:
        self.model, self.own_strategies = model, tuple(own_strategies)
        self._runs: dict[Settings, FinishedRun] = {}

    def run(self, settings: Settings) -> FinishedRun:
        if settings not in self._runs:
            load_kernels(settings, self.model)
            started, chosen, width = time.process_time(), [], 0
            for step in run_steps(self.model, settings):
                if step.order is not None:
                    width = step.order.width
                if step.kind is Kind.MOVE and step.chosen is not None:
                    chosen += [step.chosen, *step.others]
            self._runs[settings] = FinishedRun(
                settings, step, tuple(chosen), time.process_time() - started, width
            )
        return self._runs[settings]

    def compare(
        self,
        first: Settings,
        second: Settings,
        extras: Mapping[str, float] | None = None,
        arm: str = "",
    ) -> Comparison:
        """The difference is summed over the sides that both runs bound."""
        runs = {"first": self.run(first), "second": self.run(second)}
        sides = [side for side in first.sides if side in second.sides]
        values = {"difference": sum(advantage(runs["first"], runs["second"], s) for s in sides)}
        for name, run in runs.items():
            values |= {f"{name}_{side}": run.bound(side) for side in sides}
            values |= {f"{name}_entries": run.end.entries, f"{name}_rounds": run.end.rounds}
        values |= extras or {}
        seconds = tuple(run.seconds for run in runs.values())
        return Comparison(first, second, {k: float(v) for k, v in values.items()}, arm, seconds)

    def gaps(self, settings: Settings, prefix: str = "") -> dict[str, float]:
        """How far each bound lies from ln Z. Empty if that is out of reach or Z = 0."""
        if self._ln_z is None:
            return {}
        run = self.run(settings)
        return {f"{prefix}{s}_gap": s.sign * (run.bound(s) - self._ln_z) for s in settings.sides}

    @cached_property
    def _ln_z(self) -> float | None:
        try:
            ln_z = exact(self.model, memory=_EXACT_MEMORY).ln_z
        except LimitError:
            return None
        return ln_z if math.isfinite(ln_z) else None


def advantage(first: FinishedRun, second: FinishedRun, side: Side) -> float:
    """By how much the first bound is tighter. Two equal infinities tie."""
    a, b = first.bound(side), second.bound(side)
    return 0.0 if a == b else side.sign * (b - a)
