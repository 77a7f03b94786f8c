"""`auto`: the narrowest interval that a time limit allows.

1. Exact elimination, at once if it is cheap. The model is simplified for all that follows.
2. A quick run, so that there is an answer early. Search and mean field start beside it.
3. Exact elimination, in slices if need be, if it fits the i-bound and the time.
4. Careful runs of the upper bound, at a larger i-bound each time that one converges. Meanwhile a
   second thread searches with the latest upper bound, for a lower bound and an estimate.
5. In a pause of each, runs of the lower bound, unless search or mean field does better.
6. A last and widest search, beside importance sampling for the probable bounds.

A task that maximises has no runs of the lower bound and no sampling: the search finds assignments.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from engine.bounds.bound import Bound
from engine.bounds.exact import eliminate, exact_memory
from engine.bounds.interval import CLOSE_ENOUGH
from engine.bounds.side import Side
from engine.bounds.slicing import sliced_exact
from engine.clock import Clock, OutOfTime
from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.model.stand_ins import model_to_bound
from engine.run.driver import Driver
from engine.run.preparation import check_size, settle_assignment
from engine.run.settings import SETTINGS, Settings
from engine.run.steps import Kind, Phase, Step
from engine.search.heuristic import Heuristic
from engine.solving.auto.lower_runs import LowerRuns
from engine.solving.auto.mean_field_tries import MeanFieldTries
from engine.solving.auto.searcher import Guide, Searcher
from engine.solving.auto.sizing import EXACT_FAST, EXACT_SLOW, Sizing
from engine.solving.auto.time_budget import TimeBudget
from engine.solving.incumbent import Incumbent
from engine.solving.precompile import load_auto_kernels, load_exact_kernels
from engine.structure.orders import Order, make_order

DEFAULT_TIME = 10.0
# The settings that `auto` chooses itself. The others pass on to its runs.
_CHOSEN = frozenset(name for name, setting in SETTINGS.items() if setting.chosen_by_auto)
_NOT_PASSED_ON = ("ibound", "order", "side", "beam_width", "confidence")
_QUICK_ROUNDS = 30
# Beside a search the quick run gets this share of the time, unless what is left after setting it up
# would pay for fewer than so many more set-ups. Then it is the only run.
_QUICK_SHARE, _SET_UPS = 0.08, 6
_POLISHING_SHARE = 0.1
# What a bucket costs Python, in table entries of exact elimination at its slowest.
_ENTRIES_PER_VARIABLE = 1000
# Factors per variable.
_DENSE = 8
# A careful run makes no further move once it takes this share of the memory. A run of the lower
# bound beside it gets a third, and the search what is left.
_MOVING_MEMORY_SHARE = 0.4
# The share of the time that is kept for the last search.
_LAST_SEARCH_SHARE = 0.12
# The share of the time that marginal MAP gives to MAP.
_MAP_SHARE = 0.25
# The search gets a new heuristic each time that the time so far has grown by this factor, from
# so many seconds on.
_GUIDE_STEP, _FIRST_GUIDE = 1.4, 0.1
# Making a heuristic and one narrow pass take about this long for each variable.
_SECONDS_TO_GUIDE = 5e-5
# Beside a search, runs of the lower bound are tried if the estimate says that this share of the gap
# is the lower bound's.
_MOSTLY = 0.65
# They then have less time than the careful run, and above this i-bound take one variable fewer.
_QUICKER_ABOVE = 5


class Auto:
    def __init__(
        self, model: Model, given: dict[str, Any], incumbent: Incumbent, clock: Clock
    ) -> None:
        if chosen := given.keys() & _CHOSEN:
            raise InputError(f"`auto` chooses {min(chosen)!r} itself. Name a strategy to set it.")
        self._model, self._incumbent, self._clock = model, incumbent, clock
        self._given: dict[str, Any] = {"simplify": "on"} | given
        self._limits = replace(Settings(ibound=None), **self._given)
        self._marginals = incumbent.marginals if self._limits.task == "MAR" else None
        self._searcher: Searcher | None = None
        self._guide_upper, self._next_guide = math.inf, _FIRST_GUIDE
        self._known: tuple[int, ...] | None = None
        self._mean_field: MeanFieldTries | None = None

    def exact_at_once(self) -> bool:
        """ln Z and all marginals by exact elimination, if that is cheap."""
        first = "min-fill" if self._limits.order == "cheapest" else self._limits.order
        return self._exact_with_marginals(first, self._cheap_entries)

    def run(self) -> None:
        clock = self._clock
        if self.exact_at_once():
            return
        self._simple = self._limits.working_model(self._model)
        self._sizing = sizing = Sizing(self._simple, self._limits, clock)
        if self._exact(sizing.first_order, self._cheap_entries):
            with suppress(LimitError):
                if self._incumbent.lacks_marginals:
                    self._load_kernels()
                    self._quick(sizing.first_order, clock)
            return
        try:
            check_size(self._simple, self._limits, sizing.first_order)
        except LimitError:
            if not sizing.exact_may_fit():
                raise
        self._load_kernels()
        if self._limits.beam_width != 0:
            self._searcher = Searcher(self._model, self._limits, clock, self._marginals)
        try:
            self._narrow()
        finally:
            if self._searcher is not None:
                self._searcher.close()
                self._collect()

    def _narrow(self) -> None:
        clock, sizing = self._clock, self._sizing
        building, ibound = clock.part(1 - _LAST_SEARCH_SHARE * (self._searcher is not None)), 0
        try:
            self._quick(sizing.directed_order or sizing.first_order, building)
        except LimitError:  # Exact elimination can take less memory than any join graph.
            if self._exact(sizing.narrowest_order, clock.left * EXACT_FAST):
                return
            raise
        if self._done or self._exact(sizing.improved_order(self._collect), clock.left * EXACT_FAST):
            return
        with suppress(LimitError):  # A third of the memory may hold no join graph at all.
            if self._limits.task == "MMAP":
                self._start_from_map(building.part(_MAP_SHARE))
            while not self._done and (planned := sizing.careful(building, ibound)):
                order, ibound = planned
                if not self._careful(order, ibound, building):
                    break
        if self._searcher is not None and not self._done:
            self._searcher.finish(self._collect)

    def _start_from_map(self, clock: Clock) -> None:
        """The best whole assignment is easier to find, and its query's states are a good start."""
        if self._searcher is not None:
            self._searcher.pause()
        given = self._given | {"task": "MAP", "query": (), "side": "both", "order": "cheapest"}
        found = Incumbent(self._model, tuple(Side), clock, task="MAP")
        Auto(self._model, given, found, clock).run()
        self._known = cast(tuple[int, ...] | None, found.assignment) or self._known

    @property
    def _done(self) -> bool:
        if not self._clock.left or self._incumbent.values[Side.UPPER] == -math.inf:
            return True
        marginals = self._searcher and self._marginals
        return (marginals.width() if marginals else self._incumbent.gap) < CLOSE_ENOUGH

    @property
    def _lower_share(self) -> float:
        """The share of the time left that runs of the lower bound may take from a careful run."""
        if Side.UPPER not in self._limits.sides:
            return 1.0
        if self._searcher is None:
            return 0.5
        return 0.7 if self._incumbent.lower_shortfall > _MOSTLY * self._incumbent.gap else 0.3

    @property
    def _cheap_entries(self) -> float:
        return min(self._clock.left / 4, 0.25) * EXACT_SLOW

    def _settings(self, **chosen: Any) -> Settings:
        """The user's counts of rounds prevail over those `chosen`."""
        heeded = {k: v for k, v in self._given.items() if k not in _NOT_PASSED_ON}
        heeded |= {"time": None, "memory": chosen.pop("memory", self._limits.memory_limit)}
        usual = Settings(schedule="batches", initial_rounds=5, reach="everywhere", start="cold")
        return replace(usual, **chosen | heeded)

    def _exact_with_marginals(self, choice: str | tuple[int, ...], entries: float) -> bool:
        """Eliminate the unsimplified model, for all its marginals, if that fits `entries`."""
        model, limits = self._model, self._limits
        if limits.maximises or _ENTRIES_PER_VARIABLE * len(model.free) > entries:
            return False
        order = make_order(model, choice)
        narrow = order.width <= (limits.ibound or math.inf)
        if not narrow or order.entries > min(limits.most_entries or math.inf, entries):
            return False
        if exact_memory(model, order, marginals=True) > limits.memory_limit:
            return False
        with self._clock.excused():
            load_exact_kernels("MAR")
        try:
            found = eliminate(model, order, limits.memory_limit, True, self._clock)
        except OutOfTime:
            return False
        self._incumbent.take_exact("exact elimination", found, self._junction_tree(order, "off"))
        return True

    def _exact(self, order: Order, entries: float) -> bool:
        """On the simplified model, if that takes no longer than so many table `entries` do."""
        if (slicing := self._sizing.slicing(order, entries)) is None:
            return False
        if self._searcher is not None:
            self._searcher.pause()
        with self._clock.excused():
            load_exact_kernels(self._limits.task)
        try:
            found = sliced_exact(self._simple, slicing, self._clock)
        except OutOfTime:
            return False
        slices = math.prod(self._model.domains[v] for v in slicing.variables)
        name = "exact elimination" + f" in {slices:,} slices" * (slices > 1)
        self._incumbent.take_exact(name, found, self._junction_tree(order, self._limits.simplify))
        if found.marginals is None and self._incumbent.task == "PR":
            whole = order.after(self._simple.evidence).variables
            self._exact_with_marginals(whole, self._clock.left * EXACT_SLOW / 2)
        return True

    def _load_kernels(self) -> None:
        with self._clock.excused():
            load_auto_kernels(self._limits, self._simple)

    def _junction_tree(self, order: Order, simplify: str) -> Settings:
        tree = Settings(max(order.width, 1), "scope-one-pass", order=order.variables, start="cold")
        asked = {"task": self._limits.task, "query": self._limits.query, "simplify": simplify}
        return replace(tree, initial_rounds=0, move_rounds=0, **asked)  # type: ignore[arg-type]

    def _quick_settings(self, order: Order, clock: Clock) -> Settings:
        searching, limits = self._searcher is not None, self._limits
        # Merging by pairs takes a batch per region of a bucket.
        dense = len(self._simple.factors) > _DENSE * len(self._simple.free)
        shared = {"strategy": "scope-one-pass" if dense else "merge-score", "order": order.choice}
        both = self._settings(
            ibound=self._sizing.quick_ibound(),
            side="upper" if limits.side == "upper" and not searching else "both",
            start="assignment",
            batch=1.0,
            move_rounds=2,
            **shared,
        )
        if limits.maximises or not (searching and self._sizing.has_time_to_search):
            return both
        self._known, why_zero = settle_assignment(self._simple, both, clock)
        # The second thread finds lower bounds sooner than a second set of tables would.
        alone = {"side": "upper", "assignment": self._known, "batch": 0.6, "move_rounds": 5}
        return (
            both
            if why_zero
            else self._settings(ibound=self._sizing.early_ibound(), **alone, **shared)
        )

    def _quick(self, order: Order, clock: Clock) -> None:
        """It goes on to the end of `clock` if too little time would be left to do better."""
        searching = self._searcher is not None
        own, brief = clock.part(1.0), clock.part(_QUICK_SHARE if searching else 1.0)
        settings = self._quick_settings(order, clock)
        driver = Driver(self._model, settings, clock, order)
        upper, only_run = driver.state.bounds[Side.UPPER], clock.left < _SET_UPS * own.elapsed
        for step in (steps := self._follow("quick run", driver, own)):
            self._known = self._known or step.assignment
            if step.kind is Kind.START and settings.side == "upper":
                self._offer(upper, at_any_cost=True)  # Only the search can give a lower bound.
            if self._done:
                break
            if step.kind is Kind.SELECT and self._mean_field is None:
                self._try_mean_field(upper)
            if step.kind is Kind.ROUND and self._clock.elapsed > self._next_guide:
                self._offer(upper)
            enough = step.phase is Phase.FINAL and step.round >= _QUICK_ROUNDS
            enough = (enough and own.left > 4 * own.elapsed) or not (brief.left or only_run)
            if enough and step.round and settings.final_rounds is None:
                break
        if self._mean_field is None:
            self._try_mean_field(upper)
        self._offer(upper)
        # Rounds are cheap beside the moves, and the lower bound needs hundreds of them.
        polishing = self._limits.has_lower_tables and not searching
        more = clock.part(_POLISHING_SHARE * polishing, own.elapsed)
        while more.left and next(steps, None):
            pass
        self._incumbent.take_beliefs(driver)

    def _careful(self, order: Order, ibound: int, clock: Clock) -> bool:
        """One run of the upper bound. True if it converged, and a larger i-bound is allowed."""
        lower_runs, memory = self._limits.has_lower_tables, self._limits.memory_limit
        shared = {"ibound": ibound, "memory": max(memory // 3, 1)}
        settings = self._settings(
            strategy="recombine",
            order=order.choice,
            side="both" if self._limits.maximises else "upper",
            start="restart" if self._limits.maximises else "cold",
            move_rounds=8,
            assignment=self._known,
            ibound=ibound,
        )
        driver, own = Driver(self._model, settings, clock, order), clock.part(1.0)
        upper, turn = driver.state.bounds[Side.UPPER], clock.part(0.3)
        lower_due, ended = lower_runs, False
        for step in self._follow("careful run", driver, own):
            ended = step.is_whole_end
            if step.memory > _MOVING_MEMORY_SHARE * memory:
                driver.stop_moving()
            if self._done:
                break
            if step.kind is Kind.ROUND and self._clock.elapsed > self._next_guide:
                self._offer(upper)
            if lower_due and step.round and not turn.left:
                lower_due = False
                self._try_mean_field(upper)
                self._lower(upper, shared, clock.part(self._lower_share))
        self._offer(upper)
        self._incumbent.take_beliefs(driver)
        last = ibound >= min(self._limits.ibound or math.inf, order.width)
        if lower_runs and (lower_due or last) and ended:
            self._lower(upper, shared, clock.part(1.0 if last else 0.5))
        return ended and not last and driver.state.memory < memory // 4

    def _lower(self, guide: Bound, shared: dict[str, int], clock: Clock) -> None:
        """Runs of the lower bound. Beside a search they go on only while they keep up with it."""
        incumbent, order = self._incumbent, self._limits.order
        searching, tries = self._searcher is not None, self._mean_field
        mostly_lower = incumbent.lower_shortfall > _MOSTLY * incumbent.gap
        promising = mostly_lower and not (tries and tries.best >= incumbent.values[Side.LOWER])
        if self._done or not clock.left or (searching and not promising):
            return
        runs = LowerRuns(self._simple, guide, self._known, self._limits.seed, clock, mostly_lower)
        if mostly_lower and shared["ibound"] > _QUICKER_ABOVE:
            shared = shared | {"ibound": shared["ibound"] - 1}
        while clock.left and not self._done and (plan := runs.propose(shared["ibound"])):
            name, chosen = plan
            settings = self._settings(
                order="min-fill" if order == "cheapest" else order, **chosen, **shared
            )
            own = clock.part((0.8 if mostly_lower else 0.5) if runs.count < 3 else 1.0)
            before, shortfall = incumbent.values[Side.LOWER], incumbent.lower_shortfall
            *_, last = self._follow(name, Driver(self._model, settings, own), own)
            runs.report(last.best_lower, incumbent.gap)
            wanted = before - shortfall / 2 if mostly_lower else before + 0.01 * incumbent.gap
            if searching and last.best_lower < wanted and (runs.count > 1 or not mostly_lower):
                return

    def _follow(self, name: str, driver: Driver, clock: Clock) -> Iterator[Step]:
        budget = TimeBudget(clock)
        for step in self._incumbent.follow(name, driver, keep=True):
            if budget.enough_moves(step, self._incumbent.gap):
                driver.stop_moving()
            self._collect()
            yield step
            budget.resume()

    def _try_mean_field(self, upper: Bound) -> None:
        """Have the second thread try mean field from the latest step's beliefs, if that may pay."""
        incumbent, limits, known = self._incumbent, self._limits, self._known
        if self._searcher is None or not limits.has_lower_tables or self._done:
            return
        tries = self._mean_field = self._mean_field or MeanFieldTries(
            model_to_bound(self._simple, known), limits
        )
        point, shortfall = incumbent.point(), incumbent.lower_shortfall or incumbent.gap
        room = (limits.memory_limit - point.run.memory) // 2
        if entries := tries.plan(shortfall, incumbent.values[Side.LOWER], room, self._clock):
            beliefs, ibound = upper.marginals(), limits.ibound or len(self._simple.free)

            def job(clock: Clock) -> Callable[[Incumbent], None]:
                found = tries.run(beliefs, entries, ibound, shortfall, clock)
                return lambda incumbent: incumbent.take_mean_field(point, found, known, ibound)

            self._searcher.do_next(job)

    def _offer(self, upper: Bound, at_any_cost: bool = False) -> None:
        """Give the search the upper bound of the latest step, if it is the best so far."""
        has_time = self._clock.left >= _SECONDS_TO_GUIDE * len(self._simple.free)
        if self._searcher is None or not (has_time or at_any_cost):
            return
        if -math.inf < upper.value < self._guide_upper:
            self._guide_upper, self._next_guide = upper.value, _GUIDE_STEP * self._clock.elapsed
            heuristic = Heuristic(upper, whole=self._marginals is not None)
            self._searcher.offer(Guide(heuristic, self._incumbent.point()), self._known)

    def _collect(self) -> None:
        while self._searcher is not None and not self._searcher.found.empty():
            self._searcher.found.get()(self._incumbent)
        if self._limits.task == "MAP" and self._incumbent.assignment is not None:
            self._known = cast(tuple[int, ...], self._incumbent.assignment)
