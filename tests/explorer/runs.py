"""Runs as the page holds them, computed in the test's own process."""

from collections.abc import Iterator

from explorer.state.frame import Frame
from explorer.state.jobs import Begun, Stage, compute_run
from explorer.state.request import Request
from explorer.state.run import Run


def computed(request: Request) -> Run:
    begun, *steps = (item for item in compute_run(request) if not isinstance(item, Stage))
    assert isinstance(begun, Begun)
    run = Run(begun)
    run.extend(steps)
    return run


def frames(run: Run, most: int = 60) -> Iterator[Frame]:
    """The first and last step of each kind, and about `most` others."""
    ends = {index for indices in run.indices.values() for index in indices[:1] + indices[-1:]}
    for index in sorted(ends.union(range(0, run.last, run.last // most + 1))):
        yield Frame(run, index)
