"""The site's files: a list, a page for each lesson, and one for each run file."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from engine.errors import InputError
from engine.runfile.contents import Runs
from explorer.export.frames import page_cards
from explorer.export.page import (
    bar_html,
    document,
    playback_frame,
    player_script,
    runs_page,
    text_frame,
)
from explorer.export.subjects import drawable
from explorer.pages.lessons.exercises import check_lesson
from explorer.pages.lessons.file import addresses
from explorer.pages.lessons.lesson import Broken, Lesson
from explorer.pages.lessons.panel import INTRO, entry_html
from explorer.pages.lessons.runs import LessonRuns
from explorer.render.formatting import counted
from explorer.render.html import Html, aside, join, tag
from explorer.website.lesson_data import lesson_data
from explorer.widgets.glossary import glossary_html
from explorer.widgets.styles import script, stylesheets

INDEX = "index.html"
_HERE = files("explorer.website")


def site_files(
    lessons: Sequence[Lesson | Broken],
    runs: Sequence[tuple[str, Runs]] = (),
    title: str = "Lessons",
) -> Iterator[tuple[str, str]]:
    """The name and the text of each file. `runs` pairs the names of run files with their runs.

    If any lesson has a mistake, the refusal names them all before the first file is given.
    """
    ready = _checked(lessons)
    names = [f"lesson-{lesson.address}.html" for lesson, _ in ready]
    entries = [tag("h1", title), aside(INTRO)] if ready else []
    for rank, (lesson, computed) in enumerate(ready):
        yield names[rank], _lesson_page(lesson.title, lesson_data(lesson, computed, rank, names))
        entries.append(tag("a", entry_html(rank, lesson), href=names[rank], class_="option"))
    entries += [tag("h1", "Runs")] * bool(runs)
    for address, (file, saved) in zip(addresses(file for file, _ in runs), runs, strict=True):
        drawn = drawable(saved)
        yield (name := f"run-{address}.html"), runs_page(drawn, page_cards(drawn, True), INDEX)
        about = f"{file} · {counted(len(drawn), 'run')}: {', '.join(saved.traces)}"
        entries.append(
            tag("a", tag("b", saved.title), tag("small", about), href=name, class_="option")
        )
    listing = tag("div", tag("div", *entries, class_="body"), class_="lesson markup", id="contents")
    body = join([bar_html(None, _help()), listing])
    yield INDEX, document(title, body, None, _help_script() + _read("contents.js"), _styles())


def _checked(lessons: Sequence[Lesson | Broken]) -> list[tuple[Lesson, LessonRuns]]:
    ready, mistakes = [], list[str]()
    for lesson in lessons:
        try:
            if isinstance(lesson, Broken):
                raise InputError(lesson.error)
            check_lesson(lesson, runs := LessonRuns.computed(lesson))
            ready.append((lesson, runs))
        except InputError as error:
            mistakes += (f"{lesson.file}: {line}" for line in str(error).splitlines())
    if mistakes:
        raise InputError("\n".join(["Nothing was written. Mend these lessons first.", *mistakes]))
    return ready


def _lesson_page(title: str, data: object) -> str:
    top = tag("div", text_frame("readout"), text_frame("sentence"), class_="top")
    views = tag("div", playback_frame(), top, tag("main"), id="views")
    body = join([bar_html(INDEX, _help()), tag("div", text_frame("text"), views, id="both")])
    return document(
        title, body, data, _help_script() + player_script(_read("lesson.js")), _styles()
    )


def _help() -> Html:
    style = tag("style", Html("\n".join(stylesheets("markup", "controls", "glossary"))))
    return tag(
        "div", tag("template", style, tag("div", glossary_html(), class_="glossary")), id="help"
    )


def _help_script() -> str:
    """The app's glossary. It is in a block, since the playback has a `render` too."""
    return f"{{\n{script('glossary').replace('export ', '', 1)}\n{_read('help.js')}}}\n"


def _styles() -> list[str]:
    return [*stylesheets("controls", "lesson"), _read("site.css")]


def _read(name: str) -> str:
    return _HERE.joinpath(name).read_text("utf-8")
