"""The table behind a candidate's score."""

from engine.insight.inspector import Reading
from engine.insight.scores import Joint, Merger
from engine.model.model import Floats
from engine.run.steps import Candidate
from engine.strategies.mi import mutual_information
from explorer.render.formatting import amount, at_weight_one, move_text, scope_label, scope_text
from explorer.render.html import Html, join, tag
from explorer.session.frame import Frame
from explorer.views.debugger.state_tables import grid, label_row, number_row, state_labels

_MOST_STATES = 24


def score_html(frame: Frame, reading: Reading) -> Html | None:
    if not reading.score or reading.question.score is None:
        return None
    name = tag("b", move_text(frame, Candidate(reading.question.score[1], 0.0)))
    bound = "smoothed " * frame.run.settings.maximises + f"{reading.score_side} bound"
    if isinstance(reading.score, Merger):
        about = (
            f": the {bound}'s messages of the two regions, apart and as one. "
            "Merging them removes the difference."
        )
        return join([tag("p", name, about), _merger(frame, reading.score)])
    about = (
        f": the {bound}'s joint belief{at_weight_one(frame)} in the bucket's "
        "variable and each that this move ties to it. "
        "MI = Σ p(x, y) · ln(p(x, y) / (p(x) · p(y)))."
    )
    tables = (table for joint in reading.score for table in _joint(frame, joint))
    return join([tag("p", name, about), tag("div", *tables, class_="beside scroll joints")])


def _merger(frame: Frame, merger: Merger) -> Html:
    labels = state_labels(frame, merger.scope, len(merger.joint))
    pairs = zip(merger.apart.tolist(), merger.joint.tolist(), strict=True)
    table = grid(
        label_row(scope_label(frame, merger.scope), labels),
        number_row("apart", merger.apart, "apart"),
        number_row("as one", merger.joint, "joint"),
        number_row("difference Δ", (apart - joint for apart, joint in pairs), "total"),
    )
    return tag("div", table, class_="scroll")


def _joint(frame: Frame, joint: Joint) -> list[Html]:
    source = f"From {scope_text(frame, joint.region.scope, 5)}"
    tables = [_pair_table(frame, joint, source, joint.belief, joint.information, "estimated")]
    if (true := frame.run.joints.get(joint.scope)) is not None:
        tables.append(_pair_table(frame, joint, "Exact", true, mutual_information(true), "true"))
    return tables


def _pair_table(
    frame: Frame, joint: Joint, title: str, table: Floats, information: float, style: str
) -> Html:
    rows, columns = (
        [f"{frame.names[v]} = {state}" for state in state_labels(frame, [v], _MOST_STATES)]
        for v in joint.scope
    )
    lines = (number_row(row, table[x, :_MOST_STATES]) for x, row in enumerate(rows))
    caption = tag("p", f"{title}: MI ", tag("b", amount(information)), " nats")
    return tag("div", caption, grid(label_row("", columns), *lines), class_=style)
