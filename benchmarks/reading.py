"""Reading large UAI files, beside version 0.2.0: `python -m benchmarks.reading`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import ROOT, duration, grid, heading, released, row
from engine import GridSpec, Model, generate_grid, write_model

READ = """
import time
from engine import read_model
answer = []
for _ in range(2):
    started = time.process_time()
    model = read_model(path)
    answer.append(time.process_time() - started)
    del model
"""


def seconds_now(path: Path) -> list[float]:
    program = f"path = {str(path)!r}\n{READ}\nprint(answer)"
    return json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=ROOT))


def run() -> None:
    """A process's first read also starts numba, which version 0.2.0 left to the first run."""
    heading("Reading, in CPU time", "File", "Size", "Read", "0.2.0", "Now", "Times faster")
    many_states = generate_grid(GridSpec("random", rows=60, columns=60, states=12))
    models = {"316×316 Ising grid": grid(316), "60×60 grid of 12 states": many_states}
    with tempfile.TemporaryDirectory() as folder:
        for name, model in models.items():
            write_model(model, path := Path(folder, "model.uai"))
            size = f"{path.stat().st_size / 1e6:.0f} MB"
            turns = [
                (released(READ, Model((), ()), path=str(path)), seconds_now(path)) for _ in range(3)
            ]
            for read, old, new in zip(("first", "second"), *np.min(turns, axis=0), strict=True):
                row(name, size, read, duration(old), duration(new), f"{old / new:.1f}")


if __name__ == "__main__":
    run()
