"""What a run is asked to do."""

import math
from dataclasses import dataclass
from numbers import Integral

from engine.bounds.side import Side
from engine.bounds.tighteners import TIGHTENERS
from engine.errors import InputError
from engine.registry import Registry
from engine.sizes import DEFAULT_MEMORY
from engine.strategies.registry import STRATEGIES
from engine.structure.orders import ORDERS

MAX_ROUNDS = 1_000_000

SIDES: Registry[tuple[Side, ...]] = Registry(
    "side", {"both": (Side.LOWER, Side.UPPER), "lower": (Side.LOWER,), "upper": (Side.UPPER,)}
)


@dataclass(frozen=True)
class Settings:
    """The inputs of Algorithm 2, besides the model.

    A region holds at most `ibound + 1` variables. `order` is a name or the variables themselves.
    `initial_rounds`, `move_rounds` and `final_rounds` are the thesis's T, U and V: a number is run
    in full, and None stops at convergence. `beliefs` names the side whose beliefs the strategy
    sees. `memory` is in bytes, and `time` in seconds.
    """

    ibound: int = 4
    strategy: str = "mi"
    tightener: str = "gradient"
    order: str | tuple[int, ...] = "cheapest"
    side: str = "both"
    beliefs: str = "lower"
    initial_rounds: int | None = None
    move_rounds: int | None = None
    final_rounds: int | None = None
    seed: int = 0
    memory: int = DEFAULT_MEMORY
    time: float | None = None

    def __post_init__(self) -> None:
        STRATEGIES[self.strategy]
        TIGHTENERS[self.tightener]
        SIDES[self.side]
        if isinstance(self.order, str):
            ORDERS[self.order]
        else:
            object.__setattr__(self, "order", tuple(self.order))
        if self.beliefs not in tuple(Side):
            raise InputError(f"Beliefs come from 'lower' or 'upper', not {self.beliefs!r}.")
        _check_whole("The i-bound", self.ibound, 1)
        _check_whole("The seed", self.seed, 0)
        _check_whole("The memory limit, in bytes,", self.memory, 1)
        for rounds in (self.initial_rounds, self.move_rounds, self.final_rounds):
            if rounds is not None:
                _check_whole("A number of rounds", rounds, 0, MAX_ROUNDS)
        if self.time is not None and not self.time > 0:
            raise InputError(f"The time limit must be positive, not {self.time}.")

    @property
    def sides(self) -> tuple[Side, ...]:
        return SIDES[self.side]


def _check_whole(what: str, value: int, least: int, most: float = math.inf) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{what} must be a whole number {span}, not {value!r}.")
