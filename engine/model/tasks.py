"""The questions that can be asked of a model. Each sums over some variables and maximises the rest.

The names are those of the UAI competitions.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from engine.errors import InputError
from engine.model.model import Model
from engine.model.names import is_index
from engine.registry import Registry

TASKS = Registry(
    "task",
    {
        "PR": "ln Z: the log of the sum over all assignments.",
        "MAR": "ln Z, and each variable's marginal within guaranteed bounds.",
        "MAP": "The assignment of the largest weight, and the log of that weight.",
        "MMAP": "Marginal MAP: the best states of the query's variables, with the rest summed out.",
    },
)
MAXIMISING = ("MAP", "MMAP")

# A state for each variable, and None for one that is summed.
Assignment = tuple[int | None, ...]

_posed: WeakKeyDictionary[Model, dict[str, Model]] = WeakKeyDictionary()


def value_name(task: str) -> str:
    """What the bounds of this task lie around, as a formula's side: `ln Z` or `MAP value`."""
    return f"{task} value" if task in MAXIMISING else "ln Z"


def checked_task(task: object, query: object) -> tuple[str, tuple[int | str, ...]]:
    """The task's name and its query's variables as they were given, if the two go together."""
    TASKS[name := str(task).upper()]
    if isinstance(query, str) or is_index(query):
        query = (query,)
    if not isinstance(query, Iterable):
        raise InputError(f"A query is a list of variables, not {query!r:.60}.")
    variables = tuple(int(v) if is_index(v) else str(v) for v in query)
    if name == "MMAP" and not variables:
        raise InputError("Marginal MAP needs a query: the variables to maximise over.")
    if variables and name not in ("MAR", "MMAP"):
        raise InputError(f"A query goes with the task MMAP or MAR, and the task is {name}.")
    return name, variables


def query_numbers(model: Model, query: Iterable[int | str]) -> tuple[int, ...]:
    """The numbers of a query's variables, each once. An integer there counts from 0."""
    numbers = tuple(dict.fromkeys(v if isinstance(v, int) else model.variable(v) for v in query))
    if (
        wrong := next((v for v in numbers if v not in range(len(model.domains))), None)
    ) is not None:
        raise InputError(
            f"The query names variable {wrong}, but the variables are "
            f"0 to {len(model.domains) - 1}."
        )
    return numbers


def posed(model: Model, task: str, query: Sequence[int | str] = ()) -> Model:
    """`model` with the variables that the task maximises. The same call gives the same object."""
    if task not in MAXIMISING:
        return model
    maximised = frozenset(
        range(len(model.domains)) if task == "MAP" else query_numbers(model, query)
    )
    # Only each task's last is kept, since a model may be asked many queries.
    known = _posed.setdefault(model, {})
    if task not in known or known[task].maximised != maximised:
        known[task] = replace(model, maximised=maximised, known_grid=model.grid)
    return known[task]


def named_assignment(model: Model, assignment: Assignment) -> dict[str, str]:
    """Give an assignment in the model's own names.

    Parameters
    ----------
    model
        The model that was solved.
    assignment
        The `assignment` of a `Result` or an `Exact`.

    Returns
    -------
    dict
        The name of each variable's state, by the variable's name. Summed variables are left out.

    Examples
    --------
    >>> from engine import from_arrays, named_assignment, solve
    >>> coin = from_arrays([(["coin"], [1, 3])], states={"coin": ["heads", "tails"]})
    >>> named_assignment(coin, solve(coin, task="MAP").assignment)
    {'coin': 'tails'}
    """
    if assignment is None:
        raise InputError("There is no assignment: none was found, or the task maximises nothing.")
    states = enumerate(assignment)
    return {model.names[v]: model.state_name(v, s) for v, s in states if s is not None}
