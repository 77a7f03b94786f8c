"""Fill numba's cache before the tests: `python -m tests.compile_kernels`.

Otherwise the test processes and every server's workers compile the same kernels at once.
"""

from engine import GridSpec, Settings, generate_grid
from engine.solving.precompile import load_auto_kernels, load_kernels

if __name__ == "__main__":
    load_kernels(Settings())
    load_auto_kernels(Settings(task="MAR"), generate_grid(GridSpec(rows=3, columns=3, zeros=0.2)))
