"""A study's answer in one sentence, from as many models as have finished.

A difference counts as shown if its 95% interval leaves out 0.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.studies.statistics import Correlation, Mean, Paired

if TYPE_CHECKING:
    from engine.studies.study import Study
    from engine.studies.summary import Figures, Summary

# A module-level function, so that it pickles. It is given a summary of at least one model.
Verdict = Callable[["Summary"], str]

# Fewer models than this prove nothing at the 5% level, even if all of them fall the same way.
_LEAST_MODELS = 6
# An interval for r that lies within this of 0 leaves room for only a weak correlation.
_WEAK = 0.3


def plain(summary: "Summary") -> str:
    """The finding over all the models."""
    return f"{_over(summary)}, {_finding(summary.study, summary.overall)}."


def against_thesis(summary: "Summary") -> str:
    """The finding over all the models. Only the closest reading is held against the thesis."""
    study, closest = summary.study, summary.closest
    overall = _finding(study, summary.overall)
    if closest is None:
        return f"{_over(summary)}, {overall}; none of them is in the reading closest to the thesis."
    judged = _judge_correlation if study.correlates else _judge_mean
    answer = f"{_finding(study, closest)}, {judged(study, closest)}"
    if (count := _count(closest.difference)) == summary.models:
        return f"{_over(summary)} in the reading closest to the thesis, {answer}."
    reading = f"in the reading closest to the thesis ({_models(count)})"
    return f"{_over(summary)}, {overall}; {reading}, {answer}."


def every_arm(summary: "Summary") -> str:
    """Each arm's finding, and the lower bound's part in it where both sides count."""
    findings = []
    for arm, figures in summary.arms.items():
        finding = f"at {arm}, {_finding(summary.study, figures)}"
        lower, upper = (figures.measures[f"{side}_advantage"] for side in ("lower", "upper"))
        if lower.count and upper.count and _enough(figures.difference):
            finding += f", with {_estimate(lower)} on the lower bound alone"
        findings.append(finding)
    return f"{_over(summary)}: {'; '.join(findings)}." if findings else plain(summary)


def each_value(summary: "Summary") -> str:
    """The value of a sweep at which the first run does best, and its finding there."""
    arms = summary.arms
    best = max(arms, key=lambda arm: _order_of_merit(arms[arm].difference))
    finding = f"{_over(summary)}, at {best}, {_finding(summary.study, arms[best])}"
    if len(arms) == 1:
        return f"{finding}."
    return f"{finding}; that is the best of {len(arms)} tried, so confirm it with another seed."


def _order_of_merit(found: Paired) -> tuple[float, int]:
    return -math.inf if found.mean is None else found.mean, found.wins - found.losses


def largest_effects(summary: "Summary") -> str:
    """The unchanged finding, and the changes that move it most in either direction."""
    study, overall = summary.study, summary.overall
    if summary.models < _LEAST_MODELS:
        return plain(summary)
    effects = {arm: figures.measures["effect"] for arm, figures in summary.arms.items()}
    parts = []
    for sign, verb in ((1, "helps"), (-1, "hurts")):
        if arm := _furthest(effects, sign):
            parts.append(f"“{arm}” {verb} {study.runs[0]} most ({_estimate(effects[arm])})")
    moved = " and ".join(parts) or "the data cannot tell that any has an effect"
    return f"{_over(summary)}, {_finding(study, overall)}; of the changes, {moved}."


def best_arm(summary: "Summary") -> str:
    """The strategy that gains most over the second run, and the CPU time that it takes."""
    arms, baseline = summary.arms, summary.study.second.strategy
    gains = {arm: each.difference for arm, each in arms.items() if _enough(each.difference)}
    if (best := _furthest(dict(gains), 1)) is None:
        return f"{_over(summary)}, the data cannot tell that any strategy beats {baseline}."
    better = sum(_sign(gain) > 0 for gain in gains.values())
    seconds = {arm: each.measures["seconds"].mean for arm, each in arms.items()}
    own, theirs = seconds[best], seconds.get(baseline)
    cost = f", in {own / theirs:.1f} times its CPU time" if own and theirs else ""
    return (
        f"{_over(summary)}, {baseline} is beaten by {better} of {len(arms.keys() - {baseline})} "
        f"strategies, and most by {best}: {_estimate(gains[best])} nats{cost}."
    )


def _over(summary: "Summary") -> str:
    done, planned = summary.models, summary.study.models
    return f"Over {_models(done)}" if done >= planned else f"Over {done:,} of {_models(planned)}"


def _finding(study: "Study", figures: "Figures") -> str:
    if figures.correlation is not None:
        return _correlation_finding(figures.correlation)
    found, (first, second) = figures.difference, study.runs
    if found.ties == _count(found):
        return f"{first} and {second} give the same bounds"
    score = f"{found.wins:,} won, {found.losses:,} lost"
    if not _enough(found):
        return f"there are too few finite differences to tell {first} from {second} ({score})"
    if found.infinite:
        score += f"; {found.infinite:,} infinite and in no mean"
    if sign := _sign(found):
        how = "tighter" if sign > 0 else "looser"
        size = _estimate(found).lstrip("+−")
        return f"{first} is {how} than {second} by {size} nats ({score})"
    return f"the data cannot tell {first} from {second} ({_estimate(found)} nats; {score})"


def _correlation_finding(found: Correlation) -> str:
    if found.r is None or found.ci_low is None or found.ci_high is None or not _enough(found):
        return "there are too few varied points for a correlation"
    figures = found.r, found.ci_low, found.ci_high, found.spearman or 0.0
    r, low, high, ranks = (_signed(figure, 2) for figure in figures)
    if sign := _trend(found):
        words = f"the correlation is {'positive' if sign > 0 else 'negative'}"
    elif _at_most_weak(found):
        words = "the correlation is weak or absent"
    else:
        words = "the data cannot tell whether there is a correlation"
    return f"{words} (r = {r}, from {low} to {high}; by rank {ranks})"


def _judge_mean(study: "Study", figures: "Figures") -> str:
    assert study.thesis is not None and study.thesis.mean is not None
    found, claim = figures.difference, study.thesis.mean
    named = f"the thesis's {_signed(claim, 3)}"
    if not _enough(found) or found.ci_low is None or found.ci_high is None:
        return f"which leaves {named} open"
    sign, inside = _sign(found), found.ci_low <= claim <= found.ci_high
    if sign < 0:
        return f"the opposite of {named}"
    if inside:
        return f"which reproduces {named}" if sign else f"which leaves {named} open"
    size = "smaller" if found.ci_high < claim else "larger"
    return f"which has the sign of {named} but is {size}" if sign else f"which is short of {named}"


def _judge_correlation(study: "Study", figures: "Figures") -> str:
    assert study.thesis is not None and figures.correlation is not None
    found, claimed = figures.correlation, study.thesis.correlated
    named = "a positive one" if claimed else "none"
    if not _enough(found) or not (_trend(found) or _at_most_weak(found)):
        return "which leaves the thesis's claim open"
    return "as the thesis found" if _trend(found) == claimed else f"where the thesis found {named}"


def _enough(found: Paired | Correlation) -> bool:
    differing = found.count - found.ties if isinstance(found, Paired) else found.count
    return differing >= _LEAST_MODELS


def _sign(found: Mean | Correlation) -> int:
    """The side of 0 that the whole interval lies on, or 0."""
    if found.ci_low is None or found.ci_high is None:
        return 0
    return (found.ci_low > 0) - (found.ci_high < 0)


def _trend(found: Correlation) -> int:
    """The sign of r, if the ranks agree. One stray model can carry r and its interval across 0."""
    return _sign(found) if _sign(found) * (found.spearman or 0.0) > 0 else 0


def _at_most_weak(found: Correlation) -> bool:
    figures = found.ci_low, found.ci_high, found.spearman
    return all(figure is not None and abs(figure) < _WEAK for figure in figures)


def _furthest(means: dict[str, Mean], sign: int) -> str | None:
    """The name of the mean that lies furthest to this side of 0, among those shown to lie there."""
    shown = {name: sign * (each.mean or 0.0) for name, each in means.items() if _sign(each) == sign}
    return max(shown, key=shown.__getitem__, default=None)


def _estimate(found: Mean) -> str:
    """The mean ± its interval's half-width, to two digits of that."""
    if found.mean is None or found.ci_high is None:
        return "unknown"
    half = found.ci_high - found.mean
    digits = min(max(1 - math.floor(math.log10(half)), 0), 6) if half > 0 else 3
    return f"{_signed(found.mean, digits)} ± {half:.{digits}f}"


def _signed(value: float, digits: int) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−")


def _count(found: Paired) -> int:
    return found.count + found.infinite


def _models(count: int) -> str:
    return f"{count:,} model{'s' * (count != 1)}"
