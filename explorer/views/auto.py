"""What `auto` had found after each second: its interval, its probable bounds and its estimate."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from engine.bounds.interval import bound_text, interval_text
from engine.bounds.side import Side
from engine.model.tasks import MAXIMISING
from engine.runfile.contents import AutoFindings
from engine.solving.result import Progress
from explorer.estimate_text import confidence_text, probable_bounds, sampled_estimate
from explorer.render.card import CardText, Key
from explorer.render.formatting import number
from explorer.render.palette import Palette
from explorer.render.plot import Plot, Scale, Series, Span, padded
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.views.bounds import SIGNS, bound_line, side_key, value_scale
from explorer.views.controls import tabs
from explorer.views.view import View

TITLE = "Auto, by the second"
# The first intervals are far wider than the last. The axis holds this many of the last one's width.
_MOST_WIDTHS = 10
# The last numbers are drawn on for this share of the time, or they would have no width.
_RUN_ON = 0.04


def auto_card(frame: Frame) -> CardText:
    found, shown = frame.run.auto, tabs(frame, "detail")
    if found is None:
        return CardText(TITLE, ["This run is not from auto."], shown)
    return CardText(TITLE, tabs=shown, legend=auto_legend(found))


def auto_legend(found: AutoFindings) -> list[Key | str]:
    keys: list[Key | str] = [side_key(side, ", guaranteed") for side in SIGNS]
    if any(map(probable_bounds, found.history)):
        keys.append(Key(f"probable, {confidence_text(found.confidence)}", "box probable"))
    if any(sampled_estimate(progress) is not None for progress in found.history):
        keys.append(Key("estimate, with no guarantee", "line estimate"))
    return keys


@lru_cache(maxsize=4)
def auto_plot(
    found: AutoFindings | None, palette: Palette, seconds: float = 0.0, task: str = "PR"
) -> Plot:
    """Each number holds until the next entry of the history. The axis has at least `seconds`."""
    history = found.history if found else ()
    starts = [progress.seconds for progress in history]
    ends = starts[1:] + [last * (1 + _RUN_ON) for last in starts[-1:]]
    twice = [progress for progress in history for _ in range(2)]
    curves = {
        "x": [x for pair in zip(starts, ends, strict=True) for x in pair],
        "lower": _drawn(p.lower for p in twice),
        "upper": _drawn(p.upper for p in twice),
        "estimate": _drawn(map(sampled_estimate, twice)),
        "guaranteed_text": [interval_text(p.lower, p.upper, task) for p in twice],
        "probable_text": [probable_text(p) or "none" for p in twice],
    }
    curves["estimate_text"] = [number(value) for value in _drawn(map(sampled_estimate, twice))]
    tips = [(name, f"@{name}_text") for name in ("guaranteed", "probable", "estimate")]
    tips = tips[:1] if task in MAXIMISING else tips
    x, y = (0.0, max(seconds * (1 + _RUN_ON), *ends, 1e-3)), _value_range(history)
    boxes = [
        (start, max(band[0], y[0]), end, min(band[1], y[1]))
        for start, end, band in zip(starts, ends, map(probable_bounds, history), strict=True)
        if band
    ]
    band = {n: [box[k] for box in boxes] for k, n in enumerate(("left", "bottom", "right", "top"))}
    lines = (bound_line(side, curves, palette, 2.2) for side in SIGNS)
    series = [
        Series("bars", band, palette.tint(palette.chosen, 0.25), name="probable"),
        *(line._replace(name="history", tips=[("seconds", "@x{0.00}"), *tips]) for line in lines),
        Series("line", curves, palette.chosen, 2, "4 2", y="estimate", name="history"),
    ]
    return Plot("auto", series, Scale("seconds", x), value_scale(task, y))


def probable_text(progress: Progress) -> str | None:
    band = probable_bounds(progress)
    return band and f"{bound_text(band[0], Side.LOWER)} to {bound_text(band[1], Side.UPPER)}"


def _drawn(values: Iterable[float | None]) -> list[float]:
    return [v if v is not None and math.isfinite(v) else math.nan for v in values]


def _value_range(history: Sequence[Progress]) -> Span:
    values = [
        v for p in history for v in _drawn((p.lower, p.upper, p.estimate)) if math.isfinite(v)
    ]
    if history and 1e-3 < (width := history[-1].upper - history[-1].lower) < math.inf:
        room = (_MOST_WIDTHS - 1) / 2 * width
        values = [min(max(v, history[-1].lower - room), history[-1].upper + room) for v in values]
    return padded(values, 0.08)


AUTO_VIEW = View(
    auto_card,
    plot=lambda: (
        lambda frame, palette: auto_plot(frame.run.auto, palette, task=frame.run.settings.task)
    ),
    width=6,
    page_size=Size(620, 150),
    figure_size=Size(640, 300),
    changes_at=lambda run, index: False,
    applies=lambda run: run.auto is not None,
)
