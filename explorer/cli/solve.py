"""Bound ln Z from below and above."""

import argparse
from dataclasses import asdict, fields

from engine.bounds.side import Side
from engine.bounds.tighteners import TIGHTENERS
from engine.formats.files import load_files
from engine.run.settings import SIDES, Settings
from engine.run.solve import solve
from engine.run.steps import Step
from engine.sizes import format_size, parse_size
from engine.strategies.registry import STRATEGIES
from explorer.cli import options
from explorer.cli.output import Progress, format_bound, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_elimination(parser)
    default = Settings()
    parser.add_argument(
        "--ibound",
        type=int,
        metavar="N",
        help=f"a region holds at most N + 1 variables (default: {default.ibound})",
    )
    parser.add_argument("--time", type=float, metavar="SECONDS", help="stop with the best so far")
    for name, choices in {
        "strategy": STRATEGIES,
        "tightener": TIGHTENERS,
        "side": SIDES,
        "beliefs": list(Side),
    }.items():
        described = f"{', '.join(choices)} (default: {getattr(default, name)})"
        parser.add_argument(f"--{name}", metavar="NAME", help=described)
    for name, letter, when in (
        ("initial", "T", "before the first move"),
        ("move", "U", "after each move"),
        ("final", "V", "after the last move"),
    ):
        described = f"rounds {when} (default: until they converge)"
        parser.add_argument(f"--{name}-rounds", type=int, metavar=letter, help=described)
    parser.add_argument("--seed", type=int, metavar="N", help="for random choices (default: 0)")


def run(arguments: argparse.Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    given |= {
        "order": options.order_choice(arguments.order),
        "memory": parse_size(arguments.memory),
    }
    settings = {name: value for name, value in given.items() if value is not None}
    loaded = load_files(arguments.model, arguments.evidence)
    with Progress() as progress:

        def show(step: Step) -> None:
            if progress.due:
                progress.show(f"{_interval(step.best_lower, step.best_upper)}, round {step.rounds}")

        progress.show("Starting. The very first start compiles for some seconds.")
        result = solve(loaded.model, show, **settings)
    lines = [
        _interval(result.lower, result.upper),
        f"{result.moves:,} moves and {result.rounds:,} rounds in {result.seconds:.2f} s"
        + (", stopped by the time limit." if result.timed_out else "."),
        f"Regions of up to {result.max_region_variables} variables (width {result.width}), "
        f"{result.table_entries:,} table entries, {format_size(result.memory)}.",
    ]
    report(loaded, arguments.json, asdict(result), lines)


def _interval(lower: float, upper: float) -> str:
    return f"{format_bound(lower, Side.LOWER)} <= ln Z <= {format_bound(upper, Side.UPPER)}"
