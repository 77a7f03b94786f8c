"""The tighteners by name."""

from engine.bounds.tighteners.classic import Classic
from engine.bounds.tighteners.fixed_point import FixedPoint
from engine.bounds.tighteners.gdd import Decomposition
from engine.bounds.tighteners.gdd_2016 import Decomposition2016
from engine.bounds.tighteners.gradient import Gradient
from engine.bounds.tighteners.tightener import Tightener
from engine.registry import PluginRegistry

TIGHTENERS: PluginRegistry[type[Tightener]] = PluginRegistry(
    "tightener",
    {
        "gradient": Gradient,
        "fixed-point": FixedPoint,
        "gdd": Decomposition,
        "gdd-2016": Decomposition2016,
        "classic": Classic,
    },
    Tightener,
    skipped=1,
)
