"""What the benchmarks share: the public models, timing, and printed tables."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from engine import GridSpec, Model, generate_grid, read_model

MODELS = Path(__file__).resolve().parents[2] / "shared" / "models"


def public_model(name: str) -> Model:
    if not (MODELS / name).exists():
        sys.exit(f"This benchmark reads {name} from {MODELS}, where it is absent.")
    return read_model(MODELS / name)


def public_table(name: str) -> list[dict[str, str]]:
    if not (MODELS / name).exists():
        sys.exit(f"This benchmark reads {name} from {MODELS}, where it is absent.")
    return list(csv.DictReader((MODELS / name).read_text().splitlines(), delimiter="\t"))


def grid(side: int) -> Model:
    return generate_grid(GridSpec(rows=side, columns=side, seed=300 + side))


def command(*arguments: object, status: int = 0, **environment: str) -> float:
    """The seconds that `bucketscope` takes, as a process that must end with `status`."""
    line = [sys.executable, "-m", "explorer.cli", *map(str, arguments)]
    started = time.perf_counter()
    ended = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
    if ended.returncode != status:
        sys.exit(f"{line} ended with status {ended.returncode}. {ended.stderr}")
    return time.perf_counter() - started


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def chosen(parts: Iterable[str]) -> list[str]:
    """The parts named on the command line, or all of them."""
    known = list(parts)
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(known)}.")
    return sys.argv[1:] or known
