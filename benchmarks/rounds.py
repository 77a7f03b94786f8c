"""A round and exact elimination, each beside pyGMs on the same model and order."""

import tracemalloc
from functools import partial

from benchmarks import peer
from benchmarks.common import duration, heading, public_model, row, timed
from engine import GridSpec, Model, Settings, Side, exact, generate_grid, make_order
from engine.clock import Clock
from engine.run.driver import Driver
from engine.run.state import State

TARGETS = {2: 1000, 4: 800, 8: 300, 12: 80, 16: 25}
# Ours are the first rounds from a cold start, while the line search still has work to do.
_OUR_ROUNDS, _PEER_ROUNDS, _REPEATS = 10, 2, 3


def partitioned(model: Model, ibound: int, tightener: str = "gradient") -> State:
    """The upper bound on the scope partition under min-fill, ready for its final rounds."""
    none = {"initial_rounds": 0, "move_rounds": 0, "final_rounds": 0}
    settings = Settings(ibound, "scope", tightener, "min-fill", "upper", reach="near", **none)
    driver = Driver(model, settings, Clock())
    for _ in driver.steps():
        pass
    driver.state.compact()
    return driver.state


def our_round(state: State) -> float:
    def rounds(twin: State) -> None:
        for _ in range(_OUR_ROUNDS):
            twin.round()

    return min(timed(partial(rounds, state.copy())) for _ in range(_REPEATS)) / _OUR_ROUNDS


def peer_round(model: Model, ibound: int) -> float:
    bound = peer.mini_bucket(model, make_order(model, "min-fill").variables, ibound, Side.UPPER)
    seconds = (timed(partial(peer.one_round, bound)) for _ in range(_PEER_ROUNDS + _REPEATS))
    return min(seconds)


def peak_over_tables(model: Model, ibound: int) -> float:
    """All that a run allocates, Python's objects too, over 8 bytes per table entry."""
    tracemalloc.start()
    state = partitioned(model, ibound)
    state.round()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / (8 * state.graph.entries)


def run() -> None:
    grid = public_model("Grids_15.uai")
    cases = [("Grids_15", grid, ibound, f"{target:,}") for ibound, target in TARGETS.items()]
    three = generate_grid(GridSpec("potts", 15, 15, seed=201, states=3))
    eleven = generate_grid(GridSpec("random", 10, 10, seed=202, states=11))
    cases += [("Potts 15×15, 3 states", three, ibound, "–") for ibound in (4, 8)]
    cases += [("Random 10×10, 11 states", eleven, ibound, "–") for ibound in (2, 4)]
    columns = ("Model", "i", "Entries", "pyGMs", "`gradient`", "Times faster", "Target")
    heading("A round", *columns, "`fixed-point`, times faster", "Peak memory over tables")
    for name, model, ibound, target in cases:
        state, theirs = partitioned(model, ibound), peer_round(model, ibound)
        ours, matching = our_round(state), our_round(partitioned(model, ibound, "fixed-point"))
        times = (duration(theirs), duration(ours), f"{theirs / ours:,.0f}", target)
        memory = f"{peak_over_tables(model, ibound):.1f}" if state.graph.entries > 10**6 else "–"
        row(name, ibound, f"{state.graph.entries:,}", *times, f"{theirs / matching:,.0f}", memory)


def run_exact() -> None:
    model = public_model("Grids_15.uai")
    order = make_order(model)
    exact(generate_grid(GridSpec()))
    ours = timed(partial(exact, model, order))
    theirs = timed(lambda: peer.junction_tree(model, order.variables).msgForward())
    heading("Exact elimination", "Model", "Width", "pyGMs", "`exact`", "Times faster", "Target")
    row("Grids_15", order.width, duration(theirs), duration(ours), f"{theirs / ours:.1f}", 10)
