"""The strategies by name."""

from engine.registry import Registry
from engine.strategies.mi import MutualInformation
from engine.strategies.random import RandomVariable
from engine.strategies.scope import LargestMerge
from engine.strategies.strategy import Strategy

STRATEGIES: Registry[type[Strategy]] = Registry(
    "strategy", {"mi": MutualInformation, "random": RandomVariable, "scope": LargestMerge}
)
