"""Every step of a run drawn ahead of time by the app's own views, as data for `player.js`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from engine.collector import collector_paused
from engine.errors import LimitError
from engine.run.steps import Kind
from engine.sizes import format_size
from explorer.export.forks import forked
from explorer.render import svg
from explorer.render.html import card_html
from explorer.render.palette import Palette
from explorer.render.plot import Plot
from explorer.render.plot_scene import ScenePlot
from explorer.render.scene import Scene, Size
from explorer.session.frame import Frame
from explorer.session.run import Run, Unit
from explorer.views.readout import readout_html
from explorer.views.registry import VIEWS, extra_views, slug
from explorer.views.sentence import sentence_html
from explorer.views.view import changes_structure

MAX_MARKUP = 150 * 10**6
_MAX_TICKS = 150
MAX_STEPS = 6000
# Fewer steps are drawn sooner than processes are started.
_LEAST_FORKED = 200
# Drawing a step's pictures takes time in proportion to the model, past a few hundred variables.
MAX_PICTURES, _LEAST_PICTURES, _PICTURED_VARIABLES = 1500, 60, 600_000
# Text is cut around each number that fills an element, so that the rest is stored only once.
_NUMBER = re.compile(r"(?<=>)(−?\d+\.\d+)(?=<)")
_PHONE_SCENE, _PHONE_PLOT = Size(366, 340), Size(366, 190)

# The views to draw, each with the size of its picture, and perhaps a second size for a phone.
Cards = dict[str, tuple[Size, ...]]
_Store = Callable[[Iterable[str]], int]


class _StyledPalette(Palette):
    """Its colours are the page's CSS variables, so one drawing serves light and dark."""

    def tint(self, colour: str, share: float) -> str:
        return _mixed(colour, share)


@lru_cache(maxsize=1024)
def _mixed(colour: str, share: float) -> str:
    return f"color-mix(in srgb,{colour} {share:.0%},var(--paper))"


_PALETTE = _StyledPalette(*(f"var(--{field.name})" for field in fields(Palette)))


class _Pieces(dict[str, int]):
    """Gives each new piece of markup the next number."""

    size = 0

    def __missing__(self, piece: str) -> int:
        self.size += len(piece)
        if self.size > MAX_MARKUP:
            raise LimitError(
                f"The page would hold more than {format_size(MAX_MARKUP)} of pictures and text. "
                "Export fewer runs, or share the run file."
            )
        return self.setdefault(piece, len(self))


class _Markup:
    """Stores each piece of markup once, and each content, which is a list of pieces, once."""

    def __init__(self) -> None:
        self.pieces = _Pieces()
        self.contents: dict[tuple[int, ...], int] = {}

    def store(self, markup: Iterable[str]) -> int:
        content = tuple(map(self.pieces.__getitem__, markup))
        return self.contents.setdefault(content, len(self.contents))

    def take(self, pieces: list[str], contents: list[tuple[int, ...]]) -> list[int]:
        """Store the contents of another, and give their numbers here."""
        number, known = list(map(self.pieces.__getitem__, pieces)).__getitem__, self.contents
        return [known.setdefault(tuple(map(number, each)), len(known)) for each in contents]


class _Drawn(NamedTuple):
    """One part of the page at every kept step, with its own numbers for pieces and contents.

    `changes` has, for each step, the elements that get a new content. `places` are by plot.
    """

    pieces: list[str]
    contents: list[tuple[int, ...]]
    changes: list[dict[str, int]]
    places: dict[str, list[float]]


class ExportedFrames:
    """`data` stores each piece of markup once, and each content, which is a list of pieces, once.

    A run's frame maps the ids of the page's elements to the numbers of their contents at a step.
    """

    def __init__(
        self, runs: Sequence[Run] = (), cards: Cards | None = None, processes: int = 1
    ) -> None:
        """Record `runs`, which share the page's room. `cards` are by default `page_cards`.

        With several `processes`, forks of this one draw a long run's cards. The page is the same.
        """
        self._markup, self._processes = _Markup(), processes
        self._runs: list[dict[str, Any]] = []
        for run in runs:
            self.record(run, kept_steps(run, 1 / len(runs)), cards or page_cards(runs))

    @property
    def data(self) -> dict[str, Any]:
        pieces, contents = list(map(str, self._markup.pieces)), list(self._markup.contents)
        return {"pieces": pieces, "contents": contents, "runs": self._runs}

    @collector_paused()
    def record(self, run: Run, kept: list[int], cards: Cards) -> int:
        """Draw the `kept` steps of `run`, and give its rank in `data`."""
        ends, moves = set(run.bucket_ends), set(run.indices[Kind.MOVE])
        # The slowest come first, so that processes end at about the same time.
        names = sorted(cards, key=lambda name: not VIEWS[name].has_picture)
        parts = [partial(_draw_card, run, kept, name, cards[name]) for name in names]
        parts.insert(sum(VIEWS[n].has_picture for n in names), partial(_draw_lines, run, kept))
        frames: list[dict[str, int]] = [{} for _ in kept]
        places: dict[str, list[float]] = {}
        for drawn in forked(parts, self._processes if len(kept) >= _LEAST_FORKED else 1):
            numbers, shown = self._markup.take(drawn.pieces, drawn.contents), {}
            for frame, changes in zip(frames, drawn.changes, strict=True):
                for id, content in changes.items():
                    shown[id] = numbers[content]
                frame |= shown
            places |= drawn.places
        self._runs.append(
            {
                "name": run.name,
                "steps": kept,
                "frames": frames,
                "places": places,
                "opening": run.opening,
                "stops": {
                    Unit.ROUND: kept,
                    Unit.MOVE: [index for index in kept if index in moves],
                    Unit.BUCKET: [index for index in kept if index in ends],
                },
                "ticks": sorted(ends)[:: len(ends) // _MAX_TICKS + 1],
                "restarts": run.indices[Kind.RESTART],
                "scopes": {region.id: region.scope for region in run.regions.values()},
                "stopped": not run.finished,
            }
        )
        return len(self._runs) - 1

    def store(self, markup: Iterable[str]) -> int:
        """The number of the content that is made of these pieces."""
        return self._markup.store(markup)


def _draw_lines(run: Run, kept: list[int]) -> _Drawn:
    """The readout and the sentence."""
    markup = _Markup()
    changes = [
        {
            "readout": markup.store(_NUMBER.split(readout_html(frame))),
            "sentence": markup.store([sentence_html(frame)]),
        }
        for frame in map(partial(Frame, run), kept)
    ]
    return _Drawn(list(map(str, markup.pieces)), list(markup.contents), changes, {})


def _draw_card(run: Run, kept: list[int], name: str, sizes: Sequence[Size]) -> _Drawn:
    markup, changes = _Markup(), list[dict[str, int]]()
    card = _Card(name, sizes, markup.store)
    cursors: list[list[float]] = [[] for _ in card.pictures]
    changes_at = partial(card.view.changes_at, run)
    for before, index in pairwise([-1, *kept]):
        due = not changes or any(map(changes_at, range(before + 1, index + 1)))
        changes.append(dict(card.draw(Frame(run, index))) if due else {})
        for picture, xs in zip(card.pictures, cursors, strict=True):
            xs.append(picture.cursor)
    places = {each.id: xs for each, xs in zip(card.pictures, cursors, strict=True) if each.seeks}
    return _Drawn(list(map(str, markup.pieces)), list(markup.contents), changes, places)


def page_cards(runs: Sequence[Run], for_phones: bool = False) -> Cards:
    """The views of the exported page. A phone gets its own plots, and `for_phones` all pictures."""
    names = [name for name, view in VIEWS.items() if view.area] + extra_views(runs)
    return {
        name: with_phone(name, view.page_size) if view.plot or for_phones else (view.page_size,)
        for name, view in zip(names, map(VIEWS.__getitem__, names), strict=True)
    }


def with_phone(name: str, size: Size) -> tuple[Size, Size]:
    """`size`, and then the size of the named view's picture on a phone."""
    return size, _PHONE_PLOT if VIEWS[name].plot else _PHONE_SCENE


def picture_ids(name: str) -> tuple[str, str]:
    """What the ids of a view's picture start with, and those of its picture for a phone."""
    return slug(name), f"{slug(name)}-phone"


class _Card:
    """Draws one view of one run."""

    def __init__(self, name: str, sizes: Sequence[Size], store: _Store) -> None:
        self.view, self._id, self._store = VIEWS[name], slug(name), store
        sized = zip(picture_ids(name), sizes if self.view.has_picture else (), strict=False)
        self.pictures = [_Picture(id, size, store) for id, size in sized]
        self._text: object = None
        self._describe = self.view.plot() if self.view.plot else None

    def draw(self, frame: Frame) -> Iterator[tuple[str, int]]:
        """The ids of the card's parts, each with the number of its content."""
        view, store = self.view, self._store
        if (text := view.text(frame)) != self._text:
            self._text, html = text, card_html(text)
            yield f"{self._id}-text", store(_NUMBER.split(html["text"]))
            if view.has_picture:
                yield f"{self._id}-legend", store([html["legend"]])
        if view.scene:
            for picture in self.pictures:
                scene = view.scene(frame, picture.size, _PALETTE)
                drawn = [*svg.elements(scene), *map(svg.spot_element, scene.spots)]
                yield f"{picture.id}-picture", store(drawn)
        elif self._describe:
            plot = self._describe(frame, _PALETTE)
            for picture in self.pictures:
                yield from picture.draw(plot)


class _Picture:
    """`cursor` is the x of a plot's step. `seeks` says whether a click on it goes to a step."""

    def __init__(self, id: str, size: Size, store: _Store) -> None:
        self.id, self.size, self._store = id, size, store
        self.cursor, self.seeks = 0.0, False
        self._plotted: object = None

    def draw(self, plot: Plot) -> Iterator[tuple[str, int]]:
        if (plotted := (plot.series, plot.x, plot.y)) != self._plotted:
            self._plotted, self._axes = plotted, ScenePlot(plot, self.size, _PALETTE)
            curves = self._axes.draw(plot.series, self._axes.axes())
            yield f"{self.id}-picture", self._store(svg.elements(curves))
        axes, self.seeks = self._axes, plot.step_at is not None
        self.cursor = x = round(axes.right if plot.cursor is None else axes.x(plot.cursor), 1)
        veil = (
            f'<rect class="veil" x="{x}" y="{axes.top - 2:.1f}" '
            f'width="{axes.right + 2 - x:.1f}" height="{axes.bottom - axes.top + 4:.1f}"/>'
        )
        yield f"{self.id}-marks", self._store([veil, *svg.elements(axes.draw(plot.marks, Scene()))])


def kept_steps(run: Run, share: float = 1.0) -> list[int]:
    """The steps that a page holds of a run that has that `share` of it.

    If not all fit, rounds are left out first, and then moves. Both ends, the opening step and a
    restart stay.
    """
    variables = max(len(run.model.domains), 1)
    room = share * min(_PICTURED_VARIABLES / variables, MAX_PICTURES)
    pictures = max(int(room), _LEAST_PICTURES)
    steps = range(run.last + 1)
    main = [index for index in steps if changes_structure(run, index)]
    if len(main) > pictures:
        # A move's frame also shows the candidates and the state before it.
        kept = _evenly(run.indices[Kind.MOVE], pictures * 2 // 3)
        others = sorted(set(main).difference(run.indices[Kind.MOVE]))
        kept += _evenly(others, pictures - len(kept))
    else:
        rounds = [index for index in steps if not changes_structure(run, index)]
        kept = main + _evenly(rounds, int(share * MAX_STEPS * pictures / MAX_PICTURES) - len(main))
    return sorted({0, run.opening, run.last, *run.indices[Kind.RESTART], *kept})


def _evenly(items: Sequence[int], most: int) -> list[int]:
    kept = min(len(items), most)
    return [items[rank * len(items) // kept] for rank in range(kept)]
