"""The strategies by name."""

from engine.registry import PluginRegistry
from engine.strategies import content, merge_score, mi, recover, scope
from engine.strategies.clusters import ClusterPursuit
from engine.strategies.lookahead import Lookahead
from engine.strategies.manual import Manual
from engine.strategies.random import RandomVariable
from engine.strategies.recombine import Recombine
from engine.strategies.strategy import Strategy

STRATEGIES: PluginRegistry[type[Strategy]] = PluginRegistry(
    "strategy",
    {
        "mi": mi.MutualInformation,
        "mi-exact": mi.ExactMutualInformation,
        "random": RandomVariable,
        "scope": scope.LargestMerge,
        "scope-smallest": scope.SmallestMerge,
        "scope-one-pass": scope.OnePass,
        "merge-score": merge_score.MergeScore,
        "merge-score-max": merge_score.LargestMergeScore,
        "merge-score-lower": merge_score.LowerMergeScore,
        "recombine": Recombine,
        "content-mean": content.MeanLogError,
        "content-max": content.LargestLogError,
        "content-kl": content.Divergence,
        "content-absolute": content.AbsoluteError,
        "rcr-residual": recover.Residual,
        "rcr-mi": recover.SharedInformation,
        "cluster-pursuit": ClusterPursuit,
        "lookahead": Lookahead,
        "manual": Manual,
    },
    Strategy,
    reserved=("auto",),
)
