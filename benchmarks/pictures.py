"""The CPU time of laying out a model, and of drawing its two pictures at a step.

Run it as `python -m benchmarks.pictures`. The slowest step is one that has new edges to route.
"""

import statistics
import time
import warnings
from pathlib import Path

from engine import Runs, read_model, record
from explorer.export.subjects import drawable
from explorer.render.camera import Camera
from explorer.render.palette import LIGHT
from explorer.render.scene import Size
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.join_graph.picture import join_graph_scene
from explorer.views.model.picture import model_scene

MODELS = Path(__file__).parents[2] / "shared" / "models"
NAMES = (
    *("alarm.bif", "cpcs54.erg", "DBN_11.uai", "Grids_11.uai", "Grids_15.uai"),
    *("Segmentation_11.uai", "Promedus_15.uai", "linkage_16.uai", "pdb1akg.uai"),
)
ROUNDS = {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 0}


def milliseconds(run: Run, camera: Camera | None) -> list[float]:
    """For about 40 steps along the run."""
    found = []
    for index in range(0, run.last, run.last // 40 + 1):
        (frame := Frame(run, index)).graph  # noqa: B018
        start = time.process_time()
        model_scene(frame, Size(343, 328, 1, camera), LIGHT)
        join_graph_scene(frame, Size(470, 328, 1, camera), LIGHT)
        found.append(1000 * (time.process_time() - start))
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    print("model                 layout, ms   following: median, most   whole: median, most")
    for name in NAMES:
        ibound = 2 if name.startswith("pdb") else 4
        trace = record(read_model(MODELS / name), strategy="scope", ibound=ibound, **ROUNDS)
        start = time.process_time()
        (run,) = drawable(Runs.of(trace), with_exact=False)
        row = f"{name:22}{1000 * (time.process_time() - start):10.0f}"
        for camera in (None, Camera(run.subject.title)):
            times = milliseconds(run, camera)
            row += f"{statistics.median(times):18.1f}{max(times):7.1f}"
        print(row, flush=True)


if __name__ == "__main__":
    main()
