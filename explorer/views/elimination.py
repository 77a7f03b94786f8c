"""What stands above the views, and for the algorithm, in plain variable elimination."""

from engine.run.steps import Kind
from explorer.render.card import CardText
from explorer.render.formatting import counted, number, scope_text
from explorer.render.html import Html, classes, tag
from explorer.session.frame import Frame


def elimination_readout(frame: Frame) -> Html:
    """ln Z is not known before the last bucket."""
    run, step = frame.run, frame.step
    about = f" · variable elimination · {run.trace.order.name} order, width {run.trace.order.width}"
    value = tag("b", number(step.upper) if step.lower == step.upper else "?")
    return tag(
        "div",
        tag("span", tag("b", run.subject.title), about, class_="about"),
        tag("span", "ln Z = ", value, class_="interval"),
        tag("span", "table entries ", tag("b", f"{step.entries:,}"), class_="figure"),
        class_="readout",
    )


def elimination_sentence(frame: Frame) -> str:
    step, graph = frame.step, frame.graph
    if step.kind is Kind.START:
        buckets = counted(len(graph.order), "bucket")
        return f"Each factor waits in the bucket of its first variable, in {buckets}."
    if step.kind is Kind.END or step.bucket is None:
        return f"Every variable is eliminated, and ln Z = {number(step.upper)}."
    (region,), name = graph.bucket(step.bucket), frame.names[step.bucket]
    made = (
        f"Bucket {name} multiplies its tables into one over {scope_text(frame, region.scope)}, "
        f"and sums {name} out."
    )
    if region.parent is not None:
        message, receiver = scope_text(frame, region.scope[1:]), frame.names[region.scope[1]]
        return f"{made} The message over {message} goes to bucket {receiver}."
    if step.lower == step.upper:
        return f"{made} No variable is left, and ln Z = {number(step.upper)}."
    return f"{made} What is left is a number, and a factor of Z."


def elimination_pseudocode(frame: Frame) -> CardText:
    x = "x" if frame.current is None else frame.names[frame.current]
    lines = (
        (0, Kind.START, "put each factor in the bucket of its first variable"),
        (0, None, "for each bucket, in elimination order:"),
        (1, Kind.SETTLE, f"multiply the tables in bucket {x}"),
        (1, Kind.SETTLE, f"sum {x} out of the product"),
        (1, Kind.SETTLE, "send the result to its first variable's bucket"),
        (0, Kind.END, "return the product of the numbers that are left"),
    )
    items = (
        tag(
            "li",
            text,
            class_=classes(lit=kind is frame.step.kind),
            style=f"padding-left: {0.4 + 1.2 * n}em",
        )
        for n, kind, text in lines
    )
    return CardText("Algorithm", body=[tag("ol", *items)])
