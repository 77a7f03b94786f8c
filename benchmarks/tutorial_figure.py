"""Renew the tutorial's table and plot: `python -m benchmarks.tutorial_figure`."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import ROOT

TUTORIAL = ROOT / "docs" / "tutorial.md"
FIGURE = ROOT / "assets" / "tutorial-anytime.png"


def run() -> None:
    text = TUTORIAL.read_text(encoding="utf-8")
    (plugin,) = re.findall(r"^# mine.py\n.*?(?=^```)", text, re.DOTALL | re.MULTILINE)
    *models, table = re.findall(
        r"^bucketscope ((?:generate|table) .*)", text.replace("\\\n", ""), re.MULTILINE
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(plugin)
        for line in (*models, f"{table} --no-cache -o table.txt --plots {{model}}.png"):
            command = [sys.executable, "-m", "explorer.cli", *shlex.split(line)]
            subprocess.run(
                command, cwd=folder, check=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
            )
        FIGURE.write_bytes(Path(folder, "grid.png").read_bytes())
        shown = Path(folder, "table.txt").read_text(encoding="utf-8")
    renewed = re.sub(r"```text\n.*?```", lambda _: f"```text\n{shown}```", text, flags=re.DOTALL)
    TUTORIAL.write_text(renewed, encoding="utf-8")


if __name__ == "__main__":
    run()
