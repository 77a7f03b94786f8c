"""The run's name, and its numbers at the step."""

import math
from collections.abc import Iterator
from functools import lru_cache

from engine.bounds.interval import bound_text, gap_text
from engine.bounds.side import Side
from engine.model.model import Model
from engine.model.tasks import MAXIMISING, value_name
from engine.run.settings import Settings
from engine.runfile.contents import AutoFindings
from engine.sizes import format_size
from explorer.estimate_text import (
    ESTIMATES,
    SPREAD,
    confidence_text,
    probable_bounds,
    sampled_estimate,
)
from explorer.render.formatting import counted, number, shorten
from explorer.render.html import Html, join, tag
from explorer.session.compute import AutoSoFar
from explorer.session.frame import Frame
from explorer.session.request import query_text
from explorer.session.run import Run
from explorer.views.elimination import elimination_readout

_MOST_LISTED = 400
_VALUES = {
    "MAP": "The natural log of the largest weight of any assignment",
    "MMAP": "The natural log of the largest sum that any states of the query's variables leave",
}


def readout_html(frame: Frame) -> Html:
    """For a run of `auto` it shows all that `auto` found, and the step's bounds beside it."""
    run, step, (lower, upper) = frame.run, frame.step, frame.bounds
    task = run.settings.task
    if run.concealed:
        return tag(
            "div", tag("span", tag("b", run.subject.title), class_="about"), class_="readout"
        )
    if run.eliminates:
        return elimination_readout(frame)
    exact = _figure(
        "exact", exact_text(run), run.no_exact or f"{run.value_name} by exact bucket elimination"
    )
    if run.interval is None:
        memory = _memory(step.memory, step.entries)
        parts = _about(run), _interval(lower, upper, task), _gap(lower, upper), exact, memory
        return tag("div", *parts, class_="readout")
    here = f"{bound_text(lower, Side.LOWER)} to {bound_text(upper, Side.UPPER)}"
    tip = f"This run's bounds at this step, in {format_size(step.memory)}"
    best = run.interval
    if (found := run.search) is not None:  # One that was added later may have beaten `auto`.
        best = max(best[0], found.lower), min(best[1], found.upper)
    # There is no room to say that the exact value is not known.
    exact = tag("span", exact, hidden="" if run.exact is None else None)
    return _auto_readout([_about(run), _figure("step", here, tip), exact], *best, run.auto, task)


def live_readout_html(live: AutoSoFar) -> Html:
    now = live.found.history[-1]
    about = f" · auto, {now.seconds:.1f} of {live.seconds:g} s"
    title = tag("span", tag("b", live.title), about, class_="about")
    return _auto_readout([title], now.lower, now.upper, live.found, live.task)


def _auto_readout(
    top: list[Html], lower: float, upper: float, found: AutoFindings | None, task: str
) -> Html:
    label = tag(
        "span", "guaranteed ", class_="figure", title="The best that auto and this run found"
    )
    numbers = [tag("span", label, _interval(lower, upper, task))]
    if found is not None and found.estimate_is != "exact" and task not in MAXIMISING:
        numbers += _not_guaranteed(found, lower, upper)
    if numbers[1:]:
        # There is room only beside the step's bounds, whose gap this is not.
        tip = "The width of the guaranteed interval, in nats"
        rows = [*top, _figure("gap", gap_text(lower, upper), tip, "best gap")], numbers
    else:
        rows = top, [*numbers, _gap(lower, upper)]
    return tag("div", *(tag("div", *row) for row in rows), class_="readout auto")


def _not_guaranteed(found: AutoFindings, lower: float, upper: float) -> Iterator[Html]:
    """The probable bounds and the estimate, each kept within the guaranteed bounds."""
    last = found.history[-1]
    band = probable_bounds(last)
    if band and (low := max(band[0], lower)) <= (high := min(band[1], upper)):
        confidence = confidence_text(found.confidence)
        text = f"{bound_text(low, Side.LOWER)} to {bound_text(high, Side.UPPER)}"
        tip = f"Not guaranteed: both hold with probability {confidence}"
        yield _figure("probable", text, tip, f"{confidence} probable")
    if (estimate := sampled_estimate(last)) is not None:
        text, tip = (
            number(min(max(estimate, lower), upper)),
            f"No guarantee: {ESTIMATES['sampled']}",
        )
        if (spread := found.estimate_spread) is not None:
            text, tip = f"{text} (pass SD {spread:.2g})", f"{tip}. Pass SD is {SPREAD}"
        yield _figure("estimate", text, tip)


def _about(run: Run) -> Html:
    settings, order = run.settings, run.trace.order
    limit = "no i-bound" if settings.ibound is None else f"i-bound {settings.ibound}"
    about = (
        f" · {limit} · {settings.strategy} · {order.name} order, "
        f"width {order.width} · {settings.tightener}"
    )
    if run.name != settings.strategy:
        about = f" · {run.name}{about}"
    labels = [evidence_html(run.model), query_html(settings, run.model)]
    if run.removed:
        tip = f"Simplifying removed {len(run.removed):,} of {len(run.model.free):,} free variables"
        labels += Html(" "), tag("span", "simplified", class_="simplified", title=tip)
    return _titled(run.subject.title, about, *labels)


@lru_cache(maxsize=64)
def _titled(title: str, about: str, *labels: Html) -> Html:
    return tag("span", tag("b", title), *labels, about, class_="about", title=title + about)


def _interval(lower: float, upper: float, task: str) -> Html:
    below = "The best assignment's value" if task == "MAP" else "Lower bound"
    return tag(
        "span",
        tag("b", bound_text(lower, Side.LOWER), class_="lower", title=below),
        f" ≤ {value_name(task)} ≤ ",
        tag("b", bound_text(upper, Side.UPPER), class_="upper", title="Upper bound"),
        class_="interval",
        title=_VALUES.get(task),
    )


def _gap(lower: float, upper: float) -> Html:
    return _figure("gap", gap_text(lower, upper), "Upper bound minus lower bound, in nats")


def evidence_html(model: Model) -> Html:
    """A label to follow a model's title, which counts its observed variables, if any."""
    if not model.evidence:
        return Html()
    states = [f"{model.names[v]} = {model.state_name(v, s)}" for v, s in model.evidence.items()]
    text = f"evidence on {counted(len(states), 'variable')}"
    tip = shorten(", ".join(states), _MOST_LISTED)
    return join([" ", tag("span", text, class_="evidence", title=tip)])


def query_html(settings: Settings, model: Model) -> Html:
    """A label like that of the evidence, for the variables that marginal MAP maximises."""
    if settings.task != "MMAP":
        return Html()
    text = f"max over {counted(len(settings.query), 'variable')}"
    tip = shorten(query_text(settings.query, model), _MOST_LISTED)
    return join([" ", tag("span", text, class_="query", title=tip)])


def exact_text(run: Run) -> str:
    if run.exact is not None:
        return number(run.exact) + " (Z = 0)" * (run.exact == -math.inf)
    return "computing…" if run.no_exact is None else "not computed"


@lru_cache(maxsize=8)
def _memory(size: int, entries: int) -> Html:
    return _figure("memory", format_size(size), f"{entries:,} table entries")


@lru_cache(maxsize=64)
def _figure(name: str, value: str, tip: str, label: str = "") -> Html:
    return tag("span", f"{label or name} ", tag("b", value), class_=f"figure {name}", title=tip)
