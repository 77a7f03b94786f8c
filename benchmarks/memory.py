"""The largest jobs under a 2 GB cap on address space, on Linux: `python -m benchmarks.memory`."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import ROOT, chosen, command, duration, heading, row
from engine.sizes import format_size

CAP, MILLION = 2 * 10**9, 10**6
_READ = "import sys, engine; print(repr(engine.read_model(sys.argv[1])))"


class Ended(NamedTuple):
    first_line: str
    seconds: str
    peak: str


def capped(*arguments: object) -> Ended:
    """Run Python under the cap. It gives the CPU time and the peak resident memory."""
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    ) as process:
        text, (_, _, used) = process.stdout.read(), os.wait4(process.pid, 0)
    seconds = duration(used.ru_utime + used.ru_stime)
    return Ended(text.partition("\n")[0], seconds, format_size(1024 * used.ru_maxrss))


def _grid(folder: Path, side: int) -> Path:
    path = folder / f"{side}.uai"
    command("generate", "ising", "--size", f"{side}x{side}", "-o", path)
    return path


def _written(path: Path, lines: Iterator[str]) -> Path:
    """Line by line, since a child process starts with this one's peak memory."""
    with path.open("w") as file:
        file.writelines(lines)
    return path


def _one_table() -> Iterator[str]:
    yield "MARKOV\n2\n7000 7000\n1\n2 0 1\n49000000\n"
    yield from ("1 2 " * 3500 for _ in range(7000))


def _chain() -> Iterator[str]:
    yield f"MARKOV\n{MILLION}\n{'2 ' * MILLION}\n{MILLION - 1}\n"
    yield from (f"2 {v} {v + 1}\n" for v in range(MILLION - 1))
    yield from ("4\n1.5 0.5 0.25 2\n" for _ in range(MILLION - 1))


def _network() -> Iterator[str]:
    yield "network n {}\n"
    for v in range(MILLION):
        yield f"variable v{v}{{type discrete[5]{{a,b,c,d,e}};}}\n"
        yield f"probability(v{v}){{table .2,.2,.2,.2,.2;}}\n"


def reading(folder: Path) -> None:
    heading("Reading a model", "File", "Size", "Read as", "CPU time", "Peak resident memory")
    files = {
        "316×316 grid": _grid(folder, 316),
        "UAI, one table of 49 million entries": _written(folder / "table.uai", _one_table()),
        "UAI, a chain of a million variables": _written(folder / "chain.uai", _chain()),
        "BIF, a million variables of five states": _written(folder / "wide.bif", _network()),
    }
    capped("-c", _READ, files["316×316 grid"])
    for name, path in files.items():
        row(name, format_size(path.stat().st_size), *capped("-c", _READ, path))


def solving(folder: Path) -> None:
    heading("Solving", "Command", "Model", "First line", "CPU time", "Peak resident memory")
    chain = "A chain of a million variables", _written(folder / "chain.uai", _chain())
    for words, (name, path) in (
        ("exact", ("24×24 grid", _grid(folder, 24))),
        ("exact", chain),
        ("solve --ibound 4 --time 100", ("316×316 grid", _grid(folder, 316))),
        ("solve --ibound 4", chain),
        ("solve --ibound 4", ("577×577 grid, the largest that is generated", _grid(folder, 577))),
    ):
        row(f"`{words}`", name, *capped("-m", "explorer.cli", *words.split(), path))


if __name__ == "__main__":
    parts = {"reading": reading, "solving": solving}
    for part in chosen(parts):
        with tempfile.TemporaryDirectory() as temporary:
            parts[part](Path(temporary))
