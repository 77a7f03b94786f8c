"""The work that runs in the pool, and the items that it sends back besides steps."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.bounds.exact import exact, exact_memory
from engine.errors import LimitError
from engine.model.model import Model
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Step
from engine.sizes import format_size
from engine.solving.warm_up import load_kernels
from engine.structure.orders import make_order
from explorer.state.request import Request
from explorer.state.sketch import Sketch, sketch
from explorer.state.sources import Subject
from explorer.state.workers import Pool

MAX_STEPS = 200_000
EXACT_MEMORY = 500 * 10**6
EXACT_ENTRIES = 5 * 10**9

# One visitor can keep three busy: a run, its exact value, and the run that will replace it.
WORKERS = Pool(min(max(os.cpu_count() or 1, 4), 8), preload=__name__)


@dataclass(frozen=True)
class Stage:
    """What the job is busy with before its first step."""

    text: str


@dataclass(frozen=True)
class Begun:
    """The model and the settings were accepted, and here is the first step."""

    subject: Subject
    sketch: Sketch
    settings: Settings
    step: Step


def compute_run(request: Request) -> Iterator[Stage | Begun | Step]:
    yield Stage("Reading the model")
    subject = request.source()
    settings = request.settings_for(subject.model)
    yield Stage("Loading the kernels (a first start compiles them)")
    load_kernels(settings, subject.model.has_zeros)
    yield Stage("Ordering the variables")
    steps = run_steps(subject.model, settings)
    first = next(steps)
    yield Begun(subject, sketch(subject.model), settings, first)
    for count, step in enumerate(steps, 1):
        if count == MAX_STEPS:
            raise LimitError(
                f"The explorer keeps at most {MAX_STEPS:,} steps, so the run stops here. "
                "Ask for fewer rounds."
            )
        yield step


def compute_exact(model: Model) -> Iterator[float]:
    order = make_order(model)
    needed = exact_memory(model, order)
    limits: tuple[tuple[int, int, Callable[[int], str]], ...] = (
        (needed, EXACT_MEMORY, format_size),
        (order.entries, EXACT_ENTRIES, "{:,} entries".format),
    )
    for cost, most, text in limits:
        if cost > most:
            raise LimitError(f"At width {order.width} it needs {text(cost)}, past {text(most)}.")
    yield exact(model, order, EXACT_MEMORY).ln_z
