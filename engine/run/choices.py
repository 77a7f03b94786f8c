"""The names that settings take, where the engine has no class or function for each."""

from engine.bounds.side import Side
from engine.registry import Registry

SIDES: Registry[tuple[Side, ...]] = Registry(
    "side", {"both": (Side.LOWER, Side.UPPER), "lower": (Side.LOWER,), "upper": (Side.UPPER,)}
)
BELIEFS = Registry(
    "side for beliefs",
    {
        "by-start": "The lower bound's under the start `thesis`, and otherwise `weight-one`.",
        "weight-one": "The upper bound's, with each region's interactions at weight 1 for `mi`.",
        "upper": "The upper bound's. A small weight exaggerates a region's interactions.",
        "lower": "The lower bound's. They often collapse onto one assignment, which hides all MI.",
    },
)
SCHEDULES = Registry(
    "schedule",
    {
        "buckets": "Bucket by bucket, in elimination order, as in the thesis.",
        "best-first": "The best move of all buckets first.",
        "batches": "The best moves of many buckets at once. For large models.",
    },
)
STARTS = Registry(
    "start",
    {
        "restart": "From a likely assignment, and after the last move again, if that is tighter.",
        "assignment": "From a likely assignment, which local search finds.",
        "upper": "After the last move, from the upper bound's shifts.",
        "cold": "With no shifts. It often ends in a poor local optimum.",
        "thesis": "As in the thesis: a cold start, and scores from the lower bound's beliefs.",
    },
)
ZEROS = Registry(
    "way with zeros",
    {
        "drop": "Drop states until no zero spoils the lower bound.",
        "plain": "Leave zeros as they are, so the lower bound may be −∞.",
    },
)
SIMPLIFYING = Registry(
    "choice of simplifying",
    {
        "off": "The run has all the model's free variables.",
        "on": "Variables that cost nothing to fix or to sum out are removed first.",
    },
)
# The number of variables above which a model counts as large.
LARGE_MODEL = 500
# The same by the work of its first round. A grid of so many variables has about this much.
LARGE_WORK = 45_000
REACHES = Registry(
    "reach",
    {
        "by-work": "Everywhere if the first round is cheap. Otherwise near, and with fewer rounds.",
        "by-size": f"Everywhere in a model of up to {LARGE_MODEL} variables, and otherwise near.",
        "everywhere": "Over the whole join graph, as in the thesis.",
        "near": "Only in the moved buckets and those that their messages reach.",
    },
)
