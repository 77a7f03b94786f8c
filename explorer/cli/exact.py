"""Compute ln Z by exact bucket elimination."""

import argparse
import math
from pathlib import Path
from typing import Any

from engine.bounds.exact import Exact, exact
from engine.errors import InputError
from engine.formats.disk import PathLike, write_together
from engine.formats.results import format_mar, format_pr
from engine.model.model import Floats, Model
from engine.sizes import format_size, parse_size
from explorer.cli import options
from explorer.cli.output import Progress, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_elimination(parser)
    parser.add_argument("--marginals", action="store_true", help="also each variable's marginal")
    parser.add_argument("--pr", type=Path, metavar="FILE", help="write log10 Z as a .PR file")
    parser.add_argument("--mar", type=Path, metavar="FILE", help="write marginals as a .MAR file")


def run(arguments: argparse.Namespace) -> None:
    order, memory = options.order_choice(arguments.order), parse_size(arguments.memory)
    loaded = options.load(arguments)
    options.check_outputs(arguments, loaded, arguments.pr, arguments.mar)
    model = loaded.model
    with Progress() as progress:
        progress.show("Eliminating. The very first start compiles for some seconds.")
        result = exact(model, order, memory, arguments.marginals or arguments.mar is not None)
    _write_results(result, arguments.pr, arguments.mar)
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
        fields["names"] = model.names
        fields["states"] = [model.states(v) for v in range(len(model.domains))]
        lines += [_describe(model, v, p) for v, p in enumerate(result.marginals or ())]
    report(loaded, arguments.json, fields, lines)


def _describe(model: Model, variable: int, marginal: Floats) -> str:
    states = (f"{model.state_name(variable, state)}={p:.6g}" for state, p in enumerate(marginal))
    return f"{model.names[variable]}: {'  '.join(states)}"


def _write_results(result: Exact, pr: Path | None, mar: Path | None) -> None:
    contents: dict[PathLike, str] = {}
    if pr is not None:
        contents[pr] = format_pr(result.ln_z)
    if mar is not None:
        if result.marginals is None:
            raise InputError(f"Cannot write {mar}: Z = 0, so there are no marginals.")
        contents[mar] = format_mar(result.marginals)
    write_together(contents)
