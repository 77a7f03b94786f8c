"""A comparison in words and numbers: its model, its progress, and a row for each run."""

from dataclasses import fields

from engine.bounds.interval import bound_text, gap_text
from engine.bounds.side import Side
from engine.model.tasks import value_name
from engine.run.settings import Settings
from engine.sizes import format_size
from explorer.pages.compare.compute import gap_of
from explorer.pages.compare.state import LETTERS, ComparisonState, Variant, VariantResult
from explorer.render.formatting import counted, number
from explorer.render.html import Html, join, tag
from explorer.views.readout import evidence_html, query_html
from explorer.widgets.glossary import term
from explorer.widgets.markup import button

_ALWAYS = ("strategy", "ibound", "tightener", "order")
# These change what the bounds are, so they come before the end of a cell that is cut short.
_FIRST = ("beam_width", "block_entries", "simplify", "clamp", "side")
_ROUNDS = {"initial_rounds": "T", "move_rounds": "U", "final_rounds": "V"}


def badge(rank: int) -> Html:
    """A run's letter, on its colour."""
    colour = f"background: var(--run_{LETTERS[rank].lower()})"
    return tag("span", LETTERS[rank], class_="badge", style=colour)


def subject_html(state: ComparisonState) -> Html:
    if (subject := state.subject) is None:
        return Html()
    about = f" · {counted(len(subject.model.domains), 'variable')}"
    settings = state.comparison.settings if state.comparison else Settings()
    exact, why = "computing…" if state.busy else "not computed", None
    if (solved := state.solved) is not None:
        exact = "not computed" if solved.exact is None else number(solved.exact)
        why = solved.no_exact
    return tag(
        "div",
        tag(
            "span",
            tag("b", subject.title),
            about,
            evidence_html(subject.model),
            query_html(settings, subject.model),
            class_="about",
            title=subject.title,
        ),
        tag(
            "span",
            term("exact", "exact value"),
            f" {value_name(settings.task)} ",
            tag("b", exact, title=why),
            class_="figure",
        ),
        class_="readout",
    )


def progress_html(state: ComparisonState) -> Html:
    if (busy := state.busy) is None:
        if state.complete or state.comparison is None:
            return Html()
        return join([tag("span", "Stopped early.", class_="muted"), button("Resume", "resume")])
    text = busy.text
    if busy.rank is not None:
        run = state.outcomes[busy.rank].run
        text = f"{LETTERS[busy.rank]} {text or f'at step {run.last if run else 0:,}'}"
    return join(
        [
            tag("span", f"Computing {text}", class_="muted computing", role="status"),
            tag("progress", value=f"{busy.done:.3f}"),
        ]
    )


def table_html(state: ComparisonState) -> Html:
    described = [describe(outcome.variant) for outcome in state.outcomes]
    shared = set.intersection(*map(set, described)) if described else set()
    gaps = [gap_of(o.run.trace[-1]) for o in state.outcomes if o.run and o.finished]
    head = tag(
        "tr",
        tag("th", "run", class_="name"),
        tag(
            "th",
            "settings",
            tag("span", " (differences in bold)", class_="shared"),
            class_="settings",
        ),
        tag("th", "▲ ", term("lower", "lower bound")),
        tag("th", "▼ ", term("upper", "upper bound")),
        tag("th", term("gap")),
        tag("th", term("rounds")),
        tag("th", "CPU s", title="Seconds of CPU time in the engine, without loading its code"),
        tag("th", term("memory")),
        tag("th"),
    )
    rows = (
        tag(
            "tr",
            tag("td", badge(rank), outcome.variant.name, class_="name"),
            _settings(words, shared),
            _numbers(outcome, min(gaps) if len(set(gaps)) > 1 else None),
            tag(
                "td",
                button("Edit", "edit", rank),
                button("Remove", "remove", rank, enabled=len(described) > 2),
                class_="actions",
            ),
        )
        for rank, (outcome, words) in enumerate(zip(state.outcomes, described, strict=True))
    )
    return tag("table", tag("thead", head), tag("tbody", *rows), class_="variants")


def _settings(words: list[str], shared: set[str]) -> Html:
    """What differs comes first. A narrow window shows only that."""
    own, common = ([word for word in words if (word in shared) is each] for each in (False, True))
    rest = tag("span", " · " * bool(own) + " · ".join(common), class_="shared")
    return tag(
        "td", tag("b", " · ".join(own)), rest, class_="settings", title=" · ".join(own + common)
    )


def _numbers(outcome: VariantResult, least_gap: float | None) -> Html:
    if outcome.error is not None:
        return tag("td", outcome.error, colspan=6, class_="problem")
    if outcome.run is None:
        return tag("td", "not run yet", colspan=6, class_="muted")
    step = outcome.run.trace[-1]
    best = outcome.finished and gap_of(step) == least_gap
    cells = {
        "lower": bound_text(step.best_lower, Side.LOWER),
        "upper": bound_text(step.best_upper, Side.UPPER),
        "gap": gap_text(step.best_lower, step.best_upper),
        "rounds": f"{step.rounds:,}" + "+" * (not outcome.finished),
        "seconds": f"{outcome.seconds[-1]:.3f}",
        "memory": format_size(step.memory),
    }
    return join(
        tag("td", text, class_="gap best", title="The smallest gap")
        if best and name == "gap"
        else tag("td", text, class_=name)
        for name, text in cells.items()
    )


def describe(variant: Variant) -> list[str]:
    """The main settings, and any other that is not at its default."""
    settings = variant.settings
    own = variant.own_order is not None or not isinstance(settings.order, str)
    words = [
        settings.strategy,
        "no i-bound" if settings.ibound is None else f"i-bound {settings.ibound}",
        settings.tightener,
        f"{'own' if own else settings.order} order",
    ]
    changed = {
        field.name: setting_text(field.name, value)
        for field in fields(Settings)
        if field.name not in (*_ALWAYS, *_ROUNDS)
        and (value := getattr(settings, field.name)) != field.default
    }
    words += [changed.pop(name) for name in _FIRST if name in changed]
    for name, letter in _ROUNDS.items():
        rounds = getattr(settings, name)
        words.append(f"{letter} {'auto' if rounds is None else rounds}")
    return [*words, *changed.values()]


def setting_text(name: str, value: object) -> str:
    label = name.replace("_", " ")
    if name == "memory" and isinstance(value, int):
        value = format_size(value)
    return f"own {label}" if isinstance(value, tuple) else f"{label} {value}"
