"""Changing the model and the order of a session's run, with undo. Each change starts a new run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce

from engine.errors import InputError
from engine.model.edits import Draft, Edit, Verb
from engine.model.generators import GridSpec
from engine.model.model import Scope
from engine.run.settings import Settings
from explorer.session.observable import Observable
from explorer.session.request import Request, with_numbered_query
from explorer.session.run import Run
from explorer.session.session import Session
from explorer.session.sources import Subject, edited, from_grid, given

# These neither read each other's results nor renumber the variables.
_OVERWRITING = (Verb.PLACE, Verb.CONDITIONAL)


@dataclass(frozen=True)
class _Version:
    """The model `base` after `edits`. `picked` are the variables that the visitor has put at the
    head of `order`. Variables are given by their `identities`, which a removal does not change.
    """

    base: Subject
    edits: tuple[Edit, ...]
    order: str | tuple[int, ...]
    query: tuple[int, ...] = ()
    picked: tuple[int, ...] = ()

    def draft(self) -> Draft:
        draft = Draft(self.base.model)
        for edit in self.edits:
            draft.apply(edit)
        return draft


class Builder(Observable):
    """The edits that lead to the session's model. Whoever draws them watches this, not the session.

    A change that the engine refuses is taken back. `scope` has the variables of what is selected.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.scope: Scope = ()
        self._session = session
        self._root: Run | None = None
        self._asked: Request | None = None
        self._settings = Settings()
        # The versions that lead to the one asked for, and to the one on show.
        self._wanted: tuple[_Version, ...] = ()
        self._shown: tuple[_Version, ...] = ()
        self._identities: list[int] = []
        session.watch(self._follow)
        self._follow()

    @property
    def can_undo(self) -> bool:
        return len(self._wanted) > 1

    @property
    def picked(self) -> tuple[int, ...]:
        return _numbers(self._shown[-1].picked, self._identities) if self._shown else ()

    def draft(self) -> Draft:
        """The model with all the edits so far, those that are still being run included."""
        return self._wanted[-1].draft()

    def edit(self, *edits: Edit) -> None:
        """One undo takes them all back."""
        if self._wanted:
            last = self._wanted[-1]
            self._run(*self._wanted, replace(last, edits=reduce(_extended, edits, last.edits)))

    def clear(self) -> None:
        """Start from a model with no variable. A link names it as the smallest grid, cleared."""
        base, self.scope = from_grid(GridSpec(rows=1, columns=1)), ()
        self._run(*self._wanted, _Version(base, (Edit(Verb.CLEAR, ()),), Settings().order))

    def pick(self, variable: int) -> None:
        """Eliminate `variable` after those picked so far, or take it out of them again."""
        if (run := self._root) is None:
            return
        if variable not in run.model.free:
            raise InputError(f"{run.model.names[variable]} is not summed over, so it has no place.")
        last, identities = self._wanted[-1], self._identities
        picked = tuple(v for v in last.picked if v != identities[variable])
        picked += (identities[variable],) * (picked == last.picked)
        order = dict.fromkeys((*picked, *(identities[v] for v in run.trace.order.variables)))
        self._run(*self._wanted, replace(last, order=tuple(order), picked=picked))

    def use_order(self, name: str) -> None:
        if self._wanted:
            self._run(*self._wanted, replace(self._wanted[-1], order=name, picked=()))

    def undo(self) -> None:
        if self.can_undo:
            self._run(*self._wanted[:-1])

    def _run(self, *versions: _Version) -> None:
        last = versions[-1]
        order, identities = last.order, last.draft().identities
        if not isinstance(order, str):
            # A variable that is new, or no longer observed, needs a place too.
            order = _numbers(dict.fromkeys((*order, *identities)), identities)
        settings = replace(self._settings, order=order)
        if (query := _numbers(last.query, identities)) or not settings.query:
            settings = replace(settings, query=query)
        else:
            # None of the variables that were asked about is left.
            settings = replace(settings, query=(), task=Settings().task)
        self._asked = Request(partial(edited, partial(given, last.base), last.edits), settings)
        self._wanted = versions
        self._session.runs.start(self._asked)

    def _follow(self) -> None:
        runs = self._session.runs
        if runs.all and not runs.waiting:
            if (root := runs.all[0]) is not self._root:
                self._root = root
                if self._asked is None or runs.request is not self._asked:
                    self._adopt(root)
                self._shown = self._wanted
                self._identities = self._shown[-1].draft().identities
            self._wanted = self._shown
        self.param.trigger("changed")

    def _adopt(self, run: Run) -> None:
        request, edits = self._session.runs.request, run.subject.edits
        settings = run.whole_settings
        if request:
            settings = with_numbered_query(request.settings, run.model)
        self._settings, self.scope = replace(settings, moves=(), assignment=None, clamp=()), ()
        # The runs of `auto` have orders that it chose, and the visitor did not.
        order = request.settings_for(run.model).order if request else run.settings.order
        last = _Version(run.subject.unedited, edits, order)
        identities = last.draft().identities
        if not isinstance(order, str):
            last = replace(last, order=tuple(identities[v] for v in order))
        last = replace(last, query=tuple(identities[v] for v in settings.query))
        first = int(bool(edits) and edits[0].verb is Verb.CLEAR)
        self._wanted = tuple(replace(last, edits=edits[:n]) for n in range(first, len(edits) + 1))


def _extended(edits: tuple[Edit, ...], new: Edit) -> tuple[Edit, ...]:
    """With `new` last, and without an earlier edit that it overwrites, so that links stay short."""
    for rank in reversed(range(len(edits)) if new.verb in _OVERWRITING and new.scope else ()):
        if (edits[rank].verb, edits[rank].scope) == (new.verb, new.scope):
            return (*edits[:rank], *edits[rank + 1 :], new)
        if edits[rank].verb not in _OVERWRITING:
            break
    return (*edits, new)


def _numbers(wanted: Iterable[int], identities: list[int]) -> tuple[int, ...]:
    """The present numbers of the variables with the `wanted` identities that are left."""
    numbers = {identity: v for v, identity in enumerate(identities)}
    return tuple(numbers[identity] for identity in wanted if identity in numbers)
