"""What a step did, in plain words with its own numbers."""

import math

from engine.bounds.interval import bound_text, gap_text, interval_text
from engine.bounds.side import Side
from engine.run.selection import best_of
from engine.run.steps import Kind, Obstacle, Phase
from explorer.render.formatting import amount, clamps_text, counted, move_text, number, score_text
from explorer.render.html import Html, tag
from explorer.session.frame import Frame
from explorer.views.elimination import elimination_sentence
from explorer.views.search import losses_text

# A change or a gap below this share of the bound's size is rounding.
_ROUNDING = 1e-9
_WAITING = "the lower bound starts only after the last move"


def sentence_html(frame: Frame) -> Html:
    """In the debugger it starts with a warning if replaying the run gave other bounds."""
    warning = ""
    if frame.view_options and (step := frame.run.drift) is not None:
        text = f"Recomputed tables disagree with the recorded bounds at step {step:,}, which stand."
        warning = tag("span", f"{text} ", class_="drift")
    return tag("p", tag("span", warning, sentence(frame)), class_="sentence")


def sentence(frame: Frame) -> str:
    if frame.run.concealed:
        return "Results, scores and later steps are hidden while the question is open."
    if frame.run.eliminates:
        return elimination_sentence(frame)
    text = _WRITERS.get(frame.step.kind, _other)(frame)
    if frame.run.failure is not None and frame.index == frame.run.last:
        return f"The run stops after this step. {frame.run.failure}"
    return text


def _start(frame: Frame) -> str:
    graph = frame.graph
    split = sum(len(graph.bucket(v)) > 1 for v in graph.order)
    clamp = frame.run.settings.clamp
    clamping = f"clamps {counted(len(clamp), 'variable')} ({clamps_text(frame)}) and " * bool(clamp)
    if removed := frame.run.removed:
        clamping = f"removes {counted(len(removed), 'variable')} by simplifying, then {clamping}"
    if frame.run.settings.task == "MMAP":
        summed = len(set(graph.order) - frame.run.maximised)
        clamping += f"sums out {counted(summed, 'variable')} and maximises the rest. It "
    return (
        f"The run {clamping}starts fully relaxed, with "
        f"{counted(len(graph.regions), 'mini-bucket')} in "
        f"{counted(len(graph.order), 'bucket')} ({split:,} split), and {_interval(frame)}."
    )


def _round(frame: Frame) -> str:
    step, settings = frame.step, frame.run.settings
    if not frame.tightens:
        return f"Under {settings.tightener}, another pass has nothing to adjust: {_effect(frame)}."
    most, when = {
        Phase.INITIAL: (settings.initial_rounds, "before the first move"),
        Phase.MOVES: (settings.move_rounds, f"after the move in bucket {_bucket(frame)}"),
        Phase.FINAL: (settings.final_rounds, "after the last move"),
    }[step.phase]
    of = "" if most is None else f" of {most:,}"
    # Every weight of a maximum is 0.
    adjusted = "shifts" if settings.task == "MAP" else "shifts and weights"
    return f"Round {step.round:,}{of} {when} adjusts {adjusted}: {_effect(frame)}."


def _select(frame: Frame) -> str:
    step = frame.step
    assert step.chosen is not None
    score_name = frame.run.strategy.score_name
    pieces = f"Bucket {_bucket(frame)} has {counted(len(step.weights), 'mini-bucket')}, and "
    if step.by_user:
        own = best_of(list(step.candidates))
        instead = f" in place of {move_text(frame, own)}" if own and own != step.chosen else ""
        return f"{pieces}you choose {move_text(frame, step.chosen)}{instead}."
    fitting = [candidate for candidate in step.candidates if candidate.obstacle is None]
    # Run files of version 0.2.0 record no ties, and only equal scores tied in them.
    ties = max(step.ties, sum(candidate.score == step.chosen.score for candidate in fitting) - 1)
    among = " of those that fit" * (len(fitting) < len(step.candidates))
    if len(fitting) == 1:
        why = f"is the only candidate that fits ({score_name}: {score_text(frame, step.chosen)})"
    else:
        rank = f"ties with {counted(ties, 'other')} for" if ties else "has"
        why = f"{rank} the highest {score_name}{among} ({score_text(frame, step.chosen)})"
    batch = f", with the best moves of {counted(len(step.others), 'other bucket')}"
    chosen = "chosen" + batch * bool(step.others)
    so = f". A tie goes to {frame.run.strategy.tie_rule}, so" if ties else ", so"
    return f"{pieces}{move_text(frame, step.chosen)} {why}{so} it is {chosen}."


def _move(frame: Frame) -> str:
    step = frame.step
    assert step.chosen is not None and step.change is not None
    move, what = step.chosen.move, move_text(frame, step.chosen)
    if move.variable is not None:
        action = f"Adding {what}"
    elif not move.regions:
        action = f"Adding the scope {what}"
    elif any(region in frame.graph.regions for region in move.regions):
        action = f"Tying {what} together"
    else:
        action = f"Merging {what}"
    before, after = len(frame.previous.weights), len(step.weights)
    if before == after:
        result = f"widens bucket {_bucket(frame)}'s {counted(after, 'mini-bucket')}"
    else:
        result = f"takes bucket {_bucket(frame)} from {before:,} mini-buckets to {after:,}"
    if step.others:
        result += f", beside {counted(len(step.others), 'move')} in other buckets"
    elif forced := sum(region.bucket != move.bucket for region in step.change.added):
        result += f", and forces {counted(forced, 'later region')}"
    return f"{action} {result}: {_effect(frame)}."


def _settle(frame: Frame) -> str:
    step, name = frame.step, _bucket(frame)
    after = f" after {counted(len(frame.moves), 'move')}" if frame.moves else ""
    if len(step.weights) == 1:
        how = "maximised" if step.bucket in frame.run.maximised else "summed"
        return f"Bucket {name} is a single mini-bucket{after}, so {name} is {how} out exactly."
    obstacles, ibound = {c.obstacle for c in step.candidates}, frame.run.settings.ibound
    if frame.run.manual:
        why = "the moves are left to you"
    elif Obstacle.MEMORY in obstacles and frame.run.settings.most_entries is not None:
        why = "no further move fits the limits on table entries and memory"
    elif step.memory_limited or Obstacle.MEMORY in obstacles or (ibound is None and not obstacles):
        why = "no further move fits the memory limit"
    elif Obstacle.NO_GAIN in obstacles:
        why = "no move that fits is expected to gain anything"
    else:
        why = f"no further move fits i-bound {ibound}"
    again = f" in sweep {frame.sweep + 1}" * bool(frame.sweep)
    pieces = f"{len(step.weights):,} mini-buckets"
    return f"Bucket {name} stays split into {pieces}{after}{again}, because {why}."


def _join(frame: Frame) -> str:
    origin = " from the upper bound's shifts," * frame.tightens
    lower = bound_text(frame.step.lower, Side.LOWER)
    return f"The moves are done, and the lower bound starts{origin} at {lower}."


def _restart(frame: Frame) -> str:
    old, new = frame.previous.lower, frame.step.lower
    outcome = "One wins, and the bound" if _differ(old, new) else "Neither wins, so the bound"
    return (
        "The moves are done, and the lower bound is tried from two new starts that the upper bound "
        f"suggests. {outcome} {_change(old, new, Side.LOWER)}."
    )


def _mean_field(frame: Frame) -> str:
    found = frame.step.mean_field
    assert found is not None
    if not found.blocks:
        return "Mean field gives no bound: blocks that are small enough would cut through zeros."
    return (
        f"Mean field takes {counted(found.blocks, 'block')} of variables as independent, which "
        f"cuts {counted(found.cut, 'factor')}: the best lower bound "
        f"{_change(frame.previous.best_lower, frame.step.best_lower, Side.LOWER)}."
    )


def _search(frame: Frame) -> str:
    found, old = frame.step.search, frame.previous
    assert found is not None
    lower, upper = frame.bounds
    return (
        f"A beam of width {found.width:,} {losses_text(frame, found)}: the best upper bound "
        f"{_change(old.best_upper, upper, Side.UPPER)}, and the best lower "
        f"{_change(old.best_lower, lower, Side.LOWER)}."
    )


def _end(frame: Frame) -> str:
    step, exact, task = frame.step, frame.run.exact, frame.run.settings.task
    if step.why_zero:
        return f"Z = 0. {step.why_zero}"
    made = (1 + len(frame.run.trace[index].others) for index in frame.run.indices[Kind.MOVE])
    moves = counted(sum(made), "move")
    rounds = f" and {counted(step.rounds, 'round')}" * frame.tightens
    text = f"After {moves}{rounds}, {_interval(frame)}"
    # `auto` also gives up a run that has stopped paying, or whose bounds have met.
    if step.timed_out and frame.run.interval is not None:
        text += "; auto took this run no further"
    elif step.timed_out:
        text += "; the time limit cut the run short"
    elif step.interrupted:
        text += "; the run was cancelled"
    if step.memory_limited:
        text += "; the memory limit ruled out some moves"
    if frame.run.after_rounds:
        method = "the search" if frame.run.search else "mean field"
        # Bounds that had met before are not said to meet again.
        met = _differ(step.lower, step.upper) and _meeting(frame, *frame.bounds)
        text += f"; with {method}, {met or interval_text(*frame.bounds, task)}"
    elif _differ(step.best_lower, step.lower) or _differ(step.best_upper, step.upper):
        text += f"; the best met were {interval_text(step.best_lower, step.best_upper, task)}"
    elif exact is not None and _differ(step.lower, step.upper):
        text += f"; the exact value is {number(exact)}" + ", since Z = 0" * (exact == -math.inf)
    return text + "."


def _other(frame: Frame) -> str:
    """For a kind of step that has no words of its own."""
    return f"At this {frame.step.kind} step, {_effect(frame)}."


def _sides(frame: Frame) -> list[Side]:
    """The bounds that the run has at this step, the upper first."""
    settings, joins = frame.run.settings, frame.run.indices[Kind.JOIN]
    joined = settings.maximises or (joins and joins[0] <= frame.index)
    waiting = settings.start == "upper" and not joined
    return [side for side in reversed(settings.sides) if side is Side.UPPER or not waiting]


def _interval(frame: Frame) -> str:
    step, sides, settings = frame.step, _sides(frame), frame.run.settings
    name = frame.run.value_name
    if step.upper == -math.inf:
        return "the upper bound is −∞, which proves that Z = 0: no assignment is possible"
    if len(sides) < 2:
        known = {
            Side.UPPER: f"{name} ≤ {bound_text(step.upper, Side.UPPER)}",
            Side.LOWER: f"{name} ≥ {bound_text(step.lower, Side.LOWER)}",
        }
        return known[sides[0]] if sides else _WAITING
    if step.lower == -math.inf:
        upper = bound_text(step.upper, Side.UPPER)
        if settings.maximises:
            return f"{name} ≤ {upper}, while no assignment that is possible has been found"
        return f"{name} ≤ {upper}, while zeros in the tables leave the lower bound at −∞"
    if met := _meeting(frame, step.lower, step.upper):
        return met
    interval = interval_text(step.lower, step.upper, settings.task)
    return f"{interval}, a gap of {gap_text(step.lower, step.upper)}"


def _meeting(frame: Frame, lower: float, upper: float) -> str:
    """Empty unless the bounds meet."""
    proof = ", which proves that no assignment is better" * frame.run.settings.maximises
    text = f"the bounds meet{proof}: {frame.run.value_name} = {number(upper)}"
    return "" if _differ(lower, upper) else text


def _effect(frame: Frame) -> str:
    old, new = frame.previous, frame.step
    changes = {s: _change(getattr(old, s), getattr(new, s), s) for s in _sides(frame)}
    if len(changes) > 1 and frame.run.settings.maximises:
        better = "with a better assignment " * _differ(old.lower, new.lower)
        return f"the upper bound {changes[Side.UPPER]}, and {better}the lower {changes[Side.LOWER]}"
    if len(changes) > 1:
        return f"the upper bound {changes[Side.UPPER]}, and the lower {changes[Side.LOWER]}"
    return next((f"the {side} bound {change}" for side, change in changes.items()), _WAITING)


def _change(old: float, new: float, side: Side) -> str:
    if not _differ(old, new):
        return f"stays at {bound_text(new, side)}"
    change = abs(new - old)
    by = f"by {amount(change)}" if math.isfinite(change) else f"from {bound_text(old, side)}"
    return f"{'rises' if new > old else 'falls'} {by} to {bound_text(new, side)}"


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
    Kind.JOIN: _join,
    Kind.RESTART: _restart,
    Kind.MEAN_FIELD: _mean_field,
    Kind.SEARCH: _search,
    Kind.END: _end,
}
