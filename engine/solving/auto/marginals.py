"""`auto` for the task MAR: ln Z, all marginals, and then those of the query's variables."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.bounds.interval import CLOSE_ENOUGH
from engine.bounds.side import Side
from engine.clock import Clock
from engine.model.model import Model
from engine.run.settings import Settings
from engine.search.marginals import Marginals
from engine.solving.auto.stages import Auto
from engine.solving.incumbent import Incumbent
from engine.solving.precompile import load_auto_kernels
from engine.structure.orders import make_order

# The shares of the time left for ln Z alone, and for all marginals if there is a query.
_LN_Z_SHARE, _ALL_SHARE = 0.25, 0.4
# ln Z gets its own share if simplifying leaves at most this part of the model's width.
_SIMPLER = 0.8


def solve_marginals(
    model: Model, given: dict[str, Any], incumbent: Incumbent, clock: Clock
) -> None:
    """Marginals need every variable in the search, so their runs do not simplify the model."""
    marginals, limits = incumbent.marginals, replace(Settings(simplify="on"), **given)
    assert marginals is not None
    for_ln_z, query = given | {"task": "PR", "query": ()}, limits.numbered(model).query
    whole = given | {"simplify": "off"}
    if Auto(model, whole, incumbent, clock).exact_at_once():
        return
    with clock.excused():
        load_auto_kernels(limits, model)
    widths = (make_order(each, "min-fill").width for each in (limits.working_model(model), model))
    if next(widths) <= _SIMPLER * next(widths):
        Auto(model, for_ln_z, incumbent, clock.part(_LN_Z_SHARE)).run()
        incumbent.keep_probable()
    if incumbent.values[Side.UPPER] == -math.inf:
        return
    Auto(model, whole, incumbent, clock.part(_ALL_SHARE if query else 1.0)).run()
    wanted = [v for v in map(int, query) if marginals.width(v) > CLOSE_ENOUGH]
    for done, v in enumerate(wanted if incumbent.values[Side.UPPER] > -math.inf else ()):
        _condition(model, for_ln_z, v, marginals, clock.part(1 / (len(wanted) - done)))


def _condition(
    model: Model, given: dict[str, Any], v: int, marginals: Marginals, clock: Clock
) -> None:
    """Bound ln Z with each state of `v` observed in turn. Each of those models is simplified."""
    found = []
    for state in range(model.domains[v]):
        if not clock.left:
            return
        part, own = model.observe_indices({v: state}), clock.part(1 / (model.domains[v] - state))
        incumbent = Incumbent(part, tuple(Side), own, confidence=Settings.confidence)
        Auto(part, given | {"side": "both"}, incumbent, own).run()
        last = incumbent.progress()
        found.append((last.lower, last.upper, math.nan if last.estimate is None else last.estimate))
    marginals.condition_on(v, *np.array(found).T)
