"""The thesis's first baseline: add a variable at random."""

import random

from engine.strategies.strategy import Adding, Context
from engine.structure.moves import Move


class RandomVariable(Adding):
    summary = "Adds to every mini-bucket a variable drawn at random."
    score_name = "random draw"

    def score(self, context: Context, move: Move) -> float:
        # Seeded by the situation, not by a running stream, so scoring twice changes nothing.
        situation = f"{context.seed} {context.graph.next_id} {move.bucket} {move.variable}"
        return random.Random(situation).random()
