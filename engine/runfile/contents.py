"""What a run file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

from engine.errors import InputError, LimitError
from engine.model.model import Model
from engine.model.tasks import Assignment
from engine.run.settings import Settings
from engine.run.trace import Trace
from engine.solving.result import Progress

MAX_RUNS = 100
# Views and exports repeat a name at every step.
MAX_NAME = 1000


@dataclass(frozen=True)
class AutoFindings:
    """What `auto` found besides its runs. The fields are those of `Result`.

    The last entry of `history` has the final bounds, estimate and probable bounds. Under the task
    `MAR`, `marginals` has for each state of each variable its low bound, estimate and high bound.
    """

    history: tuple[Progress, ...]
    confidence: float
    estimate_is: str | None = None
    estimate_spread: float | None = None
    assignment: Assignment | None = None
    marginals: tuple[tuple[tuple[float, float, float], ...], ...] = ()


@dataclass(frozen=True)
class Runs:
    """Named runs of one model: the content of a run file.

    Parameters
    ----------
    traces
        From 1 to 100 runs, by name.
    title
        The model's title.
    exact
        The exact ln Z, or the exact value of the runs' task, if it is known.
    interval
        The lower and upper bound that `auto` found, if these are its runs. Each of them may show
        only one of the two.
    auto
        The `history`, `confidence`, `estimate_is` and `estimate_spread` of its result, likewise.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> model = generate_grid(GridSpec(rows=3, columns=3))
    >>> runs = Runs({name: record(model, strategy=name) for name in ("mi", "scope")})
    >>> list(runs.only("scope").traces)
    ['scope']
    """

    traces: Mapping[str, Trace]
    title: str = "Model"
    exact: float | None = None
    interval: tuple[float, float] | None = None
    auto: AutoFindings | None = None

    def __post_init__(self) -> None:
        if not self.traces or not all(map(len, self.traces.values())):
            raise InputError("There must be a run, and each run needs at least its first step.")
        if len(self.traces) > MAX_RUNS:
            raise LimitError(f"A run file holds at most {MAX_RUNS} runs.")
        if not all(same_model(self.model, trace.model) for trace in self.traces.values()):
            raise InputError("The runs of one file must be of the same model.")
        questions = {(s.task, frozenset(s.query)) if s.maximises else () for s in self._settings}
        if len(questions) > 1:
            raise InputError("The runs of one file must bound the same value: one task and query.")
        model = self.model
        names = chain([self.title], self.traces, model.names, *model.state_names)
        if max(map(len, names)) > MAX_NAME:
            raise LimitError(f"A name in a run file has at most {MAX_NAME:,} characters.")

    @classmethod
    def of(cls, runs: "Runs | Trace") -> "Runs":
        """Wrap a single trace under its strategy's name. `Runs` are returned as they are."""
        return cls({runs.settings.strategy: runs}) if isinstance(runs, Trace) else runs

    @property
    def model(self) -> Model:
        """The model that all the runs share."""
        return next(iter(self.traces.values())).model

    @property
    def _settings(self) -> list[Settings]:
        return [trace.settings for trace in self.traces.values()]

    def only(self, name: str) -> "Runs":
        """A copy that holds just the run of this name."""
        if name not in self.traces:
            names = ", ".join(map(repr, self.traces))
            raise InputError(f"There is no run {name!r}. Choose from: {names}.")
        return replace(self, traces={name: self.traces[name]})


def same_model(a: Model, b: Model) -> bool:
    """Compare two models by value, since one that came back from a worker is a copy."""

    def outline(model: Model) -> tuple[object, ...]:
        return model.domains, model.names, model.evidence, [f.scope for f in model.factors]

    return a is b or (
        outline(a) == outline(b)
        and all((f.table == g.table).all() for f, g in zip(a.factors, b.factors, strict=True))
    )
