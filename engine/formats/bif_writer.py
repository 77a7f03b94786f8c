"""Writing a Bayesian network as BIF, which other programs read with its names."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product

from engine.errors import InputError
from engine.model.conditionals import conditional_tables, is_bayesian
from engine.model.model import Model

_PLAIN = re.compile(r"[\w.+<>=-]+")


def bif_lines(model: Model) -> Iterator[str]:
    """The text of `model` without its evidence, a little at a time. Entries have 15 digits."""
    if not is_bayesian(model):
        raise InputError(
            "BIF holds only Bayesian networks: one table for each variable, whose rows sum to 1. "
            "Write this model as .uai, which keeps its names too."
        )
    names, tables = _words(model.names), conditional_tables(model.factors)
    states = [_words(model.states(v)) for v in range(len(names))]
    yield "network unknown {\n}\n"
    for v, name in enumerate(names):
        yield f"variable {name} {{\n"
        yield f"  type discrete [ {len(states[v])} ] {{ {', '.join(states[v])} }};\n"
        if model.positions:
            yield "  property bucketscope_position = {:.6f} {:.6f};\n".format(*model.positions[v])
        yield "}\n"
    for v, name in enumerate(names):
        if v not in tables:
            yield f"probability ( {name} ) {{\n  table 1;\n}}\n"
            continue
        factor = model.factors[tables[v]]
        parents = factor.scope[:-1]
        given = " | " * bool(parents) + ", ".join(names[parent] for parent in parents)
        yield f"probability ( {name}{given} ) {{\n"
        labels = product(*(states[parent] for parent in parents))
        for label, row in zip(labels, factor.table.reshape(-1, model.domains[v]), strict=True):
            start = f"({', '.join(label)})" if parents else "table"
            yield f"  {start} {', '.join(map(_entry, row.tolist()))};\n"
        yield "}\n"


def _entry(log: float) -> str:
    if -math.inf < log < -700:
        raise InputError(f"a table holds exp({log:g}), which no float can. Write it as .LG.")
    return f"{math.exp(log):.15g}"


def _words(names: Sequence[str]) -> list[str]:
    for name in names:
        if '"' in name or not (name.strip() and name.isprintable()):
            raise InputError(f"BIF cannot hold the name {name[:40]!r}. Write the model as .uai.")
    if len(set(names)) < len(names):
        raise InputError("BIF cannot hold one name twice. Write the model as .uai.")
    return [name if _PLAIN.fullmatch(name) else f'"{name}"' for name in names]
