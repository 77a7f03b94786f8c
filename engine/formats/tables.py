"""The parts that UAI and Ergo files share: domain sizes, scopes, then one table per scope."""

from itertools import islice
from typing import NamedTuple

from engine.formats.entries import read_entries
from engine.formats.tokens import Tokens
from engine.model.model import Factor, Scope


class Contents(NamedTuple):
    """What follows a UAI file's header. `scopes` and `end` are positions in its text."""

    domains: tuple[int, ...]
    factors: tuple[Factor, ...]
    children: list[int | None]
    scopes: slice
    end: int


class TableReader:
    """Reads the domains at once, then each scope, then all tables, and keeps within the limits."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._scopes: list[Scope] = []
        self._sizes: list[int] = []
        self._entries = 0
        self.children: list[int | None] = []
        self.domains = self._read_domains()

    def read_scope(self, last: Scope = ()) -> None:
        """Read a length and that many variables. The variables `last` complete the scope.

        Its very last variable, which is the child in a Bayesian network, joins `children`.
        """
        tokens, domains, factor = self._tokens, self.domains, f"factor {len(self._scopes)}"
        wanted, seen, scope, size = f"a variable of {factor}", set(last), [], 1.0
        for _ in range(tokens.whole(f"the number of variables in {factor}")):
            if (v := tokens.whole(wanted)) >= len(domains):
                tokens.refuse(
                    f"{factor} names variable {v}, but the variables are 0 to {len(domains) - 1}"
                )
            if v in seen:
                tokens.refuse(f"{factor} names variable {v} twice")
            seen.add(v)
            scope.append(v)
        scope += last
        self.children.append(scope[-1] if scope else None)
        # One-state variables go first, or a table could pass numpy's 64 axes.
        kept = tuple([v for v in scope if domains[v] > 1])
        for v in kept:
            size *= domains[v]
        tokens.limit(self._entries + size, "table entries", factor)
        self._entries += int(size)
        self._scopes.append(kept)
        self._sizes.append(int(size))

    def read_factors(self, logs: bool = False) -> tuple[Factor, ...]:
        """Each table is a length, then entries. The scope's last variable changes fastest."""
        tokens, factors = self._tokens, []
        for index, (scope, size) in enumerate(zip(self._scopes, self._sizes, strict=True)):
            what = f"the table of factor {index}"
            if (declared := tokens.whole(f"the size of {what}")) != size:
                tokens.refuse(f"{what} declares {declared:,} entries, but its scope needs {size:,}")
            table = read_entries(tokens, islice(tokens, size), what, logs)
            if table.size < size:
                tokens.refuse(f"the file ends early: {what} has {table.size:,} of {size:,} entries")
            factors.append(Factor(scope, table.reshape([self.domains[v] for v in scope])))
        return tuple(factors)

    def _read_domains(self) -> tuple[int, ...]:
        tokens, domains, states = self._tokens, [], 0
        count = tokens.whole("the number of variables")
        tokens.limit(count, "variables", "the header")
        for v in range(count):
            domains.append(tokens.whole(f"the number of states of variable {v}"))
            if not domains[v]:
                tokens.refuse(f"variable {v} has no states")
            states += domains[v]
            tokens.limit(states, "states", f"variable {v}")
        return tuple(domains)


def ignored(source: str, count: int) -> list[str]:
    """A note that `count` words after the last table were ignored. There is none for 0."""
    return [f"{source}: ignored {count:,} token(s) after the last table."] if count else []
