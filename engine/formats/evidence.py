"""The UAI evidence format: a count, then that many pairs of variable and state."""

from collections.abc import Mapping

from engine.errors import InputError
from engine.formats.tokens import Tokens


def parse_evidence(text: str, source: str = "The evidence") -> dict[int, int]:
    """Variable → state. The older form, which starts with a sample count of 1, is read too."""
    tokens = Tokens(text, source)
    numbers = [tokens.whole("a count, variable or state") for _ in range(tokens.remaining)]
    if not numbers:
        return {}
    # Line layout says nothing: only the parity of the token count tells the two forms apart.
    skipped = int(len(numbers) % 2 == 0 and numbers[0] == 1)
    count, *pairs = numbers[skipped:]
    if len(pairs) != 2 * count:
        if _holds_samples(numbers):
            raise InputError(f"{source} holds {numbers[0]} evidence samples. Keep one of them.")
        raise InputError(
            f"{source} announces {count} observation(s), which take {2 * count} numbers, "
            f"but {len(pairs)} follow."
        )
    evidence: dict[int, int] = {}
    for index, (variable, state) in enumerate(zip(pairs[::2], pairs[1::2], strict=True)):
        if evidence.setdefault(variable, state) != state:
            tokens.refuse(
                f"variable {variable} is observed as both {evidence[variable]} and {state}",
                skipped + 1 + 2 * index,
            )
    return evidence


def format_evidence(evidence: Mapping[int, int]) -> str:
    """The plain form, one observation to a line."""
    return "".join([f"{len(evidence)}\n", *(f"{v} {s}\n" for v, s in sorted(evidence.items()))])


def _holds_samples(numbers: list[int]) -> bool:
    at = 1
    for _ in range(numbers[0]):
        if at >= len(numbers):
            return False
        at += 1 + 2 * numbers[at]
    return at == len(numbers)
