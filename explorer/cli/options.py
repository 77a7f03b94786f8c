"""Arguments that several commands share."""

import argparse
from pathlib import Path

from engine.formats.files import File
from engine.formats.order import parse_order
from engine.sizes import DEFAULT_MEMORY, format_size
from engine.structure.orders import ORDERS


def add_model(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """Adds `model`, and `evidence` in the form that `load_files` takes."""
    parser.add_argument(
        "model", type=Path, metavar="MODEL", nargs="?" if optional else None, help="a UAI file"
    )
    evidence = parser.add_mutually_exclusive_group()
    evidence.add_argument(
        "--evidence", type=Path, default=True, metavar="FILE", help="default: MODEL.evid, if any"
    )
    evidence.add_argument(
        "--no-evidence", dest="evidence", action="store_false", help="ignore MODEL.evid"
    )


def add_elimination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--order",
        default="cheapest",
        metavar="NAME|FILE",
        help=f"{', '.join(ORDERS)}, or an order file (default: %(default)s)",
    )
    parser.add_argument(
        "--memory",
        default=format_size(DEFAULT_MEMORY),
        metavar="SIZE",
        help="the most that tables may take (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def order_choice(text: str) -> str | tuple[int, ...]:
    """A name as it is, and a file's variables. A name that is neither is refused where it is used."""
    if text in ORDERS or not Path(text).exists():
        return text
    file = File.read(text)
    return parse_order(file.text, file.name)
