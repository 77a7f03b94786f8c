"""Draw samples from a model, exact or weighted, and write them as CSV."""

import argparse
from pathlib import Path

from engine.arguments import whole_number
from engine.formats.disk import write_atomic
from engine.sizes import DEFAULT_MEMORY, format_size
from engine.solving.samples import sample
from explorer.cli import options
from explorer.cli.output import ProgressLine, report
from explorer.export.samples import check_csv_size, samples_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("-n", "--count", required=True, type=int, metavar="N", help="how many")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FILE.csv",
        help="a column for each variable, and then log_weight",
    )
    options.add_settings(
        parser,
        ("seed", "ibound", "order", "memory", "beam_width"),
        ibound="by the model's size",
        memory=format_size(DEFAULT_MEMORY),
        beam_width="smaller the more samples there are",
    )
    options.add_plugins(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    options.load_plugins(arguments)
    loaded = options.load(arguments)
    given = options.given_settings(arguments, loaded.model)
    options.check_outputs(arguments, arguments.output)
    check_csv_size(loaded.model, count := whole_number("The number of samples", arguments.count, 1))
    with ProgressLine() as progress:
        progress.show("Sampling. The very first start compiles for up to a minute.")
        drawn = sample(loaded.model, count, **given)
    write_atomic(arguments.output, samples_csv(drawn))
    fields = {"samples": count, "exact": drawn.exact, "effective_size": drawn.effective_size}
    kind = "exact" if drawn.exact else "weighted"
    lines = [
        f"Wrote {count:,} {kind} sample(s) to {arguments.output}.",
        f"Effective sample size: {drawn.effective_size:,.1f}.",
        *["Weigh each by exp(log_weight) in every mean."] * (not drawn.exact),
    ]
    report(loaded, arguments.json, fields, lines)
