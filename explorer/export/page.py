"""One HTML file that replays runs with their linked views. It needs no server."""

import base64
import gzip
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import msgspec

from explorer.export.frames import Cards, ExportedFrames, page_cards, picture_ids
from explorer.render.html import THEME_ICON, Html, join, tag
from explorer.render.palette import DARK, LIGHT, Palette
from explorer.render.scene import Size
from explorer.render.svg import FONTS
from explorer.session.run import Run
from explorer.views.registry import VIEWS, areas_html, extra_views, slug
from explorer.widgets.styles import script, stylesheets

_HERE = files("explorer.export")


def replay_html(runs: list[Run]) -> str:
    """Make a web page that replays runs, and needs no server or other file.

    Parameters
    ----------
    runs
        From `drawable`. If there are several, a menu switches between them.

    Returns
    -------
    str
        The page's HTML.

    Examples
    --------
    >>> from engine import GridSpec, Runs, generate_grid, record
    >>> from explorer.export.page import replay_html
    >>> from explorer.export.subjects import drawable
    >>> trace = record(generate_grid(GridSpec(rows=2, columns=2)))
    >>> replay_html(drawable(Runs.of(trace))).lower().startswith("<!doctype html>")
    True
    """
    return runs_page(runs, page_cards(runs))


def runs_page(runs: list[Run], cards: Cards, home: str | None = None, processes: int = 1) -> str:
    """The page of `replay_html`, with those `cards`. Its heading may link to a `home` page."""

    def card(name: str) -> Html:
        return card_frame(name, cards[name])

    extras = extra_views(runs)
    # Plots of the whole run stand above the views of a step, and tables below.
    above, below = (
        [n for n in extras if VIEWS[n].has_picture is wanted] for wanted in (True, False)
    )
    menu = tag("select", id="runs", aria_label="Run", hidden="")
    body = (
        bar_html(home, menu, text_frame("readout")),
        tag("div", *map(card, above), class_="extras") if above else "",
        playback_frame(),
        text_frame("sentence"),
        areas_html(card),
        tag("div", *map(card, below), class_="extras below") if below else "",
    )
    data = ExportedFrames(runs, cards, processes).data
    return document(runs[0].subject.title, join(body), data, player_script(_read("replay.js")))


def document(title: str, body: Html, data: object, code: str, styles: Sequence[str] = ()) -> str:
    """A whole page, which may run only `code` and may load nothing. `unpacked` gives it `data`."""
    code = f"{_read('theme.js')}\n{code}"
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    sheets = (
        f":root {{ {_variables(LIGHT)} }}",
        f":root.dark {{ color-scheme: dark; {_variables(DARK)} }}",
        *stylesheets("markup", "card_grid"),
        _read("page.css"),
        *styles,
    )
    packed = gzip.compress(msgspec.json.encode(data), compresslevel=5, mtime=0)
    head = tag(
        "head",
        Html('<meta charset="utf-8">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{policy}; img-src data:">'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html('<link rel="icon" href="data:,">'),
        tag("title", f"{title} · Bucketscope"),
        tag("style", Html("\n".join(sheets))),
    )
    parts = (
        body,
        tag("noscript", "This page needs JavaScript."),
        tag("script", Html(base64.b64encode(packed).decode()), type="text/plain", id="frames"),
        tag("script", Html(code), type="module"),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', *parts), lang='en')}\n"


def player_script(page: str) -> str:
    """The player, and then the `page`'s script, which tells it what to show."""
    # The app's own controls run here unchanged; the player stands in for their server.
    return f"{script('keys', 'playback')}\n{{\n{_read('player.js')}\n{page}}}\n"


def bar_html(home: str | None, *parts: Html) -> Html:
    name = tag("a", "Bucketscope", href=home) if home else "Bucketscope"
    theme = tag("button", THEME_ICON, id="theme", aria_label="Light or dark")
    return tag("nav", tag("h1", name), *parts, theme, id="bar")


def playback_frame() -> Html:
    # "Run to" is the debugger's, which needs the engine.
    style = stylesheets("playback")[0] + ".stops { display: none; } .bar { flex-wrap: wrap; }"
    controls = tag("template", tag("style", Html(style)), tag("div", class_="playback"))
    return tag("div", controls, id="playback")


def text_frame(part: str) -> Html:
    return tag("div", id=part, class_="markup")


def card_frame(name: str, sizes: Sequence[Size]) -> Html:
    """Empty elements, which the player fills. Their ids are those of `ExportedFrames`."""
    view, card = VIEWS[name], slug(name)
    pictures = (
        tag(
            "svg",
            tag("g", id=f"{id}-picture"),
            tag("g", id=f"{id}-marks"),
            viewBox=f"0 0 {size.width:g} {size.height:g}",
            font_family=FONTS,
            role="img",
            aria_label=card,
            class_=None if id == card else "phone",
            data_plot=id if view.plot else None,
        )
        for id, size in zip(picture_ids(name), sizes, strict=False)
    )
    below = (*pictures, text_frame(f"{card}-legend")) if view.has_picture else ()
    return tag("section", text_frame(f"{card}-text"), *below, id=card)


def _read(name: str) -> str:
    return _HERE.joinpath(name).read_text("utf-8")


def _variables(palette: Palette) -> str:
    return " ".join(f"{name}: {colour};" for name, colour in palette.css_variables().items())
