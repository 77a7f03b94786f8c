"""The `bucketscope` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from engine.errors import InputError
from explorer.cli import exact, export, generate, launch, sample, site, solve, study, table

COMMANDS = {
    "serve": launch,
    "solve": solve,
    "exact": exact,
    "sample": sample,
    "generate": generate,
    "export": export,
    "site": site,
    "study": study,
    "table": table,
}
REFUSED = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="bucketscope",
        description="Bound a graphical model's ln Z, or step through how it is done.",
    )
    parser.add_argument("--version", action="version", version=version("bucketscope"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except InputError as error:
        print(f"bucketscope: {error}", file=sys.stderr)
        return REFUSED
    except MemoryError:
        print("bucketscope: The machine ran out of memory. Lower --memory.", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
