"""Turn a saved run into an offline page, a figure, a table or a Python program."""

import argparse
import gc
from dataclasses import replace
from pathlib import Path

from engine.collector import collector_paused
from engine.formats.disk import write_atomic
from engine.runfile.files import load_runs
from explorer.cli.output import check_targets, print_lines
from explorer.export.forks import most_forks
from explorer.export.outputs import FigureOptions, exporter

# An export replays only tiny runs, so it needs no limit on the memory of a replay.
ANY_MEMORY = 10**14


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="RUN", help="a file from solve --save or the app"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FILE",
        help=".html replays the runs, .svg, .pdf or .png is a figure, .csv the steps, .py code",
    )
    parser.add_argument(
        "--run",
        dest="only",
        metavar="NAME",
        action="append",
        help="one of the file's runs; may be repeated (default: all; for a view, the first)",
    )
    parser.add_argument(
        "--figure",
        metavar="NAME",
        help="runs for the bounds of all the runs, or a view: model, model-window, join-graph, "
        "join-graph-window, scopes, candidates or bounds (default)",
    )
    parser.add_argument(
        "--step",
        type=int,
        metavar="N",
        help="the step to draw; -1 is the last (default: -1 for bounds, else an early choice)",
    )
    parser.add_argument(
        "--against",
        metavar="AXIS",
        help="for the figure runs: rounds (default), steps, seconds or memory",
    )
    parser.add_argument("--dark", action="store_true", help="draw the figure in the dark theme")


@collector_paused()
def run(arguments: argparse.Namespace) -> None:
    options = FigureOptions(arguments.figure, arguments.step, arguments.dark, arguments.against)
    export = exporter(arguments.output.suffix.lower(), options, most_forks())
    check_targets([arguments.output], [arguments.file])
    runs = load_runs(arguments.file, ANY_MEMORY)
    if arguments.only:
        runs = replace(runs, traces={name: runs.only(name).traces[name] for name in arguments.only})
    write_atomic(arguments.output, export(runs))
    print_lines(f"Wrote {arguments.output}.")
    # The process ends here, and need not look for cycles first.
    gc.freeze()
