"""What a step did, in plain words with its own numbers."""

import math

from engine.run.steps import Kind, Obstacle, Phase, Step
from engine.strategies.registry import STRATEGIES
from explorer.state.frame import Frame
from explorer.views.words import amount, counted, move_text, number, score_text

# A change or a gap below this share of the bound's size is rounding.
_ROUNDING = 1e-9


def sentence(frame: Frame) -> str:
    return _WRITERS.get(frame.step.kind, _other)(frame)


def _start(frame: Frame) -> str:
    graph = frame.graph
    split = sum(len(graph.bucket(v)) > 1 for v in graph.order)
    return (
        f"The run starts fully relaxed, with {counted(len(graph.regions), 'mini-bucket')} in "
        f"{counted(len(graph.order), 'bucket')} ({split:,} split), and {_interval(frame.step)}."
    )


def _round(frame: Frame) -> str:
    step, settings = frame.step, frame.run.settings
    most, when = {
        Phase.INITIAL: (settings.initial_rounds, "before the first move"),
        Phase.MOVES: (settings.move_rounds, f"after the move in bucket {_bucket(frame)}"),
        Phase.FINAL: (settings.final_rounds, "after the last bucket"),
    }[step.phase]
    of = "" if most is None else f" of {most:,}"
    return f"Round {step.round:,}{of} {when} adjusts shifts and weights: {_effect(frame)}."


def _select(frame: Frame) -> str:
    step = frame.step
    assert step.chosen is not None
    score_name = STRATEGIES[frame.run.settings.strategy].score_name
    fitting = [candidate for candidate in step.candidates if candidate.obstacle is None]
    ties = sum(candidate.score == step.chosen.score for candidate in fitting)
    among = " of those that fit" * (len(fitting) < len(step.candidates))
    if len(fitting) == 1:
        why = f"is the only candidate that fits ({score_name}: {score_text(frame, step.chosen)})"
    else:
        rank = "ties for" if ties > 1 else "has"
        why = f"{rank} the highest {score_name}{among} ({score_text(frame, step.chosen)})"
    return (
        f"Bucket {_bucket(frame)} has {counted(len(step.weights), 'mini-bucket')}, and "
        f"{move_text(frame, step.chosen)} {why}, so it is chosen."
    )


def _move(frame: Frame) -> str:
    step = frame.step
    assert step.chosen is not None and step.change is not None
    move, what = step.chosen.move, move_text(frame, step.chosen)
    if move.variable is not None:
        action = f"Adding {what}"
    else:
        action = f"Merging {what}" if move.regions else f"Adding the scope {what}"
    before, after = len(frame.previous.weights), len(step.weights)
    if before == after:
        result = f"widens bucket {_bucket(frame)}'s {counted(after, 'mini-bucket')}"
    else:
        result = f"takes bucket {_bucket(frame)} from {before:,} mini-buckets to {after:,}"
    if forced := sum(region.bucket != move.bucket for region in step.change.added):
        result += f", and forces {counted(forced, 'later region')}"
    return f"{action} {result}: {_effect(frame)}."


def _settle(frame: Frame) -> str:
    step, name = frame.step, _bucket(frame)
    after = f" after {counted(len(frame.moves), 'move')}" if frame.moves else ""
    if len(step.weights) == 1:
        return f"Bucket {name} is a single mini-bucket{after}, so {name} is summed out exactly."
    by_memory = any(candidate.obstacle is Obstacle.MEMORY for candidate in step.candidates)
    limit = "the memory limit" if by_memory else f"i-bound {frame.run.settings.ibound}"
    return (
        f"Bucket {name} stays split into {len(step.weights):,} mini-buckets{after}, because no "
        f"further move fits {limit}."
    )


def _end(frame: Frame) -> str:
    step, exact = frame.step, frame.run.exact
    moves = counted(len(frame.run.indices[Kind.MOVE]), "move")
    text = f"After {moves} and {counted(step.rounds, 'round')}, {_interval(step)}"
    if step.timed_out:
        text += "; the time limit cut the run short"
    if _differ(step.best_lower, step.lower) or _differ(step.best_upper, step.upper):
        text += f"; the best met were {number(step.best_lower)} and {number(step.best_upper)}"
    elif exact is not None and _differ(step.lower, step.upper):
        text += f"; the exact value is {number(exact)}" + ", since Z = 0" * (exact == -math.inf)
    return text + "."


def _other(frame: Frame) -> str:
    """For a kind of step that has no words of its own."""
    return f"At this {frame.step.kind} step, {_effect(frame)}."


def _interval(step: Step) -> str:
    if step.upper == -math.inf:
        return "the upper bound is −∞, which proves that Z = 0: no assignment is possible"
    if step.lower == -math.inf:
        return f"ln Z ≤ {number(step.upper)}, while zeros in the tables leave the lower bound at −∞"
    if not _differ(step.lower, step.upper):
        return f"the bounds meet: ln Z = {number(step.upper)}"
    gap = amount(step.upper - step.lower)
    return f"{number(step.lower)} ≤ ln Z ≤ {number(step.upper)}, a gap of {gap}"


def _effect(frame: Frame) -> str:
    old, new = frame.previous, frame.step
    upper, lower = _change(old.upper, new.upper), _change(old.lower, new.lower)
    return f"the upper bound {upper}, and the lower {lower}"


def _change(old: float, new: float) -> str:
    if not _differ(old, new):
        return f"stays at {number(new)}"
    by = f"by {amount(abs(new - old))}" if math.isfinite(new - old) else f"from {number(old)}"
    return f"{'rises' if new > old else 'falls'} {by} to {number(new)}"


def _differ(a: float, b: float) -> bool:
    return not math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


def _bucket(frame: Frame) -> str:
    return "" if frame.step.bucket is None else frame.names[frame.step.bucket]


_WRITERS = {
    Kind.START: _start,
    Kind.ROUND: _round,
    Kind.SELECT: _select,
    Kind.MOVE: _move,
    Kind.SETTLE: _settle,
    Kind.END: _end,
}
