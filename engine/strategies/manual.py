"""No strategy: every move is the user's."""

from collections.abc import Iterable

from engine.strategies.strategy import Context, Strategy
from engine.structure.moves import Move


class Manual(Strategy):
    summary = "Makes no move of its own."
    exact_at_full_width = False

    def moves(self, context: Context, bucket: int) -> Iterable[Move]:
        return ()
