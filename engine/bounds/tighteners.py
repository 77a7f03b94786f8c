"""The tighteners by name."""

from engine.bounds.classic import Classic
from engine.bounds.fixed_point import FixedPoint
from engine.bounds.gdd import Decomposition
from engine.bounds.gradient import Gradient
from engine.bounds.tightener import Tightener
from engine.registry import Registry

TIGHTENERS: Registry[type[Tightener]] = Registry(
    "tightener",
    {"gradient": Gradient, "fixed-point": FixedPoint, "gdd": Decomposition, "classic": Classic},
)
