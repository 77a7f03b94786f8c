"""The algorithm in a few lines, with the one that made the step highlighted."""

from engine.bounds.side import Side
from engine.run.steps import Kind, Phase
from explorer.render.card import CardText
from explorer.render.formatting import counted
from explorer.render.html import classes, tag
from explorer.session.frame import Frame
from explorer.views.debugger.listings import listing_card, listing_tabs
from explorer.views.elimination import elimination_pseudocode
from explorer.views.view import View, changes_structure

# Depth, what the line does (a kind of step, or a phase's rounds), and its text.
_Line = tuple[int, Kind | Phase | None, str]
_EXTREMES = {Side.UPPER: "max", Side.LOWER: "min"}
_OPERATORS = {
    "MAP": "eliminate every variable by max, not by sum",
    "MMAP": "eliminate the query last and by max, not by sum",
}


def pseudocode_card(frame: Frame) -> CardText:
    if frame.run.eliminates:
        return elimination_pseudocode(frame)
    step, settings = frame.step, frame.run.settings
    limit = "memory" if settings.ibound is None else f"i-bound {settings.ibound}"
    bounds = "both bounds" if len(settings.sides) > 1 else f"the {settings.side} bound"
    tightened = "the upper bound" if settings.maximises else bounds
    pick = "let the user pick" if frame.run.manual else f"pick by {frame.run.strategy.score_name}"
    x = "x" if frame.current is None else frame.names[frame.current]
    move: list[_Line] = [
        (1, Kind.MOVE, "add its regions; absorb their subsets"),
        (1, Phase.MOVES, _tighten(tightened, "U", settings.move_rounds)),
    ]
    loop: list[_Line]
    if settings.schedule == "buckets":
        loop = [
            (0, None, "for each bucket, in elimination order:"),
            (1, None, f"while it is split and a move fits {limit}:"),
            (2, Kind.SELECT, pick),
            *((depth + 1, does, text) for depth, does, text in move),
            (1, Kind.SETTLE, f"leave bucket {x} as it is"),
        ]
    else:
        among = "in many buckets at once" if settings.schedule == "batches" else "in any bucket"
        loop = [(0, None, f"while a move fits {limit}, {among}:"), (1, Kind.SELECT, pick), *move]
    origin = " from the upper one" * frame.tightens
    joins = settings.start == "upper" and settings.has_lower_tables
    restarts = settings.start == "restart" and settings.has_lower_tables
    restarts &= frame.tightens and settings.final_rounds != 0
    # The card has no room for another line, so mean field and the search share the last.
    width = settings.beam_width
    result = "the bound and the best assignment" if settings.maximises else bounds
    last = f"search with a beam of width {width:,}, and return" if width else f"return {result}"
    last = (
        f"apply mean field{', ' if width else ', and '}{last}" if settings.block_entries else last
    )
    lines: list[_Line] = [
        *[(0, None, _OPERATORS.get(settings.task, ""))] * settings.maximises,
        (0, Kind.START, "give every factor a mini-bucket of its own"),
        (0, Phase.INITIAL, _tighten(tightened, "T", settings.initial_rounds)),
        *loop,
        *[(0, Kind.JOIN, f"start the lower bound{origin}")] * joins,
        *[(0, Kind.RESTART, "restart the lower bound, if that is tighter")] * restarts,
        (0, Phase.FINAL, _tighten(tightened, "V", settings.final_rounds)),
        (0, step.kind if frame.index in frame.run.after_rounds else Kind.END, last),
    ]
    if not frame.tightens:
        lines = [line for line in lines if not isinstance(line[1], Phase)]
        others = " or ".join(_EXTREMES[side] for side in reversed(frame.run.table_sides))
        text = f"sum in one per bucket; take the {others} in the rest"
        text = "take the max in each mini-bucket" if settings.task == "MAP" else text
        lines.insert(1 + settings.maximises, (0, Kind.ROUND, text))
    lit = step.phase if step.kind is Kind.ROUND and frame.tightens else step.kind
    items = (
        tag("li", text, class_=classes(lit=does is lit), style=f"padding-left: {0.4 + 1.2 * n}em")
        for n, does, text in lines
    )
    return CardText("Algorithm", tabs=listing_tabs(frame), body=[tag("ol", *items)])


def _tighten(bounds: str, letter: str, rounds: int | None) -> str:
    if rounds is None:
        return f"tighten {bounds} to convergence ({letter})"
    return f"tighten {bounds} for {letter} = {counted(rounds, 'round')}"


ALGORITHM = View(
    lambda frame: listing_card(frame) or pseudocode_card(frame),
    area="corner",
    width=5,
    changes_at=changes_structure,
)
