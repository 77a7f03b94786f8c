"""When `auto` tries mean field on blocks: early with small ones, and if that pays, with large."""

import math
from collections.abc import Mapping

from engine.bounds.mean_field import BYTES_PER_BLOCK_ENTRY, MeanField, mean_field
from engine.clock import Clock
from engine.model.model import Floats, Model
from engine.run.settings import Settings

# The first try has this many table entries for each variable, if the time allows.
_SMALL = 4000
# What all the sweeps of a try take for each entry, and the share of the time left that they get.
_SECONDS_PER_ENTRY, _TIME_SHARE = 3e-8, 0.4
# What Python takes for each variable and factor.
_SECONDS_PER_PART = 1e-4
# A second try needs this many times the entries of the first.
_LARGER = 4
# A try is given up if its cuts look like losing this many times what the lower bound falls short,
# or this many nats for each variable.
_LOSS_TO_TRY, _LOSS_PER_VARIABLE = 4.0, 0.025


class MeanFieldTries:
    """`best` is the best bound that a try has found."""

    def __init__(self, model: Model, limits: Settings) -> None:
        """`model` is the working model."""
        self.best = -math.inf
        self._model, self._limits, self._entries, self._tries = model, limits, 0, 0

    def plan(self, shortfall: float, lower: float, room: int, clock: Clock) -> int:
        """The entries of the next try, or 0 for none.

        The best `lower` bound is about `shortfall` too low, and `room` bytes are free.
        """
        model, limits = self._model, self._limits
        seconds = _TIME_SHARE * clock.left - _SECONDS_PER_PART * (
            len(model.free) + len(model.factors)
        )
        most = min(
            seconds / _SECONDS_PER_ENTRY,
            room / BYTES_PER_BLOCK_ENTRY,
            limits.most_entries or math.inf,
        )
        if self._tries == 0:
            entries = min(most, _SMALL * len(model.free))
        elif (
            self._tries == 1
            and self.best > lower - 2 * shortfall
            and most > _LARGER * self._entries
        ):
            entries = most
        else:
            return 0
        self._entries, self._tries = max(int(entries), 0), self._tries + 1
        return self._entries

    def run(
        self,
        beliefs: Mapping[int, Floats],
        entries: int,
        ibound: int | None,
        shortfall: float,
        clock: Clock,
    ) -> MeanField:
        memory, seed = self._limits.memory_limit, self._limits.seed
        most_loss = min(
            _LOSS_TO_TRY * shortfall, max(_LOSS_PER_VARIABLE * len(self._model.free), 1.0)
        )
        found = mean_field(self._model, beliefs, entries, ibound, memory, seed, clock, most_loss)
        self.best = max(self.best, found.lower)
        return found
