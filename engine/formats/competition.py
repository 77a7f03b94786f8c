"""The small files that go with a model in the UAI competitions: orders, queries and results."""

import math
from collections.abc import Sequence
from numbers import Real

from engine.errors import InputError
from engine.formats.tokens import Tokens
from engine.model.model import Floats, Model
from engine.model.tasks import Assignment


def parse_order(
    text: str, source: str = "The order", model: Model | None = None
) -> tuple[int, ...]:
    """Read an order file: a count, then the variables. They are checked when a model uses them.

    A file that lists each of 0 … n − 1 once, as toulbar2's do, needs no count. If it starts
    with n − 1, only the `model` tells that from a count. With that, it may also omit observed ones.
    """
    tokens = Tokens(text, source)
    count = tokens.whole("the number of variables")
    tokens.limit(count, "variables", "the count")
    order: list[int] = []
    for word in tokens:
        order.append(tokens.as_whole(word, "a variable"))
        tokens.limit(len(order), "variables", "the order")
    if model is not None and _is_whole_order((count, *order), model):
        return (count, *order)
    if len(order) == count:
        return tuple(order)
    if sorted([count, *order]) != list(range(len(order) + 1)):
        tokens.refuse(f"the file starts with the count {count}, but {len(order)} variables follow")
    return (count, *order)


def _is_whole_order(variables: Sequence[int], model: Model) -> bool:
    listed = set(variables)
    is_distinct = len(listed) == len(variables)
    return is_distinct and max(listed) < len(model.domains) and listed.issuperset(model.free)


def format_pr(ln_z: float | None) -> str:
    """Give the text of a `.PR` file, as the UAI competitions use it.

    Parameters
    ----------
    ln_z
        The natural log of Z. None, NaN and +∞ are refused.

    Returns
    -------
    str
        `PR`, and then the log of Z to base 10.

    Examples
    --------
    >>> import math
    >>> from engine import format_pr
    >>> format_pr(math.log(100)).split()
    ['PR', '2.0']
    """
    if not isinstance(ln_z, Real) or not float(ln_z) < math.inf:
        raise InputError(f"A .PR file needs a value of ln Z, not {ln_z!r:.40}.")
    return f"PR\n{float(ln_z) / math.log(10)!r}\n"


def format_mar(marginals: Sequence[Floats] | None) -> str:
    """Give the text of a `.MAR` file, as the UAI competitions use it.

    Parameters
    ----------
    marginals
        Each variable's probabilities. None is refused.

    Returns
    -------
    str
        `MAR`, the number of variables, then each one's number of states and its probabilities.

    Examples
    --------
    >>> from engine import format_mar
    >>> print(format_mar([[0.25, 0.75]]), end="")
    MAR
    1 2 0.25 0.75
    """
    if marginals is None:
        raise InputError("A .MAR file needs marginals, and there are none.")
    try:
        variables = [" ".join(map(repr, [len(p), *map(float, p)])) for p in marginals]
    except (TypeError, ValueError):
        raise InputError("A .MAR file needs a list of probabilities for each variable.") from None
    return f"MAR\n{' '.join([str(len(variables)), *variables])}\n"


def format_map(assignment: Assignment | None, task: str = "MAP") -> str:
    """Give the text of a `.MAP` or `.MMAP` file, as the UAI competitions use it.

    Parameters
    ----------
    assignment
        A state for each variable, and None for a summed one. None is refused.
    task
        `MAP` or `MMAP`.

    Returns
    -------
    str
        For `MAP`, the number of variables and then each one's state. For `MMAP`, the number of
        maximised variables and then each one's number and state.

    Examples
    --------
    >>> from engine import format_map
    >>> format_map((1, 0)).split(), format_map((None, 2), "MMAP").split()
    (['MAP', '2', '1', '0'], ['MMAP', '1', '1', '2'])
    """
    if not isinstance(assignment, Sequence) or task not in ("MAP", "MMAP"):
        raise InputError("This file needs an assignment, and the task MAP or MMAP.")
    if task == "MAP" and None in assignment:
        raise InputError("A .MAP file needs a state for every variable. Give the task MMAP.")
    states = [(v, state) for v, state in enumerate(assignment) if state is not None]
    words = [f"{v} {state}" if task == "MMAP" else str(state) for v, state in states]
    return f"{task}\n{' '.join([str(len(words)), *words])}\n"
