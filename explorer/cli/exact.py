"""Compute ln Z by exact bucket elimination."""

import argparse
import math
from typing import Any

from engine.bounds.exact import exact
from engine.search.feasible import explain_zero
from engine.sizes import format_size, parse_size
from explorer.cli import answers, options
from explorer.cli.output import Progress, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_elimination(parser)
    answers.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    order, memory = options.order_choice(arguments.order), parse_size(arguments.memory)
    loaded = options.load(arguments)
    options.check_outputs(arguments, loaded, arguments.pr, arguments.mar)
    model = loaded.model
    with Progress() as progress:
        progress.show("Eliminating. The very first start compiles for some seconds.")
        result = exact(model, order, memory, arguments.marginals or arguments.mar is not None)
    answers.write(arguments, result.ln_z, result.marginals)
    fields: dict[str, Any] = {
        "ln_z": result.ln_z,
        "width": result.order.width,
        "memory": result.memory,
    }
    lines = [
        f"ln Z = {result.ln_z:.15g}",
        f"Width {result.order.width}, {format_size(result.memory)} of tables.",
    ]
    if result.ln_z == -math.inf:
        fields["why_zero"] = explain_zero(model)
        lines.append(f"Z = 0. {fields['why_zero']}")
    if arguments.marginals:
        fields |= answers.marginal_fields(model, result.marginals)
        lines += answers.marginal_lines(model, result.marginals)
    report(loaded, arguments.json, fields, lines)
