"""DIMACS CNF. Z is the number of satisfying assignments, or their total weight."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NoReturn

import numpy as np

from engine.errors import InputError
from engine.formats.entries import read_entries
from engine.model.limits import check_count
from engine.model.model import Factor, Floats, Model

# A longer clause is cut into parts, since its table would double with each literal.
MAX_LITERALS = 8

_HEADER = re.compile(r"^[ \t]*p[ \t]+cnf[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*$", re.M | re.I)
_COMMENT = re.compile(r"^[ \t]*c.*", re.M | re.I)
_WEIGHT = re.compile(r"^[ \t]*c[ \t]+p[ \t]+weight[ \t]+(\S*)[ \t]*(\S*)", re.M | re.I)
_PROJECTION = re.compile(r"^[ \t]*c[ \t]+(p[ \t]+show|ind)[ \t]+\d", re.M | re.I)
_OTHER_WEIGHTS = re.compile(r"^[ \t]*c[ \t]+(w|weights?)[ \t]+-?[\d.]+[ \t]+[\d.]", re.M | re.I)
# SATLIB's files end in a percent sign and a stray 0.
_END = re.compile(r"^[ \t]*%", re.M)
_NO_LITERAL = re.compile(r"(?<!\S)(?!(-?[1-9][0-9]{0,8}|0)(?!\S))\S+")
_LITERAL = re.compile(r"-?[1-9][0-9]{0,8}")
_TERMINATOR = re.compile(r"(?<!\S)0(?!\S) ?")
_OTHER_LINES = {
    "w": ". Cachet's weights are not read: write them as 'c p weight LITERAL WEIGHT 0'",
    "x": ". XOR clauses are not read",
    **dict.fromkeys("ae", ". Quantifiers are not read"),
}


def parse_cnf(text: str, source: str = "The formula") -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. Variable k is `vk`, and its state 1 is true."""
    from pysat.formula import CNF

    text = _END.split(text.replace("\r\n", "\n").replace("\r", "\n"), maxsplit=1)[0]
    if not (header := _HEADER.search(lines := _COMMENT.sub("", text))):
        raise InputError(f"{source} lacks the line 'p cnf VARIABLES CLAUSES' of DIMACS CNF.")
    count, declared = int(header[1]), int(header[2])
    check_count(count, "variables", f"{source}: the header")
    check_count(declared, "factors", f"{source}: the header")
    body = lines[: header.start()] + lines[header.end() :]
    if bad := _NO_LITERAL.search(body):
        hint = _OTHER_LINES.get(bad[0].rstrip("-0123456789"), "")
        _refuse(source, bad, f"expected a literal or 0, but found {bad[0][:30]!r}{hint}")
    # DIMACS lets clauses share lines and span them. python-sat wants one to a line.
    one_to_a_line, found = _TERMINATOR.subn("0\n", " ".join(body.split()))
    check_count(found, "factors", source)
    if one_to_a_line[-1:] not in ("", "\n"):
        raise InputError(f"{source}: the file ends early: its last clause lacks the closing 0.")
    if found < declared:
        raise InputError(
            f"{source}: the file ends early: it has {found:,} of {declared:,} clauses."
        )
    formula = CNF(from_string=one_to_a_line)
    if formula.nv > count:
        raise InputError(f"{source} uses variable {formula.nv:,}, but its header has {count:,}.")
    weights = list(_weights(text, count, source))
    factors, added = _clause_factors(formula.clauses, count, source)
    names = (*(f"v{k + 1}" for k in range(count)), *(f"part{k + 1}" for k in range(added)))
    states = (("false", "true"),) * len(names)
    model = Model((2,) * len(names), (*factors, *weights), names, state_names=states)
    notes = {
        f"its header declares {declared:,} clauses. All {found:,} are used": found > declared,
        f"{added:,} added variable(s) stand for parts of long clauses. Z is unchanged": added,
        "its projection is ignored, so Z counts assignments to all variables": (
            _PROJECTION.search(text)
        ),
        "a comment seems to hold weights, but only 'c p weight LITERAL WEIGHT 0' is read": (
            _OTHER_WEIGHTS.search(text)
        ),
    }
    return model, [f"{source}: {note}." for note, applies in notes.items() if applies]


def _clause_factors(
    clauses: Sequence[Sequence[int]], count: int, source: str
) -> tuple[list[Factor], int]:
    """The factors, and how many variables were added. Each equals the OR of a part of a clause."""
    factors, last, entries = [], count, 0

    def add(literals: Sequence[int], table: Floats) -> None:
        nonlocal entries
        check_count(entries := entries + table.size, "table entries", source)
        factors.append(Factor(tuple(abs(literal) - 1 for literal in literals), table))

    for clause in clauses:
        literals = list(distinct := dict.fromkeys(clause))
        if any(-literal in distinct for literal in literals):
            continue
        while len(literals) > MAX_LITERALS:
            part, last = [literals.pop() for _ in range(MAX_LITERALS - 1)], last + 1
            add([*part, last], _definition(tuple(literal < 0 for literal in part)))
            literals.append(last)
        add(literals, _clause(tuple(literal < 0 for literal in literals)))
    check_count(last, "variables", source)
    check_count(len(factors), "factors", source)
    return factors, last - count


@cache
def _clause(negated: tuple[bool, ...]) -> Floats:
    table = np.zeros((2,) * len(negated))
    table[tuple(map(int, negated))] = -math.inf
    return table


@cache
def _definition(negated: tuple[bool, ...]) -> Floats:
    """A last variable is true just when the clause is."""
    true = _clause(negated)
    return np.stack([np.where(true == 0, -math.inf, 0.0), true], axis=-1)


def _weights(text: str, count: int, source: str) -> Iterator[Factor]:
    """The lines `c p weight LITERAL WEIGHT 0` of the model counting competitions."""
    logs: dict[int, float] = {}
    for line in _WEIGHT.finditer(text):
        if not _LITERAL.fullmatch(line[1]) or abs(int(line[1])) > count or int(line[1]) in logs:
            _refuse(source, line, f"{line[1][:30]!r} is no literal, or has a weight already")
        try:
            above, *below = read_entries(None, line[2].split("/", 1), "the weight")
        except InputError as error:
            _refuse(source, line, str(error).rstrip("."))
        if -math.inf in below:
            _refuse(source, line, "the weight divides by zero")
        logs[int(line[1])] = above - sum(below)
    for literal in logs:
        if -literal not in logs:
            raise InputError(
                f"{source} has a weight for {literal} and none for {-literal}. Counters differ on "
                "what that means, so give both."
            )
        if literal > 0:
            yield Factor((literal - 1,), np.array([logs[-literal], logs[literal]]))


def _refuse(source: str, at: re.Match[str], cause: str) -> NoReturn:
    line = 1 + at.string.count("\n", 0, at.start())
    raise InputError(f"{source}, line {line}: {cause}.")
