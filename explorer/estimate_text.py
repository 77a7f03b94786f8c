"""The words for what is not guaranteed, which the command line and the app share."""

from engine.bounds.interval import CLOSE_ENOUGH, gap
from engine.solving.result import Progress

# By `Result.estimate_is`.
ESTIMATES = {
    "exact": "the exact value",
    "sampled": "the log of an unbiased estimate of Z, kept within the guaranteed bounds",
    "middle": "only the middle of the guaranteed interval",
}
SPREAD = "the standard deviation of the passes that it is the mean of, and not its own error"


def confidence_text(confidence: float) -> str:
    return f"{100 * confidence:.14g}%"


def sampled_estimate(progress: Progress) -> float | None:
    """The estimate, unless it is only the middle of the interval, or the bounds have met."""
    lower, upper, estimate = progress.lower, progress.upper, progress.estimate
    return (
        None if gap(lower, upper) <= CLOSE_ENOUGH or estimate == (lower + upper) / 2 else estimate
    )


def probable_bounds(progress: Progress) -> tuple[float, float] | None:
    """The probable bounds, unless they only repeat the guaranteed ones."""
    low, high = progress.probable_lower, progress.probable_upper
    if low is None or high is None or (low, high) == (progress.lower, progress.upper):
        return None
    return low, high
