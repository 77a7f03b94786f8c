"""What a run has found for each variable: its state in the best assignment, or its marginal."""

from typing import NamedTuple

from explorer.render.card import Key
from explorer.render.formatting import number, shorten
from explorer.render.palette import Palette
from explorer.render.scene import Box, Point, Scene
from explorer.session.frame import Frame
from explorer.text_width import text_width
from explorer.views.intervals import (
    Marginal,
    marginal_of,
    probability_text,
    shown_state,
    shows_marginals,
)

_MOST_STATES = 8
# In pixels. Under this size of type, badges on all the nodes would hide their names.
_ROOMY_FONT = 10


class Answer(NamedTuple):
    """`note` stands by the variable's name, and `marginal` is drawn under it."""

    note: str
    tip: list[str]
    marginal: Marginal | None = None


def answer_keys(frame: Frame) -> list[Key]:
    if shows_marginals(frame):
        binary = max(frame.run.model.domains, default=2) <= 2
        state = "the second state" if binary else "the likeliest state"
        keys = [Key(f"estimate for {state}", "candidate"), Key("its interval", "box probable")]
        if not binary and 2 in frame.run.model.domains:
            keys.insert(1, Key("or the second of two"))
        return keys
    return [Key("maximised, = best state so far", "maximised")] * bool(frame.run.maximised)


class Answers:
    """With `shades`, they colour the nodes in place of the moves."""

    def __init__(self, frame: Frame, palette: Palette) -> None:
        self._frame, self._palette, self._assignment = frame, palette, frame.assignment
        self.marginals = shows_marginals(frame)
        self.shades = self.marginals or (self._assignment is not None and frame.current is None)

    def of(self, variable: int) -> Answer | None:
        if self.marginals:
            return self._marginal(variable)
        run = self._frame.run
        if variable not in run.maximised:
            return None
        if self._assignment is None or (state := self._assignment[variable]) is None:
            return Answer("= ?", ["maximised"])
        name = run.model.state_name(variable, state)
        tip = f"maximised: state {name} in the best assignment so far"
        return Answer(f"= {self._short(name)}", [tip])

    def has_room(self, variable: int, font: float) -> bool:
        """Whether the note is drawn. In a crowded picture, only for the variables asked about."""
        frame = self._frame
        roomy = frame.run.graph_layout.nodes.circles or font >= _ROOMY_FONT
        return roomy or variable in (*frame.selected_variables, *frame.run.settings.query)

    def shade(self, variable: int) -> float | None:
        """From 0 to 1: the variable's state among its others, or the probability on show."""
        if self.marginals:
            estimates = [state.estimate for state in marginal_of(self._frame, variable)]
            return estimates[shown_state(estimates)] if estimates else None
        run = self._frame.run
        state = (
            self._assignment[variable] if self._assignment and variable in run.maximised else None
        )
        return None if state is None else state / max(run.model.domains[variable] - 1, 1)

    def colour(self, shade: float) -> str:
        palette = self._palette
        hue = palette.chosen if self.marginals else palette.lower
        return palette.tint(hue, round(0.04 + 0.46 * shade, 2))

    def gauge(self, scene: Scene, marginal: Marginal, centre: Point, half: Point) -> None:
        """A bar from 0 to 1 under a node, with the interval on it and a mark at the estimate."""
        palette, width = self._palette, 2 * half[0]
        height = min(max(0.25 * half[1], 2.5), 7)
        left, y = centre[0] - half[0], centre[1] + half[1] + 0.5 * height
        low, estimate, high = (left + width * p for p in marginal)
        inside = palette.tint(palette.chosen, 0.7)
        scene.badges += (
            Box(centre[0], y, width, height, palette.paper, palette.muted, 0.6),
            Box((low + high) / 2, y, high - low, height, inside, inside, 0),
            Box(estimate, y, 1.8, 1.7 * height, palette.ink, palette.ink, 0),
        )

    def _marginal(self, variable: int) -> Answer | None:
        if not (states := marginal_of(self._frame, variable)):
            return None
        model, shown = self._frame.run.model, shown_state([state.estimate for state in states])
        likeliest = sorted(range(len(states)), key=lambda x: -states[x].estimate)[:_MOST_STATES]
        tip = [
            f"P({model.state_name(variable, x)}) is in {states[x].interval}, "
            f"about {probability_text(states[x].estimate)}"
            for x in sorted(likeliest)
        ]
        note = number(states[shown].estimate, 2)
        named = f"{self._short(model.state_name(variable, shown))}: {note}"
        nodes = self._frame.run.graph_layout.nodes
        # A badge that is wider than its node would lie over the next one's.
        fits = 0.8 * text_width(named) <= text_width(nodes.labels[variable]) + 1
        note = named if (len(states) > 2 if nodes.circles else fits) else note
        return Answer(note, tip, states[shown])

    def _short(self, state: str) -> str:
        return shorten(state, 4 if self._frame.run.graph_layout.nodes.circles else 10)
