"""Marginals, assignments and result files, which `exact` and `solve` both offer."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from engine.bounds.interval import round_outwards
from engine.bounds.side import Side
from engine.errors import InputError
from engine.formats.competition import format_map, format_mar, format_pr
from engine.formats.disk import write_atomic
from engine.model.model import Floats, Model
from engine.model.tasks import MAXIMISING, Assignment, named_assignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--marginals", action="store_true", help="print each variable's marginal")
    parser.add_argument("--pr", type=Path, metavar="FILE", help="write log10 Z as a .PR file")
    parser.add_argument("--mar", type=Path, metavar="FILE", help="write marginals as a .MAR file")
    parser.add_argument(
        "--map", type=Path, metavar="FILE", help="write the assignment as a .MAP or .MMAP file"
    )


def check_fit(arguments: argparse.Namespace, task: str) -> None:
    """Refuse, before any work, to ask for what the task does not find."""
    if task not in MAXIMISING and arguments.map is not None:
        raise InputError("--map writes an assignment, so it needs --task MAP or --task MMAP.")
    for option in ("marginals", "pr", "mar") if task in MAXIMISING else ():
        if getattr(arguments, option):
            raise InputError(f"--{option} needs a sum over all variables, and the task is {task}.")


def assignment_fields(model: Model, assignment: Assignment | None) -> dict[str, Any]:
    named = None if assignment is None else named_assignment(model, assignment)
    return {"assignment": assignment, "named_assignment": named}


def assignment_lines(model: Model, assignment: Assignment | None) -> list[str]:
    """`name=state` to a line, as an evidence file has them."""
    if assignment is None:
        return []
    states = ((v, state) for v, state in enumerate(assignment) if state is not None)
    return ["Assignment:", *(f"{model.names[v]}={model.state_name(v, s)}" for v, s in states)]


def marginal_fields(model: Model, marginals: Sequence[Floats] | None) -> dict[str, Any]:
    return {
        "marginals": marginals and [p.tolist() for p in marginals],
        "names": model.names,
        "states": [model.states(v) for v in range(len(model.domains))],
    }


def marginal_lines(
    model: Model, marginals: Sequence[Floats] | None, bounds: Sequence[Floats] | None = None
) -> list[str]:
    def text(v: int, state: int, p: float) -> str:
        within = f" [{', '.join(probability_bounds(bounds[v][state]))}]" if bounds else ""
        return f"{model.state_name(v, state)}={p:.6g}{within}"

    return [
        f"{model.names[v]}: " + "  ".join(text(v, state, p) for state, p in enumerate(marginal))
        for v, marginal in enumerate(marginals or ())
    ]


def probability_bounds(ends: Floats) -> list[str]:
    """Six digits, rounded outwards."""
    sides = zip(ends.tolist(), (Side.LOWER, Side.UPPER), strict=True)
    return [f"{float(round_outwards(end, side, 6)):g}" for end, side in sides]


def writers(
    arguments: argparse.Namespace,
    ln_z: float | None,
    marginals: Sequence[Floats] | None,
    assignment: Assignment | None,
    no_ln_z: str = "",
    no_marginals: str = "Z = 0, so there are no marginals",
    no_assignment: str = "Z = 0, so no assignment has any weight",
) -> list[Callable[[], None]]:
    """A function to write each result file that was asked for. With no answer, it says why."""
    files = (
        (arguments.pr, format_pr, ln_z, no_ln_z),
        (arguments.mar, format_mar, marginals, no_marginals),
        (
            arguments.map,
            partial(format_map, task=str(arguments.task).upper()),
            assignment,
            no_assignment,
        ),
    )
    return [partial(_write, *file) for file in files if file[0] is not None]


def _write(path: Path, text_of: Callable[[Any], str], answer: object, lack: str) -> None:
    if answer is None:
        old = " The file there is not from this run." * path.is_file()
        raise InputError(f"Cannot write {path}: {lack}.{old}")
    write_atomic(path, text_of(answer))
