"""Independent samples of a model: exact where elimination fits, and otherwise weighted.

A weighted sample is one path through a sampled beam search of its own, and its weight is that
search's estimate of Z. So the weights have the mean Z, and weighted means converge to the model's.
"""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from engine.arguments import whole_number
from engine.assignments.feasible import explain_zero
from engine.bounds.exact import draw_states, exact_memory, exact_samples, state_type
from engine.bounds.interval import gap
from engine.bounds.kernels.records import Rows
from engine.bounds.side import Side
from engine.bounds.slicing import THREADS
from engine.clock import Clock
from engine.errors import InputError, LimitError
from engine.formats.disk import PathLike
from engine.formats.sources import as_model
from engine.model.model import Floats, Model
from engine.model.simplify import EXACTLY, Simplified, simplify
from engine.run.driver import Driver
from engine.run.preparation import check_size
from engine.run.settings import Settings
from engine.search.beam import Beam, check_width, edges_per_width, sampling_width, widest_beam
from engine.search.heuristic import Heuristic
from engine.sizes import format_size
from engine.solving.auto.sizing import Sizing
from engine.structure.orders import Order, make_order
from engine.structure.size_estimate import SizeEstimate

# The work, each a few seconds' worth: the table entries of exact elimination, those of a scope
# partition at the i-bound that is chosen, and the edges of all the samples' beams together.
_EXACT_ENTRIES, _BOUND_ENTRIES, _EDGES = 5 * 10**8, 150_000, 3 * 10**8
_MOST_WIDTH = 10_000
_BOUND = Settings(
    strategy="merge-score", side="upper", schedule="batches", reach="everywhere", beam_width=1
)
_ROUNDS = {"initial_rounds": 5, "move_rounds": 4, "final_rounds": 60}
# A beam whose bounds are this close has kept all that matters.
_CLOSED = 1e-9
# Work space for each sample, besides its states.
_BYTES_PER_SAMPLE = 48


@dataclass(frozen=True)
class Samples:
    """Independent assignments of a model's variables, with their log weights.

    `states[k, v]` is the state of variable v in sample k. The weights have the mean Z. If the
    samples are `exact`, all weights equal Z. Otherwise use them in every mean: a sample of weight
    0, whose log is −inf, is not one of the model.
    """

    states: Rows = field(repr=False)
    log_weights: Floats = field(repr=False)
    exact: bool
    model: Model = field(repr=False)

    @property
    def weights(self) -> Floats:
        """The weights, scaled to sum to 1."""
        return np.asarray(np.exp(self.log_weights - np.logaddexp.reduce(self.log_weights)))

    @property
    def effective_size(self) -> float:
        """(Σ w)² / Σ w²: about how many exact samples these are worth.

        It can be too high, if the samples miss a part of the model with much mass.
        """
        return float(len(self.states) if self.exact else 1 / (self.weights**2).sum())


def sample(
    model: Model | PathLike,
    count: int,
    *,
    seed: int = 0,
    ibound: int | None = None,
    memory: float | str | None = None,
    order: str | Iterable[int | str] = "cheapest",
    beam_width: int | None = None,
) -> Samples:
    """Draw assignments from a model, given its evidence.

    The work is fixed, and takes some seconds at most unless the model or `count` is very large. So
    the same arguments give the same samples.

    Parameters
    ----------
    model
        A model, or the path of its file.
    count
        How many samples to draw.
    seed
        The seed of the draws.
    ibound
        No table has more variables than this, plus one. By default it follows the model's size.
    memory
        The memory limit, which the samples count towards. By default 1 GB.
    order
        The elimination order, as in `Settings`.
    beam_width
        The states that each sample's search keeps at a variable. More give more even weights. By
        default it falls as `count` grows.

    Returns
    -------
    Samples

    Raises
    ------
    InputError
        If Z = 0, or if no sample has any weight.

    Examples
    --------
    >>> from engine import from_arrays, sample
    >>> drawn = sample(from_arrays([(["a", "b"], [[0, 1], [0, 0]])]), 2)
    >>> drawn.states.tolist(), drawn.exact, drawn.effective_size
    ([[0, 1], [0, 1]], True, 2.0)
    """
    model, count = as_model(model), whole_number("The number of samples", count, 1)
    limits = Settings(ibound, order=order, seed=seed, memory=memory, beam_width=beam_width)  # type: ignore[arg-type]
    simplified, random = simplify(model, EXACTLY), np.random.default_rng(limits.seed)
    simple, room = simplified.model, _room(model, count, limits.memory_limit)
    found = make_order(simple, limits.numbered(model).order)
    fits = found.width <= (limits.ibound or math.inf) and found.entries <= _EXACT_ENTRIES
    if fits and exact_memory(simple, found, marginals=True) <= room:
        ln_z, states = exact_samples(simple, found, room, count, random, Clock())
        log_weights, exact = np.full(count, ln_z), True
    else:
        found = Sizing(simple, limits, Clock()).directed_order or found
        check_size(simple, limits, found)
        states, log_weights, exact = _searched(simple, found, replace(limits, memory=room), count)
    if exact and log_weights[0] == -math.inf:
        raise InputError(f"Z = 0, so there is nothing to sample. {explain_zero(model)}")
    if log_weights.max() == -math.inf:
        raise InputError("Every sample met a zero. Try a larger i-bound or beam width.")
    _complete(simplified, states, random)
    return Samples(states.T, log_weights, exact, model)


def _room(model: Model, count: int, limit: int) -> int:
    """What the samples leave of the memory limit."""
    states = max(model.domains, default=1)
    each = len(model.domains) * state_type(states).itemsize + _BYTES_PER_SAMPLE + 17 * states
    if count * each > limit / 2:
        raise LimitError(
            f"{count:,} samples need {format_size(count * each)}, and may take half of the memory "
            f"limit of {format_size(limit)}. {limit // 2 // each:,} fit."
        )
    return limit - count * each


def _searched(
    model: Model, order: Order, limits: Settings, count: int
) -> tuple[Rows, Floats, bool]:
    """The states by variable, the log weights, and whether the samples are exact."""
    size = SizeEstimate(model, order.variables)
    ibound = limits.ibound or max(size.largest_ibound(max(order.width, 1), _BOUND_ENTRIES), 1)
    chosen = {"ibound": ibound, "seed": limits.seed, "memory": limits.memory_limit // 2}
    driver = Driver(model, replace(_BOUND, **chosen, **_ROUNDS), Clock(), order)  # type: ignore[arg-type]
    first, *_, last = driver.steps()
    states = np.zeros((len(model.domains), count), state_type(max(model.domains)))
    log_weights = np.full(count, -math.inf)
    if last.best_upper == -math.inf:
        return states, log_weights, True
    heuristic, known = Heuristic(driver.state.bounds[Side.UPPER], whole=True), first.assignment
    room, affordable = limits.memory_limit - last.memory, _EDGES // edges_per_width(heuristic)
    draw = partial(_draw, heuristic, known, limits.seed, states, log_weights)
    if limits.beam_width:
        check_width(heuristic, limits.beam_width, room // THREADS)
    widest = min(limits.beam_width or affordable // 10, widest_beam(heuristic, room))
    found = (beam := Beam(heuristic, max(widest, 1), diagram=True)).bounds(known, Clock())
    if gap(found.lower, found.upper) < _CLOSED:
        if found.lower > -math.inf:
            states[:], log_weights[:] = beam.paths(count, limits.seed), found.lower
        return states, log_weights, True
    del beam
    usual = min(affordable // count, _MOST_WIDTH, widest_beam(heuristic, room // THREADS))
    width = sampling_width(limits.beam_width or usual, known)
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(partial(draw, width), range(THREADS)))
    return states, log_weights, False


def _draw(
    heuristic: Heuristic,
    known: tuple[int, ...] | None,
    seed: int,
    states: Rows,
    log_weights: Floats,
    width: int,
    thread: int,
) -> None:
    """One thread's samples. Each has its own seed, so the number of threads changes nothing."""
    beam, clock = Beam(heuristic, width, diagram=True), Clock()
    for k in range(thread, len(log_weights), THREADS):
        log_weights[k] = beam.estimate(known, own := 2 * ((seed << 32) + k), clock)
        if log_weights[k] > -math.inf:
            states[:, k] = beam.paths(1, own + 1)[:, 0]


def _complete(simplified: Simplified, states: Rows, random: np.random.Generator) -> None:
    """Give the observed variables their states, and draw those that simplifying summed out."""
    for v, state in simplified.model.evidence.items():
        states[v] = state
    for factor in reversed(simplified.summed):
        logs = factor.table[(slice(None), *states[list(factor.scope[1:])])]
        weights = np.exp(logs - np.maximum(logs.max(0), -np.finfo(float).max))
        states[factor.scope[0]] = draw_states(weights, states.shape[1], random)
