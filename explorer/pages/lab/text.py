"""The Lab's HTML: its list of studies, what one of them compares, and its buttons and progress."""

import re
from collections.abc import Mapping
from pathlib import Path

from engine.studies.build import PAIR
from engine.studies.study import Study
from explorer.pages.compare.state import Variant
from explorer.pages.compare.table import describe
from explorer.pages.lab.state import Experiment
from explorer.render.formatting import counted
from explorer.render.html import Html, join, tag
from explorer.widgets.glossary import term
from explorer.widgets.markup import button

STYLE = Path(__file__).with_name("lab.css").read_text(encoding="utf-8")


def entries_html(studies: Mapping[str, Study], chosen: str) -> Html:
    entries = (
        button(
            join(
                [tag("b", "your own pair" if name == PAIR else name), tag("span", study.question)]
            ),
            "choose",
            name,
            pressed=name == chosen,
            title=study.question,
            data_into_view="" if name == chosen else None,
        )
        for name, study in studies.items()
    )
    return tag("div", *entries, class_="studies", role="group", aria_label="Studies")


def question_html(study: Study) -> Html:
    sides = [str(side) for side in study.first.sides if side in study.second.sides]
    bounds = f"{sides[0]} bound is" if len(sides) == 1 else "two bounds together are"
    about = tag(
        "p",
        f"{study.describe_models()} ",
        _runs_html(study),
        " The advantage is by how many ",
        term("nats", "nat"),
        f" the first run's {bounds} tighter.",
    )
    return tag("div", tag("h1", study.question), about, class_="question")


def _runs_html(study: Study) -> Html:
    first, second = (describe(Variant("", each)) for each in (study.first, study.second))
    if first == second:
        return join(["Both runs have the same settings."])
    own = [
        ", ".join(word for word in words if word not in other) or "the default"
        for words, other in ((first, second), (second, first))
    ]
    parts = ["The first run has ", tag("b", own[0]), ", and the second ", tag("b", own[1]), "."]
    if re.search(r"\b[TUV] ", " ".join(own)):
        parts += [" ", term("T, U, V"), " count the rounds before the moves, after each, and last."]
    return join(parts)


def _progress_html(experiment: Experiment) -> Html:
    done, models = len(experiment.outcomes), experiment.study.models
    text, bar = f"{done:,} of {counted(models, 'model')}", Html()
    if experiment.running:
        text += "" if done else ". A first start takes up to a minute"
        bar = tag("progress", value=done, max=models)
    elif not done:
        text = "Press Run to start."
    else:
        text = f"{'Finished' if experiment.complete else 'Stopped at'} {text}"
    status = tag("span", text, class_="muted computing", role="status")
    return tag("div", status, bar, class_="controls progress")


def controls_html(experiment: Experiment) -> Html:
    if experiment.running:
        rest = button("Cancel", "cancel")
    else:
        stopped = experiment.outcomes and not experiment.complete
        rest = button("Resume", "resume") if stopped else Html()
    pair = button("Choose the pair", "edit") if experiment.study.name == PAIR else ""
    run = button("Run", "run", class_="main")
    return tag("div", run, pair, rest, _progress_html(experiment), class_="controls")
