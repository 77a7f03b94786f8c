"""Order files: the number of variables, then the variables, first eliminated first."""

from itertools import islice

from engine.formats.tokens import Tokens


def parse_order(text: str, source: str = "The order") -> tuple[int, ...]:
    """The variables listed in `text`. Whether they suit a model is checked when they are used."""
    tokens = Tokens(text, source)
    count = tokens.whole("the number of variables")
    tokens.limit(count, "variables", "the count")
    order = tuple(tokens.as_whole(word, "a variable") for word in islice(tokens, count))
    if (found := len(order) + sum(1 for _ in tokens)) != count:
        tokens.refuse(f"the file starts with the count {count}, but {found} variables follow")
    return order
