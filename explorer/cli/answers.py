"""Marginals and result files, which `exact` and `solve` both offer."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.disk import PathLike, write_together
from engine.formats.results import format_mar, format_pr
from engine.model.model import Floats, Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--marginals", action="store_true", help="also each variable's marginal")
    parser.add_argument("--pr", type=Path, metavar="FILE", help="write log10 Z as a .PR file")
    parser.add_argument("--mar", type=Path, metavar="FILE", help="write marginals as a .MAR file")


def marginal_fields(model: Model, marginals: Sequence[Floats] | None) -> dict[str, Any]:
    return {
        "marginals": marginals and [p.tolist() for p in marginals],
        "names": model.names,
        "states": [model.states(v) for v in range(len(model.domains))],
    }


def marginal_lines(model: Model, marginals: Sequence[Floats] | None) -> list[str]:
    return [
        f"{model.names[v]}: "
        + "  ".join(f"{model.state_name(v, state)}={p:.6g}" for state, p in enumerate(marginal))
        for v, marginal in enumerate(marginals or ())
    ]


def write(
    arguments: argparse.Namespace,
    ln_z: float,
    marginals: Sequence[Floats] | None,
    lack: str = "Z = 0",
) -> None:
    """`lack` is the reason, if `marginals` is None."""
    contents: dict[PathLike, str] = {}
    if arguments.pr is not None:
        contents[arguments.pr] = format_pr(ln_z)
    if arguments.mar is not None:
        if marginals is None:
            raise InputError(f"Cannot write {arguments.mar}: {lack}, so there are no marginals.")
        contents[arguments.mar] = format_mar(marginals)
    write_together(contents)
