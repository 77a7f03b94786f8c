"""One weighted mini-bucket bound: the numbers of one side on a layout.

Region r has a log table θ_r and a weight w_r, and eliminates its bucket's variable x:

    ψ_r = θ_r + its shifts + its children's messages
    m_r = w_r · log Σ_x exp(ψ_r / w_r)

The bound is the sum of the root messages and the model's constant. A bucket's shifts cancel and
its weights sum to 1. If all weights are positive, the bound is at least ln Z (Hölder); if each
bucket has exactly one positive weight, it is at most ln Z (reverse Hölder).

At weight 0 a power sum is a maximum. So where a bucket's weights sum to 0, its variable is
maximised over, and the same formula bounds MAP and marginal MAP from above.
"""

import copy
import math
import sys
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bounds.kernels import passes
from engine.bounds.kernels.records import Numbers, Rows, Wiring
from engine.bounds.kernels.tables import SCRATCH
from engine.bounds.side import Side
from engine.bounds.storage.active_buckets import ActiveBuckets
from engine.bounds.storage.arena import resized, room
from engine.bounds.storage.layout import Layout
from engine.model.model import Floats, Scope
from engine.structure.joingraph import Region

# At this weight a power sum is a maximum, or a minimum, to the last digit.
NO_WEIGHT = 1e-100
_ARENA_OF = {
    "tables": "tables",
    "beliefs": "tables",
    "messages": "messages",
    "entropies": "messages",
    "returns": "messages",
    "parameters": "parameters",
    "gradient": "parameters",
}
_DERIVED = ("beliefs", "entropies", "returns", "gradient")
_INPUTS = ("tables", "masks", "parameters")


class _Writing:
    """A class, since a generator's context would cost a tenth of a round on a small model."""

    def __init__(self, bound: "Bound") -> None:
        self._bound = bound

    def __enter__(self) -> Numbers:
        return self._bound._numbers

    def __exit__(self, *_: object) -> None:
        self._bound._invalidate()


class Bound:
    """Tables, shifts and weights, with the value and the beliefs worked out when first asked for.

    `numbers` and the arrays that methods return are views, valid until the next change. Their
    tables, masks and parameters are read-only. To change those, use `with bound.writing()`, after
    which the value is worked out again. While `active` is set, only the numbers of those buckets
    may be written, and only they have a gradient.
    """

    def __init__(self, layout: Layout, side: Side, constant: float, masked: bool = False) -> None:
        self._value: float | None = None
        self._has_beliefs = False
        self._outside: float = passes.UNKNOWN
        self.layout = layout
        self.side = side
        self.constant = constant
        self.masked = masked
        # How many of the last buckets are maximised.
        self.maximised = 0
        floats = {name: np.zeros(0) for name in _ARENA_OF}
        self._hold(Numbers(**floats, masks=np.zeros(0, np.bool_), scratch=np.zeros(SCRATCH)))
        # The largest finite magnitude that any table has held, and the sum of those that each
        # addition to a table was rounded at.
        self.table_scale = self.rounding_error = 0.0
        # The model's `log_error`, and how far outwards the last `value` was moved in all.
        self.log_error = self.allowance = 0.0
        self.active = None

    @property
    def value(self) -> float:
        """The bound, moved outwards by an allowance for rounding.

        A power sum passes on an error in its inputs without growth, so the total error is at most
        the sum of each operation's own. Tighteners see this value, so they gain nothing from
        parameters so large that rounding would carry the bound across ln Z.
        """
        if self._value is not None:
            return self._value
        wiring, numbers, active = self.layout.wiring, self._numbers, self._active
        if active is not None:
            if self._outside == passes.UNKNOWN:
                self._outside = passes.largest_outside(wiring, numbers, active.buckets)
            found = passes.forward(
                wiring, numbers, active.buckets, self.layout.roots, self._outside
            )
        elif parts := self.layout.parallel_parts:
            found = parts.forward(wiring, numbers)
        else:
            found = passes.forward(
                wiring, numbers, wiring.buckets, self.layout.roots, passes.UNKNOWN
            )
        return self._set_forward_result(*found)

    @property
    def active(self) -> ActiveBuckets | None:
        return self._active

    @active.setter
    def active(self, active: ActiveBuckets | None) -> None:
        # The largest number of the other buckets is looked for once, and not in every pass.
        self._active, self._outside = active, passes.UNKNOWN

    @property
    def has_beliefs(self) -> bool:
        """Whether a backward pass has followed the last forward pass."""
        return self._has_beliefs

    @property
    def buckets(self) -> Rows:
        """The rows of the wiring that passes go over."""
        return self.layout.wiring.buckets if self._active is None else self._active.buckets

    @property
    def active_wiring(self) -> Wiring:
        """The wiring with only those buckets, for kernels that treat each bucket alike."""
        wiring = self.layout.wiring
        return wiring if self._active is None else Wiring(self._active.buckets, *wiring[1:])

    def restrict(self, active: ActiveBuckets | None) -> None:
        """Let passes go over the `active` buckets, or over all. The value stays as it is."""
        if active is not self._active:
            self.value  # noqa: B018
            self.active = active
            self._invalidate()

    def evaluate(self) -> Numbers:
        """`numbers`, with messages, beliefs and the gradient up to date."""
        if not self._has_beliefs:
            self.value  # noqa: B018
            if self._active is None and (parts := self.layout.parallel_parts):
                parts.backward(self.layout.wiring, self._numbers)
            else:
                passes.backward(self.layout.wiring, self._numbers, self.buckets)
            self._has_beliefs = True
        return self.numbers

    def writing(self) -> "_Writing":
        """A context that gives the numbers for writing, and drops the cached value at its end."""
        return _Writing(self)

    def note_rounding(self, scale: float, error: float) -> None:
        """Allow for additions to tables, given their largest and their total magnitude."""
        self.table_scale = max(self.table_scale, scale)
        self.rounding_error += error

    def forward_by(self, kernel: Callable[..., tuple[float, float]], *arguments: Any) -> None:
        """Run a kernel that changes the numbers during a forward pass, and keep its result."""
        self._set_forward_result(
            *kernel(self.layout.wiring, self._numbers, self.buckets, *arguments)
        )

    def weights(self, bucket: int) -> Floats:
        """The weights of the bucket's regions, oldest first."""
        start = self.layout.spans[bucket][0]
        return self.numbers.parameters[start : start + self.layout.graph.pieces(bucket)]

    def weight(self, region: Region) -> float:
        regions = self.layout.graph.ids(region.bucket)
        return float(self.weights(region.bucket)[regions.index(region.id)])

    def table(self, region: Region) -> Floats:
        """θ_r, without the shifts, with an axis per variable of the scope."""
        return self._shaped(self.numbers.tables[self.layout.places[region.id].table], region.scope)

    def shifted_table(self, region: Region) -> Floats:
        """θ_r plus its shifts. Over all regions these sum to the model, less its constant."""
        table = self.table(region).copy()
        for shift in self.layout.parameters[region.bucket].shifts:
            if shift.region == region.id:
                table += self.spread(self.numbers.parameters[shift.span], shift.scope, region.scope)
        return table

    def dropped(self, region: Region) -> NDArray[np.bool_]:
        """The entries that a lower bound leaves out of the region's sum, to get round zeros."""
        if not self.masked:
            return np.zeros(self.table(region).shape, np.bool_)
        return self._shaped(self.numbers.masks[self.layout.places[region.id].table], region.scope)

    def inputs(self, region: Region) -> Floats:
        """ψ_r. An entry that leaves the sum is −∞ under a positive weight and +∞ otherwise."""
        table = self.shifted_table(region)
        with np.errstate(invalid="ignore"):
            for child in self.layout.graph.children(region.id):
                table += self.spread(self.message(child), child.scope[1:], region.scope)
        if self.masked:
            table[np.isnan(table)] = -np.inf
            table[self.dropped(region) | (table == np.inf)] = -self.weight(region) * np.inf
        return table

    def message(self, region: Region) -> Floats:
        """m_r, with an axis per variable of the scope but the first; +∞ where all is dropped."""
        self.value  # noqa: B018
        span = self.layout.places[region.id].message
        return self._shaped(self.numbers.messages[span], region.scope[1:])

    def belief(self, region: Region) -> Floats:
        """b_r = ∂bound/∂θ_r: a distribution over the scope, or all zero if the bound is −∞."""
        span = self.layout.places[region.id].table
        return self._shaped(self._evaluate_at(region.bucket).beliefs[span], region.scope)

    def marginal(self, variable: int) -> Floats:
        """An estimate of p(x_variable), from the region of its bucket with the most weight."""
        graph, wiring = self.layout.graph, self.layout.wiring
        at, out = graph.position[variable], np.empty(graph.domains[variable])
        passes.marginals(wiring, self._evaluate_at(variable), wiring.buckets[at : at + 1], out)
        return out

    def marginals(self) -> dict[int, Floats]:
        """`marginal` of every variable."""
        graph, wiring = self.layout.graph, self.layout.wiring
        ends = [0, *accumulate(graph.domains[v] for v in graph.order)]
        self.restrict(None)
        passes.marginals(wiring, self.evaluate(), wiring.buckets, out := np.empty(ends[-1]))
        return {v: out[a:b] for v, (a, b) in zip(graph.order, pairwise(ends), strict=True)}

    def spread(self, values: Floats, part: Scope, scope: Scope) -> Floats:
        """`values` over the variables of `scope` that are in `part`, shaped to broadcast."""
        domains = self.layout.graph.domains
        return values.reshape([domains[v] if v in part else 1 for v in scope])

    def resize(self) -> None:
        """Grow the arrays to the layout."""
        ends = {name: self.layout.arenas[arena].end for name, arena in _ARENA_OF.items()}
        ends |= {"masks": ends["tables"] * self.masked, "scratch": SCRATCH}
        arrays = self._numbers._asdict()
        del self._numbers, self.numbers
        # What passes work out afresh goes first, and leaves room for an array to be held twice.
        arrays |= {name: np.zeros(0) for name in _DERIVED if ends[name] > room(arrays[name])}
        for name in sorted(arrays, key=_DERIVED.__contains__):
            arrays[name] = resized(arrays[name], ends[name])
        self._hold(Numbers(**arrays))

    def compact(self, tables: list[slice], parameters: list[slice]) -> None:
        """Follow `Layout.compact`, which gave these ranges."""
        kept = {"tables": tables, "masks": tables * self.masked, "parameters": parameters}
        self._hold(self._numbers._replace(**{n: np.zeros(0) for n in ("messages", *_DERIVED)}))
        for name, spans in kept.items():
            array = getattr(self._numbers, name)
            array = np.concatenate([array[:0], *map(array.__getitem__, spans)])
            self._hold(self._numbers._replace(**{name: array}))
        self.active = None
        self.resize()

    def copy(self, layout: Layout) -> "Bound":
        """An independent bound on `layout`, which is this bound's layout or a copy of it."""
        twin = copy.copy(self)
        twin.layout = layout
        twin._hold(Numbers(*(array.copy() for array in self._numbers)))
        twin._value, twin._has_beliefs = self._value, self._has_beliefs
        return twin

    def _evaluate_at(self, bucket: int) -> Numbers:
        if self._active and not self._active.inside[self.layout.graph.position[bucket]]:
            self.restrict(None)
        return self.evaluate()

    def _set_forward_result(self, total: float, scale: float) -> float:
        """Take the result of a forward pass over the current numbers, and return `value`."""
        value = total + self.constant
        if math.isfinite(value):
            operations = self.layout.link_count + 4 * len(self.layout.graph.regions) + 2
            scale += self.table_scale + abs(self.constant)
            rounding = sys.float_info.epsilon * (operations * scale + self.rounding_error)
            self.allowance = rounding + self.log_error
            value += self.side.sign * self.allowance
        self._value, self._has_beliefs = value, False
        return value

    def _hold(self, numbers: Numbers) -> None:
        views = {name: getattr(numbers, name).view() for name in _INPUTS}
        for view in views.values():
            view.setflags(write=False)
        self._numbers, self.numbers = numbers, numbers._replace(**views)
        self._outside = passes.UNKNOWN
        self._invalidate()

    def _invalidate(self) -> None:
        self._value, self._has_beliefs = None, False

    def _shaped(self, values: NDArray[Any], scope: Scope) -> NDArray[Any]:
        domains = self.layout.graph.domains
        return values.reshape([domains[v] for v in scope])
