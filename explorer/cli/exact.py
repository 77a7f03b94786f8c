"""Compute ln Z by exact bucket elimination."""

import argparse
import math
from typing import Any

from engine.bounds.exact import exact
from engine.formats.files import load_files
from engine.sizes import format_size, parse_size
from explorer.cli import options
from explorer.cli.output import Progress, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_elimination(parser)
    parser.add_argument("--marginals", action="store_true", help="also each variable's marginal")


def run(arguments: argparse.Namespace) -> None:
    order, memory = options.order_choice(arguments.order), parse_size(arguments.memory)
    loaded = load_files(arguments.model, arguments.evidence)
    with Progress() as progress:
        progress.show("Eliminating. The very first start compiles for some seconds.")
        result = exact(loaded.model, order, memory, arguments.marginals)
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
        lines.append("Z = 0: every assignment that agrees with the evidence meets a zero.")
    if arguments.marginals:
        fields["marginals"] = result.marginals and [p.tolist() for p in result.marginals]
    for name, marginal in zip(loaded.model.names, result.marginals or (), strict=False):
        lines.append(f"{name}: {' '.join(f'{p:.6g}' for p in marginal)}")
    report(loaded, arguments.json, fields, lines)
