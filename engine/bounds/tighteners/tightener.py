"""What every tightener is."""

import copy
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from engine.bounds.bound import Bound
from engine.parameters import Parameterized
from engine.structure.joingraph import Change


class Tightener(Parameterized, ABC):
    """Improves one bound's shifts and weights, a round at a time, and keeps its own private state.

    The same calls must give the same numbers, since going back in a trace replays them. A class
    attribute with a type and a value, such as `rate: float = 0.5`, is a parameter.
    """

    summary: ClassVar[str] = ""
    # Whether no round ever loosens the bound, and no move by more than its opening weights cost.
    monotone: ClassVar[bool] = False
    # Whether it has rounds at all. If not, moves leave the tables as plain sums of factors.
    iterates: ClassVar[bool] = True
    # How many times a bound's own memory the bound and this tightener take together.
    footprint: ClassVar[int] = 1
    # Whether it serves MAP and marginal MAP. Rounds then get a bound in which a maximised
    # variable's weights total less than 1, and may leave those as they are.
    maximises: ClassVar[bool] = False
    _SKIPPED = 1

    def __init__(self, bound: Bound | None = None, **parameters: Any) -> None:
        """With no `bound`, it only holds its parameters for `solve`."""
        super().__init__(**parameters)
        if bound is not None:
            self.bound = bound

    @abstractmethod
    def round(self) -> None:
        """One forward pass, backward pass and update. Called only while the bound is finite."""

    def moved(self, change: Change) -> None:
        """`change` has been applied to the bound."""

    def forget(self) -> None:
        """Drop whatever depends on where the bound's numbers lie."""

    def copy(self, bound: Bound) -> Self:
        """This tightener's state, at work on `bound`, which is a copy of its own."""
        return copy.deepcopy(self, {id(self.bound): bound})
