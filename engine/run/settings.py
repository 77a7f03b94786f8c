"""What a run is asked to do.

Each setting is described here and nowhere else. The command line's help, the app's forms and the
manual's reference all read `SETTINGS`.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict

from engine.arguments import memory_size, positive_number, whole_number
from engine.bounds.side import Side
from engine.bounds.tighteners.registry import TIGHTENERS
from engine.bounds.tighteners.tightener import Tightener
from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.model.simplify import EXACTLY, NEARLY, Simplified, simplify
from engine.model.tasks import MAXIMISING, TASKS, checked_task, posed, query_numbers
from engine.registry import Registry
from engine.run.choices import BELIEFS, REACHES, SCHEDULES, SIDES, SIMPLIFYING, STARTS, ZEROS
from engine.sizes import DEFAULT_MEMORY, format_size
from engine.strategies.plugins import PLUGINS
from engine.strategies.registry import STRATEGIES
from engine.structure.moves import Move
from engine.structure.orders import Order, check_sums_first, order_items, own_order
from engine.structure.overlaps import SHIFTS

MAX_ROUNDS = 1_000_000
MAX_SECONDS = 10**9
MAX_BEAM_WIDTH = 10**8


class Setting(NamedTuple):
    """How a setting is shown and checked.

    `label` names it in a form, `help` says what it does, and `metavar` stands for its value on the
    command line, which has no option for it if that is empty. `unset` says what None means. A
    setting may take one of `choices`, or a whole number within `limits`. With `chosen_by_auto`,
    `auto` refuses to be given it.
    """

    label: str
    help: str
    metavar: str = ""
    unset: str = ""
    choices: Registry | None = None
    limits: tuple[int, float] | None = None
    chosen_by_auto: bool = False


def _setting(default: Any, *described: Any, **details: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*described, **details)})


def _choice(default: str, label: str, help: str, choices: Registry, auto: bool = False) -> Any:
    return _setting(default, label, help, "NAME", choices=choices, chosen_by_auto=auto)


def _rounds(letter: str, when: str) -> Any:
    help = f"Rounds of tightening {when}."
    return _setting(None, letter, help, letter, "until they converge", limits=(0, MAX_ROUNDS))


def _budget(label: str, help: str, metavar: str, least: int, auto: bool = False) -> Any:
    limits = (least, math.inf)
    return _setting(None, label, help, metavar, "no limit", limits=limits, chosen_by_auto=auto)


@dataclass(frozen=True)
class Settings:
    """The inputs of a run, besides the model. They are those of the thesis's Algorithm 2, and more.

    Equal settings give equal runs, unless `time` cuts one short. The manual's reference describes
    each field, and so does `SETTINGS[name].help` in this module.

    `strategy`, `tightener` and `order` may have parameters, as in `"mine,alpha=2"`. A class, an
    instance or a function of your own is registered, and becomes such a text. These three names
    are looked up only when a run starts, so that a recorded run opens without its plug-ins.

    Raises
    ------
    InputError
        If a field has a value that no model could use.

    Examples
    --------
    >>> from engine import Settings
    >>> Settings(ibound=2, strategy="scope", memory="50MB").memory
    50000000
    """

    ibound: int | None = _setting(
        4,
        "i-bound",
        "A region holds at most this many variables besides the one that it eliminates.",
        "N",
        "only the budgets limit a region",
        limits=(1, math.inf),
    )
    strategy: str = _setting("mi", "Strategy", "Which moves are offered, and their scores.", "NAME")
    tightener: str = _choice("gradient", "Tightener", "What a round does.", TIGHTENERS)
    order: str | tuple[int, ...] = _setting(
        "cheapest",
        "Order",
        "The elimination order: its name, or the variables, first eliminated first.",
        "NAME|FILE",
    )
    side: str = _choice("both", "Bounds", "Which bounds are computed.", SIDES)
    beliefs: str = _choice(
        "by-start",
        "Beliefs of",
        "The bound whose beliefs a strategy sees, unless the strategy is about one side.",
        BELIEFS,
        auto=True,
    )
    initial_rounds: int | None = _rounds("T", "before the first move")
    move_rounds: int | None = _rounds("U", "after each move")
    final_rounds: int | None = _rounds("V", "after the last move")
    seed: int = _setting(
        0, "Seed", "The seed of all random choices and searches.", "N", limits=(0, math.inf)
    )
    memory: int | None = _setting(
        None,
        "Memory",
        "The memory limit, such as 500MB or a number of bytes. A run's moves stop there.",
        "SIZE",
        "1 GB, and an i-bound that needs far more is refused",
    )
    time: float | None = _setting(
        None, "Seconds", "The run then ends with its best bounds so far.", "SECONDS", "no limit"
    )
    schedule: str = _choice(
        "buckets", "Schedule", "In which order the buckets get their moves.", SCHEDULES, auto=True
    )
    batch: float = _setting(
        0.3,
        "Batch",
        "The share of the buckets that move at once under the schedule `batches`.",
        "SHARE",
        chosen_by_auto=True,
    )
    most_entries: int | None = _budget(
        "Table entries", "Moves stop when the regions' tables have this many entries.", "N", 1
    )
    most_moves: int | None = _budget("Moves", "Moves stop after this many.", "", 0, auto=True)
    start: str = _choice(
        "restart", "Lower bound's start", "What the lower bound starts from.", STARTS, auto=True
    )
    zeros: str = _choice("drop", "Zeros", "How the lower bound deals with zeros.", ZEROS)
    shifts: str = _choice(
        "pairs", "Shifts on", "The variables on which a bucket's regions trade shifts.", SHIFTS
    )
    assignment: tuple[int, ...] | None = _setting(
        None,
        "Assignment",
        "A state for each variable, which the lower bound starts from and never drops.",
        unset="search for one",
        chosen_by_auto=True,
    )
    clamp: tuple[tuple[int, int], ...] = _setting(
        (),
        "Clamped variables",
        "(variable, state) pairs. Only those states are summed, so `side` must be `lower`.",
        chosen_by_auto=True,
    )
    moves: tuple[tuple[int, Move], ...] = _setting(
        (),
        "Your moves",
        "(n, move) pairs. Your move is made in place of the run's n-th, counted from 0.",
        chosen_by_auto=True,
    )
    reach: str = _choice(
        "by-work", "Reach", "Which buckets the rounds after a move cover.", REACHES, auto=True
    )
    most_rounds: int | None = _budget(
        "Rounds", "All rounds stop after this many, whatever T, U and V are.", "", 0, auto=True
    )
    simplify: str = _choice(
        "off", "Simplify", "Whether the model is simplified first. `auto` has it on.", SIMPLIFYING
    )
    beam_width: int | None = _setting(
        None,
        "Beam width",
        "After the last round, a beam search keeps this many states at each variable, and tightens "
        "both bounds. For `auto` it is the most, and 0 turns off search, mean field and sampling.",
        "N",
        "no search, but `auto` searches as widely as its time allows",
        limits=(0, MAX_BEAM_WIDTH),
    )
    confidence: float = _setting(
        0.95, "Confidence", "The probability with which `auto`'s probable bounds both hold.", "P"
    )
    block_entries: int | None = _setting(
        None,
        "Block entries",
        "After the last round, mean field on blocks may raise the lower bound. Their exact tables "
        "have this many entries in all, and keep to the i-bound unless `block_ibound` is given.",
        "",
        "no mean field",
        limits=(1, math.inf),
        chosen_by_auto=True,
    )
    block_ibound: int | None = _setting(
        None,
        "Block i-bound",
        "The largest width of such a block.",
        "",
        "the i-bound",
        limits=(1, math.inf),
        chosen_by_auto=True,
    )
    task: str = _choice("PR", "Task", "The question that is asked of the model.", TASKS)
    query: tuple[int, ...] = _setting(
        (),
        "Query",
        "For `MMAP`, the variables to maximise over. For `MAR`, those to spend most time on.",
        "FILE|NAMES",
    )

    def __post_init__(self) -> None:
        store = partial(object.__setattr__, self)
        for name, checked in zip(
            ("task", "query"), checked_task(self.task, self.query), strict=True
        ):
            store(name, checked)
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if name in PLUGINS:
                if name != "order" or isinstance(value, str) or callable(value):
                    store(name, PLUGINS[name].text_of(value))
            elif setting.choices is not None:
                setting.choices[str(value)]
                store(name, str(value))
            elif setting.limits is not None and not (value is None and setting.unset):
                store(name, whole_number(_REFUSED.get(name, f"`{name}`"), value, *setting.limits))
        if not isinstance(self.order, str):
            store("order", order_items(self.order))
        if self.assignment is not None:
            store("assignment", _states(self.assignment))
        store("clamp", _pairs("clamp", self.clamp, "(variable, state) pairs"))
        store("moves", _pairs("moves", self.moves, "(number, move) pairs"))
        if self.memory is not None:
            store("memory", memory_size(self.memory))
        if self.time is not None:
            store("time", positive_number("The time limit, in seconds,", self.time, MAX_SECONDS))
        store("batch", positive_number("The share of buckets in a batch", self.batch, 1))
        store("confidence", positive_number("The confidence", self.confidence, 1))
        if self.confidence == 1:
            raise InputError("The confidence must be below 1. `lower` and `upper` are certain.")
        if self.block_entries and self.maximises:
            raise InputError(
                f"Mean field bounds a sum, so `block_entries` cannot serve {self.task}."
            )
        if self.clamp and self.side != "lower":
            raise InputError("Clamping gives only a lower bound, so it needs the side 'lower'.")

    @property
    def sides(self) -> tuple[Side, ...]:
        return SIDES[self.side]

    @property
    def maximises(self) -> bool:
        """Whether the task does. The lower bound is then an assignment's value, with no tables."""
        return self.task in MAXIMISING

    @property
    def has_lower_tables(self) -> bool:
        return Side.LOWER in self.sides and not self.maximises

    @property
    def belief_side(self) -> Side:
        """The bound that the strategy looks at, if that one is at work and finite."""
        if (kind := STRATEGIES.get(self.strategy)) and kind.side:
            return kind.side
        return Side.LOWER if self.belief_kind == "lower" and not self.maximises else Side.UPPER

    @property
    def belief_kind(self) -> str:
        """`beliefs`, with `by-start` worked out."""
        usual = "lower" if self.start == "thesis" else "weight-one"
        return usual if self.beliefs == "by-start" else self.beliefs

    @property
    def starts_from_assignment(self) -> bool:
        return Side.LOWER in self.sides and self.start in ("restart", "assignment")

    @property
    def needs_upper(self) -> bool:
        """Whether the moves have an upper bound, which may only serve the start or the scores."""
        kind = STRATEGIES.get(self.strategy)
        scores = kind is not None and kind.uses_beliefs and self.belief_side is Side.UPPER
        return self.keeps_upper or self.start in ("restart", "upper") or scores

    @property
    def keeps_upper(self) -> bool:
        """Whether the last rounds have an upper bound: to report it, or to guide the search."""
        return (
            Side.UPPER in self.sides
            or bool(self.beam_width or self.block_entries)
            or self.task != "PR"
        )

    @property
    def footprint(self) -> int:
        """The run's memory, in that of one side with an ordinary tightener."""
        alone = not self.keeps_upper and self.start == "upper"
        # A bound that maximises has a smoothed copy.
        sides = 1 if alone else (self.has_lower_tables or self.maximises) + self.needs_upper
        return sides * int(TIGHTENERS.get(self.tightener, Tightener).footprint)

    @property
    def memory_limit(self) -> int:
        return DEFAULT_MEMORY if self.memory is None else self.memory

    def check_names(self) -> None:
        """Refuse a strategy, tightener or order that is unknown here or unfit for the task."""
        for name, registry in PLUGINS.items():
            if isinstance(text := getattr(self, name), str):
                registry.arguments(text)
        for registry, text in ((STRATEGIES, self.strategy), (TIGHTENERS, self.tightener)):
            able = [name for name, each in registry.items() if _maximises(each)]
            if self.maximises and (kind := registry.get(text)) and not _maximises(kind):
                raise InputError(
                    f"The {registry.noun} {text!r} works on sums alone, so it cannot serve "
                    f"{self.task}. Choose from: {', '.join(able)}."
                )

    @property
    def plugins(self) -> dict[str, str]:
        """Those of `strategy`, `tightener` and `order` that name a user's own."""
        texts = {name: getattr(self, name) for name in PLUGINS}
        named = {name: text for name, text in texts.items() if isinstance(text, str)}
        return {name: text for name, text in named.items() if not PLUGINS[name].is_built_in(text)}

    def check_least(self, needed: int) -> None:
        """Refuse a run that needs at least so many bytes before any move."""
        if needed > self.memory_limit:
            raise LimitError(
                f"Even the smallest join graph of this model needs at least {format_size(needed)}, "
                f"past the memory limit of {format_size(self.memory_limit)}."
            )

    def numbered(self, model: Model) -> "Settings":
        """These settings with the numbers of variables and states in place of their names."""
        order = self.order if isinstance(self.order, str) else own_order(model, self.order)
        clamp = tuple(model.stored_observation(*pair) for pair in self.clamp)
        query = query_numbers(model, self.query)
        if self.task == "MMAP" and not isinstance(order, str):
            # Here, since simplifying might remove the variables that show the fault.
            free = set(model.free)
            check_sums_first(posed(model, self.task, query), [v for v in order if v in free])
        same = (order, clamp, query) == (self.order, self.clamp, self.query)
        return self if same else replace(self, order=order, clamp=clamp, query=query)

    def working_model(self, model: Model) -> Model:
        """The model that the run works on: simplified if asked, and with the clamps observed."""
        return self.simplified(model).model

    def simplified(self, model: Model) -> Simplified:
        """The working model, and the way back from it to `model`."""
        model = posed(model, self.task, self.query)
        # Only a sum gains from splitting tables that rounded rows leave nearly constant.
        tolerance = EXACTLY if self.task == "MAP" else NEARLY
        found = simplify(model, tolerance) if self.simplify == "on" else Simplified(model, ())
        if not self.clamp:
            return found
        model = found.model
        clamp = dict(model.stored_observation(*pair) for pair in self.clamp)
        if observed := clamp.keys() & model.evidence.keys():
            raise InputError(f"{model.names[min(observed)]} is observed, so it cannot be clamped.")
        return replace(found, model=model.observe_indices(clamp))


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Settings)}
# The settings that take a name, and the names that each takes.
CHOICES = {name: each.choices for name, each in SETTINGS.items() if each.choices is not None}
# What a refusal calls a setting, where that is not its name.
_REFUSED = {
    "ibound": "The i-bound",
    "seed": "The seed",
    **dict.fromkeys(("initial_rounds", "move_rounds", "final_rounds"), "A number of rounds"),
}


class SettingKeywords(TypedDict, total=False):
    """The fields of `Settings` but `strategy`, so that editors show them as keywords of `solve`."""

    ibound: int | None
    tightener: str | Tightener | type[Tightener]
    order: str | Iterable[int | str] | Order | Callable[..., Iterable[int | str]]
    side: str
    beliefs: str
    initial_rounds: int | None
    move_rounds: int | None
    final_rounds: int | None
    seed: int
    memory: float | str | None
    time: float | None
    schedule: str
    batch: float
    most_entries: int | None
    most_moves: int | None
    start: str
    zeros: str
    shifts: str
    assignment: Iterable[int] | None
    clamp: Mapping[Any, Any] | Iterable[tuple[Any, Any]]
    moves: Iterable[tuple[int, Move]]
    reach: str
    most_rounds: int | None
    simplify: str
    beam_width: int | None
    confidence: float
    block_entries: int | None
    block_ibound: int | None
    task: str
    query: Iterable[int | str]


def _maximises(kind: Any) -> bool:
    return bool(kind.maximises) and getattr(kind, "side", None) is not Side.LOWER


def _states(assignment: Any) -> tuple[int, ...]:
    if isinstance(assignment, Mapping | str) or not isinstance(assignment, Iterable):
        raise InputError("The setting 'assignment' takes a list of states.")
    assignment = tuple(assignment)
    if set(map(type, assignment)) == {int} and min(assignment) >= 0:
        return tuple(assignment)
    return tuple(whole_number("A state in an assignment", state, 0) for state in assignment)


def _pairs(name: str, value: Any, described: str) -> tuple[tuple[Any, Any], ...]:
    try:
        return tuple((a, b) for a, b in (value.items() if isinstance(value, Mapping) else value))
    except (TypeError, ValueError):
        raise InputError(f"The setting {name!r} takes {described}.") from None
