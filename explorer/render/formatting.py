"""Numbers, names and moves as every view writes them. All of it is plain text."""

import math
from collections.abc import Iterable

from engine.display import counted as counted
from engine.model.model import Scope
from engine.run.steps import Candidate, Obstacle
from engine.structure.moves import Move
from explorer.session.frame import Frame
from explorer.session.run import Regret


def number(value: float, decimals: int = 3) -> str:
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value:z.{decimals}f}" if abs(value) < 1e9 else f"{value:.3e}"
    return text.replace("-", "−")


def amount(value: float) -> str:
    """A score or a change. Small ones keep their leading digits."""
    if not math.isfinite(value):
        return number(value)
    if float(value).is_integer():
        return number(value, 0)
    if abs(value) < 1e-4:
        return f"{value:.1e}".replace("-", "−")
    return number(value, 3 if abs(value) >= 0.01 else 5)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: max(most - 1, 1)] + "…"


def scope_text(frame: Frame, scope: Iterable[int], most: int = 8) -> str:
    names = [frame.names[v] for v in scope]
    return "{" + ", ".join(names if len(names) <= most else [*names[: most - 1], "…"]) + "}"


def scope_label(frame: Frame, scope: Iterable[int]) -> str:
    """The names with spaces between them, for a table's cell."""
    return " ".join(frame.names[v] for v in scope)


def move_text(frame: Frame, candidate: Candidate) -> str:
    """The variable that a move adds, the regions that it merges, or its new scopes."""
    move = candidate.move
    if move.variable is not None:
        return frame.names[move.variable]
    between = " + " if move.regions else " "
    return between.join(scope_text(frame, scope) for scope in move_parts(frame, move))


def move_parts(frame: Frame, move: Move) -> list[Scope]:
    """The scopes of the regions that a move joins, or else its own."""
    return [frame.run.regions[r].scope for r in move.regions] or list(move.scopes)


def score_text(frame: Frame, candidate: Candidate) -> str:
    unit = frame.run.strategy.score_unit
    return f"{amount(candidate.score)} {unit}".strip()


def at_weight_one(frame: Frame) -> str:
    """What to add to the name of a belief from which MI is estimated."""
    return " at weight 1" * (frame.run.settings.belief_kind == "weight-one")


def final_name(frame: Frame) -> str:
    """What a run's end is judged by. With one bound there is no gap."""
    return "final gap" if len(frame.run.settings.sides) > 1 else "final bound"


def regret_measure(frame: Frame, regret: Regret) -> str:
    return final_name(frame) if regret.final else "gain"


def obstacle_text(frame: Frame, candidate: Candidate) -> str:
    if candidate.obstacle is Obstacle.IBOUND:
        widest = max(map(len, candidate.move.scopes))
        return f"needs i-bound {widest - 1}"
    if candidate.obstacle is Obstacle.MEMORY:
        entries = frame.run.settings.most_entries is not None
        return "past the limit on entries or memory" if entries else "past the memory limit"
    return str(candidate.obstacle)


def state_text(frame: Frame, variable: int, state: int) -> str:
    return f"{frame.names[variable]} = {frame.run.model.state_name(variable, state)}"


def clamps_text(frame: Frame) -> str:
    """The first few of the run's clamped states."""
    clamp = frame.run.settings.clamp
    return ", ".join([*(state_text(frame, *pair) for pair in clamp[:3]), *["…"] * (len(clamp) > 3)])
