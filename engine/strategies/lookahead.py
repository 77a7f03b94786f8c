"""The costly yardstick for all scores: try every candidate."""

from collections.abc import Iterable

from engine.strategies.strategy import Context, Strategy
from engine.structure.moves import Move


class Lookahead(Strategy):
    summary = "Tries every addition and merge, and keeps the one that narrows the interval most."
    score_name = "measured gain"
    score_unit = "nats"

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        offered = (*context.additions(bucket), *context.merges(bucket))
        distinct = {frozenset(move.scopes): move for move in reversed(offered)}
        return [move for move in reversed(distinct.values()) if move.fits(context.ibound)]

    def score(self, context: Context, move: Move) -> float:
        return context.measure(move).total
