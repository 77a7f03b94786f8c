"""Order files: the number of variables, then the variables, first eliminated first."""

from engine.errors import InputError
from engine.formats.tokens import Tokens


def parse_order(text: str, source: str = "The order") -> tuple[int, ...]:
    """The variables listed in `text`. Whether they suit a model is checked when they are used."""
    tokens = Tokens(text, source)
    count = tokens.whole("the number of variables")
    if count != tokens.remaining:
        raise InputError(
            f"{source} starts with the count {count}, but {tokens.remaining} variables follow."
        )
    return tuple(tokens.whole("a variable") for _ in range(count))
