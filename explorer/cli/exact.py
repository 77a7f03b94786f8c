"""Compute ln Z, marginals, MAP or marginal MAP by exact bucket elimination."""

import argparse
import math
from functools import partial
from typing import Any

from engine.assignments.feasible import explain_zero
from engine.bounds.exact import exact
from engine.model.tasks import value_name
from engine.run.settings import Settings
from engine.sizes import DEFAULT_MEMORY, format_size
from explorer.cli import answers, options
from explorer.cli.output import ProgressLine, report, write_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_settings(
        parser, ("task", "query", "order", "memory"), memory=format_size(DEFAULT_MEMORY)
    )
    options.add_plugins(parser)
    answers.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    options.load_plugins(arguments)
    asked, loaded = options.given_task(arguments, options.load(arguments))
    given = options.given_settings(arguments, loaded.model)
    settings = Settings(**given | asked)
    answers.check_fit(arguments, settings.task)
    options.check_outputs(arguments, arguments.pr, arguments.mar, arguments.map)
    model = loaded.model
    with ProgressLine() as progress:
        progress.show("Eliminating. The very first start compiles for up to a minute.")
        result = exact(model, settings.order, settings.memory_limit, **asked)
    fields: dict[str, Any] = {
        "value" if settings.maximises else "ln_z": result.value,
        "width": result.order.width,
        "memory": result.memory,
    }
    lines = [
        f"{value_name(settings.task)} = {result.value:.15g}",
        f"Width {result.order.width}, {format_size(result.memory)} of tables.",
    ]
    if result.ln_z == -math.inf:
        fields["why_zero"] = explain_zero(model)
        lines.append(f"Z = 0. {fields['why_zero']}")
    if settings.maximises:
        fields |= {"task": settings.task, **answers.assignment_fields(model, result.assignment)}
        lines += answers.assignment_lines(model, result.assignment)
    if arguments.marginals or (settings.task == "MAR" and arguments.mar is None):
        fields |= answers.marginal_fields(model, result.marginals)
        lines += answers.marginal_lines(model, result.marginals)
    write_each(
        *answers.writers(arguments, result.ln_z, result.marginals, result.assignment),
        partial(report, loaded, arguments.json, fields, lines),
    )
