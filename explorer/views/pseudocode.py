"""The algorithm in a few lines, with the one that made the step lit."""

from engine.run.steps import Kind, Phase
from engine.strategies.registry import STRATEGIES
from explorer.state.frame import Frame
from explorer.views.tags import Html, classes, heading, join, tag
from explorer.views.words import counted


def pseudocode_html(frame: Frame) -> Html:
    step, settings = frame.step, frame.run.settings
    score = STRATEGIES[settings.strategy].score_name
    x = "x" if frame.current is None else frame.names[frame.current]
    # Depth, what the line does (a kind of step, or a phase's rounds), and its text.
    lines: list[tuple[int, Kind | Phase | None, str]] = [
        (0, Kind.START, "give every factor a mini-bucket of its own"),
        (0, Phase.INITIAL, _tighten("T", settings.initial_rounds)),
        (0, None, "for each bucket, in elimination order:"),
        (1, None, f"while it is split and a move fits i-bound {settings.ibound}:"),
        (2, Kind.SELECT, f"pick by {score}"),
        (2, Kind.MOVE, "add its regions; absorb their subsets"),
        (2, Phase.MOVES, _tighten("U", settings.move_rounds)),
        (1, Kind.SETTLE, f"leave bucket {x} as it is"),
        (0, Phase.FINAL, _tighten("V", settings.final_rounds)),
        (0, Kind.END, "return the lower and the upper bound"),
    ]
    lit = step.phase if step.kind is Kind.ROUND else step.kind
    items = (
        tag(
            "li",
            text,
            class_=classes(lit=does is lit),
            style=f"padding-left: {0.4 + 1.2 * depth}em",
        )
        for depth, does, text in lines
    )
    return join([heading("Algorithm"), tag("div", tag("ol", *items), class_="body")])


def _tighten(letter: str, rounds: int | None) -> str:
    if rounds is None:
        return f"tighten both bounds to convergence ({letter})"
    return f"tighten both bounds for {letter} = {counted(rounds, 'round')}"
