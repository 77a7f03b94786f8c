"""A lesson as data: its runs, the switches on them, and its slides."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

from explorer.session.request import Request

OWN_ORDER = "own_order"
Rows = tuple[tuple[str, ...], ...]
# The rank of the chosen value of each of a lesson's switches.
Variant = tuple[int, ...]
# A run's name, and the ranks of the switches that it has.
RunKey = tuple[str, Variant]


@dataclass(frozen=True)
class Question:
    """`answer` is a choice's number, or a value in braces. With `conditions` it is 0.

    A choice is then the answer if its condition holds. `tolerance` is a share if `relative`.
    """

    kind: str
    answer: int | str
    choices: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    tolerance: float | None = None
    relative: bool = False


@dataclass(frozen=True)
class Slide:
    """A text, beside rows of `views` of the named `run` at a place in it.

    The slide after a `question` reveals its answer. `where` finds the slide in its file.
    """

    text: str
    run: str
    at: str = "start"
    views: Rows = (("model", "join graph"), ("bounds",))
    question: Question | None = None
    where: str = ""


class Switch(NamedTuple):
    """A setting of the named `runs` that the reader may set to any of `values`."""

    runs: tuple[str, ...]
    values: tuple[Any, ...]
    labels: tuple[str, ...]
    first: int


@dataclass(frozen=True)
class Lesson:
    """`address` names it in links. The `plain` runs are variable elimination.

    The `tabulated` runs are those whose blackboard a slide shows or reads a value from.
    """

    file: str
    title: str
    about: str
    runs: dict[str, Request]
    slides: tuple[Slide, ...]
    plain: frozenset[str] = frozenset()
    tabulated: frozenset[str] = frozenset()
    switches: dict[str, Switch] = field(default_factory=dict)
    address: str = ""
    bundled: bool = False

    @property
    def first_variant(self) -> Variant:
        return tuple(switch.first for switch in self.switches.values())

    @property
    def questions(self) -> list[int]:
        """The ranks of the slides that ask one."""
        return [rank for rank, slide in enumerate(self.slides) if slide.question]

    def variants(self) -> Iterator[Variant]:
        return product(*(range(len(switch.values)) for switch in self.switches.values()))

    def labels(self, variant: Variant) -> dict[str, str]:
        return {n: s.labels[k] for (n, s), k in zip(self.switches.items(), variant, strict=True)}

    def key(self, run: str, variant: Variant) -> RunKey:
        ranks = zip(self.switches.values(), variant, strict=True)
        return run, tuple(rank for switch, rank in ranks if run in switch.runs)

    def request(self, run: str, variant: Variant) -> Request:
        ranks = zip(self.switches.items(), variant, strict=True)
        changes = {name: switch.values[k] for (name, switch), k in ranks if run in switch.runs}
        request = self.runs[run]
        own_order = changes.pop(OWN_ORDER, request.own_order)
        return Request(request.source, replace(request.settings, **changes), own_order)

    def variant_text(self, variant: Variant) -> str:
        """What to add to a place in the file, if a mistake may lie with the switches."""
        chosen = ", ".join(f"{name} = {label}" for name, label in self.labels(variant).items())
        return f", with {chosen}" * (variant != self.first_variant)


@dataclass(frozen=True)
class Broken:
    """A file that is no lesson, and why. `error` has a line for each mistake."""

    file: str
    error: str
    address: str = ""
